//! Classes, defined types, functions, nodes and type aliases.

use super::Parser;
use super::expression::TrailingComma;
use crate::ast::{
    BinaryOp, ClassDefinition, Definition, Expr, ExprKind, FunctionDefinition, Lambda, NodeDefinition, Parameter, Span,
    TypeAlias,
};
use crate::check::Owner;
use crate::error::{Result, SyntaxError};
use crate::token::{Keyword, Kind, Token};
use ecow::{EcoString, eco_format};
use std::mem;
use std::sync::Arc;

const INHERITS: Kind = Kind::Keyword(Keyword::Inherits);

/// Spells out the short forms of an object type: `{ ... }`, `Object { ... }` and `Parent { ... }`.
fn object_type(base: Option<Expr>, mut body: Expr, span: Span) -> Expr {
    let at = |kind| Expr { kind, span };
    let is_builtin =
        |base: &Expr| matches!(&base.kind, ExprKind::TypeName(name) if name == "Object" || name == "TypeSet");
    let (builtin, parent) = if base.as_ref().is_some_and(is_builtin) { (base, None) } else { (None, base) };
    if let (Some(parent), ExprKind::Hash(entries)) = (parent, &mut body.kind) {
        let key = Expr { kind: ExprKind::Name("parent".into()), span: body.span };
        *entries = mem::take(entries).into_iter().chain([(key, parent)]).collect();
    }
    let base = builtin.unwrap_or_else(|| at(ExprKind::TypeName("Object".into())));
    at(ExprKind::Access(Box::new(base), Box::new([body])))
}

