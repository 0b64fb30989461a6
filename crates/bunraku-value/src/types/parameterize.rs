//! The `[]` operator on types.

use super::{Bounds, Callable, Kind, Member, ResourceName, Size, Type, instance};
use crate::text::reference_name;
use crate::{
    EcoString, Error, Hash, Map, Regexp, Result, SemVerRange, Timespan, Timestamp, Uri, Value, bail, constant_type, ops,
};
use std::borrow::Cow;
use std::fmt::Display;

impl Type {
    /// The `[]` operator. Parameters that the type already has are dropped, as in Puppet.
    pub fn parameterize(&self, args: &[Value]) -> Result<Type> {
        match self.kind() {
            Kind::Callable(_) => callable(args),
            Kind::Struct(_) => match args {
                [Value::Hash(entries)] => {
                    entries.iter().map(member).collect::<Result<_>>().map(|m| Kind::Struct(m).into())
                }
                [other] => Err(self.wrong_argument(other, "Hash")),
                _ => Err(self.wrong_count(args, "1 argument")),
            },
            Kind::Init(..) => match args {
                [inner, rest @ ..] => Ok(Kind::Init(Some(self.type_argument(inner)?), rest.to_vec()).into()),
                [] => Err(self.wrong_count(args, "1 or more arguments")),
            },
            _ => self.parameterize_flat(&flatten(args)),
        }
    }

    /// The `[]` operator in the definition of an alias and in a type given as a string. Puppet reads these
    /// differently: a name may be unknown, and a collection with only a size holds `default`.
    pub fn parameterize_declared(&self, args: &[Value]) -> Result<Type> {
        let is_count = |arg: &Value| matches!(arg, Value::Int(_) | Value::Default);
        let default = || Type::from(Kind::Default);
        match (self.kind(), args) {
            (Kind::Array(..), [min, _]) if is_count(min) => Ok(Type::array(default(), Some(self.size(args)?))),
            (Kind::Hash(..), [min, _]) if is_count(min) => Ok(Type::hash(default(), default(), Some(self.size(args)?))),
            (Kind::Enum { .. } | Kind::Pattern(_) | Kind::Variant(_), _)
                if args.iter().any(|arg| arg.as_array().is_some()) =>
            {
                bail!("The parameters of {} cannot be arrays in the definition of a type", self.family())
            }
            (Kind::Tuple(..), [_, ..]) if args.iter().all(is_count) => {
                Ok(Kind::Tuple(Vec::new(), Some(self.size(args)?.non_negative())).into())
            }
            (Kind::Unknown(name), _) => {
                Ok(Kind::Unknown(crate::eco_format!("{name}{}", super::print::source_list(args))).into())
            }
            _ => self.parameterize(args),
        }
    }

