//! YAML as Psych reads it and JSON as Ruby reads it, to and from Puppet's values.

mod compose;
mod error;
mod events;
mod json;
mod scalar;
mod write;

use bunraku_value::Value;
pub use error::{Error, Position};
pub use write::{to_json, to_yaml};

/// The UTF-8 byte order mark.
pub const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Which of Ruby's classes a document may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Hiera data and configuration: plain data and symbols. A date or a Ruby object is an error. As in Puppet, the
    /// text is UTF-8 and a byte order mark indents the first line.
    Data,
    /// Fact and catalog files: a Ruby object reads as its mapping, and a date or time as its text. A byte order
    /// mark selects the encoding.
    Objects,
}

/// A document that may hold integers of more than 64 bits, which Ruby has and we do not.
#[derive(Debug)]
pub struct Document {
    pub value: Value,
    /// Each such integer as the float that stands for it in `value`.
    oversized: Vec<(f64, Position)>,
}

impl Document {
    /// Reads the first document of a YAML text; its value is `Undef` when there is none.
    pub fn from_yaml(text: &[u8], mode: Mode) -> Result<Self, Error> {
        compose::document(text, mode)
    }

    /// Reads JSON, with Ruby's comments. A byte order mark is skipped.
    pub fn from_json(text: &[u8]) -> Result<Self, Error> {
        json::document(text.strip_prefix(BOM).unwrap_or(text))
    }

    /// Fails if `part`, taken from this document, holds an integer that was too large.
    pub fn check_exact(&self, part: &Value) -> Result<(), Error> {
        match part {
            _ if self.oversized.is_empty() => Ok(()),
            Value::Float(number) => match self.oversized.iter().find(|(stand_in, _)| stand_in == number) {
                Some(&(_, position)) => Err(Error::unsupported("an integer does not fit in 64 bits", position)),
                None => Ok(()),
            },
            Value::Array(items) => items.iter().try_for_each(|item| self.check_exact(item)),
            Value::Hash(entries) => {
                entries.iter().try_for_each(|(key, value)| self.check_exact(key).and(self.check_exact(value)))
            }
            _ => Ok(()),
        }
    }

    fn into_exact(self) -> Result<Value, Error> {
        self.check_exact(&self.value)?;
        Ok(self.value)
    }
}

/// Reads the first document of a YAML text; `Undef` when there is none.
pub fn from_yaml(text: &[u8], mode: Mode) -> Result<Value, Error> {
    Document::from_yaml(text, mode)?.into_exact()
}

/// Reads JSON, with Ruby's comments. A byte order mark is skipped.
pub fn from_json(text: &[u8]) -> Result<Value, Error> {
    Document::from_json(text)?.into_exact()
}

impl From<Value> for Document {
    fn from(value: Value) -> Self {
        Document { value, oversized: Vec::new() }
    }
}
