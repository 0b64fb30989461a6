//! Paths and symbolic links that must keep their meaning in a copy of a tree.

use crate::schedule::map_in_parallel;
use std::fs::DirEntry;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Listing folders mostly waits for the disk.
const LISTERS: usize = 4;

/// Resolves `.` and `..` without asking the disk. A relative path keeps the `..` with which it climbs out.
pub(crate) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(normal.pop()),
            (other, _) => normal.push(other),
        }
    }
    normal
}

/// Where `path`, relative to the tree `original` or absolute, is found once that tree is copied to `copy`.
pub(crate) fn moved(path: &Path, original: &Path, copy: &Path) -> PathBuf {
    let absolute = normalize(&original.join(path));
    absolute.strip_prefix(original).map_or_else(|_| absolute.clone(), |inside| copy.join(inside).components().collect())
}

/// The target for the copy of `link`, whose path is relative to the tree.
pub(super) fn moved_target(link: &Path, target: &Path, original: &Path, copy: &Path) -> PathBuf {
    let reached = normalize(&link.with_file_name("").join(target));
    if reached.is_relative() && !reached.starts_with("..") {
        target.to_owned()
    } else {
        moved(&reached, original, copy)
    }
}

/// The symbolic links at any depth below `top/folder`, relative to `top`.
pub(super) fn find(top: &Path, folder: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut links, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while !folders.is_empty() {
        for found in map_in_parallel(&std::mem::take(&mut folders), LISTERS, |folder| links_and_folders(top, folder)) {
            let [more_links, more_folders] = found?;
            links.extend(more_links);
            folders.extend(more_folders);
        }
    }
    Ok(links)
}

fn links_and_folders(top: &Path, folder: &Path) -> io::Result<[Vec<PathBuf>; 2]> {
    let [mut links, mut folders] = [Vec::new(), Vec::new()];
    for entry in entries(top, folder) {
        let entry = entry?;
        if entry.file_type()?.is_symlink() {
            links.push(folder.join(entry.file_name()));
        } else if is_entered(&entry)? {
            folders.push(folder.join(entry.file_name()));
        }
    }
    Ok([links, folders])
}

/// Visits all that lies below `top/folder`, each entry with its own folder. Follows no link.
pub(super) fn walk(
    top: &Path,
    folder: &Path,
    visit: &mut dyn FnMut(&Path, &DirEntry) -> io::Result<()>,
) -> io::Result<()> {
    for entry in entries(top, folder) {
        let entry = entry?;
        visit(folder, &entry)?;
        if is_entered(&entry)? {
            walk(top, &folder.join(entry.file_name()), visit)?;
        }
    }
    Ok(())
}

/// No compile can read through a folder that we may not list.
fn entries(top: &Path, folder: &Path) -> impl Iterator<Item = io::Result<DirEntry>> + use<> {
    top.join(folder).read_dir().into_iter().flatten()
}

fn is_entered(entry: &DirEntry) -> io::Result<bool> {
    Ok(entry.file_type()?.is_dir() && entry.file_name() != ".git")
}
