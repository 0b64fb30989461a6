//! The relationship graph. A container is two vertices, its start and its end, with its contents between them.

use crate::{Failure, FailureKind, Plan, Role, automatic};
use bunraku_catalog::split_reference;
use rustc_hash::FxHashSet;

/// Sorts in the catalog's order, which is the agent's among vertices that are ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Vertex(u32);

impl Vertex {
    fn new(resource: usize, is_end: bool) -> Self {
        Vertex(2 * resource as u32 + u32::from(is_end))
    }

    pub fn resource(self) -> usize {
        self.0 as usize / 2
    }

    /// Whether it is the end of a container.
    pub fn is_end(self) -> bool {
        self.0 % 2 == 1
    }

    /// Below `Graph::capacity`, for tables by vertex.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// `from` is applied before `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub from: Vertex,
    pub to: Vertex,
    pub reason: Reason,
    /// Whether a change or refresh at `from` is sent to `to`.
    pub refreshes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// A parameter of `to`.
    Require,
    Subscribe,
    /// A parameter of `from`; chaining arrows compile to these.
    Before,
    Notify,
    /// From a container's start to a resource in it.
    Enters,
    /// From a resource to the end of its container.
    Leaves,
    /// From start to end of a container without contents.
    Empty,
    /// Added by a type. Holds what the other resource is to the one of that type, such as "parent folder".
    Automatic(&'static str),
}

#[derive(Debug, Default)]
pub struct Graph {
    is_container: Vec<bool>,
    /// Sorted by `from`.
    links: Vec<Link>,
    /// For each vertex, and one more, where its links begin.
    offsets: Vec<usize>,
}

impl Graph {
    /// The vertex that others must precede: a container's start, or any other resource's only vertex.
    pub fn start(&self, resource: usize) -> Vertex {
        Vertex::new(resource, false)
    }

    /// The vertex that others must follow.
    pub fn end(&self, resource: usize) -> Vertex {
        Vertex::new(resource, self.is_container[resource])
    }

    pub fn vertices(&self) -> impl Iterator<Item = Vertex> {
        let all = (0..self.capacity() as u32).map(Vertex);
        all.filter(|vertex| !vertex.is_end() || self.is_container[vertex.resource()])
    }

    pub fn capacity(&self) -> usize {
        2 * self.is_container.len()
    }

    /// Two vertices may be linked more than once.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    pub fn links_from(&self, vertex: Vertex) -> &[Link] {
        &self.links[self.offsets[vertex.index()]..self.offsets[vertex.index() + 1]]
    }

    pub(crate) fn new(plan: &Plan, failures: &mut Vec<Failure>) -> Self {
        let is_container = plan.roles.iter().map(|role| *role == Role::Container).collect();
        let mut graph = Graph { is_container, links: Vec::with_capacity(4 * plan.roles.len()), offsets: Vec::new() };
        graph.add_declared(plan, failures);
        graph.add_automatic(plan);
        graph.add_containment(plan);
        graph.group_links();
        graph
    }

    fn relate(&mut self, earlier: usize, later: usize, reason: Reason, refreshes: bool) {
        self.links.push(Link { from: self.end(earlier), to: self.start(later), reason, refreshes });
    }

    fn add_declared(&mut self, plan: &Plan, failures: &mut Vec<Failure>) {
        for (id, resource) in
            plan.catalog.resources.iter().enumerate().filter(|(id, _)| plan.role(*id) != Role::Exported)
        {
            for (parameter, references) in resource.parameters.iter() {
                let reason = match parameter.as_str() {
                    "require" => Reason::Require,
                    "subscribe" => Reason::Subscribe,
                    "before" => Reason::Before,
                    "notify" => Reason::Notify,
                    _ => continue,
                };
                let refreshes = matches!(reason, Reason::Subscribe | Reason::Notify);
                for reference in references.strings() {
                    match split_reference(reference).and_then(|(type_name, title)| plan.find(type_name, title)) {
                        Some(other) if matches!(reason, Reason::Before | Reason::Notify) => {
                            self.relate(id, other, reason, refreshes)
                        }
                        Some(other) => self.relate(other, id, reason, refreshes),
                        None => failures.push(Failure::new(
                            FailureKind::DanglingReference { parameter: parameter.clone() },
                            id,
                            format!("`{parameter}` names {reference}, which is not in the catalog"),
                        )),
                    }
                }
            }
        }
    }

    /// A direct link between two resources, either way, cancels an automatic one.
    fn add_automatic(&mut self, plan: &Plan) {
        let pair = |one: usize, other: usize| (one.min(other), one.max(other));
        let mut linked: FxHashSet<_> =
            self.links.iter().map(|link| pair(link.from.resource(), link.to.resource())).collect();
        for relation in automatic::relations(plan) {
            if linked.insert(pair(relation.earlier, relation.later)) {
                self.relate(relation.earlier, relation.later, Reason::Automatic(relation.cause), relation.refreshes);
            }
        }
    }

    fn add_containment(&mut self, plan: &Plan) {
        let count = self.is_container.len();
        let mut is_empty = self.is_container.clone();
        for edge in plan.catalog.edges.iter().filter(|edge| edge.source < count && edge.target < count) {
            let (container, content) = (edge.source, edge.target);
            if self.is_container[container] && plan.role(content) != Role::Exported {
                is_empty[container] = false;
                let link = |from, to, reason| Link { from, to, reason, refreshes: true };
                self.links.push(link(self.start(container), self.start(content), Reason::Enters));
                self.links.push(link(self.end(content), self.end(container), Reason::Leaves));
            }
        }
        for id in (0..count).filter(|id| is_empty[*id]) {
            self.links.push(Link { from: self.start(id), to: self.end(id), reason: Reason::Empty, refreshes: false });
        }
    }

    /// A counting sort, which keeps each vertex's links in the order of their declaration.
    fn group_links(&mut self) {
        self.offsets = vec![0; self.capacity() + 1];
        for link in &self.links {
            self.offsets[link.from.index()] += 1;
        }
        for index in 1..self.offsets.len() {
            self.offsets[index] += self.offsets[index - 1];
        }
        for link in self.links.clone().into_iter().rev() {
            let slot = &mut self.offsets[link.from.index()];
            *slot -= 1;
            self.links[*slot] = link;
        }
    }
}
