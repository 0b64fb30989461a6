//! A map of bounded size: what goes unused for a whole generation is forgotten.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Roughly, in bytes.
pub trait Weight {
    fn weight(&self) -> usize;
}

/// A generation ends when its values weigh `BYTES`.
pub struct Generations<K, V, const BYTES: usize> {
    young: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
    young_bytes: usize,
}

impl<K, V, const BYTES: usize> Default for Generations<K, V, BYTES> {
    fn default() -> Self {
        Generations { young: FxHashMap::default(), old: FxHashMap::default(), young_bytes: 0 }
    }
}

impl<K: Hash + Eq, V: Clone + Weight, const BYTES: usize> Generations<K, V, BYTES> {
    pub fn get(&mut self, key: &K) -> Option<V> {
        self.young.get(key).cloned().or_else(|| {
            let (key, value) = self.old.remove_entry(key)?;
            self.put(key, value.clone());
            Some(value)
        })
    }

    pub fn put(&mut self, key: K, value: V) {
        if self.young_bytes > BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += value.weight();
        self.young.insert(key, value);
    }
}
