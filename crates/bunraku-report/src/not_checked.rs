//! What can change hosts and leave every catalog as it was.

use bunraku_catalog::{Catalog, Data, Provenance, Resource};
use std::collections::BTreeSet;

/// One line for each thing that a compiled catalog takes from the server and not from the code.
pub(crate) fn on_server(catalog: &Catalog, provenance: Option<&Provenance>) -> BTreeSet<String> {
    let Some(provenance) = provenance else { return BTreeSet::new() };
    let mounts = provenance.custom_mounts.keys();
    let mounts = mounts.map(|mount| format!("puppet:///{mount}/ (mount point outside the modules)"));
    let owners = "puppet:// sources' owner and group (copied by source_permissions)";
    let computed = "puppet:// sources that a Deferred call names";
    let if_any = |test: fn(&Resource) -> bool, line: &str| catalog.resources.iter().any(test).then(|| line.to_owned());
    mounts.chain(if_any(copies_owner, owners)).chain(if_any(defers_source, computed)).collect()
}

fn defers_source(file: &Resource) -> bool {
    matches!(file.type_name.as_str(), "File" | "Concat_fragment") && file.get("source").is_some_and(Data::is_deferred)
}

fn copies_owner(file: &Resource) -> bool {
    file.type_name == "File"
        && file.copies_permissions()
        && file.get("source").is_some_and(|urls| urls.strings().any(bunraku_catalog::Source::is_url))
        && (file.get("owner").is_none() || file.get("group").is_none())
}

/// The names of the functions that a catalog has the agent call.
pub(crate) fn deferred_functions(catalog: &Catalog) -> BTreeSet<String> {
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

/// One line for each changed file of module code that runs on the agent. `deferred` holds the functions that some
/// catalog defers.
pub(crate) fn plugins(changed_files: &[String], deferred: &BTreeSet<String>) -> Vec<String> {
    let lines = changed_files.iter().filter_map(|path| Some(format!("{path} ({})", kind(path, deferred)?)));
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

fn kind(path: &str, deferred: &BTreeSet<String>) -> Option<&'static str> {
    let parts: Vec<&str> = path.split('/').collect();
    let start = parts.iter().position(|part| matches!(*part, "lib" | "facts.d"))?;
    // Below a module, these folders hold files that are served or tested, not loaded.
    if parts[..start].iter().skip(2).any(|part| matches!(*part, "files" | "templates" | "spec")) {
        return None;
    }
    // A template that the agent renders can call any function.
    let defers_template = deferred.contains("epp") || deferred.contains("inline_epp");
    let if_deferred = |name: &[&str]| {
        (deferred.contains(name.join("::").strip_suffix(".rb")?) || defers_template).then_some("deferred function")
    };
    match &parts[start..] {
        ["facts.d", _, ..] => Some("external fact"),
        ["lib", "facter", _, ..] => Some("custom fact"),
        ["lib", "puppet", "provider", _, ..] => Some("provider"),
        ["lib", "puppet", "type", _, ..] => Some("resource type"),
        ["lib", "puppet", "functions", name @ ..] | ["lib", "puppet", "parser", "functions", name @ ..] => {
            if_deferred(name)
        }
        ["lib", "augeas", _, ..] => Some("Augeas lens"),
        ["lib", "hiera", ..] | ["lib", "puppet", "reports" | "indirector" | "datatypes", ..] => None,
        ["lib", .., file] if start > 0 && file.ends_with(".rb") => Some("library that agents receive"),
        _ => None,
    }
}
