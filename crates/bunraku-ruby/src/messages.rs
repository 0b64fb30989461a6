//! Messages for Ruby, written and digested once for each set of values in them.
//!
//! Code passes the same hash to a function hundreds of times, on every node. Values are immutable, so while one is
//! kept alive here its address stands for its content.

use crate::Arity;
use crate::generations::{Generations, Weight};
use crate::marshal::{Given, Mode};
use bunraku_value::{Result, Value};
use bunraku_world::{Digest, Tree};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

const GENERATION_BYTES: usize = 8 << 20;
/// A shorter message is written again as quickly as it is found.
const SHORTEST_KEPT: usize = 384;
/// In bytes, of a value that is not called large.
const LARGEST_SMALL: usize = 8 << 10;

pub struct Message {
    pub bytes: Vec<u8>,
    pub digest: Digest,
}

impl Message {
    /// One that spells out the root means something else to another tree, and so has another digest there.
    pub fn new(tree: &Tree, bytes: Vec<u8>) -> Arc<Message> {
        let digest = match tree.is_named_in(&bytes) {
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

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Purpose {
    Call { function: Digest, salt: Digest, choice: Option<usize>, block: Option<Arity> },
    Variable(Mode),
    LegacyArgument,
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

    pub fn keep_message(&mut self, key: &Key, written: &Written) {
        let has_address = |value: &Value| value.address().is_some();
        if written.size() >= SHORTEST_KEPT && key.values.iter().any(has_address) && key.may_recur() {
            self.0.put(key.clone(), Known::Message(written.clone()));
        }
    }

    /// `size` is that of the call's message.
    pub fn keep_result(&mut self, key: Key, result: Value, size: usize) {
        if key.may_recur() || size >= SHORTEST_KEPT && key.is_usable() {
            self.0.put(key, Known::Result(result, size));
        }
    }
}

/// Roughly the bytes that some values keep alive. `None` if they are large, which takes no long walk to find.
pub fn size_if_small(values: &[Value]) -> Option<usize> {
    fn add(sum: usize, value: &Value) -> Option<usize> {
        let sum = sum + size_of::<[Value; 2]>() + value.as_str().map_or(0, str::len);
        (sum <= LARGEST_SMALL).then(|| value.children().try_fold(sum, add))?
    }
    values.iter().try_fold(0, add)
}

/// All that a message depends on.
#[derive(Clone)]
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

    /// What only this key and one variable or message hold was made for this node, and will not be met again.
    fn may_recur(&self) -> bool {
        self.is_usable() && self.values.iter().all(|value| value.address().is_none() || value.holders() > 2)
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
