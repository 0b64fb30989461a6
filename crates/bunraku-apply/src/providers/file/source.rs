//! Finds what a `source` names.

use crate::Settings;
use crate::secrets::REDACTED;
use crate::values::Parameters;
use anyhow::{Result, ensure};
use bunraku_catalog::{Resource, Source};
use percent_encoding::percent_decode_str;
use std::path::PathBuf;

fn in_module(url: &str) -> Option<(String, String)> {
    Source { url: url.into(), recursive: false }.module_path()
}

fn on_host(url: &str) -> Option<PathBuf> {
    let path = match url.strip_prefix("file:") {
        Some(rest) => percent_decode_str(rest.strip_prefix("//").unwrap_or(rest)).decode_utf8_lossy(),
        None => url.into(),
    };
    path.starts_with('/').then(|| path.as_ref().into())
}

pub(super) fn is_local(url: &str) -> bool {
    on_host(url).is_some() || in_module(url).is_some()
}

fn locate(settings: &Settings, url: &str) -> Option<PathBuf> {
    let Some((module, path)) = in_module(url) else { return on_host(url) };
    let module = settings.modulepath.iter().map(|folder| folder.join(&module)).find(|module| module.is_dir())?;
    Some(module.join("files").join(path))
}

/// Those of the resource's sources that exist. If it has any, one must.
pub(crate) fn existing(settings: &Settings, resource: &Resource) -> Result<Vec<PathBuf>> {
    let urls = resource.words("source");
    let paths = urls.iter().filter_map(|url| locate(settings, url));
    let found: Vec<_> = paths.filter(|path| path.symlink_metadata().is_ok()).collect();
    ensure!(
        resource.get("source").is_none() || !found.is_empty(),
        "Could not retrieve information from source(s) {}",
        if resource.is_sensitive("source") { REDACTED.into() } else { urls.join(", ") }
    );
    Ok(found)
}
