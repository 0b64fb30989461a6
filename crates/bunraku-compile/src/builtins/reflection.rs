//! Asking about names, and calling by name.

use super::Overloads;
use crate::hosts::Host;
use crate::scope::ScopeId;
use crate::vm::Vm;
use bunraku_functions::{AnyLambda, Lambda, builtin, navigate};
use bunraku_value::types::ResourceName;
use bunraku_value::{Kind, Map, Result, Type, Value, bail};
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[DEFINED, GETVAR, CALL_NAMED, CALL_DEFERRED];

/// Whether any of these exists: a `$variable`, a class or resource type by name, or a declared resource.
#[builtin]
fn defined(
    host: &mut Host,
    #[ty("Variant[String, Type[CatalogEntry], Type[Type[CatalogEntry]]]")] subject: &Value,
    #[ty("Variant[String, Type[CatalogEntry], Type[Type[CatalogEntry]]]")] subjects: &[Value],
) -> Result<bool> {
    for subject in [subject].into_iter().chain(subjects) {
        let exists = match subject {
            Value::Reference(reference) => host.vm.find_resource(&reference.type_name, &reference.title)?.is_some(),
            Value::Type(of) => is_declared(host.vm, of)?,
            name => is_name_defined(host.vm, &name.to_string())?,
        };
        if exists {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_name_defined(vm: &mut Vm, name: &str) -> Result<bool> {
    Ok(match name.strip_prefix('$') {
        Some(variable) => match variable.parse::<usize>() {
            Ok(_) => vm.scopes.visible_from(vm.scope).any(|scope| !scope.temporaries.matches.is_empty()),
            Err(_) => variable == "::caller_module_name" || vm.variable(vm.scope, variable)?.is_some(),
        },
        None => {
            name == "main"
                || !name.is_empty() && (vm.find_resource_type(name)?.is_some() || vm.find_class(name)?.is_some())
        }
    })
}

fn is_declared(vm: &mut Vm, of: &Type) -> Result<bool> {
    Ok(match of.kind() {
        Kind::Resource(ResourceName { type_name: Some(type_name), title }) => {
            match (vm.find_resource_type(type_name)?, title) {
                (found, None) => found.is_some(),
                (found, Some(title)) => {
                    vm.find_resource(&found.map_or("Class".into(), |found| found.name()), title)?.is_some()
                }
            }
        }
        Kind::Class(Some(name)) => vm.find_resource("Class", name)?.is_some(),
        Kind::Type(Some(inner)) => match inner.kind() {
            Kind::Class(Some(name)) => vm.find_class(name)?.is_some(),
            _ => is_declared(vm, inner)?,
        },
        _ => bail!("The given type {of} is a reference to all resources of its kind"),
    })
}

/// Follows a path such as `facts.os.family` from a variable.
#[builtin]
fn getvar(host: &mut Host, path: &str, default_value: Option<&Value>, on_error: Option<Lambda<1>>) -> Result<Value> {
    let (name, rest) = path.split_once('.').unwrap_or((path, ""));
    let mut segments = name.strip_prefix("::").unwrap_or(name).rsplit("::");
    let is_word = |segment: &str, also: &str| {
        segment.starts_with(|first: char| first.is_ascii_lowercase() || also.contains(first))
            && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    if !(segments.next().is_some_and(|last| is_word(last, "_")) && segments.all(|segment| is_word(segment, ""))) {
        bail!("'getvar' The given string does not start with a valid variable name");
    }
    let value = host.vm.variable(host.vm.scope, name)?.unwrap_or_default();
    navigate(host, &value, rest, default_value.unwrap_or(&Value::Undef), on_error.is_some())
}

#[builtin(name = "call")]
fn call_named(host: &mut Host, function_name: &str, arguments: &[Value], _block: Option<AnyLambda>) -> Result<Value> {
    host.vm.call_by_name(function_name, arguments.to_vec(), host.block)
}

#[builtin(name = "call")]
fn call_deferred(host: &mut Host, #[ty("Deferred")] deferred: &Value) -> Result<Value> {
    host.vm.within(host.vm.source, ScopeId::TOP, |vm| resolve(vm, deferred))
}

/// Runs every deferred call in a value now.
pub fn resolve(vm: &mut Vm, value: &Value) -> Result<Value> {
    let resolve_all =
        |vm: &mut Vm, values: &[Value]| values.iter().map(|value| resolve(vm, value)).collect::<Result<Vec<_>>>();
    Ok(match value {
        Value::Object(object) if let Some((name, arguments)) = object.as_deferred() => {
            let arguments = resolve_all(vm, arguments)?;
            match name.strip_prefix('$') {
                Some(variable) => {
                    let start = vm.variable(ScopeId::TOP, variable)?.unwrap_or_default();
                    vm.call_by_name("dig", [vec![start], arguments].concat(), None)?
                }
                None => vm.call_by_name(name, arguments, None)?,
            }
        }
        Value::Array(items) => resolve_all(vm, items)?.into(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, item)| Ok((key.clone(), resolve(vm, item)?))).collect::<Result<Map>>()?.into()
        }
        Value::Sensitive(secret) => Value::Sensitive(Arc::new(resolve(vm, secret)?)),
        Value::Binary(bytes) => Value::Bytes(bytes.clone()),
        other => other.clone(),
    })
}
