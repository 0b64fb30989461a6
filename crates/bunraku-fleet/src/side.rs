//! One version of the code, ready to compile nodes.

use crate::cache::Cache;
use crate::classified::Reception;
use crate::code::{Code, Files};
use crate::inventory::Node;
use crate::outcome::{Failure, Message, Outcome, Summary};
use crate::puppet::{Engine, Puppet};
use crate::receipt::Receipt;
use crate::relocate::Roots;
use crate::run::Run;
use crate::settings::{self, Options};
use anyhow::Result;
use bunraku_compile::{Applier, Compilation, Environment, Lookup, Settings};
use bunraku_hiera::Request;
use bunraku_report::Residue;
use bunraku_ruby::Pool;
use bunraku_value::Error;
use bunraku_world::{Call, Digest, Record, Tree, World};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub struct Side<'run> {
    pub(crate) run: &'run Run,
    pub(crate) tree: Tree,
    pub(crate) environment: Environment,
    ruby: Arc<Pool>,
    engine: Engine,
    pub(crate) puppet: Puppet,
    settings_digest: Digest,
    /// Every path under which the side's files can be reached, its home included.
    roots: Roots,
    /// Whether each recorded call that was asked again gave the same answer.
    asked_again: Mutex<FxHashMap<Digest, bool>>,
    pub(crate) reception: Reception<'run>,
    /// Last, so that the files outlive the Ruby workers.
    pub(crate) files: Arc<Files>,
}

/// A node's outcome on a side: just compiled, or in the cache and not loaded yet.
pub struct Known {
    pub(crate) receipt: Option<Receipt>,
    outcome: Option<Outcome>,
}

impl<'run> Side<'run> {
    /// Puts the code on disk and reads its settings. Sides that are open together have different `role`s.
    pub fn open(run: &'run Run, code: &Code, options: &Options, role: &str) -> Result<Self> {
        let options = &Options { exported: options.exported.for_new_side(), ..options.clone() };
        let files = Arc::new(code.lay_out(options, run, role)?);
        let reception = Reception::new(options, &files, &run.confinement)?;
        Side::on(run, files, options, reception)
    }

    pub(crate) fn on(run: &'run Run, files: Arc<Files>, options: &Options, reception: Reception<'run>) -> Result<Self> {
        let aliases = files.base.iter().map(|base| base.to_string_lossy().into_owned()).collect();
        let tree = Tree::in_run(&files.top, aliases, run.commands.clone()).with_database(options.exported.database());
        let settings = settings::settle(options, &files, &tree.recorder())?;
        let ruby = bunraku_ruby::Settings {
            ruby: options.ruby.clone(),
            modulepath: settings.modulepath.clone(),
            vendormoduledir: settings.vendormoduledir.clone(),
            puppet_version: settings.puppet_version.as_str().into(),
            time_limit: options.allowance.time.min(bunraku_ruby::Settings::default().time_limit),
            confinement: run.confinement.clone(),
            ..Default::default()
        };
        // Without a cache nothing passes between sides, so that such a run can check one with it.
        let replays = if run.cache.is_some() { run.replays.clone() } else { Arc::default() };
        let ruby = Arc::new(Pool::new(ruby, replays));
        let puppet = Puppet::new(&settings, options.ruby.clone(), &run.confinement);
        if options.engine == Engine::Puppet {
            puppet.version().map_err(|error| anyhow::anyhow!("{error}"))?;
        }
        let environment = Environment::new(settings, run.shared.clone(), ruby.clone());
        let digests = [settings::digest(environment.settings(), &tree), environment.metadata_digest(&tree)];
        Ok(Side {
            run,
            engine: options.engine,
            puppet,
            settings_digest: Digest::of_parts(digests),
            environment,
            ruby,
            roots: Roots::new(tree.roots().chain(files.home.to_str())),
            asked_again: Mutex::default(),
            tree,
            reception,
            files,
        })
    }

    pub fn engine(&self) -> Engine {
        self.engine
    }

