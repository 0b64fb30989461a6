//! Keeps the cache bounded. Whatever cannot be removed now is left for the next run.

use super::{CHECKOUTS, ENTRIES, MODULES, PACKS, TEMPORARY, try_lock};
use std::cmp::Reverse;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MOST_CHECKOUTS: usize = 6;

/// Longer than any run: a temporary file of this age belongs to one that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

const MODULES_KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

pub(super) fn shrink(cache: &Path, limit: u64) {
    let mut kept = 0;
    for (path, metadata) in newest_first(cache, &[ENTRIES, PACKS]) {
        kept += metadata.len();
        if kept > limit {
            remove(&path);
        }
    }
    for (folder, lifetime) in [(TEMPORARY, ABANDONED_AFTER), (MODULES, MODULES_KEPT_FOR)] {
        for (path, metadata) in newest_first(cache, &[folder]) {
            if metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > lifetime)) {
                remove(&path);
            }
        }
    }
    let locks = newest_first(cache, &[CHECKOUTS]).into_iter().filter(|(_, metadata)| metadata.is_file());
    for (lock, _) in locks.skip(MOST_CHECKOUTS) {
        let checkout = lock.with_extension("");
        if let Ok(Some(_held)) = try_lock(&checkout) {
            remove(&checkout);
            remove(&lock);
        }
    }
}

fn newest_first(cache: &Path, folders: &[&str]) -> Vec<(PathBuf, Metadata)> {
    let entries = folders.iter().filter_map(|folder| cache.join(folder).read_dir().ok()).flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
    found.sort_by_key(|(_, metadata)| Reverse((metadata.mtime(), metadata.mtime_nsec())));
    found
}

fn remove(path: &Path) {
    let _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}
