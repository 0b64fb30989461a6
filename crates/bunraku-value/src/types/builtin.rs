//! The types that every environment has.

use super::{Alternatives, Bounds, Callable, Kind, ObjectType, ResourceName, Type, TypeSet, parse};
use crate::{Result, Value, bail};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Aliases that print by name even where others are spelt out.
pub(super) const ALIASES: [(&str, &str); 5] = [
    ("Data", "Variant[ScalarData, Undef, Hash[String, Data], Array[Data]]"),
    ("RichDataKey", "Variant[String, Numeric]"),
    (
        "RichData",
        "Variant[Scalar, SemVerRange, Binary, Sensitive, Type, TypeSet, URI, Object, Undef, Default,
            Hash[RichDataKey, RichData], Array[RichData]]",
    ),
    ("Puppet::LookupKey", "RichDataKey"),
    ("Puppet::LookupValue", "RichData"),
];

const OBJECTS: [(&str, &str); 5] = [
    (
        "Deferred",
        r"{attributes => {
            name => Pattern[/\A[$]?[a-z][a-z0-9_]*(?:::[a-z][a-z0-9_]*)*\z/],
            arguments => Optional[Array],
        }}",
    ),
    (
        "Error",
        "{type_parameters => {
            kind => Optional[Variant[String, Regexp, Type[Enum], Type[Pattern], Type[NotUndef], Type[Undef]]],
            issue_code => Optional[Variant[String, Regexp, Type[Enum], Type[Pattern], Type[NotUndef], Type[Undef]]],
        }, attributes => {
            msg => String[1],
            kind => Optional[String[1]],
            details => Optional[Hash[String[1], Data]],
            issue_code => Optional[String[1]],
        }, functions => {
            message => Callable[[], String[1]],
        }}",
    ),
    ("Annotation", "{}"),
    ("Pcore", "{}"),
    ("Puppet::LookupContext", "{}"),
];

const LONGEST_NAME: usize = 24;

/// By lower-case name.
type Table = FxHashMap<Box<[u8]>, Type>;

/// Types that are not written in terms of others.
static PRIMITIVE: LazyLock<Table> = LazyLock::new(|| {
    let kinds = [
        Kind::Any,
        Kind::Undef,
        Kind::Default,
        Kind::Scalar,
        Kind::ScalarData,
        Kind::Numeric,
        Kind::Boolean(None),
        Kind::Integer(Bounds::OPEN),
        Kind::Float(Bounds::OPEN),
        Kind::String(None),
        Kind::Enum { values: Vec::new(), ignore_case: false },
        Kind::Pattern(Alternatives(Vec::new())),
        Kind::Regexp(None),
        Kind::Binary,
        Kind::Timestamp(Bounds::OPEN),
        Kind::Timespan(Bounds::OPEN),
        Kind::SemVer(Vec::new()),
        Kind::SemVerRange,
        Kind::Uri(None),
        Kind::Collection(None),
        Kind::Array(Type::any(), None),
        Kind::Hash(Type::any(), Type::any(), None),
        Kind::Tuple(Vec::new(), None),
        Kind::Struct(Vec::new()),
        Kind::Variant(Alternatives(Vec::new())),
        Kind::Optional(None),
        Kind::NotUndef(None),
        Kind::Type(None),
        Kind::Sensitive(Type::any()),
        Kind::Iterable(None),
        Kind::Iterator(None),
        Kind::Init(None, Vec::new()),
        Kind::Callable(Callable::default()),
        Kind::CatalogEntry,
        Kind::Class(None),
        Kind::Resource(ResourceName::default()),
        Kind::Runtime { runtime: None, name: None },
        Kind::Unknown("UnresolvedReference".into()),
        Kind::Object(ObjectType::any()),
        Kind::TypeSet(TypeSet::any()),
    ];
    kinds.into_iter().map(Type::from).map(|ty| (key(ty.family()), ty)).collect()
});

static DERIVED: LazyLock<Table> = LazyLock::new(|| derive().expect("the built-in definitions are valid"));

