//! A set of byte strings, and where they occur in a text.

use super::Sides;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::{Bound, Range};

/// In a longer match, a repeat of its start is not tried again: a file of one repeated byte would take for ever.
const LONG_MATCH: usize = 256;

/// An entry of fewer than `SHORTEST` bytes is not sought inside a text.
#[derive(Clone, Default)]
pub(super) struct Dictionary<const SHORTEST: usize> {
    /// Sorted, since thousands of keys and files can start alike.
    entries: BTreeMap<Box<[u8]>, Sides>,
    starts: FxHashSet<[u8; SHORTEST]>,
}

impl<const SHORTEST: usize> Dictionary<SHORTEST> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn contains(&self, entry: &[u8]) -> bool {
        self.entries.contains_key(entry)
    }

    pub fn insert(&mut self, entry: &[u8], sides: Sides) {
        // Padding tells nothing, and would be compared at every byte of another file's padding.
        let padding = entry.iter().take_while(|byte| Some(*byte) == entry.first()).count();
        let entry = &entry[padding.saturating_sub(LONG_MATCH)..];
        self.starts.extend(entry.first_chunk());
        *self.entries.entry(entry.into()).or_default() |= sides;
    }

    /// The longest entry at each place where one starts, in order.
    pub fn find(&self, text: &[u8]) -> Vec<(Range<usize>, Sides)> {
        let mut found: Vec<(Range<usize>, Sides)> = Vec::new();
        if self.starts.is_empty() {
            return found;
        }
        for (start, window) in text.array_windows().enumerate().filter(|(_, window)| self.starts.contains(*window)) {
            let repeats = |last: &Range<usize>| start + LONG_MATCH < last.end && text[last.start..].starts_with(window);
            if !found.last().is_some_and(|(last, _)| repeats(last)) {
                found.extend(self.longest_at(&text[start..]).map(|(length, sides)| (start..start + length, sides)));
            }
        }
        found
    }

    fn longest_at(&self, mut text: &[u8]) -> Option<(usize, Sides)> {
        while text.len() >= SHORTEST {
            let (entry, sides) =
                self.entries.range::<[u8], _>((Bound::Unbounded, Bound::Included(text))).next_back()?;
            if text.starts_with(entry) {
                return (entry.len() >= SHORTEST).then_some((entry.len(), *sides));
            }
            // Any entry that the text starts with sorts before this one, and so is part of what they share.
            text = &text[..entry.iter().zip(text).take_while(|(a, b)| a == b).count()];
        }
        None
    }
}
