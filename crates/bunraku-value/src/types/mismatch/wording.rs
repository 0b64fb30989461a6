//! A mismatch in the words that Puppet's users know.

use super::{Mismatch, Problem, Step};
use crate::ops::with_article;
use crate::types::{Kind, Size, Type};
use std::fmt;

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for step in &self.path {
            match step {
                Step::Parameter(name) => write!(f, "parameter '{name}' "),
                Step::Entry(key) => write!(f, "entry '{key}' "),
                Step::Key(key) => write!(f, "key of entry '{key}' "),
                Step::Index(index) => write!(f, "index {index} "),
                Step::Alternative(index) => write!(f, "variant {index} "),
                Step::Block => f.write_str("block "),
                Step::Return => f.write_str("return "),
            }?;
        }
        match &self.problem {
            Problem::Type { expected, actual } => f.write_str(&wrong_type(expected, actual)),
            Problem::Pattern { expected, actual } => {
                let (or_undef, expected) = split_optional(expected);
                let or_undef = if or_undef { "an undef value or " } else { "" };
                let actual = match actual.kind() {
                    Kind::Literal(text) => format!("'{text}'"),
                    _ => short_name(actual),
                };
                write!(f, "expects {or_undef}a match for {}, got {actual}", expected.to_expanded_string())
            }
            Problem::Size { expected, actual } => {
                write!(f, "expects size to be {}, got {}", amount(expected, "0"), amount(actual, "0"))
            }
            Problem::Count { expected, actual } => {
                let plural =
                    if matches!((expected.min, expected.max), (Some(1), None) | (_, Some(1))) { "" } else { "s" };
                write!(f, "expects {} argument{plural}, got {}", amount(expected, "no"), amount(actual, "none"))
            }
            Problem::MissingKey(key) => write!(f, "expects a value for key '{key}'"),
            Problem::ExtraKey(key) => write!(f, "unrecognized key '{key}'"),
            Problem::UnknownType(name) => write!(f, "references an unresolved type '{name}'"),
            Problem::MissingBlock => f.write_str("expects a block"),
            Problem::UnexpectedBlock => f.write_str("does not expect a block"),
        }
    }
}

fn amount(size: &Size, zero: &str) -> String {
    match (size.min.unwrap_or(0), size.max) {
        (0, Some(0)) => zero.into(),
        (min, Some(max)) if min == max => min.to_string(),
        (0, None) => "unlimited".into(),
        (0, Some(max)) => format!("at most {max}"),
        (min, None) => format!("at least {min}"),
        (min, Some(max)) => format!("between {min} and {max}"),
    }
}

fn split_optional(ty: &Type) -> (bool, &Type) {
    match ty.kind() {
        Kind::Optional(Some(inner)) => (true, inner),
        _ => (false, ty),
    }
}

/// Gives parameters only where the names alone would not show the difference.
fn wrong_type(expected: &Type, actual: &Type) -> String {
    let (or_undef, expected) = split_optional(expected);
    let choices = match expected.kind() {
        Kind::Variant(types) if !types.is_empty() => types,
        _ => std::slice::from_ref(expected),
    };
    let mut names = Vec::from_iter(or_undef.then(|| "Undef".to_string()));
    let got = if choices
        .iter()
        .any(|choice| is_close(choice, actual) || choice.resolved().bare().is_assignable_from(actual))
    {
        names.extend(choices.iter().map(Type::to_expanded_string));
        let general = actual.generalize();
        let needs_detail = |choice: &Type| is_close(choice.resolved(), actual) || choice.is_assignable_from(&general);
        if choices.iter().any(needs_detail) { actual.to_expanded_string() } else { actual.name().into() }
    } else {
        for name in choices.iter().map(short_name) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        short_name(actual)
    };
    match &names[..] {
        [first, second] => format!("expects a value of type {first} or {second}, got {got}"),
        [most @ .., last] if !most.is_empty() => {
            format!("expects a value of type {}, or {last}, got {got}", most.join(", "))
        }
        _ => format!("expects {} value, got {got}", with_article(&names.concat())),
    }
}

fn is_close(expected: &Type, actual: &Type) -> bool {
    expected.family() == actual.family()
        || matches!(
            (expected.kind(), actual.kind()),
            (Kind::Alias(_), _)
                | (_, Kind::Alias(_))
                | (Kind::Struct(_), Kind::Hash(..))
                | (Kind::Tuple(..), Kind::Array(..))
        )
}

fn short_name(ty: &Type) -> String {
    match ty.kind() {
        Kind::Sensitive(inner)
        | Kind::Optional(Some(inner))
        | Kind::NotUndef(Some(inner))
        | Kind::Type(Some(inner))
        | Kind::Iterable(Some(inner))
        | Kind::Iterator(Some(inner))
        | Kind::Init(Some(inner), _)
            if !matches!(inner.kind(), Kind::Any) =>
        {
            format!("{}[{}]", ty.name(), inner.name())
        }
        Kind::Extension { .. } => ty.to_short_string(),
        _ => ty.name().into(),
    }
}
