//! A set of secrets, and where they occur in a text.

use super::dictionary::Dictionary;
use super::{NEW, OLD, RawSecrets, Sides, forms, password_hashes, skeleton};
use bunraku_catalog::{MASK_CHANGED, MASK_UNCHANGED, masks_in};
use std::borrow::Cow;
use std::ops::Range;

/// The shortest secret, in bytes, that is masked inside other text. A shorter one is masked where it is a whole value.
pub const SHORTEST_SECRET: usize = 4;

/// The shortest line of a key or certificate that is a secret on its own.
const SHORTEST_KEY_LINE: usize = 16;

/// The shortest skeleton, and the shortest line of a secret, that is sought on its own.
const SHORTEST_PART: usize = 8;

/// The shortest secret that is sought inside Base64.
const SHORTEST_EMBEDDED: usize = 6;

/// A longer secret is a whole file.
const LONGEST_PASSWORD: usize = 256;

pub(crate) fn mask(unchanged: bool) -> &'static str {
    if unchanged { MASK_UNCHANGED } else { MASK_CHANGED }
}

/// Every secret, in each form in which it is sought.
#[derive(Clone, Default)]
pub struct Secrets {
    exact: Dictionary<SHORTEST_SECRET>,
    skeletons: Dictionary<SHORTEST_PART>,
}

impl From<&RawSecrets> for Secrets {
    fn from(raw: &RawSecrets) -> Self {
        let mut secrets = Secrets::default();
        for (secret, known) in raw.iter() {
            secrets.add(secret, known.sides);
            if known.is_marked {
                let is_telling = |line: &&[u8]| match secret.len() <= LONGEST_PASSWORD {
                    true => line.len() >= SHORTEST_PART && !line.starts_with(b"-----"),
                    false => is_token(line),
                };
                let telling = lines(secret).filter(is_telling);
                telling.for_each(|line| secrets.exact.insert(line, known.sides));
            }
        }
        raw.hidden_ingredients().for_each(|(value, sides)| secrets.add_exact(value, sides));
        secrets
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.exact.is_empty()
    }

    fn add(&mut self, secret: &[u8], sides: Sides) {
        let trimmed = secret.trim_ascii();
        if trimmed.is_empty() || masks_in(trimmed).any(|mask| mask.len() == trimmed.len()) {
            return;
        }
        self.exact.insert(trimmed, sides);
        if trimmed.len() < SHORTEST_SECRET {
            return;
        }
        self.add_skeleton(trimmed, sides);
        let is_password = trimmed.len() <= LONGEST_PASSWORD;
        let mut spellings = if is_password { forms::escaped(trimmed) } else { Vec::new() };
        for original in [trimmed, secret].into_iter().skip(usize::from(trimmed.len() == secret.len())) {
            spellings.extend(forms::checksums(original));
            if is_password {
                spellings.extend(forms::of_password(original).into_iter().chain([forms::base64(original)]));
            }
        }
        spellings.iter().for_each(|form| self.exact.insert(form.as_bytes(), sides));
        // Base64 is often wrapped.
        for form in forms::embedded_base64(trimmed).filter(|_| trimmed.len() >= SHORTEST_EMBEDDED) {
            self.add_skeleton(form.as_bytes(), sides);
            if is_password {
                self.exact.insert(form.as_bytes(), sides);
            }
        }
        // A key's lines are often given a prefix on their way into a file.
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        let is_pem = trimmed.starts_with(b"-----BEGIN ");
        for line in lines(trimmed).filter(|line| line.len() >= SHORTEST_SECRET && line.iter().all(is_base64)) {
            if is_pem || line.len() >= SHORTEST_KEY_LINE && line.iter().any(u8::is_ascii_digit) {
                self.exact.insert(line, sides);
            }
        }
    }

    fn add_skeleton(&mut self, secret: &[u8], sides: Sides) {
        self.skeletons.insert(&skeleton::of(secret), sides);
    }

    /// Adds a text that is sought only as it stands.
    pub(super) fn add_exact(&mut self, text: &str, sides: Sides) {
        self.exact.insert(text.as_bytes(), sides);
    }

    pub(crate) fn contains(&self, value: &[u8]) -> bool {
        self.exact.contains(value.trim_ascii())
    }

    /// Where secrets occur inside a text, in order and with overlaps joined, and which sides have all of each.
    pub(super) fn find(&self, text: &[u8]) -> Vec<(Range<usize>, Sides)> {
        let mut all = self.exact.find(text);
        if text.len() >= SHORTEST_PART && !self.skeletons.is_empty() {
            let respelt = self.skeletons.find(&skeleton::of(text));
            let origins = if respelt.is_empty() { Vec::new() } else { skeleton::origins(text) };
            all.extend(
                respelt.into_iter().map(|(at, sides)| (origins[at.start].start..origins[at.end - 1].end, sides)),
            );
        }
        if !self.is_empty() {
            all.extend(password_hashes::find(text).into_iter().map(|span| (span, NEW)));
        }
        all.sort_by_key(|(span, _)| (span.start, usize::MAX - span.end));
        let mut found: Vec<(Range<usize>, Sides)> = Vec::new();
        for (span, sides) in all {
            match found.last_mut() {
                Some((last, _)) if span.end <= last.end => {}
                Some((last, on)) if span.start <= last.end => (last.end, *on) = (span.end, *on & sides),
                _ => found.push((span, sides)),
            }
        }
        if !found.is_empty() {
            for mask in masks_in(text) {
                found.retain(|(span, _)| span.start < mask.start || span.end > mask.end);
            }
        }
        found
    }

    pub(crate) fn spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        self.find(text).into_iter().map(|(span, _)| span).collect()
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        !self.find(text).is_empty()
    }

    /// Masks a text that has no counterpart to compare with: a title, a message, a whole log.
    pub fn mask_bytes<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        let (spans, sides): (Vec<_>, Vec<_>) = self.find(text).into_iter().unzip();
        if spans.is_empty() {
            return text.into();
        }
        replace(text, &spans, |position, _| sides[position] == OLD | NEW).into()
    }

    pub fn mask_text(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask_bytes(text.as_bytes()) {
            *text = String::from_utf8_lossy(&masked).into_owned();
        }
    }
}

/// One word with a digit, which a setting or a sentence is not.
fn is_token(line: &[u8]) -> bool {
    line.len() >= SHORTEST_KEY_LINE
        && line.iter().any(u8::is_ascii_digit)
        && line.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-_".contains(byte))
}

/// `unchanged` is given each span's position in `spans`, and its text.
pub(crate) fn replace(text: &[u8], spans: &[Range<usize>], unchanged: impl Fn(usize, &[u8]) -> bool) -> Vec<u8> {
    let mut masked = Vec::with_capacity(text.len());
    let mut done = 0;
    for (position, span) in spans.iter().enumerate() {
        masked.extend_from_slice(&text[done..span.start]);
        masked.extend_from_slice(mask(unchanged(position, &text[span.clone()])).as_bytes());
        done = span.end;
    }
    masked.extend_from_slice(&text[done..]);
    masked
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii)
}
