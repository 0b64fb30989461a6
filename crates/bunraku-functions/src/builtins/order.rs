//! Functions that compare and sort.

use super::Overloads;
use super::collection::like_source;
use super::number::warn_of_conversion;
use crate::{Host, Lambda, builtin, ruby};
use bunraku_value::text::leading_float;
use bunraku_value::{Regexp, Result, Value, bail, merge_sort, ops};
use std::cmp::Ordering;

pub const OVERLOADS: Overloads = &[SORT, MAX, MIN, COMPARE_TEXT, COMPARE, VERSIONCMP];

#[builtin]
fn sort(
    host: &mut dyn Host,
    #[ty("Variant[Array, String]")] value: &Value,
    lambda: Option<Lambda<2>>,
) -> Result<Value> {
    let sorted = merge_sort(value.items()?.into_owned(), &mut |a, b| match lambda {
        Some(lambda) => ruby::ordering(&lambda.call(host, [a.clone(), b.clone()])?),
        None => ops::ruby_compare(a, b),
    });
    Ok(like_source(value, sorted?))
}

#[builtin]
fn max(host: &mut dyn Host, values: &[Value], lambda: Option<Lambda<2>>) -> Result<Value> {
    extreme(host, "max", Ordering::Greater, values, lambda)
}

#[builtin]
fn min(host: &mut dyn Host, values: &[Value], lambda: Option<Lambda<2>>) -> Result<Value> {
    extreme(host, "min", Ordering::Less, values, lambda)
}

/// The first of the values that lies furthest in `direction`.
fn extreme(
    host: &mut dyn Host,
    function: &str,
    direction: Ordering,
    args: &[Value],
    lambda: Option<Lambda<2>>,
) -> Result<Value> {
    let values = if let [Value::Array(items)] = args { items } else { args };
    let Some((mut best, rest)) = values.split_first() else {
        return if lambda.is_some() {
            Ok(Value::Undef)
        } else {
            bail!("{function}(): Wrong number of arguments need at least one")
        };
    };
    // Puppet 7 compares versions and times by their text.
    let has_own_order = |value: &Value| matches!(value, Value::SemVer(_) | Value::Timespan(_) | Value::Timestamp(_));
    let is_like_first = |value| std::mem::discriminant(value) == std::mem::discriminant(best);
    let is_ordered = values.iter().all(|value| matches!(value, Value::Int(_) | Value::Float(_)))
        || (host.puppet_version().major() >= 8 && has_own_order(best) && rest.iter().all(is_like_first));
    for value in rest {
        let order = match lambda {
            Some(lambda) => ruby::ordering(&lambda.call(host, [value.clone(), best.clone()])?)?,
            None if is_ordered => ops::ruby_compare(value, best)?,
            None => compare_as_text(host, function, value, best)?,
        };
        if order == direction {
            best = value;
        }
    }
    Ok(best.clone())
}

fn compare_as_text(host: &mut dyn Host, function: &str, left: &Value, right: &Value) -> Result<Ordering> {
    let (a, b, number) = (left.to_s(), right.to_s(), Regexp::new(r"\A-?\d+([._eE]\d+)?\z")?);
    if number.is_match(&a)? && number.is_match(&b)? {
        warn_of_conversion(host, function, "String to Numeric");
        return ops::ruby_compare(&leading_float(&a).into(), &leading_float(&b).into());
    }
    if left.as_str().and(right.as_str()).is_none() {
        warn_of_conversion(host, function, "Any to String");
    }
    Ok(a.cmp(&b))
}

#[builtin(name = "compare")]
fn compare_text(a: &str, b: &str, ignore_case: Option<bool>) -> i64 {
    let fold = |byte: u8| if ignore_case == Some(false) { byte } else { byte.to_ascii_lowercase() };
    a.bytes().map(fold).cmp(b.bytes().map(fold)) as i64
}

#[builtin]
fn compare(a: &Value, b: &Value) -> Result<i64> {
    match (a, b) {
        (Value::SemVer(a), Value::SemVer(b)) => Ok(a.compare(b) as i64),
        _ if let Some(order) = ops::compare_numbers(a, b) => Ok(order as i64),
        _ => bail!(
            "compare(): Can only compare two values of the types Numeric, String, SemVer, Timestamp or Timespan, \
             or a time and a Numeric. Got {} and {}",
            ops::label(a),
            ops::label(b)
        ),
    }
}

#[builtin]
fn versioncmp(a: &str, b: &str, ignore_trailing_zeroes: Option<bool>) -> Result<i64> {
    Ok(if ignore_trailing_zeroes == Some(true) {
        compare_versions(&without_trailing_zeroes(a)?, &without_trailing_zeroes(b)?)
    } else {
        compare_versions(a, b)
    } as i64)
}

/// Drops the dots and zeros before the first dash. As in Puppet, that turns `10` into `1`.
fn without_trailing_zeroes(version: &str) -> Result<String> {
    let version = version.trim_end_matches('-');
    if version.is_empty() {
        bail!("versioncmp(): cannot drop the trailing zeroes of an empty version");
    }
    let (numbers, suffix) = version.split_at(version.find('-').unwrap_or(version.len()));
    Ok(format!("{}{suffix}", numbers.trim_end_matches(['.', '0'])))
}

fn compare_versions(left: &str, right: &str) -> Ordering {
    let Some((a, b)) = tokens(left).zip(tokens(right)).find(|(a, b)| a != b) else { return left.cmp(right) };
    let is_number = |token: &str| matches!(token.as_bytes(), [b'1'..=b'9', ..]);
    let rank = |token| (token != "-", token != ".");
    rank(a).cmp(&rank(b)).then_with(|| {
        if is_number(a) && is_number(b) {
            (a.len(), a).cmp(&(b.len(), b))
        } else {
            a.to_uppercase().cmp(&b.to_uppercase())
        }
    })
}

/// Each dot and dash, each run of digits, and each run of anything else.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let ends_run = |next: char| matches!(next, '-' | '.') || next.is_ascii_digit() != first.is_ascii_digit();
        let token;
        (token, rest) = rest.split_at(rest.find(ends_run).unwrap_or(rest.len()).max(1));
        Some(token)
    })
}
