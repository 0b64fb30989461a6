//! Which old resource each new one is.

use crate::renames;
use bunraku_catalog::Catalog;
use bunraku_plan::{Plan, Role};
use rustc_hash::FxHashMap;
use std::hash::Hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bond {
    /// The same type and title.
    Title,
    /// Another title for the same thing on the host.
    Identity,
    /// Another thing, that evidently takes the old one's place.
    Likeness,
}

pub(crate) struct Pairing {
    /// By new position.
    pub olds: Vec<Option<(usize, Bond)>>,
    /// By old position.
    pub news: Vec<Option<(usize, Bond)>>,
}

/// For each new resource, the old one of its type and title.
pub(crate) fn by_title(old: &Catalog, new: &Catalog) -> Vec<Option<usize>> {
    let olds = old.resources.iter().enumerate();
    let mut positions: FxHashMap<(&str, &str), usize> =
        olds.map(|(id, resource)| ((resource.type_name.as_str(), resource.title.as_str()), id)).collect();
    new.resources
        .iter()
        .map(|resource| positions.remove(&(resource.type_name.as_str(), resource.title.as_str())))
        .collect()
}

impl Pairing {
    pub fn new(old: &Plan, new: &Plan) -> Self {
        let (old_count, new_count) = (old.catalog().resources.len(), new.catalog().resources.len());
        let mut pairing = Pairing { olds: vec![None; new_count], news: vec![None; old_count] };
        for (new_id, old_id) in by_title(old.catalog(), new.catalog()).into_iter().enumerate() {
            old_id.into_iter().for_each(|old_id| pairing.join(old_id, new_id, Bond::Title));
        }
        pairing.join_managed(old, new, |plan, id| {
            let identity = plan.identity(id);
            (identity.type_name.to_owned(), identity.key.into_owned())
        });
        // An exec, or a type whose name is only a label, is what it does.
        pairing.join_managed(old, new, |plan, id| format!("{} {:?}", plan.resource(id).type_name, plan.state(id)));
        renames::pair(old, new, &mut pairing);
        pairing
    }

    pub fn join(&mut self, old: usize, new: usize, bond: Bond) {
        self.olds[new] = Some((old, bond));
        self.news[old] = Some((new, bond));
    }

    pub fn only_old(&self) -> Vec<usize> {
        (0..self.news.len()).filter(|id| self.news[*id].is_none()).collect()
    }

    pub fn only_new(&self) -> Vec<usize> {
        (0..self.olds.len()).filter(|id| self.olds[*id].is_none()).collect()
    }

    fn join_managed<K: Eq + Hash>(&mut self, old: &Plan, new: &Plan, key: impl Fn(&Plan, usize) -> K) {
        let managed = |plan: &Plan, mut ids: Vec<usize>| {
            ids.retain(|id| plan.role(*id) == Role::Managed);
            ids
        };
        let (olds, news) = (managed(old, self.only_old()), managed(new, self.only_new()));
        if olds.is_empty() || news.is_empty() {
            return;
        }
        let mut waiting = FxHashMap::<K, Vec<usize>>::default();
        olds.into_iter().rev().for_each(|id| waiting.entry(key(old, id)).or_default().push(id));
        for new_id in news {
            if let Some(old_id) = waiting.get_mut(&key(new, new_id)).and_then(Vec::pop) {
                self.join(old_id, new_id, Bond::Identity);
            }
        }
    }
}
