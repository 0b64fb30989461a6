//! Finds a submodule's commits, and notices when the working tree holds another than the one recorded.

use super::Code;
use super::git::{self, Repository};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

/// The repository that holds `id`, the commit of the submodule at `path` in the parent's `commit`.
pub(super) fn open(parent: &Repository, commit: &str, path: &Path, id: &str) -> Result<Repository> {
    let folder = parent.top.join(path);
    let checked_out = folder.join(".git").exists().then(|| Repository::open(&folder).ok()).flatten();
    let submodule = checked_out
        .or_else(|| put_aside(parent, commit, path))
        .context("it is not checked out; run `git submodule update --init --recursive` on a commit that has it")?;
    ensure!(
        submodule.commit(id).is_ok(),
        "it lacks the commit {id}; run `git -C {} --work-tree=. fetch origin {id}`",
        submodule.top.display()
    );
    Ok(submodule)
}

/// Git keeps the repository of a submodule that was removed or moved.
fn put_aside(parent: &Repository, commit: &str, path: &Path) -> Option<Repository> {
    let question = ["config", "--null", "--blob", &format!("{commit}:.gitmodules"), "--get-regexp", r"\.path$"];
    let paths = git::text_of(parent.git().args(question)).ok()?;
    let (key, _) =
        paths.split('\0').filter_map(|pair| pair.split_once('\n')).find(|(_, found)| Path::new(found) == path)?;
    let place = format!("modules/{}", key.strip_prefix("submodule.")?.strip_suffix(".path")?);
    let folder = parent.top.join(git::text_of(parent.git().args(["rev-parse", "--git-path", &place])).ok()?);
    let objects = folder.join("objects").canonicalize().ok()?;
    Some(Repository { top: folder, prefix: PathBuf::new(), objects, is_bare: true, scratch: None, ..parent.clone() })
}

impl Code {
    /// Sentences about the working tree's submodules that are not at their recorded commits. It is an error when that
    /// would hide the change since `old`.
    pub(crate) fn stray_submodules(&self, old: &Code) -> Result<Vec<String>> {
        match (&self.revision, &old.revision) {
            (None, Some((repository, commit))) if repository.top == self.home => {
                strays(&self.home, Path::new(""), Some(commit))
            }
            _ => Ok(Vec::new()),
        }
    }
}

/// Goes through the submodules, at any depth, of the repository at `place`. The old side has that at `old_commit`.
fn strays(home: &Path, place: &Path, old_commit: Option<&str>) -> Result<Vec<String>> {
    let parent = home.join(place);
    if !parent.join(".gitmodules").metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(Vec::new());
    }
    let mut notices = Vec::new();
    for (path, recorded) in git::staged_submodules(&parent)? {
        let (folder, place) = (parent.join(&path), place.join(&path));
        let name = place.display();
        if !folder.join(".git").exists() {
            ensure!(
                !super::modules::is_empty_folder(&folder),
                "the submodule {name} is not checked out; run `git submodule update --init --recursive`"
            );
            continue;
        }
        let actual = Repository::open(&folder)?.commit("HEAD")?;
        let old = old_commit.and_then(|commit| {
            git::text_of(git::git(&parent).args(["rev-parse", &format!("{commit}:{}", path.display())])).ok()
        });
        if actual != recorded {
            ensure!(
                old.as_ref() != Some(&actual),
                "the submodule {name} is still at the old side's commit; run `git submodule update --init --recursive`"
            );
            notices.push(format!(
                "The submodule {name} was taken as it is checked out, which is not the recorded commit."
            ));
        }
        notices.extend(strays(home, &place, old.as_deref())?);
    }
    Ok(notices)
}
