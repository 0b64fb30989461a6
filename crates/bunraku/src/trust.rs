//! Keeps a checked-out change from choosing programs, credentials and places to write.

use crate::config::{self, FILE_NAME};
use crate::terminal;
use anyhow::Result;
use bunraku_fleet::{Code, Repository};
use std::path::Path;
use toml::{Table, Value};

const GUARDED: [&str; 8] = ["ruby", "enc", "from-enc", "to-enc", "deployer", "offline", "cache-dir", "out"];

/// Where a guarded setting that this branch has committed differs from that of its merge base, gives the latter.
/// An edit that is not committed is the user's own.
pub fn without_unreviewed(mut settings: Table, repo: &Path) -> Table {
    // Git is asked only when there is something to guard.
    if has_guarded(&settings)
        && let Ok([base, head]) = committed(repo)
    {
        revert(&mut settings, &base, &head);
    }
    settings
}

fn is_guarded(key: &str) -> bool {
    key.starts_with("puppetdb") || GUARDED.contains(&key.replace('_', "-").as_str())
}

fn has_guarded(settings: &Table) -> bool {
    settings.iter().any(|(key, value)| value.as_table().map_or_else(|| is_guarded(key), has_guarded))
}

/// The settings at the merge base with the default branch, and at `HEAD`.
fn committed(repo: &Path) -> Result<[Table; 2]> {
    let repository = Repository::open(repo)?;
    let base = repository.merge_base(repository.default_branch()?, "HEAD")?;
    let at = |revision| config::read(&Code::revision(&repository, revision)?);
    Ok([at(&base).unwrap_or_default(), at("HEAD")?])
}

fn revert(settings: &mut Table, base: &Table, head: &Table) {
    let inner = |table: &Table, key: &str| table.get(key).and_then(Value::as_table).cloned().unwrap_or_default();
    let keys: Vec<String> = settings.keys().chain(base.keys()).cloned().collect();
    for key in keys {
        let own = settings.get(&key);
        if is_guarded(&key) && own == head.get(&key) && own != base.get(&key) {
            terminal::warn(&format!("this branch changes `{key}` in {FILE_NAME}, which counts only once it is merged"));
            settings.remove(&key);
            settings.extend(base.get(&key).map(|value| (key, value.clone())));
        } else if let Some(Value::Table(table)) = settings.get_mut(&key) {
            revert(table, &inner(base, &key), &inner(head, &key));
        }
    }
}
