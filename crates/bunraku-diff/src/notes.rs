//! Runs that fail, and what a comparison cannot tell.

use crate::changes::Found;
use crate::compare::Sides;
use crate::masking::holds_mask;
use crate::{Note, NoteKind};
use bunraku_catalog::{Catalog, Data};
use bunraku_plan::{Failure, FailureKind, Plan, Unchecked};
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
    failures(plan, plan)
}

pub(crate) fn failures(old: &Plan, new: &Plan) -> Vec<Note> {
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

pub(crate) fn unchecked(sides: &Sides, found: &[Found]) -> Vec<Note> {
    let mut notes = changed_exports(sides);
    let is_compiled = sides.old.provenance().is_some() && sides.new.provenance().is_some();
    if is_compiled && found.is_empty() {
        return notes;
    }
    let mut gaps = BTreeSet::new();
    let mut masked = BTreeSet::new();
    for (side, plan) in [sides.old, sides.new].into_iter().enumerate() {
        let changed: BTreeSet<usize> = found.iter().filter_map(|found| [found.old, found.new][side]).collect();
        gaps.extend(plan.unchecked().into_iter().filter_map(|gap| worth_telling(plan, gap, &changed)));
        if plan.provenance().is_none() {
            masked.extend(
                masked_resources(plan.catalog())
                    .filter(|id| !sides.hiding.covers(&[plan.resource(*id)]))
                    .map(|id| plan.resource(id).to_string()),
            );
        }
    }
    if !masked.is_empty() {
        let list: String = masked.iter().flat_map(|resource| ["\n  ", resource]).collect();
        notes.push(Note::new(
            NoteKind::NotCompared,
            format!("These hold masks from an earlier report in place of their values:{list}"),
        ));
    }
    notes.extend(gaps.into_iter().map(|gap| Note::new(NoteKind::NotChecked, gap)));
    notes
}

fn changed_exports(sides: &Sides) -> Vec<Note> {
    let Some((old, new)) = sides.old.provenance().zip(sides.new.provenance()) else { return Vec::new() };
    let references: BTreeSet<_> = old.exports.keys().chain(new.exports.keys()).collect();
    let changed = references.into_iter().filter(|reference| old.exports.get(*reference) != new.exports.get(*reference));
    let describe =
        |reference| format!("the nodes that collect the export {reference}, which changes (see --exported fleet)");
    changed.map(|reference| Note::new(NoteKind::NotChecked, describe(reference))).collect()
}

/// Without counts, which would keep nodes from being grouped.
fn worth_telling(plan: &Plan, gap: Unchecked, changed: &BTreeSet<usize>) -> Option<String> {
    match gap {
        Unchecked::Order => Some(format!("{gap}, nor Sensitive values")),
        Unchecked::Containment => Some(gap.to_string()),
        Unchecked::Exported(_) => Some("whether the node collects what it exports".to_owned()),
        Unchecked::AutomaticRelationships(mut types) => {
            types.retain(|name| changed.iter().any(|id| plan.resource(*id).type_name == *name));
            (!types.is_empty()).then(|| Unchecked::AutomaticRelationships(types).to_string())
        }
        Unchecked::Sources(_) if plan.provenance().is_none() => {
            Some("the files behind puppet:// sources, which a catalog does not hold".to_owned())
        }
        Unchecked::Sources(ids) => {
            ids.iter().any(|id| changed.contains(id)).then(|| "puppet:// sources outside the modules".to_owned())
        }
        Unchecked::Providers(ids) => {
            ids.iter().any(|id| changed.contains(id)).then(|| "whether the modules have the providers named".to_owned())
        }
        Unchecked::Deferred(ids) => {
            ids.iter().any(|id| changed.contains(id)).then(|| "what Deferred calls return on the host".to_owned())
        }
    }
}

/// The resources that hold a mask, as those of a report's catalogs may.
pub fn masked_resources(catalog: &Catalog) -> impl Iterator<Item = usize> {
    let is_masked = |id: &usize| {
        let resource = &catalog.resources[*id];
        let metadata =
            [&catalog.metadata, &catalog.recursive_metadata].into_iter().filter_map(|map| map.get(&resource.title));
        resource.parameters.values().chain(metadata).any(holds_mask) || holds_mask(&Data::Str(resource.title.clone()))
    };
    (0..catalog.resources.len()).filter(is_masked)
}

/// The names of the functions that a catalog has the agent call.
pub fn deferred_functions(catalog: &Catalog) -> BTreeSet<String> {
    fn collect(value: &Data, names: &mut BTreeSet<String>) {
        match value {
            Data::Array(items) => items.iter().for_each(|item| collect(item, names)),
            Data::Map(entries) => {
                let name = value.get("name").and_then(Data::as_str).filter(|_| value.rich_type() == Some("Deferred"));
                names.extend(name.map(String::from));
                entries.values().for_each(|item| collect(item, names));
            }
            _ => {}
        }
    }
    let mut names = BTreeSet::new();
    catalog
        .resources
        .iter()
        .flat_map(|resource| resource.parameters.values())
        .for_each(|value| collect(value, &mut names));
    names
}
