//! Keeps a thread and the program that works for it on one core.
//!
//! They only ever take turns. Left alone, Linux wakes each on an idle core, which in a virtual machine costs more than
//! most calls do.

use rustix::process::Pid;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::process::Child;
use std::sync::{Mutex, MutexGuard, PoisonError};

static TAKEN: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

thread_local! {
    /// Where this thread may run, while it is kept to one core.
    static ALLOWED: Cell<Option<CpuSet>> = const { Cell::new(None) };
}

/// While this lasts, the thread that made it stays where it is.
pub struct Core {
    number: usize,
    worker: Pid,
}

impl Core {
    /// The core that the system has chosen for this thread. `None` if another of our threads has it.
    pub fn share_with(worker: &Child) -> Option<Core> {
        let (number, allowed) = (sched_getcpu(), sched_getaffinity(None).ok()?);
        let worker = Pid::from_child(worker);
        let core = taken().insert(number).then(|| Core { number, worker })?;
        ALLOWED.set(Some(allowed));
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
        ALLOWED.take().inspect(|allowed| self.allow(allowed));
        taken().remove(&self.number);
    }
}

/// Programs inherit their cores, and some print how many they have.
pub(crate) fn unpinned<T>(start: impl FnOnce() -> T) -> T {
    let Some((allowed, only)) = ALLOWED.get().and_then(|allowed| Some((allowed, sched_getaffinity(None).ok()?))) else {
        return start();
    };
    _ = sched_setaffinity(None, &allowed);
    let started = start();
    _ = sched_setaffinity(None, &only);
    started
}

/// Gives a program that was started on this thread's one core all the others.
pub(crate) fn release(program: Pid) {
    if let Some(allowed) = ALLOWED.get() {
        _ = sched_setaffinity(Some(program), &allowed);
    }
}

fn taken() -> MutexGuard<'static, BTreeSet<usize>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}
