//! Strings and patterns as literals of Puppet and of Ruby.

use crate::{Regexp, RegexpFlags};
use std::fmt::{self, Write};

/// A Puppet literal: single-quoted unless the text has a control character.
pub fn puppet_quote(text: &str) -> String {
    if text.contains(|character| character < ' ') {
        return puppet_double_quote(text);
    }
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('\'');
    // Puppet takes a backslash and the next character for an escape already made.
    let mut escaped = false;
    for character in text.chars() {
        if character == '\'' && !escaped {
            quoted.push('\\');
        }
        quoted.push(character);
        escaped = character == '\\' && !escaped;
    }
    quoted.push('\'');
    quoted
}

pub fn puppet_double_quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '\t' => quoted.push_str("\\t"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '"' | '$' | '\\' => quoted.extend(['\\', character]),
            ..' ' => quoted.push_str(&format!("\\u{{{:X}}}", u32::from(character))),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}

/// Ruby's `String#inspect`.
pub(super) fn inspect_text(text: &str, out: &mut String) {
    inspect_characters(text.chars(), out, |character, out| {
        if matches!(character, '\0'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
        {
            let _ = write!(out, "\\u{:04X}", u32::from(character));
        } else {
            out.push(character);
        }
    });
}

/// Ruby's `String#inspect` in the binary encoding.
pub(super) fn inspect_bytes(bytes: &[u8], out: &mut String) {
    inspect_characters(bytes.iter().copied().map(char::from), out, |byte, out| {
        let _ = write!(out, "\\x{:02X}", u32::from(byte));
    });
}

fn inspect_characters(characters: impl Iterator<Item = char>, out: &mut String, unusual: fn(char, &mut String)) {
    let mut characters = characters.peekable();
    out.push('"');
    while let Some(character) = characters.next() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '#' if matches!(characters.peek(), Some('{' | '$' | '@')) => out.push_str("\\#"),
            '\x07'..='\r' => out.extend(['\\', ['a', 'b', 't', 'n', 'v', 'f', 'r'][character as usize - 7]]),
            '\x1b' => out.push_str("\\e"),
            ' '..='~' => out.push(character),
            _ => unusual(character, out),
        }
    }
    out.push('"');
}

impl Regexp {
    /// The pattern as Puppet prints it: `/a\/b/`.
    pub fn delimited(&self) -> String {
        if self.has_options() { format!("/{self}/") } else { self.inspect() }
    }

    /// The source, inside a group that sets the flags if there are any.
    pub fn inline_source(&self) -> String {
        if !self.has_options() {
            return self.source().into();
        }
        format!("(?{}:{})", self.switches("imx"), self.source())
    }

    /// Ruby counts a fixed encoding as an option, and a pattern has one if it mentions anything beyond ASCII.
    fn has_options(&self) -> bool {
        let is_wide = |digits: &str| u32::from_str_radix(digits, 16).is_ok_and(|code| code > 0x7f);
        let fixes_encoding = |escape: &str| match escape.split_at_checked(1) {
            Some(("p" | "P", _)) => true,
            Some(("x", digits)) => digits.get(..2).is_some_and(is_wide),
            Some(("u", digits)) => match digits.strip_prefix('{').and_then(|list| list.split_once('}')) {
                Some((list, _)) => list.split(' ').any(is_wide),
                None => digits.get(..4).is_some_and(is_wide),
            },
            _ => false,
        };
        self.flags() != RegexpFlags::default()
            || !self.source().is_ascii()
            || self.source().split(r"\\").flat_map(|part| part.split('\\').skip(1)).any(fixes_encoding)
    }

    pub(super) fn inspect(&self) -> String {
        format!("/{}/{}", self.escaped_source(), self.letters("mix", true))
    }

    fn escaped_source(&self) -> String {
        let mut escaped = String::with_capacity(self.source().len());
        let mut characters = self.source().chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => escaped.extend(Some('\\').into_iter().chain(characters.next())),
                '/' => escaped.push_str("\\/"),
                '\0'..='\x08' | '\x0e'..='\x1f' | '\x7f' => escaped.push_str(&format!("\\x{:02X}", character as u8)),
                _ => escaped.push(character),
            }
        }
        escaped
    }

    fn letters(&self, order: &str, set: bool) -> String {
        let RegexpFlags { ignore_case, multiline, extended } = self.flags();
        let is_set = |letter: char| match letter {
            'i' => ignore_case,
            'm' => multiline,
            _ => extended,
        };
        order.chars().filter(|&letter| is_set(letter) == set).collect()
    }

    fn switches(&self, order: &str) -> String {
        let off = self.letters(order, false);
        format!("{}{}{off}", self.letters(order, true), if off.is_empty() { "" } else { "-" })
    }
}

/// Ruby's `Regexp#to_s`: `(?-mix:source)`.
impl fmt::Display for Regexp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(?{}:{})", self.switches("mix"), self.escaped_source())
    }
}
