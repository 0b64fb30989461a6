//! Collects a program's output within limits.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub struct Bounds {
    pub time: Duration,
    /// In bytes.
    pub output: u64,
}

/// Waits for the program to end, and reads its `output`. One that passes a limit is killed, and the error names it.
pub fn watch(
    child: &mut Child,
    output: impl Read + Send + 'static,
    bounds: Bounds,
) -> io::Result<(ExitStatus, Vec<u8>)> {
    wait(child, output, bounds).inspect_err(|_| {
        let _ = child.kill().and_then(|()| child.wait());
    })
}

fn wait(child: &mut Child, pipe: impl Read + Send + 'static, bounds: Bounds) -> io::Result<(ExitStatus, Vec<u8>)> {
    let started = Instant::now();
    let too_slow = || io::Error::other(format!("it did not finish within {} seconds", bounds.time.as_secs()));
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut output = Vec::new();
        sender.send(pipe.take(bounds.output + 1).read_to_end(&mut output).map(|_| output))
    })?;
    let output = receiver.recv_timeout(bounds.time).map_err(|_| too_slow())??;
    if output.len() as u64 > bounds.output {
        return Err(io::Error::other(format!("it printed more than {} MiB", bounds.output >> 20)));
    }
    let mut pause = Duration::from_micros(50);
    while started.elapsed() < bounds.time {
        if let Some(status) = child.try_wait()? {
            return Ok((status, output));
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(50));
    }
    Err(too_slow())
}
