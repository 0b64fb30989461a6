//! Compares two versions of the code, node by node.

use super::operands::Version;
use super::turns::Turn;
use super::{Arguments, log_line, others};
use crate::compile::EMPTY_CATALOG;
use crate::config::{self, Invocation};
use crate::{diagnostic, facts, terminal};
use anyhow::{Context, Result};
use bunraku_fleet::{Exchange, Member, Node, Outcome, Pair, Side, Verdict};
use bunraku_report::{Engine, Reviewer, Run};
use std::cmp;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

struct Comparer<'a, 'run> {
    pair: &'a Pair<'run>,
    /// Untouched nodes whose catalog is empty. The report warns of the others.
    empty: Mutex<BTreeSet<String>>,
    /// Whether some node exports or collects in vain.
    misses_storage: AtomicBool,
}

pub fn review(
    [old, new]: &[Version; 2],
    arguments: &Arguments,
    invocation: &Invocation,
    reviewer: &Reviewer,
) -> Result<Run> {
    let shared = &arguments.shared;
    let access = shared.puppetdb(&old.code);
    let (mut old_options, mut new_options) = arguments.sides.options(shared);
    (old_options.exported, new_options.exported) = (access.exported()?, access.exported()?);
    arguments.turns.record_setup(&[(&old.code, &old_options), (&new.code, &new_options)], reviewer);
    shared.with_run(|run| {
        let pair = Pair::open(run, (&old.code, &old_options), (&new.code, &new_options))?;
        let roots = [&pair.new, &pair.old].map(|side| side.settings().root.as_str().into());
        let fleet = shared.members(&roots, &access, &arguments.selection)?;
        let before = shared.exchange(&pair.old, &fleet, &Exchange::default()).context("on the old side")?;
        let after = shared.exchange(&pair.new, &fleet, &before).context("on the new side")?;
        let members = arguments.selection.choose(fleet.clone(), &[&pair.old, &pair.new], shared.jobs())?;
        let members = others::with_unsupported(&members, &fleet, &[&before, &after]);

        let comparer = Comparer { pair: &pair, empty: Mutex::default(), misses_storage: AtomicBool::default() };
        let review = |member: &Member, turn: &Turn| comparer.review(member, turn);
        let taken = arguments.turns.take(&members, |member| &member.name, reviewer, shared.jobs(), review)?;
        let environments = pair.environments_of(taken.reached, shared.jobs());
        let (changed_files, side_notices) = (pair.changed_plugins(&environments), pair.notices(&environments));
        if new_options.exported.is_fleet() {
            others::learn_secrets([&pair.old, &pair.new], &fleet, &taken.compared, reviewer, shared.jobs());
        }
        for name in comparer.empty.into_inner().unwrap_or_else(PoisonError::into_inner) {
            terminal::warn(&format!("{name}: {EMPTY_CATALOG}"));
        }

        let mut notices = Vec::from_iter(config_edit(old, new, invocation));
        if shared.facts.is_none() && pair.differ_below("facts") {
            notices.push("The change edits facts/. Both sides were compiled with the same facts.".to_owned());
        }
        notices.extend(side_notices);
        if let Some(member) = members.first().filter(|member| pair.new.lacks_clientcert(&member.load())) {
            let name = &member.name;
            notices.push(format!("Hiera uses the fact clientcert, which {name} lacks: its own data is not checked."));
        }
        let earlier = cmp::min_by_key(&old_options.puppet_version, &new_options.puppet_version, |it| it.major());
        notices.extend(facts::missing_legacy(&members, earlier));
        notices.extend(others::without_catalog([&before, &after]));
        notices.extend(others::affected(&before, &pair.new, &members));
        // Last, since only some shards may say it, and merging appends.
        notices.extend(comparer.misses_storage.into_inner().then(|| others::EXPORTS_ARE_OFF.to_owned()));
        let puppet_version = match (&old_options.puppet_version, &new_options.puppet_version) {
            (old, new) if old == new => new.to_string(),
            (old, new) => format!("{old} to {new}"),
        };
        Ok(Run {
            from: old.label.clone(),
            to: new.label.clone(),
            puppet_version,
            changed_files,
            notices,
            ..Run::default()
        })
    })
}

