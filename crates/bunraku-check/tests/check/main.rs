//! The rules' finer cases, on small catalogs. The command's tests compile each rule's example and near miss.

mod auth;
mod editors;
mod execs;
mod ldap;
mod settings;

use bunraku_catalog::{Catalog, Data, Resource, split_reference};
use bunraku_check::{Checked, Settings, Side, check, introduced};
use bunraku_plan::Plan;

/// One resource a line: its reference, a space, and its parameters as JSON.
fn catalog(lines: &str) -> Catalog {
    let resource = |line: &str| {
        let (reference, parameters) = line.split_at(line.find("] {").map_or(line.len(), |end| end + 1));
        let (type_name, title) = split_reference(reference).unwrap();
        let parameters = Data::from_json(if parameters.is_empty() { b"{}" } else { parameters.as_bytes() }).unwrap();
        Resource { parameters: parameters.as_map().unwrap().clone(), ..Resource::new(type_name, title) }
    };
    let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    Catalog { resources: lines.map(resource).collect(), ..Catalog::default() }
}

fn checked(lines: &str, settings: &Settings) -> Checked {
    check(Side { plan: &Plan::new(&catalog(lines), None), root: None }, settings)
}

fn names(checked: Checked) -> String {
    checked.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>().join(" ")
}

/// The rule of each finding.
fn found(lines: &str) -> String {
    names(checked(lines, &Settings::default()))
}

fn found_between(old: &str, new: &str) -> String {
    let (old, new) = (catalog(old), catalog(new));
    let (old, new) = (Plan::new(&old, None), Plan::new(&new, None));
    names(introduced(Side { plan: &old, root: None }, Side { plan: &new, root: None }, &Settings::default()))
}
