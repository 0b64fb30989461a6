//! The languages that a heredoc's syntax tag can name.

use crate::parser::Parser;
use crate::{Options, lexer};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Ruby's own limit for JSON.
const MAX_JSON_NESTING: u32 = 100;

pub fn check(syntax: &str, text: &str, options: Options<'_>, depth: u32) -> Result<(), String> {
    let options = Options { module_file: None, ..options };
    let fault = match syntax.trim_end_matches('+').rsplit('+').next() {
        Some("json") if !is_json(text) => "JSON syntax checker: Cannot parse invalid JSON string".to_owned(),
        Some("base64") if STANDARD.decode(text.replace(['\r', '\n', ' ', '\t', '?'], "")).is_err() => {
            "Base64 syntax checker: Cannot parse invalid Base64 string".to_owned()
        }
        Some("pp") => match lexer::manifest(text).and_then(|lexed| Parser::new(lexed, options, depth).program()) {
            Ok(_) => return Ok(()),
            Err(error) => format!("PP syntax checker: \"{}\"", error.message),
        },
        Some("epp") => match lexer::template(text).and_then(|lexed| Parser::new(lexed, options, depth).template()) {
            Ok(_) => return Ok(()),
            Err(error) => format!("EPP syntax checker: \"{}\"", error.message),
        },
        _ => return Ok(()),
    };
    Err(format!("Invalid produced text having syntax: '{syntax}'. {fault}"))
}

/// JSON as Ruby reads it, which allows comments and any escape. Each function below returns the text after its part.
fn is_json(text: &str) -> bool {
    value(text, 0).is_some_and(str::is_empty)
}

fn space(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n']);
        text = match text.split_at_checked(2) {
            Some(("//", comment)) => comment.split_once('\n')?.1,
            Some(("/*", comment)) => comment.split_once("*/")?.1,
            _ => return Some(text),
        };
    }
}

fn value(text: &str, depth: u32) -> Option<&str> {
    let text = space(text)?;
    space(match text.bytes().next()? {
        b'[' | b'{' if depth == MAX_JSON_NESTING => return None,
        b'[' => items(&text[1..], ']', |text| value(text, depth + 1))?,
        b'{' => items(&text[1..], '}', |text| value(space(string(space(text)?)?)?.strip_prefix(':')?, depth + 1))?,
        b'"' => string(text)?,
        _ => ["null", "true", "false"].iter().find_map(|word| text.strip_prefix(word)).or_else(|| number(text))?,
    })
}

fn items(mut text: &str, close: char, item: impl Fn(&str) -> Option<&str>) -> Option<&str> {
    if let Some(rest) = space(text)?.strip_prefix(close) {
        return Some(rest);
    }
    loop {
        text = item(text)?;
        match text.strip_prefix(',') {
            Some(rest) => text = rest,
            None => return text.strip_prefix(close),
        }
    }
}

fn string(text: &str) -> Option<&str> {
    let mut chars = text.strip_prefix('"')?.chars();
    loop {
        match chars.next().filter(|&c| c >= ' ')? {
            '"' => return Some(chars.as_str()),
            '\\' if chars.next().filter(|&c| c >= ' ')? == 'u' => {
                (0..4).try_for_each(|_| chars.next().filter(char::is_ascii_hexdigit).map(drop))?;
            }
            _ => {}
        }
    }
}

fn digits(text: &str) -> Option<&str> {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
}

fn number(text: &str) -> Option<&str> {
    let text = text.strip_prefix('-').unwrap_or(text);
    let text = text.strip_prefix('0').or_else(|| digits(text))?;
    let text = text.strip_prefix('.').map_or(Some(text), digits)?;
    text.strip_prefix(['e', 'E']).map_or(Some(text), |power| digits(power.strip_prefix(['+', '-']).unwrap_or(power)))
}
