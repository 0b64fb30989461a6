//! The language's comparisons and matches.

mod number;
mod ruby;

pub(crate) use number::{parse_digits, too_large};
pub use number::{parse_number, to_number};
pub use ruby::{ruby_compare, ruby_equals};

use crate::text::downcase;
use crate::time::time_compare;
use crate::types::text;
use crate::{Error, Kind, Regexp, Result, SemVer, SemVerRange, Value, bail};
use std::cmp::Ordering;

/// `$0`, `$1` and so on. A regular expression that matches replaces them; one that does not leaves them.
pub type Captures = Option<Vec<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The `==` operator.
pub fn equals(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Type(left), Value::Type(right)) => left.is_equivalent(right),
        _ => is_alike(left, right),
    }
}

/// Equality inside collections and in matches, where types must also be written alike.
fn is_alike(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => left.as_str().eq_ignore_ascii_case(right),
        (Value::Bytes(left), Value::Bytes(right)) => left.eq_ignore_ascii_case(right),
        (Value::Str(text), Value::Bytes(bytes)) | (Value::Bytes(bytes), Value::Str(text)) => {
            text.is_ascii() && text.as_bytes().eq_ignore_ascii_case(bytes)
        }
        (Value::Int(_) | Value::Float(_) | Value::Timestamp(_) | Value::Timespan(_), _) => {
            compare_numbers(left, right) == Some(Ordering::Equal)
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(|(left, right)| is_alike(left, right))
        }
        // An absent key counts as undef, so hashes of one size that differ only in the keys of undef are equal.
        (Value::Hash(left), Value::Hash(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, value)| is_alike(right.get(key).unwrap_or(&Value::Undef), value))
        }
        _ => left == right,
    }
}

/// The operators `<`, `<=`, `>` and `>=`.
pub fn compare(left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
    let (symbol, holds): (_, fn(Ordering) -> bool) = match comparison {
        Comparison::Less => ("<", Ordering::is_lt),
        Comparison::LessOrEqual => ("<=", Ordering::is_le),
        Comparison::Greater => (">", Ordering::is_gt),
        Comparison::GreaterOrEqual => (">=", Ordering::is_ge),
    };
    match (left, right) {
        (Value::Type(left), Value::Type(right)) => Ok(match comparison {
            Comparison::Less => right.is_assignable_from(left) && !left.is_equivalent(right),
            Comparison::LessOrEqual => right.is_assignable_from(left),
            Comparison::Greater => left.is_assignable_from(right) && !left.is_equivalent(right),
            Comparison::GreaterOrEqual => left.is_assignable_from(right),
        }),
        (Value::Type(_), _) => Ok(false),
        _ => order(left, right).map(holds).map_err(|cause| {
            let (left, right) = (noun(left), noun(right));
            Error::failed(format!(
                "Comparison of: {left} {symbol} {right}, is not possible. Caused by '{}'.",
                cause.message
            ))
        }),
    }
}

/// The order of two strings (ignoring case), numbers, times or versions.
pub fn order(left: &Value, right: &Value) -> Result<Ordering> {
    let found = match (left, right) {
        (Value::SemVer(left), Value::SemVer(right)) => Some(left.compare(right)),
        (Value::Default, Value::Default) => Some(Ordering::Equal),
        _ => match text(left).zip(text(right)) {
            Some((left, right)) => Some(folded(&left).cmp(folded(&right))),
            None => compare_numbers(left, right),
        },
    };
    found.ok_or_else(|| {
        Error::failed(match left {
            Value::Str(_) | Value::Bytes(_) => "A String is not comparable to a non String",
            Value::Int(_) | Value::Float(_) => "A Numeric is not comparable to non Numeric",
            Value::Timespan(_) => "Timespans are only comparable to Timespans, Integers, and Floats",
            Value::Timestamp(_) => "Timestamps are only comparable to Timestamps, Integers, and Floats",
            Value::SemVer(_) => "Versions not comparable to non Versions",
            _ => "Only Strings, Numbers, Timespans, Timestamps, and Versions are comparable",
        })
    })
}

fn folded(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().map(|byte| byte.to_ascii_lowercase())
}

/// Orders numbers and times. Exact, also for an integer that no float can hold.
pub fn compare_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => Some(left.cmp(right)),
        (Value::Float(left), Value::Float(right)) => left.partial_cmp(right),
        (Value::Int(left), Value::Float(right)) => {
            Some((*left as f64).partial_cmp(right)?.then(i128::from(*left).cmp(&(*right as i128))))
        }
        (Value::Float(_), Value::Int(_)) => compare_numbers(right, left).map(Ordering::reverse),
        _ => time_compare(left, right),
    }
}

