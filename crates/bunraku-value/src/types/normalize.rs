//! The simplified form that Puppet gives the meaning of an alias, and types in its error messages.

use super::{Bounds, Callable, Kind, Member, Type, parameterize};

impl Type {
    /// Not always equivalent: Puppet drops the size of a `Collection` and of an `Array[Any]` here.
    pub(super) fn normalize(&self) -> Type {
        let normal = self.map_parts(Type::normalize);
        match normal.kind() {
            Kind::Collection(_) => self.bare(),
            Kind::Array(element, _) if matches!(element.kind(), Kind::Any) => self.bare(),
            Kind::NotUndef(Some(inner)) => match inner.kind() {
                Kind::Optional(optional) => Type::not_undef(optional.clone().unwrap_or_else(Type::any)).normalize(),
                _ if !inner.accepts_undef() => inner.clone(),
                _ => normal,
            },
            Kind::Optional(Some(inner)) => match inner.kind() {
                Kind::NotUndef(defined) => Type::from(Kind::Optional(defined.clone())).normalize(),
                _ if inner.accepts_undef() => inner.clone(),
                _ => normal,
            },
            Kind::Variant(types) if !types.is_empty() => normal_variant(types),
            _ => normal,
        }
    }

    /// The same type with `change` applied to those directly inside it.
    pub(super) fn map_parts(&self, change: fn(&Type) -> Type) -> Type {
        let inside = |inner: &Option<Type>| inner.as_ref().map(change);
        let kind = match self.kind() {
            Kind::Array(element, size) => Kind::Array(change(element), *size),
            Kind::Hash(key, value, size) => Kind::Hash(change(key), change(value), *size),
            Kind::Tuple(types, size) => Kind::Tuple(types.iter().map(change).collect(), *size),
            Kind::Struct(members) => Kind::Struct(
                members.iter().map(|member| Member { value: change(&member.value), ..member.clone() }).collect(),
            ),
            Kind::Variant(types) => return Type::variant(types.iter().map(change)),
            Kind::Optional(inner) => Kind::Optional(inside(inner)),
            Kind::NotUndef(Some(inner)) => return Type::not_undef(change(inner)),
            Kind::Type(inner) => Kind::Type(inside(inner)),
            Kind::Sensitive(inner) => return Type::sensitive(&change(inner)),
            Kind::Iterable(inner) => Kind::Iterable(inside(inner)),
            Kind::Iterator(inner) => Kind::Iterator(inside(inner)),
            Kind::Callable(Callable { parameters, block, returns }) => Kind::Callable(Callable {
                parameters: inside(parameters),
                block: inside(block),
                returns: inside(returns),
            }),
            _ => return self.clone(),
        };
        kind.into()
    }
}

fn normal_variant(types: &[Type]) -> Type {
    if types.iter().any(|ty| matches!(ty.kind(), Kind::Undef | Kind::Optional(_))) {
        let defined = types.iter().filter_map(|ty| match ty.kind() {
            Kind::Undef => None,
            Kind::Optional(inner) => inner.clone(),
            _ => Some(ty.clone()),
        });
        return Type::optional(Type::variant(defined)).normalize();
    }

    let mut types = types.to_vec();
    let defined = take_several(&mut types, |kind| match kind {
        Kind::NotUndef(inner) => Some(inner.clone().unwrap_or_else(Type::any)),
        _ => None,
    });
    types.extend(defined.map(|inner| Type::not_undef(Type::variant(inner).normalize())));
    for folding in [false, true] {
        let listed = take_several(&mut types, |kind| match kind {
            Kind::Literal(only) if !folding => Some(vec![only.clone()]),
            Kind::Enum { values, ignore_case } if *ignore_case == folding && !values.is_empty() => {
                Some(values.iter().map(|value| if folding { value.to_lowercase() } else { value.clone() }).collect())
            }
            _ => None,
        });
        types.extend(listed.map(|values| Type::enumeration(values.into_iter().flatten(), folding)));
    }
    let patterns =
        take_several(&mut types, |kind| if let Kind::Pattern(all) = kind { Some(all.to_vec()) } else { None });
    types.extend(patterns.map(|regexps| Type::pattern(regexps.into_iter().flatten())));

    let versions = take_several(&mut types, |kind| if let Kind::SemVer(all) = kind { Some(all.clone()) } else { None });
    types.splice(..0, versions.map(|ranges| Kind::SemVer(parameterize::merge_versions(ranges.concat())).into()));
    macro_rules! merge_ranges {
        ($($kind:ident when $joins:expr),*) => {$(
            let ranges = take_several(&mut types, |kind| if let Kind::$kind(bounds) = kind { Some(*bounds) } else { None });
            let merged = merge_from_last(ranges.unwrap_or_default(), |a, b| $joins(a, b).then(|| a.span(b)));
            types.splice(..0, merged.into_iter().map(|bounds| Kind::$kind(bounds).into()));
        )*};
    }
    merge_ranges!(Integer when touches, Float when Bounds::overlaps, Timespan when Bounds::overlaps, Timestamp when Bounds::overlaps);
    Type::variant(types)
}

fn touches(a: &Bounds<i64>, b: &Bounds<i64>) -> bool {
    Bounds { min: a.min.map(|min| min.saturating_sub(1)), max: a.max.map(|max| max.saturating_add(1)) }.overlaps(b)
}

/// Removes the types that `pick` selects and returns what it made of them, if there are two or more.
fn take_several<T>(types: &mut Vec<Type>, pick: impl Fn(&Kind) -> Option<T>) -> Option<Vec<T>> {
    let picked: Vec<_> = types.iter().filter_map(|ty| pick(ty.kind())).collect();
    (picked.len() > 1).then(|| {
        types.retain(|ty| pick(ty.kind()).is_none());
        picked
    })
}

/// Lets the last range absorb all that it can, then the last of those left, and so on.
pub(super) fn merge_from_last<T>(mut ranges: Vec<T>, merge: impl Fn(&T, &T) -> Option<T>) -> Vec<T> {
    let mut merged = Vec::new();
    while let Some(mut grown) = ranges.pop() {
        ranges.retain(|range| merge(&grown, range).map(|union| grown = union).is_none());
        merged.push(grown);
    }
    merged
}