impl Comparer<'_, '_> {
    fn review(&self, member: &Member, turn: &Turn) -> Result<()> {
        let node = member.load();
        match self.pair.verdict(&node) {
            Verdict::Touched(outcomes) => match self.pair.new.engine() {
                bunraku_fleet::Engine::Native => self.add(&node, Engine::Native, outcomes.each_ref(), turn),
                bunraku_fleet::Engine::Puppet => self.add(&node, Engine::Puppet, outcomes.each_ref(), turn),
            },
            Verdict::FellBack(outcomes) => self.add(&node, Engine::Fallback, outcomes.each_ref(), turn),
            Verdict::Untouched(known) => {
                let summary = known.summary().map(|summary| (summary.is_empty, summary.misses_storage));
                if summary.is_some_and(|(is_empty, _)| is_empty) {
                    self.empty.lock().unwrap_or_else(PoisonError::into_inner).insert(member.name.to_string());
                }
                let Some((_, misses_storage)) = summary.filter(|_| !turn.needs_untouched_catalog()) else {
                    return self.add(&node, Engine::Untouched, [&self.pair.old.load(*known, &node); 2], turn);
                };
                let residue = self.pair.old.residue(*known, &node);
                let residue =
                    residue.with_context(|| format!("the code changed while {} was compared", member.name))?;
                let counts = turn.add_untouched(&residue)?;
                self.misses_storage.fetch_or(counts && misses_storage, Ordering::Relaxed);
                Ok(())
            }
        }
    }

    fn add(&self, node: &Node, engine: Engine, [old, new]: [&Outcome; 2], turn: &Turn) -> Result<()> {
        let misses_storage = [old, new].iter().any(|side| side.provenance.storage.is_missed);
        let (old, new) = (Rendered::new(old), Rendered::new(new));
        let addresses = node.facts().map(|facts| facts.addresses()).unwrap_or_default();
        let (old, new) = (old.on(&self.pair.old), new.on(&self.pair.new));
        let counts = turn.add(&bunraku_report::Node { name: node.name(), addresses: &addresses, engine, old, new })?;
        self.misses_storage.fetch_or(counts && misses_storage, Ordering::Relaxed);
        Ok(())
    }
}

/// An outcome with its texts as the report takes them.
pub struct Rendered<'a> {
    outcome: &'a Outcome,
    error: String,
    log: Vec<String>,
}

impl<'a> Rendered<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let error = outcome.catalog.as_ref().err().map(diagnostic::render).unwrap_or_default();
        Rendered { outcome, error, log: outcome.log.iter().map(|line| log_line(&line.level, &line.text)).collect() }
    }

    pub fn on(&'a self, side: &'a Side) -> bunraku_report::Side<'a> {
        let outcome = match &self.outcome.catalog {
            Ok(catalog) => bunraku_report::Outcome::Catalog(catalog),
            Err(failure) if failure.is_unsupported => bunraku_report::Outcome::Unavailable(&self.error),
            Err(_) => bunraku_report::Outcome::Failed(&self.error),
        };
        bunraku_report::Side {
            outcome,
            provenance: Some(&self.outcome.provenance),
            log: &self.log,
            root: Some(side.root()),
        }
    }
}

/// What the change does to the settings, if anything.
fn config_edit(old: &Version, new: &Version, invocation: &Invocation) -> Option<String> {
    let edit = match (config::read(&old.code).unwrap_or_default(), config::read(&new.code)) {
        (old, Ok(new)) if old == new => return None,
        (_, Ok(_)) if let Err(error) = invocation.configured::<Arguments>(&new.code) => {
            format!("once it is merged, bunraku will stop with this error: {}", error.root_cause())
        }
        (old, Ok(new)) => {
            let keys: BTreeSet<_> = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).collect();
            let describe =
                |key: &String| new.get(key).map_or(format!("{key} removed"), |value| format!("{key} = {value}"));
            keys.into_iter().map(describe).collect::<Vec<_>>().join("; ")
        }
        (_, Err(error)) => format!("it can no longer be read: {}", error.root_cause().to_string().lines().next()?),
    };
    Some(format!("The change edits {} ({edit}). This report follows the old side's settings.", config::FILE_NAME))
}
