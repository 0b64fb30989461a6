//! Has each query answered once, however many nodes ask it.

use bunraku_catalog::{Data, Layout};
use bunraku_value::EcoString;
use bunraku_world::{Digest, File, Refusal, Reply, digest_of_reply};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

type Respond = Box<dyn Fn(&str) -> Result<Data, Refusal> + Send + Sync>;

pub(super) struct Replies {
    respond: Respond,
    known: Mutex<FxHashMap<EcoString, Arc<OnceLock<Known>>>>,
    /// How many more bytes of answers may be kept. Of the rest, only the digest is.
    room: AtomicUsize,
}

#[derive(Clone)]
struct Known {
    digest: Option<Digest>,
    reply: Option<Reply>,
}

impl Replies {
    /// Once `room` is used up, `respond` is called again for the same query, and must then answer alike.
    pub(super) fn new(room: usize, respond: impl Fn(&str) -> Result<Data, Refusal> + Send + Sync + 'static) -> Self {
        Replies { respond: Box::new(respond), known: Mutex::default(), room: room.into() }
    }

    pub(super) fn ask(&self, query: &str) -> Reply {
        self.known(query).reply.unwrap_or_else(|| self.fresh(query))
    }

    pub(super) fn digest(&self, query: &str) -> Option<Digest> {
        self.known(query).digest
    }

    fn known(&self, query: &str) -> Known {
        let slot = self.known.lock().unwrap_or_else(PoisonError::into_inner).entry(query.into()).or_default().clone();
        let find_out = || {
            let reply = self.fresh(query);
            let size = reply.as_ref().map_or(0, |answer| answer.bytes.len());
            let fits =
                self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(size)).is_ok();
            Known { digest: digest_of_reply(&reply), reply: fits.then_some(reply) }
        };
        slot.get_or_init(find_out).clone()
    }

    fn fresh(&self, query: &str) -> Reply {
        let bytes = (self.respond)(query)?.to_json(Layout::Compact);
        Ok(Arc::new(File { digest: Digest::of(&bytes), bytes }))
    }
}
