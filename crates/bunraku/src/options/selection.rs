//! `--nodes`.

use crate::terminal;
use anyhow::Result;
use bunraku_fleet::{Contents, Member, Selector, Side};
use clap::Args;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

#[derive(Args, Clone)]
pub struct Selection {
    /// Which nodes, separated by commas: names, globs, re:PATTERN, O:role, P:profile, C:class, R:type, F:fact=value
    /// [default: all]
    #[arg(long, value_name = "SELECTOR")]
    pub nodes: Vec<String>,
}

impl Selection {
    /// The nodes that a command's operands name, if they name any.
    pub fn unless_named(self, names: Vec<String>) -> Selection {
        if names.is_empty() { self } else { Selection { nodes: names } }
    }

    pub fn selectors(&self) -> Result<Vec<Selector>> {
        let lists = self.nodes.iter().map(|list| Selector::parse_list(list));
        Ok(lists.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The chosen members. A selector on catalogs matches a node if it does on any of the sides, and it takes in a
    /// node that only the last side fails to compile, since that may be where the class has arrived.
    pub fn choose(&self, members: Vec<Member>, sides: &[&Side], jobs: usize) -> Result<Vec<Member>> {
        let (unknown, broken) = (AtomicUsize::new(0), Mutex::new(BTreeSet::new()));
        let chosen = Selector::choose(&self.selectors()?, members.clone(), jobs, |member| {
            let node = member.load();
            let contents: Vec<Option<Contents>> = sides.iter().map(|side| side.contents(&node)).collect();
            if contents.iter().all(Option::is_none) {
                unknown.fetch_add(1, Ordering::Relaxed);
            } else if let [.., None] = contents[..] {
                broken.lock().unwrap_or_else(PoisonError::into_inner).insert(member.name.clone());
            }
            contents.into_iter().flatten().collect()
        });
        if let count @ 1.. = unknown.into_inner() {
            let nodes = terminal::count(count, "node");
            terminal::warn(&format!("{nodes} could not be compiled, and so cannot be chosen by class or type"));
        }
        let broken = broken.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(widen(&chosen?, &members, |member| broken.contains(&member.name)))
    }
}

/// The `chosen` members of the fleet and those that are `wanted` too, in the fleet's order.
pub fn widen(chosen: &[Member], fleet: &[Member], wanted: impl Fn(&Member) -> bool) -> Vec<Member> {
    let names: BTreeSet<_> = chosen.iter().map(|member| &member.name).collect();
    fleet.iter().filter(|member| names.contains(&member.name) || wanted(member)).cloned().collect()
}
