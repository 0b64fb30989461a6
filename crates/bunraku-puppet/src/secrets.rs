//! What a difference must not show.

use bunraku_catalog::Data;
use std::cmp::Reverse;

/// Anything shorter would be found in most texts by chance.
const MIN_LENGTH: usize = 4;

/// Texts that were decrypted or `Sensitive` at some point of a compile, and may since have been unwrapped.
#[derive(Default)]
pub struct Secrets<'a>(Vec<&'a str>);

impl<'a> Secrets<'a> {
    pub fn new(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut texts: Vec<_> = texts.into_iter().filter(|text| text.len() >= MIN_LENGTH).collect();
        texts.sort_unstable_by_key(|text| Reverse(text.len()));
        Self(texts)
    }

    pub fn mask(&self, message: &str) -> String {
        self.0.iter().fold(message.to_owned(), |message, secret| message.replace(secret, "[redacted]"))
    }

    pub(crate) fn are_in(&self, value: &Data) -> bool {
        let in_text = |text: &str| self.0.iter().any(|secret| text.contains(secret));
        match (value.as_bytes(), value) {
            (Some(bytes), _) => in_text(&String::from_utf8_lossy(&bytes)),
            (None, Data::Array(items)) => items.iter().any(|item| self.are_in(item)),
            (None, Data::Map(entries)) => {
                value.rich_type() == Some("Sensitive")
                    || entries.iter().any(|(key, item)| in_text(key) || self.are_in(item))
            }
            (None, _) => false,
        }
    }
}
