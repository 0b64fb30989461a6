//! Where each change comes from: a Hiera key, a template, a served file, a manifest's line.

mod manifests;

use crate::changes::Found;
use crate::compare::Sides;
use crate::{Action, Cause, CauseKind, served};
use bunraku_catalog::InputSource;
use bunraku_plan::{Plan, Role};
use manifests::Manifests;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

const MAX_DISTANT: usize = 3;

/// The changed inputs, by the reference of the class, define instance or node that used them.
type Inputs = FxHashMap<String, BTreeSet<Cause>>;

pub(crate) fn attach(sides: &Sides, found: &mut [Found]) {
    if found.is_empty() || sides.old.provenance().is_none() || sides.new.provenance().is_none() {
        return;
    }
    let inputs = changed_inputs(sides);
    let mut manifests = Manifests::new(sides.roots);
    let mut distant = None;
    for found in found {
        let (plan, id) = found.new.map_or((sides.old, found.old.unwrap_or_default()), |id| (sides.new, id));
        let mut causes = found.old.zip(found.new).map(|(old, new)| served::causes(sides, old, new)).unwrap_or_default();
        if causes.is_empty() || !found.parameters.is_empty() {
            let makers = plan.assembly(id).map_or(std::slice::from_ref(&id), |assembly| &assembly.fragments);
            causes.extend(
                makers.iter().flat_map(|id| nearest_inputs(plan, *id, found, &inputs)).collect::<BTreeSet<_>>(),
            );
            causes.extend(manifests.edit_behind(plan, id, found, !causes.is_empty()));
        }
        if causes.is_empty() {
            causes = manifests.edited_functions(plan, id);
        }
        if causes.is_empty() {
            causes.clone_from(distant.get_or_insert_with(|| distant_causes(sides, &inputs, &mut manifests)));
        }
        if causes.is_empty() && found.change.within.is_none() {
            causes.extend(declaration(plan, id, &found.parameters));
        }
        found.change.causes = causes;
    }
}

/// A value can come from any class, by a variable. All that changed for the node is named, if that is little.
fn distant_causes(sides: &Sides, inputs: &Inputs, manifests: &mut Manifests) -> Vec<Cause> {
    let keys = inputs.values().flatten().filter(|cause| cause.kind == CauseKind::Hiera).cloned();
    let causes: BTreeSet<Cause> = keys.chain(manifests.all_edits(sides.new.catalog())).collect();
    if causes.len() <= MAX_DISTANT { causes.into_iter().collect() } else { Vec::new() }
}

/// The resource itself, whatever declared it, whatever declared that, and so on.
fn scopes(plan: &Plan, id: usize) -> impl Iterator<Item = usize> {
    let count = plan.catalog().resources.len();
    let declarer = move |id: &usize| {
        let known = plan.provenance().and_then(|provenance| *provenance.declared_by.get(*id)?);
        known.filter(|declarer| *declarer < count).or(plan.parent(*id)).filter(|declarer| declarer != id)
    };
    std::iter::successors(Some(id), declarer).take(count)
}

fn changed_inputs(sides: &Sides) -> Inputs {
    let plans = [sides.old, sides.new];
    let inputs = plans.map(|plan| plan.provenance().map_or(&[][..], |provenance| &provenance.inputs));
    let mut changed = Inputs::default();
    for side in [1, 0] {
        // A key with the same value in another file changes nothing.
        let version = |source: &InputSource| match source {
            InputSource::Template { path, digest } => (path.clone(), *digest),
            InputSource::Hiera { key, digest, .. } => (key.clone(), *digest),
        };
        let theirs: FxHashSet<_> = inputs[1 - side].iter().map(|input| version(&input.source)).collect();
        let their_names: FxHashSet<_> = theirs.iter().map(|(name, _)| name.clone()).collect();
        let counterparts = if side == 0 { &sides.pairing.news } else { &sides.pairing.olds };
        for input in inputs[side].iter().filter(|input| !theirs.contains(&version(&input.source))) {
            let is_on_both_sides = their_names.contains(&version(&input.source).0);
            // What a new class reads is not why it is there.
            let user_continues = counterparts.get(input.used_by).is_some_and(Option::is_some);
            if !user_continues || (side == 0 && is_on_both_sides) {
                continue;
            }
            let cause = match &input.source {
                InputSource::Template { path, .. } => {
                    Cause { kind: CauseKind::Template, file: path.to_string(), line: None, key: None }
                }
                InputSource::Hiera { key, file, .. } => {
                    Cause { kind: CauseKind::Hiera, file: file.to_string(), line: None, key: Some(key.to_string()) }
                }
            };
            changed.entry(plans[side].resource(input.used_by).to_string()).or_default().insert(cause);
        }
    }
    changed
}

/// The changed inputs of the nearest scope that has any which could bear on the change.
fn nearest_inputs(plan: &Plan, id: usize, found: &Found, inputs: &Inputs) -> Vec<Cause> {
    let resource = plan.resource(id);
    let has_new_text = found.change.action == Action::Changed
        && found
            .change
            .edits
            .iter()
            .any(|edit| edit.path == "content" || matches!(edit.detail, crate::Detail::Text { .. }));
    let own_keys = |cause: &Cause| {
        let parameter = cause.key.as_deref().and_then(|key| key.rsplit("::").next());
        parameter.is_some_and(|parameter| found.parameters.contains(&parameter))
    };
    let is_named_alike = |cause: &Cause| {
        let file = |path| str::rsplit(path, '/').next().unwrap_or(path);
        file(cause.file.trim_end_matches(".erb").trim_end_matches(".epp")) == file(&resource.title)
    };
    let bearing = |scope: usize| {
        let mut causes: Vec<Cause> = inputs.get(&plan.resource(scope).to_string())?.iter().cloned().collect();
        // What a container's own body reads cannot change its parameters.
        if scope == id && plan.role(id) == Role::Container {
            causes.retain(own_keys);
        }
        let has_namesake = causes.iter().any(is_named_alike);
        causes.retain(|cause| {
            cause.kind != CauseKind::Template || (has_new_text && (!has_namesake || is_named_alike(cause)))
        });
        if !has_new_text && causes.iter().any(own_keys) {
            causes.retain(own_keys);
        }
        Some(causes).filter(|causes| !causes.is_empty())
    };
    if inputs.is_empty() { Vec::new() } else { scopes(plan, id).find_map(bearing).unwrap_or_default() }
}

/// The line of the first of these parameters that has one, or else the resource's own.
fn declaration(plan: &Plan, id: usize, parameters: &[&str]) -> Option<Cause> {
    let resource = plan.resource(id);
    let line_of =
        |name: &&str| plan.provenance()?.parameter_line(id, resource.parameters.keys().position(|key| key == name)?);
    let line = parameters.iter().filter_map(line_of).min().or(resource.line);
    Some(Cause { kind: CauseKind::Declaration, file: resource.file.as_ref()?.to_string(), line, key: None })
}
