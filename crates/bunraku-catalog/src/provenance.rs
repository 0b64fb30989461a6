//! What a compile knows beyond its catalog.

use crate::{Resource, Served, ServedEntry, ServedFile, TypeSchema};
use bunraku_world::Digest;
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A bare catalog file has none. Resources are named by their position in `Catalog::resources`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The modules' types that the catalog uses. The built-in ones need not be listed.
    pub schemas: Vec<Arc<TypeSchema>>,
    /// The defined types that the catalog uses, in lower case.
    pub defined_types: Vec<EcoString>,
    /// Every string that was `Sensitive` or decrypted during the compile.
    pub secrets: Vec<EcoString>,
    /// The strings that Hiera gave, each with its key. Of a failed compile, those that its messages may quote: from
    /// any depth, as `key.inner`, and from the parameters of classes and defines too, as `class::parameter`.
    pub named_values: BTreeSet<(EcoString, EcoString)>,
    pub parameter_lines: ParameterLines,
    pub inputs: Vec<Input>,
    /// For each resource, the class, define instance or node whose body declared it. May be short.
    pub declared_by: Vec<Option<usize>>,
    /// The resources that the node exports, which its catalog lacks: each reference, with a digest of its parameters.
    /// The digest may be a secret's: never print it.
    pub exports: BTreeMap<EcoString, Digest>,
    /// What the file server holds for each of `Catalog::sources`, by URL.
    pub served: BTreeMap<EcoString, Served>,
    /// The links, folders and modes there: by URL, then by the path below it, which is empty for its own.
    pub served_entries: BTreeMap<EcoString, BTreeMap<EcoString, ServedEntry>>,
    /// The content of the served files that some resource withholds. Of a large one, its digest as text.
    pub withheld_files: BTreeSet<Vec<u8>>,
    /// The content of the large files that functions read, in case some node withholds them.
    pub large_inputs: BTreeMap<Digest, Vec<u8>>,
    /// The sources' mount points that Puppet does not have by itself, and whether a module has that name.
    pub custom_mounts: BTreeMap<EcoString, bool>,
    /// The providers that the catalog names and that neither Puppet nor a module has, each after its resources' type.
    pub unknown_providers: BTreeSet<(EcoString, EcoString)>,
    /// The modules' files that a resource's `Deferred` calls read: by the parameter, and the name that they are given.
    pub deferred_files: BTreeMap<usize, BTreeMap<(EcoString, EcoString), ServedFile>>,
    pub storage: Storage,
}

/// What PuppetDB would be given beside the catalog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Storage {
    /// The node exports or collects without `storeconfigs`, so in vain. The other fields need that setting.
    pub is_missed: bool,
    /// The exported resources that the catalog lacks.
    pub exports: Vec<Resource>,
    /// By type, the attribute whose value is stored as an alias too.
    pub aliasing: BTreeMap<EcoString, EcoString>,
}

/// For each resource, the manifest line of each parameter, in the order of `Resource::parameters`;
/// 0 where it has none in the resource's own file. Either list may be short.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParameterLines {
    lines: Vec<u32>,
    ends: Vec<usize>,
}

impl ParameterLines {
    /// Those of the next resource.
    pub fn push(&mut self, lines: &[u32]) {
        self.lines.extend_from_slice(lines);
        self.ends.push(self.lines.len());
    }
}

impl Provenance {
    pub fn parameter_line(&self, resource: usize, parameter: usize) -> Option<u32> {
        let ParameterLines { lines, ends } = &self.parameter_lines;
        let end = *ends.get(resource)?;
        let start = ends[..resource].last().map_or(0, |start| *start);
        lines.get(start..end)?.get(parameter).copied().filter(|line| *line != 0)
    }
}

/// Something that the evaluation of a class, define instance or node used.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input {
    pub used_by: usize,
    pub source: InputSource,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum InputSource {
    /// A template, or a file read by a function, with the digest of its source.
    Template { path: EcoString, digest: Digest },
    /// A key that was found, with the digest of its value. The digest may be a secret's: never print it.
    Hiera { key: EcoString, file: EcoString, digest: Digest },
}
