//! One scope's variables, in the order in which they were set.
//!
//! A compile fills, reads and empties such a table for each instance of a defined type, so it is as plain as can be.

use bunraku_syntax::Name;
use bunraku_value::Value;

const FREE: u32 = u32::MAX;
const FEWEST_SLOTS: usize = 64;

#[derive(Default)]
pub struct Bindings {
    entries: Vec<(Name, Value)>,
    /// Positions in `entries`, each in the first free slot from its name's own. At least half are free.
    slots: Vec<u32>,
}

impl Bindings {
    #[inline]
    pub fn get(&self, name: Name<&str>) -> Option<&Value> {
        self.seek(name).ok().map(|(_, value)| value)
    }

    /// Gives the name back if it is taken.
    #[inline]
    pub fn add(&mut self, name: Name, value: Value) -> Result<(), Name> {
        if 2 * self.entries.len() == self.slots.len() {
            self.grow();
        }
        let Err(slot) = self.seek(name.borrowed()) else { return Err(name) };
        self.slots[slot] = self.entries.len() as u32;
        self.entries.push((name, value));
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Value)> {
        self.entries.iter().map(|(name, value)| (name, value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.slots.truncate(FEWEST_SLOTS);
        self.slots.fill(FREE);
    }

    /// The entry, or else the slot that it would take.
    #[inline(always)]
    fn seek(&self, name: Name<&str>) -> Result<&(Name, Value), usize> {
        let mut slot = name.scattered() as usize;
        loop {
            slot &= self.slots.len().wrapping_sub(1);
            match self.slots.get(slot).and_then(|position| self.entries.get(*position as usize)) {
                Some(entry) if entry.0 == name => return Ok(entry),
                Some(_) => slot += 1,
                None => return Err(slot),
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.slots = vec![FREE; FEWEST_SLOTS.max(4 * self.slots.len())];
        self.entries.reserve(FEWEST_SLOTS / 4);
        for (position, (name, _)) in self.entries.iter().enumerate() {
            if let Err(slot) = self.seek(name.borrowed()) {
                self.slots[slot] = position as u32;
            }
        }
    }
}
