//! The `new` function.

mod binary;
mod collection;
mod number;
mod signatures;

use super::{Kind, Signature, Size, Type, instance};
use crate::{Error, Regexp, Result, SemVer, SemVerRange, Timespan, Timestamp, Uri, Value, bail, constant_type};
use std::borrow::Cow;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

/// What `new` may need from the evaluator.
pub trait TypeHost {
    /// The clock, for `Timestamp()`.
    fn current_time(&mut self) -> SystemTime;
}

impl Type {
    /// The `new` function, without its block.
    pub fn instantiate(&self, args: &[Value], host: &mut dyn TypeHost) -> Result<Value> {
        if let [value] = args
            && !matches!(self.kind(), Kind::Init(..))
            && self.is_instance(value)
        {
            return Ok(value.clone());
        }
        let value = self.maker()?.make(args, host)?;
        self.assert_instance(format_args!("Converted value from {self}.new()"), &value)?;
        Ok(value)
    }

    /// The type whose way of making values this one borrows.
    fn maker(&self) -> Result<&Type> {
        let mut passed = Vec::new();
        let mut ty = self;
        while !passed.contains(&ty) {
            passed.push(ty);
            ty = match ty.kind() {
                Kind::Alias(alias) => alias.target().unwrap_or(ty),
                Kind::Optional(Some(inner)) | Kind::NotUndef(Some(inner)) | Kind::Extension { base: inner, .. } => {
                    inner
                }
                _ => return Ok(ty),
            };
        }
        Err(self.not_constructible())
    }

    fn signatures(&self) -> Result<Cow<'static, [Signature]>> {
        let family = match self.kind() {
            Kind::Object(object) if !object.is_any() => return Ok(self.object_signatures().into()),
            Kind::Init(Some(_), _) | Kind::NotUndef(None) => "Unit",
            _ => self.family(),
        };
        signatures::of(family).map(Cow::from).ok_or_else(|| self.not_constructible())
    }

    fn make(&self, args: &[Value], host: &mut dyn TypeHost) -> Result<Value> {
        let signatures = self.signatures()?;
        let Some(chosen) = signatures.iter().position(|signature| signature.accepts_arguments(args)) else {
            return Err(self.refusal(&signatures, args));
        };
        let first = args.first().unwrap_or(&Value::Undef);
        let text = || instance::text(first).unwrap_or_default();
        match self.kind() {
            Kind::Integer(_) => number::integer(args),
            Kind::Float(_) => number::float(args),
            Kind::Numeric => number::numeric(args),
            Kind::Boolean(_) => Ok(number::boolean(first).into()),
            Kind::String(_) | Kind::Literal(_) => first.format(args.get(1).unwrap_or(&Value::Default)).map(Value::from),
            Kind::Array(..) | Kind::Tuple(..) => collection::array(first, args.get(1).is_some_and(Value::is_truthy)),
            Kind::Hash(..) | Kind::Struct(_) => collection::hash(first, args.get(1).and_then(Value::as_str)),
            Kind::Binary => binary::binary(args),
            Kind::Regexp(_) if args.get(1).is_some_and(Value::is_truthy) => {
                Regexp::new(&Regexp::escape(&text())).map(Value::from)
            }
            Kind::Regexp(_) => Regexp::new(&text()).map(Value::from),
            Kind::Sensitive(_) if !matches!(first, Value::Sensitive(_)) => {
                Ok(Value::Sensitive(Arc::new(first.clone())))
            }
            Kind::Timestamp(_) if args.is_empty() => {
                let elapsed = host.current_time().duration_since(UNIX_EPOCH).unwrap_or_default();
                Timestamp::from_nanos(elapsed.as_nanos() as i128).map(Value::from)
            }
            Kind::Timestamp(_) => Timestamp::from_args(args).map(Value::from),
            Kind::Timespan(_) => Timespan::from_args(args).map(Value::from),
            Kind::SemVer(_) => SemVer::from_args(args).map(Value::from),
            Kind::SemVerRange => SemVerRange::from_args(args).map(Value::from),
            Kind::Uri(_) => Uri::from_args(args).map(Value::from),
            Kind::Type(_) => Type::parse_static(&text()).map(Value::from),
            Kind::Object(_) => Ok(self.new_object(chosen, args)),
            Kind::Init(Some(target), extra) => {
                sources(Some(target), extra)?;
                match first {
                    Value::Array(spread) if extra.is_empty() && !single_sources(target)?.is_instance(first) => {
                        target.instantiate(spread, host)
                    }
                    _ => target.instantiate(&[std::slice::from_ref(first), extra].concat(), host),
                }
            }
            _ => Ok(first.clone()),
        }
    }

    fn not_constructible(&self) -> Error {
        Error::failed(format!("Creation of new instance of type '{self}' is not supported"))
    }

    /// Why no signature fits. For the simple conversions, a first argument that fits none is named as the cause.
    fn refusal(&self, signatures: &[Signature], args: &[Value]) -> Error {
        let family = if matches!(self.kind(), Kind::Tuple(..)) { "Array" } else { self.family() };
        let fits = |first| signatures.iter().any(|signature| signature.accepts_arguments(std::slice::from_ref(first)));
        let is_conversion = matches!(family, "Integer" | "Float" | "Numeric" | "Boolean" | "Array");
        Error::failed(match args {
            [_, Value::Int(radix), ..] if family == "Integer" && ![2, 8, 10, 16].contains(radix) => {
                format!("Illegal radix: {radix}, expected 2, 8, 10, 16, or default")
            }
            [first @ Value::Str(text), ..] if is_conversion && !fits(first) => {
                format!("The string '{text}' cannot be converted to {family}")
            }
            [first, ..] if is_conversion && !fits(first) => {
                format!("Value of type {} cannot be converted to {family}", Type::of_generalized(first))
            }
            _ => Signature::describe_call(&format!("{}.new", self.name()), signatures, args, None),
        })
    }
}

