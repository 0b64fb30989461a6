//! Takes nodes as they finish, and makes the fleet's report of them.

use crate::folder::{Shard, Staging};
use crate::grouping::{Grouper, Keyed};
use crate::model::{self, Engine, NodeLine, NodeReport, Report, Run, SCHEMA_VERSION, State};
use crate::pcc::Views;
use crate::{Error, Node, Share, not_checked};
use bunraku_catalog::{Catalog, Provenance};
use bunraku_diff::{Excerpted, IgnoreRule, Note, Presence, RawSecrets, Secrets, Texts};
use bunraku_plan::Plan;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub ignore: Vec<IgnoreRule>,
    pub hazards: bunraku_check::Settings,
    /// The folder for the HTML and JSON report. An earlier report in it is replaced once the new one is whole.
    pub out: Option<PathBuf>,
    /// Keep each node's three views, for `Format::Json`. Memory then grows with the output.
    pub node_views: bool,
}

/// What an unchanged catalog gives to the fleet's report, so that skipping a node changes nothing in it.
/// Holds secrets in clear.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Residue {
    secrets: RawSecrets,
    deferred_functions: BTreeSet<String>,
    left_to_server: BTreeSet<String>,
    /// Why the agent's run fails, masked.
    failures: Vec<Note>,
}

impl Residue {
    pub fn of(catalog: &Catalog, provenance: Option<&Provenance>) -> Self {
        let mut residue = Residue::with(RawSecrets::of_unchanged(catalog, provenance), Some(catalog), provenance);
        residue.failures = bunraku_diff::lasting_failures(&Plan::new(catalog, provenance));
        if !residue.failures.is_empty() {
            let secrets = Secrets::from(&residue.secrets);
            residue.failures.each_text(&mut |text| secrets.mask_text(text));
        }
        residue
    }

    fn with(secrets: RawSecrets, catalog: Option<&Catalog>, provenance: Option<&Provenance>) -> Self {
        let deferred_functions = catalog.map(not_checked::deferred_functions).unwrap_or_default();
        let left_to_server = catalog.map(|catalog| not_checked::on_server(catalog, provenance)).unwrap_or_default();
        Residue { secrets, deferred_functions, left_to_server, failures: Vec::new() }
    }
}

/// A node that was compared, and is not in the report yet.
pub struct Judged<'n> {
    node: &'n Node<'n>,
    residue: Residue,
    secrets: Secrets,
    report: NodeReport,
}

impl Judged<'_> {
    pub fn state(&self) -> State {
        self.report.state
    }
}

pub struct Reviewer {
    options: Options,
    staging: Option<Staging>,
    gathered: Mutex<Gathered>,
}

#[derive(Default)]
struct Gathered {
    nodes: BTreeMap<String, NodeLine>,
    grouper: Grouper,
    ignored: BTreeMap<String, usize>,
    deferred_functions: BTreeSet<String>,
    left_to_server: BTreeSet<String>,
    /// Of all nodes: what is `Sensitive` on one may be plain text on another.
    secrets: RawSecrets,
    excerpted: FxHashSet<Excerpted>,
    /// Whether some of the secrets are of nodes that are not in the report.
    knows_outsiders: bool,
    setup: String,
    share: Option<Share>,
}

impl Reviewer {
    /// Fails at once if the report's folder cannot be written.
    pub fn new(options: Options) -> Result<Self, Error> {
        let staging = options.out.as_deref().map(Staging::new).transpose()?;
        let ignored = options.ignore.iter().map(|rule| (rule.to_string(), 0)).collect();
        Ok(Reviewer { options, staging, gathered: Mutex::new(Gathered { ignored, ..Gathered::default() }) })
    }

    /// Compares a node's two sides and writes its files. Nothing of the catalogs is kept.
    /// For `Engine::Untouched`, give the old side twice.
    pub fn add(&self, node: &Node) -> Result<State, Error> {
        self.enter(self.judge(node))
    }

    /// The first half of `add`, which leaves the report as it is.
    pub fn judge<'n>(&self, node: &'n Node<'n>) -> Judged<'n> {
        let raw_secrets = node.secrets();
        let secrets = Secrets::from(&raw_secrets);
        let report = node.review(&secrets, &self.options);
        Judged { node, residue: Residue::with(raw_secrets, node.new.catalog(), node.new.provenance), secrets, report }
    }

    /// The second half.
    pub fn enter(&self, Judged { node, residue, secrets, report }: Judged) -> Result<State, Error> {
        if let Some(staging) = &self.staging {
            staging.write_pages(&report)?;
            staging.write_sides(node, &secrets)?;
        }
        self.absorb(&residue);
        self.record(report)
    }

    /// Another shard's node. The report is masked as if it had been entered.
    pub fn overhear(&self, judged: Judged) {
        self.overhear_untouched(&judged.residue);
        self.lock().excerpted.extend(judged.report.excerpted);
    }

    pub fn overhear_untouched(&self, residue: &Residue) {
        self.absorb(residue);
        self.lock().knows_outsiders = true;
    }

    /// Whether a node that was proved untouched must still go through `add`, with its catalog, to have its files written.
    pub fn needs_untouched_catalogs(&self) -> bool {
        self.staging.is_some()
    }

