//! Keeps secrets out of every output: finds them in a node's catalogs, then masks them wherever they occur.

mod catalog;
mod gather;
mod secrets;
mod values;

pub(crate) use gather::{is_credential_name, is_withheld};
pub use secrets::{MASK_CHANGED, MASK_UNCHANGED, SHORTEST_SECRET, Secrets, SharedSecrets};
pub(crate) use secrets::{masks_in, replace};
pub(crate) use values::{holds_mask, is_kept, is_sensitive, whole};

use std::fmt::Write;

/// Bytes as text, with those that are not UTF-8 written as `\xE9`.
pub(crate) fn lossless(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

impl Secrets {
    /// Masks an error or a log. An error quotes source lines, and these may spell out a secret that the compile
    /// stopped short of.
    pub fn mask_message(&self, message: &str) -> String {
        let mut masked = String::with_capacity(message.len());
        let mut rest = message;
        while let Some(start) = rest.find("Sensitive") {
            let call = &rest[start + "Sensitive".len()..];
            let argument = call.strip_prefix(".new").unwrap_or(call).strip_prefix('(').map(str::trim_start);
            let literal = argument.and_then(|argument| Some((argument, quoted_length(argument)?)));
            let (kept, skipped) = literal.map_or((call, 0), |(argument, length)| (argument, length));
            masked.extend([&rest[..rest.len() - kept.len()], if skipped > 0 { MASK_CHANGED } else { "" }]);
            rest = &kept[skipped..];
        }
        masked.push_str(rest);
        self.mask_text(&mut masked);
        masked
    }
}

/// The length of the quoted string that a text starts with. One that is not closed ends with its line.
fn quoted_length(text: &str) -> Option<usize> {
    let mut letters = text.char_indices();
    let (_, quote) = letters.next().filter(|(_, letter)| matches!(letter, '\'' | '"'))?;
    while let Some((position, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '\n' => return Some(position),
            _ if letter == quote => return Some(position + 1),
            _ => {}
        }
    }
    Some(text.len())
}
