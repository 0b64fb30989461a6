//! Deployed modules, each kept in a folder named after what it resolves to. Both sides of a diff link to them.

use super::deployer::{Deployer, Order};
use super::puppetfile::Entry;
use super::remote::{Remote, is_commit_id};
use crate::cache::{Cache, write_private_file};
use crate::code::{links, temporary_folder};
use crate::program::without_credentials;
use crate::text::listed;
use anyhow::{Context, Result, ensure};
use bunraku_confine::{Confinement, Scratch};
use bunraku_world::Digest;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::SystemTime;

/// Asking a remote is mostly waiting, but SSH servers turn away more than ten strangers at once.
const REMOTES_AT_ONCE: usize = 8;

/// What one run has found out, so that both sides see a moving branch at the same commit.
#[derive(Default)]
pub(crate) struct Store {
    remotes: FxHashMap<String, Remote>,
    found: FxHashMap<Digest, PathBuf>,
    /// Holds the modules when there is no cache, for as long as a side does.
    stand_in: Weak<Scratch>,
}

pub(super) struct Request<'a> {
    pub(super) entries: &'a [&'a Entry],
    pub(super) deployer: &'a Deployer,
    pub(super) control_branches: &'a [String],
    /// Where a remote's relative path starts.
    pub(super) origin: &'a Path,
    pub(super) confinement: &'a Confinement,
}

pub(super) struct Delivery {
    /// One for each entry, but none for an unreachable one that may be left out.
    pub(super) folders: Vec<Option<PathBuf>>,
    pub(super) notice: Option<String>,
    pub(super) stand_in: Option<Arc<Scratch>>,
}

impl Store {
    pub(super) fn deliver(&mut self, request: &Request, cache: Option<&Cache>) -> Result<Delivery> {
        self.ask_remotes(request, cache);
        let orders = request.entries.iter().map(|entry| self.order(entry, request)).collect::<Result<Vec<_>>>()?;
        let (shelf, stand_in) = self.shelf(cache)?;
        let key = |order: &Order| request.deployer.key(order);
        // r10k's own cache does not bear two deployments at once.
        let lock = File::open(&shelf)?;
        lock.lock()?;
        for order in orders.iter().flatten().filter(|order| order.is_pinned) {
            if !self.found.contains_key(&key(order)) {
                self.found.extend(intact(&shelf.join(key(order).to_string())).map(|files| (key(order), files)));
            }
        }
        let is_unreached =
            |entry: &Entry| self.remote_of(entry, request).is_some_and(|remote| remote.trouble.is_some());
        let (mut missing, mut remembered) = (Vec::new(), Vec::new());
        for (entry, order) in
            request.entries.iter().zip(&orders).filter_map(|(entry, order)| Some((entry, order.as_ref()?)))
        {
            let is_found = self.found.contains_key(&key(order));
            if !is_found && entry.may_be_unreachable() && is_unreached(entry) {
                continue;
            }
            missing.extend((!is_found).then_some(order));
            remembered.extend((is_unreached(entry) && fixed_commit(entry).is_none()).then(|| entry.name()));
        }
        if !missing.is_empty() {
            let workshop = temporary_folder(cache)?;
            request.deployer.deploy(&missing, workshop.path(), request.confinement)?;
            for order in missing {
                let files = shelve(order, key(order), workshop.path(), &shelf);
                self.found.insert(key(order), files.with_context(|| format!("cannot keep the module {}", order.name))?);
            }
        }
        let folders = orders.iter().map(|order| self.found.get(&key(order.as_ref()?)).cloned()).collect();
        let notice = (!remembered.is_empty()).then(|| {
            format!("No remote answered for {}: each tag was taken to be where it last was.", listed(&remembered))
        });
        Ok(Delivery { folders, notice, stand_in })
    }

    fn shelf(&mut self, cache: Option<&Cache>) -> Result<(PathBuf, Option<Arc<Scratch>>)> {
        if let Some(cache) = cache {
            return Ok((cache.modules_folder(), None));
        }
        let stand_in = self.stand_in.upgrade().map(anyhow::Ok).unwrap_or_else(|| {
            self.found.clear();
            temporary_folder(None).map(Arc::new)
        })?;
        self.stand_in = Arc::downgrade(&stand_in);
        Ok((stand_in.path().to_owned(), Some(stand_in)))
    }

