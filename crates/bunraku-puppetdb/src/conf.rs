//! `puppetdb.conf`: the JSON of PuppetDB's client tools, or the INI file of a Puppet Server.

use anyhow::{Context, Result};
use bunraku_catalog::Data;
use std::path::{Path, PathBuf};

#[derive(Debug, Default)]
pub struct Conf {
    pub urls: Vec<String>,
    pub cacert: Option<PathBuf>,
    pub cert: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Conf {
    /// Relative paths start at `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Conf> {
        if !text.trim_start().starts_with('{') {
            let settings = text.lines().filter_map(|line| line.split_once('='));
            let urls = settings.filter(|(name, _)| name.trim() == "server_urls").flat_map(|(_, list)| split(list));
            return Ok(Conf { urls: urls.collect(), ..Conf::default() });
        }
        let document = Data::from_json(text.as_bytes())?;
        let settings = document.get("puppetdb").context("it has no key `puppetdb`")?;
        let path = |name| settings.get(name).and_then(Data::as_str).map(|path| folder.join(path));
        let urls = settings.get("server_urls").into_iter().flat_map(Data::strings).flat_map(split).collect();
        Ok(Conf { urls, cacert: path("cacert"), cert: path("cert"), key: path("key") })
    }
}

fn split(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(str::trim).filter(|url| !url.is_empty()).map(String::from)
}
