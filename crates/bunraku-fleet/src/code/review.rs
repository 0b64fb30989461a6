//! What in a checkout has come with the checked-out branch, and so has not been reviewed.

use super::git::{self, DEFAULT_BRANCHES, Repository};
use anyhow::{Error, Result};
use std::path::Path;

/// How a file of a checkout stands.
pub enum Review {
    /// The branch's commits leave it alone. An edit that is not committed is the user's own.
    Passed,
    /// They change it. This is its content at the merge base with the default branch.
    Pending { before: Option<Vec<u8>> },
    /// Git cannot tell, as in a clone without the default branch.
    Unknown(Error),
}

impl Review {
    /// `folder` is absolute, and its path has no links.
    pub fn of(folder: &Path, name: &str) -> Review {
        if is_in_checkout(folder) {
            Review::ask_git(folder, name).unwrap_or_else(Review::Unknown)
        } else {
            Review::Passed
        }
    }

    fn ask_git(folder: &Path, name: &str) -> Result<Review> {
        let path = folder.join(name);
        let target = path.canonicalize().ok().filter(|target| *target != path);
        if target.is_none() && is_as_on_default_branch(folder, name)? {
            return Ok(Review::Passed);
        }
        let repository = Repository::open(folder)?;
        let base = repository.merge_base(repository.default_branch()?, "HEAD")?;
        let inside = path.ancestors().filter(|step| step.is_symlink()).chain([&*path]).chain(target.as_deref());
        let mut changes = repository.git();
        changes.args(["--literal-pathspecs", "diff-tree", "-r", "--name-only", &base, "HEAD", "--"]);
        changes.args(inside.filter_map(|path| path.strip_prefix(&repository.top).ok()));
        if git::run(&mut changes)?.is_empty() {
            return Ok(Review::Passed);
        }
        Ok(Review::Pending { before: repository.file(&base, name)? })
    }
}

/// Whether the index has this file or link, or anything below this folder.
pub fn is_committed(path: &Path) -> bool {
    let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return false };
    let files = || git::run(git::git(parent).args(["--literal-pathspecs", "ls-files", "--"]).arg(name));
    is_in_checkout(parent) && files().is_ok_and(|files| !files.is_empty())
}

fn is_in_checkout(folder: &Path) -> bool {
    folder.ancestors().any(|folder| folder.join(".git").exists())
}

/// Settles the usual cases with one run of git: a default branch has the very file of `HEAD`, or none has it.
fn is_as_on_default_branch(folder: &Path, name: &str) -> Result<bool> {
    let revisions = ["HEAD"].into_iter().chain(DEFAULT_BRANCHES);
    let question: String = revisions.map(|revision| format!("{revision}:./{name}\n")).collect();
    let answer = git::ask(git::git(folder).args(["cat-file", "--batch-check=%(objectname)"]), &question)?;
    let answer = String::from_utf8_lossy(&answer);
    let mut ids = answer.lines().map(|line| Some(line).filter(|line| !line.ends_with(" missing")));
    Ok(match ids.next().flatten() {
        None => ids.all(|id| id.is_none()),
        own => ids.any(|id| id == own),
    })
}
