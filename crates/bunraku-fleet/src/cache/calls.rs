//! The calls that nodes made to Hiera backends. Most are the same for many nodes, so each is kept once, by its id.

use super::Cache;
use bunraku_world::{Call, Digest, Memory};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Those that this run has stored or loaded. What it stores can be recalled only by a later run.
#[derive(Default)]
pub(super) struct Calls(Mutex<FxHashMap<Digest, Arc<Call>>>);

impl Calls {
    fn known(&self) -> MutexGuard<'_, FxHashMap<Digest, Arc<Call>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    /// Gives the key of their list.
    pub(crate) fn add_calls(&self, calls: &[Arc<Call>]) -> Option<Digest> {
        let mut known = self.calls.known();
        for call in calls {
            if let Entry::Vacant(free) = known.entry(call.id()) {
                self.packs.remember(call.id(), postcard::to_stdvec(call).ok()?);
                free.insert(call.clone());
            }
        }
        drop(known);
        self.add(&calls.iter().map(|call| call.id()).collect::<Vec<_>>())
    }

    /// `None` when the list, or one of its calls, has been evicted or damaged.
    pub(crate) fn calls(&self, list: Digest) -> Option<Vec<Arc<Call>>> {
        let ids: Vec<Digest> = self.get(list)?;
        let mut known = self.calls.known();
        let find = |id| match known.get(&id) {
            Some(call) => Some(call.clone()),
            None => Some(known.entry(id).or_insert(postcard::from_bytes(&self.packs.recall(id)?).ok()?).clone()),
        };
        ids.into_iter().map(find).collect()
    }
}
