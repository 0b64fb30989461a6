//! Finds the files behind a catalog's sources: `puppet://` URLs as the file server would, and paths into modules.

use crate::code::normalize;
use crate::relocate::Roots;
use bunraku_catalog::{Catalog, InputSource, Provenance, Served, ServedEntry, ServedFile, Source};
use bunraku_compile::Environment;
use bunraku_value::EcoString;
use bunraku_world::{Kind, Link, World};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::path::Path;

/// A larger file that is withheld is known by its digest.
const LARGEST_SECRET: usize = 1 << 20;

type Entries = BTreeMap<EcoString, ServedEntry>;

/// The modules of one side, as one node reads them.
#[derive(Clone, Copy)]
pub(crate) struct Modules<'a> {
    pub environment: &'a Environment,
    pub world: &'a dyn World,
    pub roots: &'a Roots,
}

impl Modules<'_> {
    pub fn folder(self, module: &str) -> Option<EcoString> {
        self.environment.module_folder(self.world, module)
    }

    /// Where on this side a source leads that is a path into a module, as `find_file` gives.
    pub fn local(self, source: &str) -> Option<String> {
        let path = ["file://localhost", "file://", "file:", ""].iter().find_map(|start| source.strip_prefix(start));
        let path = self.roots.strip(path.filter(|path| path.starts_with('/'))?);
        let path = Path::new(self.world.tree().root()).join(path);
        let modulepath = &self.environment.settings().modulepath;
        modulepath.iter().any(|folder| path.starts_with(folder.as_str())).then(|| path.to_string_lossy().into())
    }

    pub fn file(self, path: &str) -> Option<ServedFile> {
        Some(ServedFile { digest: self.world.digest(path).ok()??, path: self.world.tree().portable(path).into() })
    }
}

/// Leaves out a URL that is served from elsewhere, or whose files cannot be read.
pub(crate) fn resolve(catalog: &Catalog, modules: Modules, provenance: &mut Provenance) {
    let files = catalog.resources.iter().filter(|resource| resource.type_name == "File");
    let copying_modes = files.filter(|file| file.get("source_permissions").is_some());
    let with_modes: FxHashSet<&str> =
        copying_modes.filter_map(|resource| resource.get("source")).flat_map(|urls| urls.strings()).collect();
    for source in catalog.sources_where(|text| Source::is_url(text) || modules.local(text).is_some()) {
        let mount = source.custom_mount();
        provenance.custom_mounts.extend(mount.map(|mount| (mount.into(), modules.folder(mount).is_some())));
        let path = match source.in_module() {
            Some((within, module, path)) => modules.folder(&module).map(|module| format!("{module}/{within}/{path}")),
            None if Source::is_url(&source.url) => continue,
            None => modules.local(&source.url),
        };
        let path = path.as_deref().map(|path| path.trim_end_matches('/'));
        let served = path.map_or(Some(Served::Missing), |path| content(modules, path, source.recursive));
        // Another server, or the host, may have what this code lacks.
        let is_decided_here = Source::is_url(&source.url) && !source.names_server();
        let Some(served) = served.filter(|served| *served != Served::Missing || is_decided_here) else { continue };
        if let Some(path) = path.filter(|_| served != Served::Missing) {
            let mut survey =
                Survey { world: modules.world, with_modes: with_modes.contains(&*source.url), entries: Entries::new() };
            survey.start(path, source.recursive);
            if !survey.entries.is_empty() {
                provenance.served_entries.insert(source.url.clone(), survey.entries);
            }
        }
        provenance.served.insert(source.url, served);
    }
    for served in bunraku_diff::withheld_sources(catalog).into_iter().filter_map(|url| provenance.served.get(url)) {
        let files = match served {
            Served::Missing => Vec::new(),
            Served::File(file) => vec![file],
            Served::Folder(files) => files.values().collect(),
        };
        provenance.withheld_files.extend(files.into_iter().map(|file| secret(modules.world, file)));
    }
    for input in &provenance.inputs {
        if let InputSource::Template { path, digest } = &input.source
            && !path.contains("/templates/")
            && let Ok(Some(file)) = modules.world.file(path)
            && file.bytes.len() > LARGEST_SECRET
        {
            provenance.large_inputs.entry(*digest).or_insert_with(|| file.bytes.clone());
        }
    }
}

