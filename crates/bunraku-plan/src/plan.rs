//! The plan, and what it says of each resource.

use crate::concat::{self, Assembly};
use crate::index::Index;
use crate::{Failure, Graph, Vertex, cycles, fetched, known, order, path, validate};
use bunraku_catalog::{Catalog, Data, Provenance, Resource, ResourceKind, TypeSchema};
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The agent acts on it.
    Managed,
    /// A stage, class, node or define instance. Its parameters have done their work during the compile.
    Container,
    /// An `anchor`: it orders others and passes refreshes on.
    Marker,
    /// Part of a concat file, whose state holds its text.
    Fragment,
    /// Meant for other nodes. Only PuppetDB keeps these: one that stays in an agent's catalog was collected.
    Exported,
}

/// The thing on the host that a resource manages, whatever its title. Where a type has no such thing (`Exec`), or
/// is not known, several resources may share an identity; so pair by title first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity<'a> {
    /// `File` for a `Concat_file`.
    pub type_name: &'a str,
    pub key: Cow<'a, str>,
}

pub struct Plan<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) provenance: Option<&'a Provenance>,
    pub(crate) schemas: FxHashMap<&'a str, Option<&'a TypeSchema>>,
    pub(crate) roles: Vec<Role>,
    pub(crate) index: Index<'a>,
    pub(crate) assemblies: FxHashMap<usize, Assembly>,
    pub(crate) static_metadata: FxHashMap<&'a str, Vec<&'a Data>>,
    parents: Vec<Option<usize>>,
    graph: Graph,
    sequence: Vec<Vertex>,
    failures: Vec<Failure>,
}

impl<'a> Plan<'a> {
    /// Takes time linear in the catalog's size. What the agent would reject is among the `failures`.
    pub fn new(catalog: &'a Catalog, provenance: Option<&'a Provenance>) -> Self {
        let mut plan = Plan {
            catalog,
            provenance,
            schemas: schemas(catalog, provenance),
            roles: Vec::new(),
            index: Index::default(),
            assemblies: FxHashMap::default(),
            static_metadata: fetched::static_metadata(catalog),
            parents: parents(catalog),
            graph: Graph::default(),
            sequence: Vec::new(),
            failures: Vec::new(),
        };
        let mut failures = Vec::new();
        plan.roles = plan.assign_roles();
        plan.index = Index::new(&plan, &mut failures);
        plan.assemblies = concat::assemble(&plan, &mut failures);
        plan.graph = Graph::new(&plan, &mut failures);
        plan.sequence = order::sequence(&plan.graph);
        if plan.sequence.len() < plan.graph.vertices().count() {
            failures.extend(cycles::find(&plan.graph).into_iter().map(|links| Failure::cycle(&plan, links)));
        }
        validate::validate(&plan, &mut failures);
        fetched::find_missing(&plan, &mut failures);
        plan.failures = failures;
        plan
    }

