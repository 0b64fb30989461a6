//! Finds the providers that a catalog names and that no agent will have.

use bunraku_catalog::{Catalog, Provenance, ResourceKind, TypeSchema};
use bunraku_compile::Settings;
use bunraku_world::World;
use std::collections::BTreeSet;

pub(crate) fn resolve(catalog: &Catalog, settings: &Settings, world: &dyn World, provenance: &mut Provenance) {
    let resources = catalog.resources.iter().filter(|resource| resource.kind != Some(ResourceKind::DefinedType));
    let named: BTreeSet<_> =
        resources.filter_map(|resource| Some((&resource.type_name, resource.foreign_provider()?))).collect();
    for (type_name, name) in named {
        let of_module = || provenance.schemas.iter().find(|schema| schema.name.eq_ignore_ascii_case(type_name));
        if let Some(schema) = TypeSchema::builtin(type_name).or_else(of_module)
            && schema.has_providers
            && !exists(settings, world, &schema.name, name)
        {
            provenance.unknown_providers.insert((type_name.clone(), name.into()));
        }
    }
}

/// A provider is usually named after its file, but the agent loads every file in the type's folder.
fn exists(settings: &Settings, world: &dyn World, type_name: &str, name: &str) -> bool {
    let (providers, definition) =
        (format!("lib/puppet/provider/{type_name}"), format!("lib/puppet/type/{type_name}.rb"));
    let folders = || settings.modulepath.iter().chain(&settings.vendormoduledir);
    if folders().any(|folder| !world.children_with(folder, &format!("{providers}/{name}.rb")).is_empty()) {
        return true;
    }
    let paths_in =
        |folder: &str| -> Vec<_> { world.list(folder).iter().map(|(name, _)| format!("{folder}/{name}")).collect() };
    let modules = folders().flat_map(|folder| paths_in(folder));
    let paths = modules.flat_map(|module| {
        paths_in(&format!("{module}/{providers}")).into_iter().chain([format!("{module}/{definition}")])
    });
    paths
        .filter_map(|path| world.file(&path).ok()?)
        .any(|file| may_provide(&String::from_utf8_lossy(&file.bytes), name))
}

/// Whether some call of `provide` is given this name, or one that is computed. In a type's own body the call has no
/// receiver. Nor has the word in a description, so there only the name itself counts.
fn may_provide(code: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let lines: Vec<&str> = code.lines().map(str::trim).filter(|line| !line.starts_with('#')).collect();
    let code = lines.join(" ").replace(". ", ".");
    let around = code.match_indices("provide").map(|(at, word)| (&code[..at], &code[at + word.len()..]));
    around.filter(|(before, rest)| !before.ends_with(is_word) && !rest.starts_with(is_word)).any(|(before, rest)| {
        let argument = rest.trim_start_matches([' ', '(']);
        let literal = argument.trim_start_matches([':', '\'', '"']);
        let after = literal.trim_start_matches(is_word);
        let is_computed = literal.len() == argument.len() || after.starts_with('#');
        if is_computed { before.ends_with('.') } else { literal.strip_suffix(after) == Some(name) }
    })
}
