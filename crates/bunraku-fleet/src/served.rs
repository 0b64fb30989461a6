//! Finds the files behind a catalog's `puppet://` URLs, as the file server would.

use bunraku_catalog::{Catalog, Served, ServedFile};
use bunraku_value::EcoString;
use bunraku_world::{Kind, World};
use std::collections::BTreeMap;

/// Leaves out a URL that is served from elsewhere, or whose files cannot be read.
pub(crate) fn resolve(catalog: &Catalog, modulepath: &[EcoString], world: &dyn World) -> BTreeMap<EcoString, Served> {
    let served = catalog.sources().into_iter().filter_map(|source| {
        let (within, module, path) = source.in_module()?;
        let mut candidates = modulepath.iter().map(|folder| format!("{folder}/{module}"));
        let served = match candidates.find(|module| world.kind(module) == Some(Kind::Folder)) {
            Some(module) => at(world, format!("{module}/{within}/{path}").trim_end_matches('/'), source.recursive)?,
            None => Served::Missing,
        };
        // Another server may have what this code lacks.
        (served != Served::Missing || !source.names_server()).then_some((source.url, served))
    });
    served.collect()
}

fn at(world: &dyn World, path: &str, recursive: bool) -> Option<Served> {
    let file =
        |path: &str| Some(ServedFile { digest: world.digest(path).ok()??, path: world.tree().portable(path).into() });
    Some(match world.kind(path) {
        None => Served::Missing,
        Some(Kind::File) => Served::File(file(path)?),
        Some(Kind::Folder) => {
            let names = if recursive { crate::walk::files_under(world, path) } else { Vec::new() };
            let files = names.into_iter().map(|name| file(&format!("{path}/{name}")).map(|file| (name, file)));
            Served::Folder(files.collect::<Option<_>>()?)
        }
    })
}