    fn parameterize_flat(&self, args: &[Value]) -> Result<Type> {
        let only = || match args {
            [only] => Ok(only),
            _ => Err(self.wrong_count(args, "1 argument")),
        };
        let type_or_name = || match only()? {
            Value::Str(name) => Ok(Kind::Literal(name.clone()).into()),
            other => self.type_argument(other),
        };
        let kind = match self.kind() {
            Kind::Boolean(_) => match only()? {
                Value::Bool(flag) => Kind::Boolean(Some(*flag)),
                other => return Err(self.wrong_argument(other, "Boolean")),
            },
            Kind::Integer(_) => Kind::Integer(self.bounds(args, |arg| match arg {
                Value::Int(number) => Ok(*number),
                other => {
                    bail!("Integer-Type [] requires all arguments to be integers (or default). Got {}", name(other))
                }
            })?),
            Kind::Float(_) => Kind::Float(self.bounds(args, |arg| match arg {
                Value::Int(number) => Ok(*number as f64),
                Value::Float(number) => Ok(*number),
                other => bail!(
                    "Float-Type [] requires all arguments to be floats, or integers (or default). Got {}",
                    name(other)
                ),
            })?),
            Kind::Timestamp(_) => Kind::Timestamp(self.bounds(&undef_as_default(args), Timestamp::from_value)?),
            Kind::Timespan(_) => Kind::Timespan(self.bounds(&undef_as_default(args), Timespan::from_value)?),
            Kind::String(_) | Kind::Literal(_) => Kind::String(Some(self.size(args)?.non_negative())),
            Kind::Collection(_) => Kind::Collection(Some(self.size(args)?.non_negative())),
            Kind::Enum { .. } => return self.enumeration_of(args),
            Kind::Pattern(_) => return self.pattern_of(args),
            Kind::Regexp(_) => match only()? {
                // Puppet compiles this pattern only when the type is used, so it may never notice a fault.
                Value::Str(source) => {
                    Kind::Regexp(Some(Regexp::new(source).map_err(|error| Error::unsupported(&error.message))?))
                }
                other => Kind::Regexp(Some(self.regexp_argument(other)?)),
            },
            Kind::SemVer(_) => Kind::SemVer(merge_versions(self.each(args, |arg| match arg {
                Value::Str(text) => SemVerRange::parse(text),
                Value::SemVerRange(range) => Ok(range.clone()),
                other => Err(self.wrong_argument(other, "String or SemVerRange")),
            })?)),
            Kind::Uri(_) => Kind::Uri(self.uri_parameters(only()?)?),
            Kind::Array(..) => return self.array_of(args),
            Kind::Hash(..) => return self.hash_of(args),
            Kind::Tuple(..) => {
                let (types, size) = self.split_size(args)?;
                Kind::Tuple(self.each(types, |arg| self.type_argument(arg))?, size)
            }
            Kind::Variant(_) => return self.each(args, |arg| self.type_argument(arg)).map(Type::variant),
            Kind::Optional(_) => Kind::Optional(Some(type_or_name()?)),
            Kind::NotUndef(_) if args.is_empty() => Kind::NotUndef(None),
            Kind::NotUndef(_) => return type_or_name().map(Type::not_undef),
            Kind::Type(_) => Kind::Type(Some(self.type_argument(only()?)?)),
            Kind::Sensitive(_) => return Ok(Type::sensitive(&self.type_argument(only()?)?)),
            Kind::Iterable(_) => Kind::Iterable(Some(self.type_argument(only()?)?)),
            Kind::Iterator(_) => Kind::Iterator(Some(self.type_argument(only()?)?)),
            Kind::Runtime { .. } => match args {
                [runtime, name] => {
                    Kind::Runtime { runtime: Some(self.text_argument(runtime)?), name: Some(self.text_argument(name)?) }
                }
                _ => return Err(self.wrong_count(args, "2 arguments")),
            },
            Kind::Class(_) => return Ok(Type::class(self.text_argument(only()?)?.trim_start_matches("::"))),
            Kind::Resource(resource) => return self.resource_of(resource, args),
            Kind::Object(object) if object.is_named() => return self.extend(args),
            Kind::Object(_) => return Type::anonymous_object(self.hash_argument(only()?)?),
            Kind::TypeSet(_) => return Type::type_set("", self.hash_argument(only()?)?, Vec::new()),
            Kind::Unknown(name) => bail!("Resource type not found: {name}"),
            _ => bail!("Operator '[]' is not applicable to {}.", ops::label(&self.clone().into())),
        };
        Ok(kind.into())
    }

    pub(super) fn not_undef(inner: Type) -> Type {
        Kind::NotUndef(Some(inner).filter(|inner| !matches!(inner.kind(), Kind::Any))).into()
    }

    fn enumeration_of(&self, args: &[Value]) -> Result<Type> {
        let (values, ignore_case) = match args {
            [values @ .., Value::Bool(flag)] => (values, *flag),
            _ => (args, false),
        };
        Ok(Type::enumeration(self.each(values, |arg| self.text_argument(arg))?, ignore_case))
    }

    fn pattern_of(&self, args: &[Value]) -> Result<Type> {
        let regexps = self.each(args, |arg| match arg.as_type().map(Type::kind) {
            Some(Kind::Pattern(regexps)) => Ok(regexps.to_vec()),
            Some(Kind::Regexp(regexp)) => Ok(vec![regexp.clone().map_or_else(|| Regexp::new(""), Ok)?]),
            _ => Ok(vec![self.regexp_argument(arg)?]),
        })?;
        Ok(Type::pattern(regexps.into_iter().flatten()))
    }

    fn array_of(&self, args: &[Value]) -> Result<Type> {
        match args {
            [Value::Type(element)] => Ok(Type::array(element.clone(), None)),
            [Value::Type(element), size @ ..] if size.len() <= 2 => {
                Ok(Type::array(element.clone(), Some(self.size(size)?)))
            }
            [_, _] => Ok(Type::array(Type::any(), Some(self.size(args)?))),
            [other] | [other, _, _] => self.type_argument(other),
            _ => Err(self.wrong_count(args, "1 to 3 arguments")),
        }
    }

