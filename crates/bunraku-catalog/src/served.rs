//! The files that a catalog has the agent fetch from the server.

use crate::Catalog;
use bunraku_world::Digest;
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A `puppet:///` URL that a catalog names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// As the catalog spells it: the key of `Provenance::served`.
    pub url: EcoString,
    /// Whether some resource copies what is inside, should it be a folder.
    pub recursive: bool,
}

impl Source {
    /// The module, and the path below its `files` folder, which may be empty. `None` for any other mount point,
    /// and for a path that climbs out.
    pub fn module_path(&self) -> Option<(String, String)> {
        let path = self.url.strip_prefix("puppet:///")?;
        let mut parts = path.split('/').filter(|part| !part.is_empty() && *part != ".");
        if parts.next()? != "modules" || parts.clone().any(|part| part == "..") {
            return None;
        }
        Some((parts.next()?.to_owned(), parts.collect::<Vec<_>>().join("/")))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Served {
    Missing,
    File(ServedFile),
    /// The files at any depth, by their path below the folder. Empty unless `Source::recursive`.
    Folder(BTreeMap<EcoString, ServedFile>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServedFile {
    /// Relative to the root of the code, or absolute when it lies outside.
    pub path: EcoString,
    pub digest: Digest,
}

impl Catalog {
    /// Every `puppet:///` URL that a resource fetches, once each, sorted.
    pub fn sources(&self) -> Vec<Source> {
        let mut recursive_by_url = BTreeMap::<&str, bool>::new();
        for resource in &self.resources {
            if (resource.exported && self.from_puppetdb)
                || resource.type_name == "Class"
                || resource.type_name.contains("::")
            {
                continue;
            }
            let recursive = resource.get("recurse").is_some() && resource.flag("recurse") != Some(false);
            for url in resource.get("source").into_iter().flat_map(|source| source.strings()) {
                if url.starts_with("puppet:///") {
                    *recursive_by_url.entry(url).or_default() |= recursive;
                }
            }
        }
        recursive_by_url.into_iter().map(|(url, recursive)| Source { url: url.into(), recursive }).collect()
    }
}
