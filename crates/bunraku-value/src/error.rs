//! Why an evaluation stopped.

use crate::Value;
use ecow::EcoString;
use std::fmt;
use std::ops::{Deref, DerefMut};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed, so that a `Result<Value>` is no larger than a value.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub location: Option<Location>,
    pub hint: Option<String>,
    /// The calls and includes that led here, innermost first.
    pub trace: Vec<Frame>,
    /// See [`Error::runaway`].
    pub has_run_away: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ErrorKind {
    /// Puppet fails here too.
    Failed,
    /// We cannot tell what Puppet would do. Nothing may catch this.
    Unsupported,
    /// `break()`, `next()` and `return()` unwind as errors do.
    Break,
    Next(Value),
    Return(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub file: EcoString,
    pub line: u32,
    pub column: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// What was being evaluated, such as `Class[Ntp]`.
    pub what: EcoString,
    /// Where it was called or declared.
    pub location: Option<Location>,
}

/// Puppet's log levels, least severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Notice,
    Warning,
    Err,
    Alert,
    Emerg,
    Crit,
}

impl Level {
    pub const ALL: [Level; 8] =
        [Level::Debug, Level::Info, Level::Notice, Level::Warning, Level::Err, Level::Alert, Level::Emerg, Level::Crit];

    /// The name of the function that logs at this level.
    pub fn name(self) -> &'static str {
        match self {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Notice => "notice",
            Level::Warning => "warning",
            Level::Err => "err",
            Level::Alert => "alert",
            Level::Emerg => "emerg",
            Level::Crit => "crit",
        }
    }

    pub fn from_name(name: &str) -> Option<Level> {
        Level::ALL.into_iter().find(|level| level.name() == name)
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            location: None,
            hint: None,
            trace: Vec::new(),
            has_run_away: false,
        }))
    }

    #[cold]
    pub fn failed(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Failed, message)
    }

    #[cold]
    pub fn unsupported(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Unsupported, message)
    }

    /// Unsupported for passing a limit on time or memory. Puppet is not asked instead, since it has no such limit.
    #[cold]
    pub fn runaway(message: impl Into<String>) -> Self {
        let mut error = Error::unsupported(message);
        error.has_run_away = true;
        error
    }

    /// Locates the error, unless something closer to its cause already has.
    pub fn at(mut self, location: impl FnOnce() -> Location) -> Self {
        self.location.get_or_insert_with(location);
        self
    }

    pub fn with_hint(mut self, hint: Option<String>) -> Self {
        self.hint = hint;
        self
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.location.as_ref().map_or(Ok(()), |location| write!(f, " ({location})"))
    }
}

impl std::error::Error for Error {}

/// Returns an error that Puppet would raise too.
#[macro_export]
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::Error::failed(format!($($message)*))) };
}
