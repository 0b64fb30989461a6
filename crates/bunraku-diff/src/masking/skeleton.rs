//! A text without what quoting, escaping, indenting and folding do to it.
//!
//! YAML, JSON, a shell, a URL and XML each spell a secret in many ways, one inside another too. All of these have the
//! same skeleton: escapes are decoded, and white space, quotes and backslashes are dropped.

use std::ops::Range;

const ENTITIES: [(&[u8], u8); 5] =
    [(b"&amp;", b'&'), (b"&lt;", b'<'), (b"&gt;", b'>'), (b"&quot;", b'"'), (b"&apos;", b'\'')];

pub(super) fn of(text: &[u8]) -> Vec<u8> {
    let mut skeleton = Vec::with_capacity(text.len());
    read(text, |byte, _| skeleton.push(byte));
    skeleton
}

/// For each byte of the skeleton, the part of the text that it comes from.
pub(super) fn origins(text: &[u8]) -> Vec<Range<usize>> {
    let mut origins = Vec::with_capacity(text.len());
    read(text, |_, origin| origins.push(origin));
    origins
}

enum Escaped {
    Byte(u8),
    Letter(char),
}

fn read(text: &[u8], mut visit: impl FnMut(u8, Range<usize>)) {
    let mut start = 0;
    while let Some(first) = text.get(start) {
        let (escaped, length) = escape(&text[start..]).unwrap_or((Escaped::Byte(*first), 1));
        // A form's `+` is a space.
        let mut keep = |byte: u8| {
            if byte > b' ' && !matches!(byte, b'\\' | b'\'' | b'"' | b'+') {
                visit(byte, start..start + length);
            }
        };
        match escaped {
            Escaped::Byte(byte) => keep(byte),
            Escaped::Letter(letter) => letter.encode_utf8(&mut [0; 4]).bytes().for_each(keep),
        }
        start += length;
    }
}

/// What the escape at the start of a text stands for, and its length.
#[inline]
fn escape(text: &[u8]) -> Option<(Escaped, usize)> {
    let byte = |at: usize| Some((Escaped::Byte(number(text.get(at..at + 2)?, 16)? as u8), at + 2));
    let letter = |digits: Range<usize>, radix, length| {
        Some((Escaped::Letter(char::from_u32(number(text.get(digits)?, radix)?)?), length))
    };
    let closed = |at: usize, end: u8, radix| {
        let close = text.iter().take(at + 8).position(|byte| *byte == end)?;
        letter(at..close, radix, close + 1)
    };
    match text {
        [b'\\', b'n' | b'r' | b't' | b'e', ..] => Some((Escaped::Byte(b' '), 2)),
        [b'\\', b'x', ..] => byte(2),
        [b'\\', b'u', b'{', ..] => closed(3, b'}', 16),
        [b'\\', b'u', ..] => letter(2..6, 16, 6).or_else(|| surrogates(text)),
        [b'\\', b'U', ..] => letter(2..10, 16, 10),
        [b'%', ..] => byte(1),
        [b'&', b'#', b'x', ..] => closed(3, b';', 16),
        [b'&', b'#', ..] => closed(2, b';', 10),
        [b'&', ..] => {
            let (name, byte) = ENTITIES.iter().find(|(name, _)| text.starts_with(name))?;
            Some((Escaped::Byte(*byte), name.len()))
        }
        _ => None,
    }
}

/// JSON's `\uD83D\uDD11`, whose backslashes may be escaped in their turn.
fn surrogates(text: &[u8]) -> Option<(Escaped, usize)> {
    let unit = |at: usize| Some(number(text.get(at..at + 5)?.strip_prefix(b"u")?, 16)? as u16);
    let second = 6 + text.get(6..)?.iter().take_while(|byte| **byte == b'\\').count();
    Some((Escaped::Letter(char::decode_utf16([unit(1)?, unit(second)?]).next()?.ok()?), second + 5))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0u32, |sum, digit| sum.checked_mul(radix)?.checked_add(char::from(*digit).to_digit(radix)?))
}
