//! The places where Ruby reads a pattern differently from Oniguruma.

use crate::{Error, Result, bail};
use std::borrow::Cow;
use std::fmt::Write;

/// Whether Ruby may read some part of the pattern as Unicode: `\b`, `\p{…}` and `[[:alpha:]]`, unlike `\w`.
pub(super) fn has_unicode_classes(source: &str) -> bool {
    ["\\b", "\\B", "\\p", "\\P", "[:"].iter().any(|part| source.contains(part))
}

/// Rewrites a Ruby pattern for Oniguruma. With `spell_out_classes`, `\w`, `\d` and `\s` become ASCII sets.
pub(super) fn translate(source: &str, spell_out_classes: bool) -> Result<Cow<'_, str>> {
    if !source.contains('\\') && !source.contains("(?") {
        return Ok(Cow::Borrowed(source));
    }
    let mut pattern = String::with_capacity(source.len());
    let mut rest = source.chars();
    while let Some(character) = rest.next() {
        if character == '(' && sets_character_set(rest.as_str()) {
            return Err(Error::unsupported(format!("The regexp options (?a), (?d) and (?u): /{source}/")));
        }
        if character != '\\' {
            pattern.push(character);
            continue;
        }
        match rest.next() {
            Some('u') if rest.as_str().starts_with('{') => {
                let Some((list, after)) = rest.as_str()[1..].split_once('}') else {
                    bail!("invalid Unicode list: /{source}/")
                };
                for digits in list.split_ascii_whitespace() {
                    let _ = write!(pattern, "\\x{{{digits}}}");
                }
                rest = after.chars();
            }
            Some('x') if !rest.as_str().starts_with(|next: char| next.is_ascii_hexdigit()) => {
                bail!("invalid hex escape: /{source}/")
            }
            // Oniguruma has given these a meaning; to Ruby they are letters.
            Some(letter @ ('N' | 'O' | 'o' | 'y' | 'Y')) => pattern.push(letter),
            Some(letter) => match ascii_set(letter).filter(|_| spell_out_classes) {
                Some(set) => pattern.push_str(set),
                None => pattern.extend(['\\', letter]),
            },
            None => bail!("too short escape sequence: /{source}/"),
        }
    }
    Ok(Cow::Owned(pattern))
}

fn sets_character_set(after_parenthesis: &str) -> bool {
    let Some(options) = after_parenthesis.strip_prefix('?') else { return false };
    let rest = options.trim_start_matches(['i', 'm', 'x', 'a', 'd', 'u', '-']);
    rest.starts_with([':', ')']) && options[..options.len() - rest.len()].contains(['a', 'd', 'u'])
}

fn ascii_set(class: char) -> Option<&'static str> {
    Some(match class {
        'w' => "[0-9A-Z_a-z]",
        'W' => "[^0-9A-Z_a-z]",
        'd' => "[0-9]",
        'D' => "[^0-9]",
        's' => "[\\t-\\r ]",
        'S' => "[^\\t-\\r ]",
        _ => return None,
    })
}
