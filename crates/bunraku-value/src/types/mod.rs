//! Puppet's type system.

mod alias;
mod assign;
mod bounds;
mod builtin;
mod construct;
mod infer;
mod instance;
mod mismatch;
mod normalize;
mod object;
mod parameterize;
mod parse;
mod print;
mod signature;
#[cfg(test)]
mod tests;
mod type_set;

pub use alias::Alias;
pub use bounds::{Bounds, Size};
pub use construct::TypeHost;
pub use instance::take_undecided;
pub(crate) use instance::{leave_undecided, text};
pub use object::{Object, ObjectType};
pub use parse::Resolver;
pub use signature::Signature;
pub use type_set::TypeSet;

use crate::{Hash, Map, Regexp, SemVerRange, Timespan, Timestamp, Value};
use ecow::EcoString;
use std::sync::{Arc, LazyLock};

/// A type; cheap to clone. Rust's `==` compares the way it is written, as hash keys do; the language's is
/// [`Type::is_equivalent`].
#[derive(Clone)]
pub struct Type(Arc<Kind>);

/// What a type is made of. `None` stands for a parameter that was left out.
#[derive(Clone, PartialEq)]
pub enum Kind {
    Any,
    /// The element type of an empty collection: it fits everywhere.
    Unit,
    Undef,
    Default,
    Scalar,
    ScalarData,
    Numeric,
    Boolean(Option<bool>),
    Integer(Bounds<i64>),
    Float(Bounds<f64>),
    String(Option<Size>),
    /// The type of one string, which prints as `String`.
    Literal(EcoString),
    /// The values are sorted and distinct.
    Enum {
        values: Vec<EcoString>,
        ignore_case: bool,
    },
    Pattern(Alternatives<Regexp>),
    Regexp(Option<Regexp>),
    Binary,
    Timestamp(Bounds<Timestamp>),
    Timespan(Bounds<Timespan>),
    SemVer(Vec<SemVerRange>),
    SemVerRange,
    Uri(Option<Hash>),
    Collection(Option<Size>),
    Array(Type, Option<Size>),
    Hash(Type, Type, Option<Size>),
    Tuple(Vec<Type>, Option<Size>),
    Struct(Vec<Member>),
    Variant(Alternatives<Type>),
    Optional(Option<Type>),
    NotUndef(Option<Type>),
    Type(Option<Type>),
    Sensitive(Type),
    Iterable(Option<Type>),
    Iterator(Option<Type>),
    Init(Option<Type>, Vec<Value>),
    Callable(Callable),
    CatalogEntry,
    Class(Option<EcoString>),
    Resource(ResourceName),
    Runtime {
        runtime: Option<EcoString>,
        name: Option<EcoString>,
    },
    /// A name that no type has: Puppet's `TypeReference`.
    Unknown(EcoString),
    Alias(Alias),
    Object(ObjectType),
    /// An object type with its type parameters given, such as `Error['kind']`.
    Extension {
        base: Type,
        parameters: Hash,
    },
    TypeSet(TypeSet),
}

/// A list whose order shows in print but not in comparisons.
#[derive(Clone)]
pub struct Alternatives<T>(Vec<T>);

/// An entry of a `Struct`.
#[derive(Clone, PartialEq)]
pub struct Member {
    pub name: EcoString,
    /// Whether the key may be absent.
    pub optional: bool,
    pub value: Type,
}

#[derive(Clone, Default, PartialEq)]
pub struct Callable {
    /// A `Tuple`.
    pub parameters: Option<Type>,
    pub block: Option<Type>,
    pub returns: Option<Type>,
}

/// `Resource`, `File` or `File['/x']`.
#[derive(Clone, Default)]
pub struct ResourceName {
    pub type_name: Option<EcoString>,
    pub title: Option<EcoString>,
}

macro_rules! constant_types {
    ($($name:ident => $kind:expr),* $(,)?) => {$(
        pub fn $name() -> Type {
            static TYPE: LazyLock<Type> = LazyLock::new(|| $kind.into());
            TYPE.clone()
        }
    )*};
}

impl Type {
    constant_types! {
        any => Kind::Any,
        unit => Kind::Unit,
        undef => Kind::Undef,
        boolean => Kind::Boolean(None),
        integer => Kind::Integer(Bounds::OPEN),
        float => Kind::Float(Bounds::OPEN),
        numeric => Kind::Numeric,
        string => Kind::String(None),
    }

    pub fn kind(&self) -> &Kind {
        &self.0
    }

