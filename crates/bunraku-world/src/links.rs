//! The symbolic links in a folder.

use ecow::EcoString;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug)]
pub struct Link {
    pub name: EcoString,
    pub target: PathBuf,
    /// The real folder from which a relative target starts.
    pub origin: PathBuf,
}

/// A tree that `has_layers` is made of links to its layers' files, which are not the user's. The folder lies `depth`
/// below its root.
pub(crate) fn find(folder: &Path, depth: usize, has_layers: bool) -> Arc<[Link]> {
    let is_link = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_symlink());
    let link = |entry: DirEntry| {
        let mut path = entry.path();
        let mut target = path.read_link().ok()?;
        if has_layers && is_same_place(&path, &target, depth) {
            (target, path) = (target.read_link().ok()?, target);
        }
        let name = entry.file_name().to_string_lossy().as_ref().into();
        Some(Link { name, target, origin: path.parent()?.canonicalize().ok()? })
    };
    let mut links: Vec<Link> =
        folder.read_dir().into_iter().flatten().flatten().filter(is_link).filter_map(link).collect();
    links.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    links.into()
}

/// Whether the target is the same file in another tree: both end in `MODULE/files/NAME` or deeper, or in all of a
/// shorter path.
fn is_same_place(link: &Path, target: &Path, depth: usize) -> bool {
    let shared = (depth + 1).min(3);
    target.is_absolute() && link.iter().rev().take(shared).eq(target.iter().rev().take(shared))
}
