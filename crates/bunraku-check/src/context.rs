//! What the rules look at.

use crate::editing::{self, Edit};
use crate::{Place, Settings};
use bunraku_catalog::Resource;
use bunraku_plan::Plan;
use std::path::Path;

/// One catalog.
#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub plan: &'s Plan<'s>,
    /// The root of the code, from which served files are read.
    pub root: Option<&'s Path>,
}

pub(crate) struct Context<'s> {
    pub plan: &'s Plan<'s>,
    pub root: Option<&'s Path>,
    /// In a diff, what the host has had so far.
    pub old: Option<&'s Plan<'s>>,
    pub settings: &'s Settings,
    pub edits: Vec<Edit>,
}

impl<'s> Context<'s> {
    pub fn new(side: Side<'s>, old: Option<Side<'s>>, settings: &'s Settings) -> Self {
        let edits = editing::edits(side.plan, settings);
        Context { plan: side.plan, root: side.root, old: old.map(|old| old.plan), settings, edits }
    }

    /// Where a module's define only wraps the resource, the position is that of the user's own declaration.
    pub fn place(&self, id: usize) -> Place {
        let resource = self.plan.resource(id);
        let declared = self.wrapper(id).unwrap_or(resource);
        let file = declared.file.as_ref().map(Into::into);
        let wrapper = self.wrapper(id).map(Resource::to_string).unwrap_or_default();
        Place { resource: resource.to_string(), file, line: declared.line, note: String::new(), wrapper }
    }

    /// At the line of one parameter, where the compile recorded it.
    pub fn place_of(&self, id: usize, parameter: &str) -> Place {
        let position = self.plan.resource(id).parameters.keys().position(|name| name == parameter);
        let line =
            self.plan.provenance().zip(position).and_then(|(known, position)| known.parameter_line(id, position));
        let place = self.place(id);
        Place { line: line.filter(|_| self.wrapper(id).is_none()).or(place.line), ..place }
    }

    fn wrapper(&self, id: usize) -> Option<&Resource> {
        let is_wrapper = |parent: &&Resource| {
            matches!(parent.type_name.as_str(), "Concat" | "Concat::Fragment" | "Openldap::Server::Globalconf")
        };
        self.plan.parent(id).map(|parent| self.plan.resource(parent)).filter(is_wrapper)
    }
}

/// The resources of one type that the agent really applies, in the order of the run.
pub(crate) fn applied<'p>(plan: &Plan<'p>, type_name: &str) -> Vec<(usize, &'p Resource)> {
    let is_wanted = |id: &usize| plan.resource(*id).type_name == type_name && !plan.is_noop(*id);
    let mut ids: Vec<usize> = plan.order().filter(is_wanted).collect();
    // A cycle leaves the order incomplete.
    if plan.sequence().len() < plan.graph().vertices().count() {
        ids = plan.managed().map(|(id, _)| id).filter(is_wanted).collect();
    }
    ids.into_iter().map(|id| (id, plan.resource(id))).collect()
}
