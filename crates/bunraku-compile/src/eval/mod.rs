//! The evaluator: walks the syntax tree.

mod access;
mod arithmetic;
mod assign;
mod branches;
mod call;
mod closure;
mod declare;
mod epp;
mod parameters;

pub use closure::{Block, Shape};
pub use epp::Rendering;
pub use parameters::Mismatches;

use crate::loader::Named;
use crate::vm::Vm;
use bunraku_syntax::ast::{BinaryOp, Expr, ExprKind};
use bunraku_value::ops::{self, Comparison};
use bunraku_value::text::concat;
use bunraku_value::{Error, ErrorKind, Map, Regexp, Result, Type, Value, bail, limits};

/// Whether anything looks at an expression's value. An unused `generate()` is an input only by its success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Kept,
    Discarded,
}

impl Vm<'_> {
    /// Most expressions are a text or a variable, which takes less time than to enter the whole evaluator.
    pub fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            ExprKind::Str(text) | ExprKind::Name(text) => Ok(Value::Str(text.clone())),
            ExprKind::Variable(name) if let Some(value) = self.peek_variable(name) => Ok(value.clone()),
            _ => self.eval_for(expr, Use::Kept),
        }
    }

    pub fn eval_block(&mut self, block: &[Expr], usage: Use) -> Result<Value> {
        let Some((last, statements)) = block.split_last() else { return Ok(Value::Undef) };
        for statement in statements {
            self.eval_for(statement, Use::Discarded)?;
        }
        self.eval_for(last, usage)
    }

    #[inline(never)]
    fn eval_for(&mut self, expr: &Expr, usage: Use) -> Result<Value> {
        self.eval_unlocated(expr, usage).map_err(|error| self.at(error, expr.span))
    }

    #[inline(always)]
    fn eval_unlocated(&mut self, expr: &Expr, usage: Use) -> Result<Value> {
        match &expr.kind {
            ExprKind::Undef | ExprKind::Definition => Ok(Value::Undef),
            ExprKind::Default => Ok(Value::Default),
            ExprKind::Bool(flag) => Ok(Value::Bool(*flag)),
            ExprKind::Int(number) => Ok(Value::Int(*number)),
            ExprKind::Float(number) => Ok(Value::Float(*number)),
            ExprKind::Str(text) | ExprKind::Name(text) => Ok(Value::Str(text.clone())),
            ExprKind::Interpolated(parts) => self.interpolate(parts),
            ExprKind::TaggedHeredoc { syntax, text } => self.eval_tagged_heredoc(syntax, text),
            ExprKind::Regex(source) => Regexp::new(source).map(Value::Regexp),
            ExprKind::TypeName(name) => self.eval_type_name(name).map(Value::Type),
            ExprKind::Variable(name) => self.eval_variable(name, expr.span),
            ExprKind::MatchVariable(group) => Ok(self.match_variable(self.scope, *group)),
            ExprKind::Array(items) => self.eval_list(items).and_then(|items| self.admitted(items.into())),
            ExprKind::Hash(entries) => self.eval_hash(entries),
            ExprKind::Parenthesized(inner) => self.eval_for(inner, usage),
            ExprKind::Not(operand) => Ok(Value::Bool(!self.eval(operand)?.is_truthy())),
            ExprKind::Negate(operand) => self.negate(operand),
            ExprKind::Splat(operand) => self.eval_splat(operand).map(Value::from),
            ExprKind::Binary(operator, left, right) => self.eval_binary(*operator, left, right),
            ExprKind::Arrow(arrow, left, right) => self.eval_arrow(*arrow, left, right, expr.span),
            ExprKind::Assign(target, value) => self.eval_assignment(target, value, usage),
            ExprKind::Access(base, keys) => self.eval_access(base, keys),
            ExprKind::Call(call) => self.eval_call(call, expr.span, usage),
            ExprKind::If(conditional) => self.eval_conditional(conditional, true, usage),
            ExprKind::Unless(conditional) => self.eval_conditional(conditional, false, usage),
            ExprKind::Case(test, branches) => self.eval_case(test, branches, usage),
            ExprKind::Selector(test, options) => self.eval_selector(test, options),
            ExprKind::Resource(resource) => self.eval_resource(resource, expr.span, usage),
            ExprKind::ResourceDefaults(of, attributes) => self.eval_defaults(of, attributes),
            ExprKind::ResourceOverride(targets, attributes) => self.eval_override(targets, attributes, expr.span),
            ExprKind::Collect(collect) => self.eval_collect(collect, expr.span),
            ExprKind::RenderText(text) => self.render_text(text),
            ExprKind::RenderExpr(block) => self.render_expression(block),
        }
    }

    /// The items of an array or the arguments of a call, with each `*$list` unfolded.
    fn eval_list(&mut self, items: &[Expr]) -> Result<Vec<Value>> {
        let (mut values, start) = (Vec::with_capacity(items.len()), self.mutations.now());
        for item in items {
            match &unparenthesized(item).kind {
                ExprKind::Splat(operand) => {
                    values.extend(self.eval_splat(operand)?);
                    limits::check_items(values.len())?;
                }
                _ => values.push(self.eval(item)?),
            }
        }
        self.catch_up(start, &mut values);
        Ok(values)
    }

    fn eval_splat(&mut self, operand: &Expr) -> Result<Vec<Value>> {
        match self.eval(operand)? {
            Value::Undef => Ok(Vec::new()),
            list @ (Value::Array(_) | Value::Hash(_) | Value::Iterator(_)) => Ok(list.items()?.into_owned()),
            single => Ok(vec![single]),
        }
    }

    fn eval_hash(&mut self, entries: &[(Expr, Expr)]) -> Result<Value> {
        let mut hash = Map::with_capacity_and_hasher(entries.len(), Default::default());
        let start = self.mutations.now();
        for (key, value) in entries {
            hash.insert(self.eval(key)?, self.eval(value)?);
        }
        let mut hash = hash.into();
        self.catch_up(start, std::slice::from_mut(&mut hash));
        self.admitted(hash)
    }

    fn admitted(&mut self, built: Value) -> Result<Value> {
        self.scale.admit(&built).map(|()| built)
    }

    fn interpolate(&mut self, parts: &[Expr]) -> Result<Value> {
        let mut text = std::mem::take(&mut self.spare_text);
        for part in parts {
            match &part.kind {
                ExprKind::Str(literal) => text.push_str(literal),
                _ if let Some(Value::Str(known)) = self.peek(part) => {
                    text.push_str(known);
                    limits::check_text(text.len())?;
                }
                _ => {
                    let start = self.mutations.now();
                    let value = self.eval(part)?;
                    self.refuse_old_strings(start, |old| text.contains(old));
                    write_interpolated(&value, &mut text)?;
                }
            }
        }
        limits::count_bytes(text.len())?;
        let value = concat([&text]).into();
        text.clear();
        self.spare_text = text;
        Ok(value)
    }

    fn eval_tagged_heredoc(&mut self, syntax: &str, text: &Expr) -> Result<Value> {
        let value = self.eval(text)?;
        if let (ExprKind::Interpolated(_), Value::Str(produced)) = (&text.kind, &value) {
            let verdict = bunraku_syntax::check_heredoc(syntax, produced, self.syntax_options(None));
            verdict.or_else(|fault| self.fail(text.span, fault))?;
        }
        Ok(value)
    }

    fn eval_type_name(&mut self, name: &str) -> Result<Type> {
        self.find_type(name)?.ok_or_else(|| {
            Error::failed(format!("Resource type not found: {name}")).with_hint(self.suggest(Named::DataType, name))
        })
    }

    pub fn eval_type(&mut self, expr: &Expr) -> Result<Type> {
        match self.eval(expr)? {
            Value::Type(found) => Ok(found),
            other => self.fail(expr.span, format!("Expected a type, got {}", ops::label(&other))),
        }
    }

    fn eval_binary(&mut self, operator: BinaryOp, left_expr: &Expr, right_expr: &Expr) -> Result<Value> {
        let mut left = self.eval(left_expr)?;
        match (operator, left.is_truthy()) {
            (BinaryOp::And, false) => return Ok(Value::Bool(false)),
            (BinaryOp::Or, true) => return Ok(Value::Bool(true)),
            _ => {}
        }
        let start = self.mutations.now();
        let right = self.eval(right_expr)?;
        self.catch_up(start, std::slice::from_mut(&mut left));
        let truth = match operator {
            BinaryOp::And | BinaryOp::Or => right.is_truthy(),
            BinaryOp::Equal => ops::equals(&left, &right),
            BinaryOp::NotEqual => !ops::equals(&left, &right),
            BinaryOp::Less => ops::compare(&left, Comparison::Less, &right)?,
            BinaryOp::LessOrEqual => ops::compare(&left, Comparison::LessOrEqual, &right)?,
            BinaryOp::Greater => ops::compare(&left, Comparison::Greater, &right)?,
            BinaryOp::GreaterOrEqual => ops::compare(&left, Comparison::GreaterOrEqual, &right)?,
            BinaryOp::In => self.capturing(|captures| ops::is_in(&left, &right, captures))?,
            BinaryOp::Match | BinaryOp::NotMatch => {
                let matched = self.capturing(|captures| ops::matches(&left, &right, captures));
                let culprit =
                    if matches!(right, Value::Regexp(_)) || left.as_str().is_none() { left_expr } else { right_expr };
                matched.map_err(|error| self.at(error, culprit.span))? == (operator == BinaryOp::Match)
            }
            _ => {
                let operands = [&left, &right].map(|operand| self.scale.measure(operand));
                let result = self.calculate(operator, (left, left_expr.span), (right, right_expr.span))?;
                return self.scale.admit_joined(&result, operands).map(|()| result);
            }
        };
        Ok(Value::Bool(truth))
    }

    /// Runs a test, and makes what it captured the current `$0`, `$1` and so on.
    fn capturing(&mut self, test: impl FnOnce(&mut ops::Captures) -> Result<bool>) -> Result<bool> {
        let mut captures = None;
        let outcome = test(&mut captures)?;
        self.temporaries().matches.extend(captures);
        Ok(outcome)
    }
}

fn write_interpolated(value: &Value, text: &mut String) -> Result<()> {
    if let Value::Bytes(bytes) = value {
        let is_text = str::from_utf8(bytes).map(|decoded| text.push_str(decoded));
        return is_text.map_err(|_| Error::unsupported("Interpolating a string that is not UTF-8 is not supported"));
    }
    value.write_text(text);
    limits::check_text(text.len())
}

fn unparenthesized(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Parenthesized(inner) => unparenthesized(inner),
        _ => expr,
    }
}

/// A `break()`, `next()` or `return()` that nothing caught is an error.
pub fn reject_stray_jump(mut error: Error) -> Error {
    let function = match error.kind {
        ErrorKind::Failed | ErrorKind::Unsupported => return error,
        ErrorKind::Break => "break",
        ErrorKind::Next(_) => "next",
        ErrorKind::Return(_) => "return",
    };
    error.kind = ErrorKind::Failed;
    error.message = format!("{function}() from context where this is illegal");
    error
}

fn not_applicable<T>(operator: &str, operand: &Value) -> Result<T> {
    bail!("Operator '{operator}' is not applicable to {}.", ops::label(operand))
}
