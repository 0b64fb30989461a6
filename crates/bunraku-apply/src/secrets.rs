//! The secrets of a run, and how they are kept out of text.

use crate::values::words;
use bunraku_catalog::{Catalog, Data};

pub(crate) const REDACTED: &str = "[redacted]";

/// A secret with fewer characters than this is often a part of unrelated words.
const LONG: usize = 4;

/// Longest first, so that no part of one is left showing around another.
#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    /// A short secret counts only as a whole word.
    Words,
    /// For what another program wrote, or was given.
    Letters,
}

fn is_long(text: &str) -> bool {
    text.chars().nth(LONG - 1).is_some()
}

impl Secrets {
    /// Output is logged line by line, so each line is a secret; but not a short one, such as `}`, among long ones.
    pub fn extend<'s>(&mut self, secrets: impl IntoIterator<Item = &'s str>) {
        for secret in secrets {
            let lines = secret.lines().map(str::trim).filter(|line| !line.is_empty());
            let has_long = lines.clone().any(is_long);
            self.0.extend(lines.filter(|line| !has_long || is_long(line)).map(str::to_owned));
        }
        self.0.sort_unstable_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        self.0.dedup();
    }

    pub fn masked(&self, text: &str, scrutiny: Scrutiny) -> String {
        let mut masked = text.to_owned();
        for secret in self.0.iter().filter(|secret| text.contains(*secret)) {
            let is_sought_inside = scrutiny == Scrutiny::Letters || is_long(secret);
            let without =
                |part: &str| if is_sought_inside { part.replace(secret, REDACTED) } else { without_word(part, secret) };
            masked = masked.split(REDACTED).map(without).collect::<Vec<_>>().join(REDACTED);
        }
        masked
    }
}

fn without_word(text: &str, word: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            masked.extend([&text[done..start], REDACTED]);
            done = end;
        }
    }
    masked + &text[done..]
}

/// Removes the `Sensitive` wrappers inside values, marks the parameters that had any, and returns all secrets.
pub(crate) fn unwrap_all(catalog: &mut Catalog) -> Vec<String> {
    let mut secrets = Vec::new();
    for resource in &mut catalog.resources {
        for (name, value) in &mut resource.parameters.0 {
            let is_marked = resource.sensitive_parameters.contains(name);
            if unwrap(value, is_marked, &mut secrets) && !is_marked {
                resource.sensitive_parameters.push(name.clone());
            }
        }
    }
    secrets
}

fn unwrap(value: &mut Data, is_in_secret: bool, secrets: &mut Vec<String>) -> bool {
    let is_secret = is_in_secret || value.rich_type() == Some("Sensitive");
    if value.rich_type() == Some("Sensitive") {
        *value = value.unwrapped().clone();
    }
    let parts: Vec<&mut Data> = match value {
        Data::Array(items) => items.iter_mut().collect(),
        Data::Map(entries) => entries.0.iter_mut().filter(|(key, _)| key != "__ptype").map(|(_, item)| item).collect(),
        scalar if is_secret && !matches!(scalar, Data::Bool(_)) => {
            secrets.extend(words(scalar));
            Vec::new()
        }
        _ => Vec::new(),
    };
    parts.into_iter().fold(is_secret, |found, part| unwrap(part, is_secret, secrets) | found)
}
