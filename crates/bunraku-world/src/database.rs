//! A database that a compile can ask about other nodes.

use crate::{Digest, File};
use std::sync::Arc;

/// The answer as JSON, or why there is none.
pub type Reply = Result<Arc<File>, Refusal>;

#[derive(Clone, Debug)]
pub enum Refusal {
    /// The query is at fault.
    Rejected(String),
    /// Nothing is known of the answer.
    Unanswered(String),
}

/// A query is JSON. It has one reply for as long as any compile or any check of a record is under way.
pub trait Database: Send + Sync {
    fn ask(&self, query: &str) -> Reply;

    /// What [`digest_of_reply`] gives for the reply.
    fn digest(&self, query: &str) -> Option<Digest>;
}

/// `None` when nothing is known of the answer.
pub fn digest_of_reply(reply: &Reply) -> Option<Digest> {
    match reply {
        Ok(answer) => Some(answer.digest),
        Err(Refusal::Rejected(reason)) => Some(Digest::of_parts(["rejected", reason])),
        Err(Refusal::Unanswered(_)) => None,
    }
}
