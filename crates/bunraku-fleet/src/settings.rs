//! A side's settings, from the options and its own `environment.conf`.

use crate::code::Files;
use crate::puppet::Engine;
use anyhow::{Context, Result, bail, ensure};
use bunraku_compile::Settings;
use bunraku_value::{EcoString, PuppetVersion};
use bunraku_world::{Digest, Kind, Tree, World};
use std::collections::HashMap;
use std::path::PathBuf;

/// Where Puppet's own packages and Debian's keep the modules that all environments share.
pub const SYSTEM_MODULES: &str =
    "/etc/puppetlabs/code/modules:/opt/puppetlabs/puppet/modules:/etc/puppet/code/modules:/usr/share/puppet/modules";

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
}

pub(crate) fn settle(options: &Options, files: &Files, world: &dyn World) -> Result<Settings> {
    let mut settings = Settings::new(&files.resolve(""), options.puppet_version.clone());
    settings.environment = options.environment.as_deref().map_or(settings.environment, Into::into);
    settings.confdir = options.confdir.as_deref().map_or(settings.confdir, Into::into);

    let read_conf = || match world.file(&files.resolve("environment.conf"))? {
        Some(file) => parse_conf(&crate::decode(&file.bytes)?),
        None => Ok(HashMap::new()),
    };
    let conf = read_conf().context("cannot read environment.conf")?;
    let setting = |name: &str, given: &Option<String>, default: &str| {
        let value = given.as_ref().or(conf.get(name)).map_or(default, String::as_str);
        interpolate(value, options, &settings).with_context(|| format!("cannot use the {name} `{value}`"))
    };
    let manifest = setting("manifest", &options.manifest, "manifests")?;
    let default_modulepath = if options.basemodulepath.is_some() { "modules:$basemodulepath" } else { "modules" };
    let modulepath = setting("modulepath", &options.modulepath, default_modulepath)?;

    settings.manifest = files.resolve(&manifest).into();
    settings.code = options.code.as_deref().map(Into::into);
    ensure!(
        settings.code.is_some() || holds_manifest(world, &settings.manifest),
        "found no manifest at `{manifest}`; run bunraku in a Puppet environment, or give --repo or --manifest"
    );
    settings.modulepath.clear();
    for folder in modulepath.split(':').filter(|folder| !folder.is_empty()) {
        settings.modulepath.extend(expand_wildcards(folder, files)?);
    }
    if let Some(path) = &options.hiera_config {
        let config = settings.hiera_config.insert(files.resolve(path).into());
        ensure!(
            world.kind(config) == Some(Kind::File),
            "found no Hiera configuration at `{path}`; a file that is not in the repository can come from --overlay"
        );
    }
    Ok(settings)
}

/// Covers all of the settings but where the side lies.
pub(crate) fn digest(settings: &Settings, tree: &Tree) -> Digest {
    let Settings {
        root,
        environment,
        manifest,
        code,
        modulepath,
        hiera_config,
        confdir,
        puppet_version,
        server_facts,
        storeconfigs,
    } = settings;
    let paths = [root, manifest].into_iter().chain(modulepath).map(|path| tree.portable(path)).collect::<Vec<_>>();
    let hiera_config = hiera_config.as_ref().map(|path| tree.portable(path));
    Digest::of(
        format!("{:?}", (paths, hiera_config, environment, code, confdir, puppet_version, server_facts, storeconfigs))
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

fn interpolate(value: &str, options: &Options, settings: &Settings) -> Result<String> {
    let mut pieces = value.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let braced = piece.strip_prefix('{').and_then(|piece| piece.split_once('}'));
        let end = piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(piece.len());
        let (name, rest) = braced.unwrap_or(piece.split_at(end));
        result += match name {
            "basemodulepath" => options.basemodulepath.as_deref().unwrap_or(SYSTEM_MODULES),
            "environment" => &settings.environment,
            "confdir" => &settings.confdir,
            "codedir" => "/etc/puppetlabs/code",
            "environmentpath" => "/etc/puppetlabs/code/environments",
            _ => bail!("the value of ${name} is not known here"),
        };
        result += rest;
    }
    Ok(result)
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
