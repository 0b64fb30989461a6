//! What the functions inherit from Ruby: a lambda's ordering, `join`, and a string's encoding.

use bunraku_value::ops::compare_numbers;
use bunraku_value::text::not_text;
use bunraku_value::{Result, Value, bail, limits};
use std::cmp::Ordering;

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
            limits::check_text(out.len())?;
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
