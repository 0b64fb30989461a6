//! The options that every command that compiles has.

use crate::puppetdb::{self, Access};
use crate::{confine, limits, terminal, trust};
use anyhow::{Context, Result, bail};
use bunraku_fleet::{
    Cache, Code, Contents, Deployment, Engine, Exchange, FactOverride, Member, Options, Run, Selector, Side,
};
use bunraku_value::PuppetVersion;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Args, Clone)]
pub struct Shared {
    /// The environment: its environment.conf, hiera.yaml and bunraku.toml are read
    #[arg(long, value_name = "DIR", default_value = ".", help_heading = "Code and facts")]
    pub repo: PathBuf,

    /// Holds NODE.json or NODE.yaml for each node; or the word puppetdb [default: facts in the repo, or else PuppetDB]
    #[arg(long, value_name = "DIR", help_heading = "Code and facts")]
    pub facts: Option<PathBuf>,

    /// A folder to lay over each side, such as private data; can be repeated, and the last wins
    #[arg(long, value_name = "DIR", help_heading = "Code and facts")]
    pub overlay: Vec<PathBuf>,

    /// Set a fact on every node, such as os.release.major=13; can be repeated
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Code and facts")]
    fact: Vec<FactOverride>,

    /// Set an extension of every node's certificate, such as pp_role=web; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = fact_in("trusted.extensions"), help_heading = "Code and facts")]
    trusted_extension: Vec<FactOverride>,

    /// Set a server fact, such as servername=puppet1.example.org; can be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = fact_in("server_facts"), help_heading = "Code and facts")]
    server_fact: Vec<FactOverride>,

    /// An external node classifier, run on each side with the node's name; a relative path is each side's own file
    #[arg(long, value_name = "COMMAND", alias = "external-nodes", help_heading = "Code and facts")]
    pub enc: Option<String>,

    /// What deploys each side's Puppetfile: auto, r10k, g10k, the absolute path of either, or none
    #[arg(long, value_name = "PROGRAM", default_value = "auto", value_parser = deployment, help_heading = "Code and facts")]
    deployer: Deployment,

    /// The main manifest, a file or a folder [default: from environment.conf, or manifests]
    #[arg(long, value_name = "PATH", help_heading = "Puppet's settings")]
    pub manifest: Option<String>,

    /// Folders of modules, separated by colons [default: from environment.conf, or modules]
    #[arg(long, value_name = "DIRS", help_heading = "Puppet's settings")]
    modulepath: Vec<String>,

    /// What $basemodulepath stands for [default: Puppet's system folders]
    #[arg(long, value_name = "DIRS", help_heading = "Puppet's settings")]
    basemodulepath: Vec<String>,

    /// The global Hiera layer [default: none]
    #[arg(long, value_name = "FILE", help_heading = "Puppet's settings")]
    hiera_config: Option<String>,

    /// Whose defaults to use: 7, 8, or a full version such as 7.23.0 [default: 8; for verify, the installed]
    #[arg(long, value_name = "VERSION",  value_parser = version, help_heading = "Puppet's settings")]
    pub puppet_version: Option<PuppetVersion>,

    /// The value of $environment [default: production]
    #[arg(long, value_name = "NAME", help_heading = "Puppet's settings")]
    environment: Option<String>,

    /// The value of $settings::confdir [default: /etc/puppetlabs/puppet]
    #[arg(long, value_name = "DIR", help_heading = "Puppet's settings")]
    pub confdir: Option<String>,

    /// What compiles the catalogs: bunraku itself, or the installed Puppet or OpenVox
    #[arg(long, default_value = "native", value_parser = engine(), help_heading = "Running")]
    pub engine: Engine,

    /// How many nodes to compile at once [default: all cores]
    #[arg(long, short, value_name = "N", help_heading = "Running")]
    jobs: Option<NonZeroUsize>,

    /// The Ruby that runs modules' code [default: Puppet's own, or ruby from PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "Running")]
    ruby: Option<String>,

    /// Where to keep results between runs [default: bunraku in the XDG cache folder]
    #[arg(long, value_name = "DIR", help_heading = "Running")]
    cache_dir: Option<PathBuf>,

    /// The most that the kept results may take, in MiB
    #[arg(long, value_name = "MIB", default_value_t = 2048, help_heading = "Running")]
    cache_size: u32,

    /// Compile everything, and keep nothing
    #[arg(long, help_heading = "Running")]
    pub no_cache: bool,

    #[command(flatten)]
    limits: limits::Settings,

    #[command(flatten)]
    puppetdb: puppetdb::Settings,

    #[command(flatten)]
    pub confine: confine::Settings,
}

#[derive(Args, Clone)]
pub struct Selection {
    /// Which nodes, separated by commas: names, globs, re:PATTERN, O:role, P:profile, C:class, R:type, F:fact=value
    /// [default: all]
    #[arg(long, value_name = "SELECTOR")]
    pub nodes: Vec<String>,
}

pub fn version(text: &str) -> Result<PuppetVersion, String> {
    text.parse().map_err(|error: bunraku_value::Error| error.to_string())
}

fn fact_in(hash: &'static str) -> impl Fn(&str) -> Result<FactOverride> + Clone {
    move |assignment| format!("{hash}.{assignment}").parse()
}

fn deployment(text: &str) -> Result<Deployment> {
    Ok(match text {
        "auto" => Deployment::Auto,
        "none" => Deployment::None,
        // A relative path would be the working tree's file, which a change can edit.
        _ if text.contains('/') && !text.starts_with('/') => bail!("give a name in PATH, or an absolute path"),
        program => Deployment::Program(program.into()),
    })
}

/// A classifier's command, unless it is `none`.
pub fn classifier(command: Option<&String>) -> Option<String> {
    command.filter(|command| *command != "none").cloned()
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(["native", "puppet"])
        .map(|name| if name == "puppet" { Engine::Puppet } else { Engine::Native })
}

impl Shared {
    pub fn compile_options(&self) -> Options {
        let joined = |folders: &[String]| (!folders.is_empty()).then(|| folders.join(":"));
        Options {
            manifest: self.manifest.clone(),
            code: None,
            modulepath: joined(&self.modulepath),
            basemodulepath: joined(&self.basemodulepath),
            hiera_config: self.hiera_config.clone(),
            environment: self.environment.clone(),
            confdir: self.confdir.clone(),
            puppet_version: self.puppet_version.clone().unwrap_or_default(),
            engine: self.engine,
            exported: Default::default(),
            overlays: self.overlay.clone(),
            ruby: self.ruby.clone().map(PathBuf::from),
            deployment: self.deployer.clone(),
            enc: classifier(self.enc.as_ref()),
            facts: [&self.fact[..], &self.trusted_extension, &self.server_fact].concat(),
            allowance: self.limits.allowance(),
        }
    }

    pub fn jobs(&self) -> usize {
        self.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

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
            work(&side, selection.choose(fleet, &[&side], self.jobs())?)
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
