//! Which patterns a text is known to match. They are kept by the text, since a type tries many patterns on each.

use super::Regexp;
use crate::text::concat;
use crate::{EcoString, Result};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

const LONGEST_TEXT: usize = 256;
/// Texts built from facts differ on every node, so the table starts afresh at this size.
const MOST_TEXTS: usize = 1 << 15;
const MOST_PATTERNS_PER_TEXT: usize = 64;

thread_local! {
    /// For each text, patterns by their numbers.
    static VERDICTS: RefCell<FxHashMap<EcoString, Vec<(u64, bool)>>> = RefCell::default();
}

impl Regexp {
    /// For a pattern that meets the same texts on every node, as those in types do.
    pub fn is_match_remembered(&self, text: &str) -> Result<bool> {
        if text.len() > LONGEST_TEXT {
            return self.is_match(text);
        }
        VERDICTS.with_borrow_mut(|by_text| {
            let verdicts = match by_text.get_mut(text) {
                Some(verdicts) => verdicts,
                None => {
                    if by_text.len() == MOST_TEXTS {
                        by_text.clear();
                    }
                    by_text.entry(concat([text])).or_default()
                }
            };
            if let Some((_, verdict)) = verdicts.iter().find(|(number, _)| *number == self.0.number) {
                return Ok(*verdict);
            }
            if verdicts.len() == MOST_PATTERNS_PER_TEXT {
                verdicts.clear();
            }
            self.is_match(text).inspect(|verdict| verdicts.push((self.0.number, *verdict)))
        })
    }
}
