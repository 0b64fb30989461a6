//! Makes every character of a catalog's text visible, and harmless to a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// Controls, unusual spaces, and characters that have no width or turn the direction of text.
pub(super) fn is_invisible(letter: char) -> bool {
    (letter.is_control() && letter != '\t')
        || (letter.is_whitespace() && !letter.is_ascii())
        || matches!(letter, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(letter, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// The text as one line that is safe to print: ESC becomes `␛`, a zero-width space `<U+200B>`.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_invisible) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for letter in text.chars() {
        match letter {
            '\n' => shown.push('↵'),
            _ if !is_invisible(letter) => shown.push(letter),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(letter))),
            _ => code_point(letter, &mut shown),
        }
    }
    shown.into()
}

/// For a changed word, where even plain white space must show.
pub(super) fn conspicuous(word: &str) -> String {
    match word.chars().all(char::is_whitespace) {
        true => word.replace(' ', "·").replace('\t', "⇥"),
        false => without_lookalikes(word),
    }
}

/// For changed text: spells out a separate accent, and a Greek or Cyrillic letter in a Latin word.
pub(super) fn without_lookalikes(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for word in text.split_inclusive(|letter: char| letter.is_ascii() && !letter.is_ascii_alphabetic()) {
        let is_latin = word.contains(|letter: char| letter.is_ascii_alphabetic());
        for letter in word.chars() {
            match letter {
                '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' => code_point(letter, &mut shown),
                '\u{370}'..='\u{52f}' if is_latin => code_point(letter, &mut shown),
                _ => shown.push(letter),
            }
        }
    }
    shown
}

fn code_point(letter: char, into: &mut String) {
    let _ = write!(into, "<U+{:04X}>", u32::from(letter));
}
