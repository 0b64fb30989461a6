//! A catalog and its resources.

use crate::{Data, Map, Tags};
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub name: EcoString,
    pub environment: EcoString,
    /// Puppet writes a time or a string here. It says nothing about the host.
    pub version: Data,
    pub code_id: Option<EcoString>,
    pub tags: Vec<EcoString>,
    pub classes: Vec<EcoString>,
    #[serde(with = "crate::stored")]
    pub resources: Vec<Resource>,
    /// Containment. Other relationships are parameters of the resources.
    pub edges: Vec<Edge>,
    /// In a static catalog, a `File`'s title to the metadata of its source.
    pub metadata: Map,
    /// In a static catalog, a recursive `File`'s title to each source's list of metadata.
    pub recursive_metadata: Map,
    /// Read from PuppetDB, which keeps no order of resources, drops secrets and adds aliases.
    pub from_puppetdb: bool,
}

/// `source` contains `target`. Both are positions in `Catalog::resources`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub source: usize,
    pub target: usize,
}

/// Displays as its reference, `File[/etc/motd]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Resource {
    /// Capitalised: `Apache::Vhost`.
    pub type_name: EcoString,
    pub title: EcoString,
    pub tags: Tags,
    pub file: Option<EcoString>,
    pub line: Option<u32>,
    pub exported: bool,
    /// Absent from catalogs of Puppet 6 and older, and of PuppetDB.
    pub kind: Option<ResourceKind>,
    /// As Puppet writes them: what the title parses into is here too, but for a namevar that equals the title.
    pub parameters: Map,
    pub sensitive_parameters: Vec<EcoString>,
}

impl Resource {
    pub fn new(type_name: impl Into<EcoString>, title: impl Into<EcoString>) -> Self {
        Resource { type_name: type_name.into(), title: title.into(), ..Resource::default() }
    }

    /// A parameter's value; `None` when it is unset or `undef`.
    pub fn get(&self, parameter: &str) -> Option<&Data> {
        self.parameters.get(parameter).filter(|value| !matches!(value, Data::Null))
    }

    /// A parameter's value, if it is a string.
    pub fn text(&self, parameter: &str) -> Option<&str> {
        self.get(parameter)?.as_str()
    }

    /// Whether a parameter is on or off, in any of the spellings that Puppet's types accept.
    pub fn flag(&self, parameter: &str) -> Option<bool> {
        match self.get(parameter)? {
            Data::Bool(flag) => Some(*flag),
            Data::Str(text) if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("yes") => Some(true),
            Data::Str(text) if text.eq_ignore_ascii_case("false") || text.eq_ignore_ascii_case("no") => Some(false),
            _ => None,
        }
    }

    /// Whether `recurse` is on, also as `remote`.
    pub fn recurses(&self) -> bool {
        self.get("recurse").is_some() && self.flag("recurse") != Some(false)
    }

    /// Whether a `File` takes the owner, group and mode that it does not give from its source.
    pub fn copies_permissions(&self) -> bool {
        self.text("source_permissions").is_some_and(|permissions| permissions != "ignore")
    }

    /// The provider that it asks for, unless that is one of Puppet's own. Of a list, only the first counts.
    pub fn foreign_provider(&self) -> Option<&str> {
        let name = self.get("provider")?.flattened().next()?.as_str()?;
        (!crate::TypeSchema::builtin_providers(&self.type_name).any(|own| own == name)).then_some(name)
    }

    pub fn is_sensitive(&self, parameter: &str) -> bool {
        self.sensitive_parameters.iter().any(|name| name == parameter)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}[{}]", self.type_name, self.title)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ResourceKind {
    /// A type written in Ruby.
    CompilableType,
    DefinedType,
    Class,
    /// What Puppet calls nodes, and classes that were not declared like a resource.
    Unknown,
}

impl ResourceKind {
    pub fn as_str(self) -> &'static str {
        match self {
            ResourceKind::CompilableType => "compilable_type",
            ResourceKind::DefinedType => "defined_type",
            ResourceKind::Class => "class",
            ResourceKind::Unknown => "unknown",
        }
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        use ResourceKind::*;
        [CompilableType, DefinedType, Class, Unknown].into_iter().find(|kind| kind.as_str() == name)
    }
}
