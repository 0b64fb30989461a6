//! Values as YAML and JSON, for people and for scripts.

use crate::scalar::{self, Scalar};
use base64::prelude::{BASE64_STANDARD, Engine};
use bunraku_value::Value;

/// A YAML document, ending in a newline. `Sensitive` values are redacted.
pub fn to_yaml(value: &Value) -> String {
    let mut out = String::from("---");
    yaml_node(value, 0, false, &mut out);
    out + "\n"
}

/// Indented JSON, ending in a newline. `Sensitive` values are redacted.
pub fn to_json(value: &Value) -> String {
    let mut out = String::new();
    json_node(value, 0, &mut out);
    out + "\n"
}

fn new_line(indent: usize, out: &mut String) {
    out.push('\n');
    out.extend(std::iter::repeat_n("  ", indent));
}

/// Writes what follows `---`, a key's colon or, with `after_dash`, a list's dash.
fn yaml_node(value: &Value, indent: usize, after_dash: bool, out: &mut String) {
    let start_member =
        |index: usize, out: &mut String| if index == 0 && after_dash { out.push(' ') } else { new_line(indent, out) };
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                start_member(index, out);
                out.push('-');
                yaml_node(item, indent + 1, true, out);
            }
        }
        Value::Hash(entries) if !entries.is_empty() => {
            for (index, (key, value)) in entries.iter().enumerate() {
                start_member(index, out);
                *out += &yaml_flow(key);
                out.push(':');
                yaml_node(value, indent + 1, false, out);
            }
        }
        _ => {
            out.push(' ');
            *out += &yaml_flow(value);
        }
    }
}

fn yaml_flow(value: &Value) -> String {
    match value {
        Value::Undef => "null".into(),
        Value::Bool(_) | Value::Int(_) => value.to_string(),
        Value::Float(number) if number.is_nan() => ".nan".into(),
        Value::Float(number) if number.is_infinite() => if *number < 0.0 { "-.inf" } else { ".inf" }.into(),
        Value::Float(_) => value.to_string(),
        Value::Binary(bytes) | Value::Bytes(bytes) => format!("!binary \"{}\"", BASE64_STANDARD.encode(bytes)),
        Value::Array(items) => format!("[{}]", items.iter().map(yaml_flow).collect::<Vec<_>>().join(", ")),
        Value::Hash(entries) => {
            let pairs = entries.iter().map(|(key, value)| format!("{}: {}", yaml_flow(key), yaml_flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        Value::Str(word) if word == "<<" => "!!str \"<<\"".into(),
        Value::Str(word) if needs_no_quotes(word) => word.to_string(),
        other => quoted(&other.to_string()),
    }
}

fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || c == '/' || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || "/_-.:@+= ".contains(c))
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && matches!(scalar::classify(text), Scalar::Text)
}

fn json_node(value: &Value, indent: usize, out: &mut String) {
    match value {
        Value::Undef => out.push_str("null"),
        Value::Bool(_) | Value::Int(_) => value.write_text(out),
        Value::Float(number) if number.is_finite() => value.write_text(out),
        Value::Binary(bytes) | Value::Bytes(bytes) => *out += &quoted(&BASE64_STANDARD.encode(bytes)),
        Value::Array(items) => json_members(['[', ']'], items.iter().map(|item| (None, item)), indent, out),
        Value::Hash(entries) => json_members(['{', '}'], entries.iter().map(|(k, v)| (Some(k), v)), indent, out),
        other => *out += &quoted(&other.to_string()),
    }
}

fn json_members<'a>(
    [open, close]: [char; 2],
    members: impl Iterator<Item = (Option<&'a Value>, &'a Value)>,
    indent: usize,
    out: &mut String,
) {
    out.push(open);
    for (key, value) in members {
        new_line(indent + 1, out);
        if let Some(key) = key {
            *out += &quoted(&key.to_string());
            out.push_str(": ");
        }
        json_node(value, indent + 1, out);
        out.push(',');
    }
    if out.ends_with(',') {
        out.pop();
        new_line(indent, out);
    }
    out.push(close);
}

/// A double-quoted string that means the same in JSON and in YAML, and cannot steer a terminal.
fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}') => {
                out += &format!("\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out + "\""
}
