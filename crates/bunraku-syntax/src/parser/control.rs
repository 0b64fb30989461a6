//! `if`, `unless`, `case` and selectors.

use super::Parser;
use crate::ast::{Block, CaseBranch, Conditional, Expr, ExprKind};
use crate::error::Result;
use crate::token::{Keyword, Kind};

impl Parser<'_> {
    pub(super) fn if_expression(&mut self) -> Result<ExprKind> {
        self.advance();
        let (test, then) = (self.value()?, self.block()?);
        let otherwise: Block = if self.at(Kind::Keyword(Keyword::Elsif)) {
            let span = self.token.span;
            Box::new([self.nested(|parser| Ok(Expr { kind: parser.if_expression()?, span }))?])
        } else {
            self.else_block()?
        };
        Ok(ExprKind::If(Box::new(Conditional { test, then, otherwise })))
    }

    pub(super) fn unless_expression(&mut self) -> Result<ExprKind> {
        self.advance();
        let conditional = Conditional { test: self.value()?, then: self.block()?, otherwise: self.else_block()? };
        Ok(ExprKind::Unless(Box::new(conditional)))
    }

    fn else_block(&mut self) -> Result<Block> {
        if self.eat(Kind::Keyword(Keyword::Else)) { self.block() } else { Ok(Block::default()) }
    }

    pub(super) fn case_expression(&mut self) -> Result<ExprKind> {
        self.advance();
        let test = self.value()?;
        self.expect(Kind::Brace)?;
        let mut branches = vec![self.case_branch()?];
        while !self.eat(Kind::CloseBrace) {
            branches.push(self.case_branch()?);
        }
        self.check.single_default(branches.iter().flat_map(|branch| &branch.options), "'case' statement");
        Ok(ExprKind::Case(Box::new(test), branches.into()))
    }

    fn case_branch(&mut self) -> Result<CaseBranch> {
        let mut options = vec![self.value()?];
        while self.eat(Kind::Comma) {
            options.push(self.value()?);
        }
        self.expect(Kind::Colon)?;
        Ok(CaseBranch { options: options.into(), body: self.block()? })
    }

    pub(super) fn selector(&mut self, test: Expr) -> Result<Expr> {
        self.advance();
        self.check.value(&test);
        let entries = if !self.eat(Kind::SelectorBrace) {
            vec![self.selector_entry()?]
        } else if self.at(Kind::CloseBrace) {
            return Err(self.unexpected());
        } else {
            self.list(Kind::CloseBrace, Self::selector_entry)?
        };
        self.check.single_default(entries.iter().map(|(option, _)| option), "Selector Expression");
        Ok(Expr { span: test.span, kind: ExprKind::Selector(Box::new(test), entries.into()) })
    }

    fn selector_entry(&mut self) -> Result<(Expr, Expr)> {
        let option = self.value()?;
        self.expect(Kind::FatArrow)?;
        Ok((option, self.expression()?))
    }
}
