//! Keeps a checked-out change from choosing programs, credentials, limits and places to write.

use crate::config::{FILE_NAME, Setting};
use crate::terminal;
use anyhow::{Context, Error, Result, ensure};
use bunraku_fleet::{Code, Review, is_committed};
use std::collections::BTreeSet;
use std::path::Path;

/// Besides PuppetDB's options. `confdir` may hold a puppetdb.conf.
const GUARDED: [&str; 13] = [
    "ruby",
    "enc",
    "from-enc",
    "to-enc",
    "deployer",
    "engine",
    "confdir",
    "offline",
    "time-limit",
    "memory-limit",
    "cache-dir",
    "cache-size",
    "out",
];

/// The branch's own settings, but with the guarded ones as they were before it.
pub fn revert<'s>(command: &str, own: Vec<Setting<'s>>, before: Vec<Setting<'s>>) -> Vec<Setting<'s>> {
    let (wanted, mut kept): (Vec<_>, Vec<_>) = own.into_iter().partition(|setting| is_guarded(command, setting));
    let reviewed: Vec<_> = before.into_iter().filter(|setting| is_guarded(command, setting)).collect();
    let differing =
        wanted.iter().chain(&reviewed).filter(|setting| wanted.contains(setting) != reviewed.contains(setting));
    for key in differing.map(key).collect::<BTreeSet<_>>() {
        terminal::warn(&format!(
            "this branch changes `{key}` in {FILE_NAME}, which counts only once it is merged; until then, give --{key}"
        ));
    }
    kept.extend(reviewed);
    kept
}

/// Fails on a guarded setting, where nothing tells whether it was reviewed.
pub fn refuse<'s>(command: &str, own: Vec<Setting<'s>>, cause: Error) -> Result<Vec<Setting<'s>>> {
    // Without the file, the code would have the network.
    match own.iter().filter(|setting| is_guarded(command, setting)).map(key).find(|key| *key != "offline") {
        Some(key) => Err(cause.context(format!("`{key}` counts only as the default branch has it, or as --{key}"))),
        None => Ok(own),
    }
}

fn is_guarded(command: &str, setting: &Setting) -> bool {
    let key = key(setting);
    // `facts pull` writes where the other commands read.
    key.starts_with("puppetdb") || GUARDED.contains(&key) || (command, key) == ("facts", "facts")
}

fn key<'s>((option, _): &Setting<'s>) -> &'s str {
    option.get_long().unwrap_or_default()
}

/// A file of the repository that settings name: as a trusted revision has it, or else as it was before this branch.
pub fn reviewed_file(trusted: &Code, name: &str) -> Result<Vec<u8>> {
    if trusted.commit().is_some()
        && let Some(content) = trusted.file(name)?
    {
        return Ok(content);
    }
    match Review::of(&trusted.user_folder(), name) {
        Review::Passed => Ok(std::fs::read(trusted.user_folder().join(name))?),
        Review::Pending { before } => before.context("this branch adds it, so it counts only once it is merged"),
        Review::Unknown(cause) => Err(cause.context("it counts only as the default branch has it")),
    }
}

/// A change could otherwise lead what bunraku writes to any folder.
pub fn ensure_no_committed_link(folder: &Path) -> Result<()> {
    let folder = std::path::absolute(folder)?;
    let link = folder.ancestors().find(|step| step.is_symlink() && is_committed(step));
    ensure!(
        link.is_none(),
        "{} is a link that is committed, and nothing is written through it",
        link.unwrap_or(&folder).display()
    );
    Ok(())
}

/// A change could otherwise bring its own results.
pub fn ensure_nothing_committed_in(folder: &Path) -> Result<()> {
    ensure_no_committed_link(folder)?;
    ensure!(!is_committed(&std::path::absolute(folder)?), "{} holds files that are committed", folder.display());
    Ok(())
}
