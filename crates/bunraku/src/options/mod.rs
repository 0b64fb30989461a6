//! The options that every command that compiles has.

mod run;
mod selection;

pub use selection::{Selection, widen};

use crate::{confine, limits, puppetdb};
use anyhow::{Result, bail};
use bunraku_fleet::{Deployment, Engine, FactOverride, Options};
use bunraku_value::PuppetVersion;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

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
    #[arg(long, value_name = "VERSION", value_parser = version, help_heading = "Puppet's settings")]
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
    #[arg(long, short, value_name = "N", value_parser = positive::<usize>, help_heading = "Running")]
    jobs: Option<usize>,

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

pub fn version(text: &str) -> Result<PuppetVersion, String> {
    text.parse().map_err(|error: bunraku_value::Error| error.to_string())
}

pub fn positive<T: FromStr + Default + PartialEq>(text: &str) -> Result<T, &'static str> {
    text.parse().ok().filter(|number| *number != T::default()).ok_or("give a whole number from 1 up, without a unit")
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
        self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get))
    }
}
