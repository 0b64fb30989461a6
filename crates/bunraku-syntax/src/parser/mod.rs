//! Tokens to a syntax tree, by recursive descent. Each construct goes to the [`Checker`] as it is built.

mod control;
mod definition;
mod expression;
mod literal;
mod resource;

use crate::ast::{Block, Definition, Expr, ExprKind, Program, Span, Template};
use crate::check::{Checker, Owner};
use crate::error::{Result, SyntaxError};
use crate::lexer::Lexed;
use crate::token::{Kind, Token};
use crate::{MAX_NESTING, Options, with_stack};
use ecow::EcoString;
use std::mem;

pub struct Parser<'a> {
    token: Token,
    upcoming: std::vec::IntoIter<Token>,
    lexer_failure: Option<SyntaxError>,
    check: Checker<'a>,
    definitions: Vec<Definition>,
    /// The qualified name of the class being read.
    namespace: Option<EcoString>,
    in_parameter_default: bool,
    /// How many expressions enclose the current one.
    depth: u32,
    /// The height of what has been built of the current expression, which a chain raises without any recursion.
    height: u32,
}

/// Whether a bare word is a function that takes arguments without parentheses.
fn is_statement_function(expr: &Expr) -> bool {
    let ExprKind::Name(name) = &expr.kind else { return false };
    matches!(name.as_str(), "include" | "require" | "contain" | "realize" | "tag" | "import" | "fail")
        || matches!(name.as_str(), "debug" | "info" | "notice" | "warning" | "err" | "break" | "next" | "return")
}

impl<'a> Parser<'a> {
    pub fn new(lexed: Lexed, options: Options<'a>, depth: u32) -> Self {
        let mut parser = Self {
            token: Token { kind: Kind::End, text: EcoString::new(), span: Span::default() },
            upcoming: lexed.tokens.into_iter(),
            lexer_failure: lexed.failure,
            check: Checker::new(options, lexed.warnings),
            definitions: Vec::new(),
            namespace: None,
            in_parameter_default: false,
            depth,
            height: 0,
        };
        parser.advance();
        parser
    }

    pub fn program(mut self) -> Result<Program> {
        let body = self.statements()?;
        self.expect_end()?;
        self.check.program(&body);
        Ok(Program { body, definitions: self.definitions, warnings: self.check.finish()? })
    }

    pub fn template(mut self) -> Result<Template> {
        let parameters = self.eat(Kind::Pipe).then(|| self.parameters(Kind::Pipe, Owner::Template)).transpose()?;
        let body = self.statements()?;
        self.expect_end()?;
        Ok(Template { parameters, body, warnings: self.check.finish()? })
    }

    fn block(&mut self) -> Result<Block> {
        self.expect(Kind::Brace)?;
        let body = self.statements()?;
        self.expect(Kind::CloseBrace)?;
        Ok(body)
    }

    fn statements(&mut self) -> Result<Block> {
        let mut body: Vec<Expr> = Vec::new();
        let mut stray_comma = None;
        while self.token.kind.starts_statement() || (!body.is_empty() && self.eat(Kind::Semicolon)) {
            let first = self.assignment()?;
            let comma = self.token.span;
            let mut others = Vec::new();
            while self.eat(Kind::Comma) {
                others.push(self.assignment()?);
            }
            if let Some(callee) = body.pop_if(|last| is_statement_function(last)) {
                others.insert(0, first);
                body.push(expression::call(callee.span, callee, others, None));
                continue;
            }
            if !others.is_empty() {
                stray_comma.get_or_insert_with(|| stray_comma_error(comma, body.last()));
            }
            body.push(first);
        }
        if let Some(error) = stray_comma {
            return Err(error);
        }
        self.check.block(&body);
        Ok(body.into())
    }

    /// Parses a subexpression, within the limit on nesting.
    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        if self.depth >= MAX_NESTING {
            return Err(SyntaxError::too_deep(self.token.span));
        }
        self.depth += 1;
        let siblings = mem::take(&mut self.height);
        let expr = with_stack(|| parse(self))?;
        self.height = siblings.max(self.height + 1);
        self.depth -= 1;
        Ok(expr)
    }

    /// Accounts for a node that is put on top of what has been built.
    fn extend_chain(&mut self) -> Result<()> {
        self.height += 1;
        if self.depth + self.height > MAX_NESTING { Err(SyntaxError::too_deep(self.token.span)) } else { Ok(()) }
    }

    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    /// The kind of the token after the current one.
    fn peek(&self) -> Kind {
        self.upcoming.as_slice().first().map_or(Kind::End, |token| token.kind)
    }

    fn advance(&mut self) -> Token {
        let next = self.upcoming.next().unwrap_or_else(|| self.token.clone());
        mem::replace(&mut self.token, next)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind) -> Result<Token> {
        if self.at(kind) { Ok(self.advance()) } else { Err(self.unexpected()) }
    }

    fn expect_end(&self) -> Result<()> {
        if self.at(Kind::End) && self.lexer_failure.is_none() { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> SyntaxError {
        match (self.token.kind, &self.lexer_failure) {
            (Kind::End, Some(failure)) => failure.clone(),
            (Kind::End, None) => SyntaxError::unlocated("Syntax error at end of input"),
            _ => SyntaxError::at(self.token.span, format!("Syntax error at '{}'", self.token.text)),
        }
    }

    /// Items between commas, with an optional comma at the end, through the closing token.
    fn list<T>(&mut self, close: Kind, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.at(close) {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }
}

fn stray_comma_error(comma: Span, preceding: Option<&Expr>) -> SyntaxError {
    match preceding {
        Some(Expr { kind: ExprKind::Name(name), .. }) => SyntaxError::at(
            comma,
            format!(
                "attempt to pass argument list to the function '{name}' which cannot be called without parentheses"
            ),
        ),
        _ => SyntaxError::at(comma, "illegal comma separated argument list"),
    }
}
