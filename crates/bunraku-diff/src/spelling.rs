//! Masked values as text, in Puppet's syntax.

use crate::masking::lossless;
use bunraku_catalog::{Data, Map, masks_in};
use sha2::{Digest, Sha256};

/// How much of its SHA-256 tells binary content.
pub(crate) const SHOWN_DIGITS: usize = 16;

pub(crate) fn literal(value: &Data) -> String {
    match value {
        Data::Null => "undef".to_owned(),
        Data::Str(text) => quoted(text),
        Data::Bytes(bytes) if is_text(bytes) => format!("\"{}\"", lossless(bytes).replace('\n', r"\n")),
        Data::Bytes(bytes) => binary(bytes),
        Data::Array(items) => format!("[{}]", list(items)),
        Data::Map(entries) => match (value.rich_type(), value.as_bytes(), value.get("__pvalue")) {
            (_, Some(bytes), _) => binary(&bytes),
            (Some(kind), _, Some(Data::Array(items))) => format!("{kind}({})", list(items)),
            (Some(kind), _, Some(inner)) => format!("{kind}({})", literal(inner)),
            (Some(kind), _, None) => format!("{kind}({})", pairs(entries)),
            (None, ..) => format!("{{{}}}", pairs(entries)),
        },
        scalar => scalar.scalar_text().unwrap_or_default().into_owned(),
    }
}

/// A string without its quotes, unless it would then read as another value or lose its white space.
pub(crate) fn bare(value: &Data, other: Option<&Data>) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() && text.trim() == text && !text.contains(char::is_control) => {
            if other.is_none_or(|other| other.as_str().is_some()) { text.to_owned() } else { quoted(text) }
        }
        _ => literal(value),
    }
}

fn list(items: &[Data]) -> String {
    items.iter().map(literal).collect::<Vec<_>>().join(", ")
}

fn pairs(entries: &Map) -> String {
    let entries = entries.iter().filter(|(key, _)| *key != "__ptype");
    entries.map(|(key, value)| format!("{} => {}", quoted(key), literal(value))).collect::<Vec<_>>().join(", ")
}

fn quoted(text: &str) -> String {
    if masks_in(text.as_bytes()).any(|mask| mask.len() == text.len()) {
        text.to_owned()
    } else if text.contains(['\n', '\r', '\t']) {
        let escaped = text.replace('\\', r"\\").replace('"', "\\\"");
        format!("\"{}\"", escaped.replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t"))
    } else {
        format!("'{}'", text.replace('\'', r"\'"))
    }
}

/// Text in any encoding that leaves ASCII alone.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    let is_odd = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != 0x1b;
    !bytes.contains(&0) && (std::str::from_utf8(bytes).is_ok() || !bytes.iter().any(is_odd))
}

pub(crate) fn binary(bytes: &[u8]) -> String {
    let unit = if bytes.len() == 1 { "byte" } else { "bytes" };
    format!("binary, {} {unit}, sha256 {}", bytes.len(), short_digest(bytes))
}

pub(crate) fn short_digest(bytes: &[u8]) -> String {
    format!("{:.SHOWN_DIGITS$x}", Sha256::digest(bytes))
}
