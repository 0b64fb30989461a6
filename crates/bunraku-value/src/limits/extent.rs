//! How large a value is when written out.
//!
//! A value that holds another twice takes little memory, but twice as long to print, compare or copy. Refusing it when
//! it is built bounds every such walk, and the depth of its recursion.

use super::{LONGEST_TEXT, check_items, check_text, count_bytes};
use crate::{Error, Result, Type, Value};
use rustc_hash::FxHashMap;
use std::any::Any;
use std::cell::Cell;
use std::sync::{Arc, Weak};

const MAX_DEPTH: usize = 1000;
const MAX_PARTS: usize = 20_000_000;

/// A smaller array or hash is quicker to walk again than to remember.
const FEWEST_REMEMBERED_PARTS: usize = 128;
const MOST_REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// Itself and the values inside it, each as often as it occurs.
    parts: usize,
    /// The bytes of their strings.
    text: usize,
    depth: usize,
}

/// By address, which the weak reference keeps from being used again. An extent may be too high, never too low.
type Known = FxHashMap<usize, (Extent, Weak<dyn Any>)>;

thread_local! {
    /// The largest values are data that every node gets, so one compile leaves what it has measured to the next.
    static HANDED_ON: Cell<Known> = Cell::default();
}

/// Measures values, and each large one only once.
pub struct Scale {
    known: Known,
}

impl Default for Scale {
    fn default() -> Self {
        Scale { known: HANDED_ON.take() }
    }
}

impl Drop for Scale {
    fn drop(&mut self) {
        self.known.retain(|_, (_, value)| value.strong_count() > 0);
        HANDED_ON.set(std::mem::take(&mut self.known));
    }
}

impl Scale {
    /// Counts a value that was just built, and fails if it is too large.
    #[inline]
    pub fn admit(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Undef | Value::Bool(_) | Value::Int(_) => Ok(()),
            Value::Str(text) => check_text(text.len()).and_then(|()| count_bytes(text.len())),
            _ => self.admit_whole(value),
        }
    }

    /// The same for a value made of parts of two others, so that a loop that appends is not walked at each turn.
    pub fn admit_joined(&mut self, value: &Value, [left, right]: [Extent; 2]) -> Result<()> {
        // An array takes a hash's entries as pairs, which are parts too.
        let parts = left.parts.saturating_add(right.parts.saturating_mul(2));
        let extent =
            Extent { parts, text: left.text.saturating_add(right.text), depth: left.depth.max(right.depth + 1) };
        match value {
            Value::Array(items) => self.remember(items, extent),
            Value::Hash(entries) => self.remember(entries, extent),
            _ => {}
        }
        if extent.fits() { count_own_bytes(value) } else { self.admit_whole(value) }
    }

    #[inline]
    pub fn measure(&mut self, value: &Value) -> Extent {
        self.measure_at(value, 1)
    }

    fn admit_whole(&mut self, value: &Value) -> Result<()> {
        count_own_bytes(value)?;
        if self.measure(value).fits() {
            return Ok(());
        }
        self.known.clear();
        let exact = self.measure(value);
        if exact.parts > MAX_PARTS {
            return Err(Error::runaway(format!("A value is over the limit of {MAX_PARTS} parts")));
        }
        if exact.depth > MAX_DEPTH {
            return Err(Error::unsupported(format!("A value nested more than {MAX_DEPTH} deep")));
        }
        check_text(exact.text)
    }

    #[inline(always)]
    fn measure_at(&mut self, value: &Value, level: usize) -> Extent {
        match value {
            Value::Str(text) => Extent::of_text(text.len()),
            Value::Undef | Value::Bool(_) | Value::Int(_) => Extent::of_text(0),
            other => self.measure_holder(other, level),
        }
    }

    fn measure_holder(&mut self, value: &Value, level: usize) -> Extent {
        match value {
            Value::Binary(bytes) | Value::Bytes(bytes) => Extent::of_text(bytes.len()),
            Value::Array(items) => self.recall_or_measure(items, items.iter(), level),
            Value::Hash(entries) => {
                self.recall_or_measure(entries, entries.iter().flat_map(|(key, value)| [key, value]), level)
            }
            Value::Sensitive(secret) => self.recall_or_measure(secret, [&**secret].into_iter(), level),
            Value::Object(object) => self.recall_or_measure(object, object.values(), level),
            Value::Iterator(sequence) => {
                self.recall_or_measure(sequence, sequence.items().iter().chain([sequence.source()]), level)
            }
            Value::Type(ty) => Extent::of_type(ty, level),
            _ => Extent::of_text(0),
        }
    }

    fn recall_or_measure<'v, T: Any>(
        &mut self,
        holder: &Arc<T>,
        parts: impl Iterator<Item = &'v Value>,
        level: usize,
    ) -> Extent {
        if Arc::weak_count(holder) > 0
            && let Some((extent, _)) = self.known.get(&Arc::as_ptr(holder).addr())
        {
            return *extent;
        }
        let extent = Extent::around(parts.map(|part| self.measure_at(part, level + 1)), level);
        self.remember(holder, extent);
        extent
    }

    fn remember<T: Any>(&mut self, holder: &Arc<T>, extent: Extent) {
        if extent.parts >= FEWEST_REMEMBERED_PARTS && extent.fits() {
            if self.known.len() == MOST_REMEMBERED {
                self.known.clear();
            }
            let reservation: Weak<T> = Arc::downgrade(holder);
            self.known.insert(Arc::as_ptr(holder).addr(), (extent, reservation));
        }
    }
}

impl Extent {
    /// About what it takes as JSON.
    pub fn bytes(self) -> usize {
        self.text.saturating_add(self.parts.saturating_mul(8))
    }

    fn of_text(text: usize) -> Extent {
        Extent { parts: 1, text, depth: 1 }
    }

    fn of_type(ty: &Type, level: usize) -> Extent {
        Extent::around(ty.parts().into_iter().map(|part| Extent::of_type(part, level + 1)), level)
    }

    /// Of what holds these parts. The walk stops at the first limit that is passed.
    fn around(parts: impl Iterator<Item = Extent>, level: usize) -> Extent {
        let mut whole = Extent::of_text(0);
        if level > MAX_DEPTH {
            return Extent { depth: level, ..whole };
        }
        for part in parts {
            let depth = whole.depth.max(part.depth + 1);
            whole = Extent { parts: whole.parts + part.parts, text: whole.text + part.text, depth };
            if !whole.fits() {
                break;
            }
        }
        whole
    }

    fn fits(self) -> bool {
        self.parts <= MAX_PARTS && self.text <= LONGEST_TEXT && self.depth <= MAX_DEPTH
    }
}

fn count_own_bytes(value: &Value) -> Result<()> {
    count_bytes(match value {
        Value::Array(items) => check_items(items.len())? * size_of::<Value>(),
        Value::Hash(entries) => check_items(entries.len())? * size_of::<[Value; 3]>(),
        Value::Iterator(sequence) => size_of_val(sequence.items()),
        Value::Binary(bytes) | Value::Bytes(bytes) => bytes.len(),
        _ => 0,
    })
}
