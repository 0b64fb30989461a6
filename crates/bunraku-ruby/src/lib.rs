//! Runs modules' Ruby code (templates, functions, Hiera backends and types) in plain Ruby processes.

mod host;

use bunraku_value::{EcoString, Error, Hash, Result, Value};
pub use host::{Arity, Host, Resource, RubyBlock, Scope};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// Recorded calls, which answer later calls without Ruby. One per run.
#[derive(Default)]
pub struct Replays {}

#[derive(Clone, Debug)]
pub struct Settings {
    /// The program to run; by default Puppet's bundled Ruby, or else `ruby` from `PATH`.
    pub ruby: Option<PathBuf>,
    /// The folder that holds this side's code.
    pub root: EcoString,
    /// Absolute. `require` searches the `lib` folder of each module in these.
    pub modulepath: Vec<EcoString>,
    /// What `Puppet.version` says, such as `8.10.0`.
    pub puppet_version: EcoString,
    /// How long Ruby may work without answering.
    pub time_limit: Duration,
    /// In bytes, for each worker.
    pub memory_limit: u64,
    pub replay: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            ruby: None,
            root: EcoString::new(),
            modulepath: Vec::new(),
            puppet_version: "8.10.0".into(),
            time_limit: Duration::from_secs(30),
            memory_limit: 2 << 30,
            replay: true,
        }
    }
}

/// The workers of one side. They start on demand, and end when the pool is dropped.
pub struct Pool {}

impl Pool {
    pub fn new(_settings: Settings, _replays: Arc<Replays>) -> Self {
        Pool {}
    }
}

/// The API that a function is written for, which its folder tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// `lib/puppet/functions`
    Modern,
    /// `lib/puppet/parser/functions`
    Legacy,
}

/// A loaded function, good for the session that loaded it.
pub struct Function {}

#[derive(Clone, Copy, Debug)]
pub enum Template<'a> {
    /// `name` is what the manifest passed to `template`, and `path` the file that it leads to.
    File {
        name: &'a str,
        path: &'a str,
    },
    Inline(&'a str),
}

/// What stands behind a backend's `Puppet::LookupContext`.
#[derive(Clone, Copy, Debug)]
pub struct LookupContext<'a> {
    /// Calls with the same number share the context's cache.
    pub id: u32,
    pub options: &'a Hash,
    pub module_name: Option<&'a str>,
}

/// One node's use of Ruby. Re-entrant: keep it in an `Rc` beside the host.
///
/// Errors have no location unless Ruby's exception names one; the evaluator adds the call's.
pub struct Session {}

impl Session {
    pub fn new(_pool: Arc<Pool>) -> Self {
        Session {}
    }

    /// Renders one template in the caller's scope.
    pub fn render(&self, _host: &mut dyn Host, _template: Template<'_>) -> Result<Value> {
        Err(Error::unsupported("Ruby"))
    }

    pub fn load_function(&self, _host: &mut dyn Host, _name: &str, _path: &str, _api: Api) -> Result<Rc<Function>> {
        Err(Error::unsupported("Ruby"))
    }

    /// Checks the arguments and the host's lambda against the function's signatures, and calls it.
    pub fn call(&self, _host: &mut dyn Host, _function: &Function, _arguments: Vec<Value>) -> Result<Value> {
        Err(Error::unsupported("Ruby"))
    }

    /// Calls a Hiera backend with `key` (the segments for `data_dig`, nothing for `data_hash`), the options and a
    /// context. `None` when it called `not_found`.
    pub fn call_backend(
        &self,
        _host: &mut dyn Host,
        _function: &Function,
        _key: Option<Value>,
        _context: LookupContext<'_>,
    ) -> Result<Option<Value>> {
        Err(Error::unsupported("Ruby"))
    }

    /// Runs a block given to [`Host::call_function`], while that call lasts. `host` must answer as that host does:
    /// same scope, same lambda.
    pub fn call_block(&self, _host: &mut dyn Host, _block: RubyBlock, _arguments: Vec<Value>) -> Result<Value> {
        Err(Error::unsupported("Ruby"))
    }
}
