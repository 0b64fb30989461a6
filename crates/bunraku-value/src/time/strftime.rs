//! Ruby's `Time#strftime`.

use super::Nanos;
use super::calendar::{self, MONTHS, WEEKDAYS};
use crate::text::checked_width;
use crate::{Result, bail, limits};

/// Formats `time` at `offset` seconds east of Greenwich, or in UTC.
pub(super) fn strftime(time: Nanos, offset: Option<i32>, format: &str) -> Result<String> {
    let local = i128::from(time.seconds) + i128::from(offset.unwrap_or(0));
    let day = local.div_euclid(86_400);
    Clock { time, offset, day, year: calendar::year_of(day), second: local.rem_euclid(86_400) }.format(format)
}

struct Clock {
    time: Nanos,
    offset: Option<i32>,
    day: i128,
    year: i128,
    /// Since midnight.
    second: i128,
}

#[derive(Default)]
struct Flags {
    unpadded: bool,
    padding: Option<char>,
    upper: bool,
    change_case: bool,
    colons: usize,
    width: Option<usize>,
}

impl Clock {
    fn format(&self, format: &str) -> Result<String> {
        let mut out = String::new();
        let mut rest = format;
        while let Some((literal, directive)) = rest.split_once('%') {
            out.push_str(literal);
            let (flags, after_flags) = Flags::read(directive)?;
            if after_flags.is_empty() && flags.colons == 0 {
                bail!("invalid format: {format}");
            }
            let mut after = calendar::skip_locale_modifier(after_flags).chars();
            let text = after.next().map(|letter| self.directive(letter, &flags)).transpose()?.flatten();
            // What Ruby does not know, it copies.
            rest = if text.is_some() { after.as_str() } else { directive };
            out.push_str(text.as_deref().unwrap_or("%"));
            limits::check_text(out.len())?;
        }
        out.push_str(rest);
        Ok(out)
    }

    fn directive(&self, letter: char, flags: &Flags) -> Result<Option<String>> {
        let Clock { time, offset, day, year, second } = *self;
        let (month, weekday) = (calendar::month_of(day, year), calendar::weekday_of(day));
        let (day_of_month, day_of_year) =
            (day - calendar::first_day(year, month) + 1, day - calendar::first_day(year, 1));
        let (month_name, weekday_name) = (MONTHS[month as usize - 1], WEEKDAYS[weekday as usize]);
        let hour = second / 3600;
        let year_number = |year: i128| flags.number(year, if year < 0 { 5 } else { 4 }, '0');
        Ok(Some(match letter {
            'z' if flags.colons <= 3 => flags.offset(offset),
            _ if flags.colons > 0 => return Ok(None),
            'Y' => year_number(year),
            'C' => flags.number(year.div_euclid(100), 2, '0'),
            'y' => flags.number(year.rem_euclid(100), 2, '0'),
            'm' => flags.number(month, 2, '0'),
            'd' => flags.number(day_of_month, 2, '0'),
            'e' => flags.number(day_of_month, 2, ' '),
            'j' => flags.number(day_of_year + 1, 3, '0'),
            'H' => flags.number(hour, 2, '0'),
            'k' => flags.number(hour, 2, ' '),
            'I' => flags.number((hour + 11) % 12 + 1, 2, '0'),
            'l' => flags.number((hour + 11) % 12 + 1, 2, ' '),
            'M' => flags.number(second / 60 % 60, 2, '0'),
            'S' => flags.number(second % 60, 2, '0'),
            's' => flags.number(time.seconds.into(), 1, '0'),
            'u' => flags.number((weekday + 6) % 7 + 1, 1, '0'),
            'w' => flags.number(weekday, 1, '0'),
            'G' => year_number(calendar::iso_week_of(day).0),
            'g' => flags.number(calendar::iso_week_of(day).0.rem_euclid(100), 2, '0'),
            'V' => flags.number(calendar::iso_week_of(day).1, 2, '0'),
            'U' => flags.number((day_of_year + 7 - weekday) / 7, 2, '0'),
            'W' => flags.number((day_of_year + 7 - (weekday + 6) % 7) / 7, 2, '0'),
            'L' | 'N' => {
                let digits = flags.width.unwrap_or(if letter == 'L' { 3 } else { 9 });
                format!("{:09}", time.fraction).chars().chain(std::iter::repeat('0')).take(digits).collect()
            }
            'B' => flags.word(month_name),
            'b' | 'h' => flags.word(&month_name[..3]),
            'A' => flags.word(weekday_name),
            'a' => flags.word(&weekday_name[..3]),
            'p' => flags.word(if hour < 12 { "AM" } else { "PM" }),
            'P' => flags.word(if hour < 12 { "am" } else { "pm" }),
            'Z' if offset.is_some() => String::new(),
            'Z' => flags.word("UTC"),
            'n' => flags.word("\n"),
            't' => flags.word("\t"),
            '%' => flags.word("%"),
            _ => {
                let Some(expansion) = calendar::shorthand(letter) else { return Ok(None) };
                let text = self.format(expansion)?;
                flags.pad(&if flags.upper { text.to_uppercase() } else { text })
            }
        }))
    }
}

