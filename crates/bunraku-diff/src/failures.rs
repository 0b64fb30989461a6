//! Runs that the agent fails, and whether the change brings, keeps or fixes each failure.

use crate::{Note, NoteKind};
use bunraku_plan::{Failure, FailureKind, Plan};
use std::collections::BTreeSet;

fn describe(plan: &Plan, failure: &Failure) -> String {
    match failure.kind {
        FailureKind::Cycle(_) => failure.message.clone(),
        _ => format!("{}: {}", plan.resource(failure.resource), failure.message),
    }
}

/// Why the agent would fail with this catalog, whatever came before it.
pub fn run_failures(plan: &Plan) -> Vec<Note> {
    plan.failures().iter().map(|failure| Note::new(NoteKind::RunFails, describe(plan, failure))).collect()
}

/// What a comparison of this catalog with itself would say.
pub fn lasting_failures(plan: &Plan) -> Vec<Note> {
    compare(plan, plan)
}

pub(crate) fn compare(old: &Plan, new: &Plan) -> Vec<Note> {
    let told = |kind, plan: &Plan, failures: Vec<&Failure>| {
        let texts: BTreeSet<String> = failures.into_iter().map(|failure| describe(plan, failure)).collect();
        texts.into_iter().map(|text| Note::new(kind, text)).collect::<Vec<_>>()
    };
    if new.failures().is_empty() {
        return told(NoteKind::Fixed, old, old.failures().iter().collect());
    }
    let successors = if old.failures().is_empty() { Vec::new() } else { old.successors(new) };
    let before: BTreeSet<_> = old.failures().iter().map(|failure| identity(failure, |id| successors[id])).collect();
    let (lasting, fresh) = new.failures().iter().partition(|failure| before.contains(&identity(failure, Some)));
    [told(NoteKind::RunFails, new, fresh), told(NoteKind::RunStillFails, new, lasting)].concat()
}

/// What is wrong, and with which resources of the new catalog. Holds no title.
fn identity(failure: &Failure, in_new: impl Fn(usize) -> Option<usize>) -> (&str, BTreeSet<Option<usize>>) {
    let (fault, ids) = match &failure.kind {
        FailureKind::Cycle(links) => ("cycle", links.iter().map(|link| link.from.resource()).collect()),
        FailureKind::Duplicate { other } => ("duplicate", vec![failure.resource, *other]),
        FailureKind::UnsortableFragments { number, text } => ("unsortable", vec![failure.resource, *number, *text]),
        _ => (failure.message.as_str(), vec![failure.resource]),
    };
    (fault, ids.into_iter().map(in_new).collect())
}
