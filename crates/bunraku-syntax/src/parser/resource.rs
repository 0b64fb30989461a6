//! Resource declarations, defaults, overrides and collectors.

use super::expression::{Precedence, call};
use super::literal::Pair;
use super::{Parser, is_statement_function};
use crate::ast::{Attribute, Collect, Expr, ExprKind, ResourceBody, ResourceExpr, ResourceForm, Span};
use crate::error::{Result, SyntaxError};
use crate::token::{Keyword, Kind};
use std::sync::Arc;

impl Parser<'_> {
    /// An expression, with any braces after it that make it a resource.
    pub(super) fn resource(&mut self) -> Result<Expr> {
        let mut left = match self.token.kind {
            Kind::At => return self.marked_resource(ResourceForm::Virtual, "Virtual (@)"),
            Kind::AtAt => return self.marked_resource(ResourceForm::Exported, "Exported (@@)"),
            Kind::Keyword(Keyword::Class) if self.peek() == Kind::Brace => {
                let keyword = self.advance();
                self.advance();
                self.declaration(Expr { kind: ExprKind::Name(keyword.text), span: keyword.span })?
            }
            _ => self.operators(Precedence::Lowest)?,
        };
        while self.at(Kind::Brace) {
            self.extend_chain()?;
            let brace = self.advance().span;
            left = if self.at_title() { self.declaration(left)? } else { self.untitled(left, brace)? };
        }
        Ok(left)
    }

    fn marked_resource(&mut self, form: ResourceForm, mark: &str) -> Result<Expr> {
        let span = self.advance().span;
        let mut kind = self.nested(Self::resource)?.kind;
        match &mut kind {
            ExprKind::Resource(resource) => {
                resource.form = form;
                resource.bodies.iter_mut().for_each(|body| body.span = span);
                if matches!(&resource.type_name.kind, ExprKind::Name(name) if name == "class") {
                    self.check.error(span, "Classes are not virtualizable");
                }
            }
            ExprKind::ResourceDefaults(..) | ExprKind::ResourceOverride(..) => {
                self.check.error(span, "Resource Defaults are not virtualizable");
            }
            _ => return Err(SyntaxError::at(span, format!("{mark} can only be applied to a Resource Expression"))),
        }
        Ok(Expr { kind, span })
    }

    fn at_title(&self) -> bool {
        let is_attribute = matches!(self.token.kind, Kind::Name | Kind::Keyword(_) | Kind::STAR)
            && matches!(self.peek(), Kind::FatArrow | Kind::PlusArrow);
        self.token.kind.starts_statement() && !is_attribute
    }

    /// The bodies of a declaration, after its `{`.
    fn declaration(&mut self, type_name: Expr) -> Result<Expr> {
        let span = type_name.span;
        let mut bodies = Vec::with_capacity(1);
        loop {
            let title = self.expression()?;
            self.expect(Kind::Colon)?;
            let attributes = self.attributes()?;
            self.check.resource_body(&attributes);
            bodies.push(ResourceBody { title, attributes, span });
            if !self.eat(Kind::Semicolon) || self.at(Kind::CloseBrace) {
                break;
            }
        }
        self.expect(Kind::CloseBrace)?;
        let resource = ResourceExpr { form: ResourceForm::Regular, type_name, bodies: bodies.into() };
        Ok(Expr { kind: ExprKind::Resource(Box::new(resource)), span })
    }

    /// Attributes without a title, after their `{`. What stands before the brace decides what they mean.
    fn untitled(&mut self, left: Expr, brace: Span) -> Result<Expr> {
        let attributes = self.attributes()?;
        self.expect(Kind::CloseBrace)?;
        let span = left.span;
        let kind = match &left.kind {
            ExprKind::TypeName(_) => {
                self.check.no_appends(&attributes, "a Resource Defaults Expression");
                ExprKind::ResourceDefaults(Box::new(left), attributes)
            }
            ExprKind::Access(..) => ExprKind::ResourceOverride(Box::new(left), attributes),
            ExprKind::Name(name) => {
                let hash = self.attributes_as_hash(attributes, brace)?;
                if !is_statement_function(&left) {
                    let message = format!(
                        "This expression is invalid. Did you try declaring a '{name}' resource without a title?"
                    );
                    self.check.error(span, message);
                }
                return Ok(call(span, left, vec![hash], None));
            }
            _ => {
                let message = "Expression is not valid as a resource, resource-default, or resource-override";
                return Err(SyntaxError::at(span, message));
            }
        };
        Ok(Expr { kind, span })
    }

    /// The argument of `notice { a => 1 }`.
    fn attributes_as_hash(&mut self, attributes: Box<[Attribute]>, brace: Span) -> Result<Expr> {
        let pair = |attribute| match attribute {
            Attribute { name: Some(name), appends: false, value, .. } => {
                Ok(Pair { key: Expr { kind: ExprKind::Str(name.text().clone()), span: brace }, arrow: brace, value })
            }
            _ => Err(SyntaxError::at(brace, "Syntax error resource body without title or hash with +>")),
        };
        let pairs = attributes.into_iter().map(pair).collect::<Result<_>>()?;
        Ok(Expr { kind: self.hash_of(pairs), span: brace })
    }

    /// Puppet allows a comma before the first attribute as well as after the last.
    fn attributes(&mut self) -> Result<Box<[Attribute]>> {
        let mut attributes = Vec::new();
        self.eat(Kind::Comma);
        while matches!(self.token.kind, Kind::Name | Kind::Keyword(_) | Kind::STAR) {
            let name = self.advance();
            let (span, name) = (name.span, (name.kind != Kind::STAR).then_some(name.text));
            let appends = name.is_some() && self.eat(Kind::PlusArrow);
            if !appends {
                self.expect(Kind::FatArrow)?;
            }
            attributes.push(Attribute { name: name.map(Into::into), appends, value: self.value()?, span });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(attributes.into())
    }

    pub(super) fn collector(&mut self, collected: Expr) -> Result<Expr> {
        let exported = self.advance().kind == Kind::ExportedQuery;
        let close = if exported { Kind::CloseExportedQuery } else { Kind::CloseQuery };
        let query = (!self.at(close)).then(|| self.expression()).transpose()?;
        self.expect(close)?;
        let mut attributes = Box::default();
        if self.eat(Kind::Brace) {
            attributes = self.attributes()?;
            self.expect(Kind::CloseBrace)?;
        }
        self.check.collector(&collected, query.as_ref());
        let type_name = if let ExprKind::TypeName(name) = collected.kind { name } else { Default::default() };
        let collect = Collect { type_name, exported, query, attributes };
        Ok(Expr { kind: ExprKind::Collect(Arc::new(collect)), span: collected.span })
    }
}
