//! A report folder, read back.

use super::names::{self, BUILD, HOST};
use crate::error::{Error, at};
use crate::model::{NodeReport, Run, SCHEMA_VERSION};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The keys of `build.json` that cannot be worked out from the nodes.
#[derive(Deserialize)]
pub(crate) struct Build {
    schema_version: u32,
    pub hosts: Vec<String>,
    pub not_checked: Vec<String>,
    pub ignored: BTreeMap<String, usize>,
    #[serde(flatten)]
    pub run: Run,
}

pub(crate) struct Shard {
    pub folder: PathBuf,
    pub build: Build,
}

impl Shard {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(BUILD);
        if folder.is_dir() && !path.exists() {
            return Err(Error::NotAReport { path: folder.to_owned(), cause: format!("it has no {BUILD}") });
        }
        let build: Build = read(&path)?;
        if build.schema_version != SCHEMA_VERSION {
            return Err(Error::NotAReport { path, cause: format!("its schema is version {}", build.schema_version) });
        }
        Ok(Shard { folder: folder.to_owned(), build })
    }

    pub fn node(&self, host: &str) -> Result<NodeReport, Error> {
        let path = self.folder.join(names::node_folder(host)).join(HOST);
        let node: NodeReport = read(&path)?;
        if node.host != host {
            return Err(Error::NotAReport { path, cause: "it is about another node".to_owned() });
        }
        Ok(node)
    }
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = fs::read(path).map_err(at(path))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| Error::NotAReport { path: path.to_owned(), cause: cause.to_string() })
}
