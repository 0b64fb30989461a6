//! Functions that change and format strings.

use super::Overloads;
use crate::{Argument, Host, LazyType, builtin, ruby};
use bunraku_value::text::{self, is_strippable};
use bunraku_value::{Error, Map, Result, Timespan, Timestamp, Type, Value, bail, ops};
use std::borrow::Cow;
use std::time::UNIX_EPOCH;

pub const OVERLOADS: Overloads = &[
    UPCASE,
    DOWNCASE,
    CAPITALIZE,
    CAMELCASE,
    CHOMP,
    CHOP,
    STRIP,
    LSTRIP,
    RSTRIP,
    SPRINTF,
    SHELLQUOTE,
    FORMAT_TIMESPAN,
    FORMAT_TIMESTAMP,
    FORMAT_NOW,
];

type Change = fn(&str) -> Cow<str>;

/// Changes a string, and leaves a number as it is.
fn change_one(function: &str, value: &Value, change: Change) -> Result<Value> {
    match value {
        Value::Int(_) | Value::Float(_) => Ok(value.clone()),
        _ if let Some(text) = <&str>::cast(value) => Ok(ruby::string_like(value, &change(text))),
        Value::Bytes(_) => Err(text::not_text()),
        other => bail!(
            "'{function}' expects a Numeric, a String or a collection of either, got {}",
            Type::of_generalized(other)
        ),
    }
}

/// Puppet types an iterable by what its items have in common, so strings and numbers cannot mix.
static FLAT: LazyType = LazyType::new("Iterable[Variant[String, Numeric]]");

/// Changes a string, or those of an array or an iterator.
fn change_each(function: &str, value: &Value, change: Change) -> Result<Value> {
    if !matches!(value, Value::Array(_) | Value::Iterator(_)) || !FLAT.get().is_instance(value) {
        return change_one(function, value, change);
    }
    // Undef has no part in what they have in common, and so passes.
    let each = |item: &Value| if item.is_undef() { Ok(Value::Undef) } else { change_one(function, item, change) };
    Ok(value.items()?.iter().map(each).collect::<Result<Vec<_>>>()?.into())
}

/// Changes the strings at any depth, keys included.
fn change_all(function: &str, value: &Value, change: Change) -> Result<Value> {
    let deeper = |value| change_all(function, value, change);
    Ok(match value {
        Value::Array(items) => items.iter().map(deeper).collect::<Result<Vec<_>>>()?.into(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, value)| Ok((deeper(key)?, deeper(value)?))).collect::<Result<Map>>()?.into()
        }
        other => change_one(function, other, change)?,
    })
}

#[builtin]
fn upcase(arg: &Value) -> Result<Value> {
    change_all("upcase", arg, |text| text.to_uppercase().into())
}

#[builtin]
fn downcase(arg: &Value) -> Result<Value> {
    change_all("downcase", arg, |text| text::downcase(text).into())
}

#[builtin]
fn capitalize(arg: &Value) -> Result<Value> {
    change_each("capitalize", arg, |text| text::capitalize(text).into())
}

#[builtin]
fn camelcase(arg: &Value) -> Result<Value> {
    change_each("camelcase", arg, |text| text.split('_').map(text::capitalize).collect())
}

#[builtin]
fn chomp(arg: &Value) -> Result<Value> {
    change_each("chomp", arg, |text| {
        text.strip_suffix("\r\n").or(text.strip_suffix(['\r', '\n'])).unwrap_or(text).into()
    })
}

#[builtin]
fn chop(arg: &Value) -> Result<Value> {
    change_each("chop", arg, |text| text.strip_suffix("\r\n").or(text.strip_suffix(|_| true)).unwrap_or(text).into())
}

#[builtin]
fn strip(arg: &Value) -> Result<Value> {
    change_each("strip", arg, |text| text.trim_matches(is_strippable).into())
}

#[builtin]
fn lstrip(arg: &Value) -> Result<Value> {
    change_each("lstrip", arg, |text| text.trim_start_matches(is_strippable).into())
}

#[builtin]
fn rstrip(arg: &Value) -> Result<Value> {
    change_each("rstrip", arg, |text| text.trim_end_matches(is_strippable).into())
}

#[builtin(legacy)]
fn sprintf(format: &str, args: &[Value]) -> Result<String> {
    text::sprintf(format, args)
}

#[builtin(legacy)]
fn shellquote(words: &[Value]) -> Result<String> {
    let mut flat = Vec::new();
    words.iter().for_each(|word| word.flatten_into(&mut flat));
    let quoted = flat.iter().map(|word| match <&str>::cast(word) {
        Some(word) => quote_word(word),
        None if matches!(word, Value::Bytes(_)) => Err(text::not_text()),
        None => bail!("shellquote() expects Strings, got {}", ops::label(word)),
    });
    Ok(quoted.collect::<Result<Vec<_>>>()?.join(" "))
}

fn quote_word(word: &str) -> Result<String> {
    const SPECIAL_IN_DOUBLE_QUOTES: [char; 5] = ['!', '"', '`', '$', '\\'];
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "@%_+=:,./-".contains(character);
    Ok(if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else if !word.contains(SPECIAL_IN_DOUBLE_QUOTES) {
        format!("\"{word}\"")
    } else if !word.contains('\'') {
        format!("'{word}'")
    } else if word.is_ascii() {
        let escape = |character| SPECIAL_IN_DOUBLE_QUOTES.contains(&character).then_some('\\');
        format!("\"{}\"", word.chars().flat_map(|c| escape(c).into_iter().chain([c])).collect::<String>())
    } else {
        // Puppet's result would be a string of raw bytes.
        return Err(Error::unsupported("shellquote() of a word with quotes of both kinds and non-ASCII text"));
    })
}

#[builtin(name = "strftime")]
fn format_timespan(time_object: Timespan, format: &str) -> Result<String> {
    time_object.format(format)
}

#[builtin(name = "strftime")]
fn format_timestamp(time_object: Timestamp, format: &str, timezone: Option<&str>) -> Result<String> {
    time_object.format(format, timezone)
}

#[builtin(name = "strftime")]
fn format_now(host: &mut dyn Host, format: &str, timezone: Option<&str>) -> Result<String> {
    host.warn_once("strftime", "The argument signature (String format, [String timezone]) is deprecated for #strftime");
    let since_1970 = host.current_time().duration_since(UNIX_EPOCH).unwrap_or_default();
    Timestamp::from_nanos(since_1970.as_nanos() as i128)?.format(format, timezone)
}
