//! Operators, calls and indexing.

use super::Parser;
use super::literal::Entry;
use crate::ast::{BinaryOp, Call, Expr, ExprKind, Lambda, Span};
use crate::check::Owner;
use crate::error::Result;
use crate::token::{Keyword, Kind};
use std::mem;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Lowest,
    Or,
    And,
    Selector,
    Ordering,
    Equality,
    Shift,
    Sum,
    Product,
    Match,
    In,
    Prefix,
}

fn binary_operator(kind: Kind) -> Option<(BinaryOp, Precedence)> {
    use BinaryOp::*;
    let operator = match kind {
        Kind::Operator(operator) => operator,
        Kind::Keyword(Keyword::And) => And,
        Kind::Keyword(Keyword::Or) => Or,
        Kind::Keyword(Keyword::In) => In,
        _ => return None,
    };
    let precedence = match operator {
        Or => Precedence::Or,
        And => Precedence::And,
        Less | LessOrEqual | Greater | GreaterOrEqual => Precedence::Ordering,
        Equal | NotEqual => Precedence::Equality,
        ShiftLeft | ShiftRight => Precedence::Shift,
        Add | Subtract => Precedence::Sum,
        Multiply | Divide | Modulo => Precedence::Product,
        Match | NotMatch => Precedence::Match,
        In => Precedence::In,
    };
    Some((operator, precedence))
}

