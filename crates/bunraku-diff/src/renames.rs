//! Finds the new resources that take the place of old ones. This only shapes the summary, never the verdict.

use crate::edits::by_key;
use crate::pairing::{Bond, Pairing};
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, Role};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

/// Siblings of one type that make more pairs than this are told as added and removed.
const MAX_PAIRS: usize = 250_000;

/// Parameters of this many words are evidence enough without a likeness of the titles.
const TELLING_WORDS: usize = 24;

/// The lowest hashes of a long text are a fair sample of it.
const MAX_WORDS: usize = 64;

pub(crate) fn pair(old: &Plan, new: &Plan, pairing: &mut Pairing) {
    pair_by_contents(old, new, pairing);
    pair_within_containers(old, new, pairing);
    pair_moved_files(old, new, pairing);
}

fn pair_within_containers(old: &Plan, new: &Plan, pairing: &mut Pairing) {
    // Each round can pair the contents of the containers that the last one paired.
    let mut tried = FxHashSet::default();
    loop {
        let mut siblings = BTreeMap::<(Option<usize>, &str), [Vec<usize>; 2]>::new();
        for id in pairing.only_old() {
            let parent = old.parent(id).map(|parent| pairing.news[parent].map(|(parent, _)| parent));
            if parent != Some(None) {
                siblings.entry((parent.flatten(), &old.resource(id).type_name)).or_default()[0].push(id);
            }
        }
        for id in pairing.only_new() {
            siblings.entry((new.parent(id), &new.resource(id).type_name)).and_modify(|[_, news]| news.push(id));
        }
        siblings.retain(|key, [olds, news]| (1..=MAX_PAIRS).contains(&(olds.len() * news.len())) && tried.insert(*key));
        if siblings.is_empty() {
            return;
        }
        for ((parent, _), [olds, news]) in siblings {
            let renaming = parent.and_then(|parent| Renaming::around(old, new, pairing, parent));
            pair_siblings((old, &olds), (new, &news), renaming, pairing);
        }
    }
}

/// A file has moved if it keeps its name and its content or source, and no other that comes or goes has both.
fn pair_moved_files(old: &Plan, new: &Plan, pairing: &mut Pairing) {
    let mut alike = FxHashMap::<_, [Vec<usize>; 2]>::default();
    for (side, (plan, ids)) in [(old, pairing.only_old()), (new, pairing.only_new())].into_iter().enumerate() {
        for (id, file) in ids.into_iter().map(|id| (id, plan.resource(id))).filter(|(_, file)| file.type_name == "File")
        {
            if let Some(content) = file.text("content").or(file.text("source")).filter(|text| !text.is_empty()) {
                alike.entry((plan.name(id).rsplit('/').next(), content)).or_default()[side].push(id);
            }
        }
    }
    for [olds, news] in alike.into_values() {
        if let ([old_id], [new_id]) = (olds.as_slice(), news.as_slice()) {
            pairing.join(*old_id, *new_id, Bond::Likeness);
        }
    }
}

/// A container that holds most of what a vanished one of its type held is that one.
fn pair_by_contents(old: &Plan, new: &Plan, pairing: &mut Pairing) {
    let mut shared = BTreeMap::<(usize, usize), usize>::new();
    let (mut old_sizes, mut new_sizes) = (vec![0; pairing.news.len()], vec![0; pairing.olds.len()]);
    (0..old_sizes.len()).filter_map(|id| old.parent(id)).for_each(|parent| old_sizes[parent] += 1);
    for (id, parent) in (0..new_sizes.len()).filter_map(|id| Some((id, new.parent(id)?))) {
        new_sizes[parent] += 1;
        if let Some(old_parent) = pairing.olds[id].and_then(|(old_id, _)| old.parent(old_id))
            && pairing.olds[parent].is_none()
            && old.resource(old_parent).type_name == new.resource(parent).type_name
        {
            *shared.entry((old_parent, parent)).or_default() += 1;
        }
    }
    for ((old_id, new_id), count) in shared {
        let is_most = 2 * count > old_sizes[old_id] && 2 * count >= new_sizes[new_id];
        if is_most && pairing.news[old_id].is_none() && pairing.olds[new_id].is_none() {
            pairing.join(old_id, new_id, Bond::Likeness);
        }
    }
}

