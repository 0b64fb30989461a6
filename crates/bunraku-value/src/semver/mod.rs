//! Semantic versions.

mod interval;
mod range;

pub use range::SemVerRange;

use crate::arguments::{fields, integer, mismatch, optional, positions};
use crate::{EcoString, Error, Result, Value};
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// `==` tells builds apart; `compare` does not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SemVer(Arc<Parts>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Parts {
    numbers: [u64; 3],
    prerelease: Option<Vec<Identifier>>,
    build: Option<Vec<EcoString>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Identifier {
    Number(u128),
    Word(EcoString),
}

impl SemVer {
    /// `SemVer.new`.
    pub fn from_args(args: &[Value]) -> Result<SemVer> {
        let signatures = [
            "String version",
            "Integer[0] major, Integer[0] minor, Integer[0] patch, String prerelease?, String build?",
            "a hash with major, minor, patch, prerelease and build",
        ];
        let parts = match args {
            [Value::Str(text)] => return SemVer::parse(text),
            [Value::Hash(hash)] => fields(hash, ["major", "minor", "patch", "prerelease", "build"]),
            _ => positions(args),
        };
        parts.and_then(SemVer::from_parts).ok_or_else(|| mismatch("SemVer", &signatures))
    }

    /// Puppet keeps a qualifier given this way in one piece, and so compares it as text.
    fn from_parts([major, minor, patch, prerelease, build]: [Option<&Value>; 5]) -> Option<SemVer> {
        let number = |value: Option<&Value>| u64::try_from(integer(value?)?).ok();
        let qualifier = |value: &Value| value.as_str().filter(|text| is_qualifier(text)).map(EcoString::from);
        Some(SemVer(Arc::new(Parts {
            numbers: [number(major)?, number(minor)?, number(patch)?],
            prerelease: optional(prerelease, qualifier)?.map(|text| vec![Identifier::Word(text)]),
            build: optional(build, qualifier)?.map(|text| vec![text]),
        })))
    }

    pub fn parse(text: &str) -> Result<SemVer> {
        let partial = Partial::parse(text.strip_suffix('\n').unwrap_or(text));
        let complete = partial.filter(|partial| partial.numbers.iter().all(Option::is_some));
        let version = complete.map(|partial| partial.filled());
        version.ok_or_else(|| Error::failed(format!("The string '{text}' cannot be converted to a SemVer")))
    }

    fn release(numbers: [u64; 3]) -> SemVer {
        SemVer(Arc::new(Parts { numbers, prerelease: None, build: None }))
    }

    /// Below every version, pre-releases of 0.0.0 included.
    fn lowest() -> SemVer {
        SemVer(Arc::new(Parts { numbers: [0; 3], prerelease: Some(Vec::new()), build: None }))
    }

    fn highest() -> SemVer {
        SemVer::release([u64::MAX, 0, 0])
    }

    pub fn major(&self) -> u64 {
        self.0.numbers[0]
    }

    pub fn minor(&self) -> u64 {
        self.0.numbers[1]
    }

    pub fn patch(&self) -> u64 {
        self.0.numbers[2]
    }

    pub fn prerelease(&self) -> Option<String> {
        let identifiers = self.0.prerelease.as_ref()?.iter().map(|identifier| match identifier {
            Identifier::Number(number) => number.to_string(),
            Identifier::Word(word) => word.to_string(),
        });
        Some(identifiers.collect::<Vec<_>>().join("."))
    }

    pub fn build(&self) -> Option<String> {
        Some(self.0.build.as_ref()?.join("."))
    }

    fn is_stable(&self) -> bool {
        self.0.prerelease.as_ref().is_none_or(Vec::is_empty)
    }

    /// Orders by precedence: a pre-release comes before its release.
    pub fn compare(&self, other: &SemVer) -> Ordering {
        let (a, b) = (&*self.0, &*other.0);
        (a.numbers, a.prerelease.is_none(), &a.prerelease).cmp(&(b.numbers, b.prerelease.is_none(), &b.prerelease))
    }
}

impl fmt::Display for SemVer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.numbers {
            [u64::MAX, minor, patch] => write!(f, "Infinity.{minor}.{patch}")?,
            [major, minor, patch] => write!(f, "{major}.{minor}.{patch}")?,
        }
        self.prerelease().map_or(Ok(()), |prerelease| write!(f, "-{prerelease}"))?;
        self.build().map_or(Ok(()), |build| write!(f, "+{build}"))
    }
}

fn is_qualifier(text: &str) -> bool {
    text.split('.')
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte == b'-' || byte.is_ascii_alphanumeric()))
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_leading_zero(text: &str) -> bool {
    is_number(text) && text.len() > 1 && text.starts_with('0')
}

/// A version in a range, whose numbers may be missing or wildcards: `1.2`, `1.x`.
struct Partial<'t> {
    numbers: [Option<u64>; 3],
    prerelease: Option<&'t str>,
    build: Option<&'t str>,
}

impl<'t> Partial<'t> {
    fn parse(text: &'t str) -> Option<Partial<'t>> {
        let split = |text: &'t str, mark| text.split_once(mark).map_or((text, None), |(head, tail)| (head, Some(tail)));
        let (text, build) = split(text, '+');
        let (text, prerelease) = split(text, '-');
        let mut numbers = [None; 3];
        for (index, part) in text.split('.').enumerate() {
            *numbers.get_mut(index)? = match part {
                "x" | "X" | "*" => None,
                digits if is_number(digits) && !has_leading_zero(digits) => Some(digits.parse::<i64>().ok()? as u64),
                _ => return None,
            };
        }
        let has_patch = text.split('.').count() == 3;
        let is_valid = prerelease.into_iter().chain(build).all(|qualifier| has_patch && is_qualifier(qualifier))
            && !prerelease.is_some_and(|prerelease| prerelease.split('.').any(has_leading_zero));
        is_valid.then_some(Partial { numbers, prerelease, build })
    }

    /// With zeros for the missing numbers.
    fn filled(&self) -> SemVer {
        let identifier = |part: &str| match part.parse() {
            Ok(number) if is_number(part) => Identifier::Number(number),
            _ => Identifier::Word(part.into()),
        };
        SemVer(Arc::new(Parts {
            numbers: self.numbers.map(|number| number.unwrap_or(0)),
            prerelease: self.prerelease.map(|text| text.split('.').map(identifier).collect()),
            build: self.build.map(|text| text.split('.').map(EcoString::from).collect()),
        }))
    }
}
