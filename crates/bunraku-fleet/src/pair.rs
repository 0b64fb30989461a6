//! The two sides of a change.

use crate::classified::Environments;
use crate::code::Code;
use crate::inventory::{Member, Node};
use crate::layout;
use crate::outcome::Outcome;
use crate::relocate::Roots;
use crate::run::Run;
use crate::schedule::join;
use crate::settings::Options;
use crate::side::{Known, Side};
use crate::text::listed;
use crate::walk::files_under;
use anyhow::{Context, Result};
use bunraku_value::EcoString;
use bunraku_world::{Digest, Kind, World};
use std::collections::{BTreeMap, BTreeSet};

/// The folders of a module that agents receive.
const PLUGIN_FOLDERS: [&str; 2] = ["lib", "facts.d"];
const UNCHECKED_CONF: &str = "The change edits config_version, its script, or another setting of environment.conf that \
                              was not checked. A fault there would fail every node.";

type Modules = BTreeMap<EcoString, String>;

pub struct Pair<'run> {
    pub old: Side<'run>,
    pub new: Side<'run>,
    /// Whether git has had a hand in neither side's files.
    has_true_modes: bool,
    /// What was noticed while the sides were opened.
    notices: Vec<String>,
    is_code_folder: bool,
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
        let mut notices = new.0.stray_submodules(old.0)?;
        let (change, options) = (new.0.bound_for(old.0), new.1);
        let (old, new) = join(|| Side::open(run, old.0, old.1, "old"), || Side::open(run, &change, options, "new"));
        let (old, new) = (old.context("on the old side")?, new.context("on the new side")?);
        notices.extend(new.files.grafts.changes_since(&old.files.grafts)?);
        notices.extend(old.notices().iter().chain(new.notices()).collect::<BTreeSet<_>>().into_iter().cloned());
        if let folders @ [_, ..] = &Vec::from_iter(new.fixed_datadirs())[..] {
            notices.push(format!(
                "Both sides read Hiera's data from {}, so edits to it are not checked. If the repository holds it, \
                 give an --overlay whose hiera.yaml has a relative datadir.",
                listed(folders)
            ));
        }
        Ok(Pair { is_code_folder: layout::is_code_folder(options, &new.files), old, new, has_true_modes, notices })
    }

    /// The environments besides each side's own in which the classifier puts these nodes.
    pub fn environments_of(&self, members: &[Member], jobs: usize) -> [Environments<'run>; 2] {
        [&self.old, &self.new].map(|side| side.other_environments(members, jobs))
    }

    /// What the report should say of the sides' modules and environments.
    pub fn notices(&self, others: &[Environments; 2]) -> Vec<String> {
        let used: BTreeSet<_> = others.iter().flat_map(BTreeMap::keys).map(EcoString::as_str).collect();
        let notice = if self.is_code_folder {
            let mut unused = layout::names(&self.new.files);
            unused.retain(|name| self.new.settings().environment != name.as_str() && !used.contains(name.as_str()));
            unused.retain(|name| self.differ_below(&format!("{}/{name}", layout::FOLDER)));
            (!unused.is_empty()).then(|| {
                format!(
                    "The change edits environments that no compared node is in: {}. See --environment.",
                    listed(&unused)
                )
            })
        } else {
            (!used.is_empty()).then(|| {
                let names = listed(&Vec::from_iter(used));
                format!(
                    "The classifier puts nodes in other environments ({names}). They too were compiled with this code."
                )
            })
        };
        let [old, new] = [&self.old, &self.new]
            .map(|side| crate::settings::unchecked_digest(&side.reception.options, &side.files, &side.tree.recorder()));
        let conf = (old != new).then(|| UNCHECKED_CONF.to_owned());
        self.notices.iter().cloned().chain(notice).chain(conf).collect()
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
        if self.new.reception.options.exported.is_fleet() {
            // A changed export shows on the nodes that collect it, and is no gap in the report.
            outcomes.iter_mut().for_each(|outcome| outcome.provenance.exports.clear());
        }
        Box::new(outcomes)
    }

    /// The files that agents receive from the modules, and that differ between the sides.
    pub fn changed_plugins(&self, [olds, news]: &[Environments; 2]) -> Vec<String> {
        let mut changed = changed_plugins(&self.old, &self.new);
        for (old, new) in news.iter().filter_map(|(name, new)| Some((olds.get(name)?, new))) {
            let more: Vec<_> = changed_plugins(old, new).into_iter().filter(|path| !changed.contains(path)).collect();
            changed.extend(more);
        }
        changed
    }

    /// Whether the sides hold different files below a folder of their root.
    pub fn differ_below(&self, folder: &str) -> bool {
        let [old, new] = [&self.old, &self.new].map(|side| (side, side.files.resolve(folder)));
        let real = |path: &str| std::fs::canonicalize(path).ok();
        let contents = |(side, folder): &(&Side, String)| {
            let world = side.tree.recorder();
            let digest = |name| (world.digest(&format!("{folder}/{name}")).ok(), name);
            files_under(&world, folder).into_iter().map(digest).collect::<Vec<_>>()
        };
        real(&old.1).zip(real(&new.1)).is_some_and(|(one, other)| one != other && contents(&old) != contents(&new))
    }
}

fn changed_plugins(old_side: &Side, new_side: &Side) -> Vec<String> {
    let (old, new) = join(|| modules(old_side), || modules(new_side));
    let (old, new) = join(|| plugins(old_side, &old, &new), || plugins(new_side, &new, &old));
    let digest = |plugin: &(Option<Digest>, String)| plugin.0;
    let changed = new.iter().chain(&old).filter(|(name, _)| old.get(*name).map(digest) != new.get(*name).map(digest));
    let by_name: BTreeMap<_, _> = changed.rev().map(|(name, (_, path))| (name, path.clone())).collect();
    by_name.into_values().collect()
}

/// The name and folder of each module that Puppet uses. The environment, which can have plugins too, has no name.
fn modules(side: &Side) -> Modules {
    let world = side.tree.recorder();
    let mut modules = Modules::from([(EcoString::new(), side.settings().root.to_string())]);
    for folder in &side.settings().modulepath {
        for (name, _) in world.list(folder).iter().filter(|(_, kind)| *kind == Kind::Folder) {
            modules.extend(side.environment.module_folder(&world, name).map(|used| (name.clone(), used.into())));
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
