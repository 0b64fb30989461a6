//! The `[]` operator.

use super::not_applicable;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::{Expr, ExprKind};
use bunraku_value::text::{concat, reference_name};
use bunraku_value::types::ResourceName;
use bunraku_value::{EcoString, Kind, Map, Result, Type, Value, bail, ops};
use std::ops::Range;
use std::sync::Arc;

impl Vm<'_> {
    pub(super) fn eval_access(&mut self, base: &Expr, key_exprs: &[Expr]) -> Result<Value> {
        if let Some(entry) = self.peek_entry(base, key_exprs) {
            return Ok(entry.clone());
        }
        let subject = self.eval(base)?;
        if let (Value::Hash(entries), [key]) = (&subject, key_exprs) {
            return Ok(entries.get(&self.eval(key)?).cloned().unwrap_or_default());
        }
        let keys = key_exprs.iter().map(|key| self.eval(key)).collect::<Result<Vec<_>>>()?;
        let accessed = match &subject {
            Value::Hash(entries) => values_at(entries, &keys).and_then(|values| self.admitted(values)),
            Value::Array(items) => {
                let span = key_exprs.first().map_or(base.span, |key| key.span);
                let keys =
                    flattened(&keys).into_iter().map(|key| self.as_number(key, span)).collect::<Result<Vec<_>>>()?;
                slice_array(items, &keys)
            }
            Value::Str(text) => slice_string(text, &flattened(&keys)),
            Value::Type(of) => match of.kind() {
                Kind::Resource(name) => self.access_resource(name, &keys),
                Kind::Class(name) => self.access_class(name.as_deref(), &keys),
                _ => of.parameterize(&keys).and_then(|ty| self.admitted(ty.into())),
            },
            Value::Bytes(bytes) => slice_bytes(bytes, &flattened(&keys)).map(Value::Bytes),
            Value::Binary(bytes) => slice_bytes(bytes, &flattened(&keys)).map(Value::Binary),
            other => not_applicable("[]", other).map_err(|error| self.at(error, base.span)),
        };
        accessed.map_err(|error| self.at(error, key_exprs.first().unwrap_or(base).span))
    }

    /// The value of a variable or of an entry in its hashes, where reading it takes nothing but a look.
    #[inline]
    pub(super) fn peek(&self, expr: &Expr) -> Option<&Value> {
        match &expr.kind {
            ExprKind::Variable(name) => self.peek_variable(name),
            ExprKind::Access(base, keys) => self.peek_entry(base, keys),
            _ => None,
        }
    }

    fn peek_entry(&self, base: &Expr, keys: &[Expr]) -> Option<&Value> {
        let [key] = keys else { return None };
        let entry = match &key.kind {
            ExprKind::Str(key) => self.peek(base)?.as_hash()?.get(key.as_str()),
            ExprKind::Variable(name) => self.peek(base)?.as_hash()?.get(self.peek_variable(name)?),
            _ => return None,
        };
        Some(entry.unwrap_or(&Value::Undef))
    }

    fn access_resource(&mut self, name: &ResourceName, keys: &[Value]) -> Result<Value> {
        let (type_name, keys) = match (&name.type_name, keys) {
            (_, []) => bail!("A resource reference takes at least one title"),
            (Some(type_name), keys) => (type_name.clone(), keys),
            (None, [Value::Type(of)]) if matches!(of.kind(), Kind::Resource(_)) => return Ok(keys[0].clone()),
            (None, [first, keys @ ..]) => (resource_type_name(first)?, keys),
        };
        if keys.is_empty() {
            return Ok(Value::Type(Type::resource(type_name, None)));
        }
        map_keys(keys, |key| match (&name.title, key) {
            (Some(title), key) => self.read_attribute(&type_name, title, key),
            (None, Value::Str(title)) => Ok(Value::Type(Type::resource(type_name.clone(), Some(title.clone())))),
            (None, other) => bail!(
                "Error creating type specialization of {type_name}, Cannot use {} where a resource title String is expected",
                ops::label(other)
            ),
        })
    }

    fn access_class(&mut self, class_name: Option<&str>, keys: &[Value]) -> Result<Value> {
        if keys.is_empty() {
            bail!("A class reference takes at least one name");
        }
        map_keys(keys, |key| match (class_name, key) {
            (Some(class_name), key) => self.read_attribute("Class", class_name, key),
            (None, Value::Str(written)) => {
                let name = concat([&written.strip_prefix("::").unwrap_or(written).to_lowercase()]);
                if !is_name(&name, u8::is_ascii_lowercase) {
                    bail!("Illegal name. The given name '{written}' does not conform to the naming rule");
                }
                Ok(Value::Type(Type::class(name)))
            }
            (None, other) => bail!(
                "Illegal Class name in class reference. {} cannot be used where a String is expected",
                ops::label(other)
            ),
        })
    }

    fn read_attribute(&mut self, type_name: &str, title: &str, attribute: &Value) -> Result<Value> {
        let Some(id) = self.find_resource(type_name, title)? else {
            bail!("Resource not found: {type_name}['{title}']");
        };
        let resource = &self.resources[id];
        let Some(name) = attribute.as_str().filter(|name| resource.of.accepts(&Name::from(*name))) else {
            bail!("The resource {type_name}['{title}'] does not have a parameter called '{attribute}'");
        };
        let default = || self.scopes.defaults(resource.scope, &resource.type_name).find(|default| default.name == name);
        Ok(resource.get(name).or_else(|| default().map(|default| default.value())).unwrap_or_default())
    }
}

