//! Names, variables, numbers and regexes.

use super::Lexer;
use crate::ast::BinaryOp;
use crate::error::Result;
use crate::token::Kind;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn count(text: &str, accept: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| accept(byte)).count()
}

/// The length of segments joined by `::`, perhaps after a leading one. `segment` measures one, or gives 0.
fn qualified_length(text: &str, segment: impl Fn(&str) -> usize) -> usize {
    let mut length = if text.starts_with("::") { 0 } else { segment(text) };
    while let Some(next) = text[length..].strip_prefix("::").map(&segment).filter(|&next| next > 0) {
        length += 2 + next;
    }
    length
}

/// The length of the variable name that `text` starts with.
pub fn variable_length(text: &str) -> usize {
    qualified_length(text, |text| count(text, is_word_byte))
}

impl Lexer<'_> {
    pub(super) fn bare_word(&mut self) {
        let rest = self.rest();
        let length = qualified_length(rest, |text| {
            if !text.starts_with(|c: char| c.is_ascii_lowercase() || c == '_') {
                return 0;
            }
            text[..count(text, |byte| is_word_byte(byte) || byte == b'-')].trim_end_matches('-').len()
        });
        let word = &rest[..length];
        let is_name =
            !word.starts_with('_') && !word.as_bytes().windows(2).any(|pair| matches!(pair, [b'-', _] | b":_"));
        self.take(if is_name { Kind::of_name(word) } else { Kind::Word }, length);
    }

    pub(super) fn type_name(&mut self) -> Result<()> {
        let length = qualified_length(self.rest(), |text| {
            if text.starts_with(|c: char| c.is_ascii_uppercase()) { count(text, is_word_byte) } else { 0 }
        });
        if self.rest()[length..].starts_with("::") {
            return Err(self.error("Illegal class reference"));
        }
        self.take(Kind::TypeName, length);
        Ok(())
    }

    pub(super) fn variable(&mut self) {
        let name = &self.rest()[1..];
        let length = variable_length(name);
        self.push(Kind::Variable, &name[..length], self.position);
        self.position += 1 + length;
    }

    pub(super) fn number(&mut self) -> Result<()> {
        let rest = self.rest();
        let digits_after = |end: usize, prefixes: &[&str]| {
            let found = prefixes.iter().find_map(|prefix| {
                let digits = count(rest[end..].strip_prefix(prefix)?, |byte| byte.is_ascii_digit());
                (digits > 0).then_some(end + prefix.len() + digits)
            });
            found.unwrap_or(end)
        };
        let is_hex = rest.starts_with("0x") || rest.starts_with("0X");
        let length = if is_hex {
            2 + count(&rest[2..], |byte| byte.is_ascii_hexdigit())
        } else {
            digits_after(digits_after(digits_after(0, &[""]), &["."]), &["e", "E", "e-", "E-"])
        };
        let text = &rest[..length + count(&rest[length..], is_word_byte)];
        let is_octal = !is_hex && matches!(text.as_bytes(), [b'0', second, ..] if *second != b'.');
        if is_hex && (text.len() > length || length == 2) {
            return Err(self.error(format!("Not a valid hex number {text}")));
        }
        if is_octal && !text.bytes().all(|byte| matches!(byte, b'0'..=b'7')) {
            return Err(self.error(format!("Not a valid octal number {text}")));
        }
        if text.len() > length {
            return Err(self.error(format!("Illegal number '{text}'")));
        }
        self.take(Kind::Number, length);
        Ok(())
    }

    pub(super) fn regex_or_division(&mut self) {
        let body = &self.rest()[1..];
        let is_escaped = |end: usize| body[..end].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let mut ends = memchr::memchr_iter(b'/', body.as_bytes()).filter(|&end| !is_escaped(end));
        if !self.previous.ends_value()
            && let Some(end) = ends.next()
        {
            self.push(Kind::Regex, body[..end].replace("\\/", "/"), self.position);
            self.position += end + 2;
        } else {
            self.take(Kind::Operator(BinaryOp::Divide), 1);
        }
    }
}
