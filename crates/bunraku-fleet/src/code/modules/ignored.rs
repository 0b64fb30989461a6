//! What git ignores is no part of a change, so a revision borrows it from the working tree. Otherwise the old side
//! would lack modules, data or keys that the new side has.

use super::Grafts;
use crate::code::{Files, Repository, git, links};
use crate::hiera_config;
use crate::settings::{self, Options};
use crate::text::listed;
use anyhow::Result;
use std::path::{Path, PathBuf};

/// The settings of `hiera.yaml` that name a file or a folder.
const HIERA_PATHS: [&str; 3] = ["datadir", "pkcs7_private_key", "pkcs7_public_key"];

pub(super) fn lend(
    repository: &Repository,
    files: &Files,
    options: &Options,
    environments: &[(String, PathBuf)],
    grafts: &mut Grafts,
) -> Result<()> {
    if repository.is_bare {
        return Ok(());
    }
    let Files { top, home, .. } = files;
    let mut absent = Vec::new();
    for (name, root) in environments {
        let modulepath = settings::modulepath_on_disk(options, files, name);
        let folders = modulepath.iter().filter_map(|folder| Path::new(folder.as_str()).strip_prefix(top).ok());
        for folder in folders.filter(|folder| !grafts.managed.contains(*folder)) {
            match home.join(folder).canonicalize().as_deref().map(|real| real.strip_prefix(home)) {
                Ok(Ok(real)) => absent.extend(missing_modules(files, real)),
                _ => absent.push(folder.to_owned()),
            }
        }
        absent.extend(hiera_paths(files, root));
    }
    absent.retain(|place| !top.join(place).exists() && home.join(place).exists());
    absent.retain(|place| !grafts.links.keys().any(|linked| linked.starts_with(place) || place.starts_with(linked)));
    let mut places: Vec<_> = absent.iter().map(|place| up_to_link(home, place)).collect();
    places.sort();
    places.dedup_by(|later, earlier| later.starts_with(earlier));
    let lent = git::ignored_among(home, &places)?;
    if !lent.is_empty() {
        let names: Vec<_> = lent.iter().map(|place| place.display()).collect();
        grafts.notices.push(format!("Git ignores {}: both sides have the working tree's.", listed(&names)));
    }
    grafts.links.extend(lent.into_iter().map(|place| (place.clone(), home.join(place))));
    Ok(())
}

/// The folders in `top/folder` that could be modules, relative to `top`.
pub(super) fn modules_in(top: &Path, folder: &Path) -> Vec<PathBuf> {
    let mut modules: Vec<_> = names_in(&top.join(folder)).map(|name| folder.join(name)).collect();
    modules.retain(|module| top.join(module).is_dir());
    modules.sort();
    modules
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let names =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| !name.contains('.'))
}

fn missing_modules(files: &Files, folder: &Path) -> impl Iterator<Item = PathBuf> {
    let present: rustc_hash::FxHashSet<_> = names_in(&files.top.join(folder)).collect();
    names_in(&files.home.join(folder)).filter(move |name| !present.contains(name)).map(|name| folder.join(name))
}

/// The environment's `hiera.yaml`, and what it names inside the repository.
fn hiera_paths(files: &Files, root: &Path) -> Vec<PathBuf> {
    let config = root.join("hiera.yaml");
    let text = [&files.top, &files.home].into_iter().find_map(|top| std::fs::read(top.join(&config)).ok());
    let named = hiera_config::settings_in(&text.unwrap_or_default(), &HIERA_PATHS);
    let mut paths = vec![config, root.join("data")];
    paths.extend(named.iter().map(|path| links::normalize(&root.join(path.as_str()))));
    paths.retain(|path| path.is_relative() && !path.starts_with(".."));
    paths
}

/// Git says nothing of a path that passes through a symbolic link, so the link stands for it.
fn up_to_link(home: &Path, place: &Path) -> PathBuf {
    let is_link = |part: &&Path| !part.as_os_str().is_empty() && home.join(part).is_symlink();
    place.ancestors().filter(is_link).last().unwrap_or(place).to_owned()
}
