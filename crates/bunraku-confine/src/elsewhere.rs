//! Systems other than Linux, where nothing is enforced.

use crate::Policy;
use std::error::Error;
use std::path::Path;
use std::process::Child;

pub(crate) fn restrict_thread(policy: &Policy, _: &[&Path]) -> Result<Option<&'static str>, Box<dyn Error>> {
    if policy.is_offline {
        return Err("--offline needs Linux".into());
    }
    Ok(Some("only Linux has Landlock, so the code's programs run unconfined; --no-confine accepts that"))
}

pub(crate) fn cap_sizes(_: &Child) {}

pub(crate) fn unpinned<T>(start: impl FnOnce() -> T) -> T {
    start()
}

pub(crate) fn release(_: &Child) {}

/// Threads run wherever the system puts them.
pub enum Core {}

impl Core {
    pub fn share_with(_: &Child) -> Option<Core> {
        None
    }
}
