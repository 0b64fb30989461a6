//! The type of a value, at three levels of detail.

use super::{Bounds, Kind, Member, ResourceName, Size, Type, assign, instance};
use crate::{EcoString, Map, SemVerRange, Value, constant_type};

impl Type {
    /// `type($value, detailed)`: arrays are tuples, and hashes structs where they can be.
    pub fn of(value: &Value) -> Type {
        match value {
            Value::Array(items) if !items.is_empty() => Kind::Tuple(items.iter().map(Type::of).collect(), None).into(),
            Value::Hash(entries) if !entries.is_empty() => struct_of(entries).unwrap_or_else(|| {
                let (keys, values) = (entries.keys().map(Type::of), entries.values().map(Type::of));
                Type::hash(Type::variant(keys), Type::variant(values), Some(Size::of(entries.len())))
            }),
            Value::SemVer(_) => {
                Kind::SemVer(SemVerRange::from_args(&[value.clone(), value.clone()]).into_iter().collect()).into()
            }
            _ => Type::of_reduced(value),
        }
    }

    /// `type($value, reduced)`: a collection has one type for all its elements.
    pub fn of_reduced(value: &Value) -> Type {
        let kind = match value {
            Value::Undef => return Type::undef(),
            Value::Default => Kind::Default,
            Value::Bool(flag) => Kind::Boolean(Some(*flag)),
            Value::Int(number) => Kind::Integer(Bounds::exactly(*number)),
            Value::Float(number) => Kind::Float(Bounds::exactly(*number)),
            Value::Str(text) => Kind::Literal(text.clone()),
            Value::Bytes(bytes) => Kind::Literal(String::from_utf8_lossy(bytes).into()),
            Value::Array(items) => Kind::Array(common_to(items.iter()), Some(Size::of(items.len()))),
            Value::Hash(entries) => {
                Kind::Hash(common_to(entries.keys()), common_to(entries.values()), Some(Size::of(entries.len())))
            }
            Value::Sensitive(secret) => return Type::sensitive(&Type::of_reduced(secret)),
            Value::Binary(_) => Kind::Binary,
            Value::Symbol(_) => Kind::Runtime { runtime: Some("ruby".into()), name: Some("Symbol".into()) },
            Value::Regexp(regexp) => Kind::Regexp(Some(regexp.clone())),
            Value::Timestamp(time) => Kind::Timestamp(Bounds::exactly(*time)),
            Value::Timespan(span) => Kind::Timespan(Bounds::exactly(*span)),
            Value::SemVer(_) => Kind::SemVer(Vec::new()),
            Value::SemVerRange(_) => Kind::SemVerRange,
            Value::Uri(uri) => Kind::Uri(instance::uri_parts(uri)),
            Value::Type(ty) => Kind::Type(Some(ty.clone())),
            Value::Object(object) => return object.exact_type(),
            Value::Iterator(sequence) => Kind::Iterator(sequence.element_type()),
            Value::Reference(reference) => {
                Kind::Type(Some(Type::resource(reference.type_name.clone(), Some(reference.title.clone()))))
            }
        };
        kind.into()
    }

    /// `type($value, generalized)`
    pub fn of_generalized(value: &Value) -> Type {
        Type::of_reduced(value).generalize()
    }

    /// The type without its ranges, lengths and particular values.
    pub fn generalize(&self) -> Type {
        match self.kind() {
            Kind::Boolean(_)
            | Kind::Integer(_)
            | Kind::Float(_)
            | Kind::String(_)
            | Kind::Literal(_)
            | Kind::Timestamp(_)
            | Kind::Timespan(_)
            | Kind::Uri(_)
            | Kind::Collection(_) => self.bare(),
            Kind::Enum { values, .. } => Kind::String(assign::lengths(values)).into(),
            Kind::Array(element, _) => Kind::Array(element.generalize(), None).into(),
            Kind::Hash(_, _, Some(Size::EMPTY)) => self.clone(),
            Kind::Hash(key, value, _) => Kind::Hash(key.generalize(), value.generalize(), None).into(),
            Kind::Extension { base, .. } => base.clone(),
            // Making it anew would generalize it once more, and so double the work at each level.
            Kind::Sensitive(inner) => Kind::Sensitive(inner.generalize()).into(),
            _ => self.map_parts(Type::generalize),
        }
    }

