//! Messages for Ruby, written and digested once for each set of large values in them.
//!
//! Code passes the same hash to a function hundreds of times, on every node. Values are immutable, so while one is
//! kept alive here its address stands for its content.

use crate::Arity;
use crate::generations::{Generations, Weight};
use crate::marshal::{Given, Mode, address};
use crate::step::names_root;
use bunraku_value::{Result, Value};
use bunraku_world::{Digest, Tree};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

const GENERATION_BYTES: usize = 8 << 20;
/// A shorter message is written again as quickly as it is found.
const SHORTEST_KEPT: usize = 384;

pub struct Message {
    pub bytes: Vec<u8>,
    pub digest: Digest,
}

impl Message {
    /// One that spells out the root means something else to another tree, and so has another digest there.
    pub fn new(tree: &Tree, bytes: Vec<u8>) -> Arc<Message> {
        let digest = match names_root(tree, &bytes) {
            true => Digest::of_parts([&bytes, tree.root().as_bytes()]),
            false => Digest::of(&bytes),
        };
        Arc::new(Message { bytes, digest })
    }
}

/// A message, and the values that it numbers.
#[derive(Clone)]
pub struct Written(pub Arc<Message>, pub Given);

impl Written {
    pub fn new(tree: &Tree, write: impl FnOnce(&mut Given) -> Result<Vec<u8>>) -> Result<Written> {
        let mut given = Given::default();
        Ok(Written(Message::new(tree, write(&mut given)?), given))
    }
}

impl Weight for Written {
    fn weight(&self) -> usize {
        self.0.bytes.len()
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Purpose {
    Call { function: Digest, choice: Option<usize>, block: Option<Arity> },
    Variable(Mode),
}

/// Those of one tree.
#[derive(Default)]
pub struct Messages(Mutex<Generations<Key, Written, GENERATION_BYTES>>);

impl Messages {
    /// What `write` gives, which must depend on `purpose` and `values` alone.
    pub fn write(
        &self,
        tree: &Tree,
        purpose: Purpose,
        values: Vec<Value>,
        write: impl FnOnce(&mut Given, &[Value]) -> Result<Vec<u8>>,
    ) -> Result<Written> {
        let is_keyed = values.iter().any(|value| address(value).is_some()) && values.iter().all(can_be_key);
        let (key, known) = (Key { purpose, values }, || self.0.lock().unwrap_or_else(PoisonError::into_inner));
        if is_keyed && let Some(written) = known().get(&key) {
            return Ok(written);
        }
        let written = Written::new(tree, |given| write(given, &key.values))?;
        if is_keyed && written.weight() >= SHORTEST_KEPT {
            known().put(key, written.clone());
        }
        Ok(written)
    }
}

/// Other values can be equal and yet be written differently, as `0.0` and `-0.0` are.
fn can_be_key(value: &Value) -> bool {
    matches!(value, Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Str(_)) || address(value).is_some()
}

struct Key {
    purpose: Purpose,
    values: Vec<Value>,
}

impl Key {
    /// Arrays and hashes by address, and the rest by content.
    fn parts(&self) -> impl Iterator<Item = Result<usize, &Value>> {
        self.values.iter().map(|value| address(value).ok_or(value))
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.purpose.hash(state);
        self.parts().for_each(|part| part.hash(state));
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        self.purpose == other.purpose && self.parts().eq(other.parts())
    }
}

impl Eq for Key {}
