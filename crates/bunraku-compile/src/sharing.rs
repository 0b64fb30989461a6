//! Which allocations may stand for several of Puppet's objects, because they were shared where Puppet copies.

use bunraku_value::Value;
use rustc_hash::{FxHashMap, FxHashSet};

/// Values are only listed as they come, and looked into when a question is asked, which few compiles do.
#[derive(Default)]
pub struct Sharing {
    /// Each with the number of objects that it stands for at least. Holding them keeps their addresses taken.
    shared: Vec<(Value, u8)>,
    counted: usize,
    /// Fetched values in which a part that occurs twice is one object, and how many of them are counted.
    linked: (Vec<Value>, usize),
    objects: FxHashMap<usize, u8>,
}

impl Sharing {
    /// For a value from a store that no code can reach, so that only a second one makes two objects.
    pub fn note_fetched(&mut self, value: &Value) {
        if value.address().is_some() {
            self.shared.push((value.clone(), 1));
        }
    }

    pub fn note_linked(&mut self, value: &Value) {
        self.linked.0.push(value.clone());
    }

    /// For a value whose original the code may still hold. What nothing else holds is as good as copied.
    pub fn note_copied(&mut self, value: &Value) {
        match value.holders() {
            0 => {}
            1 => value.children().for_each(|child| self.note_copied(child)),
            _ => self.shared.push((value.clone(), 2)),
        }
    }

    pub fn len(&self) -> usize {
        self.shared.len()
    }

    /// Whether this very value is the last that was noted, and was noted after the first `known`.
    pub fn is_newest(&self, known: usize, value: &Value) -> bool {
        self.shared[known..].last().is_some_and(|(last, _)| last.address() == value.address())
    }

    pub fn is_one_object(&mut self, value: &Value) -> bool {
        for (value, objects) in &self.shared[self.counted..] {
            count(value, *objects, &mut self.objects);
        }
        self.counted = self.shared.len();
        let (linked, counted) = &mut self.linked;
        for value in &linked[std::mem::replace(counted, linked.len())..] {
            count_each_once(value, &mut FxHashSet::default(), &mut self.objects);
        }
        value.address().and_then(|address| self.objects.get(&address)).is_none_or(|objects| *objects < 2)
    }
}

fn count(value: &Value, objects: u8, counts: &mut FxHashMap<usize, u8>) {
    let Some(address) = value.address() else { return };
    let known = counts.entry(address).or_default();
    // Beyond two nothing more is learnt, of it or of its parts.
    if *known < 2 {
        *known += objects;
        value.children().for_each(|child| count(child, objects, counts));
    }
}

fn count_each_once(value: &Value, seen: &mut FxHashSet<usize>, counts: &mut FxHashMap<usize, u8>) {
    if let Some(address) = value.address().filter(|address| seen.insert(*address)) {
        let known = counts.entry(address).or_default();
        *known = known.saturating_add(1);
        value.children().for_each(|child| count_each_once(child, seen, counts));
    }
}
