//! Declaring classes.

use super::{Overloads, flatten};
use crate::eval::Use;
use crate::hosts::Host;
use crate::resources::ResourceId;
use bunraku_functions::builtin;
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Reference, Result, Type, Value, bail, ops};
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[INCLUDE, CONTAIN, REQUIRE, IMPORT];

#[builtin]
pub fn include(host: &mut Host, name: &Value, names: &[Value]) -> Result<Value> {
    // Defined types and functions include the same class thousands of times.
    if let (Value::Str(name), [], Use::Discarded) = (name, names, host.usage)
        && host.vm.loaded.class_scope(name).is_some()
    {
        return Ok(Value::Undef);
    }
    declare(host, name, names).map(|(_, classes)| classes)
}

/// Includes the classes, and makes them part of the current class for ordering and refreshes.
#[builtin]
fn contain(host: &mut Host, name: &Value, names: &[Value]) -> Result<Value> {
    let (ids, classes) = declare(host, name, names)?;
    let container = host.vm.scopes[host.vm.scope].resource;
    for id in ids {
        if !host.vm.resources[container].contained.contains(&id) {
            host.vm.resources.contain(container, id);
        }
    }
    Ok(classes)
}

/// Includes the classes, and orders them before the current class.
#[builtin]
fn require(host: &mut Host, name: &Value, names: &[Value]) -> Result<Value> {
    let (ids, classes) = declare(host, name, names)?;
    let (resources, dependent) = (&mut host.vm.resources, host.vm.scopes[host.vm.scope].resource);
    if !ids.is_empty() {
        let mut required = flatten(&resources[dependent].get("require"));
        required.retain(|earlier| !earlier.is_undef());
        let reference = |id| Reference { type_name: "Class".into(), title: resources[id].title.clone() };
        required.extend(ids.into_iter().map(|id| Value::Reference(Arc::new(reference(id)))));
        resources.set(dependent, "require", required.into())?;
    }
    Ok(classes)
}

#[builtin]
fn import(_host: &mut Host, _patterns: &[Value]) -> Result<Value> {
    bail!("Use of 'import' has been discontinued in favor of a manifest directory")
}

fn declare(host: &mut Host, name: &Value, names: &[Value]) -> Result<(Vec<ResourceId>, Value)> {
    let names = flatten([name].into_iter().chain(names)).iter().map(class_name).collect::<Result<Vec<_>>>()?;
    let ids = host.vm.include(&names)?;
    let names = if host.usage == Use::Kept { names } else { Vec::new() };
    Ok((ids, names.into_iter().map(|name| Value::Type(Type::class(name))).collect::<Vec<_>>().into()))
}

fn class_name(value: &Value) -> Result<EcoString> {
    let name = match value {
        Value::Str(name) if name.is_empty() => bail!("Cannot use empty string as a class name"),
        Value::Str(name) => name.as_str(),
        Value::Reference(reference) if reference.type_name == "Class" => &reference.title,
        Value::Type(of) if let Some(("Class", name)) = of.as_reference() => name,
        Value::Type(_) | Value::Reference(_) => bail!("Cannot use {value} where a reference to one class is expected"),
        other => bail!("Cannot use {} as a class name", ops::label(other)),
    };
    Ok(concat([&name.strip_prefix("::").unwrap_or(name).to_lowercase()]))
}
