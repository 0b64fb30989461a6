//! Where a repository keeps its environments. Either it is one, under whatever name, or it is a server's code folder,
//! with one in each `environments/NAME`.

use crate::code::Files;
use crate::settings::Options;
use crate::text::listed;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

pub(crate) const FOLDER: &str = "environments";

pub(crate) fn is_code_folder(options: &Options, files: &Files) -> bool {
    let has = |name: &str| Path::new(&files.resolve(name)).exists();
    options.manifest.is_none() && options.code.is_none() && has(FOLDER) && !has("environment.conf") && !has("manifests")
}

/// The names in `environments/`, sorted.
pub(crate) fn names(files: &Files) -> Vec<String> {
    let entries = Path::new(&files.resolve(FOLDER)).read_dir().into_iter().flatten().flatten();
    let names = entries.filter(|entry| entry.path().is_dir()).filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    names
}

/// An environment's folder, relative to the side's root.
pub(crate) fn folder_of(name: &str, options: &Options, files: &Files) -> Result<String> {
    if !is_code_folder(options, files) {
        return Ok(".".to_owned());
    }
    let names = names(files);
    ensure!(
        names.iter().any(|found| found == name),
        "found no environment `{name}` in {FOLDER}/, which has: {}; choose one with --environment",
        listed(&names)
    );
    Ok(format!("{FOLDER}/{name}"))
}

/// The name and the folder, relative to the side's top, of each environment that a node may be in.
pub(crate) fn environments(options: &Options, files: &Files) -> Vec<(String, PathBuf)> {
    let own = options.environment_name();
    if !is_code_folder(options, files) {
        return vec![(own.to_owned(), files.prefix.clone())];
    }
    let possible = names(files).into_iter().filter(|name| name == own || options.enc.is_some());
    possible.map(|name| (name.clone(), files.prefix.join(FOLDER).join(name))).collect()
}
