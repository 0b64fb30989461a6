//! A JSON reader that also reads PSON, whose strings may hold any bytes.

use crate::{Data, Map};
use ecow::EcoString;
use rustc_hash::FxHashMap;

/// Bounds the recursion of everything that later walks a value.
pub(crate) const MAX_DEPTH: usize = 200;

#[derive(Debug, thiserror::Error)]
#[error("{problem} at line {line}, column {column}")]
pub struct JsonError {
    pub problem: &'static str,
    pub line: usize,
    pub column: usize,
}

impl Data {
    /// Of a repeated key, the last value counts.
    pub fn from_json(bytes: &[u8]) -> Result<Data, JsonError> {
        read(bytes, |parser| parser.value(0))
    }
}

/// Reads a whole text with `document`.
pub(crate) fn read<T>(bytes: &[u8], document: impl FnOnce(&mut Parser) -> Parsed<T>) -> Result<T, JsonError> {
    let mut parser = Parser {
        bytes,
        text: std::str::from_utf8(bytes).unwrap_or_default(),
        at: 0,
        items: Vec::new(),
        entries: Vec::new(),
        unescaped: Vec::new(),
    };
    let read = document(&mut parser).and_then(|read| parser.peek().map_or(Ok(read), |_| Err("text follows the value")));
    read.map_err(|problem| {
        let before = &bytes[..parser.at.min(bytes.len())];
        let line = before.iter().filter(|byte| **byte == b'\n').count() + 1;
        let column = before.iter().rev().take_while(|byte| **byte != b'\n').count() + 1;
        JsonError { problem: if parser.at >= bytes.len() { "the text ends early" } else { problem }, line, column }
    })
}

/// `EcoString::from` copies a byte at a time.
#[inline]
fn copied(text: &str) -> EcoString {
    let mut copy = EcoString::with_capacity(text.len());
    copy.push_str(text);
    copy
}

/// How many bytes come before the first quote, backslash or control character.
pub(crate) fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word;
    let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    let plain_in = |word: &[u8; 8]| {
        let word = u64::from_le_bytes(*word);
        // Flipping one bit moves the quote to just above the control characters, and leaves them below it.
        let found = (below(word ^ (ONES * 2), 0x21) | equal(word, b'\\')) & (ONES << 7);
        (found != 0).then(|| found.trailing_zeros() as usize / 8)
    };
    let Some(last) = bytes.last_chunk() else {
        return bytes.iter().take_while(|byte| !matches!(byte, 0..0x20 | b'"' | b'\\')).count();
    };
    let found = bytes.as_chunks().0.iter().enumerate().find_map(|(index, word)| Some(index * 8 + plain_in(word)?));
    found.unwrap_or_else(|| bytes.len() - 8 + plain_in(last).unwrap_or(8))
}

pub(crate) type Parsed<T> = Result<T, &'static str>;

pub(crate) struct Parser<'a> {
    bytes: &'a [u8],
    /// The same bytes if all are UTF-8, otherwise empty. One check of the whole is cheaper than one for each string.
    text: &'a str,
    at: usize,
    /// The items of the open arrays and objects, so that each is allocated once, at its final size.
    items: Vec<Data>,
    entries: Vec<(EcoString, Data)>,
    unescaped: Vec<u8>,
}

impl<'a> Parser<'a> {
    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    pub fn value(&mut self, depth: usize) -> Parsed<Data> {
        match self.peek() {
            Some(b'"') => self.plain_string().map_or_else(|| self.escaped_string(), |text| Ok(Data::Str(copied(text)))),
            Some(b'[' | b'{') if depth >= MAX_DEPTH => Err("values nest more than 200 deep"),
            Some(b'[') => self.array(depth + 1),
            Some(b'{') => self.object(depth + 1),
            _ => self.word(),
        }
    }

    /// Calls `element` at each item of the array that starts here.
    #[inline]
    pub fn elements(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.at += 1;
        let mut is_first = true;
        while !self.eat(b']') {
            if !std::mem::take(&mut is_first) && !self.eat(b',') {
                return Err("expected ',' or ']'");
            }
            element(self)?;
        }
        Ok(())
    }

    /// Calls `member` with each key of the object that starts here, at its value.
    #[inline]
    pub fn members(&mut self, mut member: impl FnMut(&mut Self, &str) -> Parsed<()>) -> Parsed<()> {
        self.at += 1;
        let mut is_first = true;
        while !self.eat(b'}') {
            if !std::mem::take(&mut is_first) && !self.eat(b',') {
                return Err("expected ',' or '}'");
            }
            if self.peek() != Some(b'"') {
                return Err("expected a key");
            }
            let escaped;
            let key = match self.plain_string() {
                Some(key) => key,
                None => {
                    escaped = self.escaped_string()?;
                    escaped.as_str().ok_or("a key is not UTF-8")?
                }
            };
            if !self.eat(b':') {
                return Err("expected ':'");
            }
            member(self, key)?;
        }
        Ok(())
    }

