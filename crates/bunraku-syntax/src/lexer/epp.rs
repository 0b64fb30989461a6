//! The text of an EPP template, between its tags.

use super::Lexer;
use crate::error::Result;
use crate::token::Kind;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Code,
    Expression,
}

const SPACE: [char; 2] = [' ', '\t'];

impl Lexer<'_> {
    pub(super) fn run_template(&mut self) -> Result<()> {
        self.template_text(false)?;
        self.run()?;
        match self.tag {
            Some(_) => Err(self.error("Unbalanced epp tag, reached <eof> without closing tag.")),
            None => Ok(()),
        }
    }

    pub(super) fn close_tag(&mut self) -> Result<()> {
        let trims = self.rest().starts_with('-');
        let length = 2 + usize::from(trims);
        if self.tag == Some(Tag::Expression) {
            self.take(Kind::RenderEnd, length);
        } else {
            self.position += length;
        }
        self.template_text(trims)
    }

    /// Reads through the next tag that opens code, or to the end.
    fn template_text(&mut self, mut trims: bool) -> Result<()> {
        let start = self.position;
        let mut text = String::new();
        self.tag = None;
        while self.tag.is_none() {
            // Puppet drops the text when the template ends right after a comment or `<%%`.
            if self.rest().is_empty() {
                return Ok(());
            }
            let mut rest = self.rest();
            if std::mem::take(&mut trims) {
                rest = rest.trim_start_matches(SPACE);
                rest = rest.strip_prefix('\r').unwrap_or(rest);
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
            let Some((literal, code)) = rest.split_once("<%") else {
                self.position = self.source.len();
                self.push(Kind::RenderText, text + &rest.replace("%%>", "%>"), start);
                return Ok(());
            };
            text.push_str(&literal.replace("%%>", "%>"));
            self.position = self.source.len() - code.len();
            if code.starts_with('-') || code.starts_with("#-") {
                text.truncate(text.trim_end_matches(SPACE).len());
            }
            match code.as_bytes() {
                [] => return Err(self.error("Unbalanced embedded expression - opening <% and reaching end of input")),
                [b'%', ..] => text.push_str("<%"),
                [b'#', ..] => trims = self.template_comment()?,
                [b'=', ..] => self.tag = Some(Tag::Expression),
                _ => self.tag = Some(Tag::Code),
            }
            self.position += usize::from(code.starts_with(['%', '=', '-']));
        }
        if !text.is_empty() {
            self.push(Kind::RenderText, text, start);
        }
        if self.tag == Some(Tag::Expression) {
            self.push(Kind::RenderStart, "<%=", start);
        }
        Ok(())
    }

    /// Skips a comment, and says whether it ends with `-%>`.
    fn template_comment(&mut self) -> Result<bool> {
        let rest = self.rest();
        let Some(comment) = rest.match_indices("%>").map(|(end, _)| &rest[..end]).find(|text| !text.ends_with('%'))
        else {
            return Err(self.error("Reaching end after opening <%# without seeing %>"));
        };
        self.position += comment.len() + 2;
        Ok(comment.ends_with('-'))
    }
}
