//! Marks the words in which two lines differ.

use super::span::{Phrase, Style};
use super::visible::conspicuous;
use similar::{Algorithm, DiffOp, DiffTag};
use std::ops::Range;

/// More words than this between a line's first change and its last are one change.
const MAX_WORDS: usize = 10_000;

/// How much unchanged text stays on either side of a change when a line is shortened.
const MARGIN: usize = 18;
const LONG_LINE: usize = 90;
const LONG_CHANGE: usize = 400;

enum Piece {
    Same(String),
    Differs(String, String),
}

pub(super) struct Marked(Vec<Piece>);

/// Words, bytes written as `\xE9`, and every other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = match rest.as_bytes() {
            [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 4,
            _ if first.is_alphanumeric() => rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after;
    }
    tokens
}

fn operations(old: &[&str], new: &[&str]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (gone, come) = (start..old.len() - end, start..new.len() - end);
    if gone.len().max(come.len()) <= MAX_WORDS {
        return similar::capture_diff_slices(Algorithm::Myers, old, new).iter().map(DiffOp::as_tag_tuple).collect();
    }
    let after = (DiffTag::Equal, gone.end..old.len(), come.end..new.len());
    vec![(DiffTag::Equal, 0..start, 0..start), (DiffTag::Replace, gone, come), after]
}

impl Marked {
    /// `None` when the two have too little in common for marks to help.
    pub fn new(old: &str, new: &str) -> Option<Self> {
        let (old_tokens, new_tokens) = (tokens(old), tokens(new));
        let mut pieces = Vec::new();
        for (tag, old_range, new_range) in operations(&old_tokens, &new_tokens) {
            let (gone, come) = (old_tokens[old_range].concat(), new_tokens[new_range].concat());
            match (tag, pieces.as_mut_slice()) {
                (DiffTag::Equal, _) => pieces.push(Piece::Same(gone)),
                // One dot or space between two changes is easier to read as part of them.
                (_, [.., Piece::Differs(old, new), Piece::Same(joint)]) if joint.len() == 1 => {
                    old.extend([joint.as_str(), &gone]);
                    new.extend([joint.as_str(), &come]);
                    pieces.pop();
                }
                _ => pieces.push(Piece::Differs(gone, come)),
            }
        }
        (0..pieces.len()).for_each(|at| align(&mut pieces[at..]));
        let kept = pieces.iter().map(|piece| if let Piece::Same(text) = piece { text.trim().len() } else { 0 });
        (kept.sum::<usize>() * 4 >= old.trim().len().min(new.trim().len()).max(1)).then_some(Marked(pieces))
    }

    /// The old line and the new one.
    pub fn apart(&self) -> [Phrase; 2] {
        [Style::OldWord, Style::NewWord].map(|style| {
            self.0.iter().fold(Phrase::default(), |line, piece| match piece {
                Piece::Same(text) => line.with(Style::Code, text),
                Piece::Differs(old, new) => {
                    line.with(style, conspicuous(if style == Style::OldWord { old } else { new }))
                }
            })
        })
    }

    /// How many separate changes there are.
    pub fn changes(&self) -> usize {
        self.0.iter().filter(|piece| matches!(piece, Piece::Differs(..))).count()
    }

    /// Both in one line. Of a long line, only the surroundings of its changes.
    pub fn together(&self, mut line: Phrase) -> Phrase {
        let kept = self.0.iter().map(|piece| if let Piece::Same(text) = piece { text.len() } else { 0 });
        let is_long = kept.sum::<usize>() > LONG_LINE;
        for (position, piece) in self.0.iter().enumerate() {
            line = match piece {
                Piece::Same(text) if is_long => line.with(Style::Code, shorten(text, position + 1 < self.0.len())),
                Piece::Same(text) => line.with(Style::Code, text),
                Piece::Differs(old, new) => {
                    let [old, new] = [old, new].map(|word| conspicuous(&abridge(word)));
                    line.with(Style::OldWord, old).with(Style::NewWord, new)
                }
            };
        }
        line
    }
}

/// Moves an insertion or a deletion back to the start of its word where it can: `[--a 1 ]--b`, not `--[a 1 --]b`.
fn align(pieces: &mut [Piece]) {
    let [Piece::Same(before), Piece::Differs(old, new), Piece::Same(after), ..] = pieces else { return };
    let word_start = before.rfind(' ').map_or(0, |space| space + 1);
    let changed = match (old.is_empty(), new.is_empty()) {
        (true, false) => new,
        (false, true) => old,
        _ => return,
    };
    if let Some(rest) = changed.strip_suffix(&before[word_start..]) {
        let moved = before.split_off(word_start);
        *changed = format!("{moved}{rest}");
        after.insert_str(0, &moved);
    }
}

fn abridge(changed: &str) -> String {
    if changed.len() > LONG_CHANGE { shorten(changed, true) } else { changed.to_owned() }
}

/// Keeps the start, which names a setting or follows a change, and the end if a change follows.
fn shorten(text: &str, before_change: bool) -> String {
    let letters: Vec<char> = text.chars().collect();
    let tail = if before_change { MARGIN } else { 0 };
    if letters.len() <= MARGIN + tail + 8 {
        return text.to_owned();
    }
    letters[..MARGIN].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}
