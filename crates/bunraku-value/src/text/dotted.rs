//! Paths into data, such as `a.0."b.c"`.

use super::{is_space, is_strippable, leading_integer};
use crate::Value;

/// The path's keys: strings, and integers for unquoted digits. `None` for a syntax error.
pub fn split_dotted(mut rest: &str) -> Option<Vec<Value>> {
    let mut keys = Vec::new();
    loop {
        let start = rest.trim_start_matches(is_space);
        let after = if let Some(quote) = start.chars().next().filter(|first| matches!(first, '"' | '\'')) {
            let (name, after) = start[1..].split_once(quote).filter(|(name, _)| !name.is_empty())?;
            keys.push(name.into());
            after.trim_start_matches(is_space)
        } else {
            let (name, after) = rest.split_at(rest.find(['.', '"', '\'']).unwrap_or(rest.len()));
            keys.push(bare_key(Some(name).filter(|name| !name.is_empty())?.trim_matches(is_strippable)));
            after
        };
        if after.is_empty() {
            return Some(keys);
        }
        rest = after.strip_prefix('.')?;
    }
}

fn bare_key(name: &str) -> Value {
    let digits = name.strip_prefix(['+', '-']).unwrap_or(name);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        Value::Int(leading_integer(name).try_into().unwrap_or(i64::MAX))
    } else {
        name.into()
    }
}
