//! Whether a value belongs to a type. Every parameter passes through here, so the common cases allocate nothing.

use super::{Kind, Member, Size, Type, construct, positions};
use crate::{Error, Hash, Map, Regexp, Result, Uri, Value, ops};
use std::borrow::Cow;
use std::cell::Cell;

thread_local! {
    static UNDECIDED: Cell<Option<Error>> = const { Cell::new(None) };
}

/// Why a type test on this thread could not be decided, if one could not. The evaluator asks after each compile.
pub fn take_undecided() -> Option<Error> {
    UNDECIDED.take()
}

/// Keeps the first reason for [`take_undecided`].
pub(crate) fn leave_undecided(reason: Error) {
    UNDECIDED.set(UNDECIDED.take().or(Some(reason)));
}

/// Reads a test that could not be made as false, and keeps the reason.
pub(super) fn decide(test: Result<bool>) -> bool {
    test.unwrap_or_else(|error| {
        leave_undecided(error);
        false
    })
}

/// The aliases entered on the way to one value. Meeting one again is a circle that proves nothing.
struct Entered<'a> {
    alias: &'a Type,
    outer: Option<&'a Entered<'a>>,
}

impl Type {
    pub fn is_instance(&self, value: &Value) -> bool {
        self.holds(value, None)
    }

    fn holds(&self, value: &Value, entered: Option<&Entered>) -> bool {
        match (self.kind(), value) {
            (Kind::Any | Kind::Unit, _)
            | (Kind::Undef | Kind::Optional(_), Value::Undef)
            | (Kind::Default, Value::Default)
            | (Kind::Numeric, Value::Int(_) | Value::Float(_))
            | (Kind::String(None), Value::Str(_) | Value::Bytes(_))
            | (Kind::Binary, Value::Binary(_))
            | (Kind::SemVerRange, Value::SemVerRange(_)) => true,
            (Kind::ScalarData, _) => is_scalar_data(value),
            (Kind::Scalar, _) => is_scalar(value),
            (Kind::Boolean(expected), Value::Bool(flag)) => expected.is_none_or(|expected| expected == *flag),
            (Kind::Integer(bounds), Value::Int(number)) => bounds.contains(*number),
            (Kind::Float(bounds), Value::Float(number)) => bounds.contains(*number),
            (Kind::String(Some(size)), Value::Str(text)) => {
                size.admits(text.len()) && size.admits(text.len().div_ceil(char::MAX_LEN_UTF8))
                    || size.admits(text.chars().count())
            }
            (Kind::String(Some(size)), Value::Bytes(bytes)) => size.admits(bytes.len()),
            (Kind::Literal(_) | Kind::Enum { .. } | Kind::Pattern(_), _) => {
                text(value).is_some_and(|text| self.lists(&text))
            }
            (Kind::Regexp(expected), Value::Regexp(regexp)) => {
                expected.as_ref().is_none_or(|expected| expected == regexp)
            }
            (Kind::Timestamp(bounds), Value::Timestamp(time)) => bounds.contains(*time),
            (Kind::Timespan(bounds), Value::Timespan(span)) => bounds.contains(*span),
            (Kind::SemVer(ranges), Value::SemVer(version)) => {
                ranges.is_empty() || ranges.iter().any(|range| range.includes(version))
            }
            (Kind::Uri(parts), Value::Uri(_)) => parts.as_ref().is_none_or(|parts| members_match(value, parts)),
            (Kind::Collection(size), Value::Array(items)) => fits(size, items.len()),
            (Kind::Collection(size), Value::Hash(entries)) => fits(size, entries.len()),
            (Kind::Array(element, size), Value::Array(items)) => {
                fits(size, items.len()) && element.holds_all(items.iter())
            }
            (Kind::Hash(key, element, size), Value::Hash(entries)) => {
                fits(size, entries.len()) && key.holds_all(entries.keys()) && element.holds_all(entries.values())
            }
            (Kind::Tuple(types, size), Value::Array(items)) => {
                super::tuple_size(types, *size).admits(items.len())
                    && positions(types).zip(items.iter()).all(|(ty, item)| ty.is_instance(item))
            }
            (Kind::Struct(members), Value::Hash(entries)) => is_struct(members, entries),
            (Kind::Variant(types), _) => types.iter().any(|ty| ty.holds(value, entered)),
            (Kind::Optional(Some(inner)), _) => inner.holds(value, entered),
            (Kind::NotUndef(inner), _) => {
                !value.is_undef() && inner.as_ref().is_none_or(|inner| inner.holds(value, entered))
            }
            (Kind::Type(None), Value::Type(_) | Value::Reference(_)) => true,
            (Kind::Type(Some(inner)), Value::Type(ty)) => inner.is_assignable_from(ty),
            (Kind::Sensitive(inner), Value::Sensitive(secret)) => inner.is_instance(secret),
            (Kind::Iterable(element), _) if element.as_ref().is_none_or(Type::accepts_any) => value.is_iterable(),
            (Kind::Iterator(None), Value::Iterator(_)) => true,
            (Kind::Type(_), Value::Reference(_))
            | (Kind::Iterable(_), _)
            | (Kind::Iterator(_), Value::Iterator(_))
            | (Kind::Runtime { .. }, Value::Symbol(_)) => self.is_assignable_from(&Type::of_reduced(value)),
            (Kind::Init(inner, args), _) => {
                decide(construct::sources(inner.as_ref(), args).map(|sources| sources.holds(value, entered)))
            }
            (Kind::Alias(alias), _) => {
                let mut path = std::iter::successors(entered, |entered| entered.outer);
                !path.any(|entered| std::ptr::eq(entered.alias.kind(), self.kind()))
                    && alias
                        .target()
                        .is_some_and(|target| target.holds(value, Some(&Entered { alias: self, outer: entered })))
            }
            (Kind::Object(_), Value::Object(object)) => self.is_assignable_from(object.ty()),
            // Types are objects themselves.
            (Kind::Object(object), Value::Type(_)) => object.is_any(),
            (Kind::Extension { base, parameters }, _) => base.is_instance(value) && members_match(value, parameters),
            (Kind::TypeSet(_), Value::Type(ty)) => matches!(ty.kind(), Kind::TypeSet(_)),
            _ => false,
        }
    }

