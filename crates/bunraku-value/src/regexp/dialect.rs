//! The places where Ruby reads a pattern differently from Oniguruma.

use crate::{Error, Result};
use std::cmp::Ordering;
use std::str::Chars;

/// Whether Ruby may read some part of the pattern as Unicode: `\b`, `\p{…}` and `[[:alpha:]]`, unlike `\w`.
pub(super) fn has_unicode_classes(source: &str) -> bool {
    ["\\b", "\\B", "\\p", "\\P", "[:"].iter().any(|part| source.contains(part))
}

#[derive(Clone, Copy, Default)]
pub(super) struct Rewrites {
    /// `\w`, `\d` and `\s` become ASCII sets.
    pub spell_out_classes: bool,
    /// Each anchor becomes a sequence, since Ruby lets an anchor repeat and Oniguruma does not.
    pub wrap_anchors: bool,
}

/// Rewrites a Ruby pattern for Oniguruma, and rejects what only Oniguruma accepts.
pub(super) fn translate(source: &str, extended: bool, rewrites: Rewrites) -> Result<String> {
    let out = String::with_capacity(source.len());
    let mut translator =
        Translator { source, rest: source.chars(), out, rewrites, extended, classes: 0, groups: vec![] };
    while let Some(character) = translator.rest.next() {
        translator.step(character)?;
    }
    Ok(translator.out)
}

const BEFORE_ANCHOR: &str = "(?:";
const AFTER_ANCHOR: &str = "(?:))";

#[derive(PartialEq)]
enum Group {
    Plain,
    LookAhead,
    LookBehind,
}

struct Translator<'s> {
    source: &'s str,
    rest: Chars<'s>,
    out: String,
    rewrites: Rewrites,
    extended: bool,
    /// How many `[` are open.
    classes: usize,
    /// The open groups, each with the `extended` to go back to.
    groups: Vec<(Group, bool)>,
}

