//! The workers of one side.

use crate::Replays;
use crate::messages::Messages;
use crate::step::Load;
use crate::worker::{Worker, find_ruby};
use bunraku_confine::Confinement;
use bunraku_value::EcoString;
use bunraku_world::Digest;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Settings {
    /// The program to run; by default Puppet's bundled Ruby, or else `ruby` from `PATH`.
    pub ruby: Option<PathBuf>,
    /// Absolute. `require` searches the `lib` folder of each module in these.
    pub modulepath: Vec<EcoString>,
    /// Searched likewise, after them.
    pub vendormoduledir: Option<EcoString>,
    /// What `Puppet.version` says, such as `8.10.0`.
    pub puppet_version: EcoString,
    /// How long Ruby may work on one call.
    pub time_limit: Duration,
    /// In bytes, for each worker.
    pub memory_limit: u64,
    /// Whether recorded calls may answer later ones.
    pub replay: bool,
    pub confinement: Confinement,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            ruby: None,
            modulepath: Vec::new(),
            vendormoduledir: None,
            puppet_version: "8.10.0".into(),
            time_limit: Duration::from_secs(30),
            memory_limit: 2 << 30,
            replay: true,
            confinement: Confinement::default(),
        }
    }
}

impl Settings {
    /// The program that workers run, if there is one.
    pub fn program(&self) -> Option<PathBuf> {
        find_ruby(self.ruby.as_deref())
    }

    pub(crate) fn timed_out(&self) -> String {
        format!("it did not finish within {} seconds", self.time_limit.as_secs_f64())
    }
}

/// A worker, and what it has been through.
pub(crate) struct Lease {
    pub worker: Worker,
    /// The files that have changed Ruby's own classes, by their digests.
    pub patches: BTreeMap<Digest, EcoString>,
    /// What it has been told to load.
    pub loads: FxHashSet<Load>,
}

/// The workers of one tree of files, which must not change while the pool lasts. They start on demand, one for
/// each session that needs Ruby at the same time, and end when the pool is dropped.
pub struct Pool {
    pub(crate) settings: Settings,
    pub(crate) replays: Arc<Replays>,
    /// This pool's bit in the steps whose reads hold for its tree.
    pub(crate) mark: u64,
    /// Those that no session is using.
    messages: Mutex<Vec<Messages>>,
    idle: Mutex<Vec<Lease>>,
    requests: AtomicU64,
    answers: AtomicU64,
    /// The backends of which a survey has succeeded.
    pub(crate) surveyable: Mutex<FxHashSet<Digest>>,
}

impl Pool {
    pub fn new(settings: Settings, replays: Arc<Replays>) -> Self {
        let (messages, idle, requests, answers, surveyable) = Default::default();
        Pool { settings, mark: replays.new_mark(), replays, messages, idle, requests, answers, surveyable }
    }

    /// How many calls Ruby has had to run.
    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    /// How many messages Ruby has been sent: those requests, and answers to its questions.
    pub fn wakings(&self) -> u64 {
        self.requests() + self.answers.load(Ordering::Relaxed)
    }

    pub(crate) fn count_answer(&self) {
        self.answers.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn count_request(&self) {
        self.requests.fetch_add(1, Ordering::Relaxed);
    }

    pub(crate) fn lease(&self, root: &str) -> Result<Lease, String> {
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        idle.map_or_else(
            || {
                Ok(Lease {
                    worker: Worker::start(&self.settings, root)?,
                    patches: BTreeMap::new(),
                    loads: FxHashSet::default(),
                })
            },
            Ok,
        )
    }

    pub(crate) fn lend_messages(&self) -> Messages {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub(crate) fn take_back_messages(&self, messages: Messages) {
        self.messages.lock().unwrap_or_else(PoisonError::into_inner).push(messages);
    }

    pub(crate) fn take_back(&self, lease: Lease) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(lease);
    }
}