    fn holds_all<'a>(&self, mut values: impl Iterator<Item = &'a Value>) -> bool {
        matches!(self.kind(), Kind::Any) || values.all(|value| self.is_instance(value))
    }

    /// Whether a type that lists strings, or patterns for them, has this one.
    pub(super) fn lists(&self, text: &str) -> bool {
        let matches = |regexp: &Regexp| decide(regexp.is_match_remembered(text));
        match self.kind() {
            Kind::Literal(only) => only == text,
            Kind::Enum { values, ignore_case: false } => values.iter().any(|value| value == text),
            Kind::Enum { values, ignore_case: true } => values.iter().any(|value| value.eq_ignore_ascii_case(text)),
            Kind::Pattern(regexps) => regexps.is_empty() || regexps.iter().any(matches),
            _ => false,
        }
    }
}

/// A string's text, in either encoding.
pub(crate) fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::Str(text) => Some(text.as_str().into()),
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(bytes)),
        _ => None,
    }
}

fn is_scalar_data(value: &Value) -> bool {
    matches!(value, Value::Str(_) | Value::Bytes(_) | Value::Int(_) | Value::Float(_) | Value::Bool(_))
}

fn is_scalar(value: &Value) -> bool {
    use Value::{Regexp, SemVer, SemVerRange, Timespan, Timestamp};
    is_scalar_data(value) || matches!(value, Regexp(_) | Timestamp(_) | Timespan(_) | SemVer(_) | SemVerRange(_))
}

fn fits(size: &Option<Size>, length: usize) -> bool {
    size.is_none_or(|size| size.admits(length))
}

fn is_struct(members: &[Member], entries: &Map) -> bool {
    let mut found = 0;
    let is_satisfied = |member: &Member| match entries.get(member.name.as_str()) {
        Some(value) => {
            found += 1;
            member.value.is_instance(value)
        }
        None => member.optional,
    };
    members.iter().all(is_satisfied) && found == entries.len()
}

/// Whether each named member of a URI or an object matches its pattern, as in a `case`.
fn members_match(value: &Value, patterns: &Map) -> bool {
    patterns.iter().all(|(name, pattern)| match name.as_str().and_then(|name| value.member(name)) {
        Some(member) => decide(member.and_then(|member| ops::case_matches(&member, pattern, &mut None))),
        None => false,
    })
}

pub(super) const URI_PARTS: [&str; 8] = ["scheme", "userinfo", "host", "port", "path", "query", "fragment", "opaque"];

/// The parameters of the type of one URI. Puppet keeps the port as a string there.
pub(super) fn uri_parts(uri: &Uri) -> Option<Hash> {
    let scheme = uri.member("scheme").unwrap_or_default();
    let part = |name| match (name, uri.member(name)?) {
        (_, Value::Undef) => None,
        ("host" | "path", Value::Str(text)) if text.is_empty() => None,
        ("host", Value::Str(host)) => Some(host.to_lowercase().into()),
        ("port", Value::Int(port)) => match (scheme.as_str(), port) {
            (Some("http"), 80) | (Some("https"), 443) => None,
            _ => Some(port.to_string().into()),
        },
        (_, other) => Some(other),
    };
    let parts: Map = URI_PARTS.into_iter().filter_map(|name| Some((name.into(), part(name)?))).collect();
    (!parts.is_empty()).then(|| parts.into())
}
