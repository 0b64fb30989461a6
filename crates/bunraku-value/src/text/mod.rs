//! Values as text: interpolated, as Ruby prints them, and formatted.

mod convert;
mod dotted;
mod mime;
mod name;
mod number;
mod numerals;
mod quote;
mod sprintf;

pub use dotted::split_dotted;
pub use mime::decode_mime_base64;
pub use name::{capitalize_segments, concat, lowercase, reference_name, split_last_segment};
pub use number::{float_to_s, is_space, leading_float, leading_integer, strict_float, strict_integer};
pub use quote::{puppet_double_quote, puppet_quote};
pub use sprintf::sprintf;

use crate::{Error, Result, Value};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::fmt::{self, Write};

/// The widest field and the highest precision that a format may ask for.
const MAX_WIDTH: usize = 1 << 24;

pub(crate) fn checked_width(width: impl TryInto<usize>) -> Result<usize> {
    let width = width.try_into().ok().filter(|&width| width <= MAX_WIDTH);
    width.ok_or_else(|| Error::runaway(format!("A format's width or precision is above the limit of {MAX_WIDTH}")))
}

/// Beyond ASCII, Ruby treats a string in the binary encoding byte by byte.
pub fn not_text() -> Error {
    Error::unsupported("Using a binary string that is not ASCII as text")
}

/// Ruby's `String#capitalize`.
pub fn capitalize(text: &str) -> String {
    let mut rest = text.chars();
    let mut capitalized = match rest.next() {
        None => return String::new(),
        // These digraphs have a title case of their own.
        Some('Ǆ'..='ǆ') => "ǅ".into(),
        Some('Ǉ'..='ǉ') => "ǈ".into(),
        Some('Ǌ'..='ǌ') => "ǋ".into(),
        Some('Ǳ'..='ǳ') => "ǲ".into(),
        // So have Greek letters with a subscript iota, and Georgian has none.
        Some(first @ ('ᾀ'..='ᾯ')) => char::from_u32(u32::from(first) | 8).unwrap_or(first).into(),
        Some('ᾳ' | 'ᾼ') => "ᾼ".into(),
        Some('ῃ' | 'ῌ') => "ῌ".into(),
        Some('ῳ' | 'ῼ') => "ῼ".into(),
        Some(first @ 'ა'..='ჿ') => first.into(),
        Some('ŉ') => "ʼN".into(),
        Some(first) => {
            let mut upper = first.to_uppercase();
            upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)).collect::<String>()
        }
    };
    capitalized.push_str(&downcase(rest.as_str()));
    capitalized
}

/// Ruby's `String#downcase`, which unlike Rust's has no rule for a final sigma.
pub fn downcase(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().flat_map(char::to_lowercase).collect() }
}

/// Whether Ruby's `strip`, `lstrip` and `rstrip` remove this character.
pub fn is_strippable(character: char) -> bool {
    character == '\0' || is_space(character)
}

impl Value {
    /// Appends the value as string interpolation gives it.
    pub fn write_text(&self, out: &mut String) {
        match self {
            Value::Str(text) => out.push_str(text),
            Value::Array(items) => write_list(out, ['[', ']'], items.iter(), Value::write_text),
            Value::Hash(entries) => write_list(out, ['{', '}'], entries.iter(), |(key, value), out| {
                key.write_text(out);
                out.push_str(" => ");
                value.write_text(out);
            }),
            Value::Regexp(regexp) => out.push_str(&regexp.delimited()),
            Value::Symbol(name) if name == "undef" => {}
            other => other.write_to_s(out),
        }
    }

    /// Ruby's `to_s`.
    pub fn to_s(&self) -> String {
        let mut text = String::new();
        self.write_to_s(&mut text);
        text
    }

    /// Appends Ruby's `to_s`.
    pub fn write_to_s(&self, out: &mut String) {
        let mut show = |shown: &dyn fmt::Display| {
            let _ = write!(out, "{shown}");
        };
        match self {
            Value::Undef => {}
            Value::Str(text) | Value::Symbol(text) => out.push_str(text),
            Value::Array(_) | Value::Hash(_) => self.write_inspected(out),
            Value::Default => show(&"default"),
            Value::Bool(flag) => show(flag),
            Value::Int(number) => show(number),
            Value::Float(number) => show(&float_to_s(*number)),
            Value::Sensitive(_) => show(&"Sensitive [value redacted]"),
            Value::Binary(bytes) => show(&BASE64_STANDARD.encode(bytes)),
            Value::Bytes(bytes) => show(&String::from_utf8_lossy(bytes)),
            Value::Regexp(regexp) => show(regexp),
            Value::Timestamp(time) => show(time),
            Value::Timespan(span) => show(span),
            Value::SemVer(version) => show(version),
            Value::SemVerRange(range) => show(range),
            Value::Uri(uri) => show(uri),
            Value::Type(ty) => show(&ty.to_string()),
            Value::Object(object) => show(object),
            Value::Iterator(sequence) => show(sequence),
            Value::Reference(reference) => show(reference),
        }
    }

    /// Ruby's `inspect`. Where Ruby would print an object's address, this is its `to_s`.
    pub fn inspect(&self) -> String {
        let mut text = String::new();
        self.write_inspected(&mut text);
        text
    }

    fn write_inspected(&self, out: &mut String) {
        match self {
            Value::Undef => out.push_str("nil"),
            Value::Default => out.push_str(":default"),
            Value::Str(text) => quote::inspect_text(text, out),
            Value::Bytes(bytes) => quote::inspect_bytes(bytes, out),
            Value::Symbol(name) => {
                out.push(':');
                let is_word = name.chars().all(|character| character == '_' || character.is_alphanumeric());
                if is_word && name.starts_with(|first: char| !first.is_ascii_digit()) {
                    out.push_str(name);
                } else {
                    quote::inspect_text(name, out);
                }
            }
            Value::Array(items) => write_list(out, ['[', ']'], items.iter(), Value::write_inspected),
            Value::Hash(entries) => write_list(out, ['{', '}'], entries.iter(), |(key, value), out| {
                key.write_inspected(out);
                out.push_str("=>");
                value.write_inspected(out);
            }),
            Value::Sensitive(_) => out.push_str("#<Sensitive [value redacted]>"),
            Value::Regexp(regexp) => out.push_str(&regexp.inspect()),
            Value::SemVerRange(range) => out.push_str(&range.normalized()),
            Value::Uri(uri) => out.push_str(&format!("#<{} {uri}>", uri.ruby_class())),
            other => other.write_to_s(out),
        }
    }
}

fn write_list<T>(out: &mut String, brackets: [char; 2], items: impl Iterator<Item = T>, write: fn(T, &mut String)) {
    out.push(brackets[0]);
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push_str(", ");
        }
        write(item, out);
    }
    out.push(brackets[1]);
}

/// The value as string interpolation gives it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_text(&mut text);
        f.write_str(&text)
    }
}
