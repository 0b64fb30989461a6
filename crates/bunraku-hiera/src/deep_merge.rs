//! The `deep` strategy, with the results of Ruby's deep_merge library.

use crate::merge::union;
use bunraku_value::ops::ruby_compare;
use bunraku_value::{EcoString, Error, Hash, Map, Regexp, Result, Value, bail, merge_sort};

#[derive(Clone, Debug, Default)]
pub struct DeepMerge {
    /// The weaker value wins, as under Hiera 3's `merge_behavior: deep`.
    reversed: bool,
    knockout: Option<Knockout>,
    sort_arrays: bool,
    merge_hash_arrays: bool,
    overwrite_arrays: bool,
    extend_arrays: bool,
    keep_unmergeable: bool,
}

#[derive(Clone, Debug)]
struct Knockout {
    prefix: EcoString,
    /// The library also reads the prefix as a regular expression, at the start of any line. A bad one is an error
    /// only when it is used.
    pattern: Result<Regexp>,
}

/// The library merges a subtree that only one side has with a shallow copy of itself. That removes repeats and
/// knockouts, and below the first level it edits the very array that it is walking.
#[derive(Clone, Copy, PartialEq)]
enum Kinship {
    Unrelated,
    ShallowCopy,
    SameObject,
}

impl Kinship {
    fn of_members(self) -> Kinship {
        if self == Kinship::Unrelated { self } else { Kinship::SameObject }
    }
}

impl DeepMerge {
    pub fn new(options: Option<&Hash>, reversed: bool) -> Result<DeepMerge> {
        let option = |name: &str| options.and_then(|options| options.get(name)).filter(|value| value.is_truthy());
        if option("unpack_arrays").is_some() {
            return Err(Error::unsupported("The deep merge option 'unpack_arrays' is not supported"));
        }
        let knockout = |prefix: &str| Knockout { prefix: prefix.into(), pattern: Regexp::new(&format!("^{prefix}")) };
        Ok(DeepMerge {
            reversed,
            knockout: option("knockout_prefix").and_then(Value::as_str).map(knockout),
            sort_arrays: option("sort_merged_arrays").is_some(),
            merge_hash_arrays: option("merge_hash_arrays").is_some(),
            overwrite_arrays: option("overwrite_arrays").is_some(),
            extend_arrays: option("extend_existing_arrays").is_some(),
            keep_unmergeable: option("preserve_unmergeables").is_some(),
        })
    }

    pub fn merge(&self, stronger: &Value, weaker: &Value) -> Result<Value> {
        match &self.knockout {
            Some(knockout) if knockout.prefix.is_empty() => bail!("knockout_prefix cannot be an empty string"),
            Some(_) if self.keep_unmergeable => bail!("knockout_prefix cannot be used with preserve_unmergeables"),
            _ if self.reversed => self.lay(weaker, stronger, Kinship::Unrelated),
            _ => self.lay(stronger, weaker, Kinship::Unrelated),
        }
    }

    fn lay(&self, over: &Value, under: &Value, kinship: Kinship) -> Result<Value> {
        match (over, under) {
            (Value::Undef, _) => Ok(under.clone()),
            _ if !under.is_truthy() && !self.keep_unmergeable => Ok(over.clone()),
            (Value::Hash(over), Value::Hash(under)) => self.lay_hash(over, under, kinship),
            (Value::Hash(over), _) if over.is_empty() => Ok(under.clone()),
            (Value::Array(_), _) if self.overwrite_arrays => Ok(over.clone()),
            (Value::Array(over), Value::Array(under)) => self.lay_array(over, under, kinship),
            (_, Value::Array(under)) if self.extend_arrays => {
                let copies = std::iter::repeat_n(over, over.as_hash().map_or(1, Map::len));
                Ok(under.iter().chain(copies).cloned().collect::<Vec<_>>().into())
            }
            _ if self.keep_unmergeable => Ok(under.clone()),
            // The hash replaces the other value at its first key, and its later keys then merge with themselves.
            (Value::Hash(entries), _) => {
                let mut merged = Map::clone(entries);
                for value in merged.values_mut().skip(1) {
                    *value = self.lay(value, value, Kinship::SameObject)?;
                }
                Ok(merged.into())
            }
            (Value::Array(items), _) => Ok(self.split_knockouts(items)?.0.into()),
            _ => Ok(if self.knocked_out(over)?.is_some() { "".into() } else { over.clone() }),
        }
    }

