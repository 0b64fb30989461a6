//! Runs the user's own tools: the node classifier, the deployer and their like.

use anyhow::{Context, Result, bail, ensure};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const LARGEST_OUTPUT: u64 = 64 << 20;
const LONGEST_COMPLAINT: u64 = 4 << 10;

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) output: Vec<u8>,
    /// The start of what it wrote to standard error.
    pub(crate) complaint: String,
}

/// An error means that the program could not start, or was stopped for passing a limit.
pub(crate) fn run(command: &mut Command, time_limit: Duration) -> Result<Finished> {
    // Not a pipe, which an SSH connection that is kept open would hold long after the program has ended.
    let mut errors = tempfile::tempfile()?;
    let started = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn();
    let mut child = started.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let (status, output) = watch(&mut child, time_limit).inspect_err(|_| {
        let _ = child.kill().and_then(|()| child.wait());
    })?;
    let mut complaint = Vec::new();
    errors.rewind()?;
    errors.take(LONGEST_COMPLAINT).read_to_end(&mut complaint)?;
    Ok(Finished { status, output, complaint: String::from_utf8_lossy(&complaint).trim().to_owned() })
}

fn watch(child: &mut Child, time_limit: Duration) -> Result<(ExitStatus, Vec<u8>)> {
    let started = Instant::now();
    let too_slow = || format!("it did not finish within {} seconds", time_limit.as_secs());
    let pipe = child.stdout.take().context("it has no output")?;
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut output = Vec::new();
        sender.send(pipe.take(LARGEST_OUTPUT + 1).read_to_end(&mut output).map(|_| output))
    })?;
    let output = receiver.recv_timeout(time_limit).ok().with_context(too_slow)??;
    ensure!(output.len() as u64 <= LARGEST_OUTPUT, "it printed more than {} MiB", LARGEST_OUTPUT >> 20);
    let mut pause = Duration::from_micros(50);
    while started.elapsed() < time_limit {
        if let Some(status) = child.try_wait()? {
            return Ok((status, output));
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
    bail!(too_slow())
}

impl Finished {
    /// The output of a program that succeeded.
    pub(crate) fn success(self) -> Result<Vec<u8>> {
        if self.status.success() {
            return Ok(self.output);
        }
        let said = [self.complaint.as_str(), String::from_utf8_lossy(&self.output).trim()].join("\n");
        bail!(if said.trim().is_empty() { self.status.to_string() } else { without_credentials(said.trim()) })
    }
}

/// A path as it is, or a name from `PATH`.
pub(crate) fn find(name: &Path) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_absolute() && path.is_file())
}

/// Leaves out the user and password of each URL, since CI jobs keep their tokens there.
pub(crate) fn without_credentials(text: &str) -> String {
    let after_user = |piece: &'_ str| {
        let authority = piece.split(['/', ' ', '\n']).next().unwrap_or_default();
        piece[authority.rfind('@').map_or(0, |at| at + 1)..].to_owned()
    };
    let mut pieces = text.split("://");
    pieces.next().map(str::to_owned).into_iter().chain(pieces.map(after_user)).collect::<Vec<_>>().join("://")
}
