//! Iteration over values, and the `Iterator` value.

use crate::types::Bounds;
use crate::{Error, Kind, Result, Size, Type, Value, bail, limits, ops};
use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};

/// The value of `reverse_each`, `step` or `tree_each` without a block.
#[derive(Debug)]
pub struct Sequence {
    source: Value,
    items: Vec<Value>,
    used: AtomicBool,
}

impl Sequence {
    /// `items`, which were taken from `source`; that decides the element type.
    pub fn new(source: Value, items: Vec<Value>) -> Sequence {
        Sequence { source, items, used: AtomicBool::new(false) }
    }

    /// Some functions leave Puppet's iterator exhausted and others do not, so it may serve only one.
    pub fn use_once(&self) -> Result<()> {
        let was_used = self.used.swap(true, Ordering::Relaxed);
        if was_used { Err(Error::unsupported("Iterating twice over the same Iterator")) } else { Ok(()) }
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn source(&self) -> &Value {
        &self.source
    }

    /// Whether it counts; Puppet then narrows the type to the numbers that the steps reach.
    fn is_range(&self) -> bool {
        match &self.source {
            Value::Type(ty) => matches!(ty.resolved().kind(), Kind::Integer(_)),
            Value::Iterator(inner) => inner.is_range(),
            other => matches!(other, Value::Int(_)),
        }
    }

    pub(crate) fn element_type(&self) -> Option<Type> {
        match &self.source {
            Value::Str(_) | Value::Bytes(_) => Some(Kind::String(Some(Size::of(1))).into()),
            Value::Array(items) if items.is_empty() => Some(Type::unit()),
            Value::Hash(entries) if entries.is_empty() => {
                Some(Kind::Tuple(vec![Type::unit(); 2], Some(Size::of(2))).into())
            }
            Value::Array(items) => Some(Type::variant(items.iter().map(Type::of))),
            Value::Hash(entries) => {
                let pair =
                    vec![Type::variant(entries.keys().map(Type::of)), Type::variant(entries.values().map(Type::of))];
                Some(Kind::Tuple(pair, Some(Size::of(2))).into())
            }
            Value::Int(0) => Some(Type::unit()),
            Value::Int(_) | Value::Type(_) | Value::Iterator(_) if self.is_range() => {
                let ends = self.items.first().into_iter().chain(self.items.last());
                ends.map(Type::of).reduce(|first, last| first.common(&last))
            }
            Value::Type(ty) => Some(ty.resolved().clone()),
            Value::Iterator(inner) => inner.element_type(),
            _ => None,
        }
    }
}

/// An iterator equals only itself.
impl PartialEq for Sequence {
    fn eq(&self, other: &Sequence) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Display for Sequence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element_type() {
            Some(element) => write!(f, "Iterator[{}]-Value", element.generalize()),
            None => f.write_str("Iterator-Value"),
        }
    }
}

impl Value {
    /// Whether the value is an instance of `Iterable`.
    pub fn is_iterable(&self) -> bool {
        match self {
            Value::Str(_) | Value::Bytes(_) | Value::Array(_) | Value::Hash(_) | Value::Iterator(_) => true,
            Value::Int(count) => *count >= 0,
            Value::Type(ty) => {
                matches!(ty.resolved().kind(), Kind::Enum { .. } | Kind::Integer(Bounds { min: Some(_), max: Some(_) }))
            }
            _ => false,
        }
    }

    /// What `each` visits, a hash's entries as pairs. Fails on a value that is not `Iterable`.
    pub fn items(&self) -> Result<Cow<'_, [Value]>> {
        Ok(match (self, self.as_type().map(|ty| ty.resolved().kind())) {
            (Value::Array(items), _) => items.as_slice().into(),
            (Value::Iterator(sequence), _) => sequence.items().into(),
            (Value::Hash(entries), _) => {
                entries.iter().map(|(key, value)| vec![key.clone(), value.clone()].into()).collect()
            }
            (Value::Str(text), _) => {
                make_room(text.chars().count())?;
                text.chars().map(|character| Value::Str(character.into())).collect()
            }
            (Value::Bytes(bytes), _) => {
                make_room(bytes.len())?;
                bytes.iter().map(|byte| Value::Bytes([*byte].into())).collect()
            }
            (Value::Int(count @ 0..), _) => range(0, count - 1)?.into(),
            (_, Some(Kind::Integer(Bounds { min: Some(min), max: Some(max) }))) => range(*min, *max)?.into(),
            (_, Some(Kind::Enum { values, .. })) => values.iter().cloned().map(Value::Str).collect(),
            _ => bail!("Cannot iterate over {}", ops::label(self)),
        })
    }
}

fn range(first: i64, last: i64) -> Result<Vec<Value>> {
    make_room(u128::from(last.abs_diff(first)) + 1)?;
    Ok((first..=last).map(Value::Int).collect())
}

fn make_room(items: impl TryInto<usize>) -> Result<()> {
    limits::count_bytes(limits::check_items(items)? * size_of::<Value>())
}
