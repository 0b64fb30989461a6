//! Applies ignore rules, and counts what they hide.

use crate::pairing::by_title;
use crate::{Effect, IgnoreRule};
use bunraku_catalog::{Catalog, Resource};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) struct Hiding<'r> {
    rules: &'r [IgnoreRule],
    /// A rule's position, and what it hid. Several steps may ask about one resource.
    hidden: RefCell<BTreeSet<(usize, String)>>,
}

impl<'r> Hiding<'r> {
    pub fn new(rules: &'r [IgnoreRule]) -> Self {
        Hiding { rules, hidden: RefCell::default() }
    }

    /// The new catalog with its ignored parameters as they were, so that their effects are hidden with them.
    /// `None` when there are none.
    pub fn revert(&self, old: &Catalog, new: &Catalog) -> Option<Catalog> {
        if self.rules.is_empty() {
            return None;
        }
        let mut reverted = None;
        for (id, old_id) in by_title(old, new).into_iter().enumerate() {
            let Some((before, after)) = old_id.map(|old_id| (&old.resources[old_id], &new.resources[id])) else {
                continue;
            };
            for name in before.parameters.keys().chain(after.parameters.keys()) {
                let value = before.parameters.get(name);
                if value == after.parameters.get(name) || !self.hides(&[before, after], Some(name)) {
                    continue;
                }
                let parameters = &mut reverted.get_or_insert_with(|| new.clone()).resources[id].parameters;
                match value {
                    Some(value) => parameters.insert(name.clone(), value.clone()),
                    None => drop(parameters.remove(name)),
                }
            }
        }
        reverted
    }

    /// Whether a change to that parameter, or to the whole resource, is ignored. If so, it is counted.
    /// A rule must fit each of the resource's forms, or a new tag or title could hide the change that brings it.
    pub fn hides(&self, forms: &[&Resource], parameter: Option<&str>) -> bool {
        let name = || forms.last().map(|resource| resource.to_string()).unwrap_or_default();
        self.count(|rule| forms.iter().all(|resource| rule.hides(resource, parameter)), name)
    }

    /// Whether the whole resource is ignored, changed or not.
    pub fn covers(&self, forms: &[&Resource]) -> bool {
        self.rules.iter().any(|rule| forms.iter().all(|resource| rule.hides(resource, None)))
    }

    pub fn hides_effect(&self, effect: &Effect) -> bool {
        effect.kind.is_order() && self.count(IgnoreRule::hides_order, || format!("{effect:?}"))
    }

    fn count(&self, applies: impl Fn(&IgnoreRule) -> bool, what: impl FnOnce() -> String) -> bool {
        self.rules.iter().position(applies).map(|rule| self.hidden.borrow_mut().insert((rule, what()))).is_some()
    }

    pub fn counts(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for (rule, _) in self.hidden.borrow().iter() {
            *counts.entry(self.rules[*rule].to_string()).or_default() += 1;
        }
        counts
    }
}
