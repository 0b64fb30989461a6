//! Makes every character of a catalog's text visible, and harmless to a terminal.

use std::borrow::Cow;
use std::fmt::Write;

/// Controls, unusual spaces, and characters that have no width or turn the direction of text.
pub(crate) fn is_invisible(letter: char) -> bool {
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

/// For a changed word, where even plain white space and a separate accent must show.
pub(super) fn conspicuous(word: &str) -> String {
    let is_blank = word.chars().all(char::is_whitespace);
    let mut shown = String::with_capacity(word.len());
    for letter in word.chars() {
        match letter {
            ' ' if is_blank => shown.push('·'),
            '\t' if is_blank => shown.push('⇥'),
            '\u{300}'..='\u{36f}' | '\u{fe00}'..='\u{fe0f}' => code_point(letter, &mut shown),
            _ => shown.push(letter),
        }
    }
    shown
}

fn code_point(letter: char, into: &mut String) {
    let _ = write!(into, "<U+{:04X}>", u32::from(letter));
}