    fn lay_hash(&self, over: &Map, under: &Map, kinship: Kinship) -> Result<Value> {
        let mut merged = under.clone();
        for (key, value) in over {
            let laid = match under.get(key).filter(|below| below.is_truthy()) {
                Some(below) => self.lay(value, below, kinship.of_members())?,
                None => self.lay(value, value, Kinship::ShallowCopy)?,
            };
            merged.insert(key.clone(), laid);
        }
        Ok(merged.into())
    }

    fn lay_array(&self, over: &[Value], under: &[Value], kinship: Kinship) -> Result<Value> {
        let (over, under) = self.apply_knockouts(over, under, kinship)?;
        let merged = if self.merge_hash_arrays && over.iter().chain(&under).all(|item| item.as_hash().is_some()) {
            let pairs = over.iter().zip(&under).map(|(over, under)| self.lay(over, under, kinship.of_members()));
            let unpaired = over.iter().skip(under.len()).chain(under.iter().skip(over.len()));
            pairs.chain(unpaired.cloned().map(Ok)).collect::<Result<_>>()?
        } else {
            union(&under, &over)
        };
        Ok(if self.sort_arrays { merge_sort(merged, &mut ruby_compare)? } else { merged }.into())
    }

    fn apply_knockouts(&self, over: &[Value], under: &[Value], kinship: Kinship) -> Result<(Vec<Value>, Vec<Value>)> {
        let Some(knockout) = &self.knockout else { return Ok((over.to_vec(), under.to_vec())) };
        let clears = over.iter().any(|item| item.as_str() == Some(&knockout.prefix));
        if kinship == Kinship::SameObject {
            let left = if clears { Vec::new() } else { self.knock_out_while_walking(over.to_vec())? };
            return Ok((left.clone(), left));
        }
        let (kept, doomed) = self.split_knockouts(over)?;
        Ok((kept, under.iter().filter(|item| !clears && !doomed.contains(item)).cloned().collect()))
    }

    /// The ordinary items, and the knockouts together with their targets.
    fn split_knockouts(&self, items: &[Value]) -> Result<(Vec<Value>, Vec<Value>)> {
        let (mut kept, mut doomed) = (Vec::new(), Vec::new());
        for item in items {
            match self.knocked_out(item)? {
                Some(target) => doomed.extend([target, item.clone()]),
                None => kept.push(item.clone()),
            }
        }
        Ok((kept, doomed))
    }

    /// Each knockout shortens the array under the walk, so the items that follow it are skipped and lost.
    fn knock_out_while_walking(&self, mut items: Vec<Value>) -> Result<Vec<Value>> {
        let (mut read, mut written) = (0, 0);
        while let Some(item) = items.get(read).cloned() {
            read += 1;
            if let Some(target) = self.knocked_out(&item)? {
                items.retain(|other| *other != target && *other != item);
            } else {
                items[written] = item;
                written += 1;
            }
        }
        items.truncate(written);
        Ok(items)
    }

    /// What `item` knocks out, if it is a knockout.
    fn knocked_out(&self, item: &Value) -> Result<Option<Value>> {
        let (Some(knockout), Value::Str(text)) = (&self.knockout, item) else { return Ok(None) };
        let pattern = knockout.pattern.as_ref().map_err(Error::clone)?;
        let mut target = String::new();
        for line in text.split_inclusive('\n') {
            let prefix_end = pattern.find_at(line, 0)?.map_or(0, |found| found.range().end);
            target += line.get(prefix_end..).unwrap_or_default();
        }
        Ok((target.len() != text.len()).then(|| target.into()))
    }
}
