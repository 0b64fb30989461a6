//! Puppet's validation: what parses, but is refused before anything is evaluated.

mod constant;
mod definition;
mod effect;
mod label;

pub use definition::Owner;

use crate::ast::{Attribute, BinaryOp, Expr, ExprKind, Span};
use crate::error::{Result, SyntaxError, Warning};
use crate::token::{Kind, Token};
use crate::{Dialect, Options};
use constant::Constant;
use label::{a_label, label};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Collects faults while the parser runs, since a syntax error anywhere in the file comes before them.
pub struct Checker<'a> {
    pub options: Options<'a>,
    errors: Vec<(Span, String)>,
    warnings: Vec<Warning>,
    /// By offset, the definitions not yet seen to stand where they may.
    unplaced: BTreeMap<u32, definition::Unplaced>,
}

fn starts_lowercase(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
}

/// Whether a variable's or parameter's name, without a namespace, is valid.
fn is_local_name(name: &str) -> bool {
    (starts_lowercase(name) || name.starts_with('_')) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

impl<'a> Checker<'a> {
    pub fn new(options: Options<'a>, warnings: Vec<Warning>) -> Self {
        Self { options, errors: Vec::new(), warnings, unplaced: BTreeMap::new() }
    }

    /// The warnings, or the first error of the file.
    pub fn finish(mut self) -> Result<Vec<Warning>> {
        self.errors.extend(self.unplaced.values().map(definition::Unplaced::error));
        match self.errors.into_iter().min_by_key(|(span, _)| span.start) {
            Some((span, message)) => Err(SyntaxError::at(span, message)),
            None => Ok(self.warnings),
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.errors.push((span, message.into()));
    }

    fn warn(&mut self, span: Span, message: String) {
        self.warnings.push(Warning { message, span });
    }

    fn unacceptable(&mut self, expr: &Expr, role: &str) {
        self.error(expr.span, format!("Illegal expression. {} is unacceptable as {role}", a_label(expr)));
    }

    pub fn block(&mut self, statements: &[Expr]) {
        let discarded = statements.split_last().map_or(statements, |(_, others)| others);
        if let Some(idle) = discarded.iter().find(|statement| !effect::has_effect(statement)) {
            let message = format!(
                "This {} has no effect. A value was produced and then forgotten \
                 (one or more preceding expressions may have the wrong form)",
                label(idle)
            );
            self.error(idle.span, message);
        }
    }

    /// An expression whose value is used.
    pub fn value(&mut self, expr: &Expr) {
        if matches!(expr.kind, ExprKind::Collect(_) | ExprKind::Definition) {
            self.error(expr.span, format!("Invalid use of expression. {} does not produce a value", a_label(expr)));
        }
    }

    /// One side of an arrow.
    pub fn related(&mut self, expr: &Expr) {
        if !matches!(expr.kind, ExprKind::Collect(_)) {
            self.value(expr);
        }
    }

    pub fn assignment(&mut self, target: &Expr, operator: &Token, value: &Expr, in_parameter: bool) {
        if in_parameter {
            self.error(operator.span, "Assignment not allowed here");
        }
        if operator.kind == Kind::CompoundEquals {
            return self.error(operator.span, format!("The operator '{}' is no longer supported", operator.text));
        }
        self.assignable(target);
        self.value(value);
    }

    fn assignable(&mut self, target: &Expr) {
        let what = match &target.kind {
            ExprKind::Variable(name) if name.is_qualified() => {
                format!("to '{name}'. Cannot assign to variables in other namespaces")
            }
            ExprKind::Variable(_) => return,
            ExprKind::Array(targets) => return targets.iter().for_each(|target| self.assignable(target)),
            ExprKind::MatchVariable(index) => {
                format!("to the numeric match result variable '${index}'. Numeric variables are not assignable")
            }
            ExprKind::Access(..) => "via [index/key]. Not an assignable reference".to_owned(),
            _ => format!("to '{}'. Not an assignable reference", a_label(target)),
        };
        self.error(target.span, format!("Illegal attempt to assign {what}"));
    }

    pub fn variable(&mut self, token: &Token) {
        let name = token.text.as_str();
        let message = if name.starts_with(|c: char| c.is_ascii_digit()) {
            if name == "0" || (!name.starts_with('0') && name.bytes().all(|byte| byte.is_ascii_digit())) {
                return;
            }
            format!("Illegal numeric variable name, The given name '{name}' must be a decimal value")
        } else {
            let mut segments = name.split(':').filter(|segment| !segment.is_empty());
            if segments.next_back().is_some_and(is_local_name)
                && segments.all(|segment| starts_lowercase(segment) && is_local_name(segment))
            {
                return;
            }
            format!("Illegal variable name, The given name '{name}' does not conform to the naming rule")
        };
        self.error(token.span, message);
    }

    pub fn reserved_word(&mut self, word: &Token) {
        let message = format!("Use of reserved word: {}, must be quoted if intended to be a String value", word.text);
        self.error(word.span, message);
    }

    /// Puppet compiles a regex as it reads it, so this fault does not wait for the end of the file.
    pub fn regex(&self, regex: &Token) -> Result<()> {
        let Some(check) = self.options.check_regex else { return Ok(()) };
        check(&regex.text).map_err(|message| SyntaxError::at(regex.span, message))
    }

    pub fn callee(&mut self, callee: &Expr) {
        match &callee.kind {
            ExprKind::Name(_) => {}
            _ if is_type_reference(callee) => {}
            ExprKind::RenderText(_) => self.error(
                callee.span,
                "Ambiguous EPP parameter expression. Probably missing '<%-' before parameters to remove leading whitespace",
            ),
            _ => self.unacceptable(callee, "function name in a Function Call"),
        }
    }

    /// The keys of a hash literal, each with the place of its `=>`.
    pub fn hash_keys<'e>(&mut self, keys: impl ExactSizeIterator<Item = (&'e Expr, Span)>) {
        if keys.len() < 2 {
            return;
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(keys.len(), Default::default());
        for (key, span) in keys {
            if let Some(duplicate) = Constant::of(key, self.options.dialect).and_then(|key| seen.replace(key)) {
                let message = format!("The key '{duplicate}' is declared more than once");
                match self.options.dialect {
                    Dialect::Puppet7 => self.warn(span, message),
                    Dialect::Puppet8 => self.error(span, message),
                }
            }
        }
    }

    pub fn single_default<'e>(&mut self, options: impl Iterator<Item = &'e Expr>, construct: &str) {
        if let Some(second) = options.filter(|option| matches!(option.kind, ExprKind::Default)).nth(1) {
            self.error(second.span, format!("This {construct} already has a 'default' entry - this is a duplicate"));
        }
    }

    pub fn resource_body(&mut self, attributes: &[Attribute]) {
        self.no_appends(attributes, "a Resource Instance Definition");
        if let Some(second) = attributes.iter().filter(|attribute| attribute.name.is_none()).nth(1) {
            self.error(second.span, "Unfolding of attributes from Hash can only be used once per resource body");
        }
    }

    pub fn no_appends(&mut self, attributes: &[Attribute], construct: &str) {
        if let Some(Attribute { name: Some(name), span, .. }) = attributes.iter().find(|attribute| attribute.appends) {
            self.error(
                *span,
                format!("Illegal +> operation on attribute {name}. This operator can not be used in {construct}"),
            );
        }
    }

    pub fn collector(&mut self, collected: &Expr, query: Option<&Expr>) {
        if !matches!(collected.kind, ExprKind::TypeName(_)) {
            self.unacceptable(collected, "type name in a Collect Query");
        }
        let mut pending = Vec::from_iter(query);
        while let Some(query) = pending.pop() {
            use ExprKind::{Binary, Bool, Float, Int, MatchVariable, Name, Parenthesized, Str, Variable};
            match &query.kind {
                Binary(BinaryOp::And | BinaryOp::Or, left, right) => pending.extend([&**left, &**right]),
                Parenthesized(inner) => pending.push(inner),
                Binary(BinaryOp::Equal | BinaryOp::NotEqual, ..) => {}
                Variable(_) | MatchVariable(_) | Name(_) | Int(_) | Float(_) | Str(_) | Bool(_) => {}
                _ => self.error(
                    query.span,
                    format!("Illegal query expression. {} cannot be used in a query", a_label(query)),
                ),
            }
        }
    }
}

/// `Name` or `Name[...]`.
fn is_type_reference(expr: &Expr) -> bool {
    let named = if let ExprKind::Access(target, _) = &expr.kind { target } else { expr };
    matches!(named.kind, ExprKind::TypeName(_))
}