fn pair_siblings(old: (&Plan, &[usize]), new: (&Plan, &[usize]), renaming: Option<Renaming>, pairing: &mut Pairing) {
    let profiles = |(plan, ids): (&Plan, &[usize])| ids.iter().map(|id| words(plan.resource(*id))).collect::<Vec<_>>();
    let (old_words, new_words) = (profiles(old), profiles(new));
    let mut candidates = Vec::new();
    for (old_id, old_words) in old.1.iter().zip(&old_words) {
        let old_title = old.0.resource(*old_id).title.as_str();
        let expected = renaming.map(|renaming| old_title.replace(renaming.from, renaming.to));
        for (new_id, new_words) in
            new.1.iter().zip(&new_words).filter(|(id, _)| new.0.role(**id) == old.0.role(*old_id))
        {
            let new_title = new.0.resource(*new_id).title.as_str();
            let (titles, parameters) = (title_likeness(old_title, new_title), word_likeness(old_words, new_words));
            let is_sole = old.1.len() == 1 && new.1.len() == 1 && old.0.role(*old_id) == Role::Container;
            let telling_words = if is_sole || titles >= 40 { TELLING_WORDS / 4 } else { TELLING_WORDS };
            let is_telling = parameters >= 90 && old_words.len() >= telling_words;
            // A class and its subclasses have alike names, and often no parameters to tell them apart.
            let needed = if old.0.resource(*old_id).type_name == "Class" { 80 } else { 60 };
            if expected.as_deref() == Some(new_title) {
                candidates.push((Reverse(1000), *old_id, *new_id));
            } else if is_telling || (titles >= needed && parameters >= 75) {
                candidates.push((Reverse(titles + parameters), *old_id, *new_id));
            }
        }
    }
    candidates.sort_unstable();
    for (_, old_id, new_id) in candidates {
        if pairing.news[old_id].is_none() && pairing.olds[new_id].is_none() {
            pairing.join(old_id, new_id, Bond::Likeness);
        }
    }
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words of the parameters' values, each with its parameter, less those of the title. Hashed and sorted.
fn words(resource: &Resource) -> Vec<u64> {
    fn collect(name: &str, value: &Data, title: &FxHashSet<&str>, into: &mut Vec<u64>) {
        match value {
            Data::Array(items) => items.iter().for_each(|item| collect(name, item, title, into)),
            Data::Map(entries) => entries.iter().for_each(|(key, item)| collect(key, item, title, into)),
            scalar => {
                let text = scalar.scalar_text().unwrap_or_default();
                into.extend(
                    split(&text).filter(|word| !title.contains(word)).map(|word| FxBuildHasher.hash_one((name, word))),
                );
            }
        }
    }
    let title = split(&resource.title).collect();
    let mut words = Vec::new();
    resource.parameters.iter().for_each(|(name, value)| collect(name, value, &title, &mut words));
    words.sort_unstable();
    words.dedup();
    words.truncate(MAX_WORDS);
    words
}

/// In percent.
fn word_likeness(old: &[u64], new: &[u64]) -> usize {
    let shared = old.iter().filter(|word| new.binary_search(word).is_ok()).count();
    (200 * shared).checked_div(old.len() + new.len()).unwrap_or(100)
}

/// In percent, by the common start and end. A shared folder alone is no likeness.
fn title_likeness(old: &str, new: &str) -> usize {
    let of = |old: &str, new: &str| {
        let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
        let shorter = old.len().min(new.len());
        let percent = (200 * shorter.min(start + end)).checked_div(old.len() + new.len()).unwrap_or(0);
        // A title that only gains or loses a part is more alike than one with a part replaced.
        if start + end >= shorter { percent } else { percent.saturating_sub(25) }
    };
    let stem = |title| str::rsplit(title, ['/', ':']).next().unwrap_or(title);
    of(old, new).min(of(stem(old), stem(new)))
}

/// A title that changed, which the values around it are expected to follow.
#[derive(Clone, Copy)]
pub(crate) struct Renaming<'t> {
    pub from: &'t str,
    pub to: &'t str,
}

impl<'t> Renaming<'t> {
    /// That of the outermost renamed one among this new resource and the containers right around it.
    pub fn around(old: &Plan<'t>, new: &Plan<'t>, pairing: &Pairing, id: usize) -> Option<Self> {
        let renamed = std::iter::once(id).chain(new.ancestors(id)).map_while(|id| match pairing.olds[id]? {
            (_, Bond::Title) => None,
            (old_id, _) => Some(Renaming { from: &old.resource(old_id).title, to: &new.resource(id).title }),
        });
        renamed.last().filter(|renaming| !renaming.from.is_empty())
    }

    /// The old value as it would be after nothing but the rename. What the new value kept is kept.
    pub fn apply(self, old: &Data, new: Option<&Data>) -> Data {
        match old {
            _ if Some(old) == new => old.clone(),
            Data::Str(text) => {
                let kept: FxHashSet<&str> = new.into_iter().flat_map(Data::strings).flat_map(str::lines).collect();
                let line = |line: &str| match kept.contains(line.trim_end_matches(['\r', '\n'])) {
                    true => line.to_owned(),
                    false => line.replace(self.from, self.to),
                };
                text.split_inclusive('\n').map(line).collect::<String>().into()
            }
            Data::Array(items) => {
                let kept: FxHashSet<&str> = new.into_iter().flat_map(Data::strings).collect();
                let others = new.and_then(Data::as_array).unwrap_or_default();
                let item = |(at, item): (usize, &Data)| match item.as_str() {
                    Some(text) if kept.contains(text) => item.clone(),
                    _ => self.apply(item, others.get(at)),
                };
                Data::Array(items.iter().enumerate().map(item).collect())
            }
            Data::Map(entries) => {
                let others = by_key(new.and_then(Data::as_map));
                Data::Map(
                    entries
                        .iter()
                        .map(|(key, item)| (key.clone(), self.apply(item, others.get(key.as_str()).copied())))
                        .collect(),
                )
            }
            _ => old.clone(),
        }
    }
}
