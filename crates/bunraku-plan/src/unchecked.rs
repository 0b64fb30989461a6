//! What a plan cannot know.

use crate::{Fetched, Plan, Role, automatic};
use bunraku_catalog::Source;
use ecow::EcoString;
use rustc_hash::FxHashSet;
use std::fmt;

/// Displays as a phrase that can follow "Not checked:".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unchecked {
    Order,
    Containment,
    /// Whether the node collects what it exports; holds their count.
    Exported(usize),
    /// The types whose Ruby code may add relationships.
    AutomaticRelationships(Vec<EcoString>),
    /// The resources with a `puppet://` source whose content we have not seen.
    Sources(Vec<usize>),
    /// The resources with a value that only the agent can compute.
    Deferred(Vec<usize>),
    /// The resources of a catalog file whose provider only a module can have.
    Providers(Vec<usize>),
}

impl Plan<'_> {
    pub fn unchecked(&self) -> Vec<Unchecked> {
        let mut seen_types = FxHashSet::default();
        let (mut types, mut sources, mut deferred, mut providers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (id, resource) in self.catalog.resources.iter().enumerate() {
            if !matches!(self.role(id), Role::Managed | Role::Fragment) {
                continue;
            }
            if self.role(id) == Role::Managed
                && seen_types.insert(&resource.type_name)
                && !automatic::are_known(self, id)
            {
                types.push(resource.type_name.clone());
            }
            let is_served = resource.get("source").is_some_and(|urls| urls.strings().any(Source::is_url));
            if is_served && matches!(self.fetched(id), Fetched::Unknown) {
                sources.push(id);
            }
            if resource.parameters.values().any(|value| value.is_deferred()) {
                deferred.push(id);
            }
            if self.provenance.is_none() && resource.foreign_provider().is_some() {
                providers.push(id);
            }
        }
        types.sort_unstable();
        let exported = self.roles.iter().filter(|role| **role == Role::Exported).count();
        [
            (!self.has_order()).then_some(Unchecked::Order),
            (self.catalog.edges.is_empty() && self.managed().next().is_some()).then_some(Unchecked::Containment),
            (exported > 0).then_some(Unchecked::Exported(exported)),
            (!types.is_empty()).then_some(Unchecked::AutomaticRelationships(types)),
            (!sources.is_empty()).then_some(Unchecked::Sources(sources)),
            (!deferred.is_empty()).then_some(Unchecked::Deferred(deferred)),
            (!providers.is_empty()).then_some(Unchecked::Providers(providers)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

impl fmt::Display for Unchecked {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let resources = |count: usize| format!("{count} resource{}", if count == 1 { "" } else { "s" });
        match self {
            Unchecked::Order => write!(out, "the order of unrelated resources, which PuppetDB does not keep"),
            Unchecked::Containment => write!(out, "order and refreshes through classes, as the catalog has no edges"),
            Unchecked::Exported(count) => write!(out, "whether the node collects the {} it exports", resources(*count)),
            Unchecked::AutomaticRelationships(types) => write!(out, "automatic relationships of {}", types.join(", ")),
            Unchecked::Sources(ids) => {
                write!(out, "the content behind the puppet:// source of {}", resources(ids.len()))
            }
            Unchecked::Deferred(ids) => write!(out, "what the Deferred calls of {} return", resources(ids.len())),
            Unchecked::Providers(ids) => write!(out, "whether a module has the provider of {}", resources(ids.len())),
        }
    }
}
