//! `tree_each`.

use super::Overloads;
use super::iteration::until_break;
use crate::{Host, LazyType, Visitor, builtin};
use bunraku_value::{Error, Hash, Result, Sequence, Type, Value, bail, limits};
use std::collections::VecDeque;
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[TREE_EACH];

static CONTAINERS: LazyType = LazyType::new("Variant[Array, Hash, Object]");

/// A value, and the keys that lead to it from the root.
type Node = (Vec<Value>, Value);

#[builtin]
fn tree_each(
    host: &mut dyn Host,
    #[ty("Variant[Iterator, Array, Hash, Object]")] tree: &Value,
    #[ty(
        "Struct[{
        container_type => Optional[Type], order => Optional[Enum[depth_first, breadth_first]],
        include_root => Optional[Boolean], include_containers => Optional[Boolean],
        include_values => Optional[Boolean], include_refs => Optional[Boolean]
    }]"
    )]
    options: Option<&Hash>,
    lambda: Option<Visitor>,
) -> Result<Value> {
    let mut nodes = walk(tree, options)?.into_iter();
    let Some(lambda) = lambda else {
        let pairs = nodes.map(|(path, value)| vec![path.into(), value].into());
        return Ok(Value::Iterator(Arc::new(Sequence::new(Value::Type(Type::any()), pairs.collect()))));
    };
    until_break(nodes.try_for_each(|(path, value)| {
        if lambda.takes_key { host.call_lambda(&[path.into(), value]) } else { host.call_lambda(&[value]) }.map(drop)
    }))?;
    Ok(tree.clone())
}

fn walk(root: &Value, options: Option<&Hash>) -> Result<Vec<Node>> {
    let option = |name: &str| options.and_then(|options| options.get(name)).filter(|value| !value.is_undef());
    let includes = |name| option(name).is_none_or(Value::is_truthy);
    let containers = if let Some(Value::Type(ty)) = option("container_type") { ty } else { CONTAINERS.get() };
    if !CONTAINERS.get().is_assignable_from(containers) {
        bail!("Only Array, Hash, and Object types can be used as container types. Got {containers}");
    }
    if !includes("include_containers") && !includes("include_values") {
        bail!("Options 'include_containers' and 'include_values' cannot both be false");
    }
    if !containers.is_instance(root) {
        bail!("tree_each() expects its tree to be a {containers}");
    }
    let breadth_first = option("order").and_then(Value::as_str) == Some("breadth_first");
    let with_references = option("include_refs").is_some_and(Value::is_truthy);

    let mut nodes = Vec::new();
    let mut waiting = VecDeque::from([(Vec::new(), root.clone())]);
    while let Some((path, value)) = waiting.pop_front() {
        limits::count_bytes(size_of::<Node>() + size_of_val(&path[..]))?;
        let is_wanted = if containers.is_instance(&value) {
            let children = children(&value, with_references)?.into_iter();
            let children = children.map(|(key, child)| ([&path[..], &[key]].concat(), child));
            if breadth_first {
                waiting.extend(children);
            } else {
                children.rev().for_each(|child| waiting.push_front(child));
            }
            includes("include_containers") && (!path.is_empty() || includes("include_root"))
        } else {
            // Breadth first, Puppet ignores `include_values`.
            breadth_first || includes("include_values")
        };
        nodes.extend(is_wanted.then_some((path, value)));
    }
    Ok(nodes)
}

fn children(container: &Value, with_references: bool) -> Result<Vec<(Value, Value)>> {
    Ok(match container {
        Value::Array(items) => (0..).map(Value::Int).zip(items.iter().cloned()).collect(),
        Value::Hash(entries) => entries.iter().map(|(key, value)| (key.clone(), value.clone())).collect(),
        Value::Object(object) => {
            object.attributes(with_references)?.into_iter().map(|(name, value)| (name.into(), value)).collect()
        }
        _ => return Err(Error::unsupported("tree_each() into a type")),
    })
}
