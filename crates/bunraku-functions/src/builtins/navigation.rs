//! Functions that reach into nested data.

use super::Overloads;
use crate::{Host, Lambda, builtin};
use bunraku_value::text::split_dotted;
use bunraku_value::{Error, Map, Object, Result, Type, Value};

pub const OVERLOADS: Overloads = &[DIG, GET];

#[builtin]
fn dig(#[ty("Optional[Collection]")] data: &Value, keys: &[Value]) -> Result<Value> {
    follow(data, keys).cloned().map_err(|obstacle| Error::failed(obstacle.message()))
}

#[builtin]
fn get(
    host: &mut dyn Host,
    value: &Value,
    dotted_string: &str,
    default_value: Option<&Value>,
    lambda: Option<Lambda<1>>,
) -> Result<Value> {
    navigate(host, value, dotted_string, default_value.unwrap_or(&Value::Undef), lambda.is_some())
}

/// Follows a path such as `a.0."b.c"`, as `get` and `getvar` do. With `has_lambda`, the host's lambda is given an
/// `Error` for a step that cannot be taken.
pub fn navigate(host: &mut dyn Host, value: &Value, path: &str, default: &Value, has_lambda: bool) -> Result<Value> {
    if value.is_undef() || path.is_empty() {
        return Ok(if value.is_undef() { default } else { value }.clone());
    }
    let keys = split_dotted(path).ok_or_else(|| Error::failed("Syntax error in dotted-navigation string"))?;
    match follow(value, &keys) {
        Ok(Value::Undef) => Ok(default.clone()),
        Ok(found) => Ok(found.clone()),
        Err(obstacle) if has_lambda && !obstacle.path.is_empty() => host.call_lambda(&[obstacle.to_value()?]),
        Err(obstacle) => Err(Error::failed(obstacle.message())),
    }
}

/// A step that cannot be taken.
struct Obstacle<'a> {
    path: &'a [Value],
    /// An array's index that is no integer, or else a value that is no collection.
    culprit: &'a Value,
    is_index: bool,
}

fn follow<'a>(mut value: &'a Value, keys: &'a [Value]) -> Result<&'a Value, Obstacle<'a>> {
    for (depth, key) in keys.iter().enumerate() {
        let found = match (value, key) {
            (Value::Undef, _) | (_, Value::Undef) => None,
            (Value::Hash(entries), _) => entries.get(key),
            (Value::Array(items), Value::Int(index)) => {
                let from_start = if *index < 0 { index + items.len() as i64 } else { *index };
                usize::try_from(from_start).ok().and_then(|index| items.get(index))
            }
            (Value::Array(_), _) => return Err(Obstacle { path: &keys[..=depth], culprit: key, is_index: true }),
            _ => return Err(Obstacle { path: &keys[..depth], culprit: value, is_index: false }),
        };
        value = found.unwrap_or(&Value::Undef);
    }
    Ok(value)
}

impl Obstacle<'_> {
    fn message(&self) -> String {
        let problem = if self.is_index { "requires an Integer index" } else { "does not contain a Collection" };
        let (path, actual) = (Value::from(self.path.to_vec()).inspect(), Type::of_reduced(self.culprit));
        format!("The given data {problem} at {path}, got '{actual}'")
    }

    fn to_value(&self) -> Result<Value> {
        let (detail, code) = if self.is_index {
            ("index_type", "EXPECTED_INTEGER_INDEX")
        } else {
            ("value_type", "EXPECTED_COLLECTION")
        };
        let details = Map::from_iter([
            ("walked_path".into(), self.path.to_vec().into()),
            (detail.into(), Value::Type(Type::of_reduced(self.culprit))),
        ]);
        Object::error(self.message(), "SLICE_ERROR", details, code)
    }
}
