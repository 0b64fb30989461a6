//! The changed resources as the agent sees them, each under the class or define that explains it.

use crate::compare::Sides;
use crate::masking::{is_withheld, withholds_source};
use crate::pairing::Bond;
use crate::relations::{RELATIONSHIPS, Relations};
use crate::renames::Renaming;
use crate::served::Switch;
use crate::{Action, Change, Detail, Edit, Reach, literal, served};
use bunraku_catalog::{Data, Layout};
use bunraku_plan::{Plan, Role};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A change, with what later steps need to know of it.
pub(crate) struct Found<'s> {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Whether both sides manage the same thing on the host.
    pub continues: bool,
    /// The attributes that differ for the agent.
    pub attributes: Vec<&'s str>,
    /// The parameters that are written differently.
    pub parameters: Vec<&'s str>,
    pub change: Change,
}

pub(crate) fn find<'s>(sides: &Sides<'s>, relations: &Relations) -> Vec<Found<'s>> {
    let mut found = Vec::new();
    for (id, pair) in sides.pairing.olds.iter().enumerate() {
        match *pair {
            Some((old_id, bond)) => found.extend(paired(sides, relations, old_id, id, bond)),
            None if sides.hiding.hides(&[sides.new.resource(id)], None) => {}
            None => found.push(Found { new: Some(id), ..alone(sides.new, id, Action::Added) }),
        }
    }
    let gone = sides.pairing.only_old().into_iter().filter(|id| !sides.hiding.hides(&[sides.old.resource(*id)], None));
    found.extend(gone.map(|id| Found { old: Some(id), ..alone(sides.old, id, Action::Removed) }));
    fold(sides, &mut found);
    found
}

fn reach(role: Role) -> Reach {
    match role {
        Role::Managed => Reach::Machine,
        Role::Exported => Reach::Collectors,
        Role::Container | Role::Marker | Role::Fragment => Reach::Catalog,
    }
}

fn alone<'s>(plan: &Plan, id: usize, action: Action) -> Found<'s> {
    let (resource, reach) = (plan.resource(id).to_string(), reach(plan.role(id)));
    let change = Change { action, resource, was: None, within: None, reach, edits: Vec::new(), causes: Vec::new() };
    Found { old: None, new: None, continues: false, attributes: Vec::new(), parameters: Vec::new(), change }
}

fn paired<'s>(sides: &Sides<'s>, relations: &Relations, old_id: usize, id: usize, bond: Bond) -> Option<Found<'s>> {
    let (before, after) = (sides.old.resource(old_id), sides.new.resource(id));
    let roles = [sides.old.role(old_id), sides.new.role(id)];
    let parameters = literal::differing(sides, old_id, id);
    let marks = literal::marks(before, after);
    let mut attributes = Vec::new();
    if roles.contains(&Role::Managed) {
        attributes = sides.old.differences(old_id, sides.new, id);
        attributes.extend(served::other_differences(sides, old_id, id));
        attributes.sort_unstable();
        attributes.dedup();
        Switch::of(sides, old_id, id).inspect(|switch| switch.settle(sides, [old_id, id], &mut attributes));
    }
    attributes.retain(|name| !sides.hiding.hides(&[before, after], Some(name)));
    if sides.editor.any_order {
        attributes.retain(|name| parameters.contains(name) || before.get(name).is_none() || *name == "source");
    }
    let is_untouched = bond == Bond::Title && attributes.is_empty() && parameters.is_empty() && marks.is_empty();
    if is_untouched || sides.hiding.hides(&[before, after], None) {
        return None;
    }
    let is_replaced = (bond == Bond::Likeness || roles[0] != roles[1]) && roles.contains(&Role::Managed);
    let is_rewired =
        parameters.iter().any(|name| RELATIONSHIPS.contains(name)) && relations.involves(sides, old_id, id);
    let moves_purge = sides.new.exposed(sides.old, old_id).chain(sides.old.exposed(sides.new, id)).next().is_some();
    let mut found = alone(sides.new, id, if bond == Bond::Title { Action::Changed } else { Action::Renamed });
    found.change.was = (bond != Bond::Title).then(|| before.to_string());
    found.change.reach = match reach(roles[1]) {
        _ if is_replaced || is_rewired || moves_purge || !attributes.is_empty() => Reach::Machine,
        Reach::Machine => Reach::Catalog,
        reach => reach,
    };
    found.change.edits = edits(sides, old_id, id, bond, &attributes, &parameters);
    let edit = |(path, old, new): (&str, _, _)| Edit {
        path: path.into(),
        detail: Detail::Value { old: Some(old), new: Some(new) },
    };
    found.change.edits.extend(marks.into_iter().map(edit));
    Some(Found { old: Some(old_id), new: Some(id), continues: !is_replaced, attributes, parameters, ..found })
}

