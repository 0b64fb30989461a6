//! Runs the user's own tools: the node classifier, the deployer and their like.

use anyhow::{Context, Result, bail};
use bunraku_confine::{Bounds, Confinement};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

const LARGEST_OUTPUT: u64 = 64 << 20;
const LONGEST_COMPLAINT: u64 = 4 << 10;

pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    pub(crate) output: Vec<u8>,
    /// The start of what it wrote to standard error.
    pub(crate) complaint: String,
}

/// Runs a program that may also write below `writable`. An error means that it could not start, or passed a limit.
pub(crate) fn run(
    command: &mut Command,
    time_limit: Duration,
    confinement: &Confinement,
    writable: &[PathBuf],
) -> Result<Finished> {
    // Not a pipe, which an SSH connection that is kept open would hold long after the program has ended.
    let mut errors = confinement.tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors.try_clone()?);
    let started = confinement.spawn(command, writable);
    let mut child = started.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let pipe = child.stdout.take().context("it has no output")?;
    let bounds = Bounds { time: time_limit, output: LARGEST_OUTPUT };
    let (status, output) = bunraku_confine::watch(&mut child, pipe, bounds)?;
    let mut complaint = Vec::new();
    errors.rewind()?;
    errors.take(LONGEST_COMPLAINT).read_to_end(&mut complaint)?;
    if complaint.len() as u64 == LONGEST_COMPLAINT {
        // In a URL that is cut short, a password could not be told from a host.
        complaint.truncate(complaint.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0));
    }
    Ok(Finished { status, output, complaint: String::from_utf8_lossy(&complaint).trim().to_owned() })
}

/// The sockets through which git gets the user's credentials.
pub(crate) fn credential_agents() -> Vec<PathBuf> {
    let at_home = |path| Some(std::env::home_dir()?.join(path));
    let ssh = std::env::var_os("SSH_AUTH_SOCK").map(PathBuf::from);
    [ssh, at_home(".cache/git/credential/socket")].into_iter().flatten().collect()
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
    // g10k names a folder after each URL, with `-` for `:` and `_` for `/`.
    without_users(&without_users(text, "://"), "-__")
}

fn without_users(text: &str, after_scheme: &str) -> String {
    let mut pieces = text.split(after_scheme);
    pieces.next().into_iter().chain(pieces.map(after_user)).collect::<Vec<_>>().join(after_scheme)
}

/// `text` starts after a URL's scheme.
fn after_user(text: &str) -> &str {
    let url = text.split([' ', '\n']).next().unwrap_or_default();
    let authority = url.split('/').next().unwrap_or_default();
    // A colon that starts no port starts a password, with a slash that should have been escaped.
    let has_password = authority.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let at = authority.rfind('@').or_else(|| url.rfind('@').filter(|_| has_password));
    &text[at.map_or(0, |at| at + 1)..]
}