/// Whether an option of a `case` or a selector matches. `default` matches anything.
pub fn case_matches(value: &Value, option: &Value, captures: &mut Captures) -> Result<bool> {
    match (option, value) {
        (Value::Default, _) => Ok(true),
        (Value::Regexp(regexp), _) => search(regexp, value, captures),
        (Value::Type(ty), _) => Ok(ty.is_instance(value)),
        (Value::SemVer(version), _) => Ok(as_version(value).is_some_and(|given| given == *version)),
        (Value::SemVerRange(range), _) => Ok(is_in_range(value, range)),
        (Value::Array(options), Value::Array(items)) if options.len() == items.len() => {
            all_match(items.iter().zip(options.iter()), captures)
        }
        (Value::Hash(options), Value::Hash(entries)) => {
            all_match(options.iter().map(|(key, option)| (entries.get(key).unwrap_or(&Value::Undef), option)), captures)
        }
        _ => Ok(is_alike(value, option)),
    }
}

fn all_match<'a>(pairs: impl Iterator<Item = (&'a Value, &'a Value)>, captures: &mut Captures) -> Result<bool> {
    for (value, option) in pairs {
        if !case_matches(value, option, captures)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The `=~` operator.
pub fn matches(value: &Value, pattern: &Value, captures: &mut Captures) -> Result<bool> {
    let unusable =
        |cause: &str| format!("Can not convert right match operand to a regular expression. Caused by '{cause}'.");
    let regexp = match (pattern, text(pattern)) {
        (Value::Type(ty), _) => return Ok(ty.is_instance(value)),
        (Value::SemVerRange(range), _) => return Ok(is_in_range(value, range)),
        (Value::Regexp(regexp), _) => regexp,
        (_, Some(source)) => {
            &Regexp::new(&source).map_err(|error| Error::new(error.kind.clone(), unusable(&error.message)))?
        }
        (other, None) => bail!("{}", unusable(&format!("no implicit conversion of {} into String", noun(other)))),
    };
    if text(value).is_none() {
        bail!("Left match operand must result in a String value. Got {}.", label(value));
    }
    search(regexp, value, captures)
}

/// The `in` operator.
pub fn is_in(needle: &Value, haystack: &Value, captures: &mut Captures) -> Result<bool> {
    match (needle, haystack) {
        (_, Value::Array(items)) => is_among(needle, items.iter(), captures),
        (_, Value::Hash(entries)) => is_among(needle, entries.keys(), captures),
        (_, Value::SemVerRange(range)) => Ok(is_in_range(needle, range)),
        (Value::Binary(part) | Value::Bytes(part), Value::Binary(bytes)) => Ok(has_run(bytes, part)),
        (Value::Str(part), Value::Binary(bytes)) => Ok(has_run(bytes, part.as_bytes())),
        (Value::Int(_) | Value::Float(_), Value::Binary(bytes)) => {
            Ok(bytes.iter().any(|byte| is_alike(needle, &Value::Int((*byte).into()))))
        }
        (Value::Regexp(regexp), _) => search(regexp, haystack, captures),
        _ => Ok(text(haystack)
            .zip(text(needle))
            .is_some_and(|(whole, part)| downcase(&whole).contains(&downcase(&part)))),
    }
}

fn is_among<'a>(needle: &Value, items: impl Iterator<Item = &'a Value>, captures: &mut Captures) -> Result<bool> {
    for item in items {
        let found = match needle {
            Value::Regexp(regexp) => search(regexp, item, captures)?,
            Value::Type(ty) => ty.is_instance(item),
            // For these needles the items are the patterns.
            Value::Str(_) | Value::Bytes(_) | Value::SemVer(_) => case_matches(needle, item, captures)?,
            _ => is_alike(item, needle),
        };
        if found {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_run(bytes: &[u8], part: &[u8]) -> bool {
    part.is_empty() || bytes.windows(part.len()).any(|window| window == part)
}

fn search(regexp: &Regexp, value: &Value, captures: &mut Captures) -> Result<bool> {
    let Some(text) = text(value) else { return Ok(false) };
    Ok(regexp.captures(&text)?.map(|groups| *captures = Some(groups)).is_some())
}

fn as_version(value: &Value) -> Option<SemVer> {
    match value {
        Value::SemVer(version) => Some(version.clone()),
        other => SemVer::parse(other.as_str()?).ok(),
    }
}

fn is_in_range(value: &Value, range: &SemVerRange) -> bool {
    as_version(value).is_some_and(|version| range.includes(&version))
}

/// "a String", "an Undef Value": a value as Puppet's errors name it.
pub fn label(value: &Value) -> String {
    with_article(&noun(value))
}

pub(crate) fn with_article(noun: &str) -> String {
    let article = if noun.starts_with(|first: char| "aeiouyAEIOUY".contains(first)) { "an" } else { "a" };
    format!("{article} {noun}")
}

fn noun(value: &Value) -> String {
    match value {
        Value::Undef => "Undef Value".into(),
        Value::Array(_) => "Array".into(),
        Value::Hash(_) => "Hash".into(),
        Value::Reference(reference) => format!("{reference} Resource-Reference"),
        Value::Type(ty) if matches!(ty.kind(), Kind::Resource(_)) && ty.as_reference().is_some() => {
            format!("{ty} Resource-Reference")
        }
        Value::Type(ty) => format!("{ty}-Type"),
        other => crate::Type::of_reduced(other).name().into(),
    }
}
