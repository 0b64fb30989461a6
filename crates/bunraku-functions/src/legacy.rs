//! How arguments reach a function of Puppet's 3.x API.

use bunraku_value::{Map, Reference, Result, Value, bail};
use std::borrow::Cow;

/// Undef becomes `''`, but not inside a collection; regexps, versions, times and binaries become text at any depth.
pub fn legacy_arguments(args: &[Value]) -> Result<Cow<'_, [Value]>> {
    if args.iter().all(|arg| matches!(arg, Value::Str(_) | Value::Int(_))) {
        return Ok(Cow::Borrowed(args));
    }
    args.iter().map(|arg| if arg.is_undef() { Ok("".into()) } else { convert(arg) }).collect()
}

fn convert(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Array(items) => items.iter().map(convert).collect::<Result<Vec<_>>>()?.into(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, value)| Ok((convert(key)?, convert(value)?))).collect::<Result<Map>>()?.into()
        }
        Value::Regexp(_) => value.inspect().into(),
        Value::SemVer(_) | Value::SemVerRange(_) | Value::Binary(_) | Value::Timespan(_) | Value::Timestamp(_) => {
            value.to_s().into()
        }
        Value::Type(ty) if let Some(reference) = Reference::to(ty) => reference.into(),
        Value::Iterator(_) => bail!("Use of an Iterator is not supported here"),
        other => other.clone(),
    })
}
