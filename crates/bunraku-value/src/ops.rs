//! The language's comparisons and matches.
#![allow(unused_variables)]

use crate::{Error, Result, Value};
use std::cmp::Ordering;

/// `$0`, `$1` and so on. A regular expression that matches replaces them; one that does not leaves them.
pub type Captures = Option<Vec<Value>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The `==` operator.
pub fn equals(left: &Value, right: &Value) -> bool {
    left == right
}
/// The operators `<`, `<=`, `>` and `>=`.
pub fn compare(left: &Value, comparison: Comparison, right: &Value) -> Result<bool> {
    Err(Error::unsupported("compare"))
}
/// The order of two strings (ignoring case), numbers, times or versions.
pub fn order(left: &Value, right: &Value) -> Result<Ordering> {
    Err(Error::unsupported("order"))
}
/// Whether an option of a `case` or a selector matches.
pub fn case_matches(value: &Value, option: &Value, captures: &mut Captures) -> Result<bool> {
    Err(Error::unsupported("case"))
}
/// The `=~` operator.
pub fn matches(value: &Value, pattern: &Value, captures: &mut Captures) -> Result<bool> {
    Err(Error::unsupported("=~"))
}
/// The `in` operator.
pub fn is_in(needle: &Value, haystack: &Value, captures: &mut Captures) -> Result<bool> {
    Err(Error::unsupported("in"))
}
/// The number that arithmetic sees in a value: itself, or what a string spells.
pub fn to_number(value: &Value) -> Option<Value> {
    None
}
/// "a String", "an Undef Value": a value as Puppet's errors name it.
pub fn label(value: &Value) -> String {
    String::new()
}
