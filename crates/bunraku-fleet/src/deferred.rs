//! Finds the modules' files that `Deferred` calls read on the host. The catalog holds only their names.

use crate::served::Modules;
use bunraku_catalog::{Catalog, Data, Provenance, ServedFile};
use bunraku_value::EcoString;
use std::collections::BTreeMap;

/// The functions that take the name of a module's file, or a template that may name one.
const READERS: [&str; 6] = ["binary_file", "epp", "file", "inline_epp", "inline_template", "template"];

pub(crate) fn resolve(catalog: &Catalog, modules: Modules, provenance: &mut Provenance) {
    for (id, resource) in catalog.resources.iter().enumerate() {
        for (parameter, value) in resource.parameters.iter().filter(|(_, value)| value.is_deferred()) {
            let mut files = BTreeMap::new();
            visit_calls(value, modules, &mut files);
            for (name, file) in files {
                provenance.deferred_files.entry(id).or_default().insert((parameter.clone(), name), file);
            }
        }
    }
}

fn visit_calls(value: &Data, modules: Modules, files: &mut BTreeMap<EcoString, ServedFile>) {
    match value {
        Data::Array(items) => items.iter().for_each(|item| visit_calls(item, modules, files)),
        Data::Map(entries) => {
            let function = value.get("name").and_then(Data::as_str).filter(|_| value.rich_type() == Some("Deferred"));
            if function.is_some_and(|function| READERS.contains(&function)) {
                let arguments = || value.get("arguments").into_iter().flat_map(Data::strings);
                let by_path = arguments().filter_map(|path| modules.file(&modules.local(path)?));
                files.extend(by_path.map(|file| (file.path.clone(), file)));
                follow(arguments(), modules, files);
            } else if let Some((module, name)) = function.and_then(|function| function.split_once("::")) {
                let path =
                    modules.folder(module).map(|folder| format!("{folder}/functions/{}.pp", name.replace("::", "/")));
                files.extend(function.map(EcoString::from).zip(path.and_then(|path| modules.file(&path))));
            }
            entries.values().for_each(|item| visit_calls(item, modules, files));
        }
        _ => {}
    }
}

/// Adds the files that the texts name, then those that the templates among them name.
fn follow<'t>(texts: impl Iterator<Item = &'t str>, modules: Modules, files: &mut BTreeMap<EcoString, ServedFile>) {
    let mut names: Vec<String> = texts.flat_map(names_in).collect();
    while let Some(name) = names.pop() {
        let Some((module, rest)) = name.split_once('/').filter(|_| !files.contains_key(name.as_str())) else {
            continue;
        };
        let Some(folder) = modules.folder(module) else { continue };
        let templates = ["", ".epp"].map(|extension| format!("{folder}/templates/{rest}{extension}"));
        let template = templates.iter().find_map(|path| modules.file(path));
        if let Some(source) = template.as_ref().and_then(|template| modules.world.file(&template.path).ok()?) {
            names.extend(names_in(&String::from_utf8_lossy(&source.bytes)));
        }
        let file = template.or_else(|| modules.file(&format!("{folder}/files/{rest}")));
        files.extend(file.map(|file| (name.as_str().into(), file)));
    }
}

/// The text itself, and the quoted strings in its tags, where they have the form `MODULE/PATH`.
fn names_in(text: &str) -> Vec<String> {
    let tags = text.split("<%").skip(1).filter_map(|tag| tag.split("%>").next());
    let is_name = |name: &&str| {
        name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.contains('/')
            && name.chars().all(|letter| letter.is_alphanumeric() || "/._-+@".contains(letter))
    };
    tags.flat_map(|tag| tag.split(['\'', '"'])).chain([text]).filter(is_name).map(String::from).collect()
}
