//! Where a side's code comes from, and how it is put on disk.

mod checkout;
mod git;
mod links;
mod overlay;

pub(crate) use checkout::Slot;
pub use git::Repository;
pub(crate) use links::normalize;

use crate::cache::Cache;
use anyhow::{Context, Result, ensure};
use std::fs::{File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// One version of the code.
#[derive(Clone, Debug)]
pub struct Code {
    /// The user's folder that the code lies in, or stands in for.
    home: PathBuf,
    /// Where the environment lies below that.
    prefix: PathBuf,
    revision: Option<(Repository, String)>,
}

/// Code on disk, with its overlays. It stays there until this is dropped.
pub(crate) struct Files {
    pub(crate) top: PathBuf,
    pub(crate) home: PathBuf,
    prefix: PathBuf,
    /// With overlays, the tree that `top` links into.
    pub(crate) base: Option<PathBuf>,
    _slot: Option<Slot>,
    _temporary: Vec<TempDir>,
}

impl Code {
    pub fn folder(path: &Path) -> Result<Code> {
        Ok(Code { home: real_folder(path)?, prefix: PathBuf::new(), revision: None })
    }

    pub fn working_tree(repository: &Repository) -> Result<Code> {
        ensure!(!repository.is_bare, "{} has no working tree; name two revisions", repository.top.display());
        Ok(Code { home: repository.top.clone(), prefix: repository.prefix.clone(), revision: None })
    }

    pub fn revision(repository: &Repository, revision: &str) -> Result<Code> {
        let revision = Some((repository.clone(), repository.commit(revision)?));
        Ok(Code { home: repository.top.clone(), prefix: repository.prefix.clone(), revision })
    }

    pub fn commit(&self) -> Option<&str> {
        self.revision.as_ref().map(|(_, commit)| commit.as_str())
    }

    /// Whether the code is a plain folder, rather than a revision or a working tree.
    pub(crate) fn is_folder(&self) -> bool {
        self.revision.is_none() && !self.home.join(".git").exists()
    }

    /// The environment's folder, as the user knows it.
    pub fn user_folder(&self) -> PathBuf {
        self.home.join(&self.prefix).components().collect()
    }

    /// A file at the environment's root, without checking anything out.
    pub fn file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if let Some((repository, commit)) = &self.revision {
            return repository.file(commit, name);
        }
        let path = self.user_folder().join(name);
        match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            content => content.map(Some).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// `role` tells the sides' checkouts apart, so that each has little to change from one run to the next.
    pub(crate) fn lay_out(&self, overlays: &[PathBuf], cache: Option<&Cache>, role: &str) -> Result<Files> {
        let mut temporary = Vec::new();
        let mut temporary_folder = || -> Result<PathBuf> {
            let parent = cache.map_or_else(std::env::temp_dir, Cache::temporary_folder);
            let mut builder = tempfile::Builder::new();
            let folder = builder.prefix("bunraku-").permissions(Permissions::from_mode(0o700)).tempdir_in(&parent);
            let folder = folder.with_context(|| format!("cannot make a temporary folder in {}", parent.display()))?;
            let path = folder.path().canonicalize()?;
            temporary.push(folder);
            Ok(path)
        };
        let (mut top, mut slot, mut links) = (self.home.clone(), None, Vec::new());
        if let Some((repository, commit)) = &self.revision {
            let taken = slot.insert(match cache {
                Some(cache) => cache.slot(&repository.objects, role)?,
                None => Slot { folder: temporary_folder()?, lock: File::open("/dev/null")? },
            });
            links = taken.check_out(repository, commit)?;
            top = taken.files();
        } else if !overlays.is_empty() {
            links = links::find(&top, &self.prefix)?;
        }
        let mut base = None;
        if !overlays.is_empty() {
            let overlays = overlays.iter().map(|overlay| real_folder(overlay)).collect::<Result<Vec<_>>>()?;
            let merged = temporary_folder()?;
            overlay::Merge::new(&top, &self.prefix, &links, &overlays, &merged).run()?;
            base = Some(std::mem::replace(&mut top, merged));
        }
        Ok(Files {
            top,
            home: self.home.clone(),
            prefix: self.prefix.clone(),
            base,
            _slot: slot,
            _temporary: temporary,
        })
    }
}

impl Files {
    /// Where on this side a path of the settings leads. One inside the user's folder, even an absolute one, means
    /// this side's version of it.
    pub(crate) fn resolve(&self, path: &str) -> String {
        links::moved(&self.prefix.join(path), &self.home, &self.top).to_string_lossy().into_owned()
    }
}

fn real_folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().with_context(|| format!("cannot open the folder {}", path.display()))?;
    ensure!(real.is_dir(), "{} is not a folder", path.display());
    ensure!(real.to_str().is_some(), "the path {} is not UTF-8", real.display());
    Ok(real)
}
