//! Ranges of semantic versions, in npm's notation: `>=1.2.0 <2.0.0 || 3.x`.

use super::interval::{Bound, Interval};
use super::{Partial, SemVer};
use crate::arguments::{boolean, fields, mismatch, optional, positions};
use crate::text::is_space;
use crate::{Error, Result, Value, bail};
use std::fmt;
use std::sync::Arc;

/// Two ranges are equal when they hold the same intervals, however they were written.
#[derive(Clone, Debug)]
pub struct SemVerRange(Arc<(Vec<Interval>, String)>);

impl SemVerRange {
    /// `SemVerRange.new`.
    pub fn from_args(args: &[Value]) -> Result<SemVerRange> {
        let signatures = [
            "String[1] range",
            "Variant[Default, SemVer] min, Variant[Default, SemVer] max, Boolean exclude_max?",
            "a hash with min, max and exclude_max",
        ];
        let limits = match args {
            [Value::Str(text)] if !text.is_empty() => return SemVerRange::parse(text),
            [Value::Hash(hash)] => fields(hash, ["min", "max", "exclude_max"]),
            [_, _, ..] => positions(args),
            _ => None,
        };
        let range = limits.and_then(|[min, max, exclude_max]| {
            let version = |value: &Value, default: SemVer| match value {
                Value::SemVer(version) => Some(version.clone()),
                other => (*other == Value::Default).then_some(default),
            };
            let max = version(max.unwrap_or(&Value::Default), SemVer::highest())?;
            let upper = Bound { version: max, exclusive: optional(exclude_max, boolean)? == Some(true) };
            Some(SemVerRange::between(version(min?, SemVer::lowest())?, upper))
        });
        range.ok_or_else(|| mismatch("SemVerRange", &signatures))
    }

    fn between(min: SemVer, upper: Bound) -> SemVerRange {
        // Puppet prints such a range with its ends swapped.
        let max = &upper.version;
        let text = if upper.exclusive { format!(">={max} <{min}") } else { format!("{max} - {min}") };
        SemVerRange::new(Interval::spanning(Bound::including(min), upper).into_iter().collect(), text)
    }

    pub fn parse(text: &str) -> Result<SemVerRange> {
        let compact = attach_operators(text);
        let alternatives: Vec<&str> = compact.split("||").collect();
        let count = alternatives.iter().rposition(|part| !part.trim_matches(is_space).is_empty());
        let Some(last) = count else { return Ok(SemVerRange::new(vec![Interval::All], "*".into())) };
        let mut intervals = Vec::new();
        for alternative in &alternatives[..=last] {
            let words: Vec<&str> = alternative.split(is_space).filter(|word| !word.is_empty()).collect();
            let is_badly_spaced = text.starts_with(is_space)
                || (words.contains(&"-") && alternative.ends_with(is_space) && compact.ends_with(alternative));
            let parsed = parse_alternative(&words).filter(|_| !is_badly_spaced);
            let interval = parsed.ok_or_else(|| Error::failed(format!("Unparsable version range: \"{text}\"")))?;
            intervals.extend(interval.filter(|interval| !intervals.contains(interval)));
        }
        while let Some((earlier, later, union)) = first_union(&intervals) {
            let ends_together = intervals[earlier].upper().version == intervals[later].upper().version;
            if ends_together && intervals[later] != Interval::All {
                bail!("Puppet cannot merge alternatives that end at the same version: \"{text}\"");
            }
            intervals[later] = union;
            intervals.remove(earlier);
        }
        Ok(SemVerRange::new(intervals, text.into()))
    }

    fn new(mut intervals: Vec<Interval>, text: String) -> SemVerRange {
        if intervals.is_empty() {
            intervals.push(Interval::nothing());
        }
        SemVerRange(Arc::new((intervals, text)))
    }

    pub fn includes(&self, version: &SemVer) -> bool {
        let allows = |interval: &Interval| version.is_stable() || interval.allows_prerelease(version);
        self.intervals().iter().any(|interval| interval.contains(version) && allows(interval))
    }

    /// Whether every version of `other` lies between this range's ends.
    pub fn covers(&self, other: &SemVerRange) -> bool {
        let covers = |outer: &Interval, inner: &Interval| {
            let (end, inner_end) = (outer.upper(), inner.upper());
            let ends = end.version.compare(&inner_end.version).then(inner_end.exclusive.cmp(&end.exclusive));
            outer.lower().version.compare(&inner.lower().version).is_le() && ends.is_ge()
        };
        other.intervals().iter().all(|inner| self.intervals().iter().any(|outer| covers(outer, inner)))
    }

