//! Messages from Ruby, which has already reduced them to plain data and `Bunraku::Tagged` pairs.

use super::{DEEPEST, Given, PLACEHOLDER, VERSION};
use bunraku_value::{Error, Map, Reference, Regexp, RegexpFlags, Result, Uri, Value};
use std::sync::Arc;

pub struct Reader<'a, 'b> {
    rest: &'a [u8],
    given: &'b mut Given,
    parse_type: &'b mut dyn FnMut(&str) -> Result<Value>,
    objects: Vec<Value>,
    symbols: Vec<&'a str>,
    depth: usize,
}

pub fn garbled() -> Error {
    Error::unsupported("The Ruby worker sent a message that cannot be read")
}

impl<'a, 'b> Reader<'a, 'b> {
    pub fn new(bytes: &'a [u8], given: &'b mut Given, parse_type: &'b mut dyn FnMut(&str) -> Result<Value>) -> Self {
        let rest = bytes.strip_prefix(&VERSION).unwrap_or_default();
        Reader { rest, given, parse_type, objects: Vec::new(), symbols: Vec::new(), depth: 0 }
    }

    /// Reads data that holds no types and refers to nothing given.
    pub fn plain(bytes: &[u8]) -> Result<Value> {
        Reader::new(bytes, &mut Given::default(), &mut |_| Err(garbled())).value()
    }

    /// Reads `[changes, verb, arguments...]`; the changes go to `given`.
    pub fn message(mut self) -> Result<(&'a str, Vec<Value>)> {
        let [b'['] = self.take(1)? else { return Err(garbled()) };
        let length = self.length()?;
        self.objects.push(Value::Undef);
        self.value()?;
        let verb = self.symbol()?;
        Ok((verb, (2..length).map(|_| self.value()).collect::<Result<_>>()?))
    }

    fn value(&mut self) -> Result<Value> {
        if let [b':' | b';', ..] | [b'I', b':', ..] = self.rest {
            return Ok(match self.symbol()? {
                "default" => Value::Default,
                "undef" => Value::Undef,
                name => Value::Symbol(name.into()),
            });
        }
        match self.byte()? {
            b'0' => Ok(Value::Undef),
            b'T' => Ok(Value::Bool(true)),
            b'F' => Ok(Value::Bool(false)),
            b'i' => self.long().map(Value::Int),
            b'@' => {
                let earlier = self.length().and_then(|number| self.objects.get(number).cloned().ok_or_else(garbled))?;
                self.given.is_linked |= earlier.address().is_some();
                Ok(earlier)
            }
            tag => {
                if self.depth == DEEPEST {
                    return Err(Error::unsupported(format!("Ruby code gave a value nested more than {DEEPEST} deep")));
                }
                let number = self.objects.len();
                self.objects.push(Value::Undef);
                self.depth += 1;
                let value = self.object(tag)?;
                self.depth -= 1;
                self.objects[number] = value.clone();
                Ok(value)
            }
        }
    }

    /// A value that later ones can link to.
    fn object(&mut self, tag: u8) -> Result<Value> {
        match tag {
            b'"' => Ok(Value::Bytes(self.counted()?.into())),
            b'I' => self.string(),
            b'f' => str::from_utf8(self.counted()?)
                .ok()
                .and_then(|text| text.parse().ok())
                .map(Value::Float)
                .ok_or_else(garbled),
            b'l' => self.big_integer(),
            b'[' => {
                let length = self.length()?;
                let mut items = Vec::with_capacity(length.min(self.rest.len()));
                for _ in 0..length {
                    items.push(self.value()?);
                }
                Ok(items.into())
            }
            b'{' => {
                let length = self.length()?;
                let mut entries = Map::with_capacity_and_hasher(length.min(self.rest.len()), Default::default());
                for _ in 0..length {
                    entries.insert(self.value()?, self.value()?);
                }
                Ok(entries.into())
            }
            b'S' => {
                let (_class, _members, _name) = (self.symbol()?, self.length()?, self.symbol()?);
                let (tag, _name) = (self.symbol()?, self.symbol()?);
                let payload = self.value()?;
                self.untag(tag, payload)
            }
            _ => Err(garbled()),
        }
    }

