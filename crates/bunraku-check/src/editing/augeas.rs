//! The `changes` of an `augeas` resource.

use bunraku_catalog::{Data, Resource};

pub(super) struct Change {
    /// Below `/files`: the file's path, then the node's.
    pub path: String,
    pub action: Action,
}

pub(super) enum Action {
    Set(String),
    Remove,
    Other,
}

pub(super) fn changes(resource: &Resource) -> Vec<Change> {
    let included = || resource.text("incl").map(|file| format!("/files{file}"));
    let context = resource.text("context").map(Into::into).or_else(included).unwrap_or_else(|| "/files".into());
    let lines =
        resource.get("changes").into_iter().flat_map(Data::flattened).filter_map(|text| text.unwrapped().as_str());
    let change = |line: &str| {
        let words = words(line);
        let (path, action) = match words.as_slice() {
            ["set", path, value] => (path, Action::Set((*value).into())),
            ["rm" | "remove", path] => (path, Action::Remove),
            ["ins" | "insert", _, _, path] | ["defnode", _, path, ..] => (path, Action::Other),
            ["defvar", ..] => return None,
            [_, path, ..] => (path, Action::Other),
            _ => return None,
        };
        let path =
            if path.starts_with('/') { (*path).into() } else { format!("{}/{path}", context.trim_end_matches('/')) };
        Some(Change { path: format!("/{}", path.strip_prefix("/files/")?), action })
    };
    lines.flat_map(str::lines).filter_map(change).collect()
}

/// Split at spaces outside quotes and brackets, and unquoted.
fn words(mut line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    loop {
        line = line.trim_start();
        let Some(first) = line.chars().next() else { return words };
        let mut depth = 0;
        let ends_word = |letter: char| {
            depth += i32::from(letter == '[') - i32::from(letter == ']');
            depth <= 0 && letter.is_whitespace()
        };
        let (word, rest) = match first {
            '"' | '\'' => line[1..].split_once(first).unwrap_or((&line[1..], "")),
            _ => line.split_once(ends_word).unwrap_or((line, "")),
        };
        words.push(word);
        line = rest;
    }
}
