//! What a resource's `source` brings to the host.

use crate::{Failure, FailureKind, Plan, Role, path};
use bunraku_catalog::{Catalog, Data, Resource, Served, ServedFile, Source};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

#[derive(Clone, Debug)]
pub enum Fetched<'a> {
    /// The resource has no source.
    Nothing,
    /// A source that the server's code does not decide, or a catalog file that does not say.
    Unknown,
    /// Every source is known not to exist.
    Missing,
    /// By their path below the resource's: `""` for a single file. For a concat file, by URL or path.
    Files(BTreeMap<&'a str, &'a ServedFile>),
    /// A static catalog's checksum, or a link's destination, for each path.
    Checksums(BTreeMap<&'a str, &'a Data>),
}

impl Fetched<'_> {
    /// Whether both bring the same bytes; `None` when they cannot be compared.
    pub fn same_content(&self, other: &Fetched) -> Option<bool> {
        match (self, other) {
            (Fetched::Files(ours), Fetched::Files(theirs)) => Some(
                ours.keys().eq(theirs.keys())
                    && ours.values().zip(theirs.values()).all(|(ours, theirs)| ours.digest == theirs.digest),
            ),
            (Fetched::Checksums(ours), Fetched::Checksums(theirs)) => Some(ours == theirs),
            (Fetched::Missing, Fetched::Files(_)) | (Fetched::Files(_), Fetched::Missing) => Some(false),
            _ => None,
        }
    }
}

impl<'a> Plan<'a> {
    /// Follows the agent: the first source that exists, or with `sourceselect => all` each folder's files in turn.
    pub fn fetched(&self, id: usize) -> Fetched<'a> {
        let resource = self.resource(id);
        if let Some(assembly) = self.assembly(id) {
            return self.fetched_fragments(&assembly.fragments);
        }
        let is_served =
            |url| Source::is_url(url) || self.provenance.is_some_and(|known| known.served.contains_key(url));
        match resource.get("source") {
            Some(_) if !matches!(self.role(id), Role::Managed | Role::Fragment) => Fetched::Nothing,
            Some(source) if matches!(resource.type_name.as_str(), "File" | "Concat_fragment") => {
                self.static_checksums(id).unwrap_or_else(|| self.served(resource, source))
            }
            // In other types `source` can be anything, such as a network.
            Some(source) if source.strings().any(is_served) => self.served(resource, source),
            _ => Fetched::Nothing,
        }
    }

    /// The sources that the agent tries and whose files `fetched` cannot vouch for, as the host or another server has them.
    pub fn unseen_sources(&self, id: usize) -> Vec<&'a Data> {
        let resource = self.resource(id);
        let mut unseen = Vec::new();
        for source in resource.get("source").into_iter().flat_map(Data::flattened) {
            let url = source.as_str().filter(|url| url.starts_with("puppet:///"));
            match self.provenance.zip(url).and_then(|(provenance, url)| provenance.served.get(url)) {
                None => unseen.push(source),
                Some(Served::Missing) => {}
                Some(Served::Folder(_)) if resource.text("sourceselect") == Some("all") => {}
                Some(_) => break,
            }
        }
        unseen
    }

    /// What a static catalog says of a resource's source, with each entry's path below the resource's.
    pub fn static_entries(&self, id: usize) -> impl Iterator<Item = (&'a str, &'a Data)> {
        self.static_metadata.get(self.resource(id).title.as_str()).into_iter().flatten().map(|entry| {
            (entry.get("relative_path").and_then(Data::as_str).filter(|path| *path != ".").unwrap_or_default(), *entry)
        })
    }

    fn static_checksums(&self, id: usize) -> Option<Fetched<'a>> {
        let mut checksums = BTreeMap::new();
        for (path, entry) in self.static_entries(id) {
            let content = match entry.get("type").and_then(Data::as_str) {
                // A folder's checksum is its time on the server.
                Some("directory") => entry.get("type"),
                Some("link") => entry.get("destination"),
                _ => entry.get("checksum").and_then(|checksum| checksum.get("value")),
            };
            checksums.entry(path).or_insert(content.unwrap_or(entry));
        }
        (!checksums.is_empty()).then_some(Fetched::Checksums(checksums))
    }

    fn served(&self, resource: &Resource, source: &Data) -> Fetched<'a> {
        let recurses = resource.recurses();
        let mut merged: Option<BTreeMap<&str, &ServedFile>> = None;
        let mut otherwise = Fetched::Missing;
        for url in source.flattened() {
            match self.provenance.zip(url.as_str()).and_then(|(provenance, url)| provenance.served.get(url)) {
                // It may not exist, so a change to a later source counts.
                None => otherwise = Fetched::Unknown,
                Some(Served::Missing) => {}
                Some(Served::File(file)) => return Fetched::Files(merged.unwrap_or_else(|| [("", file)].into())),
                Some(Served::Folder(files)) => {
                    let merged = merged.get_or_insert_default();
                    for (path, file) in files.iter().filter(|(path, _)| recurses && is_within_recursion(resource, path))
                    {
                        merged.entry(path).or_insert(file);
                    }
                    if resource.text("sourceselect") != Some("all") {
                        break;
                    }
                }
            }
        }
        merged.map_or(otherwise, Fetched::Files)
    }

    fn fetched_fragments(&self, fragments: &[usize]) -> Fetched<'a> {
        let mut files = BTreeMap::new();
        let mut all_known = true;
        for id in fragments {
            let url = self.resource(*id).get("source").and_then(|source| source.strings().next()).unwrap_or_default();
            match self.fetched(*id) {
                Fetched::Nothing => {}
                Fetched::Missing => return Fetched::Missing,
                Fetched::Files(found) => {
                    for file in found.into_values() {
                        // Lists that start alike can end in different files.
                        let is_taken = files.get(url).is_some_and(|earlier| *earlier != file);
                        files.insert(if is_taken { file.path.as_str() } else { url }, file);
                    }
                }
                Fetched::Unknown | Fetched::Checksums(_) => all_known = false,
            }
        }
        match (files.is_empty(), all_known) {
            (false, _) => Fetched::Files(files),
            (true, true) => Fetched::Nothing,
            (true, false) => Fetched::Unknown,
        }
    }
}

