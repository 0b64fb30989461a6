//! Ruby's `DateTime._strptime`, for the fields that Puppet uses of it.

use super::calendar::{self, MONTHS, WEEKDAYS};
use super::{NANOS_PER_SECOND, zone};
use crate::text::is_space;
use crate::{Result, bail};
use std::ops::RangeInclusive;

/// Longer numbers would overflow a timestamp anyway.
const MAX_DIGITS: usize = 18;

#[derive(Default)]
pub(super) struct Reading<'t> {
    rest: &'t str,
    year: Option<i128>,
    century: Option<i128>,
    month: Option<i128>,
    day: Option<i128>,
    hour: Option<i128>,
    afternoon: Option<bool>,
    minute: i128,
    second: i128,
    nanos: i128,
    pub zone: Option<&'t str>,
}

/// Reads the whole of `text`.
pub(super) fn strptime<'t>(text: &'t str, format: &str) -> Option<Reading<'t>> {
    let mut reading = Reading { rest: text, ..Reading::default() };
    reading.follow(format)?;
    reading.rest.is_empty().then_some(reading)
}

impl Reading<'_> {
    /// The time that was read, taken as UTC. A day past the month's end runs into the next month.
    pub fn nanos_since_epoch(&self) -> Result<i128> {
        let Some(year) = self.year else { bail!("The format of a Timestamp must give a year") };
        let hour = match (self.hour, self.afternoon) {
            (Some(hour), Some(afternoon)) => hour % 12 + if afternoon { 12 } else { 0 },
            (hour, _) => hour.unwrap_or(0),
        };
        if (hour == 24 && self.minute + self.second > 0) || self.nanos < 0 {
            bail!("argument out of range");
        }
        let year = year + self.century.unwrap_or(0) * 100;
        let day = calendar::first_day(year, self.month.unwrap_or(1)) + self.day.unwrap_or(1) - 1;
        Ok((((day * 24 + hour) * 60 + self.minute) * 60 + self.second) * NANOS_PER_SECOND + self.nanos)
    }

    fn follow(&mut self, format: &str) -> Option<()> {
        let mut format = format.chars();
        while let Some(character) = format.next() {
            match character {
                space if is_space(space) => self.rest = self.rest.trim_start_matches(is_space),
                '%' if !format.as_str().is_empty() => {
                    let directive = format.as_str();
                    let zone = Some(directive.trim_start_matches(':')).filter(|rest| rest.starts_with('z'));
                    format = zone.unwrap_or(calendar::skip_locale_modifier(directive)).chars();
                    self.directive(format.next()?, starts_with_number(format.as_str()))?;
                }
                literal => self.rest = self.rest.strip_prefix(literal)?,
            }
        }
        Some(())
    }

    /// With `number_follows`, a field of any length takes only its usual digits.
    fn directive(&mut self, letter: char, number_follows: bool) -> Option<()> {
        let digits = |usual: usize| if number_follows { usual } else { MAX_DIGITS };
        match letter {
            'Y' => (self.year, self.century) = (Some(self.sign() * self.digits(digits(4))?), None),
            'C' => self.century = Some(self.sign() * self.digits(digits(2))?),
            'y' => {
                let year = self.number(2, 0..=99)?;
                self.year = Some(year);
                self.century.get_or_insert(if year >= 69 { 19 } else { 20 });
            }
            'm' => self.month = Some(self.number(2, 1..=12)?),
            'B' | 'b' | 'h' => self.month = Some(self.name(&MONTHS)? + 1),
            'd' | 'e' => self.day = Some(self.padded(1..=31)?),
            'H' | 'k' => self.hour = Some(self.padded(0..=24)?),
            'I' | 'l' => self.hour = Some(self.padded(1..=12)?),
            'M' => self.minute = self.number(2, 0..=59)?,
            'S' => self.second = self.number(2, 0..=60)?,
            'L' | 'N' => {
                let limit = if number_follows { digits(if letter == 'L' { 3 } else { 9 }) } else { usize::MAX };
                let sign = self.sign();
                self.nanos = sign * format!("{:0<9.9}", self.take_digits(limit)?).parse::<i128>().ok()?;
            }
            'p' | 'P' => self.afternoon = Some(self.word(["am", "pm", "a.m.", "p.m."].into_iter())? % 2 == 1),
            'Z' | 'z' => {
                let (zone, rest) = self.rest.split_at(zone::length_at_start(self.rest)?);
                (self.zone, self.rest) = (Some(zone), rest);
            }
            'n' | 't' => self.follow(" ")?,
            '%' => self.rest = self.rest.strip_prefix('%')?,
            '+' => self.follow("%a %b %e %H:%M:%S %Z %Y")?,
            'v' => self.follow("%e-%b-%Y")?,
            // Puppet reads these and makes no use of them.
            'A' | 'a' => _ = self.name(&WEEKDAYS)?,
            'j' => _ = self.number(3, 1..=366)?,
            'U' | 'W' => _ = self.padded(0..=53)?,
            'V' => _ = self.number(2, 1..=53)?,
            'u' => _ = self.number(1, 1..=7)?,
            'w' => _ = self.number(1, 0..=6)?,
            'g' => _ = self.number(2, 0..=99)?,
            'G' => _ = self.sign() * self.digits(digits(4))?,
            's' | 'Q' => _ = self.sign() * self.digits(MAX_DIGITS)?,
            _ => match calendar::shorthand(letter) {
                Some(expansion) => self.follow(expansion)?,
                None => self.rest = self.rest.strip_prefix('%')?.strip_prefix(letter)?,
            },
        }
        Some(())
    }

    fn sign(&mut self) -> i128 {
        let sign = if self.rest.starts_with('-') { -1 } else { 1 };
        self.rest = self.rest.strip_prefix(['+', '-']).unwrap_or(self.rest);
        sign
    }

    fn take_digits(&mut self, limit: usize) -> Option<&str> {
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.bytes().take(limit).take_while(u8::is_ascii_digit).count());
        (!digits.is_empty()).then_some(digits)
    }

    fn digits(&mut self, limit: usize) -> Option<i128> {
        self.take_digits(limit)?.parse().ok()
    }

    fn number(&mut self, limit: usize, range: RangeInclusive<i128>) -> Option<i128> {
        self.digits(limit).filter(|number| range.contains(number))
    }

    /// Two digits, or a space and one.
    fn padded(&mut self, range: RangeInclusive<i128>) -> Option<i128> {
        let after_space = self.rest.strip_prefix(' ');
        self.rest = after_space.unwrap_or(self.rest);
        self.number(if after_space.is_some() { 1 } else { 2 }, range)
    }

    /// The index of a name, written in full or by its first three letters.
    fn name(&mut self, names: &[&'static str]) -> Option<i128> {
        let index = self.word(names.iter().copied().chain(names.iter().map(|name| &name[..3])))?;
        Some((index % names.len()) as i128)
    }

    fn word(&mut self, words: impl Iterator<Item = &'static str>) -> Option<usize> {
        let is_next = |word: &str| self.rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let (index, word) = words.enumerate().find(|(_, word)| is_next(word))?;
        self.rest = &self.rest[word.len()..];
        Some(index)
    }
}

fn starts_with_number(format: &str) -> bool {
    match format.strip_prefix('%') {
        Some(directive) => {
            let directive = directive.strip_prefix(['E', 'O']).unwrap_or(directive);
            directive.starts_with(|letter| "CDdeFGgHIjkLlMmNQRrSsTUuVvWwXxYy".contains(letter))
        }
        None => format.starts_with(|digit: char| digit.is_ascii_digit()),
    }
}
