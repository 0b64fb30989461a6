//! Questions to the user's git repository. Nothing here writes to it.

use crate::program;
use anyhow::{Context, Result, bail};
use bunraku_confine::{Confinement, Scratch};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::time::Duration;

/// Set when git runs a hook or an alias. They would turn our commands on the user's index and files.
const REPOSITORY_VARIABLES: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_NAMESPACE",
];

pub(super) const DEFAULT_BRANCHES: [&str; 7] =
    ["origin/HEAD", "origin/production", "origin/main", "origin/master", "production", "main", "master"];

pub(super) const SUBMODULE: &str = "160000";

const ALL_BRANCHES: &str = "origin '+refs/heads/*:refs/remotes/origin/*'";

const REMOTE_TIME_LIMIT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the working tree, or a bare repository's own folder.
    pub(super) top: PathBuf,
    /// Where the environment lies below the top.
    pub(super) prefix: PathBuf,
    pub(super) objects: PathBuf,
    pub(super) object_format: String,
    pub(super) is_bare: bool,
    /// A repository of ours that borrows `objects`, and takes those that are fetched or made.
    pub(super) scratch: Option<Arc<Scratch>>,
}

/// One file of a commit.
pub(super) struct TreeEntry<'a> {
    pub(super) mode: &'a str,
    pub(super) id: &'a str,
    pub(super) path: &'a Path,
}

impl Repository {
    /// The repository that holds `folder`.
    pub fn open(folder: &Path) -> Result<Repository> {
        let folder = super::real_folder(folder)?;
        let questions = ["--is-bare-repository", "--show-object-format", "--git-path", "objects", "--show-prefix"];
        let answer = text_of(git(&folder).arg("rev-parse").args(questions))
            .with_context(|| format!("cannot read revisions in {}", folder.display()))?;
        let mut lines = answer.lines();
        let [is_bare, object_format, objects, prefix] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let prefix: PathBuf = Path::new(prefix).components().collect();
        Ok(Repository {
            top: folder.ancestors().nth(prefix.components().count()).unwrap_or(&folder).to_owned(),
            objects: folder.join(objects).canonicalize()?,
            prefix,
            object_format: object_format.to_owned(),
            is_bare: is_bare == "true",
            scratch: None,
        })
    }

    /// The id of the commit that `revision` names. As for `git switch`, a branch may be one that only `origin` has.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = self.find_commit(revision).or_else(|| self.find_commit(&on_origin(revision)));
        commit.with_context(|| format!("`{revision}` is not a revision of {}{}", self.top.display(), self.depth_hint()))
    }

    /// The first of the usual default branches that exists.
    pub fn default_branch(&self) -> Result<&'static str> {
        DEFAULT_BRANCHES.into_iter().find(|branch| self.find_commit(branch).is_some()).with_context(|| {
            if self.find_commit("HEAD").is_none() && !self.is_bare {
                return "found no default branch, and the checked-out one has no commit yet".to_owned();
            }
            format!(
                "found no default branch (tried {}); name the revision to compare with{}",
                DEFAULT_BRANCHES.join(", "),
                self.depth_hint()
            )
        })
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        let commits = [self.commit(one)?, self.commit(other)?];
        let base = text_of(self.git().arg("merge-base").args(commits)).ok();
        base.with_context(|| format!("`{one}` and `{other}` have no commit in common{}", self.depth_hint()))
    }

    /// The content of a file of the environment at `commit`.
    pub(super) fn file(&self, commit: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let question = format!("{commit}:{}\n", self.prefix.join(name).display());
        let answer = ask(self.git().args(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]), &question)?;
        Ok(answer.strip_prefix(b"blob\n").and_then(|content| content.strip_suffix(b"\n")).map(<[u8]>::to_vec))
    }

    /// Every file of `commit`, in the form that [`tree_entries`] reads.
    pub(super) fn tree(&self, commit: &str) -> Result<Vec<u8>> {
        run(self.git().args(["ls-tree", "-r", "-z", "--full-tree", commit]))
    }

    /// The branch that a revision such as `HEAD`, `origin/main` or `main~2` is on.
    pub(super) fn branch_of(&self, revision: &str) -> Option<String> {
        let tip = revision.split(['~', '^']).next()?;
        let question = ["rev-parse", "--symbolic-full-name", "--verify", "--end-of-options"];
        let full_name = |name: &str| text_of(self.git().args(question).arg(name)).ok();
        let name = full_name(tip).or_else(|| full_name(&on_origin(tip)))?;
        let remote = || Some(name.strip_prefix("refs/remotes/")?.split_once('/')?.1);
        name.strip_prefix("refs/heads/").or_else(remote).map(str::to_owned)
    }

    pub(super) fn scratch_objects(&self) -> Option<PathBuf> {
        self.scratch.as_ref().map(|scratch| scratch.path().join(".git/objects"))
    }

    pub(super) fn git(&self) -> Command {
        let mut command = git(&self.top);
        // The repository of a removed submodule names a working tree that is gone.
        command.envs(self.is_bare.then_some(("GIT_WORK_TREE", &self.top)));
        command.envs(self.scratch_objects().map(|objects| ("GIT_OBJECT_DIRECTORY", objects)));
        command
    }

    fn find_commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        text_of(self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])).ok()
    }

    /// What to run in the kinds of clone that CI services make.
    fn depth_hint(&self) -> String {
        let answer = |question: &[&str]| text_of(self.git().args(question)).unwrap_or_default();
        let branches = answer(&["config", "--get-all", "remote.origin.fetch"]);
        if answer(&["rev-parse", "--is-shallow-repository"]) == "true" {
            format!("; the clone is shallow, and `git fetch --unshallow {ALL_BRANCHES}` brings the rest")
        } else if !branches.is_empty() && !branches.contains('*') {
            format!("; the clone has a single branch, and `git fetch {ALL_BRANCHES}` brings the rest")
        } else {
            String::new()
        }
    }

    /// A partial clone fetches files when they are needed, which a checkout of ours cannot do.
    pub(super) fn partial_hint(&self) -> &'static str {
        match text_of(self.git().args(["config", "--get-regexp", r"^remote\..*\.promisor$"])) {
            Ok(_) => " (the clone is partial, and `git fetch --refetch --no-filter` brings the rest)",
            Err(_) => "",
        }
    }
}

