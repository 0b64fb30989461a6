//! Ruby's `sprintf`.

use super::{checked_width, not_text, numerals, strict_float, strict_integer};
use crate::{Error, Result, Value, bail, limits};

/// The flags, width and precision of one directive.
#[derive(Clone, Copy, Default)]
pub(super) struct Spec {
    pub left: bool,
    pub zero: bool,
    pub plus: bool,
    pub space: bool,
    pub alternate: bool,
    pub width: Option<usize>,
    pub precision: Option<usize>,
}

impl Spec {
    /// Cuts `text` to the precision and pads it to the width.
    pub fn fit(&self, text: &str) -> String {
        let cut = self.precision.and_then(|precision| text.char_indices().nth(precision));
        self.pad(cut.map_or(text, |(end, _)| &text[..end]))
    }

    pub fn pad(&self, text: &str) -> String {
        let padding = " ".repeat(self.width.unwrap_or(0).saturating_sub(text.chars().count()));
        if self.left { format!("{text}{padding}") } else { format!("{padding}{text}") }
    }

    fn is_plain(&self) -> bool {
        let has_flag = self.left || self.zero || self.plus || self.space || self.alternate;
        !has_flag && self.width.is_none() && self.precision.is_none()
    }
}

/// Formats `args`. Named references such as `%<port>d` are looked up, as strings, in a single hash.
pub fn sprintf(format: &str, args: &[Value]) -> Result<String> {
    let mut formatter = Formatter { rest: format, args, next: 0, addressing: None };
    let mut out = String::with_capacity(format.len() + 16);
    while let Some((literal, directive)) = formatter.rest.split_once('%') {
        out.push_str(literal);
        formatter.rest = directive;
        out.push_str(&formatter.directive()?);
        limits::check_text(out.len())?;
    }
    out.push_str(formatter.rest);
    Ok(out)
}

/// A format must keep to one way of naming its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Addressing {
    Unnumbered,
    Numbered,
    Named,
}

struct Formatter<'a> {
    rest: &'a str,
    args: &'a [Value],
    next: usize,
    addressing: Option<Addressing>,
}

impl<'a> Formatter<'a> {
    /// Reads what follows a `%`, and returns its text.
    fn directive(&mut self) -> Result<String> {
        let mut spec = Spec::default();
        let mut chosen = None;
        let mut has_dot = false;
        loop {
            let Some(character) = self.rest.chars().next() else {
                if chosen.is_some() && spec.is_plain() {
                    return Ok("%".into());
                }
                bail!("incomplete format specifier; use %% (double %) instead")
            };
            if !matches!(character, '1'..='9') {
                self.rest = &self.rest[character.len_utf8()..];
            }
            match character {
                ' ' | '#' | '+' | '-' | '0' if has_dot => bail!("flag after precision"),
                ' ' | '#' | '+' | '-' | '0' if spec.width.is_some() => bail!("flag after width"),
                ' ' => spec.space = true,
                '#' => spec.alternate = true,
                '+' => spec.plus = true,
                '-' => spec.left = true,
                '0' => spec.zero = true,
                '1'..='9' | '*' => {
                    let number = if character == '*' { self.starred()? } else { self.digits()? };
                    if character != '*' && self.skip('$') {
                        if chosen.replace(self.numbered(number)?).is_some() {
                            bail!("value given twice - {number}$");
                        }
                    } else if has_dot || spec.width.is_some() {
                        bail!("{}", if has_dot { "width after precision" } else { "width given twice" });
                    } else {
                        spec.left |= number < 0;
                        spec.width = Some(checked_width(number.unsigned_abs())?);
                    }
                }
                '.' if has_dot => bail!("precision given twice"),
                '.' => {
                    has_dot = true;
                    let number = if self.skip('*') { self.starred()? } else { self.digits()? };
                    spec.precision = if number < 0 { None } else { Some(checked_width(number)?) };
                }
                '<' | '{' => {
                    let value = self.named(if character == '<' { '>' } else { '}' })?;
                    if chosen.replace(value).is_some() {
                        bail!("named argument given twice");
                    }
                    if character == '{' {
                        return Ok(spec.fit(&value.to_s()));
                    }
                }
                '%' | '\n' | '\0' if !spec.is_plain() => bail!("invalid format character - %"),
                '%' => return Ok("%".into()),
                '\n' | '\0' => return Ok(format!("%{character}")),
                conversion if "diuoxXbBeEfgGaAcsp".contains(conversion) => {
                    return convert(conversion, &spec, chosen.map_or_else(|| self.unnumbered(), Ok)?);
                }
                other => bail!("malformed format string - %{other}"),
            }
        }
    }

