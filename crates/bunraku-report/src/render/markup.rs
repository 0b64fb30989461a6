//! Text from catalogs as Markdown: whatever could be markup stands in code spans and fences, where it is inert.

use super::span::count;

/// GitHub's limit is 65,536 characters. Counting bytes stays within it however characters are counted.
pub(crate) const LIMIT: usize = 65_536 - ROOM_FOR_OMISSIONS;
const ROOM_FOR_OMISSIONS: usize = 600;

const MAX_FENCED_LINES: usize = 60;
const MAX_LINE: usize = 400;

/// Markup, mentions and links all need one of these.
pub(super) fn is_inert(text: &str) -> bool {
    !text.contains(|letter| "\\`*_<>[]&~|$@#/=".contains(letter)) && !text.contains("www.")
}

pub(super) fn cut(line: &str) -> String {
    match line.char_indices().nth(MAX_LINE) {
        Some((end, _)) => format!("{}… ({} left out)", &line[..end], count(line[end..].chars().count(), "character")),
        None => line.to_owned(),
    }
}

/// More backticks than the text has in a row.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

pub(crate) fn code(text: &str) -> String {
    let text = cut(text);
    let (ticks, pad) = (backticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(crate) fn fence(language: &str, lines: Vec<String>, margin: &str) -> String {
    let mut body: String = lines.iter().take(MAX_FENCED_LINES).map(|line| format!("{margin}{}\n", cut(line))).collect();
    if lines.len() > MAX_FENCED_LINES {
        body += &format!("{margin}… {} left out\n", count(lines.len() - MAX_FENCED_LINES, "line"));
    }
    let ticks = backticks(&body, 3);
    format!("{margin}{ticks}{language}\n{body}{margin}{ticks}\n")
}

/// A sentence of one printable line. A resource's reference and a phrase in backticks are one span each.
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
