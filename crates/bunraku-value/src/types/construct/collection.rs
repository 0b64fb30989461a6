//! `Array` and `Hash` from other values.

use crate::{Error, Map, Result, Type, Value, bail, constant_type, limits, ops};
use std::sync::Arc;

/// A tree is built by recursion over each path.
const MAX_TREE_DEPTH: usize = 512;

pub(super) fn array(from: &Value, wrap: bool) -> Result<Value> {
    Ok(match from {
        Value::Array(_) => from.clone(),
        _ if wrap => vec![from.clone()].into(),
        Value::Binary(bytes) => bytes.iter().map(|byte| Value::Int((*byte).into())).collect::<Vec<_>>().into(),
        _ => from.items()?.into_owned().into(),
    })
}

/// `option` is `tree` or `hash_tree`.
pub(super) fn hash(from: &Value, option: Option<&str>) -> Result<Value> {
    if let Value::Hash(_) = from {
        return Ok(from.clone());
    }
    if !from.is_iterable() {
        bail!("Value of type {} cannot be converted to Hash", Type::of_generalized(from));
    }
    let items = from.items()?;
    let pairs: Option<Vec<&[Value; 2]>> = items.iter().map(|item| item.as_array()?.try_into().ok()).collect();
    let entries = |pairs: Vec<&[Value; 2]>| {
        pairs.into_iter().map(|[key, value]| (key.clone(), value.clone())).collect::<Map>().into()
    };
    match (pairs, option, items.as_chunks()) {
        (Some(pairs), Some(option), _) => tree(&pairs, option == "hash_tree"),
        (Some(pairs), None, _) if from.as_array().is_some() => Ok(entries(pairs)),
        // Ruby reads a lone argument as the pairs or the hash itself.
        (_, _, ([], [only])) if from.as_array().is_none() && is_hash_or_pairs(only) => hash(only, None),
        (_, _, (pairs, [])) => Ok(entries(pairs.iter().collect())),
        _ => bail!("odd number of arguments for Hash"),
    }
}

fn is_hash_or_pairs(value: &Value) -> bool {
    constant_type!("Variant[Hash, Array[Array[Any, 2, 2]]]").is_instance(value)
}

/// From the paths and values that `tree_each` yields.
fn tree(pairs: &[&[Value; 2]], arrays_as_hashes: bool) -> Result<Value> {
    let mut root = Value::from(Map::default());
    for [path, value] in pairs {
        match (path.as_array().unwrap_or_default(), value) {
            ([], Value::Array(items)) => (0..)
                .zip(items.iter())
                .try_for_each(|(index, item)| put(&mut root, &[Value::Int(index)], item.clone()))?,
            ([], Value::Hash(entries)) => {
                entries.iter().try_for_each(|(key, item)| put(&mut root, std::slice::from_ref(key), item.clone()))?;
            }
            ([], other) => bail!("The root of a tree must be an Array or a Hash, got {}", Type::of_generalized(other)),
            (path, _) if path.len() > MAX_TREE_DEPTH => {
                return Err(Error::unsupported(format!("A tree over {MAX_TREE_DEPTH} deep")));
            }
            (path, _) => put(&mut root, path, if arrays_as_hashes { by_index(value) } else { value.clone() })?,
        }
    }
    Ok(root)
}

fn put(place: &mut Value, path: &[Value], value: Value) -> Result<()> {
    let Some((key, rest)) = path.split_first() else {
        *place = value;
        return Ok(());
    };
    let inner = match (place, key) {
        (Value::Hash(entries), _) => Arc::make_mut(entries).entry(key.clone()).or_insert_with(|| Map::default().into()),
        (Value::Array(items), Value::Int(index)) => {
            let items = Arc::make_mut(items);
            let position = if *index < 0 { index + items.len() as i64 } else { *index };
            let Ok(position) = usize::try_from(position) else { bail!("index {index} too small for array") };
            if position >= items.len() {
                items.resize(limits::check_items(position as u128 + 1)?, Value::Undef);
            }
            &mut items[position]
        }
        (other, _) => bail!("The path of a tree leads by '{key}' into {}", ops::label(other)),
    };
    put(inner, rest, value)
}

fn by_index(value: &Value) -> Value {
    match value {
        Value::Array(items) => (0..).map(Value::Int).zip(items.iter().map(by_index)).collect::<Map>().into(),
        other => other.clone(),
    }
}
