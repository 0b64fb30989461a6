//! A change under review in Gerrit, rebased on its branch. All that is fetched or made goes to a temporary folder.

use super::git::{self, Repository};
use super::{Code, temporary_folder};
use crate::program::without_credentials;
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

const USUAL_BRANCHES: [&str; 3] = ["production", "main", "master"];

/// Keeps a fetch from writing anything but objects.
const QUIET_FETCH: [&str; 7] = [
    "--quiet",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--no-write-commit-graph",
    "--refmap=",
];

pub struct GerritChange {
    pub branch: String,
    pub patch_set: u64,
    /// The branch's tip on the remote.
    pub target: Code,
    pub rebased: Code,
}

struct Review<'a> {
    repository: Repository,
    remote: &'a str,
    references: BTreeMap<String, String>,
}

impl GerritChange {
    /// Without a `branch`, the one that Gerrit has on record counts, or else the remote's default.
    pub fn fetch(repository: &Repository, remote: &str, number: u64, branch: Option<&str>) -> Result<GerritChange> {
        let folder = format!("refs/changes/{:02}/{number}/", number % 100);
        let references = git::remote_references(
            &repository.top,
            remote,
            &["HEAD", "refs/heads/*", &format!("{folder}*")],
            &Default::default(),
        )
        .with_context(|| format!("cannot reach the remote `{}`", without_credentials(remote)))?;
        let patch_sets = references.keys().filter_map(|name| name.strip_prefix(&folder)?.parse().ok());
        let patch_set: u64 = patch_sets.max().with_context(|| {
            format!("the remote `{}` has no change {number}: nothing under {folder}", without_credentials(remote))
        })?;

        let scratch = Arc::new(temporary_folder(None)?);
        create_scratch_repository(repository, scratch.path())?;
        let review = Review {
            repository: Repository { scratch: Some(scratch.clone()), ..repository.clone() },
            remote,
            references,
        };
        let branch = match branch {
            Some(branch) => review.branch_named(branch)?,
            None => review.recorded_branch(&format!("{folder}meta"))?.map_or_else(|| review.default_branch(), Ok)?,
        };
        let [target, change] = review.fetch([&format!("refs/heads/{branch}"), &format!("{folder}{patch_set}")])?;
        let base = review.repository.merge_base(&target, &change);
        let rebased = base.and_then(|base| match base {
            _ if base == target => Ok(change),
            _ if base == change => Ok(target.clone()),
            _ => submit(scratch.path(), &target, &change),
        });
        let rebased =
            rebased.with_context(|| format!("cannot rebase patch set {patch_set} of change {number} on {branch}"))?;
        let code = |commit: &str| Code::revision(&review.repository, commit).map(|code| code.on_branch(&branch));
        Ok(GerritChange { target: code(&target)?, rebased: code(&rebased)?, branch, patch_set })
    }
}

impl Review<'_> {
    fn has_branch(&self, name: &str) -> bool {
        self.references.contains_key(&format!("refs/heads/{name}"))
    }

    fn branch_named(&self, given: &str) -> Result<String> {
        let spellings = ["", "refs/heads/", &format!("{}/", self.remote)].map(|prefix| given.strip_prefix(prefix));
        let found = spellings.into_iter().flatten().find(|name| self.has_branch(name));
        found.map(str::to_owned).with_context(|| format!("the remote has no branch `{given}`"))
    }

    /// Gerrit keeps a change's history as commits, whose footers name the branch whenever it is set or moved.
    fn recorded_branch(&self, meta: &str) -> Result<Option<String>> {
        if !self.references.contains_key(meta) {
            return Ok(None);
        }
        let [notes] = self.fetch([meta])?;
        let footers =
            git::text_of(self.repository.git().args(["log", "--format=%(trailers:key=Branch,valueonly)", &notes]))?;
        footers.lines().find(|line| !line.is_empty()).map(|branch| self.branch_named(branch)).transpose()
    }

    fn default_branch(&self) -> Result<String> {
        let head = self.references.get("HEAD");
        let all = self.references.keys().filter_map(|name| name.strip_prefix("refs/heads/"));
        let usual = USUAL_BRANCHES.into_iter().filter(|name| self.has_branch(name));
        let is_head = |name: &&str| self.references.get(&format!("refs/heads/{name}")) == head;
        let found = usual.clone().chain(all).find(is_head).or(usual.clone().next());
        found.map(str::to_owned).context("the remote has no default branch; name the change's branch as FROM")
    }

    /// Gives the commits that the references stand for.
    fn fetch<const N: usize>(&self, names: [&str; N]) -> Result<[String; N]> {
        let mut command = self.repository.git();
        git::run(command.arg("fetch").args(QUIET_FETCH).arg("--").arg(self.remote).args(names))
            .with_context(|| format!("cannot fetch {}", names.join(" and ")))?;
        Ok(names.map(|name| self.references.get(name).cloned().unwrap_or_default()))
    }
}

