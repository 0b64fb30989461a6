//! A set of secrets, and where they occur in a text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use bunraku_catalog::{Catalog, Provenance};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::Digest;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

/// The shortest secret, in bytes, that is masked inside other text. A shorter one is masked where it is a whole value.
pub const SHORTEST_SECRET: usize = 4;

pub const MASK_CHANGED: &str = "[masked: changed]";
pub const MASK_UNCHANGED: &str = "[masked: unchanged]";

/// The shortest line of a key or certificate that is a secret on its own.
const SHORTEST_KEY_LINE: usize = 16;

/// The shortest part of a secret, a line or a stretch of Base64, that is sought on its own.
const SHORTEST_LINE: usize = 8;

/// Whole files are not kept for the length of a run. The lines of their keys are.
const LONGEST_SHARED: usize = 256;

/// Nobody escapes a whole file for a URL or a shell.
const LONGEST_ENCODED: usize = 8192;

/// Which sides of a diff hold a secret, as bits.
pub(crate) type Sides = u8;
pub(crate) const OLD: Sides = 1;
pub(crate) const NEW: Sides = 2;

pub(crate) fn mask(unchanged: bool) -> &'static str {
    if unchanged { MASK_UNCHANGED } else { MASK_CHANGED }
}

/// One node's secrets, in clear, in a form that can be stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SharedSecrets(BTreeMap<Vec<u8>, Sides>);

#[derive(Clone, Default)]
pub struct Secrets {
    /// Every secret and each of its encodings.
    known: FxHashMap<Arc<[u8]>, Sides>,
    by_prefix: FxHashMap<[u8; SHORTEST_SECRET], Vec<Arc<[u8]>>>,
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// Adds a secret, and the forms in which code usually passes one on.
    pub(crate) fn add(&mut self, secret: &[u8], sides: Sides) {
        let trimmed = secret.trim_ascii();
        if trimmed.is_empty() || masks_in(trimmed).any(|mask| mask.len() == trimmed.len()) {
            return;
        }
        self.insert(trimmed, sides);
        if trimmed.len() < SHORTEST_SECRET {
            return;
        }
        for form in encodings(trimmed).into_iter().chain(digests(trimmed)).chain(embedded_base64(trimmed)) {
            self.insert(form.as_bytes(), sides);
        }
        if trimmed.len() != secret.len() {
            digests(secret).iter().for_each(|form| self.insert(form.as_bytes(), sides));
        }
        // A key is often indented or rewrapped on its way into a file.
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=".contains(byte);
        let is_pem = trimmed.starts_with(b"-----BEGIN ");
        for line in lines(trimmed).filter(|line| line.len() >= SHORTEST_SECRET && line.iter().all(is_base64)) {
            if is_pem || line.len() >= SHORTEST_KEY_LINE && line.iter().any(u8::is_ascii_digit) {
                self.insert(line, sides);
            }
        }
    }

    /// Adds a secret that the code marked as one. Unless it is a whole file, each of its lines is a secret too.
    pub(crate) fn add_marked(&mut self, secret: &[u8], sides: Sides) {
        self.add(secret, sides);
        if secret.len() <= LONGEST_SHARED {
            let telling = lines(secret).filter(|line| line.len() >= SHORTEST_LINE && !line.starts_with(b"-----"));
            telling.for_each(|line| self.insert(line, sides));
        }
    }

    fn insert(&mut self, secret: &[u8], sides: Sides) {
        if let Some(seen_on) = self.known.get_mut(secret) {
            *seen_on |= sides;
            return;
        }
        let secret = Arc::<[u8]>::from(secret);
        if let Some(prefix) = secret.first_chunk() {
            self.by_prefix.entry(*prefix).or_default().push(secret.clone());
        }
        self.known.insert(secret, sides);
    }

    /// Those that are sought on other nodes too.
    pub fn shared(&self) -> SharedSecrets {
        let is_shared = |secret: &[u8]| (SHORTEST_SECRET..=LONGEST_SHARED).contains(&secret.len());
        let shared = self.known.iter().filter(|(secret, _)| is_shared(secret));
        SharedSecrets(shared.map(|(secret, sides)| (secret.to_vec(), *sides)).collect())
    }

    /// What [`Secrets::shared`] gives for a node whose two sides are this one catalog.
    pub fn shared_by_unchanged(catalog: &Catalog, provenance: Option<&Provenance>) -> SharedSecrets {
        let mut shared = Secrets::gather([(Some(catalog), provenance), (None, None)]).shared();
        shared.0.values_mut().for_each(|sides| *sides = OLD | NEW);
        shared
    }

