//! Sets up what the options describe: the cache, the code and the fleet.

use super::{Selection, Shared};
use crate::puppetdb::{self, Access};
use crate::{terminal, trust};
use anyhow::{Context, Result, bail};
use bunraku_fleet::{Cache, Code, Exchange, Member, Options, Run, Side};
use std::path::PathBuf;

impl Shared {
    /// Gives `work` a run, and afterwards saves what the next can use. Trouble with the cache is only a warning.
    pub fn with_run<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let warn = |error: &anyhow::Error| terminal::warn(&format!("{error:#}"));
        let cache = (!self.no_cache).then(|| self.open_cache().inspect_err(warn).ok()).flatten();
        let confinement = self.confine.confinement();
        let run = Run::new(cache, confinement.clone());
        let result = work(&run);
        confinement.clear();
        run.save().unwrap_or_else(|error| warn(&error));
        // The process is about to end, which frees all parsed code much sooner than dropping it would.
        std::mem::forget(run);
        result
    }

    /// Gives `work` the code in the repo, ready to compile, and the chosen nodes.
    pub fn with_repo<T>(&self, selection: &Selection, work: impl FnOnce(&Side, Vec<Member>) -> Result<T>) -> Result<T> {
        let code = Code::folder(&self.repo)?;
        let access = self.puppetdb(&code);
        let options = Options { exported: access.exported()?, ..self.compile_options() };
        self.with_run(|run| {
            let side = Side::open(run, &code, &options, "only")?;
            side.notices().iter().for_each(|notice| terminal::warn(notice));
            let fleet = self.members(&[], &access, selection)?;
            let exchange = self.exchange(&side, &fleet, &Exchange::default())?;
            crate::diff::without_catalog([&exchange]).inspect(|notice| terminal::warn(notice));
            let members = selection.choose(fleet, &[&side], self.jobs())?;
            crate::facts::missing_legacy(&members, &options.puppet_version).inspect(|notice| terminal::warn(notice));
            work(&side, members)
        })
    }

    /// `trusted` is the code whose settings count.
    pub fn puppetdb<'a>(&'a self, trusted: &'a Code) -> Access<'a> {
        Access::new(&self.puppetdb, self.confdir.as_deref(), trusted)
    }

    /// With `--exported fleet`, lets the side's nodes see each other.
    pub fn exchange(&self, side: &Side, fleet: &[Member], before: &Exchange) -> Result<Exchange> {
        let counter = terminal::counter("catalogs gathered for collectors and queries");
        side.exchange(fleet, before, self.jobs(), &|| counter.inc(1))
    }

    /// The folder that `--facts` names, if it does.
    pub fn facts_folder(&self) -> Option<&PathBuf> {
        self.facts.as_ref().filter(|name| name.as_os_str() != puppetdb::AS_FACTS)
    }

    /// The fleet, or at least the part that `selection` can choose. A folder of facts that is not found as given is
    /// sought in the repo, or else in the first of `other_roots` that has it, and in the overlays.
    pub fn members(&self, other_roots: &[PathBuf], access: &Access, selection: &Selection) -> Result<Vec<Member>> {
        if self.facts.is_some() && self.facts_folder().is_none() {
            return access.members(&selection.selectors()?);
        }
        let name = self.facts.clone().unwrap_or_else(|| "facts".into());
        if self.facts.is_some() && name.exists() {
            return bunraku_fleet::members(&[name]);
        }
        let inside = |root: &PathBuf| Some(root.join(&name)).filter(|place| place.exists());
        let own = std::iter::once(&self.repo).chain(other_roots).find_map(inside);
        let places: Vec<_> = own.into_iter().chain(self.overlay.iter().filter_map(inside)).collect();
        if places.is_empty() && self.facts.is_none() && access.configured()?.is_some() {
            return access.members(&selection.selectors()?);
        }
        if places.is_empty() {
            let place = self.repo.join(name);
            bail!(
                "found no facts at {}; give --facts a folder with a NODE.json or NODE.yaml for each node, or --puppetdb",
                place.display()
            );
        }
        bunraku_fleet::members(&places)
    }

    fn open_cache(&self) -> Result<Cache> {
        let xdg = || std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let default = || Some(xdg().or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("bunraku"));
        let folder = self.cache_dir.clone().or_else(default).context("found no home folder for the cache")?;
        trust::ensure_nothing_committed_in(&folder).context("the cache is not used")?;
        let ruby =
            bunraku_ruby::Settings { ruby: self.ruby.clone().map(PathBuf::from), ..Default::default() }.program();
        Cache::open(&folder, u64::from(self.cache_size) << 20, ruby.as_deref())
    }
}