    fn array(&mut self, depth: usize) -> Parsed<Data> {
        let start = self.items.len();
        self.elements(|parser| parser.value(depth).map(|item| parser.items.push(item)))?;
        Ok(Data::Array(self.items.split_off(start)))
    }

    fn object(&mut self, depth: usize) -> Parsed<Data> {
        let start = self.entries.len();
        self.members(|parser, key| parser.value(depth).map(|value| parser.entries.push((copied(key), value))))?;
        Ok(Data::Map(distinct(self.entries.split_off(start))))
    }

    fn word(&mut self) -> Parsed<Data> {
        let rest = &self.bytes[self.at..];
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        let word = std::str::from_utf8(&rest[..length]).unwrap_or_default();
        let digits = word.strip_prefix('-').unwrap_or(word);
        let data = match word {
            "null" => Data::Null,
            "true" => Data::Bool(true),
            "false" => Data::Bool(false),
            _ if !digits.starts_with(|first: char| first.is_ascii_digit()) && digits != "Infinity" && word != "NaN" => {
                return Err("expected a value");
            }
            _ if digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                word.parse().map_or_else(|_| Data::BigInt(word.into()), Data::Int)
            }
            _ => Data::Float(word.parse().map_err(|_| "malformed number")?),
        };
        self.at += length;
        Ok(data)
    }

    /// Steps over the opening quote, and over the rest too if the string has no escapes.
    #[inline]
    fn plain_string(&mut self) -> Option<&'a str> {
        self.at += 1;
        let end = self.at + plain_length(&self.bytes[self.at..]);
        let text = self.text.get(self.at..end).filter(|_| self.bytes.get(end) == Some(&b'"'))?;
        self.at = end + 1;
        Some(text)
    }

    fn escaped_string(&mut self) -> Parsed<Data> {
        self.unescaped.clear();
        loop {
            let rest = &self.bytes[self.at..];
            let length = plain_length(rest);
            self.unescaped.extend_from_slice(&rest[..length]);
            self.at += length;
            match self.next_byte()? {
                b'"' => break,
                b'\\' => self.escape()?,
                control => self.unescaped.push(control),
            }
        }
        Ok(std::str::from_utf8(&self.unescaped)
            .map_or_else(|_| Data::Bytes(self.unescaped.clone()), |text| copied(text).into()))
    }

    fn escape(&mut self) -> Parsed<()> {
        let byte = match self.next_byte()? {
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'b' => 0x08,
            b'f' => 0x0c,
            b'u' => return self.unicode_escape(),
            byte @ (b'"' | b'\\' | b'/') => byte,
            _ => return Err("unknown escape"),
        };
        self.unescaped.push(byte);
        Ok(())
    }

    fn unicode_escape(&mut self) -> Parsed<()> {
        let mut code = self.code_unit(self.at).ok_or("malformed \\u escape")?;
        self.at += 4;
        if (0xd800..0xdc00).contains(&code)
            && self.bytes[self.at..].starts_with(b"\\u")
            && let Some(low @ 0xdc00..0xe000) = self.code_unit(self.at + 2)
        {
            code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
            self.at += 6;
        }
        match char::from_u32(code) {
            Some(letter) => self.unescaped.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
            // Half of a pair keeps its own three bytes, so that different halves stay different.
            None => self.unescaped.extend([0xed, 0x80 | (code >> 6) as u8 & 0x3f, 0x80 | code as u8 & 0x3f]),
        }
        Ok(())
    }

    fn code_unit(&self, at: usize) -> Option<u32> {
        self.bytes.get(at..at + 4)?.iter().try_fold(0, |code, digit| Some(code * 16 + char::from(*digit).to_digit(16)?))
    }

    fn next_byte(&mut self) -> Parsed<u8> {
        let byte = *self.bytes.get(self.at).ok_or("unterminated string")?;
        self.at += 1;
        Ok(byte)
    }
}

/// A repeated key keeps its first place and its last value, as in Ruby.
pub(crate) fn distinct(entries: Vec<(EcoString, Data)>) -> Map {
    let repeats = |index: usize| entries[..index].iter().any(|(key, _)| *key == entries[index].0);
    if entries.len() <= 24 && !(1..entries.len()).any(repeats) {
        return Map(entries);
    }
    let mut positions = FxHashMap::default();
    let mut kept: Vec<(EcoString, Data)> = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        let position = *positions.entry(key.clone()).or_insert(kept.len());
        match kept.get_mut(position) {
            Some(entry) => entry.1 = value,
            None => kept.push((key, value)),
        }
    }
    Map(kept)
}