    fn skip(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self) -> Result<i32> {
        let rest = self.rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let digits = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        if digits.is_empty() { Ok(0) } else { digits.parse().map_err(|_| Error::failed("width too big")) }
    }

    /// The argument that a `*` or `*2$` stands for.
    fn starred(&mut self) -> Result<i32> {
        let start = self.rest;
        let position = self.digits()?;
        let value = if self.skip('$') {
            self.numbered(position)?
        } else {
            self.rest = start;
            self.unnumbered()?
        };
        let number = match value {
            Value::Int(number) => *number,
            Value::Float(number) => *number as i64,
            other => bail!("no implicit conversion of {} into Integer", other.inspect()),
        };
        i32::try_from(number).map_err(|_| Error::failed(format!("integer {number} too big to convert to 'int'")))
    }

    fn address_by(&mut self, addressing: Addressing) -> Result<()> {
        if *self.addressing.get_or_insert(addressing) != addressing {
            bail!("numbered, unnumbered and named arguments are mixed in the format");
        }
        Ok(())
    }

    fn unnumbered(&mut self) -> Result<&'a Value> {
        self.address_by(Addressing::Unnumbered)?;
        self.next += 1;
        self.args.get(self.next - 1).ok_or_else(|| Error::failed("too few arguments"))
    }

    fn numbered(&mut self, position: i32) -> Result<&'a Value> {
        self.address_by(Addressing::Numbered)?;
        let value = usize::try_from(position - 1).ok().and_then(|index| self.args.get(index));
        value.ok_or_else(|| Error::failed("too few arguments"))
    }

    fn named(&mut self, close: char) -> Result<&'a Value> {
        let Some((name, rest)) = self.rest.split_once(close) else { bail!("malformed name - unmatched parenthesis") };
        self.rest = rest;
        self.address_by(Addressing::Named)?;
        let [Value::Hash(entries)] = self.args else { bail!("one hash required") };
        entries.get(name).ok_or_else(|| Error::failed(format!("key<{name}> not found")))
    }
}

pub(super) fn convert(conversion: char, spec: &Spec, value: &Value) -> Result<String> {
    Ok(match (conversion, value) {
        ('s', Value::Bytes(bytes)) if !bytes.is_ascii() => return Err(not_text()),
        ('s', _) => spec.fit(&value.to_s()),
        ('p', _) => spec.fit(&value.inspect()),
        ('c', _) => spec.pad(character(value)?.encode_utf8(&mut [0; 4])),
        ('f', Value::Int(number)) => numerals::whole_as_float(*number, spec),
        ('e' | 'E' | 'f' | 'g' | 'G' | 'a' | 'A', _) => numerals::float(to_float(value)?, conversion, spec),
        _ => numerals::integer(to_integer(value)?, conversion, spec),
    })
}

fn character(value: &Value) -> Result<char> {
    if let Value::Str(text) = value {
        return text.parse().map_err(|_| Error::failed("%c requires a character"));
    }
    let code = u32::try_from(to_integer(value)?).ok();
    code.and_then(char::from_u32).ok_or_else(|| Error::failed("invalid character"))
}

fn to_integer(value: &Value) -> Result<i128> {
    match value {
        Value::Int(number) => Ok((*number).into()),
        Value::Timestamp(time) => Ok(time.to_i().into()),
        Value::Timespan(span) => Ok(span.to_i().into()),
        Value::Float(number) if !number.is_finite() => bail!("{value} cannot be converted to an Integer"),
        Value::Float(number) if number.abs() < 1e38 => Ok(*number as i128),
        Value::Float(_) => Err(Error::unsupported(format!("Formatting {value} as an integer"))),
        Value::Str(text) => strict_integer(text)
            .ok_or_else(|| Error::failed(format!("invalid value for Integer(): {}", value.inspect()))),
        other => bail!("can't convert {} into Integer", other.inspect()),
    }
}

fn to_float(value: &Value) -> Result<f64> {
    match value {
        Value::Int(number) => Ok(*number as f64),
        Value::Float(number) => Ok(*number),
        Value::Timestamp(time) => Ok(time.to_f()),
        Value::Timespan(span) => Ok(span.to_f()),
        Value::Str(text) => {
            strict_float(text).ok_or_else(|| Error::failed(format!("invalid value for Float(): {}", value.inspect())))
        }
        other => bail!("can't convert {} into Float", other.inspect()),
    }
}
