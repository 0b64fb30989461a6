//! Merge strategies: how the values of one key in several places become one.

use crate::deep_merge::DeepMerge;
use bunraku_value::{Hash, Result, Value, bail, constant_type};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug)]
pub enum Strategy {
    First,
    Unique,
    Hash,
    Deep(DeepMerge),
}

impl Strategy {
    /// Reads a strategy's name, or a hash with its name and options.
    pub fn parse(merge: Option<&Value>) -> Result<Strategy> {
        let Some(merge) = merge.filter(|merge| merge.is_truthy()) else { return Ok(Strategy::First) };
        let (name, options) = match merge {
            Value::Hash(options) => match options.get("strategy") {
                Some(name) if !name.is_undef() => (name, Some(options).filter(|options| options.len() > 1)),
                _ => bail!(
                    "The hash given as 'merge' must contain the name of a strategy in string form for the key 'strategy'"
                ),
            },
            name => (name, None),
        };
        let no_options = constant_type!("Struct[{strategy => Optional[String]}]");
        let deep = |reversed| DeepMerge::new(options, reversed).map(Strategy::Deep);
        let (strategy, option_type) = match name.as_str() {
            Some("first" | "default") => (Strategy::First, no_options),
            Some("unique") => (Strategy::Unique, no_options),
            Some("hash") => (Strategy::Hash, no_options),
            Some("deep") => (deep(false)?, constant_type!(DEEP_OPTIONS)),
            Some("unconstrained_deep") => return deep(false),
            Some("reverse_deep") => return deep(true),
            _ => bail!("Unknown merge strategy: '{}'", name.to_s()),
        };
        if options.is_some() {
            option_type.assert_instance("The merge options", merge)?;
        }
        Ok(strategy)
    }

    /// Merges what `find` gives for each candidate, strongest first. As in Puppet, a lone candidate's value is
    /// treated differently from the only value found among several.
    pub fn gather<T>(
        &self,
        candidates: &[T],
        mut find: impl FnMut(&T) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let mut merged = None;
        for candidate in candidates {
            let Some(value) = find(candidate)? else { continue };
            merged = Some(match (self, merged) {
                (Strategy::First, _) => return Ok(Some(value)),
                (_, Some(stronger)) => self.merge(&stronger, &value)?,
                (Strategy::Unique, None) if candidates.len() > 1 => flattened(&value).into(),
                (Strategy::Unique, None) => value.as_array().map(|items| union(items, &[]).into()).unwrap_or(value),
                (_, None) => value,
            });
        }
        Ok(merged)
    }

    pub fn merge(&self, stronger: &Value, weaker: &Value) -> Result<Value> {
        let operand_type = match self {
            Strategy::First => return Ok(stronger.clone()),
            Strategy::Deep(deep) => return deep.merge(stronger, weaker),
            Strategy::Unique => constant_type!("Variant[Scalar, Array[Data]]"),
            Strategy::Hash => constant_type!("Hash[String, Data]"),
        };
        operand_type.assert_instance("The first element of the merge", stronger)?;
        operand_type.assert_instance("The second element of the merge", weaker)?;
        Ok(match (stronger, weaker) {
            (Value::Hash(stronger), Value::Hash(weaker)) => {
                let mut entries = Hash::unwrap_or_clone(weaker.clone());
                entries.extend(stronger.iter().map(|(key, value)| (key.clone(), value.clone())));
                entries.into()
            }
            _ => union(&flattened(stronger), &flattened(weaker)).into(),
        })
    }
}

const DEEP_OPTIONS: &str = "Struct[{strategy => Optional[Pattern[/deep/]], knockout_prefix => Optional[String], \
    merge_debug => Optional[Boolean], merge_hash_arrays => Optional[Boolean], sort_merged_arrays => Optional[Boolean]}]";

fn flattened(value: &Value) -> Vec<Value> {
    let mut items = Vec::new();
    value.flatten_into(&mut items);
    items
}

/// Ruby's `first | second`.
pub fn union(first: &[Value], second: &[Value]) -> Vec<Value> {
    first.iter().chain(second).collect::<IndexSet<_, FxBuildHasher>>().into_iter().cloned().collect()
}
