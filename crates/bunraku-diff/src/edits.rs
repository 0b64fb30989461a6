//! Where two values differ, by path.

use crate::masking::{Excerpted, Secrets, is_sensitive, whole};
use crate::spelling::{binary, is_text, literal, short_digest};
use crate::{Detail, Edit, lines};
use bunraku_catalog::{Data, Layout, Map};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};
use std::cell::RefCell;

/// A `Map` is searched linearly, and users' hashes can be large.
pub(crate) fn by_key(map: Option<&Map>) -> FxHashMap<&str, &Data> {
    map.into_iter().flat_map(Map::iter).map(|(key, value)| (key.as_str(), value)).collect()
}

/// Whether two values are written alike. PuppetDB keeps no order of keys, so with `any_order` that does not count.
pub(crate) fn same(old: &Data, new: &Data, any_order: bool) -> bool {
    match (old, new) {
        _ if old == new => true,
        (Data::Array(old), Data::Array(new)) if any_order => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| same(old, new, true))
        }
        (Data::Map(old), Data::Map(new)) if any_order => {
            let new = by_key(Some(new));
            old.len() == new.len()
                && old.iter().all(|(key, old)| new.get(key.as_str()).is_some_and(|new| same(old, new, true)))
        }
        _ => false,
    }
}

pub(crate) struct Editor<'s> {
    pub secrets: &'s Secrets,
    pub any_order: bool,
    pub excerpted: RefCell<Vec<Excerpted>>,
}