/// The arguments, whether they came in order or in one hash; undef for those left out.
fn arguments<'a, const N: usize>(args: &'a [Value], names: [&str; N]) -> [&'a Value; N] {
    let found = |index: usize| match args {
        [Value::Hash(by_name)] => by_name.get(names[index]),
        _ => args.get(index),
    };
    std::array::from_fn(|index| found(index).unwrap_or(&Value::Undef))
}

/// The target itself, and what its `new` takes as the only possible argument.
fn single_sources(target: &Type) -> Result<Type> {
    let signatures = target.maker()?.signatures()?;
    let singles = signatures.iter().filter(|signature| signature.count() == Size::of(1));
    Ok(Type::variant(singles.filter_map(Signature::first_type).chain([target]).cloned()))
}

/// The values from which `Init[target, extra...]` can make a `target`.
pub(super) fn sources(target: Option<&Type>, extra: &[Value]) -> Result<Type> {
    let Some(target) = target else { return Ok(constant_type!("RichData").clone()) };
    if matches!(target.kind(), Kind::Optional(_) | Kind::NotUndef(_))
        || matches!(target.maker()?.kind(), Kind::Init(..))
    {
        return Err(target.not_constructible());
    }
    let signatures = target.maker()?.signatures()?;
    let firsts =
        signatures.iter().filter(|signature| signature.accepts_after_first(extra)).filter_map(Signature::first_type);
    let mut sources: Vec<_> = firsts.cloned().collect();
    if extra.is_empty() {
        sources.extend(signatures.iter().filter(|signature| signature.count() != Size::of(1)).map(Signature::to_tuple));
    } else if sources.is_empty() {
        let init = Type::from(Kind::Init(Some(target.clone()), extra.to_vec()));
        bail!("The type '{init}' does not represent a valid set of parameters for {}.new()", target.name());
    }
    sources.push(target.clone());
    Ok(Type::variant(sources))
}
