//! A program that gets no input, and is run for what it prints and how it ends.

use crate::{Bounds, Quarters, affinity, launch, watch};
use rustix::io::Errno;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::ExitStatus;

#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The program's path, then its arguments.
    pub words: &'a [&'a str],
    pub folder: &'a Path,
    /// Beside those that it inherits, or in their place.
    pub variables: &'a [(&'a str, &'a str)],
    /// Otherwise it starts more cheaply, on this thread's core, and at first may count only that one.
    pub is_output_used: bool,
    pub bounds: Bounds,
}

impl Job<'_> {
    /// The shell gets a file that the system cannot run, such as a script without `#!`.
    pub(crate) fn run(&self, quarters: Option<&Quarters>) -> io::Result<(ExitStatus, Vec<u8>)> {
        self.run_as_is(quarters).or_else(|error| match Errno::from_io_error(&error) {
            Some(Errno::NOEXEC) => Job { words: &[&["/bin/sh"], self.words].concat(), ..*self }.run_as_is(quarters),
            _ => Err(error),
        })
    }

    fn run_as_is(&self, quarters: Option<&Quarters>) -> io::Result<(ExitStatus, Vec<u8>)> {
        if self.words.is_empty() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let (reader, writer) = io::pipe()?;
        let launch = || launch::launch(self, writer, quarters);
        let program = match self.is_output_used {
            true => affinity::unpinned(launch),
            false => launch().inspect(|program| affinity::release(*program)),
        }?;
        let output = watch::see_out(program, reader, self.bounds);
        watch::reap(program).and_then(|status| Ok((status, output?)))
    }

    pub(crate) fn own_variables<'v>(&'v self, quarters: Option<&'v Quarters>) -> Vec<(&'v OsStr, &'v OsStr)> {
        let given = self.variables.iter().map(|(name, value)| (name.as_ref(), value.as_ref()));
        given.chain(quarters.map(|quarters| ("TMPDIR".as_ref(), quarters.folder.path().as_ref()))).collect()
    }
}
