//! Lays folders over a tree without changing it: the result is a new folder of links into both.

use super::links;
use anyhow::{Context, Result};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// A folder to lay over a place in the base.
pub(super) struct Layer {
    pub(super) place: PathBuf,
    pub(super) folder: PathBuf,
}

pub(super) struct Merge<'a> {
    base: &'a Path,
    /// What the base has and the result must not show.
    hidden: FxHashSet<&'a Path>,
    overlays: &'a [Layer],
    result: &'a Path,
    /// The base's own links. They are made anew, so that they can lead to an overlay's files.
    links: FxHashSet<&'a Path>,
    /// The folders that cannot be linked whole, since they hold such a link, something hidden or an overlay's place.
    opened: FxHashSet<&'a Path>,
}

impl<'a> Merge<'a> {
    pub(super) fn new(
        base: &'a Path,
        links: &'a [PathBuf],
        hidden: FxHashSet<&'a Path>,
        overlays: &'a [Layer],
        result: &'a Path,
    ) -> Self {
        let is_shown = |link: &&Path| !link.ancestors().any(|part| hidden.contains(part));
        let mut links: FxHashSet<_> = links.iter().map(PathBuf::as_path).filter(is_shown).collect();
        // Opening folders is the costly part, and is needless unless some link can lead into an overlay.
        if links.iter().all(|link| avoids_overlays(link, base, overlays) == Some(true)) {
            links.clear();
        }
        let holders = links.iter().chain(&hidden).flat_map(|path| path.ancestors().skip(1));
        let opened = holders.chain(overlays.iter().flat_map(|overlay| overlay.place.ancestors())).collect();
        Merge { base, hidden, overlays, result, links, opened }
    }

    pub(super) fn run(&self) -> Result<()> {
        self.merge_folder(Path::new(""), vec![self.base.to_owned()], false)
    }

    /// Fills the result's `folder` from `layers`, the last of which wins.
    fn merge_folder(&self, folder: &Path, mut layers: Vec<PathBuf>, in_library: bool) -> Result<()> {
        let starting_here = self.overlays.iter().filter(|overlay| overlay.place == folder);
        layers.extend(starting_here.map(|overlay| overlay.folder.clone()));
        let mut children = BTreeMap::<OsString, Vec<PathBuf>>::new();
        for layer in &layers {
            let may_hide = !self.hidden.is_empty() && *layer == self.base.join(folder);
            for entry in layer.read_dir().with_context(|| format!("cannot list {}", layer.display()))? {
                let entry = entry?;
                let is_hidden = may_hide && self.hidden.contains(folder.join(entry.file_name()).as_path());
                if !is_hidden && (entry.file_name() != ".git" || Some(layer) == layers.first()) {
                    children.entry(entry.file_name()).or_default().push(entry.path());
                }
            }
        }
        for (name, sources) in children {
            let is_library = in_library || (name == "lib" && layers.len() > 1);
            self.merge_child(&folder.join(name), sources, is_library)?;
        }
        Ok(())
    }

    /// Ruby resolves links before `require_relative`, so the libraries of a merged folder are copied, not linked.
    fn merge_child(&self, path: &Path, mut sources: Vec<PathBuf>, is_library: bool) -> Result<()> {
        let Some(winner) = sources.last().cloned() else { return Ok(()) };
        let result = self.result.join(path);
        if sources.len() > 1 {
            let hidden = sources.iter().rposition(|source| !source.is_dir()).map_or(0, |position| position + 1);
            sources.drain(..hidden.min(sources.len() - 1));
        }
        let is_copied = is_library && !winner.is_symlink();
        if sources.len() > 1 || ((is_copied || self.opened.contains(path)) && winner.is_dir()) {
            crate::cache::create_private_folder(&result)?;
            return self.merge_folder(path, sources, is_library);
        }
        let made = if self.links.contains(path) && winner == self.base.join(path) {
            symlink(links::moved_target(path, &winner.read_link()?, self.base, self.result), result)
        } else if is_copied {
            fs::copy(&winner, result).map(drop)
        } else {
            symlink(&winner, result)
        };
        made.with_context(|| format!("cannot lay out {}", winner.display()))
    }
}

/// Whether the link leads to no other link, and to nothing that an overlay has or hides.
fn avoids_overlays(link: &Path, base: &Path, overlays: &[Layer]) -> Option<bool> {
    let path = base.join(link);
    let reached = links::normalize(&path.parent()?.join(path.read_link().ok()?));
    let is_link = |path: &Path| path.starts_with(base) && path.is_symlink();
    let is_absent = |path: PathBuf| path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let avoids = |overlay: &Layer| {
        let place = base.join(&overlay.place);
        reached
            .strip_prefix(&place)
            .map_or(!place.starts_with(&reached), |inside| is_absent(overlay.folder.join(inside)))
    };
    Some(!reached.ancestors().any(is_link) && overlays.iter().all(avoids))
}
