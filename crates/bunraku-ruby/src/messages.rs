//! Messages for Ruby, written and digested once for each set of values in them.
//!
//! Code passes the same hash to a function hundreds of times, on every node. Values are immutable, so while one is
//! kept alive here its address stands for its content.

use crate::Arity;
use crate::generations::{Generations, Weight};
use crate::marshal::{Given, Mode};
use crate::step::names_root;
use bunraku_value::{Result, Value};
use bunraku_world::{Digest, Tree};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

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

    pub fn size(&self) -> usize {
        self.0.bytes.len()
    }
}

#[derive(PartialEq, Eq, Hash)]
pub enum Purpose {
    Call { function: Digest, salt: Digest, choice: Option<usize>, block: Option<Arity> },
    Variable(Mode),
}

#[derive(Clone)]
pub enum Known {
    Message(Written),
    /// Of a call that does nothing but return it, and so needs no message. With the size of that message.
    Result(Value, usize),
}

impl Weight for Known {
    fn weight(&self) -> usize {
        match self {
            Known::Message(written) => written.size(),
            Known::Result(_, size) => 128 + size,
        }
    }
}

/// Those of one tree, for one session at a time.
#[derive(Default)]
pub struct Messages(Generations<Key, Known, GENERATION_BYTES>);

impl Messages {
    pub fn find(&mut self, key: &Key) -> Option<Known> {
        key.is_usable().then(|| self.0.get(key))?
    }

    pub fn keep(&mut self, key: Key, known: Known) {
        let has_address = |value: &Value| value.address().is_some();
        let is_worthwhile = match &known {
            Known::Message(written) => written.size() >= SHORTEST_KEPT && key.values.iter().any(has_address),
            // What only the key and a variable hold was made for this node, and will not be met again.
            Known::Result(_, size) => {
                *size >= SHORTEST_KEPT || key.values.iter().all(|value| !has_address(value) || value.holders() > 2)
            }
        };
        if is_worthwhile && key.is_usable() {
            self.0.put(key, known);
        }
    }
}

/// All that a message depends on.
pub struct Key {
    pub purpose: Purpose,
    pub values: Vec<Value>,
}

impl Key {
    /// Other values can be equal and yet be written differently, as `0.0` and `-0.0` are.
    fn is_usable(&self) -> bool {
        use Value::{Array, Bool, Hash, Int, Str, Undef};
        self.values.iter().all(|value| matches!(value, Undef | Bool(_) | Int(_) | Str(_) | Array(_) | Hash(_)))
    }

    /// Arrays and hashes by address, and the rest by content.
    fn parts(&self) -> impl Iterator<Item = Result<usize, &Value>> {
        self.values.iter().map(|value| value.address().ok_or(value))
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
