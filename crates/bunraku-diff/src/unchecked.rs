//! What a comparison cannot tell.

use crate::changes::Found;
use crate::compare::Sides;
use crate::masking::masked_resources;
use crate::{Note, NoteKind};
use bunraku_plan::{Plan, Unchecked};
use std::collections::BTreeSet;

pub(crate) fn notes(sides: &Sides, found: &[Found]) -> Vec<Note> {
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