fn derive() -> Result<Table> {
    let aliases = ALIASES.map(|(name, _)| Type::alias(name));
    let objects = OBJECTS.map(|(name, _)| Type::object(name));
    let table: Table = aliases.iter().chain(&objects).map(|ty| (key(ty.name()), ty.clone())).collect();
    let read = |text| parse::literal(text, &mut |name| Ok(find(&table, name)));
    for (ty, (_, text)) in aliases.iter().zip(ALIASES).chain(objects.iter().zip(OBJECTS)) {
        match (ty.kind(), read(text)?) {
            (Kind::Alias(alias), Value::Type(target)) => drop(alias.target.set(target)),
            (_, Value::Hash(definition)) => ty.define_object(&definition)?,
            _ => bail!("{text} defines no type"),
        }
    }
    Ok(table)
}

fn key(name: &str) -> Box<[u8]> {
    name.to_ascii_lowercase().into_bytes().into()
}

fn find(table: &Table, name: &str) -> Option<Type> {
    let name = name.strip_prefix("::").unwrap_or(name);
    let mut buffer = [0; LONGEST_NAME];
    let lower = buffer.get_mut(..name.len())?;
    lower.copy_from_slice(name.as_bytes());
    lower.make_ascii_lowercase();
    table.get(&*lower).cloned()
}

pub(super) fn primitive(name: &str) -> Option<Type> {
    find(&PRIMITIVE, name)
}

impl Type {
    /// A built-in type by name, in any case. Resource types are not among them.
    pub fn builtin(name: &str) -> Option<Type> {
        primitive(name).or_else(|| find(&DERIVED, name))
    }

    /// The name without parameters; for an alias or an object type, its own.
    pub fn name(&self) -> &str {
        match self.kind() {
            Kind::Alias(alias) => &alias.name,
            Kind::Object(object) => object.label(),
            Kind::Extension { base, .. } => base.name(),
            Kind::TypeSet(set) => set.name(),
            _ => self.family(),
        }
    }

    /// The name of the built-in type of which this is a case.
    pub(crate) fn family(&self) -> &'static str {
        match self.kind() {
            Kind::Any => "Any",
            Kind::Unit => "Unit",
            Kind::Undef => "Undef",
            Kind::Default => "Default",
            Kind::Scalar => "Scalar",
            Kind::ScalarData => "ScalarData",
            Kind::Numeric => "Numeric",
            Kind::Boolean(_) => "Boolean",
            Kind::Integer(_) => "Integer",
            Kind::Float(_) => "Float",
            Kind::String(_) | Kind::Literal(_) => "String",
            Kind::Enum { .. } => "Enum",
            Kind::Pattern(_) => "Pattern",
            Kind::Regexp(_) => "Regexp",
            Kind::Binary => "Binary",
            Kind::Timestamp(_) => "Timestamp",
            Kind::Timespan(_) => "Timespan",
            Kind::SemVer(_) => "SemVer",
            Kind::SemVerRange => "SemVerRange",
            Kind::Uri(_) => "URI",
            Kind::Collection(_) => "Collection",
            Kind::Array(..) => "Array",
            Kind::Hash(..) => "Hash",
            Kind::Tuple(..) => "Tuple",
            Kind::Struct(_) => "Struct",
            Kind::Variant(_) => "Variant",
            Kind::Optional(_) => "Optional",
            Kind::NotUndef(_) => "NotUndef",
            Kind::Type(_) => "Type",
            Kind::Sensitive(_) => "Sensitive",
            Kind::Iterable(_) => "Iterable",
            Kind::Iterator(_) => "Iterator",
            Kind::Init(..) => "Init",
            Kind::Callable(_) => "Callable",
            Kind::CatalogEntry => "CatalogEntry",
            Kind::Class(_) => "Class",
            Kind::Resource(_) => "Resource",
            Kind::Runtime { .. } => "Runtime",
            Kind::Unknown(_) => "TypeReference",
            Kind::Alias(_) => "TypeAlias",
            Kind::Object(_) | Kind::Extension { .. } => "Object",
            Kind::TypeSet(_) => "TypeSet",
        }
    }

    /// The same built-in type without parameters.
    pub(super) fn bare(&self) -> Type {
        primitive(self.family()).unwrap_or_else(|| self.clone())
    }
}

/// A type written in the source, read once.
#[macro_export]
macro_rules! constant_type {
    ($text:expr) => {{
        static TYPE: std::sync::LazyLock<$crate::Type> =
            std::sync::LazyLock::new(|| $crate::Type::parse($text).expect("a constant type is valid"));
        &*TYPE
    }};
}
