//! Ruby's own `==` and `<=>`, which functions and merges use in place of the language's operators.

use super::compare_numbers;
use crate::{Error, Result, Value};
use std::cmp::Ordering;

/// Case counts, and `1` equals `1.0`.
pub fn ruby_equals(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| ruby_equals(a, b))
        }
        (Value::Hash(a), Value::Hash(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| ruby_equals(a, b)))
        }
        _ => left == right || compare_numbers(left, right) == Some(Ordering::Equal),
    }
}

/// Fails where the two have no order.
pub fn ruby_compare(left: &Value, right: &Value) -> Result<Ordering> {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) | (Value::Symbol(a), Value::Symbol(b)) => Ok(a.cmp(b)),
        (Value::Bytes(a), Value::Bytes(b)) => Ok(a.cmp(b)),
        (Value::Bytes(a), Value::Str(b)) => Ok((**a).cmp(b.as_bytes())),
        (Value::Str(a), Value::Bytes(b)) => Ok(a.as_bytes().cmp(b)),
        (Value::SemVer(a), Value::SemVer(b)) => Ok(a.compare(b)),
        (Value::Array(a), Value::Array(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| ruby_compare(a, b));
            orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(a.len().cmp(&b.len())))
        }
        _ => compare_numbers(left, right)
            .or_else(|| ruby_equals(left, right).then_some(Ordering::Equal))
            .ok_or_else(|| Error::failed(format!("comparison of {} with {} failed", left.inspect(), right.inspect()))),
    }
}