    /// The one range that two make in a `SemVer` type, if they overlap or one ends where the other begins.
    pub fn merge(&self, other: &SemVerRange) -> Option<SemVerRange> {
        let ([a], [b]) = (self.intervals(), other.intervals()) else { return None };
        let meets = |a: &Interval, b: &Interval| a.upper() == Bound::excluding(b.lower().version);
        if !(self.includes(&b.lower().version) || other.includes(&a.lower().version) || meets(a, b) || meets(b, a)) {
            return None;
        }
        let min = std::cmp::min_by(a.lower().version, b.lower().version, SemVer::compare);
        let later = |a: &Bound, b: &Bound| a.version.compare(&b.version).then(b.exclusive.cmp(&a.exclusive));
        Some(SemVerRange::between(min, std::cmp::max_by(a.upper(), b.upper(), later)))
    }

    /// The range in terms of plain comparisons: `>=1.0.0 <2.0.0` for `1.x`.
    pub fn normalized(&self) -> String {
        self.intervals().iter().map(Interval::to_string).collect::<Vec<_>>().join(" || ")
    }

    fn intervals(&self) -> &[Interval] {
        &self.0.0
    }
}

fn first_union(intervals: &[Interval]) -> Option<(usize, usize, Interval)> {
    let mut pairs = (0..intervals.len()).rev().flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
    pairs.find_map(|(earlier, later)| Some((earlier, later, intervals[later].union(&intervals[earlier])?)))
}

/// Drops the spaces, or else the `v`, after each operator.
fn attach_operators(text: &str) -> String {
    let pieces = text.split_inclusive(['<', '>', '=', '~', '^']).enumerate();
    let trimmed = pieces.map(|(index, piece)| match index {
        0 => piece,
        _ => piece.strip_prefix('v').unwrap_or_else(|| piece.trim_start_matches(is_space)),
    });
    trimmed.collect()
}

/// `None` for bad syntax, and `Some(None)` where no version meets all the comparisons.
fn parse_alternative(words: &[&str]) -> Option<Option<Interval>> {
    if let [from, "-", to] = words {
        let end = |text| Some(Bound::including(Partial::parse(text)?.filled()));
        return Some(Interval::spanning(end(from)?, end(to)?));
    }
    let comparisons = words.iter().map(|word| parse_comparison(word)).collect::<Option<Vec<_>>>()?;
    let intersection = comparisons.iter().try_fold(Interval::All, |so_far, next| so_far.intersection(next));
    Some(intersection.filter(|_| !words.is_empty()))
}

fn parse_comparison(word: &str) -> Option<Interval> {
    let operand = word.trim_start_matches(['<', '>', '=', '~', '^']);
    let (operator, partial) = (&word[..word.len() - operand.len()], Partial::parse(operand)?);
    let given = partial.numbers.iter().take_while(|number| number.is_some()).count();
    let version = partial.filled();
    let (major, minor) = (version.major(), version.minor());
    let (next_major, next_minor) = (SemVer::release([major + 1, 0, 0]), SemVer::release([major, minor + 1, 0]));
    let (first, next) = match given {
        1 => (SemVer::release([major, 0, 0]), next_major.clone()),
        2 => (SemVer::release([major, minor, 0]), next_minor),
        _ => (version.clone(), next_minor),
    };
    let from = |lower| Interval::Between(Some(lower), None);
    let up_to = |upper| Interval::Between(None, Some(upper));
    let until = |next| Interval::Between(Some(Bound::including(first)), Some(Bound::excluding(next)));
    Some(match (operator, given) {
        (">=", _) => from(Bound::including(version)),
        ("<", _) => up_to(Bound::excluding(version)),
        (">", 0) => Interval::nothing(),
        (">", 3) => from(Bound::excluding(version)),
        (">", _) => from(Bound::including(next)),
        ("<=" | "^", 0) => return None,
        ("<=", 3) => up_to(Bound::including(version)),
        ("<=", _) => up_to(Bound::excluding(next)),
        ("" | "=" | "~" | "~>" | "~=", 0) => Interval::All,
        ("" | "=", 3) => Interval::Exactly(version),
        ("^", _) if major > 0 => until(next_major),
        ("" | "=" | "~" | "~>" | "~=" | "^", _) => until(next),
        _ => return None,
    })
}

impl PartialEq for SemVerRange {
    fn eq(&self, other: &SemVerRange) -> bool {
        self.intervals() == other.intervals()
    }
}

impl Eq for SemVerRange {}

impl std::hash::Hash for SemVerRange {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.intervals().hash(state);
    }
}

/// The range as it was written.
impl fmt::Display for SemVerRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}
