//! Which resources a set of changes refreshes, and by what route.

use crate::{Link, Plan, Role, is_absent, known};
use std::collections::VecDeque;

/// What a resource does with a refresh. All but `Ignore` pass it on, whether or not they did anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reaction {
    /// A service restarts, if it is running.
    Restart,
    /// A command runs, if its guards allow.
    Run,
    Reinstall,
    Remount,
    /// A module's type does whatever its `refresh` does.
    Custom,
    /// Nothing on the host: a container, an anchor, a package, a stopped service.
    Relay,
    /// The type has no `refresh`, or the resource is `noop`.
    Ignore,
    /// A module's type that we know nothing about. Taken to pass the refresh on.
    Unknown,
}

impl Reaction {
    /// Whether something happens on the host, for certain.
    pub fn acts(self) -> bool {
        !matches!(self, Reaction::Relay | Reaction::Ignore | Reaction::Unknown)
    }
}

pub struct Refreshes {
    /// For each vertex, the last link of a shortest route from a changed resource.
    reached_by: Vec<Option<Link>>,
    is_origin: Vec<bool>,
}

impl Refreshes {
    /// Whether a refresh arrives at the resource, or at the start of the container, and is not ignored.
    pub fn reaches(&self, id: usize) -> bool {
        self.reached_by[2 * id].is_some()
    }

    /// The resources that `reaches` holds for, in the catalog's order.
    pub fn reached(&self) -> impl Iterator<Item = usize> {
        (0..self.is_origin.len()).filter(|id| self.reaches(*id))
    }

    /// A shortest route from a changed resource to this one; empty if there is none.
    pub fn chain(&self, id: usize) -> Vec<Link> {
        let earlier =
            |link: &Link| self.reached_by[link.from.index()].filter(|_| !self.is_origin[link.from.resource()]);
        let mut links: Vec<Link> = std::iter::successors(self.reached_by[2 * id], earlier).collect();
        links.reverse();
        links
    }
}

impl Plan<'_> {
    pub fn reaction(&self, id: usize) -> Reaction {
        let resource = self.resource(id);
        let ensure = || resource.get("ensure").and_then(|ensure| ensure.scalar_text()).unwrap_or_default();
        match (self.role(id), resource.type_name.as_str()) {
            (Role::Container, _) => Reaction::Relay,
            (Role::Fragment | Role::Exported, _) => Reaction::Ignore,
            _ if self.is_noop(id) => Reaction::Ignore,
            (Role::Marker, _) => Reaction::Relay,
            (_, "Service") if matches!(&*ensure(), "stopped" | "false") => Reaction::Relay,
            (_, "Service") => Reaction::Restart,
            (_, "Exec" | "Postgresql_psql") => Reaction::Run,
            (_, "Package") if resource.flag("reinstall_on_refresh") != Some(true) => Reaction::Relay,
            (_, "Package") if is_absent(resource) => Reaction::Relay,
            (_, "Package") => Reaction::Reinstall,
            (_, "Mount") if matches!(&*ensure(), "absent" | "unmounted") => Reaction::Relay,
            (_, "Mount") => Reaction::Remount,
            (_, "Ini_setting") if resource.flag("refreshonly") == Some(true) => Reaction::Custom,
            (_, "Ini_setting") => Reaction::Relay,
            (_, type_name) => match self.schema(id).and_then(|schema| schema.refreshable) {
                Some(true) => Reaction::Custom,
                Some(false) => Reaction::Ignore,
                None if known::ignores_refresh(type_name) => Reaction::Ignore,
                None => Reaction::Unknown,
            },
        }
    }

    /// The compiler has already copied a container's `noop` to its contents.
    pub fn is_noop(&self, id: usize) -> bool {
        self.resource(id).flag("noop") == Some(true)
    }

    /// What is refreshed when the agent changes these resources. Those that are not managed, or are `noop`, send
    /// nothing. A changed resource is itself reached only when another one refreshes it.
    pub fn refreshes(&self, changed: impl IntoIterator<Item = usize>) -> Refreshes {
        let graph = self.graph();
        let mut refreshes =
            Refreshes { reached_by: vec![None; graph.capacity()], is_origin: vec![false; self.roles.len()] };
        let mut queue = VecDeque::new();
        for id in changed.into_iter().filter(|id| self.role(*id) == Role::Managed && !self.is_noop(*id)) {
            // A concat file writes through the `File` of its path, when one is declared.
            let written_through = self.assembly(id).and_then(|assembly| assembly.declared_file);
            for origin in [id].into_iter().chain(written_through) {
                if !std::mem::replace(&mut refreshes.is_origin[origin], true) {
                    queue.push_back(graph.start(origin));
                }
            }
        }
        while let Some(vertex) = queue.pop_front() {
            for link in graph.links_from(vertex).iter().filter(|link| link.refreshes) {
                let target = link.to.resource();
                if refreshes.reached_by[link.to.index()].is_none() && self.reaction(target) != Reaction::Ignore {
                    refreshes.reached_by[link.to.index()] = Some(*link);
                    if !refreshes.is_origin[target] {
                        queue.push_back(link.to);
                    }
                }
            }
        }
        refreshes
    }
}
