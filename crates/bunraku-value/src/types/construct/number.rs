//! `Integer`, `Float`, `Numeric` and `Boolean` from other values, which have passed their signatures.

use super::arguments;
use crate::types::instance;
use crate::{Error, Result, Value, bail, ops};

pub(super) fn integer(args: &[Value]) -> Result<Value> {
    let [from, radix, abs] = arguments(args, ["from", "radix", "abs"]);
    let radix = if let Value::Int(radix) = radix { u32::try_from(*radix).ok() } else { None };
    let number = match from {
        Value::Int(number) => *number,
        Value::Bool(flag) => i64::from(*flag),
        Value::Float(number) => truncate(*number)?,
        Value::Timestamp(time) => time.to_i(),
        Value::Timespan(span) => span.to_i(),
        other => parse_integer(&instance::text(other).unwrap_or_default(), radix)?,
    };
    finish(number.into(), abs)
}

pub(super) fn float(args: &[Value]) -> Result<Value> {
    let [from, abs] = arguments(args, ["from", "abs"]);
    let number = match from {
        Value::Float(number) => *number,
        Value::Int(number) => *number as f64,
        Value::Bool(flag) => f64::from(*flag),
        Value::Timestamp(time) => time.to_f(),
        Value::Timespan(span) => span.to_f(),
        other => parse_float(&instance::text(other).unwrap_or_default())?,
    };
    finish(number.into(), abs)
}

pub(super) fn numeric(args: &[Value]) -> Result<Value> {
    let [from, abs] = arguments(args, ["from", "abs"]);
    let number = match (from, instance::text(from)) {
        (Value::Bool(flag), _) => i64::from(*flag).into(),
        (Value::Timestamp(_) | Value::Timespan(_), _) => return float(args),
        (_, Some(text)) if has_prefix(&text, "0b") || has_prefix(&text, "0x") => parse_integer(&text, None)?.into(),
        (_, Some(text)) => match ops::parse_number(&text)? {
            Some(number) => number,
            None => bail!("The string '{text}' cannot be converted to Numeric"),
        },
        (number, None) => number.clone(),
    };
    finish(number, abs)
}

pub(super) fn boolean(from: &Value) -> bool {
    match (from, instance::text(from)) {
        (Value::Int(number), _) => *number != 0,
        (Value::Float(number), _) => *number != 0.0,
        (_, Some(text)) => !["false", "no", "n"].iter().any(|no| text.eq_ignore_ascii_case(no)),
        (other, None) => other.is_truthy(),
    }
}

fn finish(number: Value, abs: &Value) -> Result<Value> {
    match number {
        Value::Int(number) if abs.is_truthy() => {
            number.checked_abs().map(Value::Int).ok_or_else(|| ops::too_large(number.unsigned_abs()))
        }
        Value::Float(number) if abs.is_truthy() => Ok(number.abs().into()),
        other => Ok(other),
    }
}

fn truncate(number: f64) -> Result<i64> {
    if !number.is_finite() {
        bail!("{} cannot be converted to Integer", Value::Float(number));
    }
    i64::try_from(number as i128).map_err(|_| ops::too_large(number))
}

fn has_prefix(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Any space may lead a number, but only blanks may follow its sign.
fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix(['+', '-']) {
        Some(rest) => (text.starts_with('-'), rest.trim_start_matches([' ', '\t'])),
        None => (false, text.trim_start()),
    }
}

/// Without a radix, the prefix gives it.
fn parse_integer(text: &str, radix: Option<u32>) -> Result<i64> {
    let (negative, digits) = split_sign(text);
    let (radix, digits) = match radix {
        None | Some(16) if has_prefix(digits, "0x") => (16, &digits[2..]),
        None | Some(2) if has_prefix(digits, "0b") => (2, &digits[2..]),
        None => (if digits.starts_with('0') { 8 } else { 10 }, digits),
        Some(radix) => (radix, digits),
    };
    ops::parse_digits(negative, digits, radix)?
        .ok_or_else(|| Error::failed(format!("invalid value for Integer(): {text:?}")))
}

fn parse_float(text: &str) -> Result<f64> {
    let (negative, digits) = split_sign(text);
    if has_prefix(text, "0b") {
        return Ok(parse_integer(text, None)? as f64);
    }
    if text == "0" {
        // Puppet looks for the `b` of a binary prefix after the zero, and stumbles on the end of the text.
        bail!("The string '0' cannot be converted to Float");
    }
    let magnitude =
        if has_prefix(digits, "0x") { Ok(parse_integer(digits, None)? as f64) } else { digits.parse::<f64>() };
    let magnitude = magnitude.map_err(|_| Error::failed(format!("invalid value for Float(): {text:?}")))?;
    Ok(if negative { -magnitude } else { magnitude })
}
