//! A side's settings, from the options and its own `environment.conf`.

use crate::code::{Deployment, Files};
use crate::inventory::FactOverride;
use crate::layout;
use crate::puppet::Engine;
use crate::puppetdb::Exported;
use anyhow::{Context, Result, bail, ensure};
use bunraku_compile::Settings;
use bunraku_value::limits::Allowance;
use bunraku_value::{EcoString, PuppetVersion};
use bunraku_world::{Digest, Kind, Tree, World};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// Where Puppet's own packages and Debian's keep the modules that all environments share.
pub const SYSTEM_MODULES: &str =
    "/etc/puppetlabs/code/modules:/opt/puppetlabs/puppet/modules:/etc/puppet/code/modules:/usr/share/puppet/modules";

/// Puppet's `vendormoduledir`, in its own packages and in Debian's.
const VENDORED_MODULES: [&str; 2] = ["/opt/puppetlabs/puppet/vendor_modules", "/usr/share/puppet/vendor_modules"];

/// How to compile. Relative paths in Puppet's settings start at the side's root.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub manifest: Option<String>,
    /// Code to compile in place of the manifest.
    pub code: Option<String>,
    /// Folders, separated by colons.
    pub modulepath: Option<String>,
    pub basemodulepath: Option<String>,
    pub hiera_config: Option<String>,
    pub environment: Option<String>,
    pub confdir: Option<String>,
    pub puppet_version: PuppetVersion,
    pub engine: Engine,
    /// Later ones win.
    pub overlays: Vec<PathBuf>,
    pub ruby: Option<PathBuf>,
    pub deployment: Deployment,
    /// The command of the external node classifier.
    pub enc: Option<String>,
    /// Later ones win.
    pub facts: Vec<FactOverride>,
    pub exported: Exported,
    pub allowance: Allowance,
}

impl Options {
    pub(crate) fn environment_name(&self) -> &str {
        self.environment.as_deref().unwrap_or("production")
    }
}

/// Turns the paths in an environment's settings into paths on its side.
struct Paths<'a> {
    options: &'a Options,
    files: &'a Files,
    environment: &'a str,
    /// The environment's folder, relative to the side's root.
    folder: String,
    /// The side's root, if that is a server's code folder.
    codedir: Option<String>,
    conf: HashMap<String, String>,
}

pub(crate) fn settle(options: &Options, files: &Files, world: &dyn World) -> Result<Settings> {
    let paths = Paths::new(options, files, options.environment_name())?;
    let mut settings = Settings::new(&files.resolve(&paths.folder), options.puppet_version.clone());
    settings.environment = options.environment_name().into();
    settings.storeconfigs = !matches!(options.exported, Exported::Off);
    settings.allowance = options.allowance;
    settings.confdir = options.confdir.as_deref().map_or(settings.confdir, Into::into);
    options.facts.iter().for_each(|fact| fact.apply_to_server(&mut settings.server_facts));

    let manifest = paths.setting("manifest", options.manifest.as_deref(), "manifests")?.join(":");
    settings.manifest = files.resolve(&manifest).into();
    settings.code = options.code.as_deref().map(Into::into);
    ensure!(
        settings.code.is_some() || holds_manifest(world, &settings.manifest),
        "found no manifest at `{manifest}`; name the main manifest, or give --repo the top of a Puppet environment"
    );
    settings.modulepath = paths.modulepath()?;
    settings.vendormoduledir =
        VENDORED_MODULES.into_iter().find(|folder| !world.list(folder).is_empty()).map(Into::into);
    if let Some(path) = &options.hiera_config {
        let config = settings.hiera_config.insert(files.resolve(&paths.with_environment(path)).into());
        ensure!(
            world.kind(config) == Some(Kind::File),
            "found no Hiera configuration at `{path}`; a file that is not in the repository can come from --overlay"
        );
    } else if let Some(codedir) = &paths.codedir {
        let config = EcoString::from(format!("{codedir}/hiera.yaml"));
        settings.hiera_config = Some(config).filter(|config| world.kind(config) == Some(Kind::File));
    }
    Ok(settings)
}

