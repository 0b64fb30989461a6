//! Dependencies and refreshes that are gained or lost between resources that both sides manage.
//!
//! Only what a graph implies counts, however it is written: from either end, through containers, or automatically.

use crate::compare::Sides;
use crate::effects::effect;
use crate::pairing::Bond;
use crate::{Effect, EffectKind};
use bunraku_catalog::{Data, Resource, split_reference};
use bunraku_plan::{FailureKind, Plan, Reaction, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) const RELATIONSHIPS: [&str; 5] = ["before", "notify", "require", "stage", "subscribe"];

/// Reachability is worked out for this many resources at a time, so that memory stays linear.
const BATCH: usize = 64 * WORDS;
const WORDS: usize = 8;
type Set = [u64; WORDS];

/// The most resources that one effect names at its other end.
const MAX_NAMED: usize = 20;

#[derive(Default)]
pub(crate) struct Relations {
    pub effects: Vec<Effect>,
    /// The new positions of the resources at either end of an effect, and of their containers.
    involved: FxHashSet<usize>,
    is_known: bool,
}

impl Relations {
    /// From here on, any other set of references counts as a change.
    pub fn trust_nothing(&mut self) {
        self.is_known = false;
    }

    /// Whether the edit of this resource's relationships matters, or may.
    pub fn involves(&self, sides: &Sides, old_id: usize, new_id: usize) -> bool {
        let (before, after) = (references(sides.old.resource(old_id)), references(sides.new.resource(new_id)));
        let is_container = |plan: &Plan, reference: &str| {
            let id = split_reference(reference).and_then(|(type_name, title)| plan.find(type_name, title));
            id.is_some_and(|id| plan.role(id) == Role::Container)
        };
        let needs_edges = |(_, reference): &(&str, &str)| {
            sides.new.role(new_id) == Role::Container
                || is_container(sides.old, reference)
                || is_container(sides.new, reference)
        };
        let lacks_edges = sides.new.catalog().edges.is_empty();
        let is_doubtful = |edit| !self.is_known || (lacks_edges && needs_edges(edit));
        self.involved.contains(&new_id) || before.symmetric_difference(&after).any(is_doubtful)
    }
}

fn references(resource: &Resource) -> BTreeSet<(&str, &str)> {
    let of = |name| resource.get(name).into_iter().flat_map(Data::strings).map(move |reference| (name, reference));
    RELATIONSHIPS.into_iter().flat_map(of).collect()
}

pub(crate) fn is_acyclic(plan: &Plan) -> bool {
    !plan.failures().iter().any(|failure| matches!(failure.kind, FailureKind::Cycle(_)))
}

/// The old and new position of each thing that both sides manage.
pub(crate) fn common(sides: &Sides) -> Vec<[usize; 2]> {
    let pair = |(id, resource)| match sides.pairing.olds[id] {
        Some((old_id, Bond::Title | Bond::Identity)) if sides.old.role(old_id) == Role::Managed => {
            (!sides.hiding.covers(&[sides.old.resource(old_id), resource])).then_some([old_id, id])
        }
        _ => None,
    };
    sides.new.managed().filter_map(pair).collect()
}

pub(crate) fn compare(sides: &Sides) -> Relations {
    let plans = [sides.old, sides.new];
    let [old_lacks_edges, new_lacks_edges] = plans.map(|plan| plan.catalog().edges.is_empty());
    if old_lacks_edges != new_lacks_edges || !plans.into_iter().all(is_acyclic) {
        return Relations::default();
    }
    let mut relations = Relations { is_known: true, ..Relations::default() };
    let common = common(sides);
    let kinds = [
        [EffectKind::RefreshLost, EffectKind::DependencyLost],
        [EffectKind::RefreshGained, EffectKind::DependencyGained],
    ];
    for (side, [refresh, dependency]) in kinds.into_iter().enumerate().filter(|(side, _)| has_own_links(sides, *side)) {
        let refreshes = own_pairs(plans, side, &common, true);
        let mut dependencies = own_pairs(plans, side, &common, false);
        for (target, sources) in &refreshes {
            dependencies.entry(*target).and_modify(|own| own.retain(|source| sources.binary_search(source).is_err()));
        }
        relations.tell(sides.new, &common, refresh, refreshes);
        relations.tell(sides.new, &common, dependency, dependencies);
    }
    relations
}

/// Whether this side has a link that the other lacks, leaving aside the resources that it alone manages.
fn has_own_links(sides: &Sides, side: usize) -> bool {
    let (own, other) = if side == 0 { (sides.old, sides.new) } else { (sides.new, sides.old) };
    let counterparts = if side == 0 { &sides.pairing.news } else { &sides.pairing.olds };
    let is_alone =
        |id: usize| own.role(id) == Role::Managed && counterparts[id].is_none_or(|(_, bond)| bond == Bond::Likeness);
    let counterpart = |vertex: bunraku_plan::Vertex| {
        let (id, _) = counterparts[vertex.resource()]?;
        Some(if vertex.is_end() { other.graph().end(id) } else { other.graph().start(id) })
    };
    own.graph().vertices().filter(|vertex| !is_alone(vertex.resource())).any(|vertex| {
        let links = own.graph().links_from(vertex).iter().filter(|link| !is_alone(link.to.resource()));
        let mut ours = links.map(|link| Some((counterpart(link.to)?, link.refreshes)));
        let theirs = counterpart(vertex).map_or(&[][..], |vertex| other.graph().links_from(vertex));
        let theirs = theirs.iter().map(|link| Some((link.to, link.refreshes)));
        if ours.clone().eq(theirs.clone()) {
            return false;
        }
        let theirs: FxHashSet<_> = theirs.collect();
        ours.any(|link| !theirs.contains(&link))
    })
}

