//! What `apply` and `resource` share: the options for this host, and the log.

use crate::terminal;
use anyhow::{Context, Result};
use bunraku_apply::{Entry, Level, Lock, Settings};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
pub struct Host {
    /// Tell what would change, and change nothing
    #[arg(long)]
    pub noop: bool,

    /// Undo an earlier --noop
    #[arg(long, overrides_with = "noop")]
    no_noop: bool,

    /// Also log what has the level `info` or `debug`
    #[arg(long, short)]
    pub debug: bool,

    /// Show how the content of files changes
    #[arg(long, alias = "show_diff")]
    show_diff: bool,

    /// Holds the default auth.conf and hiera.yaml, and is $settings::confdir
    #[arg(long, value_name = "DIR", default_value = "/etc/puppetlabs/puppet", help_heading = "This host")]
    confdir: PathBuf,

    /// Holds the lock, the last report and the backups [default: /var/lib/bunraku; if not root, in the XDG state folder]
    #[arg(long, value_name = "DIR", help_heading = "This host")]
    vardir: Option<PathBuf>,

    /// The socket of the slapd that openldap_global_conf manages
    #[arg(long, alias = "ldap_url", value_name = "URL", default_value = "ldapi:///", help_heading = "This host")]
    ldap_url: String,

    /// How long to wait for another run to end
    #[arg(long, value_name = "SECONDS", default_value_t = 0, help_heading = "This host")]
    waitforlock: u64,
}

impl Host {
    pub fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            noop: self.noop,
            show_diff: self.show_diff,
            confdir: absolute(&self.confdir)?,
            vardir: std::path::absolute(self.vardir.clone().or_else(default_vardir).context("give --vardir")?)?,
            ldap_url: self.ldap_url.clone(),
            ..Settings::default()
        })
    }

    /// A dry run takes none, so that it creates nothing.
    pub fn lock(&self, settings: &Settings) -> Result<Option<Lock>> {
        (!self.noop).then(|| Lock::take(&settings.vardir, Duration::from_secs(self.waitforlock))).transpose()
    }
}

fn default_vardir() -> Option<PathBuf> {
    if rustix::process::geteuid().is_root() {
        return Some("/var/lib/bunraku".into());
    }
    let xdg = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(xdg.or_else(|| Some(std::env::home_dir()?.join(".local/state")))?.join("bunraku"))
}

pub fn absolute(path: impl AsRef<std::path::Path>) -> Result<String> {
    let path = std::path::absolute(path)?.components().collect::<PathBuf>();
    Ok(path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))?.into())
}

/// As in Puppet, warnings and errors go to standard error. A log that cannot be written does not stop a run halfway.
pub fn show(entry: &Entry, least: Level) {
    if entry.level >= Level::Warning {
        terminal::tell(&entry.to_string());
    } else if entry.level >= least {
        let _ = terminal::print(terminal::harmless(&entry.to_string()).as_bytes());
    }
}
