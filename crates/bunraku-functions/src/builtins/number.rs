//! Functions of numbers.

use super::Overloads;
use crate::{Argument, Host, builtin};
use bunraku_value::text::{leading_float, leading_integer, strict_float};
use bunraku_value::{Error, Regexp, Result, Value, bail};

pub const OVERLOADS: Overloads = &[ABS, CEILING, FLOOR, ROUND];

#[builtin]
fn abs(host: &mut dyn Host, #[ty("Variant[Numeric, String]")] val: &Value) -> Result<Value> {
    let text = match val {
        Value::Int(number) => return integer(i128::from(*number).abs()),
        Value::Float(number) => return Ok(number.abs().into()),
        other => deprecated_string(host, "abs", other),
    };
    if Regexp::new(r"^-?\d+\.\d+$")?.is_match(text)? {
        Ok(leading_float(text).abs().into())
    } else if Regexp::new(r"^-?\d+$")?.is_match(text)? {
        integer(leading_integer(text).abs())
    } else {
        bail!("abs(): Requires float or integer to work with - was given non decimal string")
    }
}

#[builtin]
fn ceiling(host: &mut dyn Host, #[ty("Variant[Numeric, String]")] val: &Value) -> Result<Value> {
    round_by(host, "ceiling", val, f64::ceil)
}

#[builtin]
fn floor(host: &mut dyn Host, #[ty("Variant[Numeric, String]")] val: &Value) -> Result<Value> {
    round_by(host, "floor", val, f64::floor)
}

/// Puppet adds a half, even to an integer, and truncates.
#[builtin]
fn round(#[ty("Numeric")] val: &Value) -> Result<Value> {
    let number = i64::cast(val).map(|number| number as f64).or(f64::cast(val)).unwrap_or_default();
    truncate(if number > 0.0 { number + 0.5 } else { number - 0.5 })
}

fn round_by(host: &mut dyn Host, function: &str, value: &Value, round: fn(f64) -> f64) -> Result<Value> {
    let number = match value {
        Value::Int(_) => return Ok(value.clone()),
        Value::Float(number) => Some(*number),
        other => strict_float(deprecated_string(host, function, other)),
    };
    let Some(number) = number else { bail!("{function}(): cannot convert given value to a floating point value.") };
    truncate(round(number))
}

fn deprecated_string<'a>(host: &mut dyn Host, function: &str, value: &'a Value) -> &'a str {
    warn_of_conversion(host, function, "String to Numeric");
    <&str>::cast(value).unwrap_or_default()
}

pub fn warn_of_conversion(host: &mut dyn Host, function: &str, conversion: &str) {
    let message = format!(
        "The {function}() function's auto conversion of {conversion} is deprecated - change to convert input before \
         calling"
    );
    host.warn_once(&message, &message);
}

fn truncate(number: f64) -> Result<Value> {
    if !number.is_finite() {
        bail!("{} cannot be converted to an Integer", Value::Float(number));
    }
    integer(number as i128)
}

pub fn integer(number: i128) -> Result<Value> {
    narrow(number).map(Value::Int)
}

pub fn narrow(number: i128) -> Result<i64> {
    number.try_into().map_err(|_| Error::unsupported("An Integer of more than 64 bits"))
}