impl Editor<'_> {
    /// The edits that turn one value of a parameter into the other.
    pub fn edits(&self, name: &str, old: Option<&Data>, new: Option<&Data>, withheld: bool) -> Vec<Edit> {
        let mut edits = Vec::new();
        if withheld {
            edits.push(Edit { path: name.to_owned(), detail: withheld_detail(old, new) });
        } else {
            self.walk(name.to_owned(), old, new, &mut edits);
        }
        edits
    }

    fn walk(&self, path: String, old: Option<&Data>, new: Option<&Data>, edits: &mut Vec<Edit>) {
        match (old, new) {
            (Some(old), Some(new)) if same(old, new, self.any_order) => {}
            (Some(Data::Array(old)), Some(Data::Array(new))) => self.items(&path, old, new, edits),
            (Some(before @ Data::Map(old)), Some(after @ Data::Map(new)))
                if before.rich_type() == after.rich_type() && before.get("__pvalue").is_none() =>
            {
                self.entries(&path, old, new, edits);
            }
            _ => {
                let detail = self.detail(old, new, path == "content");
                edits.push(Edit { path, detail });
            }
        }
    }

    fn entries(&self, path: &str, old: &Map, new: &Map, edits: &mut Vec<Edit>) {
        let known = edits.len();
        let (olds, news) = (by_key(Some(old)), by_key(Some(new)));
        let gone: Vec<_> = old.iter().filter(|(key, _)| !news.contains_key(key.as_str())).collect();
        let come: Vec<_> = new.iter().filter(|(key, _)| !olds.contains_key(key.as_str())).collect();
        let mut renamed = Vec::new();
        if let ([(from, before)], [(to, after)]) = (gone.as_slice(), come.as_slice())
            && before == after
        {
            let [old, new] = [(from, to), (to, from)].map(|(own, other)| {
                let masked = self.secrets.mask_value(&Data::Str((*own).clone()), Some(&Data::Str((*other).clone())));
                Some(format!("key {}", literal(&masked)))
            });
            edits.push(Edit { path: path.to_owned(), detail: Detail::Value { old, new } });
            renamed = vec![from.as_str(), to.as_str()];
        }
        for key in old.keys().chain(new.keys().filter(|key| !olds.contains_key(key.as_str()))).map(|key| key.as_str()) {
            if renamed.contains(&key) {
                continue;
            }
            let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            let quote = if is_word { "" } else { "\"" };
            self.walk(format!("{path}.{quote}{key}{quote}"), olds.get(key).copied(), news.get(key).copied(), edits);
        }
        if edits.len() == known {
            let order = |map: &Map| {
                let keys: Vec<&str> = map.keys().map(|key| key.as_str()).collect();
                Some(format!("keys in the order {}", keys.join(", ")))
            };
            edits.push(Edit { path: path.to_owned(), detail: Detail::Value { old: order(old), new: order(new) } });
        }
    }

    fn items(&self, path: &str, old: &[Data], new: &[Data], edits: &mut Vec<Edit>) {
        let keys = |items: &[Data]| items.iter().map(|item| item.to_json(Layout::Compact)).collect::<Vec<_>>();
        let (mut old_keys, mut new_keys) = (keys(old), keys(new));
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
        old_keys.sort_unstable();
        new_keys.sort_unstable();
        if old_keys == new_keys {
            let (old, new) = (Data::Array(old.to_vec()), Data::Array(new.to_vec()));
            return edits.push(Edit { path: path.to_owned(), detail: self.detail(Some(&old), Some(&new), false) });
        }
        for (tag, old_range, new_range) in operations.iter().map(similar::DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                continue;
            }
            if old_range.len() == new_range.len() {
                for (from, to) in old_range.zip(new_range) {
                    self.walk(format!("{path}[{to}]"), old.get(from), new.get(to), edits);
                }
            } else {
                old_range.for_each(|at| self.walk(format!("{path}[{at}]"), old.get(at), None, edits));
                new_range.for_each(|at| self.walk(format!("{path}[{at}]"), None, new.get(at), edits));
            }
        }
    }

    /// Tells bytes by their size and digest. A node that withholds them has `known_as` among its secrets.
    pub fn binary(&self, bytes: &[u8], known_as: &[u8]) -> String {
        let digest = Some(short_digest(bytes));
        self.excerpted.borrow_mut().push(Excerpted { text: known_as.to_vec(), masked: Vec::new(), digest });
        binary(bytes)
    }

    /// One difference, not looked into further. A file's content is shown by lines even when it has only one.
    pub fn detail(&self, old: Option<&Data>, new: Option<&Data>, is_content: bool) -> Detail {
        if [old, new].into_iter().flatten().any(is_sensitive) {
            return withheld_detail(old, new);
        }
        let bytes = |side: Option<&Data>| side.map_or(Some(Vec::new()), |value| Some(value.as_bytes()?.into_owned()));
        if let Some((before, after)) = bytes(old).zip(bytes(new)).filter(|(before, after)| before != after) {
            let sides = [&before, &after];
            if !sides.iter().all(|side| is_text(side)) {
                if sides.iter().any(|side| self.secrets.contains(side) || self.secrets.occur_in(side)) {
                    return withheld_detail(old, new);
                }
                let [old, new] =
                    [(old, before), (new, after)].map(|(side, bytes)| side.map(|_| self.binary(&bytes, &bytes)));
                return Detail::Value { old, new };
            }
            let has_lines = sides.iter().any(|side| side.trim_ascii_end().contains(&b'\n'));
            if (is_content || has_lines) && !sides.iter().any(|side| self.secrets.contains(side)) {
                let hunks = lines::hunks(&before, &after, self.secrets);
                let excerpted = |text: Vec<u8>| Excerpted { masked: self.secrets.spans(&text), text, digest: None };
                self.excerpted.borrow_mut().extend([before, after].map(excerpted));
                return Detail::Text { hunks };
            }
        }
        if let Some((old, new)) = old.zip(new).filter(|_| bytes(old).is_some() && bytes(old) == bytes(new)) {
            let kind = |value: &Data| value.rich_type().unwrap_or("String").to_owned();
            return Detail::Value { old: Some(kind(old)), new: Some(format!("{} of the same bytes", kind(new))) };
        }
        let show = |own: Option<&Data>, other| own.map(|own| literal(&self.secrets.mask_value(own, other)));
        Detail::Value { old: show(old, new), new: show(new, old) }
    }
}

pub(crate) fn withheld_detail(old: Option<&Data>, new: Option<&Data>) -> Detail {
    let show = |own: Option<&Data>, other| own.map(|own| literal(&whole(own, other)));
    Detail::Value { old: show(old, new), new: show(new, old) }
}
