//! A type as data: Puppet writes it as an object, such as a `Pcore::IntegerType` with `from` and `to`.

use crate::types::{Bounds, Member};
use crate::{Kind, Map, Result, Size, Type, Value, bail};

/// Puppet's own name for it, cut short by the rule that drops `Type` from the others.
const EXTENSION: &str = "ObjectTypeExten";

pub(super) fn class_name(ty: &Type) -> String {
    format!("Pcore::{}Type", if matches!(ty.kind(), Kind::Extension { .. }) { EXTENSION } else { ty.family() })
}

/// A name, a value, and the default that lets it be left off the end.
type Attribute = (&'static str, Value, Option<Value>);

fn required(name: &'static str, value: impl Into<Value>) -> Attribute {
    (name, value.into(), None)
}

fn optional(name: &'static str, value: impl Into<Value>) -> Attribute {
    defaulting(name, value, Value::Undef)
}

fn defaulting(name: &'static str, value: impl Into<Value>, default: impl Into<Value>) -> Attribute {
    (name, value.into(), Some(default.into()))
}

fn ends<T: Copy + Into<Value>>(bounds: &Bounds<T>) -> Vec<Attribute> {
    vec![optional("from", bounds.min), optional("to", bounds.max)]
}

fn list<T: Clone + Into<Value>>(items: &[T]) -> Vec<Value> {
    items.iter().cloned().map(Into::into).collect()
}

pub(super) fn attributes(ty: &Type) -> Result<Map> {
    let range = |size: &Option<Size>| size.map(|size| Type::from(Kind::Integer(size)));
    let sized = |size| optional("size_type", range(size));
    let any = |name, ty: &Type| defaulting(name, ty.clone(), Type::any());
    let mut attributes = match ty.kind() {
        Kind::Integer(bounds) => ends(bounds),
        Kind::Float(bounds) => ends(bounds),
        Kind::Timestamp(bounds) => ends(bounds),
        Kind::Timespan(bounds) => ends(bounds),
        Kind::String(size) => vec![optional("size_type_or_value", range(size))],
        Kind::Literal(text) => vec![required("size_type_or_value", text.clone())],
        Kind::Enum { values, ignore_case } => {
            vec![required("values", list(values)), defaulting("case_insensitive", *ignore_case, false)]
        }
        Kind::Pattern(regexps) => {
            let types: Vec<Type> = regexps.iter().map(|regexp| Kind::Regexp(Some(regexp.clone())).into()).collect();
            vec![required("patterns", list(&types))]
        }
        Kind::Regexp(regexp) => vec![optional("pattern", regexp.as_ref().map(|regexp| regexp.inline_source()))],
        Kind::SemVer(ranges) => vec![defaulting("ranges", list(ranges), Vec::new())],
        Kind::Uri(parts) => vec![optional("parameters", parts.clone())],
        Kind::Collection(size) => vec![sized(size)],
        Kind::Array(element, size) => vec![any("element_type", element), sized(size)],
        Kind::Hash(key, value, size) => vec![any("key_type", key), any("value_type", value), sized(size)],
        Kind::Tuple(types, size) => vec![required("types", list(types)), sized(size)],
        Kind::Variant(types) => vec![required("types", list(types))],
        Kind::Optional(inner)
        | Kind::NotUndef(inner)
        | Kind::Type(inner)
        | Kind::Iterable(inner)
        | Kind::Iterator(inner) => {
            vec![optional("type", inner.clone())]
        }
        Kind::Init(inner, args) => {
            vec![optional("type", inner.clone()), defaulting("init_args", args.clone(), Vec::new())]
        }
        Kind::Callable(callable) => vec![
            required("param_types", callable.parameters.clone()),
            required("block_type", callable.block.clone()),
            required("return_type", callable.returns.clone()),
        ],
        Kind::Class(name) => vec![optional("class_name", name.clone())],
        Kind::Resource(resource) => {
            vec![optional("type_name", resource.type_name.clone()), optional("title", resource.title.clone())]
        }
        Kind::Runtime { runtime, name } => {
            vec![optional("runtime", runtime.clone()), optional("name_or_pattern", name.clone())]
        }
        Kind::Unknown(name) => vec![required("type_string", name.clone())],
        Kind::Alias(alias) => {
            vec![
                required("name", alias.name.clone()),
                required("type_expr", Value::Undef),
                optional("resolved_type", alias.target().cloned()),
            ]
        }
        Kind::Object(object) => vec![required("_pcore_init_hash", object.to_hash(true))],
        Kind::TypeSet(_) => bail!("A TypeSet cannot be serialized"),
        Kind::Extension { base, parameters } => vec![
            required("base_type", base.clone()),
            required("init_parameters", base.positional_parameters(parameters)),
        ],
        _ => Vec::new(),
    };
    while attributes.pop_if(|(_, value, default)| default.as_ref() == Some(value)).is_some() {}
    Ok(attributes.into_iter().map(|(name, value, _)| (name.into(), value)).collect())
}

pub(super) fn member_attributes(member: &Member) -> Map {
    Map::from_iter([("key_type".into(), member.key_type().into()), ("value_type".into(), member.value.clone().into())])
}

pub(super) fn from_attributes(family: &str, attributes: &Map) -> Result<Type> {
    let get = |name: &str| attributes.get(name).cloned().unwrap_or_default();
    let size = |tuple: &Value| match tuple.as_type().map(Type::kind) {
        Some(Kind::Integer(size) | Kind::Tuple(_, Some(size))) => {
            [size.min, size.max].map(|end| end.map_or(Value::Default, Value::Int)).to_vec()
        }
        _ => Vec::new(),
    };
    let or = |name, default: Value| Some(get(name)).filter(|value| !value.is_undef()).unwrap_or(default);
    let args = match (family, attributes.values().next()) {
        ("Unit", _) => return Ok(Type::unit()),
        ("TypeAlias", _) => {
            let alias = Type::alias(get("name").to_s());
            alias.define_alias(get("resolved_type").as_type().cloned().unwrap_or_else(Type::any))?;
            return Ok(alias);
        }
        ("TypeReference", Some(Value::Str(name))) => return Ok(Kind::Unknown(name.clone()).into()),
        ("String", Some(Value::Str(text))) => return Ok(Kind::Literal(text.clone()).into()),
        (EXTENSION, Some(Value::Type(base))) => return base.parameterize(&[get("init_parameters")]),
        ("Callable", _) => {
            let Value::Type(tuple) = get("param_types") else { return Type::parse("Callable") };
            let callable = crate::types::Callable {
                parameters: Some(tuple),
                block: get("block_type").as_type().cloned(),
                returns: get("return_type").as_type().cloned(),
            };
            return Ok(Kind::Callable(callable).into());
        }
        (_, None) => Vec::new(),
        (_, Some(Value::Array(items))) if items.is_empty() => Vec::new(),
        ("Integer" | "Float" | "Timestamp" | "Timespan", _) => {
            vec![or("from", Value::Default), or("to", Value::Default)]
        }
        ("Hash", _) => [vec![get("key_type"), or("value_type", Type::any().into())], size(&get("size_type"))].concat(),
        ("Tuple", Some(types)) => [vec![types.clone()], size(&get("size_type"))].concat(),
        ("Init", Some(inner)) => {
            [std::slice::from_ref(inner), get("init_args").as_array().unwrap_or_default()].concat()
        }
        ("Struct", Some(Value::Array(elements))) => {
            let entry = |element: &Value| {
                element
                    .as_hash()
                    .and_then(|element| element.get("key_type").cloned().zip(element.get("value_type").cloned()))
            };
            vec![elements.iter().filter_map(entry).collect::<Map>().into()]
        }
        _ => attributes.values().cloned().collect(),
    };
    match Type::builtin(family) {
        Some(base) if args.is_empty() => Ok(base),
        Some(base) => base.parameterize(&args),
        None => bail!("No implementation mapping found for Puppet Type Pcore::{family}Type"),
    }
}
