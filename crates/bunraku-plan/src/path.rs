//! Paths on the host, which may run Windows.

use std::borrow::Cow;

/// Whether the path is absolute on POSIX or on Windows.
pub fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/', ..] | [b'\\', b'\\' | b'/', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// A POSIX path without `.`, `..`, and doubled or trailing slashes. Any other is returned as it is.
pub fn clean(path: &str) -> Cow<'_, str> {
    let Some(below_root) = path.strip_prefix('/') else { return path.into() };
    let is_odd = |pair: &[u8]| matches!(pair, b"//" | b"/.");
    if below_root.is_empty() || !(path.ends_with('/') || path.as_bytes().windows(2).any(is_odd)) {
        return path.into();
    }
    let mut parts = Vec::new();
    for part in below_root.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    // Slashes at the start may name a network share, so Ruby keeps them.
    let root = &path[..path.len() - path.trim_start_matches('/').len()];
    format!("{root}{}", parts.join("/")).into()
}

/// The folders above a clean path, nearest first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(parent(path), |folder| parent(folder))
}

pub fn parent(path: &str) -> Option<&str> {
    let slash = path.rfind(['/', '\\']).filter(|slash| slash + 1 < path.len())?;
    let folder = &path[..slash];
    Some(if folder.is_empty() || folder.ends_with(':') { &path[..=slash] } else { folder })
}

/// What follows `folder` and a slash in `path`.
pub fn below<'p>(folder: &str, path: &'p str) -> Option<&'p str> {
    path.strip_prefix(folder.trim_end_matches('/'))?.strip_prefix('/').filter(|rest| !rest.is_empty())
}

/// Whether one file name matches a shell pattern with `*`, `?` and `[...]`, as Ruby's `File.fnmatch?` decides:
/// a leading dot must be spelt out.
pub fn matches_glob(pattern: &str, name: &str) -> bool {
    if name.starts_with('.') && !pattern.starts_with('.') {
        return false;
    }
    let (pattern, name): (Vec<char>, Vec<char>) = (pattern.chars().collect(), name.chars().collect());
    let (mut pattern, mut name) = (pattern.as_slice(), name.as_slice());
    let mut last_star = None;
    while let Some((letter, later)) = name.split_first() {
        if let ['*', rest @ ..] = pattern {
            (pattern, last_star) = (rest, Some((rest, later)));
        } else if let Some(rest) = match_one(pattern, *letter) {
            (pattern, name) = (rest, later);
        } else if let Some((rest, resume)) = last_star {
            (pattern, name, last_star) = (rest, resume, Some((rest, resume.get(1..).unwrap_or_default())));
        } else {
            return false;
        }
    }
    pattern.iter().all(|letter| *letter == '*')
}

/// The rest of the pattern, if its first element accepts the letter.
fn match_one(pattern: &[char], letter: char) -> Option<&[char]> {
    match pattern {
        ['?', rest @ ..] => Some(rest),
        ['[', rest @ ..] => {
            let end = rest.iter().position(|letter| *letter == ']')?;
            let (negated, set) = match &rest[..end] {
                ['!' | '^', set @ ..] => (true, set),
                set => (false, set),
            };
            let in_range = |range: &[char]| range[1] == '-' && (range[0]..=range[2]).contains(&letter);
            ((set.contains(&letter) || set.windows(3).any(in_range)) != negated).then(|| &rest[end + 1..])
        }
        ['\\', literal, rest @ ..] | [literal, rest @ ..] => (*literal == letter).then_some(rest),
        [] => None,
    }
}