    fn untag(&mut self, tag: &str, payload: Value) -> Result<Value> {
        self.given.consulted |= matches!(tag, "given" | "changed" | "type" | "foreign");
        match (tag, &payload, payload.as_array()) {
            ("given", Value::Int(number), _) => self.given.values.get(*number as usize).cloned().ok_or_else(garbled),
            ("changed", _, Some([Value::Int(number), new])) => {
                let old = self.given.replace(*number as usize, new.clone()).ok_or_else(garbled)?;
                self.given.changes.push((old, new.clone()));
                Ok(Value::Undef)
            }
            ("sensitive", ..) => Ok(Value::Sensitive(Arc::new(payload))),
            ("binary", Value::Bytes(bytes), _) => Ok(Value::Binary(bytes.clone())),
            ("regexp", _, Some([Value::Str(source), Value::Int(options)])) => {
                let [ignore_case, extended, multiline] = [1, 2, 4].map(|bit| options & bit != 0);
                Regexp::with_flags(source, RegexpFlags { ignore_case, multiline, extended }).map(Value::Regexp)
            }
            ("reference", _, Some([Value::Str(type_name), Value::Str(title)])) => {
                Ok(Value::Reference(Arc::new(Reference { type_name: type_name.clone(), title: title.clone() })))
            }
            ("uri", Value::Str(text), _) => Uri::parse(text).map(Value::Uri),
            ("type", Value::Str(source), _) => (self.parse_type)(source),
            ("foreign", Value::Str(what), _) => {
                self.given.foreign = Some(what.clone());
                Ok(Value::Undef)
            }
            ("placeholder", ..) => Ok(Value::Symbol(PLACEHOLDER.into())),
            _ => Err(garbled()),
        }
    }

    /// Text is UTF-8 or ASCII, which the variable `E` tells apart; a string without it is binary.
    fn string(&mut self) -> Result<Value> {
        let [b'"'] = self.take(1)? else { return Err(garbled()) };
        let bytes = self.counted()?;
        let text = if self.has_encoding()? { str::from_utf8(bytes).ok() } else { None };
        Ok(text.map_or_else(|| Value::Bytes(bytes.into()), Value::from))
    }

    fn has_encoding(&mut self) -> Result<bool> {
        let mut found = false;
        for _ in 0..self.length()? {
            found |= matches!(self.symbol()?, "E" | "encoding");
            self.value()?;
        }
        Ok(found)
    }

    fn big_integer(&mut self) -> Result<Value> {
        let sign = if self.byte()? == b'-' { -1 } else { 1 };
        let size = self.length()? * 2;
        let magnitude = self.take(size)?.iter().rev().fold(0i128, |sum, &byte| sum << 8 | i128::from(byte));
        i64::try_from(sign * magnitude).map(Value::Int).map_err(|_| garbled())
    }

    fn symbol(&mut self) -> Result<&'a str> {
        match self.byte()? {
            b';' => self.length().and_then(|number| self.symbols.get(number).copied().ok_or_else(garbled)),
            b':' => {
                let name = str::from_utf8(self.counted()?).map_err(|_| garbled())?;
                self.symbols.push(name);
                Ok(name)
            }
            b'I' if self.rest.starts_with(b":") => self.symbol().and_then(|name| self.has_encoding().map(|_| name)),
            _ => Err(garbled()),
        }
    }

    fn counted(&mut self) -> Result<&'a [u8]> {
        let length = self.length()?;
        self.take(length)
    }

    fn length(&mut self) -> Result<usize> {
        usize::try_from(self.long()?).map_err(|_| garbled())
    }

    fn long(&mut self) -> Result<i64> {
        Ok(match i64::from(self.byte()? as i8) {
            small @ 5.. => small - 5,
            small @ ..=-5 => small + 5,
            size => {
                let mut bytes = [if size < 0 { 0xff } else { 0 }; 8];
                let size = size.unsigned_abs() as usize;
                bytes[..size].copy_from_slice(self.take(size)?);
                i64::from_le_bytes(bytes)
            }
        })
    }

    fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(garbled)
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(garbled)
    }
}
