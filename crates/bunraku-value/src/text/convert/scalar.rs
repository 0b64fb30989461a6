//! What each format letter means for the values that hold no others.

use super::format::Format;
use crate::text::{
    capitalize, capitalize_segments, downcase, is_strippable, not_text, puppet_double_quote, puppet_quote,
};
use crate::{Error, Result, Value, bail};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use std::sync::Arc;

const INTEGER_LETTERS: &str = "dxXobB";
const FLOAT_LETTERS: &str = "eEfgGaA";

pub(super) fn convert(value: &Value, format: &Format) -> Result<String> {
    let Format { letter, alternate, size, .. } = format;
    let is_numeric = INTEGER_LETTERS.contains(*letter) || FLOAT_LETTERS.contains(*letter);
    let quoted = |text: &str| if *alternate { format!("\"{text}\"") } else { text.into() };
    let literal = |text: String| if *alternate { puppet_quote(&text) } else { text };
    match (value, *letter) {
        (Value::Str(text), _) => string(text, format),
        (Value::Bytes(bytes), _) if bytes.is_ascii() => string(&value.to_s(), format),
        (Value::Bytes(_), _) => Err(not_text()),
        (Value::Binary(bytes), _) => binary(bytes, format),

        (Value::Default, 'd' | 's' | 'p') => Ok(size.fit(&quoted("default"))),
        (Value::Default, 'D') => Ok(size.fit(&quoted("Default"))),
        (Value::Default, _) => Err(format.illegal("Default", "dDsp")),

        (Value::Undef, 'n') => Ok(size.fit(if *alternate { "null" } else { "nil" })),
        (Value::Undef, 'u') => Ok(size.fit(if *alternate { "undefined" } else { "undef" })),
        (Value::Undef, 'v') => Ok(size.fit("n/a")),
        (Value::Undef, 'V') => Ok(size.fit("N/A")),
        (Value::Undef, 's') => Ok(size.fit(&quoted(""))),
        (Value::Undef, 'p') => Ok(size.fit(&quoted("undef"))),
        (Value::Undef, _) if is_numeric => Ok(size.fit("NaN")),
        (Value::Undef, _) => Err(format.illegal("Undef", "nudxXobBeEfgGaAvVsp")),

        (Value::Bool(flag), 't' | 'T' | 'y' | 'Y') => {
            let words = if matches!(letter, 't' | 'T') { ["false", "true"] } else { ["no", "yes"] };
            let word = words[usize::from(*flag)];
            let word = if *alternate { &word[..1] } else { word };
            Ok(size.fit(&if letter.is_uppercase() { capitalize(word) } else { word.into() }))
        }
        (Value::Bool(flag), 's' | 'p') => Ok(size.fit(&flag.to_string())),
        (Value::Bool(flag), _) if is_numeric => convert(&Value::Int((*flag).into()), format),
        (Value::Bool(_), _) => Err(format.illegal("Boolean", "tTyYdxXobBeEfgGaAsp")),

        (Value::Int(number), _) if FLOAT_LETTERS.contains(*letter) => format.sprintf(*letter, *number as f64),
        (Value::Int(_) | Value::Float(_), _) if is_numeric || *letter == 'p' => format.sprintf(*letter, value.clone()),
        (Value::Int(_) | Value::Float(_), 's') => format.sprintf('s', quoted(&value.to_s())),
        (Value::Int(code), 'c') => match u32::try_from(*code).ok().and_then(char::from_u32) {
            Some(character) => format.sprintf('s', quoted(&character.to_string())),
            None => bail!("{code} is not a Unicode character"),
        },
        (Value::Int(_), _) => Err(format.illegal("Integer", "dxXobBeEfgGaAspc")),
        (Value::Float(_), _) => Err(format.illegal("Float", "dxXobBeEfgGaAsp")),

        (Value::Regexp(regexp), 'p') => format.sprintf('s', regexp.delimited()),
        (Value::Regexp(regexp), 's') => format.sprintf('s', literal(regexp.inline_source())),
        (Value::Regexp(_), _) => Err(format.illegal("Regexp", "sp")),

        (Value::Type(_) | Value::Reference(_), 's') => format.sprintf('s', quoted(&value.to_s())),
        (Value::Type(_) | Value::Reference(_), 'p') => format.sprintf('s', value.to_s()),
        (Value::Type(_) | Value::Reference(_), _) => Err(format.illegal("Type", "sp")),

        (Value::Uri(uri), 'p') => Ok(format!("URI({})", puppet_quote(&uri.to_string()))),
        (Value::Uri(uri), 's') => format.sprintf('s', literal(uri.to_string())),
        (Value::Uri(_), _) => Err(format.illegal("URI", "sp")),

        (Value::Symbol(name), 'p') => Ok(puppet_quote(name)),
        (Value::Symbol(_) | Value::Object(_), 's' | 'p') => Ok(value.to_s()),
        (Value::Symbol(_) | Value::Object(_), 'q') => Ok(value.inspect()),
        (Value::Symbol(_) | Value::Object(_), _) => Err(format.illegal("Object", "spq")),

        _ => format.sprintf(*letter, value.clone()),
    }
}

fn string(text: &str, format: &Format) -> Result<String> {
    let changed = match format.letter {
        's' => return format.sprintf('s', text),
        'p' => {
            return Ok(format.size.fit(&if format.alternate { puppet_double_quote(text) } else { puppet_quote(text) }));
        }
        'c' => capitalize(text),
        'C' => capitalize_segments(text.trim_end_matches("::")).into(),
        'u' => text.to_uppercase(),
        'd' => downcase(text),
        't' => text.trim_matches(is_strippable).into(),
        _ => return Err(format.illegal("String", "cCudspt")),
    };
    if format.alternate { Ok(format.size.fit(&puppet_quote(&changed))) } else { format.sprintf('s', changed) }
}

fn binary(bytes: &Arc<[u8]>, format: &Format) -> Result<String> {
    let text: Value = match format.letter {
        'p' => return Ok(format!("Binary(\"{}\")", format.sprintf('s', BASE64_STANDARD.encode(bytes))?)),
        's' if format.alternate => Value::Bytes(bytes.clone()),
        's' => str::from_utf8(bytes).map_err(|_| Error::failed("The Binary is not valid UTF-8"))?.into(),
        'b' => bytes.chunks(45).map(|line| BASE64_STANDARD.encode(line) + "\n").collect::<String>().into(),
        'B' => BASE64_STANDARD.encode(bytes).into(),
        'u' => BASE64_URL_SAFE.encode(bytes).into(),
        't' => "Binary".into(),
        'T' => "BINARY".into(),
        _ => return Err(format.illegal("Binary", "bButTsp")),
    };
    format.sprintf(if format.alternate { 'p' } else { 's' }, text)
}
