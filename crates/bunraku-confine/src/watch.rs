//! Collects a program's output within limits.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process, waitid, waitpid};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Duration,
    /// In bytes.
    pub output: u64,
}

/// Waits for the program to end, and reads its `output`. One that passes a limit is killed, and the error names it.
pub fn watch(child: &mut Child, output: impl Read + AsFd, bounds: Bounds) -> io::Result<(ExitStatus, Vec<u8>)> {
    let output = see_out(Pid::from_child(child), output, bounds);
    child.wait().and_then(|status| Ok((status, output?)))
}

/// The same, but the program is left to be reaped.
pub(crate) fn see_out(program: Pid, output: impl Read + AsFd, bounds: Bounds) -> io::Result<Vec<u8>> {
    wait(program, output, bounds).inspect_err(|_| _ = kill_process(program, Signal::KILL))
}

pub(crate) fn reap(program: Pid) -> io::Result<ExitStatus> {
    let ended = retry_on_intr(|| waitpid(Some(program), WaitOptions::empty()))?;
    ended.map(|(_, status)| ExitStatus::from_raw(status.as_raw())).ok_or_else(|| io::ErrorKind::WouldBlock.into())
}

fn wait(program: Pid, mut pipe: impl Read + AsFd, bounds: Bounds) -> io::Result<Vec<u8>> {
    let started = Instant::now();
    let too_slow = || io::Error::other(format!("it did not finish within {} seconds", bounds.time.as_secs()));
    let (mut output, mut piece) = (Vec::new(), [0; 1 << 14]);
    loop {
        let left = bounds.time.checked_sub(started.elapsed()).ok_or_else(too_slow)?;
        let left = Timespec::try_from(left).map_err(io::Error::other)?;
        if retry_on_intr(|| poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&left)))? == 0 {
            return Err(too_slow());
        }
        match pipe.read(&mut piece)? {
            0 => break,
            length => output.extend_from_slice(&piece[..length]),
        }
        if output.len() as u64 > bounds.output {
            return Err(io::Error::other(format!("it printed more than {} MiB", bounds.output >> 20)));
        }
    }
    // A program that has closed its output is about to end, and may be waiting for this very core.
    thread::yield_now();
    let mut pause = Duration::from_micros(50);
    while started.elapsed() < bounds.time {
        if waitid(WaitId::Pid(program), WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?
            .is_some()
        {
            return Ok(output);
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
    Err(too_slow())
}
