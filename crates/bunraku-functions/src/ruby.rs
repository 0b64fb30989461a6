//! Ruby's own `==`, `<=>` and `join`, which the functions use in place of the language's operators.

use bunraku_value::text::not_text;
use bunraku_value::{Error, Result, Value, bail, time_compare};
use std::cmp::Ordering;

/// Case counts, and `1` equals `1.0`.
pub fn equals(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| equals(a, b)),
        (Value::Hash(a), Value::Hash(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| equals(a, b)))
        }
        _ => left == right || compare_numbers(left, right) == Some(Ordering::Equal),
    }
}

/// Orders numbers and times.
pub fn compare_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        // A large integer may round to the float and still differ from it.
        (Value::Int(a), Value::Float(b)) => Some((*a as f64).partial_cmp(b)?.then(i128::from(*a).cmp(&(*b as i128)))),
        (Value::Float(_), Value::Int(_)) => compare_numbers(right, left).map(Ordering::reverse),
        _ => time_compare(left, right),
    }
}

pub fn compare(left: &Value, right: &Value) -> Result<Ordering> {
    match (left, right) {
        (Value::Str(a), Value::Str(b)) | (Value::Symbol(a), Value::Symbol(b)) => Ok(a.cmp(b)),
        (Value::Bytes(a), Value::Bytes(b)) => Ok(a.cmp(b)),
        (Value::Bytes(a), Value::Str(b)) => Ok((**a).cmp(b.as_bytes())),
        (Value::Str(a), Value::Bytes(b)) => Ok(a.as_bytes().cmp(b)),
        (Value::SemVer(a), Value::SemVer(b)) => Ok(a.compare(b)),
        (Value::Array(a), Value::Array(b)) => {
            let mut orders = a.iter().zip(b.iter()).map(|(a, b)| compare(a, b));
            orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(a.len().cmp(&b.len())))
        }
        _ => compare_numbers(left, right)
            .or_else(|| equals(left, right).then_some(Ordering::Equal))
            .ok_or_else(|| Error::failed(format!("comparison of {} with {} failed", left.inspect(), right.inspect()))),
    }
}

/// Reads what a comparing lambda returned.
pub fn ordering(result: &Value) -> Result<Ordering> {
    match compare_numbers(result, &Value::Int(0)) {
        Some(order) => Ok(order),
        None => bail!("comparison failed: the lambda returned {} instead of a number", result.inspect()),
    }
}

/// The items' `to_s`, in the encoding of the first. A nested array is joined in its place.
pub fn join(items: &[Value], separator: &str) -> Result<Value> {
    fn write(items: &[Value], separator: &str, out: &mut String) -> Result<()> {
        for (index, item) in items.iter().enumerate() {
            out.push_str(if index > 0 { separator } else { "" });
            match item {
                Value::Array(nested) => write(nested, separator, out)?,
                Value::Bytes(bytes) if !bytes.is_ascii() => return Err(not_text()),
                other => other.write_to_s(out),
            }
        }
        Ok(())
    }
    let mut joined = String::new();
    write(items, separator, &mut joined)?;
    Ok(string_like(items.first().unwrap_or(&Value::Undef), &joined))
}

/// A string made from `original`, which keeps its binary encoding unless other text has joined it.
pub fn string_like(original: &Value, text: &str) -> Value {
    if matches!(original, Value::Bytes(_)) && text.is_ascii() {
        Value::Bytes(text.as_bytes().into())
    } else {
        text.into()
    }
}
