//! Keeps one copy of each distinct finding, and joins findings that hold for the same nodes into groups.

mod identity;
mod patterns;

use crate::model::{Findings, Group, Hazard, NodeReport};
use bunraku_diff::{Cause, Change, Detail, Edit, Effect, Entry, Note, Reach, Sign, Texts};
use bunraku_world::Digest;
pub(crate) use identity::Identity;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Causes differ between nodes, as each has its own Hiera files. A group keeps this many of each change's.
const MAX_CAUSES: usize = 8;

#[derive(Clone, Serialize)]
enum Item {
    Note(Note),
    Hazard(Hazard),
    Effect(Effect),
    Change(Change),
    Entry(Entry),
}

impl Texts for Item {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        match self {
            Item::Note(note) => note.each_text(visit),
            Item::Hazard(hazard) => hazard.each_text(visit),
            Item::Effect(effect) => effect.each_text(visit),
            Item::Change(change) => change.each_text(visit),
            Item::Entry(entry) => entry.each_text(visit),
        }
    }
}

impl Item {
    /// Without what may differ between nodes that get the same change: causes, context lines, untouched keys.
    fn essence(&self) -> Item {
        let mut item = self.clone();
        let strip_edit = |edit: &mut Edit| strip_context(&mut edit.detail);
        match &mut item {
            Item::Change(change) => {
                change.causes.clear();
                change.edits.iter_mut().for_each(strip_edit);
            }
            Item::Entry(entry) => {
                entry.content.iter_mut().for_each(strip_context);
                for parameter in entry.parameters.iter_mut().filter(|parameter| !parameter.edits.is_empty()) {
                    (parameter.old, parameter.new) = (None, None);
                    parameter.edits.iter_mut().for_each(strip_edit);
                }
            }
            _ => {}
        }
        item
    }

    fn digest(&self) -> Digest {
        Digest::of(&serde_json::to_vec(self).expect("a finding's keys are strings"))
    }
}

fn strip_context(detail: &mut Detail) {
    if let Detail::Text { hunks } = detail {
        for hunk in hunks {
            hunk.header.clear();
            hunk.lines.retain(|line| line.sign != Sign::Context);
        }
    }
}

/// A node's findings, keyed outside the lock.
pub(crate) struct Keyed {
    identity: Arc<Identity>,
    items: Vec<(Keys, Item)>,
}

#[derive(Clone, Copy)]
struct Keys {
    literal: Digest,
    /// With placeholders for the node's own name and addresses.
    general: Digest,
}

impl Keyed {
    pub fn of(node: NodeReport) -> Self {
        let identity = Arc::new(Identity::new(&node.host, &node.addresses));
        let Findings { notes, hazards, effects, changes, entries } = node.findings;
        let items = (notes.into_iter().map(Item::Note).chain(hazards.into_iter().map(Item::Hazard)))
            .chain(effects.into_iter().map(Item::Effect).chain(changes.into_iter().map(Item::Change)))
            .chain(entries.into_iter().map(Item::Entry));
        let mut seen = FxHashMap::<Digest, Vec<Digest>>::default();
        let keyed = |item: Item| {
            let mut essence = item.essence();
            let literal = essence.digest();
            identity.generalise(&mut essence);
            // A node's findings on two of its addresses stay two.
            let general = essence.digest();
            let earlier = seen.entry(general).or_default();
            if !earlier.contains(&literal) {
                earlier.push(literal);
            }
            let general = match earlier.iter().position(|known| *known == literal) {
                Some(number @ 1..) => Digest::of_parts([&general.0[..], &number.to_le_bytes()]),
                _ => general,
            };
            (Keys { literal, general }, item)
        };
        Keyed { items: items.map(keyed).collect(), identity }
    }
}

/// The finding as it stands on the first of its nodes by name, whichever finished first.
struct Sample {
    item: Item,
    identity: Arc<Identity>,
    position: usize,
    literal: Digest,
    causes: BTreeSet<Cause>,
    /// Each node, with its literal key.
    nodes: Vec<(Arc<Identity>, Digest)>,
}

impl Sample {
    /// Whether the nodes' findings differ by their names or addresses.
    fn varies(&self) -> bool {
        self.nodes.iter().any(|(_, literal)| *literal != self.literal)
    }

    fn joined(self, other: Sample) -> Sample {
        let is_first = (&self.identity.host, self.position) < (&other.identity.host, other.position);
        let (mut first, second) = if is_first { (self, other) } else { (other, self) };
        first.add_causes(second.causes);
        first.nodes.extend(second.nodes);
        first
    }

    fn add_causes(&mut self, causes: impl IntoIterator<Item = Cause>) {
        self.causes.extend(causes);
        while self.causes.len() > MAX_CAUSES {
            self.causes.pop_last();
        }
    }
}

