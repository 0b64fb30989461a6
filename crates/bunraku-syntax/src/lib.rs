//! The Puppet language as text: from source to a validated syntax tree. No I/O and no values.

pub mod ast;
mod check;
mod embedded;
mod error;
mod lexer;
mod name;
mod parser;
mod token;

use ast::{Expr, Program, Span, Template};
pub use error::{SyntaxError, Warning};
pub use name::Name;
use parser::Parser;

/// How deeply expressions may nest. Each link of a chain such as `a -> b -> c` or `elsif` counts as one level.
pub const MAX_NESTING: u32 = 1000;

/// The major version whose validation applies. The grammar is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    Puppet7,
    /// With its default of `strict = error`, under which a duplicate hash key is an error.
    #[default]
    Puppet8,
}

/// Says why a pattern is not a regular expression.
pub type RegexCheck = fn(&str) -> Result<(), String>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    pub dialect: Dialect,
    /// For a `.pp` file in a module, its path from the module path's folder: `apache/manifests/mod/ssl.pp`.
    /// Such a file may only hold definitions, with names that suit the path. `None` for the site manifest.
    pub module_file: Option<&'a str>,
    /// Puppet refuses a file for an invalid regex literal, even one that is never evaluated.
    pub check_regex: Option<RegexCheck>,
}

/// Parses and validates a manifest.
pub fn parse_program(source: &str, options: Options<'_>) -> Result<Program, SyntaxError> {
    Parser::new(lexer::manifest(source)?, options, 0).program()
}

/// Parses and validates an EPP template.
pub fn parse_template(source: &str, options: Options<'_>) -> Result<Template, SyntaxError> {
    Parser::new(lexer::template(source)?, options, 0).template()
}

/// Parses text that holds exactly one expression, such as the type `Array[String]`.
pub fn parse_expression(source: &str) -> Result<Expr, SyntaxError> {
    let options = Options { dialect: Dialect::Puppet7, ..Options::default() };
    match <[Expr; 1]>::try_from(parse_program(source, options)?.body.into_vec()) {
        Ok([expr]) => Ok(expr),
        Err(_) => Err(SyntaxError::unlocated("Expected exactly one expression")),
    }
}

/// Checks the text of a heredoc against its syntax tag: `json`, `base64`, `pp` or `epp`. Other tags always pass.
///
/// The parser has done this for text without interpolation.
pub fn check_heredoc(syntax: &str, text: &str, options: Options<'_>) -> Result<(), String> {
    embedded::check(syntax, text, options, 0)
}

/// The 1-based column of a span, in characters.
pub fn column(source: &str, span: Span) -> u32 {
    let before = &source[..source.floor_char_boundary(span.start as usize)];
    before.chars().rev().take_while(|&c| c != '\n').count() as u32 + 1
}

/// Runs one level of a recursion that [`MAX_NESTING`] bounds, whatever stack the calling thread has left.
fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}
