//! Sharing a fleet out among shards, and joining their reports.

use crate::folder::Shard;
use crate::model::{Report, Run, SILENCED};
use crate::{Error, Options, Reviewer};
use bunraku_world::Digest;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::str::FromStr;

const MOST_SHARDS: usize = 10_000;

/// Which of several shards a run is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// From 1 to `count`.
    index: usize,
    count: usize,
    /// Stands for the names of all shards' nodes, and for how they are compiled.
    fleet: String,
}

impl FromStr for Share {
    type Err = String;

    /// Shard 0 is shard N, since some schedulers count from 0 and others from 1.
    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count @ 1..=MOST_SHARDS)) if index <= count => {
                Ok(Share { index: if index == 0 { count } else { index }, count, fleet: String::new() })
            }
            _ => Err(format!("expected I/N, such as 2/4, where N is at most {MOST_SHARDS} and I at most N")),
        }
    }
}

impl Share {
    /// The nodes are dealt out in turn, so each shard gets as many, and some of each kind.
    pub fn holds(&self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }

    pub(crate) fn of_fleet<'n>(&self, setup: &str, names: impl Iterator<Item = &'n str>) -> Share {
        let fleet = Digest::of_parts([Digest::of(setup.as_bytes()), Digest::of_parts(names)]);
        Share { fleet: fleet.to_string(), ..self.clone() }
    }
}

/// Joins the report folders of shards into the report that one run over all their nodes gives.
/// The shards have applied their ignore rules already.
pub fn merge(folders: &[impl AsRef<Path>], options: Options) -> Result<Report, Error> {
    let shards = folders.iter().map(|folder| Shard::open(folder.as_ref())).collect::<Result<Vec<_>, _>>()?;
    check_whole(&shards)?;
    let reviewer = Reviewer::new(options)?;
    let mut run = Run { shard: None, ..shards.first().map(|shard| shard.build.run.clone()).unwrap_or_default() };
    let mut not_checked = BTreeSet::new();
    for shard in &shards {
        for notice in &shard.build.run.notices {
            if !run.notices.contains(notice) {
                run.notices.push(notice.clone());
            }
        }
        not_checked.extend(shard.build.not_checked.iter().cloned());
        reviewer.add_shard(shard)?;
    }
    reviewer.conclude(run, not_checked.into_iter().collect())
}

/// Reports of which none is a shard can be joined too, such as those of two `--nodes`.
fn check_whole(shards: &[Shard]) -> Result<(), Error> {
    let Some(first) = shards.first() else { return Ok(()) };
    let change = |run: &Run| (run.from.clone(), run.to.clone(), run.puppet_version.clone(), run.change_id);
    let split = |shard: &Shard| {
        let rules: Vec<_> = shard.build.ignored.keys().filter(|rule| !rule.starts_with(SILENCED)).cloned().collect();
        shard.build.run.shard.as_ref().map(|share| (share.count, share.fleet.clone(), rules))
    };
    let mut by_index = BTreeMap::new();
    for shard in shards {
        if change(&shard.build.run) != change(&first.build.run) {
            return Err(Error::OtherChange(first.folder.clone(), shard.folder.clone()));
        }
        if split(shard) != split(first) {
            return Err(Error::OtherSplit(first.folder.clone(), shard.folder.clone()));
        }
        if let Some(twin) = shard.build.run.shard.as_ref().and_then(|share| by_index.insert(share.index, shard)) {
            return Err(Error::ShardTwice(twin.folder.clone(), shard.folder.clone()));
        }
    }
    let count = first.build.run.shard.as_ref().map_or(0, |share| share.count);
    let missing = (1..=count).filter(|index| !by_index.contains_key(index));
    let name =
        |index| if index == count { format!("{index}/{count} (or 0/{count})") } else { format!("{index}/{count}") };
    match missing.take(20).map(name).collect::<Vec<_>>() {
        missing if missing.is_empty() => Ok(()),
        missing => Err(Error::MissingShards(missing.join(", "))),
    }
}