/// The modulepath before anything is laid over the side. A fault in it is left for [`settle`] to report.
pub(crate) fn modulepath_on_disk(options: &Options, files: &Files, environment: &str) -> Vec<EcoString> {
    Paths::new(options, files, environment).and_then(|paths| paths.modulepath()).unwrap_or_default()
}

/// Stands for what a server takes from `environment.conf` and we do not: the other settings, and the script that
/// `config_version` names. Either can fail every node.
pub(crate) fn unchecked_digest(options: &Options, files: &Files, world: &dyn World) -> Option<Digest> {
    let Paths { folder, conf, .. } = Paths::new(options, files, options.environment_name()).ok()?;
    let others: BTreeMap<_, _> =
        conf.iter().filter(|(name, _)| !["modulepath", "manifest"].contains(&name.as_str())).collect();
    let words = conf.get("config_version").into_iter().flat_map(|command| command.split_whitespace());
    // A checkout's `.git` is not the working tree's.
    let paths = words
        .filter(|word| !word.split('/').any(|part| part == ".git"))
        .map(|word| inside_environment(word).unwrap_or(word));
    let paths = paths.map(|path| files.resolve(&format!("{folder}/{path}")));
    let scripts = paths.filter_map(|path| Some((world.digest(&path).ok()??, world.mode(&path)? & 0o100)));
    Some(Digest::of(format!("{:?}", (others, Vec::from_iter(scripts))).as_bytes()))
}

impl<'a> Paths<'a> {
    fn new(options: &'a Options, files: &'a Files, environment: &'a str) -> Result<Self> {
        let folder = layout::folder_of(environment, options, files)?;
        let path = files.resolve(&format!("{folder}/environment.conf"));
        let read = || parse_conf(&crate::decode(&std::fs::read(&path)?)?);
        let conf =
            if Path::new(&path).exists() { read().context("cannot read environment.conf")? } else { HashMap::new() };
        let codedir = (folder != ".").then(|| files.resolve(""));
        Ok(Paths { options, files, environment, folder, codedir, conf })
    }

