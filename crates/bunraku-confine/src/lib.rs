//! Starts the programs of untrusted code, confined, and cleans up after them.

#[cfg(target_os = "linux")]
mod affinity;
#[cfg_attr(not(target_os = "linux"), path = "elsewhere.rs")]
mod kernel;
mod watch;
mod will;

pub use affinity::Core;
#[cfg(not(target_os = "linux"))]
use kernel as affinity;
pub use watch::{Bounds, watch};
pub use will::Scratch;

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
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
    quarters: Mutex<Option<Quarters>>,
}

/// The process group and the temporary folder that the programs share. Both end when we do.
#[derive(Debug)]
struct Quarters {
    group: Will,
    folder: Scratch,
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
        affinity::unpinned(|| self.spawn_here(command, writable))
    }

    /// Starts a program more cheaply, for one whose output nothing reads: at first it may see only this thread's core.
    pub fn spawn_on_this_core(&self, command: &mut Command) -> io::Result<Child> {
        self.spawn_here(command, &[]).inspect(affinity::release)
    }

    fn spawn_here(&self, command: &mut Command, writable: &[PathBuf]) -> io::Result<Child> {
        let Some(shared) = &self.0 else { return command.spawn() };
        let (group, folder) = shared.quarters()?;
        if command.get_envs().all(|(name, _)| name != "TMPDIR") {
            command.env("TMPDIR", &folder);
        }
        command.process_group(group);
        let places = writable.iter().chain(&shared.policy.writable).chain([&folder]).map(PathBuf::as_path);
        let places: Vec<&Path> = places.collect();
        // Restrictions hold for one thread and what it starts. A thread for each program keeps them apart from each
        // other too, and costs less than the `fork` that restricting the child itself would need.
        let start = || {
            let shortfall = kernel::restrict_thread(&shared.policy, &places)
                .map_err(|error| io::Error::other(format!("cannot confine it: {error}")))?;
            shortfall.inspect(|shortfall| shared.warning.call_once(|| (shared.policy.warn)(shortfall)));
            command.spawn()
        };
        let child = thread::scope(|scope| {
            let starter = thread::Builder::new().spawn_scoped(scope, start)?;
            starter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        kernel::cap_sizes(&child);
        Ok(child)
    }

    /// A file without a name, which a program can open again as `/dev/stderr`.
    pub fn tempfile(&self) -> io::Result<File> {
        match &self.0 {
            Some(shared) => tempfile::tempfile_in(shared.quarters()?.1),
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
    fn quarters(&self) -> io::Result<(i32, PathBuf)> {
        let mut slot = self.quarters.lock().unwrap_or_else(PoisonError::into_inner);
        let quarters = match &mut *slot {
            Some(quarters) => quarters,
            None => {
                let folder = Scratch::new_in(&std::env::temp_dir(), "bunraku-private-")
                    .map_err(|error| io::Error::other(format!("cannot make a temporary folder: {error}")))?;
                slot.insert(Quarters { group: Will::to_end_group()?, folder })
            }
        };
        Ok((quarters.group.id(), quarters.folder.path().to_owned()))
    }
}
