//! The time and memory of the compile on this thread. Any loop can report to it, without a way to the evaluator.

use crate::{Error, Result};
use std::cell::Cell;
use std::time::{Duration, Instant};

const STEPS_PER_TIME_CHECK: u32 = 32;
const BYTES_PER_MEMORY_CHECK: usize = 32 << 20;
/// What a step may have allocated without saying so.
const BYTES_PER_STEP: usize = 8 << 10;

thread_local! {
    static RUNNING: Cell<Option<Meter>> = const { Cell::new(None) };
    static STEPS: Cell<u32> = const { Cell::new(0) };
    static UNCHECKED_BYTES: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub time: Duration,
    /// In bytes.
    pub memory: u64,
    /// The bytes that this thread has allocated, less those that it has freed. Only the program knows its allocator.
    pub held: fn() -> i64,
}

#[derive(Clone, Copy)]
struct Meter {
    allowance: Allowance,
    started: Instant,
    held_before: i64,
    passed: Option<Limit>,
}

#[derive(Clone, Copy)]
enum Limit {
    Time,
    Memory,
}

impl Allowance {
    /// Holds what `work` counts to this allowance. It fails even if it has put the limit's error aside.
    pub fn enforce<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct Restore(Option<Meter>);
        impl Drop for Restore {
            fn drop(&mut self) {
                RUNNING.set(self.0);
            }
        }
        let meter = Meter { allowance: self, started: Instant::now(), held_before: (self.held)(), passed: None };
        let _outer = Restore(RUNNING.replace(Some(meter)));
        match (work(), RUNNING.get()) {
            (Err(error), _) if error.has_run_away => Err(error),
            (_, Some(meter @ Meter { passed: Some(limit), .. })) => Err(meter.error(limit)),
            (result, _) => result,
        }
    }
}

impl Meter {
    fn stop(self, limit: Limit) -> Result<()> {
        RUNNING.set(Some(Meter { passed: Some(limit), ..self }));
        // So that the very next step fails too, for a search that can only give up one branch at a time.
        STEPS.set(STEPS_PER_TIME_CHECK - 1);
        Err(self.error(limit))
    }

    fn error(self, limit: Limit) -> Error {
        let (amount, option) = match limit {
            Limit::Time => (format!("{} seconds", self.allowance.time.as_secs()), "--time-limit"),
            Limit::Memory => (format!("{} MiB of memory", self.allowance.memory >> 20), "--memory-limit"),
        };
        Error::runaway(format!("The compile reached its limit of {amount}"))
            .with_hint(Some(format!("{option} sets it")))
    }
}

impl Default for Allowance {
    /// Without limits.
    fn default() -> Self {
        Allowance { time: Duration::MAX, memory: u64::MAX, held: || 0 }
    }
}

/// Counts a call, a match or a turn of a long loop, and now and then looks at the clock.
#[inline]
pub fn count_step() -> Result<()> {
    let steps = STEPS.get().wrapping_add(1);
    STEPS.set(steps);
    if steps.is_multiple_of(STEPS_PER_TIME_CHECK) { check_time() } else { Ok(()) }
}

/// Counts bytes that were built, kept or not, and now and then asks the allocator what is held.
#[inline]
pub fn count_bytes(bytes: usize) -> Result<()> {
    let unchecked = UNCHECKED_BYTES.get().saturating_add(bytes);
    UNCHECKED_BYTES.set(unchecked);
    if unchecked >= BYTES_PER_MEMORY_CHECK { check_memory() } else { Ok(()) }
}

#[cold]
fn check_time() -> Result<()> {
    match RUNNING.get() {
        Some(meter) if meter.started.elapsed() > meter.allowance.time => meter.stop(Limit::Time),
        _ => count_bytes(STEPS_PER_TIME_CHECK as usize * BYTES_PER_STEP),
    }
}

#[cold]
fn check_memory() -> Result<()> {
    UNCHECKED_BYTES.set(0);
    let Some(meter) = RUNNING.get() else { return Ok(()) };
    let held = u64::try_from((meter.allowance.held)().wrapping_sub(meter.held_before)).unwrap_or(0);
    if held > meter.allowance.memory { meter.stop(Limit::Memory) } else { check_time() }
}
