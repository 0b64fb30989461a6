//! `scanf`, as Ruby's library of that name reads a format.

use super::Overloads;
use super::flow::finish;
use super::number::integer;
use crate::{AnyLambda, Host, builtin};
use bunraku_value::text::{is_space, leading_float, strict_float, strict_integer};
use bunraku_value::{Match, Regexp, Result, Value};

pub const OVERLOADS: Overloads = &[SCANF];

/// A conversion or a word. Ruby skips whatever else a format holds.
const DIRECTIVE: &str = concat!(
    r"(?<space>\s*)%(?:%|(?<skip>\*)?(?<width>\d+)?(?<kind>\[\[:\w+:\]\]|\[[^\]]*\]|(?i:[diuxofegsca])))",
    r"|[^%\s]+"
);

const FLOAT: &str = r"[-+]?(?:0[xX](?:\.\h+|\h+(?:\.\h*)?)[pP][-+]?\d+|\d+(?![\d.])|\d*\.\d*(?:[eE][-+]?\d+)?)";

/// Converts as much of `data` as fits the format.
#[builtin]
fn scanf(host: &mut dyn Host, data: &str, format: &str, lambda: Option<AnyLambda>) -> Result<Value> {
    let directives = Regexp::new(DIRECTIVE)?;
    let (mut values, mut rest, mut position) = (Vec::new(), data, 0);
    while let Some(directive) = directives.find_at(format, position)? {
        position = directive.range().end;
        let Some((field, after)) = read(&directive, rest)? else { break };
        if let Some(kind) = directive.named("kind").filter(|_| directive.named("skip").is_none()) {
            values.push(convert(kind, field)?);
        }
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    finish(host, values.into(), lambda)
}

/// The text that one directive takes, and what is left.
fn read<'t>(directive: &Match, data: &'t str) -> Result<Option<(&'t str, &'t str)>> {
    let kind = directive.named("kind").unwrap_or_default();
    let width = directive.named("width").map(|digits| digits.parse().unwrap_or(usize::MAX));
    let keeps_spaces = match kind {
        "c" => directive.named("space") == Some(""),
        _ => kind.starts_with('[') && directive.named("skip").is_none(),
    };
    let data = if keeps_spaces { data } else { data.trim_start_matches(is_space) };
    let pattern = match kind {
        "d" | "u" => r"[-+]?\d+".into(),
        "i" if width.is_some() => r"[-+]?(?:0[0-7]+|0[xX]\h+|[1-9]\d+)|\d".into(),
        "i" => r"[-+]?(?:0[0-7]+|0[xX]\h+|[1-9]\d*)".into(),
        "x" | "X" => r"[-+]?(?:0[xX])?\h+".into(),
        "o" => "[-+]?[0-7]+".into(),
        "a" | "e" | "f" | "g" | "A" | "E" | "F" | "G" if width.is_some() => format!(r"(?={FLOAT})\S+"),
        "a" | "e" | "f" | "g" | "A" | "E" | "F" | "G" => FLOAT.into(),
        "s" => r"\S+".into(),
        "c" => if width.is_some() { "(?m:.+)" } else { "(?m:.)" }.into(),
        class if class.starts_with('[') => format!("{class}+"),
        _ if directive.group(0).is_some_and(|text| text.ends_with("%%")) => "%".into(),
        _ => Regexp::escape(directive.group(0).unwrap_or_default()),
    };
    let window = width.and_then(|width| data.char_indices().nth(width)).map_or(data, |(end, _)| &data[..end]);
    let found = Regexp::new(&format!(r"\A(?:{pattern})"))?.find_at(window, 0)?;
    Ok(found.map(|found| data.split_at(found.range().end)))
}

fn convert(kind: &str, field: &str) -> Result<Value> {
    let in_radix = |radix| i128::from_str_radix(&field.replacen("0x", "", 1).replacen("0X", "", 1), radix).ok();
    let number = match kind {
        "d" | "u" => in_radix(10),
        "x" | "X" => in_radix(16),
        "o" => in_radix(8),
        "i" => strict_integer(field),
        "a" | "e" | "f" | "g" | "A" | "E" | "F" | "G" => {
            let exact = field.contains(['p', 'P']).then(|| strict_float(field)).flatten();
            return Ok(exact.unwrap_or_else(|| leading_float(&field.replace(".e", "e").replace(".E", "E"))).into());
        }
        _ => return Ok(field.into()),
    };
    integer(number.unwrap_or(i128::MAX))
}
