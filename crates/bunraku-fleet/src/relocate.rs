//! Rewrites the paths of folders wherever they appear, so that where a side lies never shows as a change.

use bunraku_catalog::{Data, Map, Resource};
use bunraku_value::EcoString;
use memchr::memmem::Finder;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) struct Roots {
    finders: Vec<Finder<'static>>,
    /// Most texts are too short to name any.
    shortest: usize,
}

impl Roots {
    pub(crate) fn new<'a>(roots: impl IntoIterator<Item = &'a str>) -> Self {
        let mut roots: Vec<_> = roots.into_iter().filter(|root| root.len() > 1).collect();
        roots.dedup();
        let shortest = roots.iter().map(|root| root.len()).min().unwrap_or(usize::MAX);
        Roots { finders: roots.into_iter().map(|root| Finder::new(root).into_owned()).collect(), shortest }
    }

    /// Makes every path under a root relative to it.
    pub(crate) fn strip(&self, text: &str) -> String {
        let (mut stripped, mut done) = (String::new(), 0);
        while let Some(root) = self.next(text.as_bytes(), done) {
            let has_slash = text[root.end..].starts_with('/');
            stripped.extend([&text[done..root.start], if has_slash { "" } else { "." }]);
            done = root.end + usize::from(has_slash);
        }
        stripped + &text[done..]
    }

    /// Puts `new` in place of each root in the resources' titles and values. Tells whether there was any.
    pub(crate) fn replace_in(&self, resources: &mut [Resource], new: &str) -> bool {
        let mut found = false;
        for resource in resources {
            found |=
                self.replace_in_text(&mut resource.title, new) | self.replace_in_map(&mut resource.parameters, new);
        }
        found
    }

    #[inline]
    pub(crate) fn replace_in_text(&self, text: &mut EcoString, new: &str) -> bool {
        text.len() >= self.shortest
            && self
                .replaced(text.as_bytes(), new)
                .map(|bytes| *text = String::from_utf8_lossy(&bytes).as_ref().into())
                .is_some()
    }

    pub(crate) fn replace_in_keys<T>(&self, map: &mut BTreeMap<EcoString, T>, new: &str) {
        for (mut key, value) in std::mem::take(map) {
            self.replace_in_text(&mut key, new);
            map.insert(key, value);
        }
    }

    fn replace_in_map(&self, map: &mut Map, new: &str) -> bool {
        let replace = |(key, value): &mut _| self.replace_in_text(key, new) | self.replace_in_data(value, new);
        map.0.iter_mut().map(replace).fold(false, std::ops::BitOr::bitor)
    }

    fn replace_in_data(&self, data: &mut Data, new: &str) -> bool {
        if data.rich_type() == Some("Binary") {
            let replaced = data.as_bytes().and_then(|bytes| self.replaced(&bytes, new));
            return replaced.map(|bytes| *data = Data::binary(&bytes)).is_some();
        }
        match data {
            Data::Str(text) => self.replace_in_text(text, new),
            Data::Bytes(bytes) => self.replaced(bytes, new).map(|replaced| *bytes = replaced).is_some(),
            Data::Array(items) => {
                items.iter_mut().map(|item| self.replace_in_data(item, new)).fold(false, std::ops::BitOr::bitor)
            }
            Data::Map(entries) => self.replace_in_map(entries, new),
            _ => false,
        }
    }

    /// `None` when the text names no root.
    fn replaced(&self, text: &[u8], new: &str) -> Option<Vec<u8>> {
        if self.finders.iter().all(|root| text.len() < root.needle().len() || root.find(text).is_none()) {
            return None;
        }
        let (mut replaced, mut done) = (Vec::new(), 0);
        while let Some(root) = self.next(text, done) {
            replaced.extend_from_slice(&text[done..root.start]);
            replaced.extend_from_slice(new.as_bytes());
            done = root.end;
        }
        (done > 0).then(|| [&replaced, &text[done..]].concat())
    }

    /// The first mention of a root at or after `start`; of two that begin together, the longer.
    fn next(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let first_of = |root: &Finder| {
            let mut places = root.find_iter(&text[start..]).map(|at| start + at..start + at + root.needle().len());
            places.find(|place| is_whole_path(&text[..place.start], &text[place.end..]))
        };
        self.finders.iter().filter_map(first_of).min_by_key(|place| (place.start, Reverse(place.end)))
    }
}

/// `/srv/code` is not named by `/old/srv/code` or `/srv/code.new`, and is by `-I/srv/code` and `in /srv/code.`.
fn is_whole_path(before: &[u8], after: &[u8]) -> bool {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte) || !byte.is_ascii();
    let word_before = before.rsplit(|byte| !in_name(byte)).next().unwrap_or_default();
    let word_after = after.split(|byte| !in_name(byte)).next().unwrap_or_default();
    let starts = word_before.is_empty() || word_before.starts_with(b"-") || before.ends_with(b"file://localhost");
    starts && word_after.iter().all(|byte| *byte == b'.')
}
