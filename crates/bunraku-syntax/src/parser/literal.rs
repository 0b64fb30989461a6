//! Expressions that start with their own token: literals, variables, strings, arrays and hashes.

use super::Parser;
use crate::ast::{Expr, ExprKind, Span};
use crate::embedded;
use crate::error::{Result, SyntaxError};
use crate::token::{Keyword, Kind, Token};

/// An element of an array or an argument list.
pub enum Entry {
    Single(Expr),
    Pair(Pair),
}

pub struct Pair {
    pub key: Expr,
    pub arrow: Span,
    pub value: Expr,
}

fn number(token: &Token) -> Result<ExprKind> {
    let text = token.text.as_str();
    let (digits, radix) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&text[2..], 16),
        _ if text.contains(['.', 'e', 'E']) => {
            // Puppet has no reading for a zero with an exponent.
            let is_scaled_zero = text.trim_start_matches(['0', '.']).starts_with(['e', 'E']);
            let float = text.parse().ok().filter(|float: &f64| float.is_finite() && !is_scaled_zero);
            return float
                .map(ExprKind::Float)
                .ok_or_else(|| SyntaxError::at(token.span, format!("Illegal number '{text}'")));
        }
        [b'0', ..] => (text, 8),
        _ => (text, 10),
    };
    i64::from_str_radix(digits, radix).map(ExprKind::Int).map_err(|_| {
        let message =
            format!("A Literal Integer resulted in a value outside of Puppet Integer max range, got '{text}'");
        SyntaxError::at(token.span, message)
    })
}

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr> {
        let span = self.token.span;
        let kind = match self.token.kind {
            Kind::Variable => self.variable(),
            Kind::Str | Kind::Word => ExprKind::Str(self.advance().text),
            Kind::StrStart => self.interpolated()?,
            Kind::Heredoc => self.heredoc()?,
            Kind::Name => ExprKind::Name(self.advance().text),
            Kind::Keyword(Keyword::Type) if self.peek() == Kind::Paren => ExprKind::Name(self.advance().text),
            Kind::TypeName => ExprKind::TypeName(self.advance().text),
            Kind::Bool => ExprKind::Bool(self.advance().text == "true"),
            Kind::Number => number(&self.advance()).unwrap_or_else(|error| {
                self.check.error(span, error.message);
                ExprKind::Int(0)
            }),
            Kind::Regex => {
                self.check.regex(&self.token)?;
                ExprKind::Regex(self.advance().text)
            }
            Kind::Bracket | Kind::SpacedBracket => self.array()?,
            Kind::Brace => self.hash()?,
            Kind::Paren | Kind::LeadingParen => {
                self.advance();
                let inner = self.assignment()?;
                self.expect(Kind::CloseParen)?;
                self.check.value(&inner);
                ExprKind::Parenthesized(Box::new(inner))
            }
            Kind::RenderText => ExprKind::RenderText(self.advance().text),
            Kind::RenderStart => self.render()?,
            Kind::Keyword(Keyword::Undef) => self.constant(ExprKind::Undef),
            Kind::Keyword(Keyword::Default) => self.constant(ExprKind::Default),
            Kind::Keyword(Keyword::Reserved) => {
                self.check.reserved_word(&self.token);
                ExprKind::Str(self.advance().text)
            }
            Kind::Keyword(Keyword::If) => self.if_expression()?,
            Kind::Keyword(Keyword::Unless) => self.unless_expression()?,
            Kind::Keyword(Keyword::Case) => self.case_expression()?,
            Kind::Keyword(Keyword::Class) => self.class()?,
            Kind::Keyword(Keyword::Define) => self.define()?,
            Kind::Keyword(Keyword::Function) => self.function()?,
            Kind::Keyword(Keyword::Node) => self.node()?,
            Kind::Keyword(Keyword::Type) => return self.type_statement(),
            _ => return Err(self.unexpected()),
        };
        Ok(Expr { kind, span })
    }

    fn constant(&mut self, kind: ExprKind) -> ExprKind {
        self.advance();
        kind
    }

    fn variable(&mut self) -> ExprKind {
        let token = self.advance();
        self.check.variable(&token);
        if token.text.starts_with(|c: char| c.is_ascii_digit()) {
            ExprKind::MatchVariable(token.text.parse().unwrap_or(usize::MAX))
        } else {
            ExprKind::Variable(token.text.into())
        }
    }

    fn interpolated(&mut self) -> Result<ExprKind> {
        let mut parts = Vec::new();
        loop {
            let Token { kind, text, span } = self.advance();
            if !text.is_empty() {
                parts.push(Expr { kind: ExprKind::Str(text), span });
            }
            if kind == Kind::StrEnd {
                return Ok(ExprKind::Interpolated(parts.into()));
            }
            // Puppet takes this for a variable too, and then stumbles on its name.
            if self.at(Kind::Bool) && matches!(self.peek(), Kind::StrMiddle | Kind::StrEnd | Kind::Dot | Kind::Bracket)
            {
                let message = format!("Illegal variable name '{}' in an interpolation", self.token.text);
                self.check.error(self.token.span, message);
            }
            let part = self.assignment()?;
            if !matches!(self.token.kind, Kind::StrMiddle | Kind::StrEnd) {
                return Err(self.unexpected());
            }
            self.check.value(&part);
            parts.push(part);
        }
    }

    fn heredoc(&mut self) -> Result<ExprKind> {
        let syntax = self.advance().text;
        let text = self.primary()?;
        if syntax.is_empty() {
            return Ok(text.kind);
        }
        if let ExprKind::Str(literal) = &text.kind
            && let Err(message) = embedded::check(&syntax, literal, self.check.options, self.depth)
        {
            self.check.error(text.span, message);
        }
        Ok(ExprKind::TaggedHeredoc { syntax, text: Box::new(text) })
    }

    fn render(&mut self) -> Result<ExprKind> {
        self.advance();
        let body =
            if self.at(Kind::Brace) && !self.brace_opens_hash() { self.block()? } else { Box::new([self.value()?]) };
        self.expect(Kind::RenderEnd)?;
        Ok(ExprKind::RenderExpr(body))
    }

    /// Tells `<%= { a => 1 } %>` from `<%= { $a = 1; $a } %>`.
    fn brace_opens_hash(&self) -> bool {
        let mut open = 0;
        for token in self.upcoming.as_slice() {
            match token.kind {
                Kind::FatArrow if open == 0 => return true,
                Kind::CloseBrace | Kind::CloseBracket | Kind::CloseParen if open == 0 => break,
                Kind::CloseBrace | Kind::CloseBracket | Kind::CloseParen => open -= 1,
                Kind::Brace | Kind::SelectorBrace | Kind::Bracket | Kind::SpacedBracket => open += 1,
                Kind::Paren | Kind::LeadingParen => open += 1,
                _ => {}
            }
        }
        self.peek() == Kind::CloseBrace
    }

    fn array(&mut self) -> Result<ExprKind> {
        self.advance();
        let entries = self.list(Kind::CloseBracket, Self::entry)?;
        let elements = self.fold_pairs(entries);
        elements.iter().for_each(|element| self.check.value(element));
        Ok(ExprKind::Array(elements.into()))
    }

    fn hash(&mut self) -> Result<ExprKind> {
        self.advance();
        let pairs = self.list(Kind::CloseBrace, |parser| match parser.entry()? {
            Entry::Pair(pair) => Ok(pair),
            Entry::Single(_) => Err(parser.unexpected()),
        })?;
        Ok(self.hash_of(pairs))
    }

    pub(super) fn hash_of(&mut self, pairs: Vec<Pair>) -> ExprKind {
        for pair in &pairs {
            self.check.value(&pair.key);
            self.check.value(&pair.value);
        }
        self.check.hash_keys(pairs.iter().map(|pair| (&pair.key, pair.arrow)));
        ExprKind::Hash(pairs.into_iter().map(|pair| (pair.key, pair.value)).collect())
    }

    /// Turns each run of `key => value` among the entries into one hash.
    pub(super) fn fold_pairs(&mut self, entries: Vec<Entry>) -> Vec<Expr> {
        let mut folded = Vec::with_capacity(entries.len());
        let mut entries = entries.into_iter().peekable();
        while let Some(entry) = entries.next() {
            folded.push(match entry {
                Entry::Single(expr) => expr,
                Entry::Pair(first) => {
                    let span = first.arrow;
                    let mut pairs = vec![first];
                    while let Some(Entry::Pair(pair)) = entries.next_if(|entry| matches!(entry, Entry::Pair(_))) {
                        pairs.push(pair);
                    }
                    Expr { kind: self.hash_of(pairs), span }
                }
            });
        }
        folded
    }

    pub(super) fn entry(&mut self) -> Result<Entry> {
        let key = self.entry_part()?;
        if !self.at(Kind::FatArrow) {
            return Ok(Entry::Single(key));
        }
        Ok(Entry::Pair(Pair { key, arrow: self.advance().span, value: self.entry_part()? }))
    }

    fn entry_part(&mut self) -> Result<Expr> {
        if !self.at_keyword_entry() {
            return self.assignment();
        }
        let Token { text, span, .. } = self.advance();
        Ok(Expr { kind: ExprKind::Str(text), span })
    }

    /// In arrays and hashes, `type` and `function` are strings unless they start a definition or a call.
    pub(super) fn at_keyword_entry(&self) -> bool {
        match self.token.kind {
            Kind::Keyword(Keyword::Type) => !matches!(self.peek(), Kind::Paren | Kind::TypeName),
            Kind::Keyword(Keyword::Function) => !matches!(self.peek(), Kind::Name | Kind::Word | Kind::TypeName),
            _ => false,
        }
    }
}
