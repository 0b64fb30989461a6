//! How a run is set up.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub noop: bool,
    pub show_diff: bool,
    /// If there are any, only resources with one of these are applied.
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub allow_two_owners: bool,
    /// Holds the default `auth.conf`.
    pub confdir: String,
    /// Holds the lock, the last report and the backups.
    pub vardir: PathBuf,
    pub ldap_url: String,
    /// The root of the code, and the folders in which `puppet:///modules/` sources are sought.
    pub root: Option<PathBuf>,
    pub modulepath: Vec<PathBuf>,
}

impl Settings {
    pub(crate) fn selects(&self, resource: &bunraku_catalog::Resource) -> bool {
        let has = |tag: &String| resource.tags.iter().any(|own| own.eq_ignore_ascii_case(tag.trim()));
        (self.tags.is_empty() || self.tags.iter().any(has)) && !self.skip_tags.iter().any(has)
    }
}