    pub fn catalog(&self) -> &'a Catalog {
        self.catalog
    }

    pub fn provenance(&self) -> Option<&'a Provenance> {
        self.provenance
    }

    pub fn resource(&self, id: usize) -> &'a Resource {
        &self.catalog.resources[id]
    }

    /// The resources that the agent acts on, in the catalog's order.
    pub fn managed(&self) -> impl Iterator<Item = (usize, &'a Resource)> {
        self.catalog.resources.iter().enumerate().filter(|(id, _)| self.roles[*id] == Role::Managed)
    }

    pub fn role(&self, id: usize) -> Role {
        self.roles[id]
    }

    pub fn schema(&self, id: usize) -> Option<&'a TypeSchema> {
        self.schemas.get(self.resource(id).type_name.as_str()).copied().flatten()
    }

    /// Finds a resource as the agent does: by title, alias or namevar. A concat file answers to `File[path]`.
    pub fn find(&self, type_name: &str, title: &str) -> Option<usize> {
        self.index.find(type_name, title)
    }

    /// The innermost container. Following parents always ends.
    pub fn parent(&self, id: usize) -> Option<usize> {
        self.parents[id]
    }

    /// The containers around a resource, innermost first.
    pub fn ancestors(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(id), |container| self.parent(*container))
    }

    /// The value of the namevar: the title, unless a parameter says otherwise.
    pub fn name(&self, id: usize) -> &'a str {
        let resource = self.resource(id);
        resource.text(self.namevar(id)).or_else(|| resource.text("name")).unwrap_or(&resource.title)
    }

    pub(crate) fn namevar(&self, id: usize) -> &'a str {
        self.schema(id).map_or_else(|| known::namevar(&self.resource(id).type_name), TypeSchema::namevar)
    }

    /// The clean path of a `File` or `Concat_file`.
    pub fn path(&self, id: usize) -> Option<Cow<'a, str>> {
        let resource = self.resource(id);
        let is_file = matches!(resource.type_name.as_str(), "File" | "Concat_file") && self.role(id) != Role::Container;
        is_file.then(|| path::clean(resource.text("path").or_else(|| resource.text("name")).unwrap_or(&resource.title)))
    }

    pub fn identity(&self, id: usize) -> Identity<'a> {
        let resource = self.resource(id);
        if let Some(key) = self.path(id) {
            return Identity { type_name: "File", key };
        }
        let key = match self.schema(id) {
            _ if self.role(id) == Role::Container => resource.title.as_str().into(),
            Some(schema) if !schema.isomorphic => resource.title.as_str().into(),
            // Only a compile knows a module's namevars, and a catalog file must still pair with a compiled one.
            Some(_) if resource.type_name == "Package" => match (resource.text("provider"), resource.text("command")) {
                (None, None) => self.name(id).into(),
                (provider, command) => {
                    [self.name(id), provider.unwrap_or_default(), command.unwrap_or_default()].join("\0").into()
                }
            },
            _ => self.name(id).into(),
        };
        Identity { type_name: &resource.type_name, key }
    }

    /// The fragments and content of a `Concat_file`.
    pub fn assembly(&self, id: usize) -> Option<&Assembly> {
        self.assemblies.get(&id)
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Every vertex, in the order in which the agent reaches it. Lacks what is in or behind a cycle.
    pub fn sequence(&self) -> &[Vertex] {
        &self.sequence
    }

    /// The managed resources of `sequence`.
    pub fn order(&self) -> impl Iterator<Item = usize> {
        self.sequence.iter().map(|vertex| vertex.resource()).filter(|id| self.role(*id) == Role::Managed)
    }

    /// Whether the order of unrelated resources is the agent's. PuppetDB does not keep it.
    pub fn has_order(&self) -> bool {
        !self.catalog.from_puppetdb
    }

    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    fn assign_roles(&self) -> Vec<Role> {
        let resources = &self.catalog.resources;
        // Without `kind`, one instance with contents shows that a type is a defined one.
        let containing = self.catalog.edges.iter().filter_map(|edge| resources.get(edge.source));
        let containing: FxHashSet<&str> =
            containing.filter(|source| source.kind.is_none()).map(|source| source.type_name.as_str()).collect();
        let declared = self.provenance.map_or(&[][..], |provenance| &provenance.defined_types);
        let role = |(id, resource): (usize, &Resource)| {
            let type_name = resource.type_name.as_str();
            let is_defined = match resource.kind {
                Some(ResourceKind::CompilableType) => false,
                Some(ResourceKind::DefinedType | ResourceKind::Class) => true,
                _ if self.schema(id).is_some() => false,
                _ => {
                    type_name.contains("::")
                        || containing.contains(type_name)
                        || declared.iter().any(|name| name.eq_ignore_ascii_case(type_name))
                }
            };
            match type_name {
                _ if resource.exported && self.catalog.from_puppetdb => Role::Exported,
                "Stage" | "Class" | "Node" => Role::Container,
                _ if is_defined => Role::Container,
                "Anchor" => Role::Marker,
                "Concat_fragment" if resource.get("target").or(resource.get("tag")).is_some() => Role::Fragment,
                _ => Role::Managed,
            }
        };
        resources.iter().enumerate().map(role).collect()
    }
}

fn schemas<'a>(catalog: &'a Catalog, provenance: Option<&'a Provenance>) -> FxHashMap<&'a str, Option<&'a TypeSchema>> {
    let modules = provenance.map_or(&[][..], |provenance| &provenance.schemas);
    let mut schemas = FxHashMap::default();
    for resource in &catalog.resources {
        let name = resource.type_name.as_str();
        schemas.entry(name).or_insert_with(|| {
            let from_module = || modules.iter().find(|schema| schema.name.eq_ignore_ascii_case(name));
            TypeSchema::builtin(name).or_else(from_module).map(|schema| &**schema)
        });
    }
    schemas
}

/// A contained class is in its stage too; the class that contains it says more.
fn parents(catalog: &Catalog) -> Vec<Option<usize>> {
    let count = catalog.resources.len();
    let mut parents: Vec<Option<usize>> = vec![None; count];
    for edge in catalog.edges.iter().filter(|edge| edge.source < count && edge.target < count) {
        if parents[edge.target].is_none_or(|parent| catalog.resources[parent].type_name == "Stage") {
            parents[edge.target] = Some(edge.source);
        }
    }
    // Classes can contain each other; cut each such loop where a walk first closes it.
    let mut walked_from = vec![usize::MAX; count];
    for start in 0..count {
        let mut id = start;
        while walked_from[id] == usize::MAX {
            walked_from[id] = start;
            match parents[id] {
                Some(parent) if walked_from[parent] == start => parents[id] = None,
                Some(parent) => id = parent,
                None => {}
            }
        }
    }
    parents
}
