//! `bunraku apply`.

use crate::host::{self, Host, absolute};
use crate::{diagnostic, limits, options};
use anyhow::{Context, Result, bail, ensure};
use bunraku_apply::{Entry, Level, Log, Report, Settings, facts};
use bunraku_catalog::Catalog;
use bunraku_fleet::{Applier, Code, Facts, Format, Options, Outcome, Run, SYSTEM_MODULES, Side};
use bunraku_value::{Map, PuppetVersion};
use std::cell::OnceCell;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, a folder of them, or - for standard input [default: the main manifest of --repo]
    manifest: Option<PathBuf>,

    /// Apply this code
    #[arg(long, short, value_name = "CODE", conflicts_with = "manifest")]
    execute: Option<String>,

    /// Apply a compiled catalog, or with - one from standard input
    #[arg(long, short, value_name = "FILE", conflicts_with_all = ["manifest", "execute"])]
    catalog: Option<PathBuf>,

    /// Exit with 2 for changes, 4 for failures and 6 for both
    #[arg(long, alias = "detailed_exitcodes")]
    detailed_exitcodes: bool,

    /// Short for --verbose --detailed-exitcodes --show-diff
    #[arg(long, short)]
    test: bool,

    /// Also log what has the level `info`
    #[arg(long, short)]
    verbose: bool,

    /// Apply only the resources that have one of these tags
    #[arg(long, value_name = "TAGS", value_delimiter = ',')]
    tags: Vec<String>,

    /// Leave out the resources that have one of these tags
    #[arg(long, alias = "skip_tags", value_name = "TAGS", value_delimiter = ',')]
    skip_tags: Vec<String>,

    /// Apply a catalog in which one resource owns a file's content and another changes it
    #[arg(long, alias = "allow_two_owners")]
    allow_two_owners: bool,

    /// Where to write the run's JSON report [default: last_run_report.json in --vardir; with --noop, nowhere]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Puppet's option; the log has no colour
    #[arg(long, hide = true, value_name = "WHEN")]
    color: Option<String>,

    #[command(flatten)]
    host: Host,

    /// The environment: its environment.conf, hiera.yaml and modules are read
    #[arg(long, value_name = "DIR", default_value = ".", help_heading = "Code and facts")]
    repo: PathBuf,

    /// A JSON or YAML file of facts, laid over the core ones; Facter is then not run
    #[arg(long, value_name = "FILE", help_heading = "Code and facts")]
    facts: Option<PathBuf>,

    /// The node's name [default: the host's full name]
    #[arg(long, value_name = "NAME", help_heading = "Code and facts")]
    certname: Option<String>,

    /// Folders of modules, separated by colons [default: from environment.conf, or modules and Puppet's system folders]
    #[arg(long, value_name = "DIRS", help_heading = "Code and facts")]
    modulepath: Option<String>,

    /// The global Hiera layer [default: hiera.yaml in --confdir, if it is there]
    #[arg(long, alias = "hiera_config", value_name = "FILE", help_heading = "Code and facts")]
    hiera_config: Option<PathBuf>,

    /// Whose defaults to use: 7, 8, or a full version such as 7.23.0 [default: 8]
    #[arg(long, alias = "puppet_version", value_name = "VERSION", value_parser = options::version, help_heading = "Code and facts")]
    puppet_version: Option<PuppetVersion>,

    /// The value of $environment [default: production]
    #[arg(long, value_name = "NAME", help_heading = "Code and facts")]
    environment: Option<String>,

    #[command(flatten)]
    limits: limits::Settings,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let mut settings = arguments.host.settings()?;
    settings.show_diff |= arguments.test;
    settings.tags.clone_from(&arguments.tags);
    settings.skip_tags.clone_from(&arguments.skip_tags);
    settings.allow_two_owners = arguments.allow_two_owners;
    let run = Run::new(None, Default::default());
    let side = Side::open(&run, &Code::folder(&arguments.repo)?, &arguments.compile_options(&settings)?, "only")?;
    settings.root = Some(side.root().into());
    settings.modulepath = side.settings().modulepath.iter().map(|folder| folder.as_str().into()).collect();
    let given_facts = arguments.facts.as_deref().map(read_facts).transpose()?;
    let given_catalog = arguments.catalog.as_deref().map(read_catalog).transpose()?;
    let _lock = arguments.host.lock(&settings)?;

    let least = match (arguments.host.debug, arguments.verbose || arguments.test) {
        (true, _) => Level::Debug,
        (false, true) => Level::Info,
        (false, false) => Level::Notice,
    };
    let show = |entry: &Entry| host::show(entry, least);
    let mut log = Log::new(&show);
    let name = arguments.certname.clone().unwrap_or_else(|| facts::fqdn().to_lowercase());
    let started = Instant::now();
    let Outcome { catalog, provenance, log: messages, .. } =
        prepare(&side, &name, given_facts, given_catalog.as_ref(), &settings)?;
    log.hide(provenance.secrets.iter().map(|secret| secret.as_str()));
    messages.iter().for_each(|message| log.say(Level::named(&message.level), "", &message.text));
    let report = match catalog {
        Ok(catalog) => {
            let (environment, seconds) = (&catalog.environment, started.elapsed().as_secs_f64());
            if given_catalog.is_none() {
                let message =
                    format!("Compiled catalog for {name} in environment {environment} in {seconds:.2} seconds");
                log.say(Level::Notice, "", &message);
            }
            bunraku_apply::apply(catalog, &provenance, &settings, &mut log)
        }
        Err(failure) => {
            let text = diagnostic::render(&failure);
            log.say(Level::Error, "", text.strip_prefix("error: ").unwrap_or(&text));
            Report::refused()
        }
    };

    let default_path = || (!settings.noop).then(|| settings.vardir.join("last_run_report.json"));
    let saved =
        arguments.report.or_else(default_path).map_or(Ok(()), |path| report.save(&path, &name, settings.noop, &log));
    let mut code = report.exit_code();
    if let Err(error) = saved {
        log.say(Level::Error, "", &format!("{error:#}"));
        code |= if report.refused { 0 } else { 4 };
    }
    Ok(if arguments.detailed_exitcodes || arguments.test || report.refused { code.into() } else { ExitCode::SUCCESS })
}

