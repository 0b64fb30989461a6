//! Durations.

use super::span_format::SpanFormat;
use super::{Nanos, formats, seconds_as_nanos, unparsable};
use crate::arguments::{boolean, fields, integer, mismatch, non_empty, optional, positions};
use crate::{Result, Value};
use std::fmt;

const DEFAULT_FORMATS: [&str; 8] =
    ["%D-%H:%M:%S.%-N", "%H:%M:%S.%-N", "%M:%S.%-N", "%S.%-N", "%D-%H:%M:%S", "%H:%M:%S", "%D-%H:%M", "%S"];

const FIELDS: [&str; 8] =
    ["negative", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timespan(pub(super) Nanos);

impl Timespan {
    pub fn from_nanos(nanos: i128) -> Result<Timespan> {
        Nanos::new(nanos).map(Timespan)
    }

    /// `Timespan.new`.
    pub fn from_args(args: &[Value]) -> Result<Timespan> {
        let signatures = [
            "Variant[Integer, Float] seconds",
            "String[1] string, Formats format?",
            "Integer days, Integer hours, Integer minutes, Integer seconds, Integer milliseconds?, \
             Integer microseconds?, Integer nanoseconds?",
            "a hash with string and format, or with negative, days, hours, minutes, seconds and smaller units",
        ];
        let made = match args {
            [Value::Hash(hash)] if hash.contains_key("string") => {
                fields(hash, ["string", "format"]).and_then(from_text)
            }
            [Value::Hash(hash)] => fields(hash, FIELDS)
                .and_then(|[negative, amounts @ ..]| from_fields(optional(negative, boolean)? == Some(true), amounts)),
            [Value::Str(_), ..] => positions(args).and_then(from_text),
            [seconds] => seconds_as_nanos(seconds).map(|nanos| Timespan::from_nanos(nanos?)),
            [_, _, _, _, ..] => positions(args).and_then(|amounts| from_fields(false, amounts)),
            _ => None,
        };
        made.unwrap_or_else(|| Err(mismatch("Timespan", &signatures)))
    }

    /// Reads a bound of the `Timespan` type: a timespan, a string, a hash or a number of seconds.
    pub fn from_value(value: &Value) -> Result<Timespan> {
        if let Value::Timespan(span) = value { Ok(*span) } else { Timespan::from_args(std::slice::from_ref(value)) }
    }

    /// Reads any of the default formats.
    pub fn parse(text: &str) -> Result<Timespan> {
        Timespan::parse_as(text, &DEFAULT_FORMATS)
    }

    fn parse_as(text: &str, formats: &[&str]) -> Result<Timespan> {
        for format in formats {
            if let Some(nanos) = SpanFormat::new(format)?.parse(text)? {
                return Timespan::from_nanos(nanos);
            }
        }
        Err(unparsable(text, formats))
    }

    pub fn nanos(self) -> i128 {
        self.0.total()
    }

    /// Whole seconds, rounded down.
    pub fn to_i(self) -> i64 {
        self.0.seconds
    }

    pub fn to_f(self) -> f64 {
        self.0.to_f()
    }

    pub fn negated(self) -> Result<Timespan> {
        Timespan::from_nanos(-self.nanos())
    }

    pub fn format(self, format: &str) -> Result<String> {
        Ok(SpanFormat::new(format)?.format(self.nanos()))
    }
}

fn from_text([text, format]: [Option<&Value>; 2]) -> Option<Result<Timespan>> {
    let formats = optional(format, formats)?;
    Some(Timespan::parse_as(non_empty(text?)?, formats.as_deref().unwrap_or(&DEFAULT_FORMATS)))
}

fn from_fields(negative: bool, amounts: [Option<&Value>; 7]) -> Option<Result<Timespan>> {
    let mut nanos = 0;
    for (amount, per_larger_unit) in amounts.into_iter().zip([1, 24, 60, 60, 1000, 1000, 1000]) {
        nanos = nanos * per_larger_unit + i128::from(optional(amount, integer)?.unwrap_or(0));
    }
    Some(Timespan::from_nanos(if negative { -nanos } else { nanos }))
}

impl fmt::Display for Timespan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format(DEFAULT_FORMATS[0]).map_err(|_| fmt::Error)?)
    }
}