    fn hash_of(&self, args: &[Value]) -> Result<Type> {
        match args {
            [Value::Int(_), Value::Int(_)] => Ok(Type::hash(Type::any(), Type::any(), Some(self.size(args)?))),
            [key, value, size @ ..] if size.len() <= 2 => {
                let (key, value) = (self.type_argument(key)?, self.type_argument(value)?);
                Ok(Type::hash(key, value, if size.is_empty() { None } else { Some(self.size(size)?) }))
            }
            _ => Err(self.wrong_count(args, "2 to 4 arguments")),
        }
    }

    fn resource_of(&self, resource: &ResourceName, args: &[Value]) -> Result<Type> {
        let (type_name, titles) = match (&resource.type_name, args) {
            (Some(known), titles) => (known.clone(), titles),
            (None, [first, titles @ ..]) => match first.as_type().map(Type::kind) {
                Some(Kind::Resource(ResourceName { type_name: Some(name), .. }) | Kind::Unknown(name)) => {
                    (name.clone(), titles)
                }
                _ => (reference_name(&self.text_argument(first)?), titles),
            },
            (None, []) => return Err(self.wrong_count(args, "1 or 2 arguments")),
        };
        match titles {
            [] => Ok(Type::resource(type_name, None)),
            [title] => Ok(Type::resource(type_name, Some(self.text_argument(title)?))),
            _ => Err(self.wrong_count(titles, "1 title")),
        }
    }

    fn uri_parameters(&self, arg: &Value) -> Result<Option<Hash>> {
        let part = constant_type!(
            "Optional[Variant[String[1], Regexp, Type[Pattern], Type[Enum], Type[NotUndef], Type[Undef]]]"
        );
        let port = constant_type!("Optional[Variant[Integer[0], Type[NotUndef], Type[Undef]]]");
        let is_valid = |(key, value): (&Value, &Value)| match key.as_str() {
            Some("port") => port.is_instance(value),
            Some(key) => instance::URI_PARTS.contains(&key) && part.is_instance(value),
            None => false,
        };
        match arg {
            Value::Str(text) if text.contains(':') => Ok(instance::uri_parts(&Uri::parse(text)?)),
            Value::Hash(parts) if parts.iter().all(is_valid) => Ok((!parts.is_empty()).then(|| parts.clone())),
            other => Err(self.wrong_argument(other, "an absolute URI or a Hash of its parts")),
        }
    }

    /// One or two ends, either of which may be `default`.
    fn bounds<T: Copy + PartialOrd + Display>(
        &self,
        args: &[Value],
        read: impl Fn(&Value) -> Result<T>,
    ) -> Result<Bounds<T>> {
        let end = |arg: &Value| if matches!(arg, Value::Default) { Ok(None) } else { read(arg).map(Some) };
        match args {
            [min] => Ok(Bounds { min: end(min)?, max: None }),
            [min, max] => match (end(min)?, end(max)?) {
                (Some(min), Some(max)) if min > max => {
                    bail!("'from' must be less or equal to 'to'. Got ({min}, {max})")
                }
                (min, max) => Ok(Bounds { min, max }),
            },
            _ => Err(self.wrong_count(args, "1 to 2 arguments")),
        }
    }

    fn size(&self, args: &[Value]) -> Result<Size> {
        if let [Value::Type(range)] = args
            && let Kind::Integer(bounds) = range.kind()
        {
            return Ok(*bounds);
        }
        self.bounds(args, |arg| match arg {
            Value::Int(length) => Ok(*length),
            other => bail!(
                "A Type's size constraint arguments must be a single Integer type, or 1-2 integers (or default). Got {}",
                ops::label(other)
            ),
        })
    }

    /// Takes one or two counts off the end.
    fn split_size<'a>(&self, args: &'a [Value]) -> Result<(&'a [Value], Option<Size>)> {
        let counts = args.iter().rev().take(2).take_while(|arg| matches!(arg, Value::Int(_) | Value::Default)).count();
        let (types, size) = args.split_at(args.len() - counts);
        Ok((types, if size.is_empty() { None } else { Some(self.size(size)?.non_negative()) }))
    }

    fn each<T>(&self, args: &[Value], read: impl FnMut(&Value) -> Result<T>) -> Result<Vec<T>> {
        if args.is_empty() {
            return Err(self.wrong_count(args, "1 or more arguments"));
        }
        args.iter().map(read).collect()
    }

    fn type_argument(&self, arg: &Value) -> Result<Type> {
        match arg {
            Value::Type(ty) => Ok(ty.clone()),
            other => bail!("{}-Type[] arguments must be types. Got {}", self.family(), name(other)),
        }
    }

    fn text_argument(&self, arg: &Value) -> Result<EcoString> {
        instance::text(arg).map(EcoString::from).ok_or_else(|| self.wrong_argument(arg, "String"))
    }

    fn hash_argument<'a>(&self, arg: &'a Value) -> Result<&'a Map> {
        arg.as_hash().ok_or_else(|| self.wrong_argument(arg, "Hash"))
    }

    fn regexp_argument(&self, arg: &Value) -> Result<Regexp> {
        match arg {
            Value::Str(source) => Regexp::new(source),
            Value::Regexp(regexp) => Ok(regexp.clone()),
            other => Err(self.wrong_argument(other, "String or Regexp")),
        }
    }

    fn wrong_count(&self, args: &[Value], expected: &str) -> Error {
        Error::failed(format!("{}-Type[] accepts {expected}. Got {}", self.family(), args.len()))
    }

    fn wrong_argument(&self, arg: &Value, expected: &str) -> Error {
        let (base, actual) = (ops::label(&self.clone().into()), name(arg));
        Error::failed(format!(
            "Error creating type specialization of {base}, Cannot use {actual} where {expected} is expected"
        ))
    }
}