impl Arguments {
    /// As in `puppet apply`, paths start at the current folder.
    fn compile_options(&self, settings: &Settings) -> Result<Options> {
        let reads_input = self.manifest.as_deref() == Some(Path::new("-"));
        let input = reads_input.then(|| std::io::read_to_string(std::io::stdin())).transpose();
        let folder = |folder: &str| if folder.starts_with('$') { Ok(folder.into()) } else { absolute(folder) };
        let folders =
            |path: &str| path.split(':').filter(|part| !part.is_empty()).map(folder).collect::<Result<Vec<_>>>();
        let default_hiera = || Some(Path::new(&settings.confdir).join("hiera.yaml")).filter(|path| path.is_file());
        let no_code = self.catalog.as_ref().map(|_| String::new());
        Ok(Options {
            code: input.context("cannot read standard input")?.or(self.execute.clone()).or(no_code),
            manifest: self.manifest.as_ref().map(absolute).transpose()?,
            modulepath: self.modulepath.as_deref().map(folders).transpose()?.map(|folders| folders.join(":")),
            basemodulepath: Some(SYSTEM_MODULES.into()),
            hiera_config: self.hiera_config.clone().or_else(default_hiera).map(absolute).transpose()?,
            environment: self.environment.clone(),
            confdir: Some(settings.confdir.clone()),
            puppet_version: self.puppet_version.clone().unwrap_or_default(),
            allowance: self.limits.allowance(),
            ..Options::default()
        })
    }
}

fn read_facts(path: &Path) -> Result<Facts> {
    let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
    let read = || Facts::parse(&std::fs::read(path)?, if is_yaml { Format::Yaml } else { Format::Json });
    read().with_context(|| format!("cannot read the facts in {}", path.display()))
}

fn read_catalog(path: &Path) -> Result<Catalog> {
    let read = || {
        let mut bytes = Vec::new();
        match path.to_str() {
            Some("-") => std::io::stdin().read_to_end(&mut bytes)?,
            _ => std::fs::File::open(path)?.read_to_end(&mut bytes)?,
        };
        let catalog = Catalog::read(&bytes)?;
        ensure!(
            !catalog.from_puppetdb,
            "it comes from PuppetDB, which keeps neither secrets nor the order of resources"
        );
        if let Some(id) = bunraku_diff::masked_resources(&catalog).next() {
            bail!("it comes from a report, and {} has a mask in place of a secret", catalog.resources[id]);
        }
        Ok(catalog)
    };
    read().with_context(|| format!("cannot apply the catalog {}", path.display()))
}

/// Compiles, unless a catalog is given, and resolves the `Deferred` values.
fn prepare(
    side: &Side,
    name: &str,
    given: Option<Facts>,
    catalog: Option<&Catalog>,
    settings: &Settings,
) -> Result<Outcome> {
    let version = &side.settings().puppet_version;
    let gather = || -> Result<Map> {
        let with_legacy = version.major() < 8;
        let from_facter = if given.is_none() { facts::from_facter(&settings.modulepath, with_legacy)? } else { None };
        let mut facts = Facts::parse(&from_facter.unwrap_or_else(|| facts::native(with_legacy)), Format::Json)?.values;
        let own = [("clientcert", name), ("clientversion", version.as_str()), ("puppetversion", version.as_str())];
        facts.extend(own.map(|(fact, value)| (fact.into(), value.into())));
        facts.insert("clientnoop".into(), settings.noop.into());
        facts.extend(given.iter().flat_map(|given| given.values.clone()));
        Ok(facts)
    };
    let gathered = OnceCell::new();
    let facts = || gathered.get_or_init(gather).as_ref().cloned().unwrap_or_default().into();
    let extensions = given.as_ref().map(|given| given.trusted_extensions.clone()).unwrap_or_default();
    let applier = Applier { types: bunraku_apply::supplied_types(), facts: &facts };
    let outcome = match catalog {
        Some(catalog) => side.resolved_outcome(name, catalog, &applier),
        None => side.local_outcome(name, extensions, &applier),
    };
    gathered.into_inner().transpose()?;
    Ok(outcome)
}