fn content(modules: Modules, path: &str, recursive: bool) -> Option<Served> {
    Some(match modules.world.kind(path) {
        None => Served::Missing,
        Some(Kind::File) => Served::File(modules.file(path)?),
        Some(Kind::Folder) => {
            let names = if recursive { crate::walk::files_under(modules.world, path) } else { Vec::new() };
            let files =
                names.into_iter().map(|name| modules.file(&[path, "/", &name].concat()).map(|file| (name, file)));
            Served::Folder(files.collect::<Option<_>>()?)
        }
    })
}

fn secret(world: &dyn World, file: &ServedFile) -> Vec<u8> {
    let content = world.file(&file.path).ok().flatten().filter(|content| content.bytes.len() <= LARGEST_SECRET);
    content.map_or_else(|| file.digest.to_string().into_bytes(), |content| content.bytes.clone())
}

/// Git keeps no more of a mode than whether a file can be run. The rest comes from whoever checked it out.
pub(crate) fn reduce_modes(provenance: &mut Provenance) {
    for entry in provenance.served_entries.values_mut().flat_map(BTreeMap::values_mut) {
        entry.mode = entry.mode.map(|mode| if entry.is_folder || mode & 0o100 != 0 { 0o755 } else { 0o644 });
    }
}

/// Gathers what one source has besides content.
struct Survey<'a> {
    world: &'a dyn World,
    with_modes: bool,
    entries: Entries,
}

impl Survey<'_> {
    fn start(&mut self, path: &str, recursive: bool) {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_folder = self.world.kind(path) == Some(Kind::Folder);
        self.note("", path, is_folder, self.world.links(folder).iter().find(|link| link.name == name));
        if is_folder && recursive {
            self.descend("", path);
        }
    }

    /// Enters no link, and so ends.
    fn descend(&mut self, prefix: &str, folder: &str) {
        let (children, links, with_modes) = (self.world.list(folder), self.world.links(folder), self.with_modes);
        let is_link = |name: &EcoString| links.binary_search_by(|link| link.name.cmp(name)).is_ok();
        for link in links.iter() {
            let path = format!("{folder}/{}", link.name);
            self.note(
                &format!("{prefix}{}", link.name),
                &path,
                self.world.kind(&path) == Some(Kind::Folder),
                Some(link),
            );
        }
        let has_entry = |kind: Kind| kind == Kind::Folder || with_modes;
        for (name, kind) in children.iter().filter(|(name, kind)| has_entry(*kind) && !is_link(name)) {
            let path = format!("{folder}/{name}");
            self.note(&format!("{prefix}{name}"), &path, *kind == Kind::Folder, None);
            if *kind == Kind::Folder {
                self.descend(&format!("{prefix}{name}/"), &path);
            }
        }
    }

    fn note(&mut self, below: &str, path: &str, is_folder: bool, link: Option<&Link>) {
        let mode = self.with_modes.then(|| self.world.mode(path)).flatten();
        if is_folder || link.is_some() || mode.is_some() {
            let path = self.world.tree().portable(path);
            let link = link.map(|link| self.target(path, link));
            self.entries.insert(below.into(), ServedEntry { path: path.into(), is_folder, link, mode });
        }
    }

    /// A checkout rewrites a target that is absolute or leaves the tree, so these are told by where they lead.
    fn target(&self, path: &str, link: &Link) -> EcoString {
        let reached = normalize(&Path::new(path).with_file_name("").join(&link.target));
        if link.target.is_relative() && !reached.starts_with("..") {
            return link.target.to_string_lossy().as_ref().into();
        }
        self.world.tree().portable(&normalize(&link.origin.join(&link.target)).to_string_lossy()).into()
    }
}
