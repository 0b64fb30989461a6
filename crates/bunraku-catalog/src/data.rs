//! Values as a catalog file holds them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bunraku_value::Value;
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// JSON's values. Rich data is a `Map` in Puppet's `__ptype` form. `==` is exact: the order of keys counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    /// The digits of an integer beyond 64 bits.
    BigInt(EcoString),
    Float(f64),
    Str(EcoString),
    /// A string that is not UTF-8. Build it with `from_bytes`, so that one text has one form.
    Bytes(Vec<u8>),
    Array(Vec<Data>),
    Map(Map),
}

impl Data {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => text.into(),
            Err(error) => Data::Bytes(error.into_bytes()),
        }
    }

    /// `{"__ptype": kind, "__pvalue": value}`.
    pub fn rich(kind: &str, value: Data) -> Self {
        Data::Map(Map(vec![("__ptype".into(), kind.into()), ("__pvalue".into(), value)]))
    }

    pub fn binary(bytes: &[u8]) -> Self {
        Data::rich("Binary", BASE64_STANDARD.encode(bytes).into())
    }

    /// The name of a rich value's type, such as `Sensitive` or `Deferred`.
    pub fn rich_type(&self) -> Option<&str> {
        self.get("__ptype")?.as_str()
    }

    /// What a rich value of the type `kind` wraps.
    pub fn rich_value(&self, kind: &str) -> Option<&Data> {
        self.get("__pvalue").filter(|_| self.rich_type() == Some(kind))
    }

    /// The value without any `Sensitive` wrapper at its top.
    pub fn unwrapped(&self) -> &Data {
        self.rich_value("Sensitive").map_or(self, Data::unwrapped)
    }

    /// Whether the value holds, at any depth, a call that only the agent can resolve.
    pub fn is_deferred(&self) -> bool {
        match self {
            Data::Array(items) => items.iter().any(Data::is_deferred),
            Data::Map(entries) => self.rich_type() == Some("Deferred") || entries.values().any(Data::is_deferred),
            _ => false,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Data::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The bytes of a string, UTF-8 or not, or of a `Binary`.
    pub fn as_bytes(&self) -> Option<Cow<'_, [u8]>> {
        match self {
            Data::Str(text) => Some(text.as_bytes().into()),
            Data::Bytes(bytes) => Some(bytes.into()),
            _ => BASE64_STANDARD.decode(self.rich_value("Binary")?.as_str()?.replace('\n', "")).ok().map(Cow::Owned),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Data::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Data]> {
        match self {
            Data::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Data::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Data> {
        self.as_map()?.get(key)
    }

    /// A string, number or boolean as Ruby's `to_s` gives it.
    pub fn scalar_text(&self) -> Option<Cow<'_, str>> {
        match self {
            Data::Str(text) | Data::BigInt(text) => Some(text.as_str().into()),
            Data::Bool(flag) => Some(if *flag { "true" } else { "false" }.into()),
            Data::Int(number) => Some(number.to_string().into()),
            Data::Float(number) => Some(bunraku_value::text::float_to_s(*number).into()),
            _ => None,
        }
    }

    /// The value itself, or for an array its items at any depth. Nulls are left out.
    pub fn flattened(&self) -> impl Iterator<Item = &Data> {
        let mut current = std::slice::from_ref(self).iter();
        let mut suspended = Vec::new();
        std::iter::from_fn(move || {
            loop {
                match current.next() {
                    Some(Data::Null) => {}
                    Some(Data::Array(items)) if current.len() == 0 => current = items.iter(),
                    Some(Data::Array(items)) => suspended.push(std::mem::replace(&mut current, items.iter())),
                    Some(item) => return Some(item),
                    None => current = suspended.pop()?,
                }
            }
        })
    }

    /// A value of the language, with text in place of each key and of each other value that JSON cannot hold.
    pub fn from_value(value: &Value, key_text: fn(&Value) -> String, text: fn(&Value) -> String) -> Self {
        let convert = |inner| Data::from_value(inner, key_text, text);
        match value {
            Value::Undef => Data::Null,
            Value::Bool(flag) => Data::Bool(*flag),
            Value::Int(number) => Data::Int(*number),
            Value::Float(number) => Data::Float(*number),
            Value::Str(string) => Data::Str(string.clone()),
            Value::Array(items) => Data::Array(items.iter().map(convert).collect()),
            Value::Hash(entries) => Data::Map(crate::json::distinct(
                entries.iter().map(|(key, item)| (key_text(key).into(), convert(item))).collect(),
            )),
            other => text(other).into(),
        }
    }

    /// As a value of the language, with rich data still in its `__ptype` form.
    pub fn to_value(&self) -> Value {
        match self {
            Data::Null => Value::Undef,
            Data::Bool(flag) => Value::Bool(*flag),
            Data::Int(number) => Value::Int(*number),
            Data::Float(number) => Value::Float(*number),
            Data::Str(text) | Data::BigInt(text) => Value::Str(text.clone()),
            Data::Bytes(bytes) => Value::Bytes(bytes.as_slice().into()),
            Data::Array(items) => items.iter().map(Data::to_value).collect::<Vec<_>>().into(),
            Data::Map(entries) => {
                let entries = entries.iter().map(|(key, item)| (key.clone().into(), item.to_value()));
                entries.collect::<bunraku_value::Map>().into()
            }
        }
    }

    /// The strings among `flattened`.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.flattened().filter_map(Data::as_str)
    }
}

macro_rules! data_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Data {
            fn from(source: $source) -> Self {
                Data::$variant(source.into())
            }
        }
    )*};
}

data_from! { bool => Bool, i64 => Int, f64 => Float, &str => Str, String => Str, EcoString => Str, Vec<Data> => Array, Map => Map }

/// Entries in insertion order. Searched linearly, as most hold a handful. Keys are distinct.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Map(pub Vec<(EcoString, Data)>);

impl Map {
    pub fn get(&self, key: &str) -> Option<&Data> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Data> {
        self.0.iter_mut().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// Replaces the value in place, or appends the entry.
    pub fn insert(&mut self, key: impl Into<EcoString>, value: impl Into<Data>) {
        let key = key.into();
        match self.get_mut(&key) {
            Some(slot) => *slot = value.into(),
            None => self.0.push((key, value.into())),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Data> {
        let position = self.0.iter().position(|(name, _)| name == key)?;
        Some(self.0.remove(position).1)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&EcoString, &Data)> + Clone {
        self.0.iter().map(|(key, value)| (key, value))
    }

    pub fn keys(&self) -> impl ExactSizeIterator<Item = &EcoString> + Clone {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Data> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K: Into<EcoString>> FromIterator<(K, Data)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Data)>>(entries: I) -> Self {
        Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}
