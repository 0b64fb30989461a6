//! Text as users save it, and as messages give it.

use anyhow::{Result, ensure};
use std::borrow::Cow;

/// UTF-8, or whatever a byte order mark announces.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(bytes);
    let line = || text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
    ensure!(!damaged, "line {} is not valid {}; save the file as UTF-8", line(), encoding.name());
    Ok(text)
}

/// The first few, and how many more there are.
pub fn listed(items: &[impl std::fmt::Display]) -> String {
    const MOST: usize = 8;
    let shown = items.iter().take(MOST).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > MOST { format!("{shown} and {} more", items.len() - MOST) } else { shown }
}
