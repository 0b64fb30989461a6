//! The two sides of a change.

use crate::code::Code;
use crate::inventory::Node;
use crate::outcome::Outcome;
use crate::relocate::Roots;
use crate::run::Run;
use crate::schedule::join;
use crate::settings::Options;
use crate::side::{Known, Side};
use crate::walk::files_under;
use anyhow::{Context, Result};
use bunraku_value::EcoString;
use bunraku_world::{Digest, Kind, World};
use std::collections::BTreeMap;

/// The folders of a module that agents receive.
const PLUGIN_FOLDERS: [&str; 2] = ["lib", "facts.d"];

type Modules = BTreeMap<EcoString, String>;

pub struct Pair<'run> {
    pub old: Side<'run>,
    pub new: Side<'run>,
    /// Whether git has had a hand in neither side's files.
    has_true_modes: bool,
}

pub enum Verdict {
    /// Nothing that the old side's compile read differs on the new side.
    Untouched(Box<Known>),
    /// The old outcome and the new, which may yet be equal.
    Touched(Box<[Outcome; 2]>),
    /// Both outcomes from the installed Puppet, because a native compile was unsupported.
    FellBack(Box<[Outcome; 2]>),
}

impl<'run> Pair<'run> {
    pub fn open(run: &'run Run, old: (&Code, &Options), new: (&Code, &Options)) -> Result<Self> {
        let has_true_modes = old.0.is_folder() && new.0.is_folder();
        let (old, new) = join(|| Side::open(run, old.0, old.1, "old"), || Side::open(run, new.0, new.1, "new"));
        Ok(Pair { old: old.context("on the old side")?, new: new.context("on the new side")?, has_true_modes })
    }

    pub fn verdict(&self, node: &Node) -> Verdict {
        let old = self.old.know(node);
        if old.receipt.as_ref().is_some_and(|receipt| self.new.honours(receipt, node)) {
            return Verdict::Untouched(Box::new(old));
        }
        let mut outcomes = [self.old.load(old, node), self.new.outcome(node)];
        match self.fall_back(node, &mut outcomes) {
            Some(puppets) => Verdict::FellBack(self.comparable(puppets)),
            None => Verdict::Touched(self.comparable(outcomes)),
        }
    }

    /// Makes two outcomes comparable: of two folders, the new one's path stands for both.
    fn comparable(&self, mut outcomes: [Outcome; 2]) -> Box<[Outcome; 2]> {
        if self.old.home() != self.new.home() {
            let homes = Roots::new([self.old.home(), self.new.home()]);
            for outcome in &mut outcomes {
                outcome.relocate(&homes, self.new.home());
            }
        }
        if !self.has_true_modes {
            outcomes.iter_mut().for_each(|outcome| crate::served::reduce_modes(&mut outcome.provenance));
        }
        Box::new(outcomes)
    }

    /// The files that agents receive from the modules, and that differ between the sides.
    pub fn changed_plugins(&self) -> Vec<String> {
        let (old, new) = join(|| modules(&self.old), || modules(&self.new));
        let (old, new) = join(|| plugins(&self.old, &old, &new), || plugins(&self.new, &new, &old));
        let digest = |plugin: &(Option<Digest>, String)| plugin.0;
        let changed =
            new.iter().chain(&old).filter(|(name, _)| old.get(*name).map(digest) != new.get(*name).map(digest));
        let by_name: BTreeMap<_, _> = changed.rev().map(|(name, (_, path))| (name, path.clone())).collect();
        by_name.into_values().collect()
    }

    /// Whether the sides hold different files below a folder of the environment.
    pub fn differ_below(&self, folder: &str) -> bool {
        let [old, new] = [&self.old, &self.new].map(|side| (side, format!("{}/{folder}", side.settings().root)));
        let real = |path: &str| std::fs::canonicalize(path).ok();
        let contents = |(side, folder): &(&Side, String)| {
            let world = side.tree.recorder();
            let digest = |name| (world.digest(&format!("{folder}/{name}")).ok(), name);
            files_under(&world, folder).into_iter().map(digest).collect::<Vec<_>>()
        };
        real(&old.1).zip(real(&new.1)).is_some_and(|(one, other)| one != other && contents(&old) != contents(&new))
    }
}

/// Each module's name and folder. The environment, which can have plugins too, has the empty name.
fn modules(side: &Side) -> Modules {
    let world = side.tree.recorder();
    let mut modules = Modules::from([(EcoString::new(), side.settings().root.to_string())]);
    for folder in &side.settings().modulepath {
        for (name, _) in world.list(folder).iter().filter(|(_, kind)| *kind == Kind::Folder) {
            modules.entry(name.clone()).or_insert_with(|| format!("{folder}/{name}"));
        }
    }
    modules
}

/// Each plugin's digest and path, by its module and its name there. Leaves out a module that both sides take from
/// the same folder.
fn plugins(side: &Side, own: &Modules, others: &Modules) -> BTreeMap<String, (Option<Digest>, String)> {
    let world = side.tree.recorder();
    let mut plugins = BTreeMap::new();
    for (module, folder) in own.iter().filter(|(module, folder)| others.get(*module) != Some(folder)) {
        for kind in PLUGIN_FOLDERS {
            for name in files_under(&world, &format!("{folder}/{kind}")) {
                let path = side.tree.portable(&format!("{folder}/{kind}/{name}")).to_owned();
                plugins.insert(format!("{module}/{kind}/{name}"), (world.digest(&path).ok().flatten(), path));
            }
        }
    }
    plugins
}