    /// A node that compiles and was proved untouched, when its catalog is not needed.
    pub fn add_untouched(&self, name: &str, residue: &Residue) -> Result<State, Error> {
        self.absorb(residue);
        let mut report = NodeReport::plain(name, State::Noop, Engine::Untouched);
        report.findings.notes.clone_from(&residue.failures);
        self.record(report)
    }

    /// A node that is not in the report, and whose secrets may have reached those that are.
    pub fn add_outsider(&self, sides: [(Option<&Catalog>, Option<&Provenance>); 2]) {
        let secrets = RawSecrets::gather(sides);
        let mut gathered = self.lock();
        gathered.secrets.absorb(&secrets);
        gathered.knows_outsiders = true;
    }

    /// Makes the report that of a shard. `names` are the nodes of all shards.
    pub fn take_share<'n>(&self, share: &Share, names: impl Iterator<Item = &'n str>) {
        let mut gathered = self.lock();
        gathered.share = Some(share.of_fleet(&gathered.setup, names));
    }

    /// Anything else in which shards must agree. It comes before the share, which keeps its digest.
    pub fn take_setup(&self, setup: &str) {
        setup.clone_into(&mut self.lock().setup);
    }

    pub(crate) fn add_shard(&self, shard: &Shard) -> Result<(), Error> {
        for rule in shard.build.ignored.keys() {
            self.lock().ignored.entry(rule.clone()).or_default();
        }
        for host in &shard.build.hosts {
            let node = shard.node(host)?;
            if let Some(staging) = &self.staging {
                staging.write_pages(&node)?;
                staging.copy_sides(&shard.folder, host)?;
            }
            self.record(node)?;
        }
        Ok(())
    }

    fn absorb(&self, residue: &Residue) {
        let mut gathered = self.lock();
        gathered.secrets.absorb(&residue.secrets);
        gathered.deferred_functions.extend(residue.deferred_functions.iter().cloned());
        gathered.left_to_server.extend(residue.left_to_server.iter().cloned());
    }

    /// A node that was selected and never compared.
    pub fn add_cancelled(&self, name: &str) -> Result<State, Error> {
        let report = NodeReport::plain(name, State::Cancelled, Engine::Native);
        self.staging.iter().try_for_each(|staging| staging.write_pages(&report))?;
        self.record(report)
    }

    fn record(&self, mut report: NodeReport) -> Result<State, Error> {
        let count = |presence| report.findings.entries.iter().filter(|entry| entry.presence == presence).count();
        let line = NodeLine {
            host: report.host.clone(),
            state: report.state,
            fixed: report.fixed,
            run_still_fails: report.run_still_fails(),
            engine: report.engine,
            added: count(Presence::OnlyNew),
            removed: count(Presence::OnlyOld),
            modified: count(Presence::Both),
            diff: self.options.node_views.then(|| Views::of(&report)),
        };
        let (state, ignored, excerpted) = (report.state, report.ignored.clone(), std::mem::take(&mut report.excerpted));
        let keyed = Keyed::of(report);
        let mut gathered = self.lock();
        if let Some(earlier) = gathered.nodes.insert(line.host.clone(), line) {
            return Err(Error::NodeTwice(earlier.host));
        }
        ignored.into_iter().for_each(|(rule, count)| *gathered.ignored.entry(rule).or_default() += count);
        gathered.grouper.add(keyed);
        gathered.excerpted.extend(excerpted);
        Ok(state)
    }

    fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Groups the nodes, and puts the report's folder in place.
    pub fn finish(self, run: Run) -> Result<Report, Error> {
        let gathered = self.lock();
        let mut not_checked = not_checked::plugins(&run.changed_files, &gathered.deferred_functions);
        not_checked.extend(gathered.left_to_server.iter().cloned());
        not_checked.sort();
        let run = Run { shard: gathered.share.clone(), ..run };
        drop(gathered);
        self.conclude(run, not_checked)
    }

    pub(crate) fn conclude(self, run: Run, not_checked: Vec<String>) -> Result<Report, Error> {
        let Gathered { nodes, mut grouper, ignored, secrets, excerpted, knows_outsiders, .. } =
            self.gathered.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut nodes: Vec<NodeLine> = nodes.into_values().collect();
        if (nodes.len() > 1 || knows_outsiders)
            && !secrets.is_empty()
            && (self.staging.is_some() || !grouper.is_empty())
        {
            let mut secrets = Secrets::from(&secrets);
            self.staging.iter().try_for_each(|staging| staging.mask_sides_again(&nodes, &secrets))?;
            secrets.add_excerpts(&excerpted);
            let mask = &mut |text: &mut String| secrets.mask_text(text);
            grouper.mask(mask);
            nodes.iter_mut().for_each(|node| node.diff.each_text(mask));
            self.staging.iter().try_for_each(|staging| staging.mask_pages_again(&nodes, &secrets))?;
        }
        let groups = grouper.finish();
        // There can be more shards than nodes.
        let exit_code = if run.shard.is_some() && nodes.is_empty() { 0 } else { model::exit_code(&nodes) };
        let mut report = Report { schema_version: SCHEMA_VERSION, run, exit_code, not_checked, ignored, nodes, groups };
        if let Some(staging) = self.staging {
            // The folder has each node's views in a file of their own.
            let views: Vec<_> = report.nodes.iter_mut().map(|node| node.diff.take()).collect();
            staging.publish(&report)?;
            report.nodes.iter_mut().zip(views).for_each(|(node, views)| node.diff = views);
        }
        Ok(report)
    }
}
