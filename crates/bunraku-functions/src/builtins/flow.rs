//! Functions that steer the evaluation.

use super::Overloads;
use crate::{AnyLambda, Host, Lambda, builtin};
use bunraku_value::{Error, ErrorKind, Result, Value};

pub const OVERLOADS: Overloads = &[FAIL, BREAK_OUT, NEXT, RETURN_FROM, WITH, THEN, LEST, UNWRAP];

#[builtin(legacy)]
fn fail(parts: &[Value]) -> Result<()> {
    Err(Error::failed(parts.iter().map(Value::to_s).collect::<Vec<_>>().join(" ")))
}

// A jump's message is seen only if nothing catches it.
#[builtin(name = "break")]
fn break_out() -> Result<()> {
    Err(Error::new(ErrorKind::Break, "break() from context where this is illegal"))
}

#[builtin]
fn next(value: Option<&Value>) -> Result<()> {
    Err(Error::new(ErrorKind::Next(value.cloned().into()), "next() from context where this is illegal"))
}

#[builtin(name = "return")]
fn return_from(value: Option<&Value>) -> Result<()> {
    Err(Error::new(ErrorKind::Return(value.cloned().into()), "return() from context where this is illegal"))
}

#[builtin]
fn with(host: &mut dyn Host, args: &[Value], _lambda: AnyLambda) -> Result<Value> {
    host.call_lambda(args)
}

#[builtin]
fn then(host: &mut dyn Host, value: &Value, lambda: Lambda<1>) -> Result<Value> {
    if value.is_undef() { Ok(Value::Undef) } else { lambda.call(host, [value.clone()]) }
}

#[builtin]
fn lest(host: &mut dyn Host, value: &Value, lambda: Lambda<0>) -> Result<Value> {
    if value.is_undef() { lambda.call(host, []) } else { Ok(value.clone()) }
}

#[builtin]
fn unwrap(host: &mut dyn Host, value: &Value, lambda: Option<AnyLambda>) -> Result<Value> {
    let plain = if let Value::Sensitive(secret) = value { secret } else { value };
    finish(host, plain.clone(), lambda)
}

/// Passes a function's result through its optional lambda.
pub fn finish<L>(host: &mut dyn Host, result: Value, lambda: Option<L>) -> Result<Value> {
    if lambda.is_some() { host.call_lambda(&[result]) } else { Ok(result) }
}
