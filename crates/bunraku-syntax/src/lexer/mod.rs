//! Source text to tokens.

mod epp;
mod heredoc;
mod strings;
mod words;

use crate::ast::{Arrow, BinaryOp, Span};
use crate::error::{Result, SyntaxError, Warning};
use crate::token::{Kind, Token};
use ecow::EcoString;

/// The tokens of a text; the last is [`Kind::End`].
pub struct Lexed {
    pub tokens: Vec<Token>,
    /// Why the tokens end early. Puppet lexes on demand, so a syntax error before that place comes first.
    pub failure: Option<SyntaxError>,
    pub warnings: Vec<Warning>,
}

pub fn manifest(source: &str) -> Result<Lexed> {
    refuse_unreadable(source)?;
    let mut lexer = Lexer::new(source, 0);
    let failure = lexer.run().err();
    Ok(lexer.finish(failure))
}

pub fn template(source: &str) -> Result<Lexed> {
    refuse_unreadable(source)?;
    let mut lexer = Lexer::new(source, 0);
    let failure = lexer.run_template().err();
    Ok(lexer.finish(failure))
}

fn refuse_unreadable(source: &str) -> Result<()> {
    if source.starts_with('\u{feff}') {
        return Err(SyntaxError::unlocated(
            "Illegal UTF-8 Byte Order mark at beginning of input: [EF BB BF] - remove these from the puppet source",
        ));
    }
    if u32::try_from(source.len()).is_err() {
        return Err(SyntaxError::unlocated("The source is larger than 4 GiB"));
    }
    Ok(())
}

/// Ruby's `[[:blank:]]`: a tab or any of Unicode's spaces.
fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

struct Lexer<'a> {
    source: &'a str,
    position: usize,
    tokens: Vec<Token>,
    warnings: Vec<Warning>,
    /// The token that decides how `/` and `{` read.
    previous: Kind,
    line_start: usize,
    /// Where the next line starts when heredoc text lies between.
    after_heredoc: Option<usize>,
    /// The EPP tag that is open; `None` in a manifest.
    tag: Option<epp::Tag>,
    depth: u32,
    /// The last span made, from which the next one's line is counted.
    cursor: Span,
}

impl<'a> Lexer<'a> {
    fn new(source: &'a str, depth: u32) -> Self {
        Self {
            source,
            position: 0,
            tokens: Vec::with_capacity(source.len() / 12),
            warnings: Vec::new(),
            previous: Kind::End,
            line_start: 0,
            after_heredoc: None,
            tag: None,
            depth,
            cursor: Span { start: 0, line: 1 },
        }
    }

    fn run(&mut self) -> Result<()> {
        while self.position < self.source.len() {
            let complete = self.tokens.len();
            self.step().inspect_err(|_| self.tokens.truncate(complete))?;
            self.previous = self.tokens.last().map_or(Kind::End, |token| token.kind);
        }
        Ok(())
    }

    fn finish(mut self, failure: Option<SyntaxError>) -> Lexed {
        self.push(Kind::End, "", self.source.len());
        Lexed { tokens: self.tokens, failure, warnings: self.warnings }
    }

