//! The Rust types that a builtin's parameters may have.
//!
//! | Rust | Takes |
//! |---|---|
//! | an [`Argument`], such as `&str`, `i64`, `&Hash` or `&Value` | one argument |
//! | `Option<T>` | one argument, if there is another |
//! | `&[Value]` | the remaining arguments |
//! | `Lambda<N>`, `Visitor`, `AnyLambda`, or an `Option` of one | the call's lambda |

use crate::Host;
use bunraku_value::{Array, Hash, Regexp, Result, SemVer, Signature, Size, Timespan, Timestamp, Type, Value};
use std::borrow::Cow;
use std::sync::OnceLock;

/// The part of a call that no parameter has taken yet.
pub struct Call<'a> {
    args: &'a [Value],
    lambda: Option<Size>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(args: &'a [Value], lambda: Option<Size>) -> Call<'a> {
        Call { args, lambda }
    }

    pub fn is_spent(&self) -> bool {
        self.args.is_empty() && self.lambda.is_none()
    }
}

/// A Puppet type written in the source, and parsed on first use.
pub struct LazyType(&'static str, OnceLock<Type>);

impl LazyType {
    pub const fn new(text: &'static str) -> LazyType {
        LazyType(text, OnceLock::new())
    }

    pub fn get(&self) -> &Type {
        self.1.get_or_init(|| constant_type(self.0))
    }
}

fn constant_type(text: &str) -> Type {
    Type::parse(text).expect("a type written in the source parses")
}

fn admits(narrowed: Option<&LazyType>, value: &Value) -> bool {
    narrowed.is_none_or(|ty| ty.get().is_instance(value))
}

/// `narrowed` is the type in a parameter's `#[ty]`.
pub trait Parameter<'a>: Sized {
    fn take(call: &mut Call<'a>, narrowed: Option<&LazyType>) -> Option<Self>;
    fn declare(signature: Signature, name: &str, narrowed: Option<&LazyType>) -> Signature;
}

/// A view of one argument.
pub trait Argument<'a>: Sized {
    fn puppet_type() -> Type;
    fn cast(value: &'a Value) -> Option<Self>;
}

impl<'a, T: Argument<'a>> Parameter<'a> for T {
    fn take(call: &mut Call<'a>, narrowed: Option<&LazyType>) -> Option<T> {
        let value = call.args.split_off_first()?;
        T::cast(value).filter(|_| admits(narrowed, value))
    }

    fn declare(signature: Signature, name: &str, narrowed: Option<&LazyType>) -> Signature {
        signature.required(name, narrowed.map_or_else(T::puppet_type, |ty| ty.get().clone()))
    }
}

impl<'a, T: Argument<'a>> Parameter<'a> for Option<T> {
    fn take(call: &mut Call<'a>, narrowed: Option<&LazyType>) -> Option<Self> {
        if call.args.is_empty() { Some(None) } else { T::take(call, narrowed).map(Some) }
    }

    fn declare(signature: Signature, name: &str, narrowed: Option<&LazyType>) -> Signature {
        signature.optional(name, narrowed.map_or_else(T::puppet_type, |ty| ty.get().clone()))
    }
}

impl<'a> Parameter<'a> for &'a [Value] {
    fn take(call: &mut Call<'a>, narrowed: Option<&LazyType>) -> Option<Self> {
        Some(std::mem::take(&mut call.args)).filter(|rest| rest.iter().all(|value| admits(narrowed, value)))
    }

    fn declare(signature: Signature, name: &str, narrowed: Option<&LazyType>) -> Signature {
        signature.repeated(name, narrowed.map_or_else(Type::any, |ty| ty.get().clone()))
    }
}

macro_rules! arguments {
    ($($rust:ty: $puppet:literal, $pattern:pat => $cast:expr;)*) => {$(
        impl<'a> Argument<'a> for $rust {
            fn puppet_type() -> Type {
                constant_type($puppet)
            }

            fn cast(value: &'a Value) -> Option<Self> {
                if let $pattern = value { Some($cast) } else { None }
            }
        }
    )*};
}

