//! Functions that run a lambda for each item.

use super::Overloads;
use crate::{AnyLambda, Host, Iterable, Lambda, Visitor, builtin};
use bunraku_value::{Error, ErrorKind, Kind, Map, Result, Sequence, Value, bail};
use std::sync::Arc;

pub const OVERLOADS: Overloads =
    &[EACH, MAP, FILTER, ALL, ANY, INDEX_BY, GROUP_BY, PARTITION, REDUCE, REDUCE_FROM, REVERSE_EACH, STEP, SLICE];

/// The most arguments that `slice` pads a lambda's call to.
const MAX_SPREAD: i64 = 100_000;

/// One item of an iterable. A hash's item is the pair of its key and its value.
struct Item<'a> {
    index: usize,
    key: Option<&'a Value>,
    value: &'a Value,
}

impl Item<'_> {
    fn key(&self) -> Value {
        self.key.cloned().unwrap_or(Value::Int(self.index as i64))
    }

    fn whole(&self) -> Value {
        self.key.map_or_else(|| self.value.clone(), |key| vec![key.clone(), self.value.clone()].into())
    }
}

impl Visitor {
    fn call(self, host: &mut dyn Host, item: &Item) -> Result<Value> {
        if self.takes_key {
            host.call_lambda(&[item.key(), item.value.clone()])
        } else {
            host.call_lambda(&[item.whole()])
        }
    }
}

/// Visits the items until `visit` finds something.
fn find_map<T>(iterable: &Value, mut visit: impl FnMut(&Item) -> Result<Option<T>>) -> Result<Option<T>> {
    let mut visit = |index, key, value| visit(&Item { index, key, value }).transpose();
    let items;
    let found = match iterable {
        Value::Hash(entries) => {
            entries.iter().enumerate().find_map(|(index, (key, value))| visit(index, Some(key), value))
        }
        _ => {
            items = Iterable(iterable).items()?;
            items.iter().enumerate().find_map(|(index, value)| visit(index, None, value))
        }
    };
    found.transpose()
}

fn for_each(iterable: &Value, mut visit: impl FnMut(&Item) -> Result<()>) -> Result<()> {
    find_map(iterable, |item| visit(item).map(|()| None::<()>)).map(drop)
}

/// Ends a `break()` here. Where a function does not, it ends the iteration around that function.
pub fn until_break<T: Default>(result: Result<T>) -> Result<T> {
    result.or_else(|error| if error.kind == ErrorKind::Break { Ok(T::default()) } else { Err(error) })
}

/// The first item for which the lambda's answer is `wanted`.
fn search(iterable: &Value, wanted: bool, mut ask: impl FnMut(&Item) -> Result<Value>) -> Result<Option<Value>> {
    let found = find_map(iterable, |item| Ok((ask(item)?.is_truthy() == wanted).then(|| item.key())));
    until_break_in_range(iterable, found)
}

/// Puppet's iterator over integers ends a `break()` itself, whatever function uses it.
pub fn until_break_in_range<T: Default>(iterable: &Value, result: Result<T>) -> Result<T> {
    let is_integer_type = iterable.as_type().is_some_and(|ty| matches!(ty.resolved().kind(), Kind::Integer(_)));
    if is_integer_type || matches!(iterable, Value::Int(_)) { until_break(result) } else { result }
}

