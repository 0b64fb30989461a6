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
    Insert,
    Other,
}

/// What an `onlyif` asks of one node.
pub(super) enum Guard {
    IsMissing,
    Equals(String),
    DiffersFrom(String),
}

pub(super) fn changes(resource: &Resource) -> Vec<Change> {
    let lines =
        resource.get("changes").into_iter().flat_map(Data::flattened).filter_map(|text| text.unwrapped().as_str());
    let change = |line: &str| {
        let words = words(line);
        let (path, action) = match words.as_slice() {
            ["set", path, value] => (path, Action::Set((*value).into())),
            ["rm" | "remove", path] => (path, Action::Remove),
            ["ins" | "insert", _, _, path] => (path, Action::Insert),
            ["defnode", _, path, ..] => (path, Action::Other),
            ["defvar", ..] => return None,
            [_, path, ..] => (path, Action::Other),
            _ => return None,
        };
        Some(Change { path: node(resource, path)?, action })
    };
    lines.flat_map(str::lines).filter_map(change).collect()
}

/// Whether it only removes nodes, each by a quoted value that the content lacks.
pub(super) fn finds_nothing_to_remove(resource: &Resource, content: &str) -> bool {
    let is_idle = |change: &Change| match change.path.split(['\'', '"']).collect::<Vec<_>>()[..] {
        [test, value, _] if test.trim_end().ends_with('=') && !test.contains('!') => !content.contains(value),
        _ => false,
    };
    let changes = changes(resource);
    !changes.is_empty() && changes.iter().all(|change| matches!(change.action, Action::Remove) && is_idle(change))
}

/// Whether it adds a node each time that it runs, and removes none.
pub(crate) fn only_grows(resource: &Resource) -> bool {
    // A lens numbers its entries from 1, so no label that it reads starts with a zero.
    let is_new_entry =
        |step: &str| step.len() > 1 && step.starts_with('0') && step.bytes().all(|byte| byte.is_ascii_digit());
    let is_new = |path: &str| path.replace(' ', "").contains("[last()+1]") || path.split('/').any(is_new_entry);
    let adds = |change: &Change| match change.action {
        Action::Set(_) => is_new(&change.path),
        _ => matches!(change.action, Action::Insert),
    };
    let changes = changes(resource);
    changes.iter().any(adds) && changes.iter().all(|change| matches!(change.action, Action::Set(_) | Action::Insert))
}

/// The plainly named node that `onlyif` tests, and the test, if it is one of the simple ones.
pub(super) fn guard(resource: &Resource) -> Option<(String, Guard)> {
    let (path, guard) = match words(resource.text("onlyif")?)[..] {
        ["get", path, "==", value] => (path, Guard::Equals(value.into())),
        ["get", path, "!=", value] => (path, Guard::DiffersFrom(value.into())),
        ["match", path, "size", "==", "0"] | ["match", path, "size", "<", "1"] => (path, Guard::IsMissing),
        _ => return None,
    };
    Some((node(resource, path).filter(|node| is_plain(node))?, guard))
}

pub(super) fn is_plain(node: &str) -> bool {
    !node.contains(['[', '*', '$'])
}

fn node(resource: &Resource, path: &str) -> Option<String> {
    let included = || resource.text("incl").map(|file| format!("/files{file}"));
    let context = resource.text("context").map(Into::into).or_else(included).unwrap_or_else(|| "/files".into());
    let path = if path.starts_with('/') { path.into() } else { format!("{}/{path}", context.trim_end_matches('/')) };
    Some(format!("/{}", path.strip_prefix("/files/")?))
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
