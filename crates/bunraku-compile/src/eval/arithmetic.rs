//! `+ - * / % << >>` on numbers, collections and times.

use super::not_applicable;
use crate::IndexSet;
use crate::vm::Vm;
use bunraku_syntax::ast::{BinaryOp, Expr, Span};
use bunraku_value::{Array, Error, Hash, Map, Result, Uri, Value, bail, limits, ops, time_arithmetic};
use std::sync::Arc;

impl Vm<'_> {
    pub(super) fn negate(&mut self, operand: &Expr) -> Result<Value> {
        let value = self.eval(operand)?;
        match self.as_number(value, operand.span)? {
            Value::Int(number) => in_range(-i128::from(number)),
            Value::Float(number) => Ok(Value::Float(-number)),
            Value::Timespan(span) => span.negated().map(Value::Timespan),
            other => not_applicable("-", &other),
        }
    }

    pub(super) fn calculate(
        &mut self,
        operator: BinaryOp,
        (left, left_span): (Value, Span),
        (right, right_span): (Value, Span),
    ) -> Result<Value> {
        let (left, right) = match (left, operator) {
            (Value::Array(items), BinaryOp::Add) => return Ok(append(items, as_items(right))),
            (Value::Array(items), BinaryOp::ShiftLeft) => return Ok(append(items, vec![right])),
            (Value::Array(items), BinaryOp::Subtract) => return without_items(&items, &as_items(right)),
            (Value::Hash(entries), BinaryOp::Add) => return merge(entries, right),
            (Value::Hash(entries), BinaryOp::Subtract) => return Ok(without_keys(entries, &right)),
            (left @ Value::Hash(_), BinaryOp::ShiftLeft) => {
                return not_applicable("<<", &left).map_err(|e| self.at(e, left_span));
            }
            (Value::Binary(bytes), BinaryOp::Add) => match right {
                Value::Binary(more) => return Ok(Value::Binary([&*bytes, &*more].concat().into())),
                _ => bail!("Can only append Binary to a Binary"),
            },
            (Value::Uri(base), BinaryOp::Add) => match right {
                Value::Str(_) | Value::Uri(_) => return base.merge(&Uri::parse(&right.to_string())?).map(Value::Uri),
                _ => bail!("An URI can only be merged with an URI or String"),
            },
            (left, _) => (self.as_number(left, left_span)?, self.as_number(right, right_span)?),
        };
        let symbol = operator.symbol();
        let result = match (&left, &right) {
            (Value::Int(_), Value::Int(0)) if matches!(operator, BinaryOp::Divide | BinaryOp::Modulo) => {
                return self.fail(right_span, "Division by 0");
            }
            (Value::Int(left), Value::Int(right)) => return integer_operation(operator, *left, *right),
            (Value::Int(left), Value::Float(right))
                if matches!(operator, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) =>
            {
                return integer_operation(operator, *left, *right as i64);
            }
            (Value::Int(left), Value::Float(right)) => float_operation(operator, *left as f64, *right),
            (Value::Float(left), Value::Int(right)) => float_operation(operator, *left, *right as f64),
            (Value::Float(left), Value::Float(right)) => float_operation(operator, *left, *right),
            _ => symbol
                .parse()
                .ok()
                .and_then(|sign| time_arithmetic(sign, &left, &right))
                .unwrap_or_else(|| not_applicable(symbol, &left)),
        };
        result.map_err(|error| self.at(error, left_span))
    }

    /// A number or a time. A string that spells a number will do, with a warning.
    pub(super) fn as_number(&mut self, value: Value, span: Span) -> Result<Value> {
        if matches!(value, Value::Int(_) | Value::Float(_) | Value::Timespan(_) | Value::Timestamp(_)) {
            return Ok(value);
        }
        let Some(number) = ops::to_number(&value) else {
            return self.fail(span, format!("The value '{value}' cannot be converted to Numeric."));
        };
        let message = format!("The string '{value}' was automatically coerced to the numerical value {number}");
        self.frown(Some(self.position(span)), message).map(|()| number)
    }
}

fn integer_operation(operator: BinaryOp, left: i64, right: i64) -> Result<Value> {
    let (left, right) = (i128::from(left), i128::from(right));
    // Ruby rounds a quotient down, and gives a remainder the divisor's sign.
    let floor_quotient = || left / right - i128::from(left % right != 0 && (left < 0) != (right < 0));
    let shifted = |places: i128| if places < 0 { left >> (-places).min(127) } else { left << places.min(64) };
    in_range(match operator {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => floor_quotient(),
        BinaryOp::Modulo => left - floor_quotient() * right,
        BinaryOp::ShiftLeft => shifted(right),
        _ => shifted(-right),
    })
}

fn in_range(number: i128) -> Result<Value> {
    let overflow = |_| Error::failed("The result of the expression is outside of Puppet's Integer range");
    i64::try_from(number).map(Value::Int).map_err(overflow)
}

fn float_operation(operator: BinaryOp, left: f64, right: f64) -> Result<Value> {
    let result = match operator {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        _ => return not_applicable(operator.symbol(), &Value::Float(left)),
    };
    if result.is_infinite() {
        bail!("The result of the {} expression is Infinity", operator.symbol());
    }
    Ok(Value::Float(result))
}

fn as_items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => Arc::unwrap_or_clone(items),
        Value::Hash(entries) => entries.iter().map(|(key, value)| vec![key.clone(), value.clone()].into()).collect(),
        single => vec![single],
    }
}

fn append(items: Array, more: Vec<Value>) -> Value {
    let mut items = Arc::unwrap_or_clone(items);
    items.extend(more);
    items.into()
}

fn without_items(items: &[Value], unwanted: &[Value]) -> Result<Value> {
    let mut kept = Vec::new();
    for item in items {
        limits::count_step()?;
        if !unwanted.iter().any(|other| ops::ruby_equals(item, other)) {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

fn merge(entries: Hash, addition: Value) -> Result<Value> {
    let mut merged = Arc::unwrap_or_clone(entries);
    match &addition {
        Value::Hash(more) => merged.extend(more.iter().map(|(key, value)| (key.clone(), value.clone()))),
        Value::Array(items) => match items.as_slice() {
            [only @ Value::Hash(_)] => return merge(merged.into(), only.clone()),
            items => merged.extend(as_entries(items)?),
        },
        _ => bail!("Can only append Array or Hash to a Hash"),
    }
    Ok(merged.into())
}

/// Either a list of pairs, or keys and values in turn.
fn as_entries(items: &[Value]) -> Result<Map> {
    let pairs: Vec<&[Value]> = match items.iter().map(Value::as_array).collect() {
        Some(pairs) => pairs,
        None if items.len().is_multiple_of(2) => items.chunks(2).collect(),
        None => bail!("An Array with an odd number of items cannot be appended to a Hash"),
    };
    let entry = |pair: &[Value]| match pair {
        [key] => Ok((key.clone(), Value::Undef)),
        [key, value] => Ok((key.clone(), value.clone())),
        _ => bail!("An Array of {} items is not an entry of a Hash", pair.len()),
    };
    pairs.into_iter().map(entry).collect()
}

fn without_keys(entries: Hash, unwanted: &Value) -> Value {
    let mut kept = Arc::unwrap_or_clone(entries);
    match unwanted {
        Value::Array(keys) => {
            let keys: IndexSet<&Value> = keys.iter().collect();
            kept.retain(|key, _| !keys.contains(key));
        }
        Value::Hash(other) => kept.retain(|key, _| !other.contains_key(key)),
        single => _ = kept.shift_remove(single),
    }
    kept.into()
}
