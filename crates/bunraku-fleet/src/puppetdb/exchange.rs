//! Lets a side's nodes see each other. All are compiled against an empty store; what they would store is published;
//! those whose answers have changed are compiled again; and so on, until no answer changes.

use super::{Exported, Offline};
use crate::inventory::{FactOverride, Member};
use crate::schedule::map_in_parallel;
use crate::side::Side;
use crate::text::listed;
use anyhow::{Result, bail, ensure};
use bunraku_catalog::{Map, Resource};
use bunraku_query::{FactTable, Needs, Query, Store, StoredNode, stored_resources};
use bunraku_value::EcoString;
use bunraku_world::Read;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many times answers may change: the longest chain of exports that are made of what was collected.
const MAX_ROUNDS: usize = 10;

/// Exported resources, and those that queries can select. They take about a gigabyte.
const MAX_RESOURCES: usize = 1_000_000;

/// What each node of a side stores and asks, in the order of the members. Empty unless the fleet answers.
#[derive(Default)]
pub struct Exchange(Vec<Participant>);

#[derive(Clone)]
struct Participant {
    stored: StoredNode,
    /// Whether `stored` comes from a catalog of this side. As in PuppetDB, a compile that fails leaves it as it was.
    has_catalog: bool,
    /// Whether its last compile gave no catalog.
    fails: bool,
    /// Whether Puppet might have given one.
    is_unsupported: bool,
    queries: Vec<Read>,
}

struct Rounds<'a, 'run> {
    side: &'a Side<'run>,
    members: &'a [Member],
    before: &'a Exchange,
    jobs: usize,
    progress: &'a (dyn Fn() + Sync),
    nodes: Vec<Participant>,
    needs: Needs,
    understood: FxHashSet<EcoString>,
}

impl Side<'_> {
    /// With [`Exported::Fleet`], compiles the whole fleet until its answers are settled; this comes before any other
    /// compile. A node without a catalog keeps what it stored `before`, on the other side.
    pub fn exchange(
        &self,
        members: &[Member],
        before: &Exchange,
        jobs: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Exchange> {
        let Exported::Fleet(offline) = &self.reception.options.exported else { return Ok(Exchange::default()) };
        let newcomer = |member: &Member| {
            let environment = self.settings().environment.clone();
            let stored = StoredNode { name: member.name.clone(), environment, resources: Arc::default() };
            Participant { stored, has_catalog: false, fails: false, is_unsupported: false, queries: Vec::new() }
        };
        let (nodes, (needs, understood)) = (members.iter().map(newcomer).collect(), Default::default());
        Rounds { side: self, members, before, jobs, progress, nodes, needs, understood }.settle(offline)
    }
}

impl Rounds<'_, '_> {
    fn settle(mut self, offline: &Offline) -> Result<Exchange> {
        let facts = Arc::new(fact_table(self.members.to_vec(), self.side.reception.options.facts.clone()));
        let publish = |nodes: &[Participant]| {
            offline.publish(Store::new(nodes.iter().map(|node| node.stored.clone()).collect(), facts.clone()));
        };
        let everyone: Vec<usize> = (0..self.members.len()).collect();
        let mut outdated = everyone.clone();
        publish(&self.nodes);
        for _ in 0..=MAX_ROUNDS {
            self.gather(&outdated)?;
            if self.learn_needs() {
                self.gather(&everyone)?;
            }
            publish(&self.nodes);
            let is_current = map_in_parallel(&self.nodes, self.jobs, |node| node.would_hear_the_same(self.side));
            outdated = everyone.iter().copied().filter(|position| !is_current[*position]).collect();
            if outdated.is_empty() {
                return Ok(Exchange(self.nodes));
            }
        }
        let names: Vec<_> = outdated.iter().map(|position| self.members[*position].name.as_str()).collect();
        bail!(
            "exported resources do not settle: after {MAX_ROUNDS} rounds, the answers still change for {}. \
             What a node exports or declares must not feed on its own effect",
            listed(&names)
        )
    }

