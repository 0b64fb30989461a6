//! Starts the programs of untrusted code, confined, and cleans up after them.

#[cfg(target_os = "linux")]
mod affinity;
mod job;
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod kernel;
#[cfg(target_os = "linux")]
mod launch;
mod watch;
mod will;

pub use affinity::Core;
pub use job::Job;
#[cfg(not(target_os = "linux"))]
use kernel::{self as affinity, self as launch};
pub use watch::{Bounds, watch};
pub use will::Scratch;

use kernel::Restrictions;
use rustix::process::Pid;
use std::error::Error;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::thread;
use will::Will;

/// What a confined program may do besides reading, and writing to its temporary folder.
#[derive(Clone, Debug)]
pub struct Policy {
    /// Whether writes, signals and privileges are restricted.
    pub is_confined: bool,
    pub is_offline: bool,
    pub writable: Vec<PathBuf>,
    /// Told once, before the first program starts, what this kernel cannot enforce.
    pub warn: fn(&str),
}

/// Starts programs under one policy. The default has none, and starts them as they are.
#[derive(Clone, Debug, Default)]
pub struct Confinement(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared {
    policy: Policy,
    warning: Once,
    /// Made for the first program, so that a run without any pays nothing.
    quarters: Mutex<Option<Arc<Quarters>>>,
}

/// The process group and the temporary folder that the programs share. Both end when we do.
#[derive(Debug)]
struct Quarters {
    group: Will,
    folder: Scratch,
    /// For a program that may write nowhere else than all may.
    restrictions: Restrictions,
}

impl Confinement {
    pub fn new(policy: Policy) -> Self {
        let restricts = policy.is_confined || policy.is_offline;
        Confinement(restricts.then(|| Arc::new(Shared { policy, warning: Once::new(), quarters: Mutex::default() })))
    }

    /// The policy, if it restricts anything.
    pub fn policy(&self) -> Option<&Policy> {
        self.0.as_ref().map(|shared| &shared.policy)
    }

    /// Starts a program that may also write below `writable`. It gets the private `TMPDIR` unless it was given one.
    pub fn spawn(&self, command: &mut Command, writable: &[PathBuf]) -> io::Result<Child> {
        let Some(shared) = &self.0 else { return affinity::unpinned(|| command.spawn()) };
        let quarters = shared.quarters()?;
        let restrictions = shared.restrictions(&quarters.folder, writable)?;
        if command.get_envs().all(|(name, _)| name != "TMPDIR") {
            command.env("TMPDIR", quarters.folder.path());
        }
        command.process_group(quarters.group.id());
        // A thread for each program keeps them apart from each other too, and costs less than a `fork`.
        let child = affinity::unpinned(|| {
            in_own_thread(|| restrictions.impose().map_err(refusal).and_then(|_| command.spawn()))
        })?;
        kernel::cap_sizes(Some(Pid::from_child(&child)));
        Ok(child)
    }

    /// Gives all that the program printed on either stream, as [`watch`] does.
    pub fn run(&self, job: &Job) -> io::Result<(ExitStatus, Vec<u8>)> {
        job.run(self.0.as_deref().map(Shared::quarters).transpose()?.as_deref())
    }

    /// A file without a name, which a program can open again as `/dev/stderr`.
    pub fn tempfile(&self) -> io::Result<File> {
        match &self.0 {
            Some(shared) => tempfile::tempfile_in(shared.quarters()?.folder.path()),
            None => tempfile::tempfile(),
        }
    }

    /// Ends all that the programs left running, and removes their temporary folder.
    pub fn clear(&self) {
        if let Some(shared) = &self.0 {
            shared.quarters.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
    }
}

impl Shared {
    fn quarters(&self) -> io::Result<Arc<Quarters>> {
        let mut slot = self.quarters.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(quarters) = &*slot {
            return Ok(quarters.clone());
        }
        let folder = Scratch::new_in(&std::env::temp_dir(), "bunraku-private-")
            .map_err(|error| io::Error::other(format!("cannot make a temporary folder: {error}")))?;
        let restrictions = self.restrictions(&folder, &[])?;
        if let Some(shortfall) = in_own_thread(|| restrictions.impose().map_err(refusal))? {
            self.warning.call_once(|| (self.policy.warn)(shortfall));
        }
        Ok(slot.insert(Arc::new(Quarters { group: Will::to_end_group()?, folder, restrictions })).clone())
    }

    fn restrictions(&self, folder: &Scratch, writable: &[PathBuf]) -> io::Result<Restrictions> {
        let places = writable.iter().chain(&self.policy.writable).map(PathBuf::as_path).chain([folder.path()]);
        Restrictions::new(&self.policy, &places.collect::<Vec<_>>()).map_err(refusal)
    }
}

/// Restrictions hold for one thread and what it starts.
fn in_own_thread<T: Send>(work: impl FnOnce() -> io::Result<T> + Send) -> io::Result<T> {
    thread::scope(|scope| {
        thread::Builder::new()
            .spawn_scoped(scope, work)?
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn refusal(error: Box<dyn Error>) -> io::Error {
    io::Error::other(format!("cannot confine it: {error}"))
}
