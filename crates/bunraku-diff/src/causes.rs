//! Where each change comes from: a Hiera key, a template, a served file, a manifest's line.

use crate::changes::Found;
use crate::compare::Sides;
use crate::{Action, Cause, CauseKind, served};
use bunraku_catalog::InputSource;
use bunraku_plan::{Plan, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::path::Path;

/// When no class around a change read a changed key, as many as this of the node's other changed keys are named.
const MAX_DISTANT_KEYS: usize = 3;

/// The changed inputs, by the reference of the class, define instance or node that used them.
type Inputs = FxHashMap<String, BTreeSet<Cause>>;

pub(crate) fn attach(sides: &Sides, found: &mut [Found]) {
    if found.is_empty() || sides.old.provenance().is_none() || sides.new.provenance().is_none() {
        return;
    }
    let inputs = changed_inputs(sides);
    let all_keys: BTreeSet<&Cause> = inputs.values().flatten().filter(|cause| cause.kind == CauseKind::Hiera).collect();
    let mut manifests = Manifests { roots: sides.roots, differs: FxHashMap::default() };
    for found in found {
        let (plan, id, root) = match found.new {
            Some(id) => (sides.new, id, sides.roots[1]),
            None => (sides.old, found.old.unwrap_or_default(), sides.roots[0]),
        };
        let mut causes = found.old.zip(found.new).map(|(old, new)| served::causes(sides, old, new)).unwrap_or_default();
        let is_only_served = !causes.is_empty() && found.parameters.is_empty();
        if !is_only_served {
            let makers = plan.assembly(id).map_or(std::slice::from_ref(&id), |assembly| &assembly.fragments);
            let nearest: BTreeSet<Cause> =
                makers.iter().flat_map(|id| nearest_inputs(plan, *id, found, &inputs)).collect();
            causes.extend(nearest);
            let declarations = scopes(plan, id)
                .filter_map(|scope| declaration(plan, scope, root, if scope == id { &found.parameters } else { &[] }));
            let declarations: Vec<Cause> = declarations.collect();
            let edited = declarations.iter().find(|cause| manifests.differs(&cause.file));
            if causes.is_empty() && edited.is_none() && all_keys.len() <= MAX_DISTANT_KEYS {
                causes.extend(all_keys.iter().copied().cloned());
            }
            let is_unexplained = causes.is_empty() && found.change.within.is_none();
            causes.extend(edited.or(declarations.first().filter(|_| is_unexplained)).cloned());
        }
        found.change.causes = causes;
    }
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
fn declaration(plan: &Plan, id: usize, root: Option<&Path>, parameters: &[&str]) -> Option<Cause> {
    let resource = plan.resource(id);
    let file = Path::new(resource.file.as_deref()?);
    let file = root.and_then(|root| file.strip_prefix(root).ok()).unwrap_or(file);
    let line_of =
        |name: &&str| plan.provenance()?.parameter_line(id, resource.parameters.keys().position(|key| key == name)?);
    let line = parameters.iter().filter_map(line_of).min().or(resource.line);
    Some(Cause { kind: CauseKind::Manifest, file: file.display().to_string(), line, key: None })
}

struct Manifests<'r> {
    roots: [Option<&'r Path>; 2],
    differs: FxHashMap<String, bool>,
}

impl Manifests<'_> {
    fn differs(&mut self, file: &str) -> bool {
        *self.differs.entry(file.to_owned()).or_insert_with(|| {
            let [old, new] = self.roots.map(|root| std::fs::read(root?.join(file)).ok());
            old != new
        })
    }
}
