//! Keeps a thread and the program that works for it on one core.
//!
//! They only ever take turns. Left alone, Linux wakes each on an idle core, which in a virtual machine costs more than
//! most calls do.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::collections::BTreeSet;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// While this lasts, the thread that made it stays where it is, and so do the programs that it starts.
pub struct Core {
    number: usize,
    allowed: CpuSet,
    worker: Pid,
}

impl Core {
    /// The core that the system has chosen for this thread. `None` if another of our threads has it.
    pub fn share_with(worker: &Child) -> Option<Core> {
        let (number, allowed) = (sched_getcpu(), sched_getaffinity(None).ok()?);
        let worker = Pid::from_child(worker);
        let core = taken().insert(number).then(|| Core { number, allowed, worker })?;
        let mut only = CpuSet::new();
        only.set(number);
        core.allow(&only);
        Some(core)
    }

    /// A refusal costs only time.
    fn allow(&self, cores: &CpuSet) {
        _ = sched_setaffinity(None, cores).and_then(|()| sched_setaffinity(Some(self.worker), cores));
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        self.allow(&self.allowed);
        taken().remove(&self.number);
    }
}

fn taken() -> MutexGuard<'static, BTreeSet<usize>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}
