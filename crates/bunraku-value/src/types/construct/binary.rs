//! `Binary` from Base64, text or bytes.

use super::arguments;
use crate::text::decode_mime_base64;
use crate::{Error, Result, Value, bail};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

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
        Some("%b") => Ok(decode_mime_base64(text)),
        Some("%u") => STANDARD.decode(from_url_safe(text)),
        _ => STANDARD.decode(text),
    };
    decoded.map(|bytes| Value::Binary(bytes.into())).map_err(|_| Error::failed("invalid base64"))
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
