//! Runs other programs.

use super::signals::Relay;
use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use std::ffi::OsStr;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

/// Of more output than this, only the end is kept.
const OUTPUT_LIMIT: u64 = 16 << 20;

pub(crate) struct Program {
    pub command: Command,
    pub timeout: Option<Duration>,
    input: Option<String>,
}

pub(crate) struct Ran {
    /// For a signal, 128 and its number.
    pub code: i32,
    /// Standard output and standard error together.
    pub output: String,
}

/// Who a program runs as.
#[derive(Default)]
pub(crate) struct Identity {
    pub user: Option<u32>,
    pub group: Option<u32>,
    pub groups: Vec<u32>,
    pub umask: Option<u32>,
}

pub(crate) fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

pub(crate) fn find(name: &str, search_path: &OsStr) -> Option<PathBuf> {
    std::env::split_paths(search_path).map(|folder| folder.join(name)).find(|path| is_executable(path))
}

impl Program {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Program { command: Command::new(program), timeout: None, input: None }
    }

    /// A system tool whose output is parsed. Cron's search path lacks the folders of many.
    pub fn tool(name: &str) -> Self {
        let mut path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin".into());
        path.push(":/usr/sbin:/usr/bin:/sbin:/bin");
        let mut program = Program::new(name);
        program.command.env("PATH", path).env("LC_ALL", "C").env_remove("LANGUAGE");
        program
    }

    pub fn shell(script: &str) -> Self {
        Program::new("/bin/sh").with(["-c", script])
    }

    pub fn with(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn reading(self, input: String) -> Self {
        Program { input: Some(input), ..self }
    }

    #[allow(unsafe_code, reason = "std can set neither supplementary groups nor a umask")]
    pub fn assume(&mut self, identity: Identity) {
        let change = move || {
            let check = |status| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
            // SAFETY: the pointer and the length are those of one live vector; the other calls take numbers.
            unsafe {
                if let Some(umask) = identity.umask {
                    libc::umask(umask as _);
                }
                if identity.user.is_some() {
                    check(libc::setgroups(identity.groups.len() as _, identity.groups.as_ptr()))?;
                }
                identity.group.map_or(Ok(()), |group| check(libc::setgid(group)))?;
                identity.user.map_or(Ok(()), |user| check(libc::setuid(user)))
            }
        };
        // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
        unsafe { self.command.pre_exec(change) };
    }

    /// Output goes to a nameless file: a daemon that the program starts would hold a pipe open.
    pub fn run(mut self) -> Result<Ran> {
        let mut output = tempfile::tempfile().context("Could not make a temporary file")?;
        self.command.stdout(output.try_clone()?).stderr(output.try_clone()?).process_group(0);
        self.command.stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() });
        let name = self.command.get_program().display().to_string();
        let mut relay = Relay::new();
        let mut child = self.command.spawn().with_context(|| format!("Could not run {name}"))?;
        relay.pass_to(Pid::from_child(&child));
        if let Some((mut pipe, input)) = child.stdin.take().zip(self.input) {
            // A program that leaves its input unread says why by its status.
            let _ = pipe.write_all(input.as_bytes());
        }
        let status = wait(child, self.timeout)?;
        drop(relay);
        output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(OUTPUT_LIMIT)))?;
        let mut bytes = Vec::new();
        output.take(OUTPUT_LIMIT).read_to_end(&mut bytes)?;
        let code = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
        Ok(Ran { code, output: String::from_utf8_lossy(&bytes).into_owned() })
    }

    /// The output of a program that must succeed.
    pub fn output(self) -> Result<String> {
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
        let line = words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ");
        let Ran { code, output } = self.run()?;
        let line = line.strip_prefix("/bin/sh -c ").unwrap_or(&line);
        ensure!(code == 0, "Execution of '{line}' returned {code}: {}", output.trim());
        Ok(output)
    }

    pub fn succeed(self) -> Result<()> {
        self.output().map(drop)
    }
}

/// At the timeout, ends the program and all that it started.
fn wait(mut child: Child, timeout: Option<Duration>) -> Result<ExitStatus> {
    let Some(timeout) = timeout else { return Ok(child.wait()?) };
    let group = Pid::from_child(&child);
    let (sender, ended) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait()));
    if let Ok(status) = ended.recv_timeout(timeout) {
        return Ok(status?);
    }
    for signal in [Signal::TERM, Signal::KILL] {
        // The group may be gone already.
        let _ = kill_process_group(group, signal);
        let _ = ended.recv_timeout(Duration::from_secs(2));
    }
    bail!("Command exceeded timeout")
}