    /// The types written directly inside this one.
    pub(crate) fn parts(&self) -> Vec<&Type> {
        match self.kind() {
            Kind::Array(inner, _) | Kind::Sensitive(inner) => vec![inner],
            Kind::Hash(key, value, _) => vec![key, value],
            Kind::Tuple(types, _) | Kind::Variant(Alternatives(types)) => types.iter().collect(),
            Kind::Struct(members) => members.iter().map(|member| &member.value).collect(),
            Kind::Callable(callable) => {
                [&callable.parameters, &callable.block, &callable.returns].into_iter().flatten().collect()
            }
            Kind::Optional(inner)
            | Kind::NotUndef(inner)
            | Kind::Type(inner)
            | Kind::Iterable(inner)
            | Kind::Iterator(inner)
            | Kind::Init(inner, _) => inner.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// A resource type or, with a title, a reference. The name is kept as given: capitalize it first.
    pub fn resource(type_name: impl Into<EcoString>, title: Option<EcoString>) -> Type {
        Kind::Resource(ResourceName { type_name: Some(type_name.into()), title }).into()
    }

    /// `Class[name]`. The name is kept as given: lower-case it first.
    pub fn class(name: impl Into<EcoString>) -> Type {
        Kind::Class(Some(name.into())).into()
    }

    /// The type name and the title, if this is a reference such as `File['/x']` or `Class['ntp']`.
    pub fn as_reference(&self) -> Option<(&str, &str)> {
        match self.kind() {
            Kind::Resource(ResourceName { type_name: Some(type_name), title: Some(title) }) => Some((type_name, title)),
            Kind::Class(Some(name)) => Some(("Class", name)),
            _ => None,
        }
    }

    pub fn array(element: Type, size: Option<Size>) -> Type {
        let element = if size == Some(Size::EMPTY) { Type::unit() } else { element };
        Kind::Array(element, size.map(Size::non_negative)).into()
    }

    pub fn hash(key: Type, value: Type, size: Option<Size>) -> Type {
        let (key, value) = if size == Some(Size::EMPTY) { (Type::unit(), Type::unit()) } else { (key, value) };
        Kind::Hash(key, value, size.map(Size::non_negative)).into()
    }

    /// Keeps only the general form of `inner`, since a range or a length would give the secret away.
    pub fn sensitive(inner: &Type) -> Type {
        Kind::Sensitive(inner.generalize()).into()
    }

    pub fn enumeration(values: impl IntoIterator<Item = EcoString>, ignore_case: bool) -> Type {
        let mut values = Vec::from_iter(values);
        values.sort();
        values.dedup();
        Kind::Enum { values, ignore_case }.into()
    }

    pub fn pattern(regexps: impl IntoIterator<Item = Regexp>) -> Type {
        let distinct = indexmap::IndexSet::<Regexp, rustc_hash::FxBuildHasher>::from_iter(regexps);
        Kind::Pattern(Alternatives(Vec::from_iter(distinct))).into()
    }

    pub fn optional(inner: Type) -> Type {
        Kind::Optional(Some(inner)).into()
    }

    /// A `Variant` without nesting or repeats, or the only type left.
    pub fn variant(types: impl IntoIterator<Item = Type>) -> Type {
        let mut distinct = indexmap::IndexSet::<Type, rustc_hash::FxBuildHasher>::default();
        for ty in types {
            match ty.kind() {
                Kind::Variant(nested) => distinct.extend(nested.iter().cloned()),
                _ => distinct.extend([ty]),
            }
        }
        match <[Type; 1]>::try_from(Vec::from_iter(distinct)) {
            Ok([only]) => only,
            Err(types) => Kind::Variant(Alternatives(types)).into(),
        }
    }

    /// The type of a lambda or a function: its parameters' types, and how many arguments it takes.
    pub fn callable(mut parameters: Vec<Type>, count: Size) -> Type {
        if parameters.is_empty() && count != Size::EMPTY {
            parameters.push(Type::unit());
        }
        let parameters = Some(Kind::Tuple(parameters, Some(count)).into());
        Kind::Callable(Callable { parameters, ..Callable::default() }).into()
    }
}

impl Member {
    /// The type of the key, as Puppet keeps it.
    pub(crate) fn key_type(&self) -> Type {
        let name = Type::from(Kind::Literal(self.name.clone()));
        if self.optional { Type::optional(name) } else { name }
    }
}

/// How many entries a hash of these members may have.
fn struct_size(members: &[Member]) -> Size {
    Size::between(members.iter().filter(|member| !member.optional).count() as i64, members.len() as i64)
}

/// How many elements a tuple may have; a bare `Tuple` has any number.
fn tuple_size(types: &[Type], size: Option<Size>) -> Size {
    size.unwrap_or(if types.is_empty() { Size::ANY } else { Size::of(types.len()) })
}

/// The type at each position of a tuple; the last one goes on for ever.
fn positions<T>(types: &[T]) -> impl Iterator<Item = &T> {
    types.iter().chain(types.last().into_iter().cycle())
}

/// A hash of the entries that have a value.
fn present<const N: usize>(entries: [(&str, Option<Value>); N]) -> Map {
    entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type(Arc::new(kind))
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl Eq for Type {}

impl std::hash::Hash for Type {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self.kind()).hash(state);
        match self.kind() {
            Kind::Resource(ResourceName { title: name, .. }) | Kind::Class(name) => name.hash(state),
            Kind::Literal(text) => text.hash(state),
            Kind::Integer(bounds) => bounds.hash(state),
            Kind::Float(bounds) => bounds.min.map(|min| (min + 0.0).to_bits()).hash(state),
            Kind::Type(inner) => inner.hash(state),
            Kind::Tuple(types, _) => types.hash(state),
            Kind::Struct(members) => members.iter().for_each(|member| (&member.name, &member.value).hash(state)),
            _ => {}
        }
    }
}

impl PartialEq for ResourceName {
    fn eq(&self, other: &ResourceName) -> bool {
        self.title == other.title && self.has_type_of(other)
    }
}

impl ResourceName {
    fn has_type_of(&self, other: &ResourceName) -> bool {
        match (&self.type_name, &other.type_name) {
            (Some(ours), Some(theirs)) => ours.eq_ignore_ascii_case(theirs),
            (ours, theirs) => ours == theirs,
        }
    }
}

impl<T: PartialEq> PartialEq for Alternatives<T> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|item| other.contains(item))
    }
}

impl<T> std::ops::Deref for Alternatives<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
