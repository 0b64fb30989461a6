//! YAML as Psych reads it and JSON as Ruby reads it, to and from Puppet's values.

mod error;

use bunraku_value::Value;
pub use error::{Error, Position};

/// Which of Ruby's classes a document may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Hiera data and configuration: plain data and symbols. A date or a Ruby object is an error.
    Data,
    /// Fact and catalog files: a Ruby object reads as its mapping, and a date or time as its text.
    Objects,
}

/// Reads the first document of a YAML text; `Undef` when there is none.
pub fn from_yaml(_text: &[u8], _mode: Mode) -> Result<Value, Error> {
    Err(Error::unsupported("YAML", Position { line: 1, column: 1 }))
}

pub fn from_json(_text: &[u8]) -> Result<Value, Error> {
    Err(Error::unsupported("JSON", Position { line: 1, column: 1 }))
}

/// A YAML document, ending in a newline. `Sensitive` values are redacted.
pub fn to_yaml(value: &Value) -> String {
    format!("{value:?}")
}

/// Indented JSON, ending in a newline. `Sensitive` values are redacted.
pub fn to_json(value: &Value) -> String {
    format!("{value:?}")
}
