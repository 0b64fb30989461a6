//! What a Puppetfile declares.

use super::Deployer;
use crate::program;
use anyhow::{Context, Result, bail, ensure};
use bunraku_confine::Confinement;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const READER: &str = include_str!("../../../ruby/puppetfile.rb");
const TIME_LIMIT: Duration = Duration::from_secs(120);
const CONTROL_BRANCH: &str = ":control_branch";

#[derive(Deserialize)]
pub(super) struct Puppetfile {
    pub(super) entries: Vec<Entry>,
    pub(super) moduledir: PathBuf,
    pub(super) forge: Forge,
}

/// The Forge's address, which each deployer takes in a spelling of its own.
#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Forge {
    pub(super) for_r10k: Option<String>,
    pub(super) for_g10k: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub(super) struct Entry {
    pub(super) title: String,
    moduledir: PathBuf,
    /// A symbol keeps its colon.
    pub(super) options: BTreeMap<String, String>,
}

impl Puppetfile {
    pub(super) fn read(path: &Path, ruby: Option<&Path>, confinement: &Confinement) -> Result<Puppetfile> {
        let ruby = bunraku_ruby::Settings { ruby: ruby.map(Path::to_owned), ..Default::default() }.program();
        let mut command = Command::new(ruby.context("it is Ruby code, and Ruby was not found")?);
        command.args(["--disable-gems", "-e", READER]).arg(path).current_dir(path.parent().unwrap_or(path));
        let answer = program::run(crate::code::git::detach(&mut command), TIME_LIMIT, confinement, &[])?.success()?;
        let puppetfile: Puppetfile = serde_json::from_slice(&answer).context("it ended before its last line")?;
        let mut names = BTreeSet::new();
        for entry in &puppetfile.entries {
            let is_word =
                |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
            let is_valid = entry.title.splitn(2, ['-', '/']).all(is_word);
            ensure!(is_valid, "`{}` is neither `module` nor `owner/module`", entry.title);
            ensure!(names.insert(entry.name()), "it names the module {} twice", entry.name());
        }
        Ok(puppetfile)
    }
}

impl Entry {
    pub(super) fn name(&self) -> &str {
        self.title.rsplit(['-', '/']).next().unwrap_or_default()
    }

    /// The folder in which the module gets its own.
    pub(super) fn parent(&self) -> &Path {
        self.option("install_path").map_or(&self.moduledir, Path::new)
    }

    pub(super) fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    pub(super) fn is_local(&self) -> bool {
        self.option("local") == Some("true") || self.is_of_type("local")
    }

    pub(super) fn may_be_unreachable(&self) -> bool {
        self.option("ignore_unreachable") == Some("true")
    }

    pub(super) fn is_of_type(&self, name: &str) -> bool {
        self.option("type").is_some_and(|given| given.trim_start_matches(':') == name)
    }

    pub(super) fn git_url(&self) -> Option<&str> {
        self.option("git").or_else(|| self.option("source").filter(|_| self.is_of_type("git")))
    }

    /// The version as the Puppetfile spells it.
    pub(super) fn version(&self) -> Option<&str> {
        ["ref", "commit", "tag", "branch", "version", "revision", "rev"].into_iter().find_map(|name| self.option(name))
    }

    pub(super) fn follows_control_branch(&self) -> bool {
        self.version() == Some(CONTROL_BRANCH) || self.option("link") == Some("true")
    }

    /// The names that a git module's commit may go by. The first that the remote has counts.
    pub(super) fn references(&self, control_branches: &[String], deployer: &Deployer) -> Result<Vec<String>> {
        let mut names: Vec<&str> = match self.version() {
            _ if self.follows_control_branch() => control_branches.iter().map(String::as_str).collect(),
            Some("") => bail!("its reference is empty"),
            Some(name) => vec![name],
            None if deployer.is_g10k() => vec!["HEAD"],
            None => vec!["master"],
        };
        let fallbacks = ["default_branch", "fallback"].into_iter().filter_map(|name| self.option(name));
        names.extend(fallbacks.flat_map(|list| list.split('|')).map(str::trim));
        names.extend((self.version().is_none() && !self.follows_control_branch()).then_some("HEAD"));
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}
