//! Whether every instance of one type is an instance of another, by Puppet's rules, which are not always sound.

use super::instance::decide;
use super::{Bounds, Callable, Kind, Member, Size, Type, construct, positions, struct_size, tuple_size};
use crate::{EcoString, Error, Map, Value, limits, ops};

const MAX_ALIAS_DEPTH: usize = 256;

impl Type {
    pub fn is_assignable_from(&self, other: &Type) -> bool {
        Comparison::default().accepts(self, other)
    }

    /// The language's `==`.
    pub fn is_equivalent(&self, other: &Type) -> bool {
        self == other || (self.is_assignable_from(other) && other.is_assignable_from(self))
    }

    /// Whether `Undef` is assignable, which makes a struct's key optional.
    pub fn accepts_undef(&self) -> bool {
        self.is_assignable_from(&Type::undef())
    }

    pub(super) fn accepts_any(&self) -> bool {
        self.is_assignable_from(&Type::any())
    }

    /// The type of what iteration over an instance yields: `None` if there is no iteration, `Some(None)` if unknown.
    fn iterated(&self) -> Option<Option<Type>> {
        let pair = |key, value| Kind::Tuple(vec![key, value], Some(Size::of(2))).into();
        let is_any = |ty: &Type| matches!(ty.kind(), Kind::Any);
        Some(match self.resolved().kind() {
            Kind::String(_) | Kind::Literal(_) | Kind::Enum { .. } => Some(Kind::String(Some(Size::of(1))).into()),
            Kind::Integer(_) => Some(Type::integer()),
            Kind::Collection(_) => None,
            Kind::Array(element, _) => Some(element.clone()).filter(|element| !is_any(element)),
            Kind::Hash(key, value, None) if is_any(key) && is_any(value) => Some(pair(Type::unit(), Type::unit())),
            Kind::Hash(key, value, _) => Some(pair(key.clone(), value.clone())),
            Kind::Tuple(types, _) => Some(Type::variant(types.iter().cloned())),
            Kind::Struct(members) if members.is_empty() => Some(pair(Type::unit(), Type::unit())),
            Kind::Struct(members) => Some(pair(
                Type::variant(members.iter().map(Member::key_type)),
                Type::variant(members.iter().map(|member| member.value.clone())),
            )),
            Kind::Iterable(element) | Kind::Iterator(element) => element.clone(),
            Kind::Type(Some(inner)) => match inner.kind() {
                Kind::Enum { .. } | Kind::Integer(Bounds { min: Some(_), max: Some(_) }) => Some(inner.clone()),
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// One question, with the aliases opened on the way to the part now in hand.
#[derive(Default)]
struct Comparison {
    opened: Vec<(Type, Type)>,
}

impl Comparison {
    fn accepts(&mut self, wide: &Type, narrow: &Type) -> bool {
        // Some nestings take exponential time.
        if !decide(limits::count_step().map(|()| true)) {
            return false;
        }
        match (wide.kind(), narrow.kind()) {
            (Kind::Any | Kind::Unit, _) | (_, Kind::Unit) => true,
            (_, Kind::Alias(alias)) => alias.target().is_some_and(|target| self.open(wide, narrow, (wide, target))),
            (Kind::Alias(alias), _) => alias.target().is_some_and(|target| self.open(wide, narrow, (target, narrow))),
            (Kind::Variant(ours), Kind::Variant(_)) if ours.is_empty() => true,
            (Kind::NotUndef(_), Kind::Variant(types)) if types.is_empty() => self.accepts_plain(wide, narrow),
            (_, Kind::Variant(types)) => !types.is_empty() && types.iter().all(|ty| self.accepts(wide, ty)),
            (_, Kind::Optional(inner)) => {
                self.accepts(wide, &Type::undef()) && inner.as_ref().is_none_or(|inner| self.accepts(wide, inner))
            }
            (_, Kind::NotUndef(Some(inner))) if !self.accepts(inner, &Type::undef()) => self.accepts(wide, inner),
            _ => self.accepts_plain(wide, narrow),
        }
    }

    /// Goes on with `next`, unless the pair has come round again. Then a recursive narrow type has been covered
    /// all the way, while a wide one has only offered itself.
    fn open(&mut self, wide: &Type, narrow: &Type, next: (&Type, &Type)) -> bool {
        let is_alias = |ty: &Type| matches!(ty.kind(), Kind::Alias(_));
        let same = |a: &Type, b: &Type| std::ptr::eq(a.kind(), b.kind());
        let recent = self.opened.iter().rev().take_while(|(_, earlier)| is_alias(narrow) || !is_alias(earlier));
        if recent.into_iter().any(|(a, b)| same(a, wide) && same(b, narrow)) {
            return is_alias(narrow);
        }
        if self.opened.len() >= MAX_ALIAS_DEPTH {
            return decide(Err(Error::unsupported(format!(
                "Comparing types through more than {MAX_ALIAS_DEPTH} aliases"
            ))));
        }
        self.opened.push((wide.clone(), narrow.clone()));
        let answer = self.accepts(next.0, next.1);
        self.opened.pop();
        answer
    }

    /// For a narrow type that is no union of others.
    fn accepts_plain(&mut self, wide: &Type, narrow: &Type) -> bool {
        match (wide.kind(), narrow.kind()) {
            (Kind::Undef | Kind::Optional(_), Kind::Undef)
            | (Kind::Optional(None), _)
            | (Kind::Default, Kind::Default)
            | (Kind::Binary, Kind::Binary)
            | (Kind::SemVerRange, Kind::SemVerRange)
            | (Kind::Numeric, Kind::Numeric | Kind::Integer(_) | Kind::Float(_))
            | (Kind::CatalogEntry, Kind::CatalogEntry | Kind::Class(_) | Kind::Resource(_)) => true,
            (Kind::ScalarData, kind) => is_scalar_data(kind),
            (Kind::Scalar, kind) => is_scalar(kind),
            (Kind::Boolean(ours), Kind::Boolean(theirs)) => ours.is_none() || ours == theirs,
            (Kind::Regexp(ours), Kind::Regexp(theirs)) => ours.is_none() || ours == theirs,
            (Kind::Class(ours), Kind::Class(theirs)) => ours.is_none() || ours == theirs,
            (Kind::Integer(ours), Kind::Integer(theirs)) => ours.covers(theirs),
            (Kind::Float(ours), Kind::Float(theirs)) => ours.covers(theirs),
            (Kind::Timestamp(ours), Kind::Timestamp(theirs)) => ours.covers(theirs),
            (Kind::Timespan(ours), Kind::Timespan(theirs)) => ours.covers(theirs),
            (Kind::SemVer(ours), Kind::SemVer(theirs)) => {
                ours.is_empty()
                    || (!theirs.is_empty() && theirs.iter().all(|range| ours.iter().any(|ours| ours.covers(range))))
            }
            (Kind::Uri(ours), Kind::Uri(theirs)) => {
                ours.as_ref().is_none_or(|ours| theirs.as_ref().is_some_and(|theirs| parameters_cover(ours, theirs)))
            }
            (Kind::String(_) | Kind::Literal(_) | Kind::Enum { .. } | Kind::Pattern(_), _) => {
                accepts_text(wide, narrow)
            }
            (Kind::Collection(size), kind) => collection_size(kind).is_some_and(|theirs| covers(*size, theirs)),
            (Kind::Array(element, size), kind @ (Kind::Array(..) | Kind::Tuple(..))) => {
                collection_size(kind).is_some_and(|theirs| covers(*size, theirs))
                    && elements(kind).iter().all(|ty| self.accepts(element, ty))
            }
            (Kind::Hash(key, value, size), Kind::Hash(their_key, their_value, their_size)) => {
                covers(*size, their_size.unwrap_or(Size::ANY))
                    && self.accepts(key, their_key)
                    && self.accepts(value, their_value)
            }
            (Kind::Hash(key, value, size), Kind::Struct(members)) => {
                covers(*size, Size::of(members.len()))
                    && members.iter().all(|member| {
                        key.is_instance(&member.name.clone().into()) && self.accepts(value, &member.value)
                    })
            }
            (Kind::Tuple(types, size), kind) => {
                wide == narrow || self.tuple_accepts(types, tuple_size(types, *size), kind)
            }
            (Kind::Struct(members), kind) => self.struct_accepts(members, kind),
            (Kind::Variant(types), _) => types.iter().any(|ty| self.accepts(ty, narrow)),
            (Kind::Optional(Some(inner)), _) => self.accepts(inner, narrow),
            (Kind::NotUndef(inner), _) => {
                !self.accepts(narrow, &Type::undef()) && inner.as_ref().is_none_or(|inner| self.accepts(inner, narrow))
            }
            (Kind::Type(ours), Kind::Type(theirs))
            | (Kind::Iterator(ours), Kind::Iterator(theirs))
            | (Kind::Init(ours, _), Kind::Init(theirs, _)) => {
                ours.as_ref().is_none_or(|ours| theirs.as_ref().is_some_and(|theirs| self.accepts(ours, theirs)))
            }
            (Kind::Sensitive(ours), Kind::Sensitive(theirs)) => self.accepts(ours, theirs),
            (Kind::Iterable(Some(element)), _) if !self.accepts(element, &Type::any()) => {
                narrow.iterated().flatten().is_some_and(|theirs| self.accepts(element, &theirs))
            }
            (Kind::Iterable(_), _) => narrow.iterated().is_some(),
            (Kind::Init(inner, args), _) => {
                decide(construct::sources(inner.as_ref(), args).map(|sources| self.accepts(&sources, narrow)))
            }
            (Kind::Callable(ours), Kind::Callable(theirs)) => self.callable_accepts(ours, theirs),
            (Kind::Resource(ours), Kind::Resource(theirs)) => {
                ours.type_name.is_none()
                    || (ours.has_type_of(theirs) && (ours.title.is_none() || ours.title == theirs.title))
            }
            (Kind::Runtime { runtime: None, .. }, Kind::Runtime { .. }) => true,
            (Kind::Runtime { .. } | Kind::Unknown(_), _) => wide == narrow,
            (Kind::Object(ours), Kind::Object(theirs)) => {
                ours.is_any() || wide == narrow || theirs.parent().is_some_and(|parent| self.accepts(wide, parent))
            }
            (Kind::Object(_), Kind::Extension { base, .. }) => self.accepts(wide, base),
            (Kind::Extension { base, parameters }, Kind::Extension { base: their_base, parameters: theirs }) => {
                self.accepts(base, their_base) && parameters_cover(parameters, theirs)
            }
            (Kind::TypeSet(ours), Kind::TypeSet(theirs)) => ours.is_any() || ours == theirs,
            _ => false,
        }
    }

    fn tuple_accepts(&mut self, types: &[Type], size: Size, narrow: &Kind) -> bool {
        match narrow {
            Kind::Tuple(theirs, their_size) => {
                size.covers(&tuple_size(theirs, *their_size))
                    && (types.is_empty() || !theirs.is_empty() || size.min == Some(0))
                    && positions(types).zip(theirs).all(|(ours, theirs)| self.accepts(ours, theirs))
            }
            Kind::Array(element, their_size) => {
                let their_size = their_size.unwrap_or(Size::ANY);
                let reached = their_size.max.map_or(usize::MAX, |max| max as usize);
                size.covers(&their_size) && types.iter().take(reached).all(|ty| self.accepts(ty, element))
            }
            _ => false,
        }
    }

    fn struct_accepts(&mut self, members: &[Member], narrow: &Kind) -> bool {
        match narrow {
            Kind::Struct(theirs) => {
                theirs.iter().all(|their| members.iter().any(|member| member.name == their.name))
                    && members.iter().all(|member| match theirs.iter().find(|their| their.name == member.name) {
                        Some(their) => {
                            (member.optional || !their.optional) && self.accepts(&member.value, &their.value)
                        }
                        None => member.optional,
                    })
            }
            Kind::Hash(key, value, size) => {
                struct_size(members).covers(&size.unwrap_or(Size::ANY))
                    && members
                        .iter()
                        .filter(|member| !member.optional)
                        .all(|member| self.accepts(&member.value, value) && self.accepts(&Type::string(), key))
            }
            _ => false,
        }
    }

    /// Parameters and blocks compare the other way round: the callable must take whatever it may be given.
    fn callable_accepts(&mut self, ours: &Callable, theirs: &Callable) -> bool {
        if let Some(returns) = &ours.returns
            && !self.accepts(returns, &theirs.returns.clone().unwrap_or_else(Type::any))
        {
            return false;
        }
        let Some(parameters) = &ours.parameters else { return true };
        let block = |callable: &Callable| callable.block.clone().unwrap_or_else(Type::undef);
        theirs.parameters.as_ref().is_some_and(|theirs| self.accepts(theirs, parameters))
            && ((ours.block.is_none() && theirs.block.is_none()) || self.accepts(&block(theirs), &block(ours)))
    }
}

fn is_scalar_data(kind: &Kind) -> bool {
    use Kind::{Boolean, Enum, Float, Integer, Literal, Numeric, Pattern, ScalarData, String};
    matches!(
        kind,
        ScalarData | Numeric | Integer(_) | Float(_) | Boolean(_) | String(_) | Literal(_) | Enum { .. } | Pattern(_)
    )
}

fn is_scalar(kind: &Kind) -> bool {
    use Kind::{Regexp, Scalar, SemVer, SemVerRange, Timespan, Timestamp};
    is_scalar_data(kind) || matches!(kind, Scalar | Regexp(_) | SemVer(_) | SemVerRange | Timespan(_) | Timestamp(_))
}

fn covers(ours: Option<Size>, theirs: Size) -> bool {
    ours.is_none_or(|ours| ours.covers(&theirs))
}

fn collection_size(kind: &Kind) -> Option<Size> {
    match kind {
        Kind::Collection(size) | Kind::Array(_, size) | Kind::Hash(_, _, size) => Some(size.unwrap_or(Size::ANY)),
        Kind::Tuple(types, size) => Some(size.unwrap_or(Size::of(types.len()))),
        Kind::Struct(members) => Some(Size::of(members.len())),
        _ => None,
    }
}

fn elements(kind: &Kind) -> &[Type] {
    match kind {
        Kind::Array(element, _) => std::slice::from_ref(element),
        Kind::Tuple(types, _) => types,
        _ => &[],
    }
}

/// The lengths of the shortest and the longest.
pub(super) fn lengths(values: &[EcoString]) -> Option<Size> {
    values.iter().map(|value| Size::of(value.chars().count())).reduce(|all, one| all.span(&one))
}

fn accepts_text(wide: &Type, narrow: &Type) -> bool {
    let (listed, size): (&[EcoString], _) = match narrow.kind() {
        Kind::Literal(only) => (std::slice::from_ref(only), None),
        Kind::Enum { values, .. } => (values, None),
        Kind::String(size) => (&[], *size),
        Kind::Pattern(_) => (&[], None),
        _ => return false,
    };
    let folds = matches!(narrow.kind(), Kind::Enum { ignore_case: true, .. });
    let lists_all = || !listed.is_empty() && listed.iter().all(|text| wide.lists(text));
    match wide.kind() {
        Kind::String(ours) => covers(*ours, lengths(listed).or(size).unwrap_or(Size::ANY)),
        // Puppet does not look at the value of an `Enum` of one.
        Kind::Literal(_) if matches!(narrow.kind(), Kind::Enum { .. }) => listed.len() == 1 && !folds,
        Kind::Enum { values, ignore_case } => values.is_empty() || ((*ignore_case || !folds) && lists_all()),
        Kind::Pattern(regexps) => regexps.is_empty() || wide == narrow || lists_all(),
        _ => lists_all(),
    }
}

/// For the parameters of `URI` and of object types, which are patterns as in a `case`.
fn parameters_cover(ours: &Map, theirs: &Map) -> bool {
    ours.iter().all(|(name, pattern)| match (pattern, theirs.get(name)) {
        (Value::Type(wide), Some(Value::Type(narrow))) if wide.is_assignable_from(narrow) => true,
        (_, Some(given)) => decide(ops::case_matches(given, pattern, &mut None)),
        (_, None) => false,
    })
}
