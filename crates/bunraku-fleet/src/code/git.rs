//! Questions to the user's git repository. Nothing here writes to it.

use anyhow::{Context, Result, bail};
use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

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

const DEFAULT_BRANCHES: [&str; 7] =
    ["origin/HEAD", "origin/production", "origin/main", "origin/master", "production", "main", "master"];

#[derive(Clone, Debug)]
pub struct Repository {
    /// The top of the working tree, or a bare repository's own folder.
    pub(super) top: PathBuf,
    /// Where the environment lies below the top.
    pub(super) prefix: PathBuf,
    pub(super) objects: PathBuf,
    pub(super) object_format: String,
    pub(super) is_bare: bool,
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
        })
    }

    /// The id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let commit = self.find_commit(revision);
        commit.with_context(|| format!("`{revision}` is not a revision of {}{}", self.top.display(), self.depth_hint()))
    }

    /// The first of the usual default branches that exists.
    pub fn default_branch(&self) -> Result<&'static str> {
        DEFAULT_BRANCHES.into_iter().find(|branch| self.find_commit(branch).is_some()).with_context(|| {
            format!(
                "found no default branch (tried {}); name the revision to compare with",
                DEFAULT_BRANCHES.join(", ")
            )
        })
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        let commits = [self.commit(one)?, self.commit(other)?];
        let base = text_of(git(&self.top).arg("merge-base").args(commits)).ok();
        base.with_context(|| format!("`{one}` and `{other}` have no commit in common{}", self.depth_hint()))
    }

    /// The content of a file of the environment at `commit`.
    pub(super) fn file(&self, commit: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let mut command = git(&self.top);
        command.args(["cat-file", "--batch=%(objecttype)", "--follow-symlinks"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        if let Some(mut input) = child.stdin.take() {
            writeln!(input, "{commit}:{}", self.prefix.join(name).display())?;
        }
        let answer = check(child.wait_with_output()?)?;
        Ok(answer.strip_prefix(b"blob\n").and_then(|content| content.strip_suffix(b"\n")).map(<[u8]>::to_vec))
    }

    /// Every file of `commit`, in the form that [`tree_entries`] reads.
    pub(super) fn tree(&self, commit: &str) -> Result<Vec<u8>> {
        run(git(&self.top).args(["ls-tree", "-r", "-z", "--full-tree", commit]))
    }

    fn find_commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        text_of(git(&self.top).args(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])).ok()
    }

    fn depth_hint(&self) -> &'static str {
        match text_of(git(&self.top).args(["rev-parse", "--is-shallow-repository"])).as_deref() {
            Ok("true") => "; the clone is shallow, and `git fetch --unshallow` brings the rest",
            _ => "",
        }
    }
}

pub(super) fn tree_entries(tree: &[u8]) -> impl Iterator<Item = TreeEntry<'_>> {
    tree.split(|byte| *byte == 0).filter_map(|line| {
        let (head, path) = line.split_at(line.iter().position(|byte| *byte == b'\t')?);
        let mut fields = str::from_utf8(head).ok()?.split(' ');
        Some(TreeEntry { mode: fields.next()?, id: fields.nth(1)?, path: Path::new(OsStr::from_bytes(&path[1..])) })
    })
}

/// Keeps a command from inheriting the repository of a calling git.
pub(super) fn detach(command: &mut Command) -> &mut Command {
    REPOSITORY_VARIABLES.into_iter().fold(command, Command::env_remove)
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    detach(&mut command).current_dir(folder);
    command
}

pub(super) fn run(command: &mut Command) -> Result<Vec<u8>> {
    check(command.output().context("cannot run git")?)
}

fn text_of(command: &mut Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&run(command)?).trim_end_matches('\n').to_owned())
}

fn check(output: Output) -> Result<Vec<u8>> {
    if !output.status.success() {
        bail!("git: {}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
    }
    Ok(output.stdout)
}
