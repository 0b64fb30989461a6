//! Hiera's functions.

use super::Overloads;
use crate::hosts::Host;
use bunraku_functions::{Lambda, builtin};
use bunraku_hiera::Request;
use bunraku_value::{Result, Value, bail};

pub const OVERLOADS: Overloads =
    &[LOOKUP, HIERA, HIERA_ARRAY, HIERA_HASH, HIERA_INCLUDE, YAML_DATA, JSON_DATA, HOCON_DATA];

#[builtin]
fn lookup(host: &mut Host, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    search(host, "lookup", arguments, default)
}

#[builtin]
fn hiera(host: &mut Host, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    search(host, "hiera", arguments, default)
}

#[builtin]
fn hiera_array(host: &mut Host, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    search(host, "hiera_array", arguments, default)
}

#[builtin]
fn hiera_hash(host: &mut Host, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    search(host, "hiera_hash", arguments, default)
}

#[builtin]
fn hiera_include(host: &mut Host, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    match search(host, "hiera_include", arguments, default)? {
        Value::Undef => bail!("Could not find data item {}", arguments.first().unwrap_or(&Value::Undef)),
        Value::Array(classes) if classes.is_empty() => Ok(Value::Undef),
        Value::Str(class) if class.is_empty() => Ok(Value::Undef),
        classes => super::classes::include(host, &classes, &[]),
    }
}

fn search(host: &mut Host, function: &str, arguments: &[Value], default: Option<Lambda<1>>) -> Result<Value> {
    let request = Request::from_call(function, arguments, default.is_some())?;
    match (host.vm.hiera.clone().lookup(host, &request)?, default) {
        (Some(found), _) => Ok(host.vm.accept_found(found)),
        (None, Some(default)) => request.accept_lambda_value(default.call(host, [request.name.clone()])?),
        (None, None) => Err(request.not_found()),
    }
}

#[builtin]
fn yaml_data(host: &mut Host, #[ty("Hash")] options: &Value, _context: &Value) -> Result<Value> {
    host.vm.hiera.clone().call_data_function(host, "yaml_data", options)
}

#[builtin]
fn json_data(host: &mut Host, #[ty("Hash")] options: &Value, _context: &Value) -> Result<Value> {
    host.vm.hiera.clone().call_data_function(host, "json_data", options)
}

#[builtin]
fn hocon_data(host: &mut Host, #[ty("Hash")] options: &Value, _context: &Value) -> Result<Value> {
    host.vm.hiera.clone().call_data_function(host, "hocon_data", options)
}
