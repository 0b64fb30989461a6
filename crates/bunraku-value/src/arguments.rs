//! Reads the arguments of a value's `new`.

use crate::{Error, Map, Value};

/// The values under `keys`, if the hash has no other key. Undef is a value like any other.
pub(crate) fn fields<'a, const N: usize>(hash: &'a Map, keys: [&str; N]) -> Option<[Option<&'a Value>; N]> {
    let found = keys.map(|key| hash.get(key));
    (found.iter().flatten().count() == hash.len()).then_some(found)
}

/// The arguments by position, if there are no more than `N`.
pub(crate) fn positions<const N: usize>(args: &[Value]) -> Option<[Option<&Value>; N]> {
    (args.len() <= N).then(|| std::array::from_fn(|index| args.get(index)))
}

/// Reads an argument that may be absent; `None` if it is there and `read` rejects it.
pub(crate) fn optional<'a, T>(arg: Option<&'a Value>, read: impl FnOnce(&'a Value) -> Option<T>) -> Option<Option<T>> {
    arg.map_or(Some(None), |value| read(value).map(Some))
}

pub(crate) fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub(crate) fn integer(value: &Value) -> Option<i64> {
    if let Value::Int(number) = value { Some(*number) } else { None }
}

pub(crate) fn boolean(value: &Value) -> Option<bool> {
    if let Value::Bool(flag) = value { Some(*flag) } else { None }
}

pub(crate) fn mismatch(type_name: &str, signatures: &[&str]) -> Error {
    Error::failed(format!(
        "The function '{type_name}.new' was called with arguments it does not accept. It expects one of:\n  ({})",
        signatures.join(")\n  (")
    ))
}
