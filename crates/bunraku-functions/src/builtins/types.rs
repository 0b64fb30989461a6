//! Functions that infer, assert and convert types.

use super::Overloads;
use super::flow::finish;
use crate::{AnyLambda, Host, Lambda, builtin};
use bunraku_value::{Error, Kind, Result, Type, Value};

pub const OVERLOADS: Overloads = &[TYPE_OF, ASSERT_TYPE, ASSERT_TYPE_NAMED, NEW, CONVERT_TO];

#[builtin(name = "type")]
fn type_of(value: &Value, #[ty("Enum[detailed, reduced, generalized]")] inference_method: Option<&str>) -> Value {
    Value::Type(match inference_method {
        Some("reduced") => Type::of_reduced(value),
        Some("generalized") => Type::of_generalized(value),
        _ => Type::of(value),
    })
}

/// The lambda gets the expected and the actual type, and may supply another value.
#[builtin]
fn assert_type(host: &mut dyn Host, expected: &Type, value: &Value, lambda: Option<Lambda<2>>) -> Result<Value> {
    match lambda {
        _ if expected.is_instance(value) => Ok(value.clone()),
        Some(lambda) => lambda.call(host, [expected.clone(), Type::of(value)].map(Value::Type)),
        None => Err(Error::failed(expected.describe_mismatch("assert_type():", value))),
    }
}

#[builtin(name = "assert_type")]
fn assert_type_named(host: &mut dyn Host, expected: &str, value: &Value, lambda: Option<Lambda<2>>) -> Result<Value> {
    let expected = Type::parse_with(expected, &mut |name| host.find_type(name))?;
    assert_type(host, &expected, value, lambda)
}

/// A single argument that already has the type is the result, and Puppet then skips the lambda.
#[builtin]
fn new(host: &mut dyn Host, ty: &Type, args: &[Value], lambda: Option<AnyLambda>) -> Result<Value> {
    match args {
        [value] if !matches!(ty.kind(), Kind::Init(..)) && ty.is_instance(value) => Ok(value.clone()),
        _ => {
            let made = ty.instantiate(args, host)?;
            finish(host, made, lambda)
        }
    }
}

#[builtin]
fn convert_to(
    host: &mut dyn Host,
    value: &Value,
    ty: &Type,
    args: &[Value],
    lambda: Option<Lambda<1>>,
) -> Result<Value> {
    let converted = new(host, ty, &[std::slice::from_ref(value), args].concat(), None)?;
    finish(host, converted, lambda)
}
