//! Quoted strings, their escapes, and interpolation.

use super::Lexer;
use super::words::variable_length;
use crate::error::{Result, SyntaxError, Warning};
use crate::token::{Kind, Token};
use crate::{MAX_NESTING, with_stack};
use ecow::EcoString;

const BAD_UNICODE_ESCAPE: &str =
    "Unicode escape '\\u' was not followed by 4 hex digits or 1-6 hex digits in {} or was > 10ffff";

/// How one kind of string reads.
#[derive(Clone, Copy)]
pub struct Quoting<'a> {
    /// `None` for a heredoc, which runs to the end of its text.
    pub quote: Option<u8>,
    pub interpolates: bool,
    /// The characters that a backslash escapes; a newline among them joins lines.
    pub escapes: &'a str,
}

const SINGLE: Quoting<'_> = Quoting { quote: Some(b'\''), interpolates: false, escapes: "\\'" };
const DOUBLE: Quoting<'_> = Quoting { quote: Some(b'"'), interpolates: true, escapes: "\\$'\"rntsu\n" };

impl Quoting<'_> {
    fn stops_at(self, byte: u8) -> bool {
        Some(byte) == self.quote || (self.interpolates && byte == b'$')
    }

    /// The offset of the next closing quote or `$` that is not escaped.
    fn next_stop(self, text: &[u8]) -> Option<usize> {
        // Puppet never stops at the first character if it can stop at the second: `'''` is one quote.
        if let [first, rest @ ..] = text
            && self.stops_at(*first)
        {
            let backslashes = rest.iter().take_while(|&&byte| byte == b'\\').count();
            if backslashes % 2 == 0 && rest.get(backslashes).is_some_and(|&byte| self.stops_at(byte)) {
                return Some(backslashes + 1);
            }
        }
        let (quote, dollar) = match (self.quote, self.interpolates) {
            (None, false) => return None,
            (Some(quote), false) => (quote, quote),
            (quote, true) => (quote.unwrap_or(b'$'), b'$'),
        };
        memchr::memchr2_iter(quote, dollar, text).find(|&stop| {
            let backslashes = text[..stop].iter().rev().take_while(|&&byte| byte == b'\\').count();
            backslashes % 2 == 0 || !self.escapes.as_bytes().contains(&text[stop])
        })
    }
}

/// The code point and length of `XXXX` or `{X...}`.
fn unicode_escape(text: &str) -> Option<(u32, usize)> {
    let (digits, length) = match text.strip_prefix('{') {
        Some(braced) => {
            let end = braced.bytes().take(7).position(|byte| byte == b'}')?;
            (&braced[..end], end + 2)
        }
        None => (text.get(..4)?, 4),
    };
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    Some((code, length))
}

/// In `${name}`, `${name[0]}` and `${name.f}` the name is a variable, even if it is a keyword or a number.
fn promote_to_variable(tokens: &mut [Token]) {
    if let [first] | [first, Token { kind: Kind::Dot | Kind::Bracket, .. }, ..] = tokens
        && matches!(first.kind, Kind::Name | Kind::Word | Kind::Number | Kind::Keyword(_))
    {
        first.kind = Kind::Variable;
    }
}

