//! JSON as Ruby reads it: comments are allowed, an unknown escape is its character, and `-0` is an integer.

use crate::{Document, Error, Position};
use bunraku_value::{Map, Value};

/// Ruby's own limit.
const MAX_DEPTH: usize = 100;

pub fn document(text: &[u8]) -> Result<Document, Error> {
    let mut reader = Reader { text, rest: text, oversized: Vec::new() };
    let value = reader.value(0)?;
    reader.skip_blanks()?;
    if !reader.rest.is_empty() {
        return Err(reader.unexpected());
    }
    Ok(Document { value, oversized: reader.oversized })
}

struct Reader<'text> {
    text: &'text [u8],
    rest: &'text [u8],
    oversized: Vec<(f64, Position)>,
}

impl<'text> Reader<'text> {
    fn position(&self) -> Position {
        Position::of(self.text, self.text.len() - self.rest.len())
    }

    /// Quotes no text, which could be a secret.
    fn unexpected(&self) -> Error {
        let before = &self.text[..self.text.len() - self.rest.len()];
        let message = match self.rest {
            [] => "unexpected end of input",
            [b']' | b'}', ..] if before.trim_ascii_end().ends_with(b",") => {
                "JSON allows no comma before the closing bracket"
            }
            _ if [&b"NaN"[..], b"Infinity"].iter().any(|word| self.rest.starts_with(word)) => {
                "JSON has no NaN or Infinity"
            }
            _ => "unexpected token",
        };
        Error::invalid(message, self.position())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, accept: impl Fn(u8) -> bool) -> &'text [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| accept(byte)).count());
        self.rest = rest;
        taken
    }

    fn skip_blanks(&mut self) -> Result<(), Error> {
        loop {
            self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
            let end = match self.rest {
                [b'/', b'*', ..] => "*/",
                [b'/', b'/', ..] => "\n",
                _ => return Ok(()),
            };
            self.rest = &self.rest[2..];
            while !self.eat(end) {
                self.rest = self.rest.get(1..).ok_or_else(|| self.unexpected())?;
            }
        }
    }

    fn eat_token(&mut self, token: &str) -> Result<bool, Error> {
        self.skip_blanks()?;
        Ok(self.eat(token))
    }

    fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat_token(token)? { Ok(()) } else { Err(self.unexpected()) }
    }

    fn value(&mut self, depth: usize) -> Result<Value, Error> {
        if self.eat_token("\"")? {
            self.string()
        } else if self.eat("{") {
            let mut entries = Map::default();
            self.members("}", depth, |reader| {
                reader.expect("\"")?;
                let key = reader.string()?;
                reader.expect(":")?;
                entries.insert(key, reader.value(depth + 1)?);
                Ok(())
            })?;
            Ok(entries.into())
        } else if self.eat("[") {
            let mut items = Vec::new();
            self.members("]", depth, |reader| reader.value(depth + 1).map(|item| items.push(item)))?;
            Ok(items.into())
        } else if self.eat("true") {
            Ok(true.into())
        } else if self.eat("false") {
            Ok(false.into())
        } else if self.eat("null") {
            Ok(Value::Undef)
        } else {
            self.number()
        }
    }

    fn members(
        &mut self,
        close: &str,
        depth: usize,
        mut member: impl FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if depth >= MAX_DEPTH {
            return Err(Error::invalid(format!("nesting of {} is too deep", depth + 1), self.position()));
        }
        if self.eat_token(close)? {
            return Ok(());
        }
        member(self)?;
        while self.eat_token(",")? {
            member(self)?;
        }
        self.expect(close)
    }

    fn digits(&mut self) -> Result<(), Error> {
        if self.take_while(|byte| byte.is_ascii_digit()).is_empty() { Err(self.unexpected()) } else { Ok(()) }
    }

    fn number(&mut self) -> Result<Value, Error> {
        let start = self.rest;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        let after_whole = self.rest.len();
        if self.eat(".") {
            self.digits()?;
        }
        if self.eat("e") || self.eat("E") {
            let _signed = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        let text = String::from_utf8_lossy(&start[..start.len() - self.rest.len()]);
        let is_integer = self.rest.len() == after_whole;
        if is_integer && let Ok(number) = text.parse::<i64>() {
            return Ok(number.into());
        }
        let number: f64 = text.parse().map_err(|_| self.unexpected())?;
        if is_integer {
            // Finding a position reads the text from its start, so all share the first.
            let position = self.oversized.first().map_or_else(|| self.position(), |first| first.1);
            self.oversized.push((number, position));
        }
        Ok(number.into())
    }

    /// Reads from after the opening quote.
    fn string(&mut self) -> Result<Value, Error> {
        let is_literal = |byte| !matches!(byte, b'"' | b'\\' | ..0x20);
        let first = self.take_while(is_literal);
        if self.eat("\"") {
            return Ok(text_or_bytes(first));
        }
        let mut bytes = first.to_vec();
        while self.eat("\\") {
            self.escape(&mut bytes)?;
            bytes.extend_from_slice(self.take_while(is_literal));
        }
        if self.eat("\"") { Ok(text_or_bytes(&bytes)) } else { Err(self.unexpected()) }
    }

    fn escape(&mut self, into: &mut Vec<u8>) -> Result<(), Error> {
        let &[letter @ 0x20..=0xFF, ref rest @ ..] = self.rest else { return Err(self.unexpected()) };
        self.rest = rest;
        match letter {
            b'b' => into.push(0x08),
            b'f' => into.push(0x0C),
            b'n' => into.push(b'\n'),
            b'r' => into.push(b'\r'),
            b't' => into.push(b'\t'),
            b'u' => {
                let first = self.code_unit()?;
                let second = if (0xD800..0xDC00).contains(&first) && self.eat("\\u") { self.code_unit()? } else { 0 };
                match char::decode_utf16([first, second]).next() {
                    Some(Ok(decoded)) => into.extend_from_slice(decoded.encode_utf8(&mut [0; 4]).as_bytes()),
                    // Ruby encodes a lone second half as if it were a character.
                    _ if first >= 0xDC00 => {
                        into.extend([0xED, 0x80 | (first >> 6 & 0x3F) as u8, 0x80 | (first & 0x3F) as u8])
                    }
                    _ => return Err(Error::invalid("incomplete surrogate pair", self.position())),
                }
            }
            other => into.push(other),
        }
        Ok(())
    }

    fn code_unit(&mut self) -> Result<u16, Error> {
        let (digits, rest) = self.rest.split_at_checked(4).ok_or_else(|| self.unexpected())?;
        let unit = digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16));
        let unit = unit.ok_or_else(|| self.unexpected())?;
        self.rest = rest;
        Ok(unit)
    }
}

fn text_or_bytes(bytes: &[u8]) -> Value {
    std::str::from_utf8(bytes).map_or_else(|_| Value::Bytes(bytes.into()), Value::from)
}
