//! Values: immutable, cheap to clone, and safe to share between threads.

use crate::{Object, Reference, Regexp, SemVer, SemVerRange, Sequence, Timespan, Timestamp, Type, Uri};
use ecow::EcoString;
use std::hash::{BuildHasher, Hasher};
use std::sync::Arc;

/// Keeps insertion order, as Ruby's hashes do. Remove with `shift_remove`.
pub type Map = indexmap::IndexMap<Value, Value, rustc_hash::FxBuildHasher>;

/// The allocation stands for Ruby's object identity, which decides what a mutation in Ruby code reaches.
pub type Array = Arc<Vec<Value>>;
pub type Hash = Arc<Map>;

/// Rust's `==` is Ruby's `eql?`, the test for hash keys: case counts, and `1` differs from `1.0`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Undef,
    Default,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(EcoString),
    Array(Array),
    Hash(Hash),
    Sensitive(Arc<Value>),
    Binary(Arc<[u8]>),
    /// A Ruby string in the binary encoding: a `String` to the language, and a `Binary` in the catalog.
    Bytes(Arc<[u8]>),
    /// A Ruby symbol, from YAML or from Ruby code.
    Symbol(EcoString),
    Regexp(Regexp),
    Timestamp(Timestamp),
    Timespan(Timespan),
    SemVer(SemVer),
    SemVerRange(SemVerRange),
    Uri(Uri),
    Type(Type),
    Object(Arc<Object>),
    Iterator(Arc<Sequence>),
    Reference(Arc<Reference>),
}

const _: () = assert!(size_of::<Value>() <= 24);

impl Value {
    pub fn is_undef(&self) -> bool {
        matches!(self, Value::Undef)
    }

    pub fn is_truthy(&self) -> bool {
        !matches!(self, Value::Undef | Value::Bool(false))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_array(&self) -> Option<&[Value]> {
        match self {
            Value::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_hash(&self) -> Option<&Map> {
        match self {
            Value::Hash(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn as_type(&self) -> Option<&Type> {
        match self {
            Value::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The identity of an array or a hash.
    pub fn address(&self) -> Option<usize> {
        match self {
            Value::Array(items) => Some(Arc::as_ptr(items).addr()),
            Value::Hash(entries) => Some(Arc::as_ptr(entries).addr()),
            _ => None,
        }
    }

    /// How many places hold this very array or hash. Zero for any other value.
    pub fn holders(&self) -> usize {
        match self {
            Value::Array(items) => Arc::strong_count(items),
            Value::Hash(entries) => Arc::strong_count(entries),
            _ => 0,
        }
    }

    /// An array's items, or a hash's values.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        let entries = self.as_hash().map(Map::as_slice).unwrap_or_default();
        self.as_array().unwrap_or_default().iter().chain(entries.values())
    }

    /// Appends the value to `into`, or for an array its items at any depth.
    pub fn flatten_into(&self, into: &mut Vec<Value>) {
        match self {
            Value::Array(items) => items.iter().for_each(|item| item.flatten_into(into)),
            other => into.push(other.clone()),
        }
    }
}

impl Eq for Value {}

impl std::hash::Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            // Hashing as `str` does lets a map be searched by `&str`.
            Value::Str(text) | Value::Symbol(text) => text.as_str().hash(state),
            Value::Int(number) => number.hash(state),
            Value::Bool(flag) => flag.hash(state),
            Value::Array(items) => items.hash(state),
            // Equal hashes may differ in order.
            Value::Hash(entries) => {
                entries.iter().map(|entry| entries.hasher().hash_one(entry)).fold(0, u64::wrapping_add).hash(state);
            }
            Value::Type(ty) => ty.hash(state),
            Value::Reference(reference) => reference.hash(state),
            // Adding zero makes the two zeros one.
            Value::Float(number) => (number + 0.0).to_bits().hash(state),
            other => std::mem::discriminant(other).hash(state),
        }
    }
}

impl indexmap::Equivalent<Value> for str {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Value::$variant(source.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool, i64 => Int, f64 => Float, &str => Str, String => Str, EcoString => Str,
    Vec<Value> => Array, Array => Array, Map => Hash, Hash => Hash,
    Regexp => Regexp, Timestamp => Timestamp, Timespan => Timespan, SemVer => SemVer, SemVerRange => SemVerRange,
    Uri => Uri, Type => Type, Object => Object, Sequence => Iterator, Reference => Reference,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(source: Option<T>) -> Self {
        source.map_or(Value::Undef, Into::into)
    }
}
