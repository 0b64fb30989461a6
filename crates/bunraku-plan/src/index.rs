//! The names to which each resource answers.

use crate::{Failure, FailureKind, Plan, Role, path};
use bunraku_catalog::capitalize;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

#[derive(Default)]
pub(crate) struct Index<'a> {
    names_by_type: FxHashMap<&'a str, FxHashMap<Cow<'a, str>, usize>>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(plan: &Plan<'a>, failures: &mut Vec<Failure>) -> Self {
        let mut index = Index::default();
        let resources = plan.catalog.resources.iter().enumerate();
        for (id, resource) in resources.clone() {
            index.add(&resource.type_name, resource.title.as_str().into(), id);
        }
        for (id, resource) in resources.clone() {
            for alias in resource.get("alias").into_iter().flat_map(|aliases| aliases.strings()) {
                index.add(&resource.type_name, alias.into(), id);
            }
            // A package's key includes its provider, so its name alone finds nothing; the compiler has seen to that.
            let name = plan.path(id).unwrap_or_else(|| plan.name(id).into());
            if name == resource.title.as_str() || plan.schema(id).is_some_and(|schema| !schema.isomorphic) {
                continue;
            }
            let holder = index.add(&resource.type_name, name.clone(), id);
            let both_applied = [holder, id].iter().all(|id| plan.role(*id) == Role::Managed);
            if holder != id && resource.type_name == "File" && both_applied && plan.path(holder) == plan.path(id) {
                let message = format!("{} already manages {name}", plan.resource(holder));
                failures.push(Failure::new(FailureKind::Duplicate { other: holder }, id, message));
            }
        }
        for (id, _) in resources.filter(|(_, resource)| resource.type_name == "Concat_file") {
            if let Some(path) = plan.path(id) {
                index.add("File", path, id);
            }
        }
        index
    }

    /// Returns who holds the name, which the first to ask keeps.
    fn add(&mut self, type_name: &'a str, name: Cow<'a, str>, id: usize) -> usize {
        *self.names_by_type.entry(type_name).or_default().entry(name).or_insert(id)
    }

    pub(crate) fn find(&self, type_name: &str, title: &str) -> Option<usize> {
        let (type_name, names) = (self.names_by_type.get_key_value(type_name))
            .or_else(|| self.names_by_type.get_key_value(capitalize(type_name).as_str()))?;
        let respelt = || match *type_name {
            "Class" if title.is_empty() || title.eq_ignore_ascii_case("main") => {
                names.get("main").or(names.get("Main"))
            }
            "Class" => names.get(capitalize(title).as_str()),
            "File" if title.ends_with('/') => names.get(&*path::clean(title)),
            _ => None,
        };
        names.get(title).or_else(respelt).copied()
    }
}