    pub fn settings(&self) -> &Settings {
        self.environment.settings()
    }

    /// What the user should know of how the side was put together. One sentence each.
    pub fn notices(&self) -> &[String] {
        &self.files.grafts.notices
    }

    /// Where the relative paths in an outcome start.
    pub fn root(&self) -> &Path {
        &self.files.top
    }

    /// The node's catalog or failure, from the cache if it is there.
    pub fn outcome(&self, node: &Node) -> Outcome {
        self.load(self.know(node), node)
    }

    /// The catalog to apply to this host. It is never cached.
    pub fn local_outcome(&self, name: &str, trusted_extensions: bunraku_value::Map, applier: &Applier) -> Outcome {
        let node = bunraku_compile::Node { name: name.into(), trusted_extensions, ..Default::default() };
        let world = self.tree.recorder();
        self.adopt(self.environment.compile_for(&world, &node, Some(applier)), &world)
    }

    /// The same for a catalog that was compiled elsewhere, whose `Deferred` values this code resolves.
    pub fn resolved_outcome(&self, name: &str, catalog: &bunraku_catalog::Catalog, applier: &Applier) -> Outcome {
        let node = bunraku_compile::Node { name: name.into(), ..Default::default() };
        let world = self.tree.recorder();
        self.adopt(self.environment.resolve_for(&world, &node, applier, catalog), &world)
    }

    /// Compiles the node unless the cache is proved to hold its outcome.
    pub fn know(&self, node: &Node) -> Known {
        if let Some(side) = self.delegate(node) {
            return side.know(node);
        }
        match self.subject(node).and_then(|subject| Receipt::find(self, subject)) {
            Some(receipt) => Known { receipt: Some(receipt), outcome: None },
            None => {
                let (outcome, receipt) = self.compile(node);
                Known { receipt, outcome: Some(outcome) }
            }
        }
    }

    pub fn load(&self, known: Known, node: &Node) -> Outcome {
        known.outcome.or_else(|| known.receipt?.outcome(self)).unwrap_or_else(|| self.compile(node).0)
    }

    /// What a catalog that stays as it is gives to a report. It is made when first asked for, and kept in the cache.
    pub fn residue(&self, known: Known, node: &Node) -> Option<Residue> {
        let place = self.cache().zip(known.receipt.as_ref().map(Receipt::residue_key));
        place.and_then(|(cache, key)| cache.get(key)).or_else(|| {
            let outcome = self.load(known, node);
            let residue = Residue::of(outcome.catalog.as_ref().ok()?, Some(&outcome.provenance));
            place.inspect(|(cache, key)| cache.put(*key, &residue));
            Some(residue)
        })
    }

    /// The outcome that another engine gives. Its reads are unknown, so it is never cached.
    pub(crate) fn outcome_by(
        &self,
        node: &Node,
        engine: impl FnOnce(&dyn World, &bunraku_compile::Node) -> Compilation,
    ) -> Outcome {
        self.attempt(node, engine).0
    }

    /// The result of a lookup. Texts in it may name the side's root: see [`Side::failure`] and [`Side::relative`].
    pub fn lookup(&self, node: &Node, request: &Request, after_compile: bool) -> Result<Lookup> {
        if let Some(side) = self.delegate(node) {
            return side.lookup(node, request, after_compile);
        }
        let node = self.describe(node).map_err(|failure| anyhow::anyhow!(failure.message))?;
        Ok(self.environment.lookup(&self.tree.recorder(), &node, request, after_compile))
    }

    pub fn failure(&self, error: &Error) -> Failure {
        Failure::new(error, &self.tree.recorder(), &self.roots)
    }

    /// Makes the paths in a text relative to the root.
    pub fn relative(&self, text: &str) -> String {
        self.roots.strip(text)
    }

    /// Whether a receipt from any side proves that this side gives the node the same outcome.
    pub(crate) fn honours(&self, receipt: &Receipt, node: &Node) -> bool {
        if let Some(side) = self.delegate(node) {
            return side.honours(receipt, node);
        }
        self.subject(node).is_some_and(|subject| receipt.holds(self, subject))
    }

