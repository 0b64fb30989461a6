//! Masks errors and logs, which can quote a secret that no catalog holds.

use super::{MASK_CHANGED, Secrets};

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
