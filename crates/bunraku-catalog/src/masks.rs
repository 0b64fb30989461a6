//! What stands for a secret in a report's catalogs.

use crate::Data;
use std::ops::Range;

pub const MASK_CHANGED: &str = "[masked: changed]";
pub const MASK_UNCHANGED: &str = "[masked: unchanged]";

/// Where a text already holds a mask.
pub fn masks_in(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'[', text).filter_map(|start| {
        let mask =
            [MASK_CHANGED, MASK_UNCHANGED].into_iter().find(|mask| text[start..].starts_with(mask.as_bytes()))?;
        Some(start..start + mask.len())
    })
}

impl Data {
    /// Whether it was read back from a masked catalog.
    pub fn holds_mask(&self) -> bool {
        let has_mask = |text: &[u8]| masks_in(text).next().is_some();
        match self {
            Data::Str(text) => has_mask(text.as_bytes()),
            Data::Bytes(bytes) => has_mask(bytes),
            Data::Array(items) => items.iter().any(Data::holds_mask),
            Data::Map(entries) => entries.iter().any(|(key, item)| has_mask(key.as_bytes()) || item.holds_mask()),
            _ => false,
        }
    }
}
