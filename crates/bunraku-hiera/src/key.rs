//! Keys such as `ntp::servers.0` and `facts."a.b"`: a root, and the segments that dig into its value.

use bunraku_value::text::split_dotted;
use bunraku_value::{EcoString, Map, Result, Type, Value, bail};

pub const LOOKUP_OPTIONS: &str = "lookup_options";

/// How far a `data_dig` backend's answer may lie inside an array.
const MAX_INDEX: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Key {
    pub text: EcoString,
    pub root: EcoString,
    /// Strings and integers.
    pub segments: Vec<Value>,
}

impl Key {
    /// `None` for a syntax error.
    pub fn parse(text: EcoString) -> Option<Key> {
        if !text.bytes().any(|byte| matches!(byte, b'.' | b'"' | b'\'')) {
            return Some(Key::plain(text));
        }
        let mut segments = split_dotted(&text)?;
        let Value::Str(root) = segments.remove(0) else { return None };
        Some(Key { text, root, segments })
    }

    pub fn plain(text: EcoString) -> Key {
        Key { root: text.clone(), text, segments: Vec::new() }
    }

    pub fn module(&self) -> Option<&str> {
        let colon = self.root.as_bytes().windows(2).position(|pair| pair == b"::")?;
        self.root.get(..colon).filter(|name| !name.is_empty())
    }

    /// What the segments select of the root's value.
    pub fn dig<'v>(&self, mut value: &'v Value) -> Result<Option<&'v Value>> {
        for segment in &self.segments {
            let next = match (value, segment) {
                (Value::Undef, _) => None,
                (Value::Hash(entries), _) => entries.get(segment),
                (Value::Array(items), Value::Int(index)) => usize::try_from(*index).ok().and_then(|i| items.get(i)),
                _ => bail!(
                    "Data Provider type mismatch: Got {} when a hash-like object was expected to access value using \
                     '{}' from key '{}'",
                    Type::of_reduced(value).name(),
                    segment.to_s(),
                    self.text
                ),
            };
            let Some(next) = next else { return Ok(None) };
            value = next;
        }
        Ok(Some(value))
    }

    /// The smallest value from which `dig` gets `leaf`.
    pub fn bury(&self, leaf: Value) -> Result<Value> {
        self.segments.iter().rev().try_fold(leaf, |inner, segment| match segment {
            Value::Int(index) => match usize::try_from(*index) {
                Ok(index @ ..=MAX_INDEX) => {
                    Ok(std::iter::repeat_n(Value::Undef, index).chain([inner]).collect::<Vec<_>>().into())
                }
                _ => bail!("The index {index} in key '{}' is not between 0 and {MAX_INDEX}", self.text),
            },
            _ => Ok(Map::from_iter([(segment.clone(), inner)]).into()),
        })
    }
}
