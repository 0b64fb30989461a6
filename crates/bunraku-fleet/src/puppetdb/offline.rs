//! Stands in for PuppetDB with what a side's own nodes would have stored.

use super::replies::Replies;
use bunraku_query::{Error, Query, Store};
use bunraku_world::{Database, Digest, Refusal, Reply};
use std::sync::{Arc, PoisonError, RwLock};

/// A query of its own for each node, each answered with all the others, would otherwise fill any memory.
const KEPT_BYTES: usize = 128 << 20;

pub struct Offline(RwLock<Arc<Replies>>);

impl Default for Offline {
    fn default() -> Self {
        let too_soon = |_: &str| Err(Refusal::Unanswered("The fleet's catalogs have not been gathered".to_owned()));
        Offline(Arc::new(Replies::new(0, too_soon)).into())
    }
}

impl Offline {
    /// Answers from `store` from now on. No compile may be under way.
    pub(super) fn publish(&self, store: Store) {
        let respond = move |query: &str| {
            Query::parse(query).and_then(|query| store.answer(&query)).map_err(|error| match error {
                Error::Invalid(reason) => Refusal::Rejected(format!("PuppetDB would refuse the query: {reason}")),
                Error::Unsupported(reason) => Refusal::Unanswered(format!("Cannot answer the query offline: {reason}")),
            })
        };
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = Replies::new(KEPT_BYTES, respond).into();
    }

    fn replies(&self) -> Arc<Replies> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Database for Offline {
    fn ask(&self, query: &str) -> Reply {
        self.replies().ask(query)
    }

    fn digest(&self, query: &str) -> Option<Digest> {
        self.replies().digest(query)
    }
}