/// A repository that borrows the user's objects and checks out no file.
fn create_scratch_repository(user: &Repository, folder: &Path) -> Result<()> {
    git::run(scratch_git(folder).args(["init", "--quiet", "--template=", "--object-format", &user.object_format]))?;
    let git_folder = folder.join(".git");
    fs::write(git_folder.join("objects/info/alternates"), user.objects.as_os_str().as_bytes())?;
    fs::create_dir_all(git_folder.join("info"))?;
    fs::write(git_folder.join("info/sparse-checkout"), ".gitattributes\n")?;
    let boundary = user.top.join(git::text_of(user.git().args(["rev-parse", "--git-path", "shallow"]))?);
    if boundary.exists() {
        fs::copy(boundary, git_folder.join("shallow"))?;
    }
    Ok(())
}

/// The commit that `target` would be at with the change.
fn submit(folder: &Path, target: &str, change: &str) -> Result<String> {
    let ask = |question: &[&str]| git::text_of(scratch_git(folder).args(question));
    // A rebase would drop a merge commit, and with it the edits that it makes itself.
    let has_merges = !ask(&["rev-list", "--merges", &format!("{target}..{change}")])?.is_empty();
    let outcome = if has_merges { merge(folder, target, change) } else { rebase(folder, target, change) };
    if let Err(error) = outcome {
        let conflicts = ask(&["diff", "--name-only", "--diff-filter=U"])?;
        ensure!(!conflicts.is_empty(), error);
        bail!("they conflict in {}", conflicts.replace('\n', ", "));
    }
    ask(&["rev-parse", "HEAD"])
}

fn merge(folder: &Path, target: &str, change: &str) -> Result<()> {
    git::run(scratch_git(folder).args(["checkout", "--quiet", "--detach", target]))?;
    git::run(scratch_git(folder).args(["merge", "--quiet", "--no-edit", change])).map(drop)
}

/// Also applies a patch whose equal is in the target's history, since that one may have been reverted. Only if such
/// a patch is one that the change builds on, and no longer applies, is it left out.
fn rebase(folder: &Path, target: &str, change: &str) -> Result<()> {
    let run = |arguments: &[&str]| git::text_of(scratch_git(folder).args(arguments));
    let below = run(&["cherry", target, &format!("{change}^")])?;
    let mut landed: BTreeSet<_> = below.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    run(&["checkout", "--quiet", "--detach", change])?;
    let mut outcome = run(&["rebase", "--quiet", "--merge", "--reapply-cherry-picks", target]);
    while outcome.is_err() && run(&["rev-parse", "REBASE_HEAD"]).is_ok_and(|stuck| landed.remove(stuck.as_str())) {
        outcome = run(&["rebase", "--skip"]);
    }
    outcome.map(drop)
}

/// Without the user's hooks and settings, and with one name and time, so that a change always gives one commit.
fn scratch_git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    git::detach(&mut command).current_dir(folder).args(["-c", "core.sparseCheckout=true", "-c", "gc.auto=0"]).envs([
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_AUTHOR_NAME", "bunraku"),
        ("GIT_AUTHOR_EMAIL", "bunraku@localhost"),
        ("GIT_AUTHOR_DATE", "2000-01-01T00:00:00Z"),
        ("GIT_COMMITTER_NAME", "bunraku"),
        ("GIT_COMMITTER_EMAIL", "bunraku@localhost"),
        ("GIT_COMMITTER_DATE", "2000-01-01T00:00:00Z"),
    ]);
    command
}