/// For each title, the entries that a static catalog has on its source or sources.
pub(crate) fn static_metadata(catalog: &Catalog) -> FxHashMap<&str, Vec<&Data>> {
    let mut entries: FxHashMap<_, _> =
        catalog.metadata.iter().map(|(title, entry)| (title.as_str(), vec![entry])).collect();
    for (title, by_source) in catalog.recursive_metadata.iter() {
        let lists = by_source.as_map().into_iter().flat_map(|lists| lists.values());
        entries.entry(title).or_default().extend(lists.flat_map(Data::flattened));
    }
    entries
}

/// Whether `ignore` and `recurselimit` let a recursive `File` reach this path below it.
pub fn is_within_recursion(folder: &Resource, relative: &str) -> bool {
    let limit = folder.get("recurselimit").and_then(|limit| limit.scalar_text()?.parse::<usize>().ok());
    let mut patterns = folder.get("ignore").into_iter().flat_map(Data::strings);
    limit.is_none_or(|limit| relative.split('/').count() <= limit)
        && !patterns.any(|pattern| relative.split('/').any(|name| path::matches_glob(pattern, name)))
}

pub(crate) fn find_missing(plan: &Plan, failures: &mut Vec<Failure>) {
    if plan.provenance.is_none() {
        return;
    }
    for (id, resource) in plan.managed() {
        let fetchers = match plan.assembly(id) {
            Some(assembly) => assembly.fragments.as_slice(),
            // With a checksum of its own, a file asks the server only when the host's copy differs.
            None if resource.type_name == "File" && resource.get("checksum_value").is_none() => &[id],
            None => continue,
        };
        for fetcher in fetchers.iter().filter(|id| matches!(plan.fetched(**id), Fetched::Missing)) {
            let urls: Vec<&str> = plan.resource(*fetcher).get("source").into_iter().flat_map(Data::strings).collect();
            let message = match urls.as_slice() {
                _ if plan.resource(*fetcher).is_sensitive("source") => "the server does not have its source".into(),
                [] => "its list of sources is empty".into(),
                [url] => format!("the server does not have {url}"),
                _ => format!("the server has none of {}", urls.join(", ")),
            };
            failures.push(Failure::new(FailureKind::MissingSource, *fetcher, message));
        }
    }
}