#[derive(Default)]
pub(crate) struct Grouper {
    samples: FxHashMap<Digest, Sample>,
}

impl Grouper {
    pub fn add(&mut self, Keyed { identity, items }: Keyed) {
        for (position, (Keys { literal, general }, item)) in items.into_iter().enumerate() {
            let sample = self.samples.entry(general).or_insert_with(|| Sample {
                item: item.clone(),
                identity: identity.clone(),
                position,
                literal,
                causes: BTreeSet::new(),
                nodes: Vec::new(),
            });
            if let Item::Change(change) = &item {
                sample.add_causes(change.causes.iter().cloned());
            }
            if identity.host < sample.identity.host {
                (sample.item, sample.identity) = (item, identity.clone());
                (sample.position, sample.literal) = (position, literal);
            }
            sample.nodes.push((identity.clone(), literal));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Findings that the mask makes alike become one, as they would have had they come masked.
    pub fn mask(&mut self, mask: &mut dyn FnMut(&mut String)) {
        for (mut general, mut sample) in std::mem::take(&mut self.samples) {
            let mut causes = Vec::from_iter(std::mem::take(&mut sample.causes));
            causes.each_text(mask);
            sample.causes.extend(causes);
            let before = sample.item.essence().digest();
            sample.item.each_text(mask);
            let mut essence = sample.item.essence();
            let literal = essence.digest();
            if literal != before {
                sample.identity.generalise(&mut essence);
                general = essence.digest();
                let alike = sample.nodes.iter_mut().filter(|(_, own)| *own == before || general == literal);
                alike.for_each(|(_, own)| *own = literal);
                sample.literal = literal;
            }
            if let Some(twin) = self.samples.remove(&general) {
                sample = sample.joined(twin);
            }
            self.samples.insert(general, sample);
        }
    }

    /// Where every node gets one resource for each node, the one for itself is no finding of its own.
    fn dissolve_meshes(&mut self) {
        let is_mesh = |sample: &Sample| {
            sample.varies()
                && sample
                    .nodes
                    .iter()
                    .all(|(_, literal)| self.samples.get(literal).is_some_and(|other| !other.varies()))
        };
        let meshes: Vec<Digest> =
            self.samples.iter().filter(|(_, sample)| is_mesh(sample)).map(|(key, _)| *key).collect();
        let strays: Vec<_> =
            meshes.iter().filter_map(|key| self.samples.remove(key)).flat_map(|mesh| mesh.nodes).collect();
        for (identity, literal) in strays {
            self.samples.entry(literal).and_modify(|sample| sample.nodes.push((identity, literal)));
        }
    }

    pub fn finish(mut self) -> Vec<Group> {
        self.dissolve_meshes();
        let mut samples: Vec<Sample> = self.samples.into_values().collect();
        sort(&mut samples);
        let mut by_hosts = BTreeMap::<Vec<String>, Vec<Sample>>::new();
        for sample in patterns::join(samples) {
            let hosts: BTreeSet<&String> = sample.nodes.iter().map(|(identity, _)| &identity.host).collect();
            by_hosts.entry(hosts.into_iter().cloned().collect()).or_default().push(sample);
        }
        let mut groups: Vec<Group> =
            by_hosts.into_iter().map(|(hosts, samples)| Group { hosts, findings: findings(samples) }).collect();
        groups.sort_by_key(|group| (gravity(&group.findings), group.hosts.len()));
        groups
    }
}

fn sort(samples: &mut [Sample]) {
    samples.sort_by(|a, b| (&a.identity.host, a.position).cmp(&(&b.identity.host, b.position)));
}

fn findings(mut samples: Vec<Sample>) -> Findings {
    sort(&mut samples);
    let mut findings = Findings::default();
    for Sample { item, causes, .. } in samples {
        match item {
            Item::Note(note) => findings.notes.push(note),
            Item::Hazard(hazard) => findings.hazards.push(hazard),
            Item::Effect(effect) => findings.effects.push(effect),
            Item::Change(change) => findings.changes.push(Change { causes: causes.into_iter().collect(), ..change }),
            Item::Entry(entry) => findings.entries.push(entry),
        }
    }
    findings
}

/// Lower comes first.
fn gravity(findings: &Findings) -> u8 {
    let failure = findings.notes.iter().map(|note| note.kind).filter(|kind| kind.is_failure()).min();
    let changes_something =
        !findings.effects.is_empty() || findings.changes.iter().any(|change| change.reach < Reach::Catalog);
    match failure {
        Some(kind) => kind as u8,
        None if !findings.hazards.is_empty() => 10,
        None if changes_something => 11,
        None => 12,
    }
}
