//! Keeps secrets out of every output: finds them in a node's catalogs, then masks them wherever they occur.

mod carrier;
mod catalog;
mod credentials;
mod dictionary;
mod excerpts;
mod forms;
mod gather;
mod ingredients;
mod password_hashes;
mod secrets;
mod skeleton;
mod values;
mod withheld;

pub(crate) use credentials::is_credential_name;
pub use excerpts::Excerpted;
pub use gather::RawSecrets;
pub use secrets::{MASK_CHANGED, MASK_UNCHANGED, SHORTEST_SECRET, Secrets};
pub(crate) use secrets::{masks_in, replace};
pub(crate) use values::{holds_mask, is_kept, is_sensitive, whole};
pub use withheld::withheld_sources;
pub(crate) use withheld::{is_withheld, withholds_source};

use std::fmt::Write;

/// Which sides of a diff hold a secret, as bits.
type Sides = u8;
const OLD: Sides = 1;
const NEW: Sides = 2;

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
        let mask_line = |line: &str| {
            let line = mask_literals(&mask_alias(line), "Sensitive", |rest| {
                rest.strip_prefix(".new").unwrap_or(rest).strip_prefix('(')
            });
            match line.contains("show_diff") {
                true => mask_literals(&line, "content", |rest| rest.trim_start().strip_prefix("=>")),
                false => line,
            }
        };
        let mut masked = message.split_inclusive('\n').map(mask_line).collect();
        self.mask_text(&mut masked);
        masked
    }
}

/// YAML takes an unquoted value that starts with `*`, as MySQL's password hashes do, for an alias.
fn mask_alias(line: &str) -> String {
    const COMPLAINT: &str = "Unknown alias: ";
    let Some((before, rest)) = line.split_once(COMPLAINT) else { return line.to_owned() };
    let (name, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
    let is_word = name.chars().all(|letter| letter.is_ascii_lowercase() || matches!(letter, '_' | '-'));
    [before, COMPLAINT, if is_word { name } else { MASK_CHANGED }, after].concat()
}

/// Masks each quoted string that follows `word` and whatever `skip` takes off.
fn mask_literals(code: &str, word: &str, skip: fn(&str) -> Option<&str>) -> String {
    let mut masked = String::with_capacity(code.len());
    let mut rest = code;
    while let Some(start) = rest.find(word) {
        let after = &rest[start + word.len()..];
        let literal = skip(after).map(str::trim_start).and_then(|text| Some((text, quoted_length(text)?)));
        let (kept, skipped) = literal.unwrap_or((after, 0));
        masked.extend([&rest[..rest.len() - kept.len()], if skipped > 0 { MASK_CHANGED } else { "" }]);
        rest = &kept[skipped..];
    }
    masked + rest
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
