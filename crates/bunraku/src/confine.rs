//! The options that say what the code's own programs may do.

use crate::terminal;
use bunraku_confine::{Confinement, Policy};
use std::path::PathBuf;

#[derive(clap::Args, Clone)]
#[group(id = "confinement")]
pub struct Settings {
    /// Give no network to templates, functions, generate(), the classifier and the Puppetfile's deployer
    #[arg(long, help_heading = "Untrusted code")]
    offline: bool,

    /// Let them write here too, and not only to their temporary folder; can be repeated
    #[arg(long, value_name = "PATH", value_parser = existing, help_heading = "Untrusted code")]
    writable: Vec<PathBuf>,

    /// Let them write anywhere: only for code that you trust
    #[arg(long, alias = "no-sandbox", help_heading = "Untrusted code")]
    no_confine: bool,
}

impl Settings {
    pub fn confinement(&self) -> Confinement {
        Confinement::new(Policy {
            is_confined: !self.no_confine,
            is_offline: self.offline,
            writable: self.writable.clone(),
            warn: terminal::warn,
        })
    }
}

fn existing(path: &str) -> std::io::Result<PathBuf> {
    std::fs::canonicalize(path)
}
