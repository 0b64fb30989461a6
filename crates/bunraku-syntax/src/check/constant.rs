//! The values that validation can see without evaluating.

use crate::ast::{Expr, ExprKind};
use crate::{Dialect, with_stack};
use std::borrow::Cow;
use std::fmt;

#[derive(PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    Undef,
    Default,
    Bool(bool),
    Int(i64),
    FloatBits(u64),
    Text(Cow<'a, str>),
    Regex(&'a str),
    List(Vec<Self>),
    Pairs(Vec<(Self, Self)>),
}

impl<'a> Constant<'a> {
    pub fn of(expr: &'a Expr, dialect: Dialect) -> Option<Self> {
        let of = |expr| with_stack(|| Self::of(expr, dialect));
        Some(match &expr.kind {
            ExprKind::Undef => Self::Undef,
            ExprKind::Default => Self::Default,
            ExprKind::Bool(value) => Self::Bool(*value),
            ExprKind::Int(value) => Self::Int(*value),
            ExprKind::Float(value) => Self::FloatBits(value.to_bits()),
            ExprKind::Str(text) | ExprKind::Name(text) => Self::Text(Cow::Borrowed(text)),
            ExprKind::Regex(pattern) => Self::Regex(pattern),
            ExprKind::Array(elements) => Self::List(elements.iter().map(of).collect::<Option<_>>()?),
            ExprKind::Hash(pairs) => {
                Self::Pairs(pairs.iter().map(|(key, value)| Some((of(key)?, of(value)?))).collect::<Option<_>>()?)
            }
            _ if dialect == Dialect::Puppet7 => return None,
            ExprKind::TypeName(name) => Self::Text(name.as_str().to_lowercase().into()),
            // Puppet 8 ignores what is indexed, so `$a['x']` and `$b['x']` are the same key.
            ExprKind::Access(_, keys) if !matches!(**keys, [Expr { kind: ExprKind::Array(_), .. }]) => {
                Self::List(keys.iter().map(of).collect::<Option<_>>()?)
            }
            ExprKind::Negate(operand) => match of(operand)? {
                Self::Int(value) => Self::Int(value.wrapping_neg()),
                Self::FloatBits(bits) => Self::FloatBits((-f64::from_bits(bits)).to_bits()),
                other => other,
            },
            _ => return None,
        })
    }
}

impl fmt::Display for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_stack(|| match self {
            Self::Undef => f.write_str("undef"),
            Self::Default => f.write_str("default"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::FloatBits(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::Text(text) => f.write_str(text),
            Self::Regex(pattern) => write!(f, "/{pattern}/"),
            Self::List(elements) => write!(f, "[{}]", Vec::from_iter(elements.iter().map(Self::to_string)).join(", ")),
            Self::Pairs(pairs) => {
                let pairs = Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key} => {value}")));
                write!(f, "{{{}}}", pairs.join(", "))
            }
        })
    }
}
