//! Styled text, from which each format takes what it can show.

use super::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// The report's own words.
    Words,
    /// The report's own words, of less weight.
    Aside,
    /// A resource, a path or anything else from a catalog.
    Name,
    /// A sentence that may quote a catalog.
    Message,
    /// Part of a value or of a file.
    Code,
    OldWord,
    NewWord,
}

/// Its text is printable, and one line.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Span {
    pub style: Style,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Phrase(pub Vec<Span>);

impl Phrase {
    pub fn with(mut self, style: Style, text: impl AsRef<str>) -> Self {
        if !text.as_ref().is_empty() {
            self.0.push(Span { style, text: printable(text.as_ref()).into_owned() });
        }
        self
    }

    pub fn words(self, text: impl AsRef<str>) -> Self {
        self.with(Style::Words, text)
    }

    pub fn aside(self, text: impl AsRef<str>) -> Self {
        self.with(Style::Aside, text)
    }

    pub fn name(self, text: impl AsRef<str>) -> Self {
        self.with(Style::Name, text)
    }

    /// `a, b, c and 9 more`
    pub fn names(mut self, names: &[impl AsRef<str>], most: usize) -> Self {
        let shown = if names.len() <= most + 1 { names.len() } else { most };
        for (position, name) in names[..shown].iter().enumerate() {
            self = self.words(if position == 0 { "" } else { ", " }).name(name);
        }
        if shown < names.len() { self.words(format!(" and {} more", names.len() - shown)) } else { self }
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }
}

pub(super) fn words(text: impl AsRef<str>) -> Phrase {
    Phrase::default().words(text)
}

pub(super) fn name(text: impl AsRef<str>) -> Phrase {
    Phrase::default().name(text)
}

pub(super) fn message(text: impl AsRef<str>) -> Phrase {
    Phrase::default().with(Style::Message, text)
}

/// `1 node`, `2 nodes`
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// How much a line matters, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tone {
    Bad,
    Careful,
    Good,
    Change,
    Quiet,
}
