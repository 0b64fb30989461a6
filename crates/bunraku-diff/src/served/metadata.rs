//! What a `File` takes from its source besides content: links, folders and, if it asks for them, permissions.

use super::{Pair, differing};
use crate::compare::Sides;
use bunraku_catalog::{Data, Resource, Served, ServedEntry};
use bunraku_plan::{Fetched, Plan, is_absent, is_within_recursion};
use std::collections::BTreeMap;

pub(super) const FOLDER: &str = "a folder";

/// What is copied of one path.
#[derive(Clone)]
pub(super) struct Copied<'s> {
    pub told: String,
    /// Where it lies in the code.
    pub path: Option<&'s str>,
}

/// By the path below the resource's.
pub(super) fn changes<'s>(sides: &Sides<'s>, old_id: usize, new_id: usize) -> Vec<Pair<&'s str, Copied<'s>>> {
    let resources = [sides.old.resource(old_id), sides.new.resource(new_id)];
    let copies = |file: &Resource| file.type_name == "File" && file.get("source").is_some() && !is_absent(file);
    if !resources.into_iter().all(copies) {
        return Vec::new();
    }
    // Where only one side asks for an attribute, the parameters tell of the change.
    let mut attributes = vec!["mode", "owner", "group"];
    attributes.retain(|name| resources.iter().all(|file| file.copies_permissions() && file.get(name).is_none()));
    let both = [(sides.old, old_id), (sides.new, new_id)];
    let copied = match both.map(|(plan, id)| plan.fetched(id)) {
        [Fetched::Files(_), Fetched::Files(_)] => both.map(|(plan, id)| served(plan, id, attributes.contains(&"mode"))),
        [Fetched::Checksums(_), Fetched::Checksums(_)] if !attributes.is_empty() => {
            both.map(|(plan, id)| inlined(plan, id, &attributes))
        }
        _ => return Vec::new(),
    };
    differing(copied, |old, new| old.told == new.told)
}

/// Whether content is all that the resource takes from its source, and that source is certain.
pub(super) fn is_plain(plan: &Plan, id: usize) -> bool {
    let file = plan.resource(id);
    plan.unseen_sources(id).is_empty() && !file.copies_permissions() && served(plan, id, false).is_empty()
}

/// From the first source that exists, or with `sourceselect => all` from each in turn.
fn served<'s>(plan: &Plan<'s>, id: usize, with_modes: bool) -> BTreeMap<&'s str, Copied<'s>> {
    let (file, mut copied) = (plan.resource(id), BTreeMap::new());
    let Some(provenance) = plan.provenance() else { return copied };
    let exists = |url: &&str| provenance.served.get(*url).is_some_and(|served| *served != Served::Missing);
    let urls = file.get("source").into_iter().flat_map(Data::strings).filter(exists);
    let chosen = urls.take(if file.text("sourceselect") == Some("all") { usize::MAX } else { 1 });
    for (path, entry) in chosen.filter_map(|url| provenance.served_entries.get(url)).flatten() {
        if (path.is_empty() || (file.recurses() && is_within_recursion(file, path)))
            && let Some(told) = describe(entry, file.text("links") != Some("follow"), with_modes)
        {
            copied.entry(path.as_str()).or_insert(Copied { told, path: Some(&entry.path) });
        }
    }
    copied
}

fn describe(entry: &ServedEntry, keeps_links: bool, with_modes: bool) -> Option<String> {
    match (entry.link.as_ref().filter(|_| keeps_links), entry.mode.filter(|_| with_modes)) {
        (Some(target), _) => Some(format!("a link to {target}")),
        (None, Some(mode)) if entry.is_folder => Some(format!("{FOLDER} with mode {mode:04o}")),
        (None, Some(mode)) => Some(format!("mode {mode:04o}")),
        (None, None) => entry.is_folder.then(|| FOLDER.to_owned()),
    }
}

/// From a static catalog's metadata.
fn inlined<'s>(plan: &Plan<'s>, id: usize, attributes: &[&str]) -> BTreeMap<&'s str, Copied<'s>> {
    let describe = |entry: &Data, name: &str| match (name, entry.get(name)?) {
        ("mode", Data::Int(mode)) => Some(format!("mode {mode:04o}")),
        (_, value) => Some(format!("{name} {}", value.scalar_text()?)),
    };
    let mut copied = BTreeMap::new();
    for (path, entry) in plan.static_entries(id) {
        let told: Vec<String> = attributes.iter().filter_map(|name| describe(entry, name)).collect();
        copied.entry(path).or_insert(Copied { told: told.join(", "), path: None });
    }
    copied
}