fn edits(sides: &Sides, old_id: usize, id: usize, bond: Bond, attributes: &[&str], parameters: &[&str]) -> Vec<Edit> {
    let (before, after) = (sides.old.resource(old_id), sides.new.resource(id));
    let renaming = Renaming::around(sides.old, sides.new, &sides.pairing, id);
    let assemblies = [sides.old.assembly(old_id), sides.new.assembly(id)];
    let switch = Switch::of(sides, old_id, id);
    let mut names = [attributes, parameters].concat();
    // A file that becomes a concat file gains the module's defaults, which say nothing.
    names.retain(|name| before.type_name == after.type_name || attributes.contains(name));
    names.sort_unstable();
    names.dedup();
    let mut edits = Vec::new();
    for name in names {
        let (mut old, mut new) = (before.get(name), after.get(name));
        let mut withheld = is_withheld(before, name) || is_withheld(after, name);
        if name == "content" {
            old = assemblies[0].map(|assembly| &assembly.content).or(old);
            new = assemblies[1].map(|assembly| &assembly.content).or(new);
            withheld |= assemblies.iter().flatten().any(|assembly| assembly.sensitive);
            if let Some(switch) = &switch {
                (old, new) = switch.contents();
                withheld |= withholds_source(before) || withholds_source(after);
            }
        }
        // With a rename applied, a secret would no longer be recognised.
        let is_plain = |value: &&Data| !sides.editor.secrets.occur_in(&value.to_json(Layout::Compact));
        let renamed = renaming.and_then(|renaming| Some(renaming.apply(old.filter(is_plain)?, new)));
        let old = renamed.as_ref().or(old);
        let names_itself = |value: &Data, title: &str| value.as_str() == Some(title);
        let is_title_spelt_out = match (old, new) {
            (None, Some(new)) => names_itself(new, &before.title),
            (Some(old), None) => names_itself(old, &after.title),
            _ => false,
        };
        if RELATIONSHIPS.contains(&name) && is_reordered(old, new) {
            // Collectors make these lists long, and different on each node.
            let told = Some("the same references, in another order".to_owned());
            edits.push(Edit { path: name.to_owned(), detail: Detail::Value { old: told.clone(), new: told } });
        } else if old != new && !(bond == Bond::Identity && is_title_spelt_out) {
            edits.extend(sides.editor.edits(name, old, new, withheld));
        }
    }
    edits.extend(served::edits(sides, old_id, id, attributes));
    edits
}

fn is_reordered(old: Option<&Data>, new: Option<&Data>) -> bool {
    let [old, new] = [old, new].map(|value| value.into_iter().flat_map(Data::strings).collect::<Vec<_>>());
    old != new && BTreeSet::from_iter(old) == BTreeSet::from_iter(new)
}

/// Sets `within`, and the reach of containers.
fn fold(sides: &Sides, found: &mut [Found]) {
    let positions = |side: fn(&Found) -> Option<usize>| -> FxHashMap<usize, usize> {
        found.iter().enumerate().filter_map(|(position, found)| Some((side(found)?, position))).collect()
    };
    let changed = [(sides.old, positions(|found| found.old)), (sides.new, positions(|found| found.new))];
    let around = |found: &Found| -> Vec<usize> {
        let (id, (plan, positions)) =
            found.new.map_or((found.old.unwrap_or_default(), &changed[0]), |id| (id, &changed[1]));
        plan.ancestors(id).filter_map(|container| positions.get(&container).copied()).collect()
    };
    let containers: Vec<Vec<usize>> = found.iter().map(around).collect();
    let mut explainers = vec![None; found.len()];
    for (position, containers) in containers.iter().enumerate() {
        let is_edited = |position: &usize| found[*position].change.action == Action::Changed;
        let heads_its_own = !is_edited(&position) && found[position].change.reach != Reach::Machine;
        let outermost = containers.iter().rfind(|container| !is_edited(container));
        explainers[position] = outermost.or(containers.last().filter(|_| !heads_its_own)).copied();
        if found[position].change.reach == Reach::Machine {
            containers.iter().for_each(|container| raise(&mut found[*container]));
        }
    }
    // A fragment, and the defines that made it, are told by the file that it is part of.
    for (plan, positions) in &changed {
        for (file, assembly) in positions.iter().filter_map(|(id, file)| Some((*file, plan.assembly(*id)?))) {
            for fragment in &assembly.fragments {
                let wrapper = plan.parent(*fragment).filter(|id| plan.resource(*id).type_name == "Concat::Fragment");
                for part in [Some(*fragment), wrapper].iter().flatten().filter_map(|id| positions.get(id)) {
                    let root = explainers[file].unwrap_or(file);
                    if explainers[*part].is_none_or(|known| wrapper.and_then(|id| positions.get(&id)) == Some(&known)) {
                        explainers[*part] = Some(root);
                    }
                    if found[file].change.reach == Reach::Machine {
                        raise(&mut found[*part]);
                        containers[*part].iter().for_each(|container| raise(&mut found[*container]));
                    }
                }
            }
        }
    }
    for (position, explainer) in explainers.into_iter().enumerate() {
        found[position].change.within = explainer.map(|explainer| found[explainer].change.resource.clone());
    }
}

fn raise(found: &mut Found) {
    found.change.reach = found.change.reach.min(Reach::Contents);
}
