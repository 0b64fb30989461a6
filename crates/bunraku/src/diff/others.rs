//! What a report says of nodes that it does not compare, and on which the compared ones bear or depend.

use crate::options::widen;
use crate::terminal;
use bunraku_catalog::{Catalog, Provenance};
use bunraku_fleet::{Exchange, Member, Outcome, Side, listed};
use bunraku_report::Reviewer;
use std::collections::BTreeSet;

pub const EXPORTS_ARE_OFF: &str = "Some nodes export or collect resources, and nothing was collected. \
    Give --exported fleet, or --puppetdb, to see what collectors get.";

pub fn without_catalog<'e>(exchanges: impl IntoIterator<Item = &'e Exchange>) -> Option<String> {
    let names = Vec::from_iter(exchanges.into_iter().flat_map(Exchange::without_catalog).collect::<BTreeSet<_>>());
    (!names.is_empty()).then(|| {
        format!("Collectors and queries may miss the resources of nodes that do not compile: {}.", listed(&names))
    })
}

/// If a chosen node asks anything, its answer is no surer than the nodes that could not be compiled, so those are
/// reported too.
pub fn with_unsupported(chosen: &[Member], fleet: &[Member], exchanges: &[&Exchange]) -> Vec<Member> {
    let heard = exchanges.iter().filter(|exchange| exchange.askers().any(|name| is_among(chosen, name)));
    let unsupported: BTreeSet<_> = heard.flat_map(|exchange| exchange.unsupported()).collect();
    widen(chosen, fleet, |member| unsupported.contains(member.name.as_str()))
}

pub fn affected(old: &Exchange, new: &Side, chosen: &[Member]) -> Option<String> {
    let mut names = old.answered_otherwise(new);
    names.retain(|name| !is_among(chosen, name));
    (!names.is_empty()).then(|| {
        format!(
            "Nodes outside --nodes collect or query something that changes, and are not compared: {}.",
            listed(&names)
        )
    })
}

/// `members` is sorted by name.
fn is_among(members: &[Member], name: &str) -> bool {
    members.binary_search_by(|member| member.name.as_str().cmp(name)).is_ok()
}

/// What the rest of the fleet exports can carry its secrets to the nodes that are `compared`.
pub fn learn_secrets(sides: [&Side; 2], fleet: &[Member], compared: &[&Member], reviewer: &Reviewer, jobs: usize) {
    let compared: BTreeSet<_> = compared.iter().map(|member| &member.name).collect();
    let outsiders: Vec<_> = fleet.iter().filter(|member| !compared.contains(&member.name)).collect();
    terminal::map_with_progress(&outsiders, jobs, |member| {
        let node = member.load();
        let outcomes = sides.map(|side| side.outcome_by_any_engine(&node).0);
        reviewer.add_outsider(outcomes.each_ref().map(secret_sources));
    });
}

pub fn secret_sources(outcome: &Outcome) -> (Option<&Catalog>, Option<&Provenance>) {
    (outcome.catalog.as_ref().ok(), Some(&outcome.provenance))
}
