//! Values in Ruby's Marshal format, which Ruby reads and writes without loading any library.

mod reader;
mod writer;

use bunraku_value::{EcoString, Value};
pub use reader::{Reader, garbled};
use rustc_hash::FxHashMap;
pub use writer::{Mode, Writer};

const VERSION: [u8; 2] = [4, 8];
const DEEPEST: usize = 400;

/// Stands for a Ruby object that passes through the evaluator untouched: a scope or a lookup context.
pub const PLACEHOLDER: &str = "Puppet::LookupContext";

/// Whether it is written alike in every mode that keeps strings, and Ruby has no class of Puppet's for it.
pub fn is_scalar(value: &Value) -> bool {
    matches!(value, Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Str(_))
}

/// The arrays, hashes and opaque values that one call has sent, numbered as the worker numbers them.
#[derive(Clone, Default)]
pub struct Given {
    values: Vec<Value>,
    numbers: FxHashMap<usize, usize>,
    /// Those that were sent more than once.
    pub repeated: Vec<Value>,
    /// What Ruby changed in place, as old and new, inner values first.
    pub changes: Vec<(Value, Value)>,
    /// Describes a Ruby object that was read as `undef`, since it is no Puppet value.
    pub foreign: Option<EcoString>,
    /// Whether anything was read that may be another value for another call.
    pub consulted: bool,
    /// Whether what was read holds an array or hash twice, which a copy would not keep.
    pub is_linked: bool,
}

impl Given {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn number_of(&self, value: &Value) -> Option<usize> {
        self.numbers.get(&value.address()?).copied()
    }

    fn add(&mut self, value: &Value) {
        self.numbers.extend(value.address().map(|address| (address, self.values.len())));
        self.values.push(value.clone());
    }

    /// Gives what had the number before.
    fn replace(&mut self, number: usize, new: Value) -> Option<Value> {
        let slot = self.values.get_mut(number)?;
        if let Some(old) = slot.address() {
            self.numbers.remove(&old);
        }
        self.numbers.extend(new.address().map(|address| (address, number)));
        Some(std::mem::replace(slot, new))
    }
}
