//! Joins the findings in which a node's name is that node's own in some places, and ordinary text in others.
//!
//! In `self = a, peers = a b` and `self = b, peers = a b`, only the first name is `<hostname>`. No node can tell that
//! alone. So each finding is cut into the fleet's names and the text between them; findings with the same text between
//! are one if, place by place, they have the same name or each its own.

use super::Sample;
use super::identity::PLACEHOLDERS;
use bunraku_diff::Texts;
use bunraku_world::Digest;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// The names and addresses of all nodes that have findings.
struct Names<'f> {
    all: FxHashSet<&'f str>,
    /// The first letters and digits of each.
    starts: FxHashSet<&'f str>,
    longest: usize,
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default()
}

impl<'f> Names<'f> {
    fn new(all: FxHashSet<&'f str>) -> Self {
        let longest = all.iter().map(|name| name.len()).max().unwrap_or(0);
        Names { starts: all.iter().map(|name| first_word(name)).collect(), all, longest }
    }

    /// The longest name, or the placeholder, that a text starts with.
    fn at_start_of(&self, text: &str) -> Option<&'f str> {
        if text.starts_with('<') {
            return PLACEHOLDERS.into_iter().find(|placeholder| text.starts_with(placeholder));
        }
        if !self.starts.contains(first_word(text)) {
            return None;
        }
        let ends = (1..=self.longest.min(text.len())).rev().filter_map(|end| text.split_at_checked(end));
        let mut whole = ends.filter(|(_, rest)| !rest.starts_with(char::is_alphanumeric));
        whole.find_map(|(name, _)| self.all.get(name).copied())
    }

    fn find(&self, text: &str) -> Vec<(Range<usize>, &'f str)> {
        let (mut found, mut done, mut is_in_word) = (Vec::new(), 0, false);
        for (start, letter) in text.char_indices() {
            if let Some(name) = (start >= done && !is_in_word).then(|| self.at_start_of(&text[start..])).flatten() {
                done = start + name.len();
                found.push((start..done, name));
            }
            is_in_word = letter.is_alphanumeric();
        }
        found
    }

    /// Puts what `fill` gives in place of each name.
    fn replace<'w>(&self, text: &str, mut fill: impl FnMut(&'f str) -> &'w str) -> String {
        let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
        for (place, name) in self.find(text) {
            replaced.extend([&text[done..place.start], fill(name)]);
            done = place.end;
        }
        replaced + &text[done..]
    }
}

/// A place in a finding where a name stands.
#[derive(Clone, Copy)]
struct Slot<'f> {
    name: &'f str,
    /// The placeholder, if the name is their own on all of the finding's nodes.
    own: Option<&'static str>,
}

struct Cut<'f> {
    sample: Sample,
    slots: Vec<Slot<'f>>,
}

impl<'f> Cut<'f> {
    /// Also gives the digest of the text between the names.
    fn new(mut sample: Sample, names: &Names<'f>) -> (Digest, Self) {
        if sample.varies() {
            sample.identity.generalise(&mut sample.item);
        }
        let own = |name: &str| {
            let everyones = sample.identity.placeholder(name);
            let everyones =
                everyones.filter(|_| sample.nodes.iter().all(|(node, _)| node.placeholder(name) == everyones));
            everyones.or(PLACEHOLDERS.into_iter().find(|placeholder| *placeholder == name))
        };
        let (mut frame, mut slots) = (sample.item.essence(), Vec::new());
        frame.each_text(&mut |text| {
            *text = names.replace(text, |name| {
                slots.push(Slot { name, own: own(name) });
                "\0"
            });
        });
        (frame.digest(), Cut { sample, slots })
    }

    /// What both have in each place.
    fn pattern_with(&self, other: &Cut<'f>) -> Option<Vec<&'f str>> {
        let shared = |(ours, theirs): (&Slot<'f>, &Slot<'f>)| match ours.name == theirs.name {
            true => Some(ours.name),
            false => ours.own.filter(|_| ours.own == theirs.own),
        };
        self.slots.iter().zip(&other.slots).map(shared).collect()
    }

    fn fits(&self, pattern: &[&str]) -> bool {
        self.slots.iter().zip(pattern).all(|(slot, wanted)| slot.name == *wanted || slot.own == Some(wanted))
    }

    /// Writes the pattern's placeholders into the finding. In its context, any of the node's own names gets one.
    fn adopt(&mut self, pattern: &[&str], names: &Names) {
        let (mut rewritten, mut wanted) = (FxHashMap::default(), pattern.iter());
        self.sample.item.essence().each_text(&mut |text| {
            rewritten.insert(text.clone(), names.replace(text, |_| wanted.next().copied().unwrap_or_default()));
        });
        let varies = pattern.iter().any(|name| PLACEHOLDERS.contains(name));
        self.sample.item.each_text(&mut |text| match rewritten.get(text) {
            Some(general) => text.clone_from(general),
            None if varies => self.sample.identity.generalise(text),
            None => {}
        });
    }
}

/// Takes the samples in the order of their first nodes. Each that it returns has its placeholders.
pub(super) fn join(samples: Vec<Sample>) -> Vec<Sample> {
    let nodes: FxHashMap<&str, _> =
        samples.iter().flat_map(|sample| &sample.nodes).map(|(node, _)| (node.host.as_str(), node)).collect();
    if nodes.len() < 2 {
        return samples;
    }
    let words: Vec<String> = nodes.values().flat_map(|node| &node.words).map(|(word, _)| word.clone()).collect();
    let names = Names::new(words.iter().map(String::as_str).collect());
    let mut alike = FxHashMap::<Digest, Vec<Cut>>::default();
    for (frame, cut) in samples.into_iter().map(|sample| Cut::new(sample, &names)) {
        alike.entry(frame).or_default().push(cut);
    }
    let mut joined = Vec::new();
    for mut cuts in alike.into_values() {
        cuts.reverse();
        while let Some(first) = cuts.pop() {
            joined.push(gather(first, &mut cuts, &names));
        }
    }
    joined
}

/// Moves into `first` those of the others that share the pattern which holds for the most nodes.
fn gather<'f>(mut first: Cut<'f>, others: &mut Vec<Cut<'f>>, names: &Names) -> Sample {
    let mut votes = BTreeMap::<Vec<&str>, usize>::new();
    let host = first.sample.identity.host.clone();
    let is_elsewhere = |other: &Cut| other.sample.identity.host != host;
    for (pattern, other) in
        others.iter().filter(|other| is_elsewhere(other)).filter_map(|other| Some((first.pattern_with(other)?, other)))
    {
        *votes.entry(pattern).or_default() += other.sample.nodes.len();
    }
    if let Some((pattern, _)) = votes.into_iter().min_by_key(|(_, nodes)| Reverse(*nodes)) {
        first.adopt(&pattern, names);
        for Cut { sample, .. } in others.extract_if(.., |other| is_elsewhere(other) && other.fits(&pattern)) {
            first.sample.nodes.extend(sample.nodes);
            first.sample.add_causes(sample.causes);
        }
    }
    first.sample
}
