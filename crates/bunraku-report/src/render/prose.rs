//! A sentence in Markdown: its words as text, and whatever could be markup in a code span.

use super::markdown::{code, cut, is_inert};

/// The text is one printable line. A resource's reference and a phrase in backticks are one span each.
pub(crate) fn prose(text: &str) -> String {
    let text = cut(text);
    let mut rest = text.trim();
    let mut words = Vec::new();
    while !rest.is_empty() {
        let group = group_length(rest).unwrap_or(0);
        let (word, later) = rest.split_at(rest[group..].find(' ').map_or(rest.len(), |space| group + space));
        words.push(spelt(word));
        rest = later.trim_start();
    }
    words.join(" ")
}

/// How far the backticks, or the brackets of a reference, that open the text reach.
fn group_length(text: &str) -> Option<usize> {
    if let Some(inside) = text.strip_prefix('`') {
        return Some(inside.find('`')? + 2);
    }
    let type_name = text.find(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | ':'))?;
    let mut depth = 0;
    let is_closed = |letter: char| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        depth <= 0
    };
    let title = text[type_name..].starts_with('[').then(|| text[type_name..].find(is_closed))??;
    Some(type_name + title + 1)
}

fn spelt(word: &str) -> String {
    let (core, punctuation) = word.split_at(word.trim_end_matches(['.', ',', ':', ';']).len());
    let quoted = core.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    match quoted.filter(|inside| !inside.trim().is_empty() && !inside.contains('`')) {
        Some(inside) => code(inside) + punctuation,
        None if is_inert(word) => word.to_owned(),
        None => code(core) + punctuation,
    }
}
