//! Digests of plain data that tell apart any two values a manifest could tell apart.

use bunraku_value::Value;
use bunraku_world::Digest;

pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Digest {
    let mut bytes = Vec::new();
    values.into_iter().for_each(|value| encode(value, &mut bytes));
    Digest::of(&bytes)
}

fn encode(value: &Value, out: &mut Vec<u8>) {
    let mut put = |tag: u8, number: u64, content: &[u8]| {
        out.push(tag);
        out.extend(number.to_le_bytes());
        out.extend(content);
    };
    match value {
        Value::Str(text) => put(b's', text.len() as u64, text.as_bytes()),
        Value::Bytes(bytes) => put(b'b', bytes.len() as u64, bytes),
        Value::Int(number) => put(b'i', number.cast_unsigned(), &[]),
        Value::Float(number) => put(b'f', number.to_bits(), &[]),
        Value::Array(items) => {
            put(b'a', items.len() as u64, &[]);
            items.iter().for_each(|item| encode(item, out));
        }
        Value::Hash(entries) => {
            put(b'h', entries.len() as u64, &[]);
            entries.iter().flat_map(|(key, value)| [key, value]).for_each(|part| encode(part, out));
        }
        other => {
            let text = format!("{other:?}");
            put(b'o', text.len() as u64, text.as_bytes());
        }
    }
}
