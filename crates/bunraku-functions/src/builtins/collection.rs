//! Functions of arrays and hashes.

use super::Overloads;
use super::iteration::{append, until_break_in_range};
use crate::{Argument, Host, Iterable, Lambda, builtin, ruby};
use bunraku_value::ops::ruby_equals;
use bunraku_value::{Array, Hash, Map, Result, Type, Value};
use rustc_hash::FxHashSet;

pub const OVERLOADS: Overloads =
    &[KEYS, VALUES, FLATTEN, JOIN, LENGTH, SIZE, EMPTY, EMPTY_OTHER, INDEX, UNIQUE_HASH, UNIQUE];

#[builtin]
fn keys(hsh: &Hash) -> Vec<Value> {
    hsh.keys().cloned().collect()
}

#[builtin]
fn values(hsh: &Hash) -> Vec<Value> {
    hsh.values().cloned().collect()
}

#[builtin]
fn flatten(args: &[Value]) -> Vec<Value> {
    let mut flat = Vec::new();
    args.iter().for_each(|arg| arg.flatten_into(&mut flat));
    flat
}

#[builtin]
fn join(arg: &Array, delimiter: Option<&str>) -> Result<Value> {
    ruby::join(arg, delimiter.unwrap_or_default())
}

/// The length of an argument that has one.
struct Length(usize);

impl Argument<'_> for Length {
    fn puppet_type() -> Type {
        Type::variant(["Collection", "String", "Binary"].into_iter().filter_map(Type::builtin))
    }

    fn cast(value: &Value) -> Option<Length> {
        Some(Length(match value {
            Value::Array(items) => items.len(),
            Value::Hash(entries) => entries.len(),
            Value::Str(text) => text.chars().count(),
            Value::Binary(bytes) | Value::Bytes(bytes) => bytes.len(),
            _ => return None,
        }))
    }
}

#[builtin]
fn length(arg: Length) -> i64 {
    arg.0 as i64
}

#[builtin]
fn size(arg: Length) -> i64 {
    length(arg)
}

#[builtin]
fn empty(arg: Length) -> bool {
    arg.0 == 0
}

#[builtin(name = "empty")]
fn empty_other(host: &mut dyn Host, #[ty("Variant[Undef, Sensitive[String], Numeric]")] arg: &Value) -> bool {
    match arg {
        Value::Undef => true,
        Value::Sensitive(secret) => Length::cast(secret).is_some_and(empty),
        _ => {
            host.warn_once("empty", "Calling function empty() with Numeric value is deprecated.");
            false
        }
    }
}

#[builtin]
fn index(enumerable: Iterable, item: &Value) -> Result<Option<Value>> {
    let position = |index: usize| Value::Int(index as i64);
    if let Some(text) = <&str>::cast(enumerable.0) {
        let start = match item {
            Value::Regexp(regexp) => regexp.find_at(text, 0)?.map(|found| found.range().start),
            other => <&str>::cast(other).and_then(|part| text.find(part)),
        };
        return Ok(start.map(|start| position(text[..start].chars().count())));
    }
    Ok(match enumerable.0 {
        Value::Hash(entries) => entries.iter().find(|(_, value)| ruby_equals(value, item)).map(|(key, _)| key.clone()),
        _ => enumerable.items()?.iter().position(|value| ruby_equals(value, item)).map(position),
    })
}

/// Maps the keys that share a value, or the lambda's answer for it, to their distinct values.
#[builtin(name = "unique")]
fn unique_hash(host: &mut dyn Host, hash: &Hash, lambda: Option<Lambda<1>>) -> Result<Map> {
    let (mut keys, mut values) = (Map::default(), Map::default());
    for (key, value) in hash.iter() {
        let identity = identity(host, value, lambda)?;
        append(&mut keys, identity.clone(), key.clone());
        append(&mut values, identity, value.clone());
    }
    let groups = keys.into_values().zip(values.values());
    groups.map(|(keys, values)| Ok((keys, unique(host, Iterable(values), None)?))).collect()
}

#[builtin]
fn unique(host: &mut dyn Host, iterable: Iterable, lambda: Option<Lambda<1>>) -> Result<Value> {
    let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
    let items = iterable.items()?;
    // Ruby returns an array of one without asking the lambda.
    let lambda =
        lambda.filter(|_| items.len() > 1 || !matches!(iterable.0, Value::Array(_) | Value::Str(_) | Value::Bytes(_)));
    let walk = items.iter().try_for_each(|item| {
        if seen.insert(identity(host, item, lambda)?) {
            distinct.push(item.clone());
        }
        Ok(())
    });
    until_break_in_range(iterable.0, walk)?;
    Ok(like_source(iterable.0, distinct))
}

fn identity(host: &mut dyn Host, item: &Value, lambda: Option<Lambda<1>>) -> Result<Value> {
    super::flow::finish(host, item.clone(), lambda)
}

/// The items as an array, or as a string if they are the characters of one.
pub fn like_source(source: &Value, items: Vec<Value>) -> Value {
    match source {
        Value::Str(_) | Value::Bytes(_) => {
            ruby::string_like(source, &items.iter().map(Value::to_s).collect::<String>())
        }
        _ => items.into(),
    }
}
