use crate::MAX_NESTING;
use crate::ast::Span;
use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

/// Why Puppet refuses a source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// Without the place.
    pub message: String,
    /// `None` where Puppet names no line, as at the end of the input.
    pub span: Option<Span>,
}

/// Something that Puppet logs and then accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub message: String,
    pub span: Span,
}

impl SyntaxError {
    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Some(span) }
    }

    pub(crate) fn unlocated(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: None }
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        Self::at(span, format!("Expressions are nested or chained more than {MAX_NESTING} levels deep"))
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.span.map_or(Ok(()), |span| write!(f, " (line: {})", span.line))
    }
}

impl std::error::Error for SyntaxError {}
