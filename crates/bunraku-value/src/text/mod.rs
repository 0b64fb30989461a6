//! Values as text.

use crate::Value;
use std::fmt::{self, Write};

impl Value {
    /// Appends the value as string interpolation gives it.
    pub fn write_text(&self, out: &mut String) {
        let _ = match self {
            Value::Str(text) => out.write_str(text),
            other => write!(out, "{other:?}"),
        };
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_text(&mut text);
        f.write_str(&text)
    }
}