    fn ask_remotes(&mut self, request: &Request, cache: Option<&Cache>) {
        let uncertain =
            request.entries.iter().filter(|entry| fixed_commit(entry).is_none() || entry.may_be_unreachable());
        let unasked: BTreeSet<_> = uncertain.filter_map(|entry| request.url_of(entry)).collect();
        let unasked: Vec<_> = unasked.into_iter().filter(|url| !self.remotes.contains_key(url)).collect();
        let answers =
            crate::map_in_parallel(&unasked, REMOTES_AT_ONCE, |url| Remote::ask(url, cache, request.confinement));
        self.remotes.extend(unasked.into_iter().zip(answers));
    }

    fn remote_of(&self, entry: &Entry, request: &Request) -> Option<&Remote> {
        self.remotes.get(&request.url_of(entry)?)
    }

    /// Turns a branch or a tag into the commit that it stands for now. `None` if there is none, and there need be none.
    fn order(&self, entry: &Entry, request: &Request) -> Result<Option<Order>> {
        let order = || {
            let Some(url) = request.url_of(entry) else { return request.deployer.order(entry).map(Some) };
            ensure!(!url.starts_with('-'), "its remote is not a URL");
            let commit = fixed_commit(entry).map(|commit| Ok(commit.to_owned())).unwrap_or_else(|| {
                let remote = self.remotes.get(&url).context("its remote was not asked")?;
                remote.commit(&entry.references(request.control_branches, request.deployer)?)
            });
            match commit {
                Err(_) if entry.may_be_unreachable() => Ok(None),
                commit => request.deployer.order_commit(entry.name(), &url, &commit?).map(Some),
            }
        };
        order().with_context(|| {
            let from = entry.git_url().map(|url| format!(" from {}", without_credentials(url)));
            format!("the module {}{}", entry.name(), from.unwrap_or_default())
        })
    }
}

impl Request<'_> {
    fn url_of(&self, entry: &Entry) -> Option<String> {
        let url = entry.git_url()?;
        Some(if url.contains(':') {
            url.to_owned()
        } else {
            links::normalize(&self.origin.join(url)).to_string_lossy().into_owned()
        })
    }
}

fn fixed_commit(entry: &Entry) -> Option<&str> {
    entry.version().filter(|name| is_commit_id(name, 40))
}

/// The files in a place of the shelf, unless any was touched. This marks the place as used.
fn intact(place: &Path) -> Option<PathBuf> {
    let files = place.join("files");
    (fs::read(place.join("seal")).ok()? == seal(&files).ok()?.0).then_some(())?;
    File::open(place).and_then(|place| place.set_modified(SystemTime::now())).ok()?;
    Some(files)
}

/// Moves a module that was just deployed to the shelf. One that is not pinned goes by its content.
fn shelve(order: &Order, key: Digest, workshop: &Path, shelf: &Path) -> Result<PathBuf> {
    let deployed = workshop.join("modules").join(&order.name);
    for history in [".git", ".svn"].map(|name| deployed.join(name)).iter().filter(|path| path.is_dir()) {
        fs::remove_dir_all(history)?;
    }
    let content = |entry: &fs::DirEntry| Ok(Digest::of(&fs::read(entry.path()).unwrap_or_default()));
    let key = if order.is_pinned { key } else { Digest::of_parts([key, fingerprint(&deployed, content)?]) };
    let place = shelf.join(key.to_string());
    if let Some(files) = intact(&place) {
        return Ok(files);
    }
    if place.exists() {
        fs::remove_dir_all(&place)?;
    }
    let files = place.join("files");
    crate::cache::create_private_folder(&place)?;
    fs::rename(deployed, &files)?;
    write_private_file(&place.join("seal"), &seal(&files)?.0)?;
    Ok(files)
}

/// Goes by what survives the archive in which a CI service keeps a cache.
fn seal(files: &Path) -> std::io::Result<Digest> {
    fingerprint(files, |entry| {
        let metadata = entry.metadata()?;
        let state = if metadata.is_file() { [metadata.size(), metadata.mtime() as u64] } else { [0, 0] };
        Ok(Digest::of_parts(state.map(u64::to_le_bytes)))
    })
}

fn fingerprint(top: &Path, describe: impl Fn(&fs::DirEntry) -> std::io::Result<Digest>) -> std::io::Result<Digest> {
    let mut parts = Vec::new();
    links::walk(top, Path::new(""), &mut |folder, entry| {
        let path = folder.join(entry.file_name());
        parts.push(Digest::of_parts([path.as_os_str().as_bytes(), &describe(entry)?.0]).0);
        Ok(())
    })?;
    parts.sort_unstable();
    Ok(Digest::of_parts(parts))
}