fn name(value: &Value) -> Type {
    Type::of_generalized(value)
}

fn flatten(args: &[Value]) -> Cow<'_, [Value]> {
    if !args.iter().any(|arg| matches!(arg, Value::Array(_))) {
        return args.into();
    }
    let mut flat = Vec::new();
    args.iter().for_each(|arg| arg.flatten_into(&mut flat));
    flat.into()
}

fn undef_as_default(args: &[Value]) -> Vec<Value> {
    args.iter().map(|arg| if arg.is_undef() { Value::Default } else { arg.clone() }).collect()
}

/// Where a type is due, Puppet reads a string as a Ruby class and any other value as its own type.
fn as_type(value: &Value) -> Type {
    match value {
        Value::Type(ty) => ty.clone(),
        Value::Str(class) => Kind::Runtime { runtime: Some("ruby".into()), name: Some(class.clone()) }.into(),
        other => Type::of_generalized(other),
    }
}

fn member((key, value): (&Value, &Value)) -> Result<Member> {
    let value = as_type(value);
    let (name, optional) = match (key, key.as_type().map(Type::kind)) {
        (Value::Str(name), _) if name.is_empty() => bail!("Struct element key cannot be an empty String"),
        (Value::Str(name), _) => return Ok(Member { name: name.clone(), optional: value.accepts_undef(), value }),
        (_, Some(Kind::Optional(Some(inner)))) => (inner.kind(), true),
        (_, Some(Kind::NotUndef(Some(inner)))) => (inner.kind(), false),
        (_, Some(kind @ Kind::Literal(_))) => (kind, false),
        _ => bail!("Illegal Struct member key type. Expected NotUndef, Optional, or String. Got: {}", name(key)),
    };
    match name {
        Kind::Literal(name) => Ok(Member { name: name.clone(), optional, value }),
        _ => bail!("Unable to extract a non-empty literal string from Struct member key type {key}"),
    }
}

fn callable(args: &[Value]) -> Result<Type> {
    let base = Type::from(Kind::Callable(Callable::default()));
    let (args, returns) = match args {
        [Value::Array(parameters), returns] => (&parameters[..], Some(base.type_argument(returns)?)),
        [Value::Array(_), ..] => return Err(base.wrong_count(args, "2 arguments")),
        _ => (args, None),
    };
    let (args, block) = match args {
        [args @ .., Value::Type(block)] if is_block(block) => (args, Some(block.clone())),
        _ => (args, None),
    };
    let (types, size) = base.split_size(args)?;
    let mut types: Vec<_> = types.iter().map(as_type).collect();
    if types.is_empty() && size.is_some_and(|size| size.max != Some(0)) {
        types.push(Type::unit());
    }
    let returns = returns.filter(|returns| !matches!(returns.kind(), Kind::Any));
    Ok(Kind::Callable(Callable { parameters: Some(Kind::Tuple(types, size).into()), block, returns }).into())
}

fn is_block(ty: &Type) -> bool {
    let is_callable = |ty: &Type| matches!(ty.resolved().kind(), Kind::Callable(_));
    match ty.resolved().kind() {
        Kind::Optional(Some(inner)) => is_callable(inner),
        Kind::Variant(types) => types.iter().all(is_callable),
        _ => is_callable(ty),
    }
}

pub(super) fn merge_versions(ranges: Vec<SemVerRange>) -> Vec<SemVerRange> {
    let mut merged = super::normalize::merge_from_last(ranges, SemVerRange::merge);
    merged.reverse();
    merged
}
