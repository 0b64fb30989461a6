//! Cleaning up that happens however this process ends, `kill -9` included.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

/// A shell that waits for its input to close, which it does when this is dropped or the process dies. It leads a
/// process group, so that Ctrl-C does not reach it.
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
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &format!("trap '' HUP INT TERM; read -r _; {script}"), "sh"]).arg(argument);
        shell.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/").process_group(0);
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

/// A temporary folder that is removed even if this process is killed.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _removal: Will,
}

impl Scratch {
    /// Only its owner can enter it, and its path has no links.
    pub fn new_in(parent: &Path, prefix: &str) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        let folder =
            builder.prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(parent.canonicalize()?)?;
        Ok(Scratch { _removal: Will::to_remove(folder.path())?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
