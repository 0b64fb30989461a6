//! Qualified names, such as `apache::vhost`.

use super::capitalize;
use crate::EcoString;

/// Each segment with its first letter in upper case and the rest in lower case.
pub fn capitalize_segments(name: &str) -> EcoString {
    if !name.is_ascii() {
        return name.split("::").map(capitalize).collect::<Vec<_>>().join("::").into();
    }
    let (mut capitalized, mut start) = (name.to_ascii_lowercase(), 0);
    while start < name.len() {
        capitalized[start..=start].make_ascii_uppercase();
        start += name.as_bytes()[start..].windows(2).position(|pair| pair == b"::").unwrap_or(name.len()) + 2;
    }
    concat([&capitalized])
}

/// `EcoString`'s own method grows its result letter by letter.
pub fn lowercase(name: &EcoString) -> EcoString {
    if name.is_ascii() { concat([&str::to_ascii_lowercase(name)]) } else { name.to_lowercase() }
}

/// The parts as one text. It is allocated once, where `eco_format!` grows step by step.
pub fn concat<const N: usize>(parts: [&str; N]) -> EcoString {
    let mut text = EcoString::with_capacity(parts.iter().map(|part| part.len()).sum());
    parts.iter().for_each(|part| text.push_str(part));
    text
}

/// `a::b::c` as `a::b` and `c`. `rsplit_once` takes longer to set up than this to search.
pub fn split_last_segment(name: &str) -> Option<(&str, &str)> {
    let at = name.as_bytes().windows(2).rposition(|pair| pair == b"::")?;
    Some((&name[..at], &name[at + 2..]))
}

/// As a reference spells the name of a type or a class: one that starts with a capital stays as it is.
pub fn reference_name(name: &str) -> EcoString {
    if name.starts_with(|first: char| first.is_ascii_uppercase()) { name.into() } else { capitalize_segments(name) }
}
