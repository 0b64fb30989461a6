//! JSON that is safe to print.

use super::visible::is_invisible;
use serde::Serialize;
use std::fmt::Write;

/// Indented, and with the characters that a terminal would act on written as escapes.
pub(crate) fn json(value: &impl Serialize) -> String {
    let text = serde_json::to_string_pretty(value).expect("a report's keys are strings");
    if !text.bytes().any(|byte| byte >= 0x7f) {
        return text + "\n";
    }
    let mut escaped = String::with_capacity(text.len() + 1);
    for letter in text.chars() {
        if letter >= '\x7f' && is_invisible(letter) {
            for unit in letter.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(letter);
        }
    }
    escaped + "\n"
}
