//! Why a text could not be read.

use std::fmt;

/// A place in the text; both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub position: Position,
    /// Ruby would read the text, but it is past one of our limits or has no counterpart among our values.
    pub unsupported: bool,
}

impl Error {
    pub fn invalid(message: impl Into<String>, position: Position) -> Self {
        Error { message: message.into(), position, unsupported: false }
    }

    pub fn unsupported(message: impl Into<String>, position: Position) -> Self {
        Error { message: message.into(), position, unsupported: true }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at line {} column {}", self.message, self.position.line, self.position.column)
    }
}

impl std::error::Error for Error {}