impl Lexer<'_> {
    pub(super) fn single_quoted(&mut self) -> Result<()> {
        self.string(SINGLE)
    }

    pub(super) fn double_quoted(&mut self) -> Result<()> {
        self.string(DOUBLE)
    }

    pub(super) fn string(&mut self, quoting: Quoting<'_>) -> Result<()> {
        let mut start = self.position;
        self.position += usize::from(quoting.quote.is_some());
        let (mut before_code, mut last) = (Kind::StrStart, Kind::Str);
        loop {
            let text = self.literal_text(quoting)?;
            if !self.rest().starts_with('$') {
                self.position += usize::from(quoting.quote.is_some());
                self.push(last, text, start);
                return Ok(());
            }
            self.push(before_code, text, start);
            if self.rest().starts_with("${") {
                self.position += 2;
                self.interpolation()?;
            } else {
                self.variable();
            }
            (start, before_code, last) = (self.position, Kind::StrMiddle, Kind::StrEnd);
        }
    }

    /// Reads up to the end of the string or the next interpolation.
    fn literal_text(&mut self, quoting: Quoting<'_>) -> Result<EcoString> {
        let start = self.position;
        loop {
            let rest = self.rest();
            self.position += match (quoting.next_stop(rest.as_bytes()), quoting.quote) {
                (Some(stop), _) => stop,
                (None, None) => rest.len(),
                (None, Some(quote)) => {
                    let message = format!("Unclosed quote after {} followed by '{}'", quote as char, self.preview());
                    return Err(self.error(message));
                }
            };
            match self.rest().strip_prefix('$') {
                Some(code) if !code.starts_with('{') && variable_length(code) == 0 => self.position += 1,
                _ => return self.unescape(&self.source[start..self.position], quoting),
            }
        }
    }

    fn unescape(&mut self, mut raw: &str, quoting: Quoting<'_>) -> Result<EcoString> {
        if quoting.escapes.is_empty() || !raw.contains('\\') {
            return Ok(raw.into());
        }
        let mut text = EcoString::with_capacity(raw.len());
        while let Some((plain, escape)) = raw.split_once('\\') {
            text.push_str(plain);
            let mut rest = escape.strip_prefix('\r').filter(|rest| rest.starts_with('\n')).unwrap_or(escape).chars();
            let escaped = rest.next();
            raw = rest.as_str();
            match escaped.filter(|&c| quoting.escapes.contains(c)) {
                Some('n') => text.push('\n'),
                Some('r') => text.push('\r'),
                Some('t') => text.push('\t'),
                Some('s') => text.push(' '),
                Some('\n') => {}
                Some('u') => match unicode_escape(raw) {
                    Some((code, length)) => {
                        text.push(char::from_u32(code).ok_or_else(|| self.error(BAD_UNICODE_ESCAPE))?);
                        raw = &raw[length..];
                    }
                    None if quoting.quote.is_none() => return Err(self.error(BAD_UNICODE_ESCAPE)),
                    None => {
                        self.warn(BAD_UNICODE_ESCAPE.to_owned());
                        text.push_str("\\u");
                    }
                },
                Some(other) => text.push(other),
                None if escaped.is_none() && quoting.interpolates && quoting.escapes.contains('$') => {
                    return Err(self.error("A heredoc that escapes '$' cannot end with a backslash"));
                }
                None => {
                    if let Some(unknown) = escaped.filter(|_| quoting.quote == DOUBLE.quote) {
                        self.warn(format!("Unrecognized escape sequence '\\{unknown}'"));
                    }
                    text.push('\\');
                    raw = escape;
                }
            }
        }
        text.push_str(raw);
        Ok(text)
    }

    fn warn(&mut self, message: String) {
        let span = self.span(self.position);
        self.warnings.push(Warning { message, span });
    }

    /// Reads the code after `${`, and its closing brace.
    fn interpolation(&mut self) -> Result<()> {
        if self.depth >= MAX_NESTING {
            return Err(SyntaxError::too_deep(self.span(self.position)));
        }
        self.depth += 1;
        let first = self.tokens.len();
        let mut open_braces = 1;
        while open_braces > 0 && self.position < self.source.len() {
            let count = self.tokens.len();
            with_stack(|| self.step())?;
            if let [token] = &self.tokens[count..] {
                self.previous = token.kind;
                match token.kind {
                    Kind::Brace | Kind::SelectorBrace => open_braces += 1,
                    Kind::CloseBrace => open_braces -= 1,
                    _ => {}
                }
            }
        }
        if open_braces == 0 {
            self.tokens.pop();
        }
        self.depth -= 1;
        promote_to_variable(&mut self.tokens[first..]);
        Ok(())
    }
}
