//! The time and memory that one node's compile may take.

use bunraku_value::{Error, Result, Value};
use std::time::{Duration, Instant};

/// Of functions written in Puppet, lambdas, classes, defined types and templates.
const MAX_CALLS: u32 = 20_000_000;
const CALLS_PER_TIME_CHECK: u32 = 32;
const TIME_LIMIT: Duration = Duration::from_secs(300);

const LONGEST_TEXT: usize = 128 << 20;
const MOST_ITEMS: usize = 10_000_000;

/// Memory is not told apart by node. One that has built this many bytes, kept or not, is blamed when the process
/// passes `LARGEST_PROCESS`.
const SUSPECT_AFTER: usize = 1 << 30;
const BYTES_PER_MEMORY_CHECK: usize = 64 << 20;
const LARGEST_PROCESS: usize = 2 << 30;

pub struct Budget {
    started: Instant,
    calls: u32,
    bytes_until_check: usize,
}

impl Budget {
    pub fn new() -> Self {
        Budget { started: Instant::now(), calls: 0, bytes_until_check: SUSPECT_AFTER }
    }

    pub fn count_call(&mut self) -> Result<()> {
        self.calls += 1;
        if self.calls.is_multiple_of(CALLS_PER_TIME_CHECK) { self.check_time() } else { Ok(()) }
    }

    /// Counts what an operator or a function gave, without the values inside it.
    pub fn count_value(&mut self, value: &Value) -> Result<()> {
        let items = match value {
            Value::Str(text) => return check_text(text.len()).and_then(|()| self.count_bytes(text.len())),
            Value::Array(items) => items.len(),
            Value::Hash(entries) => entries.len(),
            _ => return Ok(()),
        };
        if items > MOST_ITEMS {
            return Err(Error::runaway(format!("An array or a hash is over the limit of {MOST_ITEMS} items")));
        }
        self.count_bytes(items * size_of::<Value>())
    }

    pub fn count_bytes(&mut self, bytes: usize) -> Result<()> {
        self.bytes_until_check = self.bytes_until_check.saturating_sub(bytes);
        if self.bytes_until_check == 0 { self.check_memory() } else { Ok(()) }
    }

    #[cold]
    fn check_time(&self) -> Result<()> {
        let limit = if self.calls >= MAX_CALLS {
            format!("{MAX_CALLS} calls and loop steps")
        } else if self.started.elapsed() > TIME_LIMIT {
            format!("{} seconds", TIME_LIMIT.as_secs())
        } else {
            return Ok(());
        };
        Err(Error::runaway(format!("The compile reached its limit of {limit}")))
    }

    #[cold]
    fn check_memory(&mut self) -> Result<()> {
        self.bytes_until_check = BYTES_PER_MEMORY_CHECK;
        if resident_bytes().is_some_and(|bytes| bytes > LARGEST_PROCESS) {
            let limit = LARGEST_PROCESS >> 20;
            return Err(Error::runaway(format!("The compile's values took memory past the limit of {limit} MiB")));
        }
        Ok(())
    }
}

pub fn check_text(length: usize) -> Result<()> {
    if length > LONGEST_TEXT {
        return Err(Error::runaway(format!("A string is over the limit of {} MiB", LONGEST_TEXT >> 20)));
    }
    Ok(())
}

fn resident_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse::<usize>().ok()?.checked_mul(1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_and_time_run_out() {
        let exhaust =
            |mut budget: Budget| (0..100).try_for_each(|_| budget.count_call()).map_err(|end| end.to_string());
        assert_eq!(exhaust(Budget::new()), Ok(()));
        assert!(exhaust(Budget { calls: MAX_CALLS - 50, ..Budget::new() }).unwrap_err().contains("20000000 calls"));
        assert!(
            exhaust(Budget { started: Instant::now() - TIME_LIMIT, ..Budget::new() }).unwrap_err().contains("300 s")
        );
    }

    #[test]
    fn values_that_were_not_kept_cost_nothing() {
        assert!(resident_bytes().is_some_and(|bytes| bytes > 1 << 20));
        assert!(Budget::new().count_bytes(4 * LARGEST_PROCESS).is_ok());
    }
}
