//! Base64 as mail has it.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::{Engine, alphabet};

const LENIENT: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));

/// Ruby's `unpack('m')`, which skips foreign characters, and stops at padding in a place where padding can stand.
pub fn decode_mime_base64(text: &[u8]) -> Vec<u8> {
    let mut digits = Vec::with_capacity(text.len());
    for byte in text {
        match byte {
            b'=' if digits.len() % 4 >= 2 => break,
            b'+' | b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => digits.push(*byte),
            _ => {}
        }
    }
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT.decode(digits).unwrap_or_default()
}
