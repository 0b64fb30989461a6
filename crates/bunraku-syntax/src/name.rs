//! The names of variables and attributes, which a compile compares and hashes millions of times.

use ecow::EcoString;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// A text, and a key that was made of it once. The keys settle most comparisons.
#[derive(Clone, Copy)]
pub struct Name<Text = EcoString> {
    text: Text,
    key: u64,
}

/// A key's highest byte has these marks. The others hold the text itself, or a long one's hash.
const LONG: u64 = 1 << 63;
const QUALIFIED: u64 = 1 << 62;
const MIXED_CASE: u64 = 1 << 61;
const LONGEST_SHORT: usize = 7;
const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Inlined, so that the key of a literal is a constant.
#[inline(always)]
const fn key_of(text: &str) -> u64 {
    let (bytes, mut content, mut at) = (text.as_bytes(), 0_u64, 0);
    let is_long = bytes.len() > LONGEST_SHORT;
    let mut marks = if is_long { LONG } else { (bytes.len() as u64) << 56 };
    while at < bytes.len() {
        marks |= if bytes[at] == b':' { QUALIFIED } else { 0 };
        marks |= if bytes[at].is_ascii_uppercase() { MIXED_CASE } else { 0 };
        content = if is_long { content.wrapping_mul(SCATTER) } else { content << 8 } ^ bytes[at] as u64;
        at += 1;
    }
    marks | if is_long { content.wrapping_mul(SCATTER) >> 8 } else { content }
}

impl<'t> Name<&'t str> {
    #[inline(always)]
    pub const fn new(text: &'t str) -> Self {
        Name { text, key: key_of(text) }
    }

    #[inline]
    pub fn owned(self) -> Name {
        Name { text: self.text.into(), key: self.key }
    }
}

impl Name {
    pub fn text(&self) -> &EcoString {
        &self.text
    }

    #[inline]
    pub fn borrowed(&self) -> Name<&str> {
        Name { text: &self.text, key: self.key }
    }
}

impl<Text> Name<Text> {
    /// Whether it has a colon.
    pub fn is_qualified(&self) -> bool {
        self.key & QUALIFIED != 0
    }

    /// In ASCII.
    pub fn has_capitals(&self) -> bool {
        self.key & MIXED_CASE != 0
    }

    /// The same for equal names. Each of its bits depends on the whole name.
    pub fn scattered(&self) -> u32 {
        ((self.key ^ (self.key >> 32)).wrapping_mul(SCATTER) >> 32) as u32
    }
}

impl<Text: Deref<Target = str>> Name<Text> {
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<Text: Deref<Target = str>, Other: Deref<Target = str>> PartialEq<Name<Other>> for Name<Text> {
    #[inline]
    fn eq(&self, other: &Name<Other>) -> bool {
        self.key == other.key && (self.key & LONG == 0 || *self.text == *other.text)
    }
}

impl<Text: Deref<Target = str>> PartialEq<str> for Name<Text> {
    fn eq(&self, text: &str) -> bool {
        *self.text == *text
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, text: &&str) -> bool {
        self.text == *text
    }
}

impl<Text: Deref<Target = str>> Eq for Name<Text> {}

impl<Text> Hash for Name<Text> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.key);
    }
}

impl<Text: Deref<Target = str>> Deref for Name<Text> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl AsRef<str> for Name {
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<EcoString> for Name {
    fn from(text: EcoString) -> Self {
        Name { key: key_of(&text), text }
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        EcoString::from(text).into()
    }
}

impl From<&str> for Name {
    #[inline(always)]
    fn from(text: &str) -> Self {
        Name::new(text).owned()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(out)
    }
}
