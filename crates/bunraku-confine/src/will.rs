//! Cleaning up that happens however this process ends, `kill -9` included.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::{NamedTempFile, TempDir};

/// A shell that waits for its input to close, which it does when this is dropped or the process dies.
#[derive(Debug)]
pub(crate) struct Will(Child);

impl Will {
    /// Kills every process that has joined its group.
    pub(crate) fn to_end_group() -> io::Result<Will> {
        Will::new("kill -s KILL 0", Path::new(""))
    }

    /// Programs that are being killed may still add a file, so it tries twice.
    fn to_remove(folder: &Path) -> io::Result<Will> {
        Will::new(r#"[ ! -e "$1" ] || rm -rf "$1" || { sleep 1; chmod -R u+rwx "$1"; rm -rf "$1"; }"#, folder)
    }

    fn new(script: &str, argument: &Path) -> io::Result<Will> {
        let mut shell = detached_shell(&format!("read -r _; {script}"), argument);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Will)
    }

    pub(crate) fn id(&self) -> i32 {
        self.0.id().cast_signed()
    }
}

impl Drop for Will {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// It leads a process group, so that Ctrl-C does not reach it.
fn detached_shell(script: &str, argument: &Path) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("trap '' HUP INT TERM; {script}"), "sh"]).arg(argument);
    shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
    shell
}

const DELIVERY: &str = r#"cd "$1" && mkdir .left &&
    xargs -0r sh -c 'mv "$@" .left' sh <.leaving && xargs -0r sh -c 'mv "$@" ..' sh <.arriving"#;

/// A temporary folder that is removed even if this process is killed.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    removal: Will,
}

impl Scratch {
    /// Only its owner can enter it, and its path has no links.
    pub fn new_in(parent: &Path, prefix: &str) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        let folder =
            builder.prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(parent.canonicalize()?)?;
        Ok(Scratch { removal: Will::to_remove(folder.path())?, folder })
    }

    /// Where to prepare files for `folder`, which is made if it is missing.
    pub fn for_delivery_to(folder: &Path) -> io::Result<Scratch> {
        if folder.is_file() {
            return Err(io::Error::new(io::ErrorKind::NotADirectory, "it is a file, and a folder is needed"));
        }
        fs::create_dir_all(folder)?;
        Scratch::new_in(folder, ".unfinished-")
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Takes `leaving` out of the parent folder, then moves `arriving` from this folder into it, each in its order.
    /// A shell does so, and finishes even if this process is killed. No name starts with a dot.
    pub fn deliver(self, leaving: &[String], arriving: &[String]) -> io::Result<()> {
        for (list, start, names) in [(".leaving", "../", leaving), (".arriving", "./", arriving)] {
            fs::write(self.path().join(list), names.iter().flat_map(|name| [start, name, "\0"]).collect::<String>())?;
        }
        // While the shell holds the removal's input open, that waits.
        let delay = self.removal.0.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?.as_fd().try_clone_to_owned()?;
        let ended = detached_shell(DELIVERY, self.path()).stdout(delay).output()?;
        let complaint = String::from_utf8_lossy(&ended.stderr);
        if ended.status.success() {
            Ok(())
        } else {
            Err(io::Error::other(complaint.lines().next().unwrap_or("mv failed")))
        }
    }

    /// Puts a file in the parent folder, whole or not at all. Only its owner can read it.
    pub fn deliver_file(&self, name: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(self.path())?;
        write(file.as_file_mut())?;
        file.persist(self.path().with_file_name(name)).map(drop).map_err(io::Error::from)
    }
}
