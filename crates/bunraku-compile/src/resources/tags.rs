//! Tags. A resource has dozens, nearly all from its containers, so they are numbered.

use crate::IndexMap;
use bunraku_catalog::{TagTable, Tags};
use bunraku_value::text::{concat, lowercase};
use bunraku_value::{EcoString, Result, Value, bail};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const USUAL_TAG_COUNT: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(u32);

impl Tag {
    fn bit(self) -> u128 {
        1 << (self.0 % u128::BITS)
    }
}

#[derive(Clone, Default)]
pub struct TagSet {
    tags: Vec<Tag>,
    /// Tells of most tags that they are absent, without a look at the list.
    bits: u128,
}

impl TagSet {
    pub fn len(&self) -> usize {
        self.tags.len()
    }

    pub fn contains(&self, tag: Tag) -> bool {
        self.bits & tag.bit() != 0 && self.tags.contains(&tag)
    }

    pub fn merge(&mut self, other: &TagSet) {
        let own = self.len();
        for tag in &other.tags {
            if self.bits & tag.bit() == 0 || !self.tags[..own].contains(tag) {
                self.tags.push(*tag);
            }
        }
        self.bits |= other.bits;
    }

    pub fn into_catalog(self, table: &Arc<TagTable>) -> Tags {
        Tags::numbered(table, self.tags.into_iter().map(|tag| tag.0).collect())
    }

    /// Adds those that follow the first `known` of another set.
    pub fn add_newest(&mut self, other: &TagSet, known: usize) {
        other.tags[known..].iter().for_each(|tag| self.insert(*tag));
    }

    fn insert(&mut self, tag: Tag) {
        if !self.contains(tag) {
            self.tags.push(tag);
            self.bits |= tag.bit();
        }
    }
}

#[derive(Default)]
pub struct TagNames {
    /// Every tag's name, with the tags that its `::` segments add.
    segments: IndexMap<EcoString, Vec<Tag>>,
    by_type: FxHashMap<EcoString, TagSet>,
}

impl TagNames {
    pub fn find(&self, name: &str) -> Option<Tag> {
        self.segments.get_index_of(name).map(|index| Tag(index as u32))
    }

    pub fn names(&self, set: &TagSet) -> Vec<EcoString> {
        set.tags.iter().filter_map(|tag| Some(self.segments.get_index(tag.0 as usize)?.0.clone())).collect()
    }

    pub fn table(&self) -> Arc<TagTable> {
        TagTable::new(self.segments.keys().map(EcoString::as_str))
    }

    /// The tags that every resource of a type has, in a set with room for its containers'.
    pub fn of_type(&mut self, type_name: &EcoString) -> Result<TagSet> {
        let mut set = TagSet { tags: Vec::with_capacity(USUAL_TAG_COUNT), bits: 0 };
        match self.by_type.get(type_name) {
            Some(known) => set.merge(known),
            None => {
                self.add(&mut set, type_name)?;
                self.by_type.insert(type_name.clone(), set.clone());
            }
        }
        Ok(set)
    }

    /// The `tag` metaparameter, in which a lone reference counts for nothing.
    pub fn add_parameter(&mut self, set: &mut TagSet, value: &Value) -> Result<()> {
        if matches!(value, Value::Reference(_)) { Ok(()) } else { self.add_value(set, value) }
    }

    /// Adds each of the tags in a value, at any depth.
    pub fn add_value(&mut self, set: &mut TagSet, value: &Value) -> Result<()> {
        match value {
            Value::Undef => Ok(()),
            Value::Array(items) => items.iter().try_for_each(|item| self.add_value(set, item)),
            Value::Hash(entries) => {
                entries.iter().flat_map(|(key, item)| [key, item]).try_for_each(|part| self.add_value(set, part))
            }
            Value::Str(name) => self.add(set, name),
            other => self.add(set, &other.to_string()),
        }
    }

    pub fn add(&mut self, set: &mut TagSet, name: &str) -> Result<()> {
        if !self.add_if_valid(set, name) {
            bail!("Invalid tag '{}'", name.to_lowercase());
        }
        Ok(())
    }

    pub fn add_if_valid(&mut self, set: &mut TagSet, name: &str) -> bool {
        let is_plain =
            |byte: u8| byte.is_ascii_lowercase() | byte.is_ascii_digit() | matches!(byte, b'_' | b':' | b'.' | b'-');
        let tag = match name.as_bytes() {
            [] | [b':' | b'.' | b'-' | b'/', ..] => return false,
            bytes if bytes.iter().fold(true, |all, byte| all & is_plain(*byte)) => self.number(name),
            _ if is_valid(name) => self.number(&lowercase(&concat([name]))),
            _ => return false,
        };
        set.insert(tag);
        self.segments[tag.0 as usize].iter().for_each(|segment| set.insert(*segment));
        true
    }

    fn number(&mut self, name: &str) -> Tag {
        self.find(name).unwrap_or_else(|| {
            let mut segments: Vec<&str> =
                if name.contains(':') && name.contains("::") { name.split("::").collect() } else { Vec::new() };
            while segments.pop_if(|last| last.is_empty()).is_some() {}
            let segments = segments.into_iter().map(|segment| self.number(segment)).collect();
            Tag(self.segments.insert_full(concat([name]), segments).0 as u32)
        })
    }
}

fn is_valid(name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let name = name.strip_suffix('\n').unwrap_or(name);
    name.starts_with(is_word) && name.chars().all(|letter| is_word(letter) || matches!(letter, ':' | '.' | '-'))
}