    pub(crate) fn answers_alike(&self, call: &Call) -> bool {
        let verdicts = || self.asked_again.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(verdict) = verdicts().get(&call.id()) {
            return *verdict;
        }
        let verdict = self.ruby.ask_again(&self.tree, call.request()) == Some(call.answer());
        verdicts().insert(call.id(), verdict);
        verdict
    }

    pub(crate) fn cache(&self) -> Option<&'run Cache> {
        self.run.cache.as_ref()
    }

    /// The user's folder that this side is, or stands in for.
    pub(crate) fn home(&self) -> &str {
        self.files.home.to_str().unwrap_or_default()
    }

    pub(crate) fn absolute(&self, portable: &str) -> String {
        self.root().join(portable).to_string_lossy().into_owned()
    }

    fn subject(&self, node: &Node) -> Option<Digest> {
        (self.engine == Engine::Native).then_some(Digest::of_parts([self.settings_digest, self.node_digest(node)?]))
    }

    fn compile(&self, node: &Node) -> (Outcome, Option<Receipt>) {
        if let Some(side) = self.delegate(node) {
            return side.compile(node);
        }
        if self.engine == Engine::Puppet {
            return (self.outcome_in_puppet(node).0, None);
        }
        let (outcome, record, names_home) = self.attempt(node, |world, node| self.environment.compile(world, node));
        let receipt =
            self.subject(node).and_then(|subject| Receipt::issue(self, subject, record, &outcome, names_home));
        (outcome, receipt)
    }

    /// Gives the outcome, what it read, and whether its values name the side's home.
    fn attempt(
        &self,
        node: &Node,
        engine: impl FnOnce(&dyn World, &bunraku_compile::Node) -> Compilation,
    ) -> (Outcome, Record, bool) {
        let world = self.tree.recorder().roomy();
        let compile = || match self.describe(node) {
            Ok(node) => self.adopt(engine(&world, &node), &world),
            Err(failure) => Outcome::failed(*failure),
        };
        let mut outcome = catch_unwind(AssertUnwindSafe(compile)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Outcome::not_compiled(format!("bunraku met a fault of its own: {}", text.unwrap_or("a panic")))
        });
        if let Err(failure) = &mut outcome.catalog {
            failure.suspect(&self.run.confinement);
        }
        let names_home = outcome.relocate(&self.roots, self.home());
        let record = world.finish();
        outcome.note_queries(&record);
        (outcome, record, names_home)
    }

    fn adopt(&self, compilation: Compilation, world: &dyn World) -> Outcome {
        let Compilation { mut catalog, log, mut provenance } = compilation;
        if let Ok(catalog) = &mut catalog {
            let modules = crate::served::Modules { environment: &self.environment, world, roots: &self.roots };
            crate::served::resolve(catalog, modules, &mut provenance);
            crate::deferred::resolve(catalog, modules, &mut provenance);
            crate::providers::resolve(catalog, self.settings(), world, &mut provenance);
            let resources = catalog.resources.iter_mut().chain(&mut provenance.storage.exports);
            for file in resources.filter_map(|resource| resource.file.as_mut()) {
                if let Some(relative) = Some(self.tree.portable(file)).filter(|relative| relative.len() < file.len()) {
                    *file = relative.into();
                }
            }
        }
        let catalog = catalog.map_err(|error| Failure::new(&error, world, &self.roots));
        if let Err(failure) = &catalog {
            provenance.named_values.retain(|(_, value)| failure.may_quote(value, &log));
        }
        Outcome { catalog, provenance, log: Message::all(&log, &self.roots), queries: Vec::new() }
    }
}

impl Known {
    /// `None` when the compile fails.
    pub fn summary(&self) -> Option<Cow<'_, Summary>> {
        match &self.receipt {
            Some(receipt) => receipt.summary.as_ref().map(Cow::Borrowed),
            None => self.outcome.as_ref()?.summary().map(Cow::Owned),
        }
    }
}
