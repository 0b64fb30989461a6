//! Our end of a pipe to a worker. Sockets have time limits of their own, but each message costs a third more.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::time::Duration;

pub struct Pipe {
    end: File,
    time_limit: Timespec,
}

impl Pipe {
    /// A read or write that waits for longer than `time_limit` fails with `TimedOut`.
    pub fn new(end: impl Into<OwnedFd>, time_limit: Duration) -> io::Result<Pipe> {
        let end = File::from(end.into());
        rustix::io::ioctl_fionbio(&end, true)?;
        Ok(Pipe { end, time_limit: Timespec::try_from(time_limit).map_err(io::Error::other)? })
    }

    fn when_ready(&self, readiness: PollFlags, mut act: impl FnMut(&File) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match act(&self.end) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                done => return done,
            }
            self.wait_for(readiness)?;
        }
    }

    fn wait_for(&self, readiness: PollFlags) -> io::Result<()> {
        match poll(&mut [PollFd::new(&self.end, readiness)], Some(&self.time_limit))? {
            0 => Err(io::ErrorKind::TimedOut.into()),
            _ => Ok(()),
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The worker has seldom answered yet.
        self.wait_for(PollFlags::IN)?;
        self.when_ready(PollFlags::IN, |mut end| end.read(buffer))
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::OUT, |mut end| end.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
