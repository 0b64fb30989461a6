//! What the agent is told to bring about, in one spelling.

mod builtin;

use crate::{Fetched, Plan, Role, known};
use bunraku_catalog::{Data, is_metaparameter};
use std::borrow::Cow;
use std::collections::BTreeMap;

pub use builtin::is_absent;
pub(crate) use builtin::{is_ensure_keyword, link_target};

/// A resource's effective attributes, by name. Where we know a type, values that the agent treats alike are equal
/// here, and defaults and attributes without effect are left out. Where we do not, values stay as written.
/// Relationships, tags and aliases are not state. Values may be secrets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State<'s>(BTreeMap<&'s str, Value<'s>>);

#[derive(Clone, Debug, PartialEq)]
struct Value<'s>(Cow<'s, Data>);

impl Eq for Value<'_> {}

impl<'s> State<'s> {
    pub fn get(&self, attribute: &str) -> Option<&Data> {
        self.0.get(attribute).map(|value| &*value.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'s str, &Data)> {
        self.0.iter().map(|(attribute, value)| (*attribute, &*value.0))
    }

    fn text(&self, attribute: &str) -> Option<&str> {
        self.get(attribute)?.as_str()
    }

    fn set(&mut self, attribute: &'s str, value: impl Into<Data>) {
        self.0.insert(attribute, Value(Cow::Owned(value.into())));
    }

    fn remove(&mut self, attributes: &[&str]) {
        self.0.retain(|attribute, _| !attributes.contains(attribute));
    }

    /// Replaces each of these attributes for which `respell` has a better spelling.
    fn respell(&mut self, attributes: &[&str], respell: impl Fn(&Data) -> Option<Data>) {
        for attribute in attributes {
            if let Some(value) = self.0.get_mut(*attribute)
                && let Some(respelt) = respell(&value.0)
            {
                value.0 = Cow::Owned(respelt);
            }
        }
    }

    fn remove_default(&mut self, attribute: &str, default: impl Into<Data>) {
        if self.get(attribute).is_some_and(|value| *value == default.into()) {
            self.0.remove(attribute);
        }
    }
}

impl Plan<'_> {
    /// Empty for containers, markers and fragments. A concat file's is that of the `File` that it generates.
    /// Computed on each call: compare with `differences`, which rarely needs it.
    pub fn state(&self, id: usize) -> State<'_> {
        let mut state = State::default();
        if !matches!(self.role(id), Role::Managed | Role::Exported) {
            return state;
        }
        let resource = self.resource(id);
        let namevar = self.namevar(id);
        for (attribute, value) in resource.parameters.iter().filter(|(attribute, value)| is_state(attribute, value)) {
            state.0.insert(if attribute == "name" { namevar } else { attribute }, Value(Cow::Borrowed(value)));
        }
        if state.get(namevar).is_none() {
            state.set(namevar, resource.title.clone());
        }
        if known::name_is_label(&resource.type_name) {
            state.remove(&["name"]);
        }
        if let Some(assembly) = self.assembly(id) {
            state.0.insert("content", Value(Cow::Borrowed(&assembly.content)));
            // A declared `File` gets the content whatever the concat's own `ensure`.
            if assembly.declared_file.is_some() {
                state.remove(&["ensure"]);
            }
            builtin::concat_as_file(&mut state);
        }
        builtin::normalise(resource, &mut state);
        state
    }

    /// The attributes in which the states of two resources differ, sorted; empty when the agent would do the same.
    /// `source`, or a concat file's `content`, differs when the files behind it do, whether or not its URL does.
    pub fn differences<'s>(&'s self, id: usize, other: &'s Plan, other_id: usize) -> Vec<&'s str> {
        let (ours, theirs) = (self.resource(id), other.resource(other_id));
        let are_compiled = self.provenance.is_some() && other.provenance.is_some();
        let same_fetched = match (self.fetched(id), other.fetched(other_id)) {
            // The code gains or loses the file.
            (Fetched::Files(_), Fetched::Unknown) | (Fetched::Unknown, Fetched::Files(_)) if are_compiled => {
                Some(false)
            }
            (ours, theirs) => ours.same_content(&theirs),
        };
        let is_written_alike = ours.title == theirs.title
            && ours.type_name == theirs.type_name
            && self.role(id) == other.role(other_id)
            && ours.parameters == theirs.parameters
            && self.assembly(id).map(|ours| &ours.content) == other.assembly(other_id).map(|theirs| &theirs.content);
        if is_written_alike && same_fetched != Some(false) {
            return Vec::new();
        }
        let (mut ours, mut theirs) = (self.state(id), other.state(other_id));
        // Only one side may know the namevar; the name that it stands for is the same.
        if self.namevar(id) != other.namevar(other_id)
            && self.identity(id).type_name == other.identity(other_id).type_name
        {
            for (state, unnamed, named) in [
                (&mut ours, self.namevar(id), other.namevar(other_id)),
                (&mut theirs, other.namevar(other_id), self.namevar(id)),
            ] {
                if unnamed == "name"
                    && let Some(name) = state.0.remove("name")
                {
                    state.0.entry(named).or_insert(name);
                }
            }
        }
        let mut differing: Vec<&str> =
            ours.0.keys().chain(theirs.0.keys()).copied().filter(|name| ours.get(name) != theirs.get(name)).collect();
        let carrier = if self.assembly(id).is_some() { "content" } else { "source" };
        let copies_more_than_bytes = ours.get("source_permissions").is_some() || self.resource(id).type_name != "File";
        let is_vouched_for = || {
            matches!(self.fetched(id), Fetched::Checksums(_))
                || self.unseen_sources(id) == other.unseen_sources(other_id)
        };
        match same_fetched {
            Some(false) if ours.get(carrier).or(theirs.get(carrier)).is_some() => differing.push(carrier),
            Some(true) if !copies_more_than_bytes && is_vouched_for() => differing.retain(|name| *name != "source"),
            _ => {}
        }
        differing.sort_unstable();
        differing.dedup();
        differing
    }
}

fn is_state(attribute: &str, value: &Data) -> bool {
    let affects_run = matches!(attribute, "noop" | "schedule" | "audit" | "loglevel");
    !matches!(value, Data::Null) && (affects_run || !is_metaparameter(attribute))
}
