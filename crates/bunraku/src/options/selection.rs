//! `--nodes`.

use crate::terminal;
use anyhow::Result;
use bunraku_fleet::{Contents, Member, Selector, Side};
use clap::Args;
use std::sync::atomic::{AtomicUsize, Ordering};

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

    /// The chosen members. A selector on catalogs matches a node if it does on any of the sides.
    pub fn choose(&self, members: Vec<Member>, sides: &[&Side], jobs: usize) -> Result<Vec<Member>> {
        let unknown = AtomicUsize::new(0);
        let chosen = Selector::choose(&self.selectors()?, members, jobs, |member| {
            let node = member.load();
            let contents: Vec<Contents> = sides.iter().filter_map(|side| side.contents(&node)).collect();
            unknown.fetch_add(usize::from(contents.is_empty()), Ordering::Relaxed);
            contents
        });
        if let count @ 1.. = unknown.into_inner() {
            let nodes = terminal::count(count, "node");
            terminal::warn(&format!("{nodes} could not be compiled, and so cannot be chosen by class or type"));
        }
        chosen
    }
}
