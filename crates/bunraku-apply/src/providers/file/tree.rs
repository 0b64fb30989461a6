//! What lies below a recursive `File`: copied, purged, or given the folder's owner and mode.

use super::entry::{Entry, Shape};
use crate::step::Step;
use crate::system::place::{Place, Stat};
use crate::values::Parameters;
use anyhow::Result;
use bunraku_plan::path::{below, matches_glob};
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

struct Walk {
    /// The paths below the top that have resources of their own.
    declared: HashSet<PathBuf>,
    ignored: Vec<String>,
    limit: usize,
}

pub(super) fn apply(step: &mut Step, top: &Path, sources: &[PathBuf]) -> Result<()> {
    let top_text = top.to_string_lossy();
    let paths = step.plan.managed().filter_map(|(id, _)| step.plan.path(id));
    let walk = Walk {
        declared: paths.filter(|path| below(&top_text, path).is_some()).map(|path| path.as_ref().into()).collect(),
        ignored: step.resource.words("ignore"),
        limit: step.resource.word("recurselimit").and_then(|limit| limit.parse().ok()).unwrap_or(usize::MAX),
    };
    let own_source = step.source.clone();
    let outcome = walk.descend(step, top, sources, 0);
    step.source = own_source;
    outcome
}

impl Walk {
    fn descend(&self, step: &mut Step, folder: &Path, sources: &[PathBuf], depth: usize) -> Result<()> {
        if depth >= self.limit {
            return Ok(());
        }
        for (name, sources) in children(step, folder, sources)? {
            let path = folder.join(&name);
            let is_ignored = self.ignored.iter().any(|pattern| matches_glob(pattern, &name.to_string_lossy()));
            if !is_ignored && !self.declared.contains(&path) {
                let outcome = self.visit(step, path, &sources, depth + 1);
                step.conclude("Could not evaluate", outcome);
            }
        }
        Ok(())
    }

    fn visit(&self, step: &mut Step, path: PathBuf, sources: &[PathBuf], depth: usize) -> Result<()> {
        step.source = format!("{}/File[{}]", step.container, path.display());
        let mut entry = Entry::new(path);
        entry.is_secret = step.resource.is_sensitive("source");
        if let Some(source) = sources.first() {
            entry.copy(source, step.resource)?;
        } else if step.resource.switch("purge", false)
            && !self.declared.iter().any(|kept| kept.starts_with(&entry.path))
        {
            entry.shape = Shape::Absent;
        }
        entry.apply(step)?;
        let is_copied_folder = entry.shape == Shape::Folder;
        self.descend(step, &entry.path, if is_copied_folder { sources } else { &[] }, depth)
    }
}

/// Each name on the host or in a source, with the sources that have it.
fn children(step: &Step, folder: &Path, sources: &[PathBuf]) -> Result<BTreeMap<OsString, Vec<PathBuf>>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    let follows = step.resource.is("links", "follow");
    let place = if follows && !leads_back(folder) { Place::followed(folder)? } else { Place::new(folder)? };
    if !step.resource.is("recurse", "remote") && place.stat()?.is_some_and(Stat::is_folder) {
        children.extend(place.names()?.into_iter().map(|name| (name, Vec::new())));
    }
    for source in
        sources.iter().filter(|source| source.is_dir() && (follows && !leads_back(source) || !source.is_symlink()))
    {
        for entry in source.read_dir()? {
            let entry = entry?;
            children.entry(entry.file_name()).or_default().push(entry.path());
        }
    }
    Ok(children)
}

/// Whether it is a link to a folder that the path has passed through already.
fn leads_back(path: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    path.is_symlink() && path.ancestors().skip(1).any(|above| real(above) == real(path))
}
