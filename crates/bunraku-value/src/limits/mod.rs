//! What one compile may take. Passing a limit is an [`Error::runaway`] that names it.

mod extent;
mod meter;

pub use extent::{Extent, Scale};
pub use meter::{Allowance, count_bytes, count_step};

use crate::{Error, Result};

/// Iteration is eager, so this bounds a range too.
pub const MOST_ITEMS: usize = 10_000_000;
const LONGEST_TEXT: usize = 128 << 20;

/// For the length of an array or a hash, best before it is built.
#[inline]
pub fn check_items(length: impl TryInto<usize>) -> Result<usize> {
    let length = length.try_into().ok().filter(|length| *length <= MOST_ITEMS);
    length.ok_or_else(|| Error::runaway(format!("A range, an array or a hash is over the limit of {MOST_ITEMS} items")))
}

/// For the length of a string. A loop that can append more than it was given asks at each turn.
#[inline]
pub fn check_text(length: usize) -> Result<()> {
    if length > LONGEST_TEXT {
        return Err(Error::runaway(format!("A value's text is over the limit of {} MiB", LONGEST_TEXT >> 20)));
    }
    Ok(())
}
