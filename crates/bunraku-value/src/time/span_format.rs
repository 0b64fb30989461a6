//! The formats of a timespan, such as `%D-%H:%M:%S`, for both reading and writing.

use super::out_of_range;
use crate::text::{checked_width, is_space};
use crate::{Regexp, Result, bail, limits};

pub(super) struct SpanFormat(Vec<Part>);

enum Part {
    Literal(char),
    Field(Field),
}

struct Field {
    unit: Unit,
    /// `None` after the `-` flag.
    padding: Option<char>,
    width: Option<usize>,
    /// The largest unit in a format does not wrap around.
    is_total: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Nanosecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
}

impl SpanFormat {
    pub fn new(format: &str) -> Result<SpanFormat> {
        let mut parts = Vec::new();
        let mut rest = format.chars().peekable();
        let mut padded = 0;
        while let Some(character) = rest.next() {
            if character != '%' {
                parts.push(Part::Literal(character));
                continue;
            }
            let padding = match rest.next_if(|flag| matches!(flag, '-' | '_' | '0')) {
                Some('-') => None,
                Some('_') => Some(' '),
                _ => Some('0'),
            };
            let mut width = None;
            while let Some(digit) = rest.next_if(char::is_ascii_digit) {
                width = Some(checked_width(width.unwrap_or(0) * 10 + (digit as usize - '0' as usize))?);
            }
            padded += width.unwrap_or(0);
            limits::check_text(padded)?;
            let unit = match rest.next() {
                Some('%') => {
                    parts.push(Part::Literal('%'));
                    continue;
                }
                Some('D') => Unit::Day,
                Some('H') => Unit::Hour,
                Some('M') => Unit::Minute,
                Some('S') => Unit::Second,
                Some('L') => Unit::Millisecond,
                Some('N') => Unit::Nanosecond,
                _ => bail!("Bad format specifier in '{format}'"),
            };
            parts.push(Part::Field(Field { unit, padding, width, is_total: false }));
        }
        let fields = parts.iter_mut().filter_map(|part| if let Part::Field(field) = part { Some(field) } else { None });
        if let Some(first_largest) = fields.rev().max_by_key(|field| field.unit) {
            first_largest.is_total = true;
        }
        Ok(SpanFormat(parts))
    }

    pub fn format(&self, nanos: i128) -> String {
        let mut text = String::from(if nanos < 0 { "-" } else { "" });
        for part in &self.0 {
            match part {
                Part::Literal(character) => text.push(*character),
                Part::Field(field) => text.push_str(&field.format(nanos.abs())),
            }
        }
        text
    }

    /// The nanoseconds that `text` stands for, if it has this format.
    pub fn parse(&self, text: &str) -> Result<Option<i128>> {
        let pattern = self.0.iter().map(|part| match part {
            Part::Literal(character) => Regexp::escape(&character.to_string()),
            Part::Field(field) => field.pattern(),
        });
        let pattern = Regexp::new(&format!(r"\A-?{}\z", pattern.collect::<String>()))?;
        let Some(found) = pattern.find_at(text, 0)? else { return Ok(None) };
        let fields = self.0.iter().filter_map(|part| if let Part::Field(field) = part { Some(field) } else { None });
        let mut nanos = 0_i128;
        for (field, digits) in fields.zip(found.groups().skip(1).flatten()) {
            let digits = digits.trim_start_matches(is_space);
            // A fraction means nothing without a larger unit.
            if digits.is_empty() || digits.contains(is_space) || (field.is_fraction() && field.is_total) {
                return Ok(None);
            }
            let scale = if field.is_fraction() { nanos_in_last_of(digits.len()) } else { field.nanos() };
            let sum = digits.parse::<i128>().ok().and_then(|amount| amount.checked_mul(scale)?.checked_add(nanos));
            nanos = sum.ok_or_else(out_of_range)?;
        }
        Ok(Some(if text.starts_with('-') { -nanos } else { nanos }))
    }
}

fn nanos_in_last_of(decimals: usize) -> i128 {
    10_i128.pow(9_usize.saturating_sub(decimals) as u32)
}

impl Field {
    fn is_fraction(&self) -> bool {
        self.unit < Unit::Second
    }

    fn width(&self) -> usize {
        self.width.unwrap_or(match self.unit {
            Unit::Day => 1,
            Unit::Hour | Unit::Minute | Unit::Second => 2,
            Unit::Millisecond => 3,
            Unit::Nanosecond => 9,
        })
    }

    fn nanos(&self) -> i128 {
        match self.unit {
            Unit::Day => 86_400_000_000_000,
            Unit::Hour => 3_600_000_000_000,
            Unit::Minute => 60_000_000_000,
            Unit::Second => 1_000_000_000,
            Unit::Millisecond => 1_000_000,
            Unit::Nanosecond => nanos_in_last_of(self.width()),
        }
    }

    fn format(&self, nanos: i128) -> String {
        let total = nanos / self.nanos();
        let amount = match self.unit {
            _ if self.is_total => total,
            Unit::Day => total,
            Unit::Hour => total % 24,
            Unit::Minute | Unit::Second => total % 60,
            Unit::Millisecond | Unit::Nanosecond => total % (1_000_000_000 / self.nanos()),
        };
        let mut digits = amount.to_string();
        if self.is_fraction() && !self.is_total && self.padding != Some('0') {
            digits.truncate(digits.trim_end_matches('0').len().max(1));
        }
        let missing = self.width().saturating_sub(digits.len());
        match self.padding {
            None => digits,
            // Puppet drops a fraction's leading zeros, and pads it with spaces on the right.
            Some(_) if self.is_fraction() => digits + &" ".repeat(missing),
            Some(padding) => padding.to_string().repeat(missing) + &digits,
        }
    }

    fn pattern(&self) -> String {
        let class = if self.padding == Some(' ') { r"[0-9\s]" } else { "[0-9]" };
        match (self.width, self.padding) {
            (None, Some(' ')) if self.is_total => r"\s*([0-9]+)".into(),
            (None, _) if self.is_total => "([0-9]+)".into(),
            (Some(width), Some(_)) => format!("({class}{{{width}}})"),
            _ => format!("({class}{{1,{}}})", self.width()),
        }
    }
}
