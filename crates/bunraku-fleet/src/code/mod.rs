//! Where a side's code comes from, and how it is put on disk.

mod checkout;
mod gerrit;
mod git;
mod links;
mod modules;
mod overlay;
mod review;
mod submodules;

pub(crate) use checkout::Slot;
pub use gerrit::GerritChange;
pub use git::Repository;
pub(crate) use git::detach;
pub(crate) use links::normalize;
pub use modules::Deployment;
pub(crate) use modules::Store;
pub use review::{Review, is_committed};

use crate::cache::Cache;
use crate::run::Run;
use crate::settings::Options;
use anyhow::{Context, Result, ensure};
use bunraku_confine::Scratch;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// One version of the code.
#[derive(Clone, Debug)]
pub struct Code {
    /// The user's folder that the code lies in, or stands in for.
    home: PathBuf,
    /// Where the environment lies below that.
    prefix: PathBuf,
    revision: Option<(Repository, String)>,
    is_named_by_path: bool,
    /// What tells its branch, and then the branch that it is meant for.
    lineage: Vec<Branch>,
}

#[derive(Clone, Debug)]
enum Branch {
    Named(String),
    /// Git is asked only if a Puppetfile needs to know.
    Of {
        revision: String,
    },
}

/// Code on disk, with its overlays. It stays there until this is dropped.
pub(crate) struct Files {
    pub(crate) top: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) prefix: PathBuf,
    pub(crate) grafts: modules::Grafts,
    /// With overlays or grafts, the tree that `top` links into.
    pub(crate) base: Option<PathBuf>,
    _slot: Option<Slot>,
    _temporary: Vec<Scratch>,
}

impl Code {
    pub fn folder(path: &Path) -> Result<Code> {
        Ok(Code {
            home: real_folder(path)?,
            prefix: PathBuf::new(),
            revision: None,
            is_named_by_path: true,
            lineage: lineage("HEAD"),
        })
    }

    pub fn working_tree(repository: &Repository) -> Result<Code> {
        ensure!(!repository.is_bare, "{} has no working tree; name two revisions", repository.top.display());
        Ok(Code {
            home: repository.top.clone(),
            prefix: repository.prefix.clone(),
            revision: None,
            is_named_by_path: false,
            lineage: lineage("HEAD"),
        })
    }

    pub fn revision(repository: &Repository, revision: &str) -> Result<Code> {
        let lineage = lineage(revision);
        let revision = Some((repository.clone(), repository.commit(revision)?));
        Ok(Code {
            home: repository.top.clone(),
            prefix: repository.prefix.clone(),
            revision,
            is_named_by_path: false,
            lineage,
        })
    }

    /// The same code, known to be on the branch of another revision: a merge base, say.
    pub fn on_branch_of(self, revision: &str) -> Code {
        Code { lineage: lineage(revision), ..self }
    }

    fn on_branch(self, name: &str) -> Code {
        Code { lineage: vec![Branch::Named(name.to_owned())], ..self }
    }

    /// The same code, as a change to `target`.
    pub(crate) fn bound_for(&self, target: &Code) -> Code {
        Code { lineage: [&self.lineage[..], &target.lineage].concat(), ..self.clone() }
    }

    /// What a Puppetfile's `:control_branch` may stand for, the likeliest first.
    fn branches(&self) -> Vec<String> {
        let repository = Repository::open(&self.home).ok();
        let name = |branch: &Branch| match branch {
            Branch::Named(name) => Some(name.clone()),
            Branch::Of { revision } => repository.as_ref()?.branch_of(revision),
        };
        self.lineage.iter().filter_map(name).collect()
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
    pub(crate) fn lay_out(&self, options: &Options, run: &Run, role: &str) -> Result<Files> {
        let cache = run.cache.as_ref();
        let mut files = Files {
            top: self.home.clone(),
            home: self.home.clone(),
            prefix: self.prefix.clone(),
            grafts: modules::Grafts::default(),
            base: None,
            _slot: None,
            _temporary: Vec::new(),
        };
        let mut links = None;
        if let Some((repository, commit)) = &self.revision {
            let slot = match cache {
                Some(cache) => cache.slot(&repository.objects, role)?,
                None => Slot { folder: files.temporary_folder(None)?, lock: File::open("/dev/null")? },
            };
            links = Some(slot.check_out(repository, commit)?);
            (files.top, files._slot) = (slot.files(), Some(slot));
        }
        files.grafts = modules::graft(self, &files, options, run)?;
        if !options.overlays.is_empty() || !files.grafts.is_empty() {
            let links = links.map_or_else(|| links::find(&files.top, &self.prefix), Ok)?;
            files.merge(&options.overlays, &links, cache)?;
        }
        Ok(files)
    }
}

impl Files {
    fn temporary_folder(&mut self, cache: Option<&Cache>) -> Result<PathBuf> {
        Ok(self._temporary.push_mut(temporary_folder(cache)?).path().to_owned())
    }

    /// Replaces the top with a tree that also has the grafts and the overlays.
    fn merge(&mut self, overlays: &[PathBuf], links: &[PathBuf], cache: Option<&Cache>) -> Result<()> {
        let mut layers = Vec::new();
        if !self.grafts.links.is_empty() {
            let folder = self.temporary_folder(cache)?;
            for (place, target) in &self.grafts.links {
                let link = folder.join(place);
                crate::cache::create_private_folder(link.parent().unwrap_or(&folder))?;
                std::os::unix::fs::symlink(target, link)?;
            }
            layers.push(overlay::Layer { place: PathBuf::new(), folder });
        }
        for overlay in overlays {
            layers.push(overlay::Layer { place: self.prefix.clone(), folder: real_folder(overlay)? });
        }
        let merged = self.temporary_folder(cache)?;
        let hidden = self.grafts.hidden.iter().chain(self.grafts.links.keys()).map(PathBuf::as_path).collect();
        overlay::Merge::new(&self.top, links, hidden, &layers, &merged).run()?;
        self.base = Some(std::mem::replace(&mut self.top, merged));
        Ok(())
    }

    /// Where on this side a path of the settings leads. One inside the user's folder, even an absolute one, means
    /// this side's version of it.
    pub(crate) fn resolve(&self, path: &str) -> String {
        links::moved(&self.prefix.join(path), &self.home, &self.top).to_string_lossy().into_owned()
    }
}

fn lineage(revision: &str) -> Vec<Branch> {
    vec![Branch::Of { revision: revision.to_owned() }]
}

/// A folder that only we can enter, at a path without links.
fn temporary_folder(cache: Option<&Cache>) -> Result<Scratch> {
    let parent = cache.map_or_else(std::env::temp_dir, Cache::temporary_folder);
    let folder = Scratch::new_in(&parent, "bunraku-");
    folder.with_context(|| format!("cannot make a temporary folder in {}", parent.display()))
}

fn real_folder(path: &Path) -> Result<PathBuf> {
    let real = path.canonicalize().with_context(|| format!("cannot open the folder {}", path.display()))?;
    ensure!(real.is_dir(), "{} is not a folder", path.display());
    ensure!(real.to_str().is_some(), "the path {} is not UTF-8", real.display());
    Ok(real)
}