    pub fn absorb(&mut self, shared: &SharedSecrets) {
        shared.0.iter().for_each(|(secret, sides)| self.insert(secret, *sides));
    }

    pub(crate) fn contains(&self, value: &[u8]) -> bool {
        self.known.contains_key(value.trim_ascii())
    }

    /// Where secrets occur inside a text, in order, with overlaps joined.
    pub(crate) fn spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        if self.by_prefix.is_empty() {
            return spans;
        }
        for (start, window) in text.array_windows::<SHORTEST_SECRET>().enumerate() {
            let Some(candidates) = self.by_prefix.get(window) else { continue };
            let lengths = candidates.iter().filter(|secret| text[start..].starts_with(secret)).map(|found| found.len());
            let Some(end) = lengths.max().map(|length| start + length) else { continue };
            match spans.last_mut() {
                Some(last) if start <= last.end => last.end = last.end.max(end),
                _ => spans.push(start..end),
            }
        }
        if !spans.is_empty() {
            for mask in masks_in(text) {
                spans.retain(|span| span.start < mask.start || span.end > mask.end);
            }
        }
        spans
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        !self.spans(text).is_empty()
    }

    /// Masks a text that has no counterpart to compare with: a title, a message, a whole log.
    pub fn mask_bytes<'t>(&self, text: &'t [u8]) -> Cow<'t, [u8]> {
        let spans = self.spans(text);
        if spans.is_empty() {
            return text.into();
        }
        replace(text, &spans, |_, secret| self.known.get(secret) == Some(&(OLD | NEW))).into()
    }

    pub fn mask_text(&self, text: &mut String) {
        if let Cow::Owned(masked) = self.mask_bytes(text.as_bytes()) {
            *text = String::from_utf8_lossy(&masked).into_owned();
        }
    }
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

/// Where a text already holds a mask.
pub(crate) fn masks_in(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'[', text).filter_map(|start| {
        let mask =
            [MASK_CHANGED, MASK_UNCHANGED].into_iter().find(|mask| text[start..].starts_with(mask.as_bytes()))?;
        Some(start..start + mask.len())
    })
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii)
}

/// What Base64 makes of the secret alone when other text goes before or after it, as in `user:password`.
fn embedded_base64(secret: &[u8]) -> impl Iterator<Item = String> {
    let shifts = if (SHORTEST_LINE..=LONGEST_SHARED).contains(&secret.len()) { 0..3 } else { 0..0 };
    shifts.map(|shift: usize| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..shift], secret].concat());
        encoded[(shift * 8).div_ceil(6)..(shift + secret.len()) * 8 / 6].to_owned()
    })
}

/// As JSON, Puppet, Ruby, a shell, a URL, XML and a tag would spell the secret.
fn encodings(secret: &[u8]) -> Vec<String> {
    if secret.len() > LONGEST_ENCODED {
        return Vec::new();
    }
    let Ok(text) = std::str::from_utf8(secret) else { return vec![super::lossless(secret)] };
    let escape = |keep: &str, spell: fn(char, &mut String)| -> String {
        let mut escaped = String::with_capacity(text.len() * 2);
        for letter in text.chars() {
            match letter.is_ascii_alphanumeric() || keep.chars().any(|kept| kept == letter) {
                true => escaped.push(letter),
                false => spell(letter, &mut escaped),
            }
        }
        escaped
    };
    let percent = |letter: char, into: &mut String| {
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        letter.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| into.extend(['%', digit(byte >> 4), digit(byte & 15)]));
    };
    let backslashed = text.replace('\\', r"\\");
    let json = backslashed.replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t");
    vec![
        json.replace('$', r"\$"),
        json.replace("#$", r"\#$").replace("#{", r"\#{").replace("#@", r"\#@"),
        json,
        backslashed.replace('\'', r"\'"),
        text.replace('\'', "''"),
        text.replace('\'', r"'\''"),
        escape("_-.,:+/@", |letter, into| into.extend(['\\', letter])),
        escape("_-.~", percent),
        escape("_-.~* ", percent).replace(' ', "+"),
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        text.to_lowercase(),
        text.to_uppercase(),
    ]
}

fn digests(secret: &[u8]) -> [String; 4] {
    [
        BASE64_STANDARD_NO_PAD.encode(secret),
        format!("{:x}", md5::Md5::digest(secret)),
        format!("{:x}", sha1::Sha1::digest(secret)),
        format!("{:x}", sha2::Sha256::digest(secret)),
    ]
}