arguments! {
    bool: "Boolean", Value::Bool(flag) => *flag;
    i64: "Integer", Value::Int(number) => *number;
    f64: "Float", Value::Float(number) => *number;
    &'a Array: "Array", Value::Array(items) => items;
    &'a Hash: "Hash", Value::Hash(entries) => entries;
    &'a Regexp: "Regexp", Value::Regexp(regexp) => regexp;
    &'a Type: "Type", Value::Type(ty) => ty;
    &'a SemVer: "SemVer", Value::SemVer(version) => version;
    Timespan: "Timespan", Value::Timespan(span) => *span;
    Timestamp: "Timestamp", Value::Timestamp(time) => *time;
}

impl<'a> Argument<'a> for &'a Value {
    fn puppet_type() -> Type {
        Type::any()
    }

    fn cast(value: &'a Value) -> Option<Self> {
        Some(value)
    }
}

impl<'a> Argument<'a> for &'a str {
    fn puppet_type() -> Type {
        Type::string()
    }

    fn cast(value: &'a Value) -> Option<Self> {
        match value {
            Value::Bytes(bytes) => str::from_utf8(bytes).ok().filter(|text| text.is_ascii()),
            other => other.as_str(),
        }
    }
}

/// Puppet's `Optional[T]`: an argument that must be given, but may be undef.
pub struct Nullable<T>(pub Option<T>);

impl<'a, T: Argument<'a>> Argument<'a> for Nullable<T> {
    fn puppet_type() -> Type {
        Type::optional(T::puppet_type())
    }

    fn cast(value: &'a Value) -> Option<Self> {
        if value.is_undef() { Some(Nullable(None)) } else { T::cast(value).map(Some).map(Nullable) }
    }
}

/// A collection, a string, an iterator, a count, or an `Integer` or `Enum` type.
#[derive(Clone, Copy)]
pub struct Iterable<'a>(pub &'a Value);

static ITERABLE: LazyType = LazyType::new("Iterable");

impl<'a> Iterable<'a> {
    pub fn items(self) -> Result<Cow<'a, [Value]>> {
        if let Value::Iterator(sequence) = self.0 {
            sequence.use_once()?;
        }
        self.0.items()
    }
}

impl<'a> Argument<'a> for Iterable<'a> {
    fn puppet_type() -> Type {
        ITERABLE.get().clone()
    }

    fn cast(value: &'a Value) -> Option<Self> {
        let is_iterable = matches!(value, Value::Array(_) | Value::Hash(_)) || ITERABLE.get().is_instance(value);
        is_iterable.then_some(Iterable(value))
    }
}

/// The call's lambda, which can take `N` arguments.
#[derive(Clone, Copy)]
pub struct Lambda<const N: usize>(());

/// The call's lambda, and how many arguments it takes.
#[derive(Clone, Copy)]
pub struct AnyLambda(pub Size);

/// A lambda that takes an item, or else its index or key and then its value.
#[derive(Clone, Copy)]
pub struct Visitor {
    pub takes_key: bool,
}

impl<const N: usize> Lambda<N> {
    pub fn call(self, host: &mut dyn Host, args: [Value; N]) -> Result<Value> {
        host.call_lambda(&args)
    }
}

macro_rules! lambdas {
    ($([$($generics:tt)*] $rust:ty: $puppet:expr, |$count:ident| $cast:expr;)*) => {$(
        impl<$($generics)*> Parameter<'_> for $rust {
            fn take(call: &mut Call, _: Option<&LazyType>) -> Option<Self> {
                let $count = call.lambda.take()?;
                $cast
            }

            fn declare(signature: Signature, _: &str, _: Option<&LazyType>) -> Signature {
                signature.block($puppet)
            }
        }

        impl<$($generics)*> Parameter<'_> for Option<$rust> {
            fn take(call: &mut Call, _: Option<&LazyType>) -> Option<Self> {
                if call.lambda.is_none() { Some(None) } else { <$rust>::take(call, None).map(Some) }
            }

            fn declare(signature: Signature, _: &str, _: Option<&LazyType>) -> Signature {
                signature.optional_block($puppet)
            }
        }
    )*};
}

lambdas! {
    [const N: usize] Lambda<N>: Type::callable(Vec::new(), Size::of(N)), |count| count.admits(N).then_some(Lambda(()));
    [] Visitor: Type::callable(Vec::new(), Size::between(1, 2)),
        |count| (count.admits(2) || count.admits(1)).then(|| Visitor { takes_key: count.admits(2) });
    [] AnyLambda: constant_type("Callable"), |count| Some(AnyLambda(count));
}