    fn gather(&mut self, positions: &[usize]) -> Result<()> {
        let kept = AtomicUsize::new(0);
        let is_within_limit = || kept.load(Ordering::Relaxed) <= MAX_RESOURCES;
        let gathered = map_in_parallel(positions, self.jobs, |position| {
            let node = is_within_limit().then(|| self.compile(*position))?;
            kept.fetch_add(node.stored.resources.len(), Ordering::Relaxed);
            (self.progress)();
            Some(node)
        });
        ensure!(
            is_within_limit(),
            "the fleet's exports and the resources that its queries select are more than {MAX_RESOURCES}; \
             have each query on resources name a title, a tag or a type"
        );
        for (position, node) in positions.iter().zip(gathered.into_iter().flatten()) {
            self.nodes[*position] = node;
        }
        Ok(())
    }

    fn compile(&self, position: usize) -> Participant {
        let (known, before) = (&self.nodes[position], self.before.0.get(position));
        let outcome = self.side.outcome_by_any_engine(&self.members[position].load()).0;
        let Ok(catalog) = &outcome.catalog else {
            let stored = before.filter(|_| !known.has_catalog).unwrap_or(known).stored.clone();
            let (has_catalog, is_unsupported) = (known.has_catalog, outcome.is_unsupported());
            return Participant { stored, has_catalog, fails: true, is_unsupported, queries: outcome.queries };
        };
        let name = known.stored.name.clone();
        let resources = stored_resources(catalog, &outcome.provenance, |resource| self.needs.cover(&name, resource));
        // Most nodes store the same in each round and on both sides, and one copy is enough.
        let mut copies = [Some(known), before].into_iter().flatten().map(|node| &node.stored.resources);
        let resources: Arc<[Resource]> =
            copies.find(|copy| ***copy == *resources).cloned().unwrap_or_else(|| resources.into());
        let stored = StoredNode { name, environment: catalog.environment.clone(), resources };
        Participant { stored, has_catalog: true, fails: false, is_unsupported: false, queries: outcome.queries }
    }

    /// Tells whether a new query can select resources that were not kept.
    fn learn_needs(&mut self) -> bool {
        let mut has_grown = false;
        for read in self.nodes.iter().flat_map(|node| &node.queries) {
            if self.understood.insert(read.path.clone()) {
                has_grown |= Query::parse(&read.path).is_ok_and(|query| self.needs.add(&query));
            }
        }
        has_grown
    }
}

impl Participant {
    fn would_hear_the_same(&self, side: &Side) -> bool {
        self.queries.iter().all(|read| side.tree.holds(read))
    }
}

impl Exchange {
    /// The nodes that collect or query.
    pub fn askers(&self) -> impl Iterator<Item = &str> {
        self.names(|node| !node.queries.is_empty())
    }

    /// The nodes of which nobody knows what they would store.
    pub fn unsupported(&self) -> impl Iterator<Item = &str> {
        self.names(|node| node.is_unsupported)
    }

    /// The nodes whose part of the answers is missing or outdated, if any node asks anything.
    pub fn without_catalog(&self) -> impl Iterator<Item = &str> {
        let is_asked = self.askers().next().is_some();
        self.names(move |node| is_asked && node.fails)
    }

    /// The nodes that get other answers on `other`.
    pub fn answered_otherwise(&self, other: &Side) -> Vec<&str> {
        self.names(|node| !node.would_hear_the_same(other)).collect()
    }

    fn names(&self, test: impl Fn(&Participant) -> bool) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |node| test(node)).map(|node| node.stored.name.as_str())
    }
}

fn fact_table(members: Vec<Member>, overrides: Vec<FactOverride>) -> FactTable {
    FactTable::new(members.len(), move |position| -> Option<Map> {
        let member = members.get(position)?;
        let mut facts = member.load().facts().ok()?;
        overrides.iter().try_for_each(|fact| fact.apply(&mut facts)).ok()?;
        Some(crate::puppet::plain_map(&facts.with_trusted(&member.name).values))
    })
}