/// One result for one key, and an array for several keys or an array of them.
fn map_keys(keys: &[Value], mut access: impl FnMut(&Value) -> Result<Value>) -> Result<Value> {
    match keys {
        [Value::Undef] => Ok(Value::Undef),
        [key] if key.as_array().is_none() => access(key),
        keys => flattened(keys)
            .iter()
            .filter(|key| !key.is_undef())
            .map(access)
            .collect::<Result<Vec<_>>>()
            .map(Value::from),
    }
}

fn resource_type_name(key: &Value) -> Result<EcoString> {
    let name = match key {
        Value::Str(name) => reference_name(name),
        Value::Type(of) if let Kind::Resource(ResourceName { type_name: Some(name), .. }) = of.kind() => name.clone(),
        other => bail!("First argument to Resource[] must be a resource type or a String. Got {}.", ops::label(other)),
    };
    if !is_name(name.strip_prefix("::").unwrap_or(&name), u8::is_ascii_uppercase) {
        bail!("Illegal type reference. The given name '{name}' does not conform to the naming rule");
    }
    Ok(name)
}

fn is_name(name: &str, may_start: fn(&u8) -> bool) -> bool {
    name.split("::").all(|segment| {
        segment.as_bytes().first().is_some_and(may_start)
            && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

fn flattened(keys: &[Value]) -> Vec<Value> {
    let mut flat = Vec::with_capacity(keys.len());
    keys.iter().for_each(|key| key.flatten_into(&mut flat));
    flat
}

fn values_at(entries: &Map, keys: &[Value]) -> Result<Value> {
    if keys.is_empty() {
        bail!("Hash supports [] with one or more arguments. Got 0");
    }
    Ok(keys
        .iter()
        .filter_map(|key| entries.get(key))
        .filter(|value| !value.is_undef())
        .cloned()
        .collect::<Vec<_>>()
        .into())
}

fn slice_array(items: &[Value], keys: &[Value]) -> Result<Value> {
    match keys {
        [Value::Int(index)] => Ok(items[clamped_range(items.len(), *index, 1)].first().cloned().unwrap_or_default()),
        [Value::Int(start), Value::Int(count)] => Ok(items[clamped_range(items.len(), *start, *count)].to_vec().into()),
        [_] | [_, _] => bail!("An Array is indexed by Integer values"),
        _ => bail!("Array supports [] with one or two arguments. Got {}", keys.len()),
    }
}

fn slice_string(text: &str, keys: &[Value]) -> Result<Value> {
    let range = substring_range(text.chars().count(), keys)?;
    Ok(text.chars().skip(range.start).take(range.len()).collect::<String>().into())
}

fn slice_bytes(bytes: &[u8], keys: &[Value]) -> Result<Arc<[u8]>> {
    Ok(bytes[substring_range(bytes.len(), keys)?].into())
}

fn substring_range(length: usize, keys: &[Value]) -> Result<Range<usize>> {
    let index = |key: &Value| match ops::to_number(key) {
        Some(Value::Int(index)) => Ok(index),
        _ => {
            bail!("A substring operation does not accept {} as a character index. Expected an Integer", ops::label(key))
        }
    };
    let (start, count) = match keys {
        [start] => (index(start)?, 1),
        [start, count] => (index(start)?, index(count)?),
        _ => bail!("String supports [] with one or two arguments. Got {}", keys.len()),
    };
    Ok(clamped_range(length, start, count))
}

/// A negative start counts from the end; a negative count names the last position, counted from the end.
fn clamped_range(length: usize, start: i64, count: i64) -> Range<usize> {
    let (length, start, count) = (length as i128, i128::from(start), i128::from(count));
    let start = if start < 0 { length + start } else { start };
    let end = if count < 0 { length + count + 1 } else { start + count };
    let start = start.clamp(0, length);
    start as usize..end.clamp(start, length) as usize
}
