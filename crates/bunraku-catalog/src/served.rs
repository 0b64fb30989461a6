//! The files that a catalog has the agent fetch from the server.

use crate::Catalog;
use bunraku_world::Digest;
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A `puppet://` URL that a catalog names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// As the catalog spells it: the key of `Provenance::served`.
    pub url: EcoString,
    /// Whether some resource copies what is inside, should it be a folder.
    pub recursive: bool,
}

impl Source {
    pub fn is_url(text: &str) -> bool {
        after_scheme(text).is_some()
    }

    /// The module, and the path below its `files` folder, which may be empty. `None` for any other mount point or
    /// server, and for a path that climbs out.
    pub fn module_path(&self) -> Option<(String, String)> {
        let (folder, module, path) = self.in_module().filter(|_| !self.names_server())?;
        (folder == "files").then_some((module, path))
    }

    /// The folder of a module that the URL leads to on any server, `files` or `scripts`; the module; and the path below.
    pub fn in_module(&self) -> Option<(&'static str, String, String)> {
        let mut parts = self.parts();
        let folder = match parts.next()? {
            "modules" => "files",
            "scripts" => "scripts",
            _ => return None,
        };
        if parts.clone().any(|part| part == "..") {
            return None;
        }
        Some((folder, parts.next()?.to_owned(), parts.collect::<Vec<_>>().join("/")))
    }

    /// The mount point, unless it is one of those that `in_module` follows.
    pub fn custom_mount(&self) -> Option<&str> {
        self.parts().next().filter(|mount| !matches!(*mount, "modules" | "scripts"))
    }

    pub fn names_server(&self) -> bool {
        after_scheme(&self.url).is_some_and(|rest| rest.starts_with("//") && !rest.starts_with("///"))
    }

    fn parts(&self) -> impl Iterator<Item = &str> + Clone {
        let rest = after_scheme(&self.url).unwrap_or_default();
        let after_server = rest.strip_prefix("//").unwrap_or(rest).split('/').skip(1);
        after_server.filter(|part| !part.is_empty() && *part != ".")
    }
}

fn after_scheme(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_at_checked("puppet:".len())?;
    (scheme.eq_ignore_ascii_case("puppet:") && rest.starts_with('/')).then_some(rest)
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

/// What the file server tells of a path besides its content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServedEntry {
    /// As in `ServedFile`.
    pub path: EcoString,
    pub is_folder: bool,
    /// A symbolic link's target.
    pub link: Option<EcoString>,
    /// Known only where some resource has `source_permissions`.
    pub mode: Option<u32>,
}

impl Catalog {
    /// Every `puppet://` URL that a resource fetches, once each, sorted.
    pub fn sources(&self) -> Vec<Source> {
        self.sources_where(Source::is_url)
    }

    /// The same for any other kind of `source`.
    pub fn sources_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Source> {
        let mut recursive_by_url = BTreeMap::<&str, bool>::new();
        for resource in &self.resources {
            let Some(source) = resource.get("source") else { continue };
            if (resource.exported && self.from_puppetdb)
                || resource.type_name == "Class"
                || resource.type_name.contains("::")
            {
                continue;
            }
            for url in source.strings() {
                if is_wanted(url) {
                    *recursive_by_url.entry(url).or_default() |= resource.recurses();
                }
            }
        }
        recursive_by_url.into_iter().map(|(url, recursive)| Source { url: url.into(), recursive }).collect()
    }
}