pub fn call(span: Span, callee: Expr, arguments: Vec<Expr>, lambda: Option<Lambda>) -> Expr {
    Expr { kind: ExprKind::Call(Box::new(Call { callee, arguments: arguments.into(), lambda })), span }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrailingComma {
    Allowed,
    Refused,
}

impl Parser<'_> {
    /// An expression of any kind, including those that [`Self::expression`] only accepts in parentheses.
    pub(super) fn assignment(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let target = parser.relationship()?;
            if !matches!(parser.token.kind, Kind::Equals | Kind::CompoundEquals) {
                return Ok(target);
            }
            let operator = parser.advance();
            let value = parser.assignment()?;
            parser.check.assignment(&target, &operator, &value, parser.in_parameter_default);
            Ok(Expr { kind: ExprKind::Assign(Box::new(target), Box::new(value)), span: operator.span })
        })
    }

    fn relationship(&mut self) -> Result<Expr> {
        let mut left = self.resource()?;
        while let Kind::Arrow(arrow) = self.token.kind {
            self.extend_chain()?;
            let span = self.advance().span;
            let right = self.nested(Self::resource)?;
            self.check.related(&left);
            self.check.related(&right);
            left = Expr { kind: ExprKind::Arrow(arrow, Box::new(left), Box::new(right)), span };
        }
        Ok(left)
    }

    /// An expression that is no assignment, relationship or resource.
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.operators(Precedence::Lowest))
    }

    /// An [`Self::expression`] whose value is used.
    pub(super) fn value(&mut self) -> Result<Expr> {
        self.expression().inspect(|expr| self.check.value(expr))
    }

    fn operand(&mut self, of: Precedence) -> Result<Box<Expr>> {
        let operand = self.nested(|parser| parser.operators(of))?;
        self.check.value(&operand);
        Ok(Box::new(operand))
    }

    /// An operand with all following operators that bind tighter than `floor`.
    pub(super) fn operators(&mut self, floor: Precedence) -> Result<Expr> {
        let mut left = match self.token.kind {
            Kind::Not => self.prefix(ExprKind::Not)?,
            Kind::MINUS => self.prefix(ExprKind::Negate)?,
            Kind::STAR => self.prefix(ExprKind::Splat)?,
            _ => self.primary()?,
        };
        loop {
            left = match self.token.kind {
                Kind::Bracket => self.access(left, TrailingComma::Allowed)?,
                Kind::Paren => self.function_call(left)?,
                Kind::Dot => self.method_call(left)?,
                Kind::Query | Kind::ExportedQuery => self.collector(left)?,
                Kind::Question if Precedence::Selector > floor => self.selector(left)?,
                kind => match binary_operator(kind) {
                    Some((operator, precedence)) if precedence > floor => {
                        self.check.value(&left);
                        let span = self.advance().span;
                        Expr { kind: ExprKind::Binary(operator, Box::new(left), self.operand(precedence)?), span }
                    }
                    _ => return Ok(left),
                },
            };
            self.extend_chain()?;
        }
    }

    fn prefix(&mut self, build: fn(Box<Expr>) -> ExprKind) -> Result<Expr> {
        let span = self.advance().span;
        Ok(Expr { kind: build(self.operand(Precedence::Prefix)?), span })
    }

    pub(super) fn access(&mut self, target: Expr, trailing: TrailingComma) -> Result<Expr> {
        self.advance();
        if self.at(Kind::CloseBracket) {
            return Err(self.unexpected());
        }
        let keys = self.arguments(Kind::CloseBracket, trailing, |parser, key| {
            use ExprKind::{Arrow, Assign, Resource, ResourceDefaults, ResourceOverride};
            let is_statement =
                matches!(key.kind, Assign(..) | Arrow(..) | Resource(_) | ResourceDefaults(..) | ResourceOverride(..));
            if is_statement { Err(parser.unexpected()) } else { Ok(()) }
        })?;
        Ok(Expr { span: target.span, kind: ExprKind::Access(Box::new(target), keys.into()) })
    }

    fn function_call(&mut self, callee: Expr) -> Result<Expr> {
        self.advance();
        self.check.callee(&callee);
        let arguments = self.arguments(Kind::CloseParen, TrailingComma::Allowed, |_, _| Ok(()))?;
        Ok(call(callee.span, callee, arguments, self.lambda()?))
    }

    fn method_call(&mut self, receiver: Expr) -> Result<Expr> {
        let dot = self.advance().span;
        if !matches!(self.token.kind, Kind::Name | Kind::Keyword(Keyword::Type)) {
            return Err(self.unexpected());
        }
        let callee = Expr { kind: ExprKind::Name(self.advance().text), span: dot };
        let mut span = dot;
        let mut arguments = vec![receiver];
        if self.at(Kind::Paren) {
            span = self.advance().span;
            arguments.extend(self.arguments(Kind::CloseParen, TrailingComma::Refused, |_, _| Ok(()))?);
        }
        Ok(call(span, callee, arguments, self.lambda()?))
    }

    fn lambda(&mut self) -> Result<Option<Lambda>> {
        if !self.at(Kind::Pipe) {
            return Ok(None);
        }
        let span = self.advance().span;
        let in_parameter_default = mem::take(&mut self.in_parameter_default);
        let parameters = self.parameters(Kind::Pipe, Owner::Lambda)?;
        let lambda = Lambda { parameters, return_type: self.return_type()?, body: self.block()?, span };
        self.in_parameter_default = in_parameter_default;
        Ok(Some(lambda))
    }

    /// The arguments of a call or an index, through the closing token. `vet` sees those that are no `key => value`.
    fn arguments(
        &mut self,
        close: Kind,
        trailing: TrailingComma,
        vet: fn(&Self, &Expr) -> Result<()>,
    ) -> Result<Vec<Expr>> {
        let entries = self.list(close, |parser| {
            let is_keyword = parser.at_keyword_entry();
            let entry = parser.entry()?;
            if let Entry::Single(argument) = &entry {
                if is_keyword {
                    return Err(parser.unexpected());
                }
                vet(parser, argument)?;
            }
            if trailing == TrailingComma::Refused && parser.at(Kind::Comma) && parser.peek() == close {
                parser.advance();
                return Err(parser.unexpected());
            }
            Ok(entry)
        })?;
        Ok(self.fold_pairs(entries))
    }
}