#[builtin]
fn each(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<Value> {
    until_break(for_each(enumerable.0, |item| lambda.call(host, item).map(drop)))?;
    Ok(enumerable.0.clone())
}

#[builtin]
fn map(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<Vec<Value>> {
    let mut mapped = Vec::new();
    until_break(for_each(enumerable.0, |item| lambda.call(host, item).map(|value| mapped.push(value))))?;
    Ok(mapped)
}

#[builtin]
fn filter(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<Value> {
    let (mut entries, mut items) = (Map::default(), Vec::new());
    let walk = for_each(enumerable.0, |item| {
        if lambda.call(host, item)?.is_truthy() {
            match item.key {
                Some(key) => _ = entries.insert(key.clone(), item.value.clone()),
                None => items.push(item.value.clone()),
            }
        }
        Ok(())
    });
    match enumerable.0 {
        Value::Hash(_) => walk.map(|()| entries.into()),
        _ => until_break(walk).map(|()| items.into()),
    }
}

#[builtin]
fn all(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<bool> {
    Ok(search(enumerable.0, false, |item| lambda.call(host, item))?.is_none())
}

#[builtin]
fn any(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<bool> {
    Ok(search(enumerable.0, true, |item| lambda.call(host, item))?.is_some())
}

/// Unlike the others, gives a lambda with one parameter only the values of a hash.
#[builtin(name = "index")]
fn index_by(host: &mut dyn Host, enumerable: Iterable, lambda: Visitor) -> Result<Option<Value>> {
    search(enumerable.0, true, |item| {
        if lambda.takes_key { lambda.call(host, item) } else { host.call_lambda(std::slice::from_ref(item.value)) }
    })
}

/// The items by the lambda's answer. Here a lambda that can take one argument or two gets one.
fn groups(host: &mut dyn Host, collection: &Value, lambda: AnyLambda) -> Result<Vec<(Value, Value)>> {
    if !lambda.0.admits(1) && !lambda.0.admits(2) {
        bail!("block expects between 1 and 2 arguments");
    }
    let (visitor, mut answers) = (Visitor { takes_key: !lambda.0.admits(1) }, Vec::new());
    for_each(collection, |item| visitor.call(host, item).map(|answer| answers.push((answer, item.whole()))))?;
    Ok(answers)
}

#[builtin]
fn group_by(host: &mut dyn Host, #[ty("Collection")] collection: &Value, lambda: AnyLambda) -> Result<Map> {
    let mut grouped = Map::default();
    for (answer, item) in groups(host, collection, lambda)? {
        append(&mut grouped, answer, item);
    }
    Ok(grouped)
}

/// Adds `item` to the array under `key`.
pub fn append(groups: &mut Map, key: Value, item: Value) {
    if let Value::Array(group) = groups.entry(key).or_insert_with(|| Vec::new().into()) {
        Arc::make_mut(group).push(item);
    }
}

#[builtin]
fn partition(host: &mut dyn Host, #[ty("Collection")] collection: &Value, lambda: AnyLambda) -> Result<Vec<Value>> {
    let (mut chosen, mut rest) = (Vec::new(), Vec::new());
    for (answer, item) in groups(host, collection, lambda)? {
        if answer.is_truthy() { &mut chosen } else { &mut rest }.push(item);
    }
    Ok(vec![chosen.into(), rest.into()])
}

#[builtin]
fn reduce(host: &mut dyn Host, enumerable: Iterable, lambda: Lambda<2>) -> Result<Value> {
    enumerable.items()?.split_first().map_or(Ok(Value::Undef), |(first, rest)| fold(host, rest, first, lambda))
}

#[builtin(name = "reduce")]
fn reduce_from(host: &mut dyn Host, enumerable: Iterable, memo: &Value, lambda: Lambda<2>) -> Result<Value> {
    fold(host, &enumerable.items()?, memo, lambda)
}

fn fold(host: &mut dyn Host, items: &[Value], start: &Value, lambda: Lambda<2>) -> Result<Value> {
    let mut memo = start.clone();
    let step = |item: &Value| lambda.call(host, [memo.clone(), item.clone()]).map(|result| memo = result);
    until_break(items.iter().try_for_each(step))?;
    Ok(memo)
}

#[builtin]
fn reverse_each(host: &mut dyn Host, iterable: Iterable, lambda: Option<Lambda<1>>) -> Result<Value> {
    visit_or_keep(host, iterable, iterable.items()?.iter().rev().cloned(), lambda)
}

#[builtin]
fn step(
    host: &mut dyn Host,
    iterable: Iterable,
    #[ty("Integer[1]")] step: i64,
    lambda: Option<Lambda<1>>,
) -> Result<Value> {
    if step == 1 && lambda.is_none() && matches!(iterable.0, Value::Hash(_)) {
        return Err(Error::unsupported("An iterator that steps through a hash by 1, and so still acts as a hash"));
    }
    visit_or_keep(host, iterable, iterable.items()?.iter().step_by(step as usize).cloned(), lambda)
}

/// Gives the items to the lambda, or without one returns them as an iterator.
fn visit_or_keep(
    host: &mut dyn Host,
    source: Iterable,
    mut items: impl Iterator<Item = Value>,
    lambda: Option<Lambda<1>>,
) -> Result<Value> {
    let Some(lambda) = lambda else {
        return Ok(Value::Iterator(Arc::new(Sequence::new(source.0.clone(), items.collect()))));
    };
    until_break(items.try_for_each(|item| lambda.call(host, [item]).map(drop)))?;
    Ok(Value::Undef)
}

#[builtin]
fn slice(
    host: &mut dyn Host,
    enumerable: Iterable,
    #[ty("Integer[1]")] slice_size: i64,
    lambda: Option<AnyLambda>,
) -> Result<Value> {
    let items = enumerable.items()?;
    // Puppet's iterator over integers reports one item too few, and Ruby makes no slice longer than that.
    let is_range = matches!((enumerable.0, &*items), (Value::Int(_) | Value::Type(_), [Value::Int(_), _, ..]));
    let longest = if is_range { items.len() - 1 } else { usize::MAX };
    let mut slices = items.chunks(longest.min(slice_size as usize)).map(<[Value]>::to_vec);
    let Some(AnyLambda(count)) = lambda else { return Ok(slices.map(Value::from).collect::<Vec<_>>().into()) };
    let parameters = count.min.filter(|_| count.min == count.max).unwrap_or(slice_size);
    if parameters != 1 && parameters != slice_size {
        bail!(
            "slice(): block must define one parameter, or the same number of parameters as the given size of the slice \
             ({slice_size}). Block has {parameters}"
        );
    }
    if parameters > MAX_SPREAD {
        return Err(Error::unsupported(format!("slice() into more than {MAX_SPREAD} parameters")));
    }
    let filler = if let Value::Hash(_) = enumerable.0 { Vec::new().into() } else { Value::Undef };
    until_break(slices.try_for_each(|mut slice| {
        if parameters == 1 {
            slice = vec![slice.into()];
        }
        slice.resize(parameters as usize, filler.clone());
        host.call_lambda(&slice).map(drop)
    }))?;
    Ok(enumerable.0.clone())
}
