//! Compiles with the installed Puppet or OpenVox in warm worker processes, and tests two outcomes for strict equality.

mod difference;
mod secrets;
mod worker;

use bunraku_catalog::{Catalog, Map, Storage};
use bunraku_confine::Confinement;
pub use difference::difference;
pub use secrets::Secrets;
use serde::Serialize;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use worker::Worker;
pub use worker::installed_version;

/// Whose defaults for `strict` and `strict_variables` apply, whichever version is installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Defaults {
    Puppet7,
    Puppet8,
}

/// One side's code and settings. Paths are absolute.
#[derive(Clone, Debug, Serialize)]
pub struct Setup {
    /// The program to run; by default Puppet's bundled Ruby, or else `ruby` from `PATH`.
    pub ruby: Option<PathBuf>,
    /// The environment's folder.
    pub root: PathBuf,
    pub environment: String,
    pub manifest: PathBuf,
    pub modulepath: Vec<PathBuf>,
    pub vendormoduledir: Option<PathBuf>,
    /// The global layer of Hiera.
    pub hiera_config: Option<PathBuf>,
    /// Only what `$settings::confdir` says: no `puppet.conf` is read.
    pub confdir: PathBuf,
    pub defaults: Defaults,
    /// How long one node may take.
    pub time_limit: Duration,
    /// Whether collectors and `puppetdb_query` ask the caller.
    pub storeconfigs: bool,
    /// `serverversion` defaults to the installed version.
    #[serde(skip)]
    pub server_facts: Map,
    #[serde(skip)]
    pub confinement: Confinement,
}

#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    pub name: &'a str,
    pub facts: &'a Map,
    pub trusted_extensions: &'a Map,
    /// From a node classifier, as YAML: each class's name, to its parameters.
    pub classes: &'a str,
    /// Likewise: top-scope variables.
    pub parameters: &'a str,
}

/// What Puppet made of one node.
#[derive(Debug)]
pub struct Compiled {
    /// The catalog, or Puppet's error message.
    pub catalog: Result<Catalog, String>,
    /// Each message with its level, such as `warning`.
    pub log: Vec<(String, String)>,
    /// Every text that was decrypted or `Sensitive` during the compile.
    pub secrets: Vec<String>,
    pub storage: Storage,
    /// The compile alone, without starting the worker.
    pub wall_time: Duration,
    pub cpu_time: Duration,
}

/// What the caller says to one of PuppetDB's queries.
pub enum Reply {
    /// A list, in JSON on one line.
    Rows(Vec<u8>),
    /// It fails the compile.
    Rejected(String),
    /// It makes the compile worthless.
    Unanswered(String),
}

/// Why there is no answer from Puppet, which is not the same as Puppet refusing the code.
#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("Puppet is not installed: {0}")]
    NotInstalled(String),
    #[error("the Puppet worker ended without an answer: {0}")]
    Died(String),
    #[error("cannot read Puppet's answer: {0}")]
    Garbled(String),
    #[error("{0}")]
    Unanswered(String),
    #[error("cannot run the Puppet worker: {0}")]
    Io(#[from] std::io::Error),
}

/// The workers of one side: one for each concurrent caller. They start on demand and end with the engine.
pub struct Engine {
    setup: Setup,
    idle: Mutex<Vec<Worker>>,
}

impl Engine {
    pub fn new(setup: Setup) -> Self {
        Self { setup, idle: Mutex::default() }
    }

    /// An error means that Puppet gave no answer. That worker is not used again.
    pub fn compile(&self, node: &Node<'_>) -> Result<Compiled, EngineError> {
        self.compile_asking(node, &|_| Reply::Rejected("There is no PuppetDB to ask".to_owned()))
    }

    /// `database` is given each query, as JSON.
    pub fn compile_asking(&self, node: &Node<'_>, database: &dyn Fn(&str) -> Reply) -> Result<Compiled, EngineError> {
        let warm = self.idle().pop();
        let mut worker = warm.map_or_else(|| Worker::start(&self.setup), Ok)?;
        let compiled = worker.compile(node, &self.setup.server_facts, database)?;
        self.idle().push(worker);
        Ok(compiled)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
