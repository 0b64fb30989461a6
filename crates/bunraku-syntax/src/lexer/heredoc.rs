//! `@("TAG":syntax/escapes)` and the lines below it.

use super::strings::Quoting;
use super::words::is_word_byte;
use super::{Lexer, is_blank};
use crate::ast::Span;
use crate::error::{Result, SyntaxError, Warning};
use crate::token::{Kind, Token};

/// What stands between the parentheses.
struct Header<'a> {
    tag: &'a str,
    interpolates: bool,
    syntax: &'a str,
    escapes: String,
}

impl<'a> Header<'a> {
    fn parse(text: &'a str) -> std::result::Result<Self, String> {
        let split = |text: &'a str, separator| text.split_once(separator).map_or((text, None), |(a, b)| (a, Some(b)));
        let (text, flags) = split(text, '/');
        let (tag, syntax) = split(text, ':');
        let flags = flags.map(|flags| flags.trim_end_matches(is_blank));
        let syntax = syntax.map(|syntax| syntax.trim_matches(is_blank));
        let is_syntax = |name: &str| {
            matches!(name.as_bytes(), [b'a'..=b'z', _, ..]) && name.bytes().all(|b| is_word_byte(b) || b == b'+')
        };
        if tag.is_empty() || tag.contains(['\r', '\n']) || !syntax.is_none_or(is_syntax) {
            return Err("Invalid syntax in heredoc expected @(endtag[:syntax][/escapes])".to_owned());
        }
        let tag = tag.trim_ascii();
        let quoted = tag.strip_prefix('"').and_then(|tag| tag.strip_suffix('"'));
        let tag = quoted.map_or(tag, str::trim_ascii);
        if tag.is_empty() {
            return Err("Heredoc with an empty endtag".to_owned());
        }
        let escapes = flags.map(Self::escapes).transpose()?.unwrap_or_default();
        Ok(Self { tag, interpolates: quoted.is_some(), syntax: syntax.unwrap_or_default(), escapes })
    }

    fn escapes(flags: &str) -> std::result::Result<String, String> {
        const ALL: &str = "trnsuL$";
        let mut escapes = String::from('\\');
        for flag in if flags.is_empty() { ALL } else { flags }.chars() {
            if !ALL.contains(flag) {
                return Err(format!("Invalid heredoc escape char. Only t, r, n, s, u, L, $ allowed. Got '{flag}'"));
            }
            let escape = if flag == 'L' { '\n' } else { flag };
            if escapes.contains(escape) {
                return Err(format!("An escape char for @() may only appear once. Got '{flags}'"));
            }
            escapes.push(escape);
        }
        Ok(escapes)
    }
}

/// The line that closes a heredoc: `    |- TAG`.
struct Footer<'a> {
    margin: &'a str,
    drops_last_break: bool,
}

impl<'a> Footer<'a> {
    /// Any line that ends with the tag is the footer, whatever else it holds.
    fn parse(line: &'a str, tag: &str) -> Option<Self> {
        let line = line.strip_suffix('\n').unwrap_or(line);
        let line = line.strip_suffix('\r').unwrap_or(line);
        let marks = line.trim_end_matches(is_blank).strip_suffix(tag)?.trim_end_matches(is_blank);
        let before_dash = marks.strip_suffix('-');
        let before_bar = before_dash.unwrap_or(marks).trim_end_matches(is_blank).strip_suffix('|').unwrap_or_default();
        let margin = &before_bar[before_bar.trim_end_matches(is_blank).len()..];
        Some(Self { margin, drops_last_break: before_dash.is_some() })
    }
}

/// A heredoc's text without its margin.
struct Body {
    text: String,
    /// For each line, its offset in `text` and in the file.
    line_starts: Vec<(usize, usize)>,
}

impl Body {
    fn new(lines: &str, mut file_offset: usize, footer: &Footer<'_>) -> Self {
        let mut text = String::with_capacity(lines.len());
        let mut line_starts = vec![(0, file_offset)];
        for line in lines.split_inclusive('\n') {
            let content = line.strip_prefix(footer.margin).unwrap_or(line);
            file_offset += line.len();
            line_starts.push((text.len(), file_offset - content.len()));
            text.push_str(content);
        }
        if footer.drops_last_break
            && let Some(line) = text.strip_suffix('\n')
        {
            text.truncate(line.strip_suffix('\r').unwrap_or(line).len());
        }
        Self { text, line_starts }
    }

    fn file_offset(&self, span: Span) -> usize {
        let offset = span.start as usize;
        let (in_text, in_file) = self.line_starts[self.line_starts.partition_point(|line| line.0 <= offset) - 1];
        in_file + offset - in_text
    }
}

impl Lexer<'_> {
    pub(super) fn heredoc(&mut self) -> Result<()> {
        let start = self.position;
        let Some((header, _)) = self.rest()[2..].split_once(')') else {
            let message = format!("Unclosed parenthesis after '@(' followed by '{}'", self.preview());
            return Err(self.error(message));
        };
        self.position += header.len() + 3;
        let header = Header::parse(header).map_err(|message| self.error(message))?;
        self.push(Kind::Heredoc, header.syntax, start);
        let body = self.heredoc_body(header.tag)?;

        let mut inner = Lexer::new(&body.text, self.depth);
        let outcome =
            inner.string(Quoting { quote: None, interpolates: header.interpolates, escapes: &header.escapes });
        let mut locate = |span| self.span(body.file_offset(span));
        outcome.map_err(|error| SyntaxError { span: error.span.map(&mut locate), ..error })?;
        for Token { span, .. } in &mut inner.tokens {
            *span = locate(*span);
        }
        for Warning { span, .. } in &mut inner.warnings {
            *span = locate(*span);
        }
        self.tokens.append(&mut inner.tokens);
        self.warnings.append(&mut inner.warnings);
        Ok(())
    }

    /// The text starts on the next line, or after the text of an earlier heredoc on this one.
    fn heredoc_body(&mut self, tag: &str) -> Result<Body> {
        let next_line = || self.rest().find('\n').map(|length| self.position + length + 1);
        let Some(start) = self.after_heredoc.or_else(next_line) else {
            return Err(self.error("Heredoc without any following lines of text"));
        };
        let mut end = start;
        for line in self.source[start..].split_inclusive('\n') {
            if let Some(footer) = Footer::parse(line, tag) {
                self.after_heredoc = Some(end + line.len());
                return Ok(Body::new(&self.source[start..end], start, &footer));
            }
            end += line.len();
        }
        Err(SyntaxError::at(self.span(start), "Heredoc without end-tagged line"))
    }
}
