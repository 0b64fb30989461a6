//! The literal views: resources by `Type[title]`, and parameters as they are written.

use crate::compare::Sides;
use crate::edits::{same, withheld_detail};
use crate::masking::{is_withheld, whole};
use crate::pairing::Bond;
use crate::spelling::bare;
use crate::{Detail, Entry, Parameter, Presence};
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, Role};

pub(crate) fn entries(sides: &Sides) -> Vec<Entry> {
    let is_core = |plan: &Plan, id| matches!(plan.role(id), Role::Managed | Role::Fragment);
    let mut entries = Vec::new();
    for (id, pair) in sides.pairing.news.iter().enumerate() {
        let before = sides.old.resource(id);
        match *pair {
            Some((new_id, Bond::Title)) => {
                let core = is_core(sides.old, id) || is_core(sides.new, new_id);
                entries.extend(modified(sides, id, new_id, core));
            }
            _ if sides.hiding.hides(&[before], None) => {}
            _ => entries.push(entry(sides, Some(before), None, &names(before), is_core(sides.old, id))),
        }
    }
    for (id, pair) in sides.pairing.olds.iter().enumerate() {
        let after = sides.new.resource(id);
        if !matches!(pair, Some((_, Bond::Title))) && !sides.hiding.hides(&[after], None) {
            entries.push(entry(sides, None, Some(after), &names(after), is_core(sides.new, id)));
        }
    }
    entries
}

fn names(resource: &Resource) -> Vec<&str> {
    let mut names: Vec<&str> = resource.parameters.keys().map(|name| name.as_str()).collect();
    names.sort_unstable();
    names
}

/// The parameters that are written differently, sorted.
pub(crate) fn differing<'s>(sides: &Sides<'s>, old_id: usize, new_id: usize) -> Vec<&'s str> {
    let (before, after) = (sides.old.resource(old_id), sides.new.resource(new_id));
    if before.parameters == after.parameters {
        return Vec::new();
    }
    // PuppetDB adds a resource's name to its aliases, and makes a list of them.
    let aliases = |plan: &Plan<'s>, id| {
        let resource = plan.resource(id);
        let is_own = |alias: &str| alias == plan.name(id) || plan.path(id).is_some_and(|path| path == alias);
        let mut aliases: Vec<&str> = resource.get("alias").into_iter().flat_map(Data::strings).collect();
        aliases.retain(|alias| !is_own(alias));
        aliases.sort_unstable();
        aliases
    };
    let differs = |name: &&str| match (before.get(name), after.get(name)) {
        _ if *name == "alias" && sides.editor.any_order => aliases(sides.old, old_id) != aliases(sides.new, new_id),
        (Some(old), Some(new)) => !same(old, new, sides.editor.any_order),
        (old, new) => old.is_some() || new.is_some(),
    };
    let mut all = [names(before), names(after)].concat();
    all.sort_unstable();
    all.dedup();
    all.retain(differs);
    all
}

/// What differs in a resource besides its parameters, as if it were one.
pub(crate) fn marks(before: &Resource, after: &Resource) -> Vec<(&'static str, String, String)> {
    let mut marks = Vec::new();
    if before.exported != after.exported {
        marks.push(("(exported)", before.exported.to_string(), after.exported.to_string()));
    }
    let list = |names: &[ecow::EcoString]| {
        let mut names = names.to_vec();
        names.sort_unstable();
        format!("[{}]", names.join(", "))
    };
    let mut compare = |name, old: &[_], new: &[_]| {
        if old != new && list(old) != list(new) {
            marks.push((name, list(old), list(new)));
        }
    };
    compare("(sensitive parameters)", &before.sensitive_parameters, &after.sensitive_parameters);
    // Other nodes collect an exported resource by its tags.
    if before.exported && after.exported {
        let [old, new] = [before, after].map(|resource| resource.tags.iter().map(Into::into).collect::<Vec<_>>());
        compare("(tags)", &old, &new);
    }
    marks
}

fn modified(sides: &Sides, old_id: usize, new_id: usize, core: bool) -> Option<Entry> {
    let (before, after) = (sides.old.resource(old_id), sides.new.resource(new_id));
    let (names, marks) = (differing(sides, old_id, new_id), marks(before, after));
    if (names.is_empty() && marks.is_empty()) || sides.hiding.hides(&[before, after], None) {
        return None;
    }
    let mut entry = entry(sides, Some(before), Some(after), &names, core);
    let parameter = |(name, old, new): (&str, _, _)| Parameter {
        name: name.into(),
        old: Some(old),
        new: Some(new),
        edits: Vec::new(),
    };
    entry.parameters.extend(marks.into_iter().map(parameter));
    Some(entry)
}

fn entry(sides: &Sides, before: Option<&Resource>, after: Option<&Resource>, names: &[&str], core: bool) -> Entry {
    let presence = match (before, after) {
        (Some(_), Some(_)) => Presence::Both,
        (Some(_), None) => Presence::OnlyOld,
        _ => Presence::OnlyNew,
    };
    let resource = after.or(before).map(Resource::to_string).unwrap_or_default();
    let mut entry = Entry { resource, presence, core, parameters: Vec::new(), content: None };
    for name in names {
        let (old, new) = (before.and_then(|before| before.get(name)), after.and_then(|after| after.get(name)));
        let withheld = before.into_iter().chain(after).any(|resource| is_withheld(resource, name));
        let is_nested = [old, new].into_iter().flatten().any(|value| value.as_bytes().is_none());
        match *name {
            _ if old.is_none() && new.is_none() => {}
            "content" if withheld => entry.content = Some(withheld_detail(old, new)),
            "content" if !is_nested => entry.content = Some(sides.editor.detail(old, new, true)),
            _ => entry.parameters.push(parameter(sides, name, old, new, withheld)),
        }
    }
    entry
}

fn parameter(sides: &Sides, name: &str, old: Option<&Data>, new: Option<&Data>, withheld: bool) -> Parameter {
    let show = |own: Option<&Data>, other| {
        let masked = if withheld { whole(own?, other) } else { sides.editor.secrets.mask_value(own?, other) };
        Some(bare(&masked, other))
    };
    let mut edits = sides.editor.edits(name, old, new, withheld);
    if matches!(edits.as_slice(), [only] if only.path == name && matches!(only.detail, Detail::Value { .. })) {
        edits.clear();
    }
    Parameter { name: name.to_owned(), old: show(old, new), new: show(new, old), edits }
}
