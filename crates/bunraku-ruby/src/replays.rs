//! Recorded steps, each under the digest of all that led to it.

use crate::experience::Experience;
use crate::generations::{Generations, Weight};
use crate::step::Step;
use crate::template::Profile;
use bunraku_world::{Digest, Memory};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const SHARDS: usize = 32;
const GENERATION_BYTES: usize = (48 << 20) / SHARDS;
/// One key has several steps when the files that they read differ, as between the sides of a diff.
const MOST_ALTERNATIVES: usize = 4;

/// Newest first.
type Alternatives = Arc<[Arc<Step>]>;

/// Recorded calls, which answer later calls without Ruby. One per run; its size is bounded.
#[derive(Default)]
pub struct Replays {
    shards: [Mutex<Shard>; SHARDS],
    pools: AtomicU32,
    templates: Mutex<FxHashMap<Digest, Arc<Profile>>>,
    functions: Mutex<FxHashMap<Digest, Arc<Experience>>>,
}

type Shard = Generations<Digest, Alternatives, GENERATION_BYTES>;

impl Weight for Alternatives {
    fn weight(&self) -> usize {
        self.iter().map(|step| step.size()).sum()
    }
}

impl Replays {
    /// A bit that no other pool has, or none once they have run out.
    pub(crate) fn new_mark(&self) -> u64 {
        1u64.checked_shl(self.pools.fetch_add(1, Ordering::Relaxed)).unwrap_or(0)
    }

    pub(crate) fn find(&self, key: Digest, memory: Option<&dyn Memory>) -> Option<Alternatives> {
        let known = self.shard(key).get(&key);
        known.or_else(|| {
            let steps: Alternatives = postcard::from_bytes(&memory?.recall(key)?).ok()?;
            self.shard(key).put(key, steps.clone());
            Some(steps)
        })
    }

    pub(crate) fn record(&self, key: Digest, step: &Arc<Step>, memory: Option<&dyn Memory>) {
        let mut shard = self.shard(key);
        let earlier = shard.get(&key).unwrap_or_default();
        if earlier.iter().any(|other| other.id() == step.id()) {
            return;
        }
        let steps: Alternatives = [step].into_iter().chain(&*earlier).take(MOST_ALTERNATIVES).cloned().collect();
        shard.put(key, steps.clone());
        drop(shard);
        if let Some(memory) = memory
            && let Ok(bytes) = postcard::to_stdvec(&steps)
        {
            memory.remember(key, bytes);
        }
    }

    pub(crate) fn template(&self, digest: Digest, source: &[u8]) -> Arc<Profile> {
        let mut templates = self.templates.lock().unwrap_or_else(PoisonError::into_inner);
        templates.entry(digest).or_insert_with(|| Arc::new(Profile::of(source))).clone()
    }

    pub(crate) fn function(&self, digest: Digest) -> Arc<Experience> {
        self.functions.lock().unwrap_or_else(PoisonError::into_inner).entry(digest).or_default().clone()
    }

    fn shard(&self, key: Digest) -> MutexGuard<'_, Shard> {
        self.shards[usize::from(key.0[0]) % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }
}