/// For each target, the sources that come right before it on this side, and nowhere before it on the other.
/// Both are positions in `common`.
fn own_pairs(plans: [&Plan; 2], side: usize, common: &[[usize; 2]], refreshes: bool) -> BTreeMap<usize, Vec<usize>> {
    let reacts = |plan: &Plan, id| !matches!(plan.reaction(id), Reaction::Relay | Reaction::Ignore);
    let is_target = |at: &usize| !refreshes || (0..2).all(|side| reacts(plans[side], common[*at][side]));
    let targets: Vec<usize> = (0..common.len()).filter(is_target).collect();
    let flows = [side, 1 - side].map(|which| Flow::new(plans[which], refreshes, which != side));
    let mut pairs = BTreeMap::<usize, Vec<usize>>::new();
    for (number, batch) in common.chunks(BATCH).enumerate() {
        let direct = flows[0].upstream(batch.iter().map(|pair| pair[side]));
        let implied = flows[1].upstream(batch.iter().map(|pair| pair[1 - side]));
        for target in &targets {
            let [own, other] = [side, 1 - side].map(|which| plans[which].graph().start(common[*target][which]).index());
            for (word, (direct, implied)) in direct[own].iter().zip(implied[other]).enumerate() {
                let bits = std::iter::successors(Some(direct & !implied), |bits| Some(bits & bits.wrapping_sub(1)));
                for bits in bits.take_while(|bits| *bits != 0) {
                    pairs.entry(*target).or_default().push(number * BATCH + 64 * word + bits.trailing_zeros() as usize);
                }
            }
        }
    }
    pairs
}

/// How order, or refreshes, pass through one side's graph.
struct Flow<'p> {
    plan: &'p Plan<'p>,
    refreshes: bool,
    /// By resource: whether what arrives at it goes on.
    passes: Vec<bool>,
}

impl<'p> Flow<'p> {
    /// Unless `transitive`, a flow ends at the first resource that it means something to.
    fn new(plan: &'p Plan<'p>, refreshes: bool, transitive: bool) -> Self {
        let passes = |id| match (refreshes, transitive) {
            (true, true) => plan.reaction(id) != Reaction::Ignore,
            (true, false) => plan.reaction(id) == Reaction::Relay,
            (false, _) => transitive || plan.role(id) != Role::Managed,
        };
        Flow { plan, refreshes, passes: (0..plan.catalog().resources.len()).map(passes).collect() }
    }

    /// By vertex: which of these sources reach it.
    fn upstream(&self, sources: impl Iterator<Item = usize>) -> Vec<Set> {
        let graph = self.plan.graph();
        let mut bits = vec![None; self.passes.len()];
        sources.enumerate().for_each(|(bit, id)| bits[id] = Some(bit));
        let mut sets = vec![Set::default(); graph.capacity()];
        for vertex in self.plan.sequence() {
            let mut sent = if self.passes[vertex.resource()] { sets[vertex.index()] } else { Set::default() };
            if let Some(bit) = bits[vertex.resource()] {
                sent[bit / 64] |= 1 << (bit % 64);
            }
            if sent != Set::default() {
                for link in graph.links_from(*vertex).iter().filter(|link| link.refreshes || !self.refreshes) {
                    sets[link.to.index()].iter_mut().zip(sent).for_each(|(word, sent)| *word |= sent);
                }
            }
        }
        sets
    }
}

impl Relations {
    fn tell(&mut self, plan: &Plan, common: &[[usize; 2]], kind: EffectKind, pairs: BTreeMap<usize, Vec<usize>>) {
        let mut by_sources = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for (target, sources) in pairs.into_iter().filter(|(_, sources)| !sources.is_empty()) {
            by_sources.entry(sources).or_default().push(target);
        }
        if by_sources.is_empty() {
            return;
        }
        let sizes = count_contents(plan, common.iter().map(|pair| pair[1]));
        for (sources, targets) in by_sources {
            let [sources, targets] =
                [sources, targets].map(|ends| ends.into_iter().map(|at| common[at][1]).collect::<Vec<_>>());
            self.involved.extend(sources.iter().chain(&targets).flat_map(|id| plan.ancestors(*id).chain([*id])));
            let sources = lift(plan, &sources, &sizes);
            let chain: Vec<String> = sources.iter().take(MAX_NAMED).map(|id| plan.resource(*id).to_string()).collect();
            let remark = (sources.len() > MAX_NAMED).then(|| format!("{} in all", sources.len()));
            // Which service no longer restarts is worth naming.
            let targets = if kind.is_order() { lift(plan, &targets, &sizes) } else { targets.into_iter().collect() };
            let told = |id| Effect { chain: chain.clone(), ..effect(kind, plan.resource(id), remark.as_deref()) };
            self.effects.extend(targets.into_iter().map(told));
        }
    }
}

fn count_contents(plan: &Plan, ids: impl Iterator<Item = usize>) -> FxHashMap<usize, usize> {
    let mut counts = FxHashMap::default();
    ids.flat_map(|id| plan.ancestors(id)).for_each(|container| *counts.entry(container).or_default() += 1);
    counts
}

/// Names a container in place of its contents, where they are all here.
fn lift(plan: &Plan, ids: &[usize], sizes: &FxHashMap<usize, usize>) -> BTreeSet<usize> {
    let present = count_contents(plan, ids.iter().copied());
    let is_whole = |container: &usize| present[container] > 1 && present[container] == sizes[container];
    // Of containers that hold the same, the innermost says most.
    ids.iter()
        .map(|id| {
            plan.ancestors(*id).filter(is_whole).min_by_key(|container| usize::MAX - sizes[container]).unwrap_or(*id)
        })
        .collect()
}