impl Parser<'_> {
    pub(super) fn class(&mut self) -> Result<ExprKind> {
        let span = self.advance().span;
        let name = self.qualified_name()?;
        let outer = self.namespace.replace(name.clone());
        let parameters = self.parenthesized_parameters(Owner::Class)?;
        let parent = match self.eat(INHERITS) {
            true if self.at(Kind::Keyword(Keyword::Default)) => Some(self.advance().text),
            true => Some(self.definition_name()?),
            false => None,
        };
        let body = self.block()?;
        self.namespace = outer;
        Ok(self.add(Definition::Class(Arc::new(ClassDefinition { name, parent, parameters, body, span }))))
    }

    pub(super) fn define(&mut self) -> Result<ExprKind> {
        let span = self.advance().span;
        let name = self.qualified_name()?;
        let parameters = self.parenthesized_parameters(Owner::Define)?;
        let define = ClassDefinition { name, parent: None, parameters, body: self.block()?, span };
        Ok(self.add(Definition::Define(Arc::new(define))))
    }

    pub(super) fn function(&mut self) -> Result<ExprKind> {
        let span = self.advance().span;
        let name = self.definition_name()?;
        let parameters = self.parenthesized_parameters(Owner::Function)?;
        let code = Lambda { parameters, return_type: self.return_type()?, body: self.block()?, span };
        Ok(self.add(Definition::Function(Arc::new(FunctionDefinition { name, code }))))
    }

    pub(super) fn node(&mut self) -> Result<ExprKind> {
        let span = self.advance().span;
        let mut matches = vec![self.host()?];
        while self.eat(Kind::Comma) && !matches!(self.token.kind, Kind::Brace | INHERITS) {
            matches.push(self.host()?);
        }
        if self.eat(INHERITS) {
            let parent = self.host()?;
            self.check.error(parent.span, "Node inheritance is not supported in Puppet >= 4.0.0");
        }
        let node = NodeDefinition { matches: matches.into(), body: self.block()?, span };
        Ok(self.add(Definition::Node(Arc::new(node))))
    }

    fn host(&mut self) -> Result<Expr> {
        if matches!(
            self.token.kind,
            Kind::Str | Kind::Word | Kind::StrStart | Kind::Heredoc | Kind::Regex | Kind::Keyword(Keyword::Default)
        ) {
            return self.primary();
        }
        let span = self.token.span;
        let mut name = EcoString::new();
        loop {
            if !matches!(self.token.kind, Kind::Name | Kind::Number) {
                return Err(self.unexpected());
            }
            name.push_str(&self.advance().text);
            if !self.eat(Kind::Dot) {
                return Ok(Expr { kind: ExprKind::Str(name), span });
            }
            name.push('.');
        }
    }

    /// An alias, or a mapping to a Ruby class, which has no bearing on a catalog.
    pub(super) fn type_statement(&mut self) -> Result<Expr> {
        let keyword = self.advance().span;
        let left = self.type_reference(TrailingComma::Refused)?;
        if matches!(left.kind, ExprKind::TypeName(_)) && matches!(self.token.kind, Kind::Brace | INHERITS) {
            if self.eat(INHERITS) {
                self.expect(Kind::TypeName)?;
            }
            self.block()?;
            self.check
                .error(keyword, "Expressions of type Type Definition are not supported in this version of Puppet");
            return Ok(Expr { kind: ExprKind::Definition, span: keyword });
        }
        self.expect(Kind::Equals)?;
        let span = left.span;
        if let ExprKind::TypeName(name) = left.kind {
            let definition = self.aliased_type(span)?;
            self.add(Definition::TypeAlias(Arc::new(TypeAlias { name, definition, span })));
        } else {
            let mapped = if self.at(Kind::TypeName) {
                self.type_reference(TrailingComma::Allowed)?
            } else {
                self.aliased_literal()?
            };
            self.check.type_mapping(&left, &mapped);
        }
        Ok(Expr { kind: ExprKind::Definition, span })
    }

    fn aliased_type(&mut self, alias: Span) -> Result<Expr> {
        match self.token.kind {
            Kind::Brace => Ok(object_type(None, self.primary()?, alias)),
            Kind::TypeName if self.peek() == Kind::Brace => {
                Ok(object_type(Some(self.primary()?), self.primary()?, alias))
            }
            Kind::TypeName if self.peek() != Kind::Bracket => self.primary(),
            Kind::TypeName => Ok(Expr { span: alias, ..self.type_reference(TrailingComma::Allowed)? }),
            _ => self.aliased_literal(),
        }
    }

    fn aliased_literal(&mut self) -> Result<Expr> {
        match self.token.kind {
            Kind::Bracket | Kind::SpacedBracket | Kind::Brace => self.primary(),
            _ => Err(self.unexpected()),
        }
    }

    fn add(&mut self, definition: Definition) -> ExprKind {
        self.check.definition(&definition);
        self.definitions.push(definition);
        ExprKind::Definition
    }

    fn definition_name(&mut self) -> Result<EcoString> {
        let refusal = match self.token.kind {
            Kind::Name | Kind::Word | Kind::TypeName => return Ok(self.advance().text),
            Kind::Keyword(Keyword::Class) => "'class' keyword not allowed at this location",
            Kind::Str => "A quoted string is not valid as a name here",
            _ => return Err(self.unexpected()),
        };
        Err(SyntaxError::at(self.token.span, refusal))
    }

    fn qualified_name(&mut self) -> Result<EcoString> {
        let name = self.definition_name()?;
        Ok(match &self.namespace {
            Some(namespace) => eco_format!("{namespace}::{name}"),
            None => name,
        })
    }

    fn parenthesized_parameters(&mut self, owner: Owner) -> Result<Box<[Parameter]>> {
        if self.eat(Kind::Paren) || self.eat(Kind::LeadingParen) {
            self.parameters(Kind::CloseParen, owner)
        } else {
            Ok(Box::default())
        }
    }

    pub(super) fn parameters(&mut self, close: Kind, owner: Owner) -> Result<Box<[Parameter]>> {
        let in_parameter_default = mem::replace(&mut self.in_parameter_default, true);
        let parameters = self.list(close, Self::parameter)?;
        self.in_parameter_default = in_parameter_default;
        self.check.parameters(&parameters, owner);
        Ok(parameters.into())
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let type_expr = self.at(Kind::TypeName).then(|| self.type_reference(TrailingComma::Refused)).transpose()?;
        let captures_rest = self.eat(Kind::STAR);
        let Token { text: name, span, .. } = self.expect(Kind::Variable)?;
        let default = self.eat(Kind::Equals).then(|| self.expression()).transpose()?;
        Ok(Parameter { name: name.into(), type_expr, default, captures_rest, span })
    }

    pub(super) fn return_type(&mut self) -> Result<Option<Expr>> {
        self.eat(Kind::Operator(BinaryOp::ShiftRight)).then(|| self.type_reference(TrailingComma::Refused)).transpose()
    }

    fn type_reference(&mut self, trailing: TrailingComma) -> Result<Expr> {
        let Token { text, span, .. } = self.expect(Kind::TypeName)?;
        let name = Expr { kind: ExprKind::TypeName(text), span };
        if self.at(Kind::Bracket) { self.access(name, trailing) } else { Ok(name) }
    }
}