fn on_origin(branch: &str) -> String {
    format!("refs/remotes/origin/{branch}")
}

pub(super) fn tree_entries(tree: &[u8]) -> impl Iterator<Item = TreeEntry<'_>> {
    tree.split(|byte| *byte == 0).filter_map(|line| {
        let (head, path) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
        let mut fields = str::from_utf8(head).ok()?.split(' ');
        Some(TreeEntry { mode: fields.next()?, id: fields.nth(1)?, path: Path::new(OsStr::from_bytes(&path[1..])) })
    })
}

/// Keeps a command from inheriting the repository of a calling git.
pub(crate) fn detach(command: &mut Command) -> &mut Command {
    REPOSITORY_VARIABLES.into_iter().fold(command, Command::env_remove)
}

/// For a command that may reach a remote, and has nobody to ask for a password.
pub(super) fn unattended(command: &mut Command) -> &mut Command {
    detach(command).env("GIT_TERMINAL_PROMPT", "0")
}

/// The commit of each of a remote's references, or of those that match `patterns`, by its full name.
pub(super) fn remote_references(
    folder: &Path,
    remote: &str,
    patterns: &[&str],
    confinement: &Confinement,
) -> Result<BTreeMap<String, String>> {
    let mut command = git(folder);
    unattended(&mut command).args(["ls-remote", "--", remote]).args(patterns);
    let listing =
        program::run(&mut command, REMOTE_TIME_LIMIT, confinement, &program::credential_agents())?.success()?;
    let listing = String::from_utf8_lossy(&listing);
    // An annotated tag is followed by its commit, which replaces it.
    let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
    Ok(pairs.map(|(id, name)| (name.trim_end_matches("^{}").to_owned(), id.to_owned())).collect())
}

/// The files in the index below `folder`, relative to it.
pub(super) fn tracked_files(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    Ok(paths(&run(git(folder).args(["ls-files", "-z"]))?).collect())
}

/// Whether a module's own repository has edits, other than to the tests that a deployer may remove.
pub(super) fn has_edits(module: &Path) -> bool {
    let question = ["--no-optional-locks", "status", "--porcelain", "--", ":!spec"];
    module.join(".git").exists() && run(git(module).args(question)).is_ok_and(|edits| !edits.is_empty())
}

/// Each submodule in the index, with the commit that is recorded there.
pub(super) fn staged_submodules(top: &Path) -> Result<Vec<(PathBuf, String)>> {
    let index = run(git(top).args(["ls-files", "--stage", "-z"]))?;
    let index = String::from_utf8_lossy(&index);
    let submodule = |line: &str| {
        let (head, path) = line.strip_prefix(SUBMODULE)?.split_once('\t')?;
        Some((path.into(), head.split_whitespace().next()?.to_owned()))
    };
    Ok(index.split('\0').filter_map(submodule).collect())
}

/// Those of `candidates`, relative to `folder`, that git ignores.
pub(super) fn ignored_among(folder: &Path, candidates: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let mut list = tempfile::tempfile()?;
    list.write_all(
        &candidates.iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"]).collect::<Vec<_>>().concat(),
    )?;
    list.rewind()?;
    let answer = git(folder).args(["check-ignore", "--stdin", "-z"]).stdin(list).output().context("cannot run git")?;
    let is_none = answer.status.code() == Some(1);
    Ok(if is_none { Vec::new() } else { paths(&check(answer)?).collect() })
}

fn paths(list: &[u8]) -> impl Iterator<Item = PathBuf> {
    list.split(|byte| *byte == 0).filter(|path| !path.is_empty()).map(|path| OsStr::from_bytes(path).into())
}

pub(super) fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    detach(&mut command).current_dir(folder);
    command
}

pub(super) fn run(command: &mut Command) -> Result<Vec<u8>> {
    check(command.output().context("cannot run git")?)
}

/// For a question that is short enough to fit a pipe.
pub(super) fn ask(command: &mut Command, question: &str) -> Result<Vec<u8>> {
    let (input, mut writer) = std::io::pipe()?;
    writer.write_all(question.as_bytes())?;
    drop(writer);
    run(command.stdin(input))
}

pub(super) fn text_of(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(command)?).trim_end_matches('\n').to_owned())
}

fn check(output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        let said = program::without_credentials(&String::from_utf8_lossy(&output.stderr));
        bail!("git: {}", said.trim().trim_start_matches("fatal: "));
    }
    Ok(output.stdout)
}
