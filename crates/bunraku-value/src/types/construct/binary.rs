//! `Binary` from Base64, text or bytes.

use super::arguments;
use crate::{Error, Result, Value, bail};
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};
use base64::{Engine, alphabet};

const SLOPPY: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

pub(super) fn binary(args: &[Value]) -> Result<Value> {
    let [from, format] = arguments(args, ["value", "format"]);
    let text: &[u8] = match from {
        Value::Str(text) => text.as_bytes(),
        Value::Bytes(bytes) => bytes,
        _ => {
            let byte = |item: &Value| if let Value::Int(byte) = item { u8::try_from(*byte).ok() } else { None };
            return Ok(Value::Binary(from.as_array().unwrap_or_default().iter().filter_map(byte).collect()));
        }
    };
    let decoded = match format.as_str() {
        Some("%s") if !text.is_ascii() && matches!(from, Value::Bytes(_)) => {
            bail!("The given string in encoding 'ASCII-8BIT' is invalid. Cannot create a Binary UTF-8 representation")
        }
        Some("%s" | "%r") => Ok(text.to_vec()),
        Some("%b") => SLOPPY.decode(significant(text)),
        Some("%u") => STANDARD.decode(from_url_safe(text)),
        _ => STANDARD.decode(text),
    };
    decoded.map(|bytes| Value::Binary(bytes.into())).map_err(|_| Error::failed("invalid base64"))
}

/// What a MIME reader keeps: the characters of the alphabet, up to padding in a place where padding can stand.
fn significant(text: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    for byte in text {
        match byte {
            b'=' if kept.len() % 4 >= 2 => break,
            b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => kept.push(*byte),
            _ => {}
        }
    }
    if kept.len() % 4 == 1 {
        kept.pop();
    }
    kept
}

fn from_url_safe(text: &[u8]) -> Vec<u8> {
    let standard = |byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    };
    let mut padded: Vec<_> = text.iter().map(standard).collect();
    if !text.ends_with(b"=") {
        padded.resize(text.len().next_multiple_of(4), b'=');
    }
    padded
}
