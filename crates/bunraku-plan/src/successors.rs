//! Which resource of a later catalog each resource becomes, whatever its title.

use crate::{Plan, Role};
use rustc_hash::FxHashMap;
use std::hash::Hash;

impl<'a> Plan<'a> {
    /// By position in this catalog: the resource of `new` that manages the same thing or does the same, or failing
    /// that has the same title or namevar. No two have the same successor.
    pub fn successors(&self, new: &Plan<'a>) -> Vec<Option<usize>> {
        let [olds, news] = [self, new].map(|plan| (0..plan.catalog.resources.len()).collect::<Vec<_>>());
        let mut matching = Matching { old: self, new, successors: vec![None; olds.len()], olds, news };
        let reference = |plan: &Plan<'a>, id| (&plan.resource(id).type_name, &plan.resource(id).title);
        matching.join_by(|plan, id| (reference(plan, id), plan.identity(id)));
        matching.join_by(|plan, id| plan.identity(id));
        matching.join_by(|plan, id| match plan.role(id) {
            Role::Managed => format!("{} {:?}", plan.resource(id).type_name, plan.state(id)),
            _ => format!("{} {:?}", plan.resource(id).type_name, plan.resource(id).parameters),
        });
        matching.join_by(reference);
        matching.join_by(|plan, id| (&plan.resource(id).type_name, plan.name(id)));
        matching.successors
    }
}

struct Matching<'p, 'a> {
    old: &'p Plan<'a>,
    new: &'p Plan<'a>,
    successors: Vec<Option<usize>>,
    /// Those of each side that have no partner yet.
    olds: Vec<usize>,
    news: Vec<usize>,
}

impl<'a> Matching<'_, 'a> {
    fn join_by<K: Eq + Hash>(&mut self, key: impl Fn(&Plan<'a>, usize) -> K) {
        let mut waiting = FxHashMap::<K, Vec<usize>>::default();
        for id in self.olds.iter().rev() {
            waiting.entry(key(self.old, *id)).or_default().push(*id);
        }
        self.news.retain(|id| {
            let partner = waiting.get_mut(&key(self.new, *id)).and_then(Vec::pop);
            partner.inspect(|old_id| self.successors[*old_id] = Some(*id)).is_none()
        });
        self.olds.retain(|id| self.successors[*id].is_none());
    }
}
