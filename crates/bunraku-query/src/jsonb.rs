//! JSON as PostgreSQL keeps, compares and prints it.

use crate::schema::Step;
use bunraku_catalog::{Data, Layout, Map};
use bunraku_value::EcoString;
use std::borrow::Cow;
use std::cmp::Ordering;

/// From here on PuppetDB writes a float with an exponent, and a whole one comes back as an integer.
const FLOAT_WITH_EXPONENT: f64 = 1e7;

/// Changes a value as storing it does.
pub(crate) fn normalize(value: &mut Data) {
    match value {
        Data::Str(text) if text.contains('\0') => *text = text.replace("\0", "\u{fffd}"),
        Data::Bytes(bytes) => *value = String::from_utf8_lossy(bytes).into_owned().into(),
        Data::Float(number) if number.abs() >= FLOAT_WITH_EXPONENT && number.fract() == 0.0 => {
            let digits = number.to_string();
            *value = digits.parse().map_or_else(|_| Data::BigInt(digits.as_str().into()), Data::Int);
        }
        Data::Array(items) => items.iter_mut().for_each(normalize),
        Data::Map(entries) => normalize_map(entries),
        _ => {}
    }
}

/// Shorter keys come first.
pub(crate) fn normalize_map(entries: &mut Map) {
    entries.0.sort_by(|(left, _), (right, _)| left.len().cmp(&right.len()).then_with(|| left.cmp(right)));
    entries.0.iter_mut().for_each(|(_, value)| normalize(value));
}

pub(crate) fn dig<'d>(value: &'d Data, steps: &[Step]) -> Option<&'d Data> {
    steps.iter().try_fold(value, |value, step| match (step, value) {
        (Step::Index(index), Data::Array(items)) => items.get(*index),
        (Step::KeyOrIndex(digits), Data::Array(items)) => items.get(digits.parse::<usize>().ok()?),
        _ => value.get(step.key()?),
    })
}

pub(crate) fn number(value: &Data) -> Option<f64> {
    match value {
        Data::Int(number) => Some(*number as f64),
        Data::Float(number) => Some(*number),
        Data::BigInt(digits) => digits.parse().ok(),
        _ => None,
    }
}

/// Orders values of any kinds. Text is ordered by its bytes.
pub(crate) fn compare(left: &Data, right: &Data) -> Ordering {
    let rank = |value: &Data| match value {
        Data::Array(items) if items.is_empty() => 0,
        Data::Null => 1,
        Data::Str(_) | Data::Bytes(_) => 2,
        Data::Int(_) | Data::BigInt(_) | Data::Float(_) => 3,
        Data::Bool(_) => 4,
        Data::Array(_) => 5,
        Data::Map(_) => 6,
    };
    match (left, right) {
        (Data::Str(left), Data::Str(right)) => left.cmp(right),
        (Data::Int(left), Data::Int(right)) => left.cmp(right),
        (Data::Bool(left), Data::Bool(right)) => left.cmp(right),
        (Data::Array(left), Data::Array(right)) => left
            .len()
            .cmp(&right.len())
            .then_with(|| first_difference(left.iter().zip(right).map(|(a, b)| compare(a, b)))),
        (Data::Map(left), Data::Map(right)) => left.len().cmp(&right.len()).then_with(|| {
            first_difference(left.iter().zip(right.iter()).map(|(a, b)| a.0.cmp(b.0).then_with(|| compare(a.1, b.1))))
        }),
        _ => match number(left).zip(number(right)) {
            Some((left, right)) => (left + 0.0).total_cmp(&(right + 0.0)),
            None => rank(left).cmp(&rank(right)),
        },
    }
}

pub(crate) fn first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

pub(crate) fn contains(whole: &Data, part: &Data) -> bool {
    match (whole, part) {
        (Data::Array(items), Data::Array(wanted)) => {
            wanted.iter().all(|wanted| items.iter().any(|item| contains(item, wanted)))
        }
        _ => compare(whole, part).is_eq(),
    }
}

/// What a regular expression or a subquery sees of a value. JSON's null has no text.
pub(crate) fn text(value: &Data) -> Option<Cow<'_, str>> {
    match value {
        Data::Null => None,
        Data::Str(text) => Some(text.as_str().into()),
        other => Some(spaced(other).into()),
    }
}

fn spaced(value: &Data) -> String {
    let entry = |(key, value): (&EcoString, &Data)| format!("{}: {}", spaced(&key.clone().into()), spaced(value));
    match value {
        Data::Array(items) => format!("[{}]", items.iter().map(spaced).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) => format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", ")),
        scalar => String::from_utf8_lossy(&scalar.to_json(Layout::Compact)).into_owned(),
    }
}
