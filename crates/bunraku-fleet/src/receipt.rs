//! The proof that an outcome still holds: all that its compile read, and how to ask it again of any side.

use crate::cache::Cache;
use crate::outcome::{Outcome, Summary};
use crate::side::Side;
use bunraku_value::EcoString;
use bunraku_world::{Call, Command, Digest, Question, Read, Reads, Record, World};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How many versions of one node's outcome can be found again.
const KEPT_PER_NODE: usize = 8;

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// Covers the settings and the node.
    subject: Digest,
    /// The folder that the outcome's values name, if they do.
    home: Option<String>,
    reads: Reads,
    /// Hiera's files, each with the digest of what it holds under `data_keys`.
    data: Vec<(Read, Option<Digest>)>,
    data_keys: Vec<EcoString>,
    /// What the calls read. They are themselves loaded only when one of these has changed.
    call_reads: Reads,
    calls: Option<Digest>,
    commands: Vec<Command>,
    outcome: Digest,
    pub(crate) summary: Option<Summary>,
}

impl Receipt {
    /// Stores an outcome for later runs, or for this one alone if it read the clock. `None` when nothing could ever
    /// prove that it still holds.
    pub(crate) fn issue(
        side: &Side,
        subject: Digest,
        record: Record,
        outcome: &Outcome,
        names_home: bool,
    ) -> Option<Self> {
        let cache = side.cache()?;
        if record.volatile.is_some() || outcome.is_unsupported() || side.tree.was_disturbed() {
            return None;
        }
        let Record { reads, mut data_keys, calls, commands, clock, volatile: _ } = record;
        data_keys.sort_unstable();
        let (data, reads): (Vec<_>, Vec<_>) = reads.into_iter().partition(|read| read.question == Question::Data);
        let data = data.into_iter().map(|read| {
            let sought = sought_in(side, &read.path, &data_keys);
            (read, sought)
        });
        let call_reads: FxHashSet<_> = calls.iter().flat_map(|call| call.reads()).collect();
        let receipt = Receipt {
            subject,
            home: names_home.then(|| side.home().to_owned()),
            reads: reads.iter().collect(),
            data: data.collect(),
            data_keys,
            call_reads: call_reads.into_iter().collect(),
            calls: if calls.is_empty() { None } else { Some(cache.add_calls(&calls)?) },
            commands,
            outcome: cache.add(outcome)?,
            summary: outcome.summary(),
        };
        if !clock {
            put_first(cache, subject, cache.add(&receipt)?);
        }
        Some(receipt)
    }

    /// An earlier run's receipt that holds on this side.
    pub(crate) fn find(side: &Side, subject: Digest) -> Option<Self> {
        let cache = side.cache()?;
        let ids: Vec<Digest> = cache.get(subject)?;
        let mut candidates =
            ids.into_iter().enumerate().filter_map(|(age, id)| Some((age, id, cache.get::<Self>(id)?)));
        let (age, id, receipt) = candidates.find(|(_, _, receipt)| receipt.holds(side, subject))?;
        if age >= KEPT_PER_NODE / 2 {
            put_first(cache, subject, id);
        }
        receipt.calls.into_iter().chain([receipt.outcome]).for_each(|entry| cache.touch(entry));
        Some(receipt)
    }

    /// Whether compiling `subject` on `side` would give the same outcome. Commands come last, so that none is run
    /// that the side's own code would not run.
    pub(crate) fn holds(&self, side: &Side, subject: Digest) -> bool {
        let tree = &side.tree;
        let data_holds = |(read, sought): &(Read, Option<Digest>)| {
            tree.holds(read) || (sought.is_some() && *sought == sought_in(side, &read.path, &self.data_keys))
        };
        self.subject == subject
            && self.home.as_ref().is_none_or(|home| home == side.home())
            && self.reads.hold_on(tree)
            && self.data.iter().all(data_holds)
            && (self.call_reads.hold_on(tree) || self.calls_hold(side))
            && self.commands.iter().all(|command| tree.commands().holds(tree, command))
    }

    fn calls_hold(&self, side: &Side) -> bool {
        let calls = self.calls.and_then(|list| side.cache()?.calls(list));
        let holds =
            |call: &Arc<Call>| call.reads().iter().all(|read| side.tree.holds(read)) || side.answers_alike(call);
        calls.is_some_and(|calls| calls.iter().all(holds))
    }

    pub(crate) fn residue_key(&self) -> Digest {
        Digest::of_parts([b"residue".as_slice(), &self.outcome.0])
    }

    /// `None` when the entry has been evicted or damaged.
    pub(crate) fn outcome(&self, side: &Side) -> Option<Outcome> {
        side.cache()?.get(self.outcome)
    }
}

/// The digest of what a data file holds under `keys`. `None` when more than that may matter.
fn sought_in(side: &Side, path: &str, keys: &[EcoString]) -> Option<Digest> {
    let file = side.tree.recorder().file(path).ok()??;
    let digests = side.run.shared.hiera().key_digests(&side.absolute(path), &file)?;
    let found = keys.iter().filter_map(|key| Some([key.as_bytes(), &digests.get(key)?.0]));
    Some(Digest::of_parts(found.flatten()))
}

/// Of two runs that do this at once, one's receipt may be forgotten, which costs a compile.
fn put_first(cache: &Cache, subject: Digest, id: Digest) {
    let others = cache.get::<Vec<Digest>>(subject).unwrap_or_default().into_iter().filter(|other| *other != id);
    cache.put(subject, &std::iter::once(id).chain(others).take(KEPT_PER_NODE).collect::<Vec<_>>());
}
