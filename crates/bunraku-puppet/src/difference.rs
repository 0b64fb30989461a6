//! Strict equality of two outcomes.

use crate::Secrets;
use bunraku_catalog::{Catalog, Layout, Resource};
use std::collections::{BTreeSet, HashMap};

const CONTEXT_CHARS: usize = 40;
const EXCERPT_CHARS: usize = 120;

/// The first difference between Puppet's outcome and ours, or `None` if they are equal.
///
/// Equal catalogs have the same resources in the same order, each with the same parameters (the types of values and
/// the order within hashes count), tags, sensitive parameters, file name and line; and the same edges and classes.
/// Where Puppet fails, ours must fail too, and name a file and line that Puppet names.
pub fn difference(puppet: Result<&Catalog, &str>, ours: Result<&Catalog, &str>, secrets: &Secrets) -> Option<String> {
    let found = match (puppet, ours) {
        (Ok(puppet), Ok(ours)) => catalog_difference(puppet, ours, secrets),
        (Ok(_), Err(ours)) => Some(format!("only bunraku fails: {ours}")),
        (Err(puppet), Ok(_)) => Some(format!("only Puppet fails: {puppet}")),
        (Err(puppet), Err(ours)) => {
            let mut places = places(puppet).peekable();
            let agrees = places.peek().is_none() || places.any(|(file, line)| names_place(ours, file, line));
            (!agrees).then(|| format!("both fail, in different places\nPuppet: {puppet}\nbunraku: {ours}"))
        }
    };
    found.map(|text| secrets.mask(&text))
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file name and line of each `file: PATH, line: N`.
fn places(message: &str) -> impl Iterator<Item = (&str, &str)> {
    message.split("file: ").skip(1).filter_map(|place| {
        let (path, rest) = place.split_once(", line: ")?;
        Some((file_name(path), leading_digits(rest))).filter(|(file, line)| !file.contains(')') && !line.is_empty())
    })
}

fn names_place(message: &str, file: &str, line: &str) -> bool {
    let mut after_file = message.split(file).skip(1);
    after_file.any(|rest| rest.strip_prefix(':').or(rest.strip_prefix(", line: ")).map(leading_digits) == Some(line))
}

fn identity(resource: &Resource) -> (&str, &str) {
    (&resource.type_name, &resource.title)
}

fn catalog_difference(puppet: &Catalog, ours: &Catalog, secrets: &Secrets) -> Option<String> {
    let names = |catalog: &Catalog| catalog.resources.iter().map(Resource::to_string).collect();
    let classes = |catalog: &Catalog| catalog.classes.iter().map(ToString::to_string).collect();
    let edges = |catalog: &Catalog| {
        let resources = &catalog.resources;
        catalog
            .edges
            .iter()
            .map(|edge| format!("{} contains {}", resources[edge.source], resources[edge.target]))
            .collect()
    };
    let by_identity: HashMap<_, _> = ours.resources.iter().map(|resource| (identity(resource), resource)).collect();
    let misplaced = || {
        let position = (0..puppet.resources.len().max(ours.resources.len()))
            .find(|&index| puppet.resources.get(index).map(identity) != ours.resources.get(index).map(identity))?;
        let name = |catalog: &Catalog| catalog.resources.get(position).map_or("nothing".into(), Resource::to_string);
        Some(format!("order: Puppet has {}, bunraku has {}", name(puppet), name(ours)))
    };
    set_difference("resources", names(puppet), names(ours))
        .or_else(|| {
            puppet.resources.iter().find_map(|resource| {
                let twin = by_identity.get(&identity(resource))?;
                Some(format!("{resource} {}", resource_difference(resource, twin, secrets)?))
            })
        })
        .or_else(misplaced)
        .or_else(|| set_difference("edges", edges(puppet), edges(ours)))
        .or_else(|| set_difference("classes", classes(puppet), classes(ours)))
}

fn set_difference(what: &str, puppet: BTreeSet<String>, ours: BTreeSet<String>) -> Option<String> {
    [("Puppet", &puppet, &ours), ("bunraku", &ours, &puppet)].into_iter().find_map(|(side, these, others)| {
        let first = these.difference(others).next()?;
        Some(format!(
            "{what}: only {side} has {first}{}",
            match these.difference(others).count() - 1 {
                0 => String::new(),
                more => format!(" and {more} more"),
            }
        ))
    })
}

fn resource_difference(puppet: &Resource, ours: &Resource, secrets: &Secrets) -> Option<String> {
    fn sorted(names: &[impl AsRef<str>]) -> String {
        let mut names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        names.sort_unstable();
        format!("{names:?}")
    }
    let field = |name: &str, show: fn(&Resource) -> String| {
        let (puppet, ours) = (show(puppet), show(ours));
        (puppet != ours).then(|| format!("{name}: {}", contrast(&puppet, &ours)))
    };
    let mut parameters = puppet.parameters.keys().chain(ours.parameters.keys());
    parameters
        .find_map(|name| parameter_difference(name, puppet, ours, secrets))
        .or_else(|| field("tags", |resource| sorted(&resource.tags.iter().collect::<Vec<_>>())))
        .or_else(|| field("exported", |resource| resource.exported.to_string()))
        .or_else(|| field("sensitive parameters", |resource| sorted(&resource.sensitive_parameters)))
        .or_else(|| {
            field("position", |resource| {
                let line = resource.line.map_or("no line".into(), |line| line.to_string());
                format!("{}:{line}", resource.file.as_deref().map_or("no file", file_name))
            })
        })
}

fn parameter_difference(name: &str, puppet: &Resource, ours: &Resource, secrets: &Secrets) -> Option<String> {
    let json = [puppet, ours].map(|resource| resource.parameters.get(name).map(|value| value.to_json(Layout::Compact)));
    if json[0] == json[1] {
        return None;
    }
    let is_secret = |resource: &Resource| {
        resource.is_sensitive(name) || resource.get(name).is_some_and(|value| secrets.are_in(value))
    };
    if is_secret(puppet) || is_secret(ours) {
        return Some(format!("parameter {name}: the sensitive values differ"));
    }
    let [puppet, ours] =
        json.map(|json| json.map_or("nothing".into(), |json| String::from_utf8_lossy(&json).into_owned()));
    Some(format!("parameter {name}: {}", contrast(&puppet, &ours)))
}

/// Both texts, around the place where they part.
fn contrast(puppet: &str, ours: &str) -> String {
    let shared = puppet.chars().zip(ours.chars()).take_while(|(a, b)| a == b).count();
    let skipped = shared.saturating_sub(CONTEXT_CHARS);
    let excerpt = |text: &str| {
        let mut rest = text.chars().skip(skipped);
        let shown: String = rest.by_ref().take(EXCERPT_CHARS).collect();
        format!("{}{shown}{}", if skipped > 0 { "…" } else { "" }, rest.next().map_or("", |_| "…"))
    };
    format!("Puppet has {}, bunraku has {}", excerpt(puppet), excerpt(ours))
}
