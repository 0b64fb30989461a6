//! Points in time and durations, to the nanosecond.

mod calendar;
mod span_format;
mod strftime;
mod strptime;
mod timespan;
mod timestamp;
mod zone;

pub use timespan::Timespan;
pub use timestamp::Timestamp;

use crate::{Error, Result, Value, bail};
use std::cmp::Ordering;

const NANOS_PER_SECOND: i128 = 1_000_000_000;

/// A count of nanoseconds, split so that it fits in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Nanos {
    seconds: i64,
    fraction: u32,
}

impl Nanos {
    fn new(nanos: i128) -> Result<Nanos> {
        let seconds = nanos.div_euclid(NANOS_PER_SECOND).try_into().map_err(|_| out_of_range())?;
        Ok(Nanos { seconds, fraction: nanos.rem_euclid(NANOS_PER_SECOND) as u32 })
    }

    fn total(self) -> i128 {
        i128::from(self.seconds) * NANOS_PER_SECOND + i128::from(self.fraction)
    }

    fn to_f(self) -> f64 {
        // Dividing would round twice.
        format!("{}e-9", self.total()).parse().unwrap_or(f64::NAN)
    }
}

fn out_of_range() -> Error {
    Error::unsupported("A time of more than 2^63 seconds")
}

fn truncate(nanos: f64) -> Result<i128> {
    if !nanos.is_finite() {
        bail!("{} is not a time", Value::Float(nanos));
    }
    Nanos::new(nanos as i128).map(Nanos::total)
}

/// The nanoseconds in a number of seconds.
fn seconds_as_nanos(seconds: &Value) -> Option<Result<i128>> {
    match seconds {
        Value::Int(seconds) => Some(Ok(i128::from(*seconds) * NANOS_PER_SECOND)),
        Value::Float(seconds) => Some(truncate(seconds * 1e9)),
        _ => None,
    }
}

/// One format, or several to try in order.
fn formats(value: &Value) -> Option<Vec<&str>> {
    let listed = value.as_array().unwrap_or(std::slice::from_ref(value));
    let formats = listed.iter().map(|format| format.as_str().filter(|text| text.chars().count() >= 2));
    formats.collect::<Option<Vec<_>>>().filter(|formats| !formats.is_empty())
}

fn unparsable(text: &str, formats: &[&str]) -> Error {
    Error::failed(match formats {
        [format] => format!("Unable to parse '{text}' using format '{format}'"),
        _ => format!("Unable to parse '{text}' using any of the formats {}", formats.join(", ")),
    })
}

/// Applies one of `+ - * / %`. `None` if neither operand is a time.
pub fn time_arithmetic(operator: char, left: &Value, right: &Value) -> Option<Result<Value>> {
    let is_time = |value: &Value| matches!(value, Value::Timestamp(_) | Value::Timespan(_));
    (is_time(left) || is_time(right)).then(|| calculate(operator, left, right))
}

fn calculate(operator: char, left: &Value, right: &Value) -> Result<Value> {
    use Value::{Float, Int, Timespan as Span, Timestamp as Stamp};
    let span = |nanos| Timespan::from_nanos(nanos).map(Span);
    let stamp = |nanos| Timestamp::from_nanos(nanos).map(Stamp);
    let nanos = |value: &Value| match value {
        Span(span) => Ok(span.nanos()),
        Stamp(stamp) => Ok(stamp.nanos()),
        number => seconds_as_nanos(number).unwrap_or(Ok(0)),
    };
    let (a, b) = (|| nanos(left), || nanos(right));
    match (left, operator, right) {
        (Stamp(_), '+', Span(_) | Int(_) | Float(_)) | (Span(_) | Int(_) | Float(_), '+', Stamp(_)) => {
            stamp(a()? + b()?)
        }
        (Stamp(_), '-', Span(_) | Int(_) | Float(_)) => stamp(a()? - b()?),
        (Stamp(_), '-', Stamp(_)) => span(a()? - b()?),
        (Span(_) | Int(_) | Float(_), '+', Span(_) | Int(_) | Float(_)) => span(a()? + b()?),
        (Span(_) | Int(_) | Float(_), '-', Span(_) | Int(_) | Float(_)) => span(a()? - b()?),
        (Span(time), '*', Int(factor)) | (Int(factor), '*', Span(time)) => {
            span(time.nanos().checked_mul((*factor).into()).ok_or_else(out_of_range)?)
        }
        (Span(time), '*', Float(factor)) | (Float(factor), '*', Span(time)) => {
            span(truncate(time.nanos() as f64 * factor)?)
        }
        (Span(_), '/' | '%', Int(0)) | (Span(_), '/', Float(0.0)) => bail!("Division by 0"),
        (Span(_), '/', Span(divisor)) => match a()? as f64 / divisor.nanos() as f64 {
            ratio if ratio.is_infinite() => bail!("The result of the / expression is Infinity"),
            ratio => Ok(Float(ratio)),
        },
        (Span(_), '/', Int(divisor)) => span(floor_divide(a()?, (*divisor).into())),
        (Span(_), '/', Float(divisor)) => span(truncate((a()? as f64 / divisor).floor())?),
        (Span(time), '%', Int(divisor)) => {
            let (seconds, divisor) = (i128::from(time.to_i()), i128::from(*divisor));
            Ok(Int((seconds - floor_divide(seconds, divisor) * divisor) as i64))
        }
        _ => bail!("Operator '{operator}' is not applicable to {} and {}", left.inspect(), right.inspect()),
    }
}

fn floor_divide(dividend: i128, divisor: i128) -> i128 {
    (dividend * divisor.signum()).div_euclid(divisor.abs())
}

/// Orders a time against another of its kind or a number of seconds. An Integer sees only the whole seconds.
pub(crate) fn time_compare(left: &Value, right: &Value) -> Option<Ordering> {
    use Value::{Float, Int, Timespan as Span, Timestamp as Stamp};
    match (left, right) {
        (Span(Timespan(a)), Span(Timespan(b))) | (Stamp(Timestamp(a)), Stamp(Timestamp(b))) => Some(a.cmp(b)),
        (Span(Timespan(time)) | Stamp(Timestamp(time)), Int(seconds)) => Some(time.seconds.cmp(seconds)),
        (Span(Timespan(time)) | Stamp(Timestamp(time)), Float(seconds)) => time.to_f().partial_cmp(seconds),
        (Int(_) | Float(_), Span(_) | Stamp(_)) => time_compare(right, left).map(Ordering::reverse),
        _ => None,
    }
}
