//! Has r10k or g10k fetch modules.

use super::puppetfile::{Entry, Forge};
use crate::program;
use anyhow::{Context, Result, ensure};
use bunraku_confine::Confinement;
use bunraku_world::Digest;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// What deploys a side's Puppetfile.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Deployment {
    #[default]
    None,
    /// Whichever of r10k and g10k is installed.
    Auto,
    /// A name in `PATH`, or an absolute path. It is taken for g10k if its name says so.
    Program(PathBuf),
}

pub(super) struct Deployer {
    program: PathBuf,
    forge: Forge,
}

/// One module to fetch.
pub(super) struct Order {
    pub(super) name: String,
    /// Its line in a Puppetfile, with a commit in place of a branch or a tag.
    line: String,
    /// Whether the line will always give the same files.
    pub(super) is_pinned: bool,
}

impl Deployer {
    pub(super) fn find(deployment: &Deployment, forge: &Forge) -> Result<Option<Deployer>> {
        let preferred = if forge.for_g10k.is_some() { ["g10k", "r10k"] } else { ["r10k", "g10k"] };
        let program = match deployment {
            Deployment::None => None,
            Deployment::Auto => preferred.into_iter().find_map(|name| program::find(name.as_ref())),
            Deployment::Program(name) => {
                Some(program::find(name).with_context(|| format!("found no program `{}`", name.display()))?)
            }
        };
        Ok(program.map(|program| Deployer { program, forge: forge.clone() }))
    }

    pub(super) fn is_g10k(&self) -> bool {
        self.program.file_name().is_some_and(|name| name.to_string_lossy().contains("g10k"))
    }

    pub(super) fn order_commit(&self, name: &str, url: &str, commit: &str) -> Result<Order> {
        let line = format!("mod '{name}', :git => {}, :commit => '{commit}'", self.quote(url)?);
        Ok(Order { name: name.to_owned(), line, is_pinned: true })
    }

    /// A module from the Forge, Subversion or a tarball.
    pub(super) fn order(&self, entry: &Entry) -> Result<Order> {
        let mut words = vec![format!("mod '{}'", entry.title)];
        let is_pinned = entry.is_of_type("forge") && entry.version().is_some_and(|version| !version.starts_with(':'));
        if entry.is_of_type("forge") {
            words.push(entry.version().filter(|_| is_pinned).map_or(Ok(":latest".into()), |text| self.quote(text))?);
            if let Some(checksum) = entry.option("sha256sum").filter(|_| self.is_g10k()) {
                words.push(format!(":sha256sum => {}", self.quote(checksum)?));
            }
        } else {
            ensure!(!self.is_g10k(), "g10k deploys only from git and the Forge");
            for (name, value) in entry.options.iter().filter(|(name, _)| *name != "install_path") {
                words.push(format!(":{} => {}", self.quote(name)?, self.quote(value.trim_start_matches(':'))?));
            }
        }
        Ok(Order { name: entry.name().to_owned(), line: words.join(", "), is_pinned })
    }

    /// Covers all that decides an order's files.
    pub(super) fn key(&self, order: &Order) -> Digest {
        Digest::of_parts([self.program.to_string_lossy().as_ref(), &format!("{:?}", self.forge), &order.line])
    }

    /// Fetches each order into `folder/modules`. The deployer sees nothing of the repository.
    pub(super) fn deploy(&self, orders: &[&Order], folder: &Path, confinement: &Confinement) -> Result<()> {
        let mut command = Command::new(&self.program);
        let (forge_setting, forge) = if self.is_g10k() {
            command.args(["-puppetfile", "-quiet"]).env("g10k_cachedir", folder.join("downloads"));
            ("forge.baseUrl", &self.forge.for_g10k)
        } else {
            command.args(["puppetfile", "install"]);
            ("forge", &self.forge.for_r10k)
        };
        let forge =
            forge.as_ref().map(|url| anyhow::Ok(format!("{forge_setting} {}", self.quote(url)?))).transpose()?;
        let lines = forge.iter().chain(orders.iter().map(|order| &order.line));
        std::fs::write(folder.join("Puppetfile"), lines.flat_map(|line| [line, "\n"]).collect::<String>())?;
        crate::code::git::unattended(&mut command).current_dir(folder).env("TMPDIR", folder);
        let writable = [vec![folder.to_owned()], self.own_caches(), program::credential_agents()].concat();
        let failed = || format!("{} failed", self.program.display());
        program::run(&mut command, TIME_LIMIT, confinement, &writable)
            .and_then(program::Finished::success)
            .with_context(failed)?;
        let missing = orders.iter().find(|order| !folder.join("modules").join(&order.name).is_dir());
        missing.map_or(Ok(()), |order| Err(anyhow::anyhow!("it left out {}", order.name))).with_context(failed)
    }

    /// Where r10k keeps its downloads: by default, and where servers usually put them.
    fn own_caches(&self) -> Vec<PathBuf> {
        if self.is_g10k() {
            return Vec::new();
        }
        // Only a folder that exists can be opened to it. If this one cannot be made, r10k says so when it needs it.
        let default = std::env::home_dir().map(|home| home.join(".r10k"));
        let default = default.filter(|folder| std::fs::create_dir_all(folder).is_ok());
        default.into_iter().chain(["/var/cache/r10k", "/opt/puppetlabs/puppet/cache/r10k"].map(PathBuf::from)).collect()
    }

    /// g10k has no escapes, and splits its commands at spaces.
    fn quote(&self, text: &str) -> Result<String> {
        let is_special = |letter: char| letter.is_whitespace() || "'\"\\#,".contains(letter);
        ensure!(
            !self.is_g10k() || !text.contains(is_special),
            "g10k cannot read `{}`",
            program::without_credentials(text)
        );
        Ok(format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'")))
    }
}
