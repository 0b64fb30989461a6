//! What Ruby code can ask of the host. Where `undef` and "none" differ, an answer is `[value]` or `undef`.

use crate::{Arity, Function, Host, Resource, RubyBlock, Scope};
use bunraku_value::ops::{equals, matches, order};
use bunraku_value::{EcoString, Error, Result, Type, Value};

pub fn answer(host: &mut dyn Host, function: Option<&Function>, verb: &str, arguments: &[Value]) -> Result<Value> {
    use Value::{Array, Str, Symbol};
    Ok(match (verb, arguments) {
        ("variable", [Symbol(which), Str(name)]) => boxed(host.variable(scope(which), name)),
        ("variables", [Symbol(which)]) => host.variables(scope(which)).into(),
        ("set", [Symbol(which), Str(name), value]) => {
            host.set_variable(scope(which), name, value.clone()).map(|()| Value::Undef)?
        }
        ("rewrite", [Symbol(which), Str(name), value]) => {
            host.rewrite_variable(scope(which), name, value.clone()).map(|()| Value::Undef)?
        }
        ("function", [Symbol(which), Str(name), Array(arguments), block]) => {
            boxed(host.call_function(scope(which), name, arguments.to_vec(), ruby_block(block))?)
        }
        ("block", [Array(arguments)]) => host.call_block(arguments.to_vec())?,
        ("dispatch", [Array(arguments)]) if let Some(function) = function => {
            Value::Int(function.choose(arguments, host.block())? as i64)
        }
        ("type", [Str(source)]) => host.parse_type(source, &[])?,
        ("type", [Str(source), aliases]) => host.parse_type(source, &strings(aliases))?,
        ("resource", [Str(type_name), Str(title)]) => host.resource(type_name, title).map(resource).into(),
        ("resource_tags", [Str(type_name), Str(title)]) => texts(&host.resource_tags(type_name, title)),
        ("resources", []) => host.resources().into_iter().map(pair).collect::<Vec<_>>().into(),
        ("scope_resource", [Symbol(which)]) => pair(host.scope_resource(scope(which))),
        ("classes", []) => texts(&host.classes()),
        ("tags", []) => texts(&host.tags()),
        ("node", []) => host.node_name().into(),
        ("module", [Str(name)]) => host.module_folder(name).map(|path| portable(host, &path)).into(),
        ("stack", []) => {
            let calls = host.call_stack().into_iter();
            calls
                .map(|at| vec![portable(host, &at.file), i64::from(at.line).into()].into())
                .collect::<Vec<Value>>()
                .into()
        }
        ("interpolate", [value]) => host.interpolate(value)?,
        ("explain", [text]) => {
            host.explain(&text.to_string());
            Value::Undef
        }
        _ => about_values(verb, arguments)?,
    })
}

fn about_values(verb: &str, arguments: &[Value]) -> Result<Value> {
    Ok(match (verb, arguments) {
        ("instance", [Value::Type(ty), value]) => ty.is_instance(value).into(),
        ("assignable", [Value::Type(ty), Value::Type(other)]) => ty.is_assignable_from(other).into(),
        ("generalize", [Value::Type(ty)]) => Value::Type(ty.generalize()),
        ("infer", [value, Value::Bool(true)]) => Value::Type(Type::of(value)),
        ("infer", [value, Value::Bool(false)]) => Value::Type(Type::of_reduced(value)),
        ("mismatch", [subject, Value::Type(ty), value]) => ty.describe_mismatch(&subject.to_string(), value).into(),
        ("equal", [left, right]) => equals(left, right).into(),
        ("order", [left, right]) => order(left, right).ok().map(|ordering| ordering as i64).into(),
        ("matches", [value, pattern]) => matches(value, pattern, &mut None)?.into(),
        ("member", [value @ Value::Object(_), Value::Str(name)]) => boxed(value.member(name).transpose()?),
        ("member", [_, _]) => Value::Undef,
        ("items", [value]) => value.items().ok().map(|items| items.into_owned()).into(),
        ("rich_data", [value]) => value.to_rich_data()?,
        _ => {
            return Err(Error::unsupported(format!(
                "Ruby code asked for '{verb}' with arguments that are not supported"
            )));
        }
    })
}

pub fn texts(texts: &[EcoString]) -> Value {
    texts.iter().cloned().map(Value::Str).collect::<Vec<_>>().into()
}

pub fn strings(list: &Value) -> Vec<EcoString> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(EcoString::from).collect()
}

fn boxed(value: Option<Value>) -> Value {
    value.map(|value| vec![value]).into()
}

fn pair((first, second): (EcoString, EcoString)) -> Value {
    texts(&[first, second])
}

fn portable(host: &dyn Host, path: &str) -> Value {
    host.world().tree().portable(path).into()
}

fn scope(name: &str) -> Scope {
    match name {
        "top" => Scope::Top,
        "global" => Scope::Global,
        _ => Scope::Caller,
    }
}

fn resource(Resource { type_name, title, from_title, parameters, is_virtual, is_exported }: Resource) -> Value {
    let details = vec![parameters.into(), is_virtual.into(), is_exported.into(), from_title.into()];
    vec![type_name.into(), title.into(), Value::from(details)].into()
}

fn ruby_block(description: &Value) -> Option<RubyBlock> {
    let &[Value::Int(id), Value::Int(min), ref max] = description.as_array()? else { return None };
    let max = if let Value::Int(max) = max { Some(*max as usize) } else { None };
    Some(RubyBlock { id, arity: Arity { min: min as usize, max } })
}