    /// The narrowest type, of those Puppet considers, that accepts both. `Undef` does not count.
    pub fn common(&self, other: &Type) -> Type {
        match (self.kind(), other.kind()) {
            (Kind::Undef, _) => return other.clone(),
            (_, Kind::Undef) => return self.clone(),
            (Kind::Unit, _) => return other.clone(),
            _ if self.is_assignable_from(other) => return self.clone(),
            _ if other.is_assignable_from(self) => return other.clone(),
            _ => {}
        }
        if let Some(alike) = self.common_of_one_kind(other) {
            return alike;
        }
        let accepts_both = |ty: &&Type| ty.is_assignable_from(self) && ty.is_assignable_from(other);
        let plain =
            [constant_type!("Numeric"), constant_type!("ScalarData"), constant_type!("Scalar"), constant_type!("Data")];
        match (plain.into_iter().find(accepts_both), self.kind(), other.kind()) {
            (Some(found), ..) => found.clone(),
            (None, Kind::Type(Some(ours)), Kind::Type(Some(theirs))) => Kind::Type(Some(ours.common(theirs))).into(),
            _ => Some(constant_type!("RichData")).filter(accepts_both).cloned().unwrap_or_else(Type::any),
        }
    }

    fn common_of_one_kind(&self, other: &Type) -> Option<Type> {
        if let (Some(ours), Some(theirs)) = (self.listed(), other.listed()) {
            return Some(Type::enumeration(ours.iter().chain(theirs).cloned(), false));
        }
        let kind = match (self.kind(), other.kind()) {
            (Kind::Array(ours, _), Kind::Array(theirs, _)) => Kind::Array(ours.common(theirs), None),
            (Kind::Hash(key, value, _), Kind::Hash(their_key, their_value, _)) => {
                Kind::Hash(key.common(their_key), value.common(their_value), None)
            }
            (Kind::Resource(ours), Kind::Resource(theirs)) if ours.type_name == theirs.type_name => {
                Kind::Resource(ResourceName { type_name: ours.type_name.clone(), title: None })
            }
            (Kind::Integer(ours), Kind::Integer(theirs)) => Kind::Integer(ours.span(theirs)),
            (Kind::Float(ours), Kind::Float(theirs)) => Kind::Float(ours.span(theirs)),
            (Kind::String(Some(ours)), Kind::String(Some(theirs))) => Kind::String(Some(ours.span(theirs))),
            (Kind::String(_), Kind::Literal(_)) | (Kind::Literal(_), Kind::String(_)) => Kind::String(None),
            (Kind::String(_), Kind::Enum { .. }) | (Kind::Enum { .. }, Kind::String(_)) => {
                return Some(Type::enumeration([], false));
            }
            (Kind::Pattern(ours), Kind::Pattern(theirs)) => {
                return Some(Type::pattern(ours.iter().chain(theirs.iter()).cloned()));
            }
            (Kind::Variant(_), Kind::Variant(_)) => return Some(Type::variant([self.clone(), other.clone()])),
            (Kind::Class(_), Kind::Class(_))
            | (Kind::Resource(_), Kind::Resource(_))
            | (Kind::Regexp(_), Kind::Regexp(_))
            | (Kind::Callable(_), Kind::Callable(_)) => return Some(self.bare()),
            _ => return None,
        };
        Some(kind.into())
    }

    fn listed(&self) -> Option<&[EcoString]> {
        match self.kind() {
            Kind::Literal(only) => Some(std::slice::from_ref(only)),
            Kind::Enum { values, .. } => Some(values),
            _ => None,
        }
    }
}

fn common_to<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Type {
    // Widening by one string at a time would take quadratic time.
    let strings: Option<Vec<_>> = values.clone().map(|value| value.as_str().map(EcoString::from)).collect();
    match strings {
        Some(strings) if strings.iter().any(|text| Some(text) != strings.first()) => Type::enumeration(strings, false),
        _ => values.map(Type::of_reduced).reduce(|all, one| all.common(&one)).unwrap_or_else(Type::unit),
    }
}

fn struct_of(entries: &Map) -> Option<Type> {
    let names: Vec<_> =
        entries.keys().map(|key| key.as_str().filter(|name| !name.is_empty())).collect::<Option<_>>()?;
    let member = |(name, value): (&str, _)| Member { name: name.into(), optional: false, value: Type::of(value) };
    Some(Kind::Struct(names.into_iter().zip(entries.values()).map(member).collect()).into())
}
