//! Points in time.

use super::strftime::strftime;
use super::strptime::strptime;
use super::zone::utc_offset;
use super::{NANOS_PER_SECOND, Nanos, formats, seconds_as_nanos, unparsable};
use crate::arguments::{fields, mismatch, non_empty, optional, positions};
use crate::{Result, Value, bail};
use std::fmt;

const DEFAULT_FORMATS: [&str; 10] =
    ["%FT%T.%N %Z", "%FT%T %Z", "%F %T.%N %Z", "%F %T %Z", "%F %Z", "%FT%T.%N", "%FT%T", "%F %T.%N", "%F %T", "%F"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub(super) Nanos);

impl Timestamp {
    /// From nanoseconds since 1970.
    pub fn from_nanos(nanos: i128) -> Result<Timestamp> {
        Nanos::new(nanos).map(Timestamp)
    }

    /// `Timestamp.new` with arguments. Without any it reads the clock, which is the caller's to do.
    pub fn from_args(args: &[Value]) -> Result<Timestamp> {
        let signatures = [
            "",
            "Variant[Integer, Float] seconds",
            "String[1] string, Formats format?, String[1] timezone?",
            "a hash with string, format and timezone",
        ];
        let made = match args {
            [Value::Hash(hash)] => fields(hash, ["string", "format", "timezone"]).and_then(from_text),
            [Value::Str(_), ..] => positions(args).and_then(from_text),
            [seconds] => seconds_as_nanos(seconds).map(|nanos| Timestamp::from_nanos(nanos?)),
            _ => None,
        };
        made.unwrap_or_else(|| Err(mismatch("Timestamp", &signatures)))
    }

    /// Reads a bound of the `Timestamp` type: a timestamp, a string, a hash or a number of seconds.
    pub fn from_value(value: &Value) -> Result<Timestamp> {
        if let Value::Timestamp(time) = value { Ok(*time) } else { Timestamp::from_args(std::slice::from_ref(value)) }
    }

    /// Reads any of the default formats.
    pub fn parse(text: &str) -> Result<Timestamp> {
        Timestamp::parse_as(text, &DEFAULT_FORMATS, None)
    }

    fn parse_as(text: &str, formats: &[&str], timezone: Option<&str>) -> Result<Timestamp> {
        let mut readings = formats.iter().filter_map(|format| strptime(text, format));
        let Some(reading) = readings.find(|reading| timezone.is_none() || reading.zone.is_none()) else {
            return Err(unparsable(text, formats));
        };
        let offset = timezone.or(reading.zone).map_or(Ok(0), utc_offset)?;
        Timestamp::from_nanos(reading.nanos_since_epoch()? - i128::from(offset) * NANOS_PER_SECOND)
    }

    pub fn nanos(self) -> i128 {
        self.0.total()
    }

    /// Whole seconds since 1970, rounded down.
    pub fn to_i(self) -> i64 {
        self.0.seconds
    }

    pub fn to_f(self) -> f64 {
        self.0.to_f()
    }

    /// Ruby's `strftime`, in UTC unless a time zone is given.
    pub fn format(self, format: &str, timezone: Option<&str>) -> Result<String> {
        let offset = timezone.filter(|zone| !zone.is_empty() && *zone != "-00:00").map(utc_offset).transpose()?;
        let whole_minutes = offset.map(|seconds| seconds.div_euclid(60) * 60);
        if whole_minutes.is_some_and(|seconds| seconds.abs() >= 86_400) {
            bail!("utc_offset out of range");
        }
        strftime(self.0, whole_minutes, format)
    }
}

fn from_text([text, format, timezone]: [Option<&Value>; 3]) -> Option<Result<Timestamp>> {
    let (formats, timezone) = (optional(format, formats)?, optional(timezone, non_empty)?);
    Some(Timestamp::parse_as(non_empty(text?)?, formats.as_deref().unwrap_or(&DEFAULT_FORMATS), timezone))
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format(DEFAULT_FORMATS[0], None).map_err(|_| fmt::Error)?)
    }
}
