//! Strings that spell numbers.

use crate::{Error, Result, Value};

const BLANKS: [char; 2] = [' ', '\t'];

/// The number that arithmetic sees in a value: itself, or what a string spells.
pub fn to_number(value: &Value) -> Option<Value> {
    match value {
        Value::Int(_) | Value::Float(_) => Some(value.clone()),
        other => parse_number(&crate::types::text(other)?).unwrap_or_else(|error| {
            crate::types::leave_undecided(error);
            None
        }),
    }
}

/// Reads a decimal, octal, hexadecimal or floating-point number. Fails only on an integer beyond 64 bits.
pub fn parse_number(text: &str) -> Result<Option<Value>> {
    let text = text.strip_prefix("::").unwrap_or(text).trim_matches(BLANKS);
    let negative = text.starts_with('-');
    let body = text.strip_prefix(['+', '-']).unwrap_or(text).trim_start_matches(BLANKS);
    let (whole, rest) = split_digits(body);
    let integer = match (whole, rest.strip_prefix(['x', 'X'])) {
        ("", _) => None,
        ("0", Some(hex)) => parse_digits(negative, hex, 16)?,
        _ if rest.is_empty() => parse_digits(negative, whole, if whole.starts_with('0') { 8 } else { 10 })?,
        _ => return Ok(parse_float(body, whole, rest).map(|number| if negative { -number } else { number }.into())),
    };
    Ok(integer.map(Value::Int))
}

fn parse_float(body: &str, whole: &str, rest: &str) -> Option<f64> {
    let (fraction, rest) = match rest.strip_prefix('.').map(split_digits) {
        Some(("", _)) => return None,
        Some(parts) => parts,
        None => ("", rest),
    };
    let is_zero = |digits: &str| digits.bytes().all(|digit| digit == b'0');
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        // `0e1` may be the start of a digest, so it is no number.
        let is_valid =
            matches!(split_digits(exponent.strip_prefix('-').unwrap_or(exponent)), (digits, "") if !digits.is_empty());
        if !is_valid || (is_zero(whole) && is_zero(fraction)) {
            return None;
        }
    }
    // Puppet reads the whole part as an integer first, where a leading zero means octal.
    if whole.starts_with('0') && whole.contains(['8', '9']) {
        return None;
    }
    body.parse().ok().filter(|number: &f64| number.is_finite())
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// `None` unless all are digits of the radix.
pub(crate) fn parse_digits(negative: bool, digits: &str, radix: u32) -> Result<Option<i64>> {
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Ok(None);
    }
    let magnitude = i128::from_str_radix(digits, radix).map_err(|_| too_large(digits))?;
    i64::try_from(if negative { -magnitude } else { magnitude }).map(Some).map_err(|_| too_large(digits))
}

/// Ruby would go on with a big integer.
pub(crate) fn too_large(number: impl std::fmt::Display) -> Error {
    Error::unsupported(format!("The integer {number} does not fit in 64 bits"))
}
