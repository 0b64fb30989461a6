//! Why a text could not be read.

use std::fmt;

/// A place in the text; both numbers start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    /// The position of the byte at `offset`.
    pub fn of(text: &[u8], offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let line = before.iter().filter(|&&byte| byte == b'\n').count();
        let column =
            before.iter().rev().take_while(|&&byte| byte != b'\n').filter(|&&byte| byte & 0xC0 != 0x80).count();
        Position::from_zero_based(line as u64, column as u64)
    }

    pub(crate) fn from_zero_based(line: u64, column: u64) -> Self {
        let count = |index: u64| u32::try_from(index + 1).unwrap_or(u32::MAX);
        Position { line: count(line), column: count(column) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub message: String,
    pub position: Position,
    /// Ruby would read the text, but it is past one of our limits or has no counterpart among our values.
    pub unsupported: bool,
    /// The limit is that on what aliases expand to.
    pub has_run_away: bool,
}

impl Error {
    pub fn invalid(message: impl Into<String>, position: Position) -> Self {
        Error { message: message.into(), position, unsupported: false, has_run_away: false }
    }

    pub fn unsupported(message: impl Into<String>, position: Position) -> Self {
        Error { message: message.into(), position, unsupported: true, has_run_away: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at line {} column {}", self.message, self.position.line, self.position.column)
    }
}

impl std::error::Error for Error {}