impl Translator<'_> {
    fn step(&mut self, character: char) -> Result<()> {
        match character {
            '\\' => return self.escape(),
            '[' => {
                self.classes += 1;
                self.out.push('[');
                // A `]` that comes first is a member.
                self.copy("^");
                self.copy("]");
                return Ok(());
            }
            ']' => self.classes = self.classes.saturating_sub(1),
            _ if self.classes > 0 => {}
            '#' if self.extended => {
                self.out.push('#');
                self.out.extend(self.rest.by_ref().take_while(|&commented| commented != '\n'));
                self.out.push('\n');
                return Ok(());
            }
            '^' | '$' => {
                self.anchor(character.encode_utf8(&mut [0; 4]));
                return Ok(());
            }
            '(' => return self.open_group(),
            ')' if let Some((group, extended)) = self.groups.pop() => {
                self.extended = extended;
                if group != Group::Plain && self.rewrites.wrap_anchors {
                    self.out.extend([")", AFTER_ANCHOR]);
                    return Ok(());
                }
            }
            '*' | '+' | '?' => self.check_repeat(0, usize::MAX)?,
            '{' if let Some((min, max)) = self.interval() => self.check_repeat(min, max)?,
            _ => {}
        }
        self.out.push(character);
        Ok(())
    }

    fn escape(&mut self) -> Result<()> {
        match self.rest.next() {
            Some('u') if let Some(braced) = self.rest.as_str().strip_prefix('{') => {
                let (list, after) = braced.split_once('}').ok_or_else(|| self.invalid("invalid Unicode list"))?;
                self.out.extend(list.split_ascii_whitespace().flat_map(|digits| ["\\x{", digits, "}"]));
                self.rest = after.chars();
            }
            Some('x') if !self.rest.as_str().starts_with(|next: char| next.is_ascii_hexdigit()) => {
                return Err(self.invalid("invalid hex escape"));
            }
            // Oniguruma has given these a meaning; to Ruby they are letters.
            Some(letter @ ('N' | 'O' | 'o' | 'y' | 'Y')) => self.out.push(letter),
            Some(letter @ ('A' | 'b' | 'B' | 'G' | 'z' | 'Z')) if self.classes == 0 => {
                self.anchor(&format!("\\{letter}"))
            }
            Some(letter @ ('p' | 'P')) => {
                self.out.extend(['\\', letter]);
                self.copy("{^");
            }
            Some(letter) => match ascii_set(letter).filter(|_| self.rewrites.spell_out_classes) {
                Some(set) => self.out.push_str(set),
                None => self.out.extend(['\\', letter]),
            },
            None => return Err(self.invalid("too short escape sequence")),
        }
        Ok(())
    }

    fn open_group(&mut self) -> Result<()> {
        let after = self.rest.as_str();
        if let Some((comment, rest)) = after.strip_prefix("?#").and_then(|comment| comment.split_once(')')) {
            self.out.extend(["(?#", comment, ")"]);
            self.rest = rest.chars();
            return Ok(());
        }
        let mut extended_afterwards = self.extended;
        let options = after.strip_prefix('?').and_then(|options| options.split_once([':', ')']));
        if let Some((options, _)) = options.filter(|(options, _)| options.chars().all(|c| "imxadu-".contains(c))) {
            if options.contains(['a', 'd', 'u']) {
                return Err(Error::unsupported(format!("The regexp options (?a), (?d) and (?u): /{}/", self.source)));
            }
            let (on, off) = options.split_once('-').unwrap_or((options, ""));
            self.extended = (self.extended || on.contains('x')) && !off.contains('x');
            if after[1 + options.len()..].starts_with(')') {
                extended_afterwards = self.extended;
            }
        }
        let group = match after.as_bytes() {
            [b'?', b'=' | b'!', ..] => Group::LookAhead,
            [b'?', b'<', b'=' | b'!', ..] => Group::LookBehind,
            [b'?', b'>', ..] => self.reject_in_look_behind().map(|()| Group::Plain)?,
            _ => Group::Plain,
        };
        if group != Group::Plain && self.rewrites.wrap_anchors {
            self.out.push_str(BEFORE_ANCHOR);
        }
        self.groups.push((group, extended_afterwards));
        self.out.push('(');
        self.copy("?");
        Ok(())
    }

    fn anchor(&mut self, anchor: &str) {
        if self.rewrites.wrap_anchors {
            self.out.extend([BEFORE_ANCHOR, anchor, AFTER_ANCHOR]);
        } else {
            self.out.push_str(anchor);
        }
    }

    /// The bounds after a `{`, if it starts a repeat such as `{2,5}`.
    fn interval(&self) -> Option<(usize, usize)> {
        let (min, max) = self.rest.as_str().split_once('}')?.0.split_once(',').filter(|bounds| *bounds != ("", ""))?;
        let bound = |digits: &str, open| if digits.is_empty() { Some(open) } else { digits.parse().ok() };
        bound(min, 0).zip(bound(max, usize::MAX))
    }

    fn check_repeat(&self, min: usize, max: usize) -> Result<()> {
        match min.cmp(&max) {
            Ordering::Greater => Err(self.invalid("upper is smaller than lower in repeat range")),
            Ordering::Less => self.reject_in_look_behind(),
            Ordering::Equal => Ok(()),
        }
    }

    fn reject_in_look_behind(&self) -> Result<()> {
        let is_inside = self.groups.iter().any(|(group, _)| *group == Group::LookBehind);
        if is_inside { Err(self.invalid("invalid pattern in look-behind")) } else { Ok(()) }
    }

    /// Passes `text` through untouched, if it comes next.
    fn copy(&mut self, text: &str) {
        if let Some(rest) = self.rest.as_str().strip_prefix(text) {
            self.out.push_str(text);
            self.rest = rest.chars();
        }
    }

    fn invalid(&self, problem: &str) -> Error {
        Error::failed(format!("{problem}: /{}/", self.source))
    }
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