impl Flags {
    fn read(mut rest: &str) -> Result<(Flags, &str)> {
        let mut flags = Flags::default();
        loop {
            let mut length = 1;
            match rest.as_bytes().first() {
                Some(b'-') => flags.unpadded = true,
                Some(b'^') => flags.upper = true,
                Some(b'#') => flags.change_case = true,
                Some(b'_') => flags.padding = Some(' '),
                Some(b'0') => flags.padding = Some('0'),
                Some(b'1'..=b'9') => {
                    length = rest.bytes().take_while(u8::is_ascii_digit).count();
                    flags.width = Some(checked_width(rest[..length].parse().unwrap_or(usize::MAX))?);
                }
                _ => break,
            }
            rest = &rest[length..];
        }
        let after_colons = rest.trim_start_matches(':');
        flags.colons = rest.len() - after_colons.len();
        Ok((flags, after_colons))
    }

    fn number(&self, number: i128, width: usize, padding: char) -> String {
        let width = if self.unpadded { 0 } else { self.width.unwrap_or(width) };
        signed(if number < 0 { "-" } else { "" }, number.abs(), width, self.padding.unwrap_or(padding))
    }

    fn word(&self, word: &str) -> String {
        let word = match self {
            Flags { change_case: true, .. } if !word.contains(char::is_lowercase) => word.to_lowercase(),
            Flags { change_case: true, .. } | Flags { upper: true, .. } => word.to_uppercase(),
            _ => word.into(),
        };
        if self.unpadded { word } else { self.pad(&word) }
    }

    fn pad(&self, text: &str) -> String {
        let missing = self.width.unwrap_or(0).saturating_sub(text.len());
        std::iter::repeat_n(self.padding.unwrap_or(' '), missing).chain(text.chars()).collect()
    }

    fn offset(&self, offset: Option<i32>) -> String {
        // `%-z` tells UTC from a zone that happens to have its offset.
        let sign = if offset.map_or(self.unpadded, |offset| offset < 0) { "-" } else { "+" };
        let minutes = offset.unwrap_or(0).abs() / 60;
        let tail = match (self.colons, minutes % 60) {
            (0, minutes) => format!("{minutes:02}"),
            (2, minutes) => format!(":{minutes:02}:00"),
            (3, 0) => String::new(),
            (_, minutes) => format!(":{minutes:02}"),
        };
        let width = self.width.unwrap_or(0).saturating_sub(tail.len()).max(3);
        signed(sign, (minutes / 60).into(), width, self.padding.unwrap_or('0')) + &tail
    }
}

fn signed(sign: &str, magnitude: i128, width: usize, padding: char) -> String {
    let digits = magnitude.to_string();
    let fill = padding.to_string().repeat(width.saturating_sub(sign.len() + digits.len()));
    if padding == '0' { format!("{sign}{fill}{digits}") } else { format!("{fill}{sign}{digits}") }
}