    /// Consumes some space, a comment, a token, or all tokens of a string.
    fn step(&mut self) -> Result<()> {
        let rest = self.rest();
        match rest.as_bytes() {
            [b' ' | b'\t' | b'\r', ..] => {
                self.position += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
            }
            [b'\n', ..] => {
                self.position = self.after_heredoc.take().unwrap_or(self.position + 1);
                self.line_start = self.position;
            }
            [b'#', ..] => self.position += memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => self.position += length + 4,
                None => return Err(self.error("Unclosed multiline comment")),
            },
            [b'/', ..] => self.regex_or_division(),
            [b'a'..=b'z' | b'_', ..] | [b':', b':', b'a'..=b'z' | b'_', ..] => self.bare_word(),
            [b'A'..=b'Z', ..] | [b':', b':', b'A'..=b'Z', ..] => self.type_name()?,
            [b':', b':', ..] => return Err(self.error("Illegal fully qualified name")),
            [b'0'..=b'9', ..] => self.number()?,
            [b'$', ..] => self.variable(),
            [b'\'', ..] => self.single_quoted()?,
            [b'"', ..] => self.double_quoted()?,
            [b'@', b'(', ..] => self.heredoc()?,
            [b'%', b'>', ..] | [b'-', b'%', b'>', ..] if self.tag.is_some() => self.close_tag()?,
            _ => self.punctuation(),
        }
        Ok(())
    }

    fn punctuation(&mut self) {
        use BinaryOp::*;
        let (kind, length) = match self.rest().as_bytes() {
            [b',', ..] => (Kind::Comma, 1),
            [b'.', ..] => (Kind::Dot, 1),
            [b':', ..] => (Kind::Colon, 1),
            [b';', ..] => (Kind::Semicolon, 1),
            [b'?', ..] => (Kind::Question, 1),
            [b'[', ..] if self.follows_space() => (Kind::SpacedBracket, 1),
            [b'[', ..] => (Kind::Bracket, 1),
            [b']', ..] => (Kind::CloseBracket, 1),
            [b'(', ..] if self.is_first_on_line() => (Kind::LeadingParen, 1),
            [b'(', ..] => (Kind::Paren, 1),
            [b')', ..] => (Kind::CloseParen, 1),
            [b'{', ..] if self.previous == Kind::Question => (Kind::SelectorBrace, 1),
            [b'{', ..] => (Kind::Brace, 1),
            [b'}', ..] => (Kind::CloseBrace, 1),
            [b'=', b'>', ..] => (Kind::FatArrow, 2),
            [b'=', b'=', ..] => (Kind::Operator(Equal), 2),
            [b'=', b'~', ..] => (Kind::Operator(Match), 2),
            [b'=', ..] => (Kind::Equals, 1),
            [b'+' | b'-', b'=', ..] => (Kind::CompoundEquals, 2),
            [b'+', b'>', ..] => (Kind::PlusArrow, 2),
            [b'+', ..] => (Kind::Operator(Add), 1),
            [b'-', b'>', ..] => (Kind::Arrow(Arrow::Before), 2),
            [b'-', ..] => (Kind::MINUS, 1),
            [b'*', ..] => (Kind::STAR, 1),
            [b'%', ..] => (Kind::Operator(Modulo), 1),
            [b'~', b'>', ..] => (Kind::Arrow(Arrow::Notify), 2),
            [b'!', b'=', ..] => (Kind::Operator(NotEqual), 2),
            [b'!', b'~', ..] => (Kind::Operator(NotMatch), 2),
            [b'!', ..] => (Kind::Not, 1),
            [b'<', b'<', b'|', ..] => (Kind::ExportedQuery, 3),
            [b'<', b'<', ..] => (Kind::Operator(ShiftLeft), 2),
            [b'<', b'|', ..] => (Kind::Query, 2),
            [b'<', b'=', ..] => (Kind::Operator(LessOrEqual), 2),
            [b'<', b'-', ..] => (Kind::Arrow(Arrow::Require), 2),
            [b'<', b'~', ..] => (Kind::Arrow(Arrow::Subscribe), 2),
            [b'<', ..] => (Kind::Operator(Less), 1),
            [b'>', b'>', ..] => (Kind::Operator(ShiftRight), 2),
            [b'>', b'=', ..] => (Kind::Operator(GreaterOrEqual), 2),
            [b'>', ..] => (Kind::Operator(Greater), 1),
            [b'|', b'>', b'>', ..] => (Kind::CloseExportedQuery, 3),
            [b'|', b'>', ..] => (Kind::CloseQuery, 2),
            [b'|', ..] => (Kind::Pipe, 1),
            [b'@', b'@', ..] => (Kind::AtAt, 2),
            [b'@', ..] => (Kind::At, 1),
            _ => {
                let length = self.rest().ceil_char_boundary(1);
                if self.rest().starts_with(is_blank) {
                    self.position += length;
                    return;
                }
                (Kind::Unknown, length)
            }
        };
        self.take(kind, length);
    }

    fn follows_space(&self) -> bool {
        self.source[..self.position].chars().next_back().is_none_or(|c| is_blank(c) || matches!(c, '\r' | '\n'))
    }

    fn is_first_on_line(&self) -> bool {
        self.source[self.line_start..self.position].chars().rev().all(|c| is_blank(c) || c == '\r')
    }

    fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    /// Makes a token of the next `length` bytes.
    fn take(&mut self, kind: Kind, length: usize) {
        self.push(kind, &self.rest()[..length], self.position);
        self.position += length;
    }

    fn push(&mut self, kind: Kind, text: impl Into<EcoString>, offset: usize) {
        let span = self.span(offset);
        self.tokens.push(Token { kind, text: text.into(), span });
    }

    fn span(&mut self, offset: usize) -> Span {
        let newlines = |from, to| self.source.as_bytes()[from..to].iter().filter(|&&byte| byte == b'\n').count() as u32;
        let Span { start, line } = self.cursor;
        let start = start as usize;
        let line = if offset >= start { line + newlines(start, offset) } else { line - newlines(offset, start) };
        self.cursor = Span { start: offset as u32, line };
        self.cursor
    }

    fn error(&mut self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::at(self.span(self.position), message)
    }

    /// The start of what is left, for a message.
    fn preview(&self) -> String {
        match self.rest() {
            "" => "<eof>".to_owned(),
            rest => format!("{}...", rest.chars().take(5).collect::<String>().escape_debug()),
        }
    }
}
