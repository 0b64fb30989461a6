//! Systems other than Linux, where nothing is enforced.

use crate::{Job, Policy, Quarters};
use rustix::process::Pid;
use std::error::Error;
use std::io::{self, PipeWriter};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

#[derive(Debug)]
pub(crate) struct Restrictions;

impl Restrictions {
    pub(crate) fn new(policy: &Policy, _: &[&Path]) -> Result<Self, Box<dyn Error>> {
        if policy.is_offline { Err("--offline needs Linux".into()) } else { Ok(Restrictions) }
    }

    pub(crate) fn impose(&self) -> Result<Option<&'static str>, Box<dyn Error>> {
        Ok(Some("only Linux has Landlock, so the code's programs run unconfined; --no-confine accepts that"))
    }
}

pub(crate) fn cap_sizes(_: Option<Pid>) {}

pub(crate) fn launch(job: &Job, output: PipeWriter, quarters: Option<&Quarters>) -> io::Result<Pid> {
    let mut command = Command::new(job.words[0]);
    command.args(&job.words[1..]).current_dir(job.folder).envs(job.own_variables(quarters));
    if let Some(quarters) = quarters {
        quarters.restrictions.impose().map_err(crate::refusal)?;
        command.process_group(quarters.group.id());
    }
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output).spawn().map(|child| Pid::from_child(&child))
}

pub(crate) fn unpinned<T>(start: impl FnOnce() -> T) -> T {
    start()
}

pub(crate) fn release(_: Pid) {}

/// Threads run wherever the system puts them.
pub enum Core {}

impl Core {
    pub fn share_with(_: &Child) -> Option<Core> {
        None
    }
}