    fn modulepath(&self) -> Result<Vec<EcoString>> {
        let default = match (&self.options.basemodulepath, &self.codedir) {
            (Some(_), _) => "modules:$basemodulepath",
            (None, Some(_)) => "modules:$codedir/modules",
            (None, None) => "modules",
        };
        let folders = self.setting("modulepath", self.options.modulepath.as_deref(), default)?;
        Ok(folders.iter().map(|folder| expand_wildcards(folder, self.files)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// A setting's paths, absolute or relative to the side's root.
    fn setting(&self, name: &str, given: Option<&str>, default: &str) -> Result<Vec<String>> {
        let value = self.with_environment(given.or(self.conf.get(name).map(String::as_str)).unwrap_or(default));
        let mut paths = Vec::new();
        for piece in value.split(':').filter(|piece| !piece.is_empty()) {
            let inside = inside_environment(piece);
            let text = self.interpolate(inside.unwrap_or(piece));
            let text = text.with_context(|| format!("cannot use the {name} `{value}`"))?;
            let starts_at_root = given.is_some() || self.codedir.is_none() || piece == "$basemodulepath";
            paths.extend(match inside {
                Some(_) => vec![format!("{}{text}", self.folder)],
                None if starts_at_root || text.starts_with('/') => {
                    text.split(':').filter(|path| !path.is_empty()).map(str::to_owned).collect()
                }
                None => vec![format!("{}/{text}", self.folder)],
            });
        }
        Ok(paths)
    }

    /// Takes Hiera's spelling too.
    fn with_environment(&self, path: &str) -> String {
        path.replace("%{environment}", self.environment).replace("%{::environment}", self.environment)
    }

    fn interpolate(&self, value: &str) -> Result<String> {
        let codedir = self.codedir.as_deref().unwrap_or("/etc/puppetlabs/code");
        let mut pieces = value.split('$');
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let braced = piece.strip_prefix('{').and_then(|piece| piece.split_once('}'));
            let end =
                piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(piece.len());
            let (name, rest) = braced.unwrap_or(piece.split_at(end));
            result += &match (name, &self.options.basemodulepath) {
                ("basemodulepath", Some(given)) => given.clone(),
                ("basemodulepath", None) => SYSTEM_MODULES.replacen("/etc/puppetlabs/code", codedir, 1),
                ("environment", _) => self.environment.to_owned(),
                ("confdir", _) => self.options.confdir.as_deref().unwrap_or("/etc/puppetlabs/puppet").to_owned(),
                ("codedir", _) => codedir.to_owned(),
                ("environmentpath", _) => format!("{codedir}/{}", layout::FOLDER),
                _ => bail!("the value of ${name} is not known here"),
            };
            result += rest;
        }
        Ok(result)
    }
}

/// What follows the environment's name in a server's path such as `$codedir/environments/$environment/site`. That
/// folder is the code being compiled, wherever it now lies.
fn inside_environment(path: &str) -> Option<&str> {
    let (before, after) = path.rsplit_once("/${environment}").or_else(|| path.rsplit_once("/$environment"))?;
    let is_on_server = ["/etc/puppet", "$"].iter().any(|start| before.starts_with(start))
        && ["/environments", "environmentpath", "environmentpath}"].iter().any(|end| before.ends_with(end));
    (is_on_server && (after.is_empty() || after.starts_with('/'))).then_some(after)
}

/// Covers all of the settings but where the side lies.
pub(crate) fn digest(settings: &Settings, tree: &Tree) -> Digest {
    let Settings {
        root,
        environment,
        manifest,
        code,
        modulepath,
        vendormoduledir,
        hiera_config,
        confdir,
        puppet_version,
        server_facts,
        storeconfigs,
        // An outcome that a limit cut short is never kept.
        allowance: _,
    } = settings;
    let paths = [root, manifest].into_iter().chain(modulepath).map(|path| tree.portable(path)).collect::<Vec<_>>();
    let hiera_config = hiera_config.as_ref().map(|path| tree.portable(path));
    Digest::of(
        format!(
            "{:?}",
            (
                paths,
                vendormoduledir,
                hiera_config,
                environment,
                code,
                confdir,
                puppet_version,
                server_facts,
                storeconfigs
            )
        )
        .as_bytes(),
    )
}

/// The settings of the main section. As in Puppet, the first of two with one name counts.
fn parse_conf(text: &str) -> Result<HashMap<String, String>> {
    let mut settings = HashMap::new();
    let mut in_main = true;
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        match line.split_once('=') {
            _ if line.is_empty() || line.starts_with('#') => {}
            _ if line.starts_with('[') && line.ends_with(']') => in_main = line == "[main]",
            Some((name, value)) if in_main => {
                let value = value.trim().trim_matches(['"', '\'']);
                settings.entry(name.trim().to_owned()).or_insert_with(|| value.to_owned());
            }
            Some(_) => {}
            None => bail!("line {number} is not `name = value`"),
        }
    }
    Ok(settings)
}

fn expand_wildcards(folder: &str, files: &Files) -> Result<Vec<EcoString>> {
    let Some(wildcard) = folder.find(['*', '?', '[']) else { return Ok(vec![files.resolve(folder).into()]) };
    let (plain, pattern) = folder.split_at(folder[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&files.resolve(plain)));
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches =
        glob::glob_with(&pattern, options).with_context(|| format!("cannot use the modulepath `{folder}`"))?;
    matches.map(|path| Ok(path?.to_string_lossy().as_ref().into())).collect()
}

fn holds_manifest(world: &dyn World, path: &str) -> bool {
    world.kind(path) == Some(Kind::File)
        || crate::walk::files_under(world, path).iter().any(|file| file.ends_with(".pp"))
}
