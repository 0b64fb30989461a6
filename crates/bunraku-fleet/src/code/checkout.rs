//! Puts a commit's files on disk, in a repository of our own that borrows the user's objects.

use super::git::{self, Repository, SUBMODULE, TreeEntry};
use super::{links, submodules};
use anyhow::{Context, Result, ensure};
use bunraku_world::Digest;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Overrides what a user's global configuration could make a checkout skip, trust or run.
const SETTINGS: [&str; 9] = [
    "core.symlinks=true",
    "core.fileMode=true",
    "core.fsmonitor=false",
    "core.ignoreStat=false",
    "core.checkStat=default",
    "core.trustCtime=true",
    "core.sparseCheckout=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

/// A folder that is ours for as long as `lock` is open.
pub(crate) struct Slot {
    pub(crate) folder: PathBuf,
    pub(crate) lock: File,
}

impl Slot {
    pub(super) fn files(&self) -> PathBuf {
        self.folder.join("files")
    }

    /// Makes `files` hold exactly `commit`, and returns the paths of its symbolic links.
    pub(super) fn check_out(&self, repository: &Repository, commit: &str) -> Result<Vec<PathBuf>> {
        // Seeing that nothing was touched since the last time costs a quarter of what asking git does.
        let seal_path = self.folder.join("seal");
        let seal = |survey: &Survey| {
            Digest::of_parts([commit.as_bytes(), repository.top.as_os_str().as_bytes(), &survey.fingerprint().0])
        };
        if let Ok(sealed) = fs::read(&seal_path)
            && sealed.starts_with(commit.as_bytes())
            && let Ok(survey) = Survey::of(&self.files())
            && sealed.ends_with(&seal(&survey).0)
        {
            return Ok(survey.links);
        }
        self.fill(repository, commit, Path::new(""))?;
        let survey = Survey::of(&self.files())?;
        for link in &survey.links {
            let path = self.files().join(link);
            let target = path.read_link()?;
            let moved = links::moved_target(link, &target, &repository.top, &self.files());
            if moved != target {
                fs::remove_file(&path)?;
                std::os::unix::fs::symlink(moved, &path)?;
            }
        }
        crate::cache::write_private_file(&seal_path, &[commit.as_bytes(), &seal(&survey).0].concat())?;
        Ok(survey.links)
    }

    /// Checks out a repository, or a submodule, at `place` below `files`.
    fn fill(&self, repository: &Repository, commit: &str, place: &Path) -> Result<()> {
        let tree = repository.tree(commit)?;
        let entries: Vec<_> = git::tree_entries(&tree).collect();
        let name = format!("git-{}", Digest::of(place.as_os_str().as_bytes()));
        let copy = Copy {
            slot: self,
            more_objects: repository.scratch_objects(),
            git_folder: self.folder.join(name),
            files: self.files().join(place),
        };
        let stamp = stamp(repository, &entries);
        if copy.update(commit, &stamp).is_err() {
            copy.create(repository, &stamp)?;
            copy.update(commit, &stamp)
                .with_context(|| format!("cannot check out {commit}{}", repository.partial_hint()))?;
        }
        let mut submodules = entries.iter().filter(|entry| entry.mode == SUBMODULE);
        submodules.try_for_each(|entry| self.fill_submodule(repository, commit, entry, place))
    }

    fn fill_submodule(&self, parent: &Repository, commit: &str, entry: &TreeEntry, place: &Path) -> Result<()> {
        let place = place.join(entry.path);
        let submodule = submodules::open(parent, commit, entry.path, entry.id)
            .with_context(|| format!("cannot read the submodule {}", place.display()))?;
        self.fill(&submodule, entry.id, &place)
    }
}

/// Covers what a checkout depends on and git does not notice when it moves one: where the objects are, the
/// attributes that convert files, and which folders are submodules.
fn stamp(repository: &Repository, entries: &[TreeEntry]) -> Digest {
    let marks = entries.iter().filter_map(|entry| match entry.mode {
        SUBMODULE => Some([entry.path.as_os_str().as_bytes(), b""]),
        _ if entry.path.ends_with(".gitattributes") => Some([entry.path.as_os_str().as_bytes(), entry.id.as_bytes()]),
        _ => None,
    });
    Digest::of_parts(marks.flatten().chain([repository.objects.as_os_str().as_bytes()]))
}

/// A checkout's links, and the state of all its files.
#[derive(Default)]
struct Survey {
    links: Vec<PathBuf>,
    states: Vec<u8>,
}

impl Survey {
    fn of(top: &Path) -> std::io::Result<Survey> {
        let mut survey = Survey::default();
        links::walk(top, Path::new(""), &mut |folder, entry| {
            let metadata = entry.metadata()?;
            let state = [metadata.ino(), metadata.size(), metadata.ctime() as u64, metadata.ctime_nsec() as u64];
            survey.states.extend(state.map(u64::to_le_bytes).as_flattened());
            survey.links.extend(metadata.is_symlink().then(|| folder.join(entry.file_name())));
            Ok(())
        })?;
        Ok(survey)
    }

    fn fingerprint(&self) -> Digest {
        Digest::of(&self.states)
    }
}

struct Copy<'a> {
    slot: &'a Slot,
    more_objects: Option<PathBuf>,
    git_folder: PathBuf,
    files: PathBuf,
}

impl Copy<'_> {
    fn create(&self, repository: &Repository, stamp: &Digest) -> Result<()> {
        for folder in [&self.git_folder, &self.files] {
            if folder.exists() {
                fs::remove_dir_all(folder)?;
            }
            crate::cache::create_private_folder(folder)?;
        }
        self.git(&["init", "--quiet", "--template=", "--object-format", &repository.object_format])?;
        let alternates = self.git_folder.join("objects/info/alternates");
        crate::cache::write_private_file(&alternates, repository.objects.as_os_str().as_bytes())?;
        Ok(crate::cache::write_private_file(&self.git_folder.join("stamp"), &stamp.0)?)
    }

    /// Fails on a copy that is missing, damaged, or was left locked by a git that was killed.
    fn update(&self, commit: &str, stamp: &Digest) -> Result<()> {
        ensure!(fs::read(self.git_folder.join("stamp"))? == stamp.0, "the checkout is outdated");
        self.git(&["read-tree", "--reset", "-u", commit])?;
        self.git(&["clean", "-ffdxq"])
    }

    fn git(&self, arguments: &[&str]) -> Result<()> {
        let mut command = Command::new("/bin/sh");
        git::detach(&mut command)
            .args(["-c", "umask 077 && exec git \"$@\"", "git"])
            .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]))
            .args(arguments)
            .current_dir(&self.files)
            .envs([("GIT_DIR", &self.git_folder), ("GIT_WORK_TREE", &self.files)])
            .envs(self.more_objects.as_ref().map(|objects| ("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects)))
            // Should we be killed, git then holds the lock until it has finished writing.
            .stdin(self.slot.lock.try_clone()?);
        git::run(&mut command).map(drop)
    }
}
