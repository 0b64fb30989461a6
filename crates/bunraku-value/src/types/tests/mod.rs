//! Types and values are written as Puppet source, and the expected answers are Puppet's.

mod construct;
mod messages;
mod operators;
mod properties;
mod relations;
mod text;

use super::{Type, TypeHost, parse};
use crate::{Result, Value};
use std::time::{Duration, SystemTime};

struct Clock;

impl TypeHost for Clock {
    fn current_time(&mut self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(86_400)
    }
}

fn ty(text: &str) -> Type {
    Type::parse(text).unwrap()
}

fn value(text: &str) -> Value {
    parse::literal(text, &mut |name| Ok(Type::builtin(name))).unwrap()
}

fn list(items: &str) -> Vec<Value> {
    value(&format!("[{items}]")).as_array().unwrap().to_vec()
}

fn new(ty: &Type, args: &str) -> Result<Value> {
    ty.instantiate(&list(args), &mut Clock)
}

/// Defines aliases that may name each other, in order, and returns the last.
fn aliases(definitions: &[(&str, &str)]) -> Result<Type> {
    let declared: Vec<_> = definitions.iter().map(|(name, _)| Type::alias(*name)).collect();
    for (alias, (_, text)) in declared.iter().zip(definitions) {
        alias.define_alias(Type::parse_with(text, &mut |name| {
            Ok(declared.iter().find(|ty| ty.name() == name).cloned())
        })?)?;
    }
    Ok(declared.last().unwrap().clone())
}

fn object(name: &str, definition: &str, parent: Option<&Type>) -> Result<Type> {
    let declared = Type::object(name);
    let mut definition = value(definition).as_hash().unwrap().clone();
    definition.extend(parent.map(|parent| ("parent".into(), parent.clone().into())));
    declared.define_object(&definition).map(|()| declared)
}
