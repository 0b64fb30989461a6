//! Sorting as Ruby does it on Linux.

use crate::Result;
use std::cmp::Ordering;

/// A top-down merge sort. It compares the same pairs as Ruby, which shows when `compare` is no total order.
pub fn merge_sort<T>(mut items: Vec<T>, compare: &mut impl FnMut(&T, &T) -> Result<Ordering>) -> Result<Vec<T>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut merged = Vec::with_capacity(items.len());
    let second_half = items.split_off(items.len() / 2);
    let mut left = merge_sort(items, compare)?.into_iter().peekable();
    let mut right = merge_sort(second_half, compare)?.into_iter().peekable();
    while let (Some(a), Some(b)) = (left.peek(), right.peek()) {
        merged.extend(if compare(a, b)?.is_le() { left.next() } else { right.next() });
    }
    merged.extend(left.chain(right));
    Ok(merged)
}
