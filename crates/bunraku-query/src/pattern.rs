//! PostgreSQL's regular expressions, respelt for Ruby's engine. What has no sure counterpart is refused.

use crate::{Result, unsupported};
use bunraku_value::{Regexp, RegexpFlags};
use std::str::Chars;

const GROUP_KINDS: [&str; 5] = ["?:", "?=", "?!", "?<=", "?<!"];

pub(crate) fn compile(source: &str) -> Result<Regexp> {
    let plain = source.strip_prefix("(?i)");
    // In PostgreSQL a dot matches a line's end too.
    let flags = RegexpFlags { ignore_case: plain.is_some(), multiline: true, extended: false };
    let compiled = respell(plain.unwrap_or(source)).and_then(|respelt| Regexp::with_flags(&respelt, flags).ok());
    compiled.map_or_else(|| unsupported(format_args!("the regular expression {source:?}")), Ok)
}

fn respell(source: &str) -> Option<String> {
    let (mut respelt, mut letters) = (String::new(), source.chars());
    let mut can_repeat = false;
    while let Some(letter) = letters.next() {
        let is_bound = letter == '{' && letters.as_str().starts_with(|next: char| next.is_ascii_digit());
        let repeats = is_bound || "*+?".contains(letter);
        match letter {
            _ if repeats && !can_repeat => return None,
            '{' if is_bound => {
                let (bound, rest) = letters.as_str().split_once('}')?;
                bound.splitn(2, ',').all(|count| count.is_empty() || count.parse::<u8>().is_ok()).then_some(())?;
                respelt.extend(["{", bound, "}"]);
                letters = rest.chars();
            }
            '{' | '}' | ']' => respelt.extend(['\\', letter]),
            '^' => respelt.push_str(r"\A"),
            '$' => respelt.push_str(r"\z"),
            '[' => bracket(&mut letters, &mut respelt)?,
            '(' if letters.as_str().starts_with('?') => {
                let kind = GROUP_KINDS.into_iter().find(|kind| skip(&mut letters, kind))?;
                respelt.extend(["(", kind]);
            }
            '\\' => match letters.next()? {
                'A' => respelt.push_str(r"\A"),
                'Z' => respelt.push_str(r"\z"),
                'y' => respelt.push_str(r"\b"),
                'Y' => respelt.push_str(r"\B"),
                'm' => respelt.push_str(r"\b(?=\w)"),
                'M' => respelt.push_str(r"\b(?<=\w)"),
                other => escape(other, &mut respelt)?,
            },
            _ => respelt.push(letter),
        }
        if repeats {
            // Laziness does not decide whether there is a match, and Ruby reads `{2}?` as optional.
            skip(&mut letters, "?");
        }
        can_repeat = !repeats && !"(|^$".contains(letter);
    }
    Some(respelt)
}

fn bracket(letters: &mut Chars, respelt: &mut String) -> Option<()> {
    respelt.push_str(if skip(letters, "^") { "[^" } else { "[" });
    if skip(letters, "]") {
        respelt.push_str(r"\]");
    }
    loop {
        match letters.next()? {
            ']' => break,
            '[' if skip(letters, ":") => {
                let (class, rest) = letters.as_str().split_once(":]")?;
                let known = ["alnum", "alpha", "blank", "digit", "lower", "punct", "space", "upper", "xdigit"];
                respelt.extend(["[:", known.into_iter().find(|known| *known == class)?, ":]"]);
                *letters = rest.chars();
            }
            '[' if letters.as_str().starts_with(['.', '=']) => return None,
            special @ ('[' | '&') => respelt.extend(['\\', special]),
            '\\' => escape(letters.next()?, respelt)?,
            plain => respelt.push(plain),
        }
    }
    respelt.push(']');
    Some(())
}

/// An escape that means the same to both.
fn escape(letter: char, respelt: &mut String) -> Option<()> {
    (!letter.is_alphanumeric() || "dDsSwWfnrtv".contains(letter)).then(|| respelt.extend(['\\', letter]))
}

fn skip(letters: &mut Chars, prefix: &str) -> bool {
    letters.as_str().strip_prefix(prefix).map(|rest| *letters = rest.chars()).is_some()
}
