//! What a report says of nodes that it does not compare, and on which the compared ones bear or depend.

use bunraku_fleet::{Exchange, Member, Side, listed};
use std::collections::BTreeSet;

pub const EXPORTS_ARE_OFF: &str = "Some nodes export or collect resources, and nothing was collected. \
    Give --exported fleet, or --puppetdb, to see what collectors get.";

pub fn without_catalog<'e>(exchanges: impl IntoIterator<Item = &'e Exchange>) -> Option<String> {
    let names = Vec::from_iter(exchanges.into_iter().flat_map(Exchange::without_catalog).collect::<BTreeSet<_>>());
    (!names.is_empty()).then(|| {
        format!("Collectors and queries may miss the resources of nodes that do not compile: {}.", listed(&names))
    })
}

/// `chosen` is sorted by name.
pub fn affected(old: &Exchange, new: &Side, chosen: &[Member]) -> Option<String> {
    let mut names = old.answered_otherwise(new);
    names.retain(|name| chosen.binary_search_by(|member| member.name.as_str().cmp(name)).is_err());
    (!names.is_empty()).then(|| {
        format!(
            "Nodes outside --nodes collect or query something that changes, and are not compared: {}.",
            listed(&names)
        )
    })
}
