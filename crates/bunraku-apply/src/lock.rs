//! One run at a time. The kernel releases the lock when its holder ends, however that happens.

use anyhow::{Context, Result, bail};
use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, Instant};

pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn take(vardir: &Path, patience: Duration) -> Result<Lock> {
        let path = vardir.join("apply.lock");
        let open = || {
            DirBuilder::new().recursive(true).mode(0o700).create(vardir)?;
            File::options().append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW).open(&path)
        };
        let file = open().with_context(|| format!("cannot open the lock {}; see --vardir", path.display()))?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Lock { _file: file }),
                Err(TryLockError::WouldBlock) if started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_millis(100));
                }
                Err(TryLockError::WouldBlock) => {
                    bail!("another run is in progress and holds the lock {}; see --waitforlock", path.display())
                }
                Err(TryLockError::Error(error)) => bail!("cannot lock {}: {error}", path.display()),
            }
        }
    }
}
