//! Starts a program from a child that borrows our memory until then, as with `vfork`.
//!
//! Such a child can restrict itself, for which std needs a thread or a `fork`. Some fleets start thousands of tiny
//! programs, and a thread and `posix_spawn` add a quarter to the cost of each.
#![expect(unsafe_code, reason = "std cannot run our code in a child that borrows our memory")]

use crate::kernel::cap_sizes;
use crate::{Job, Quarters, refusal};
use rustix::process::{self, Pid};
use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, PipeWriter};
use std::os::unix::ffi::OsStrExt;

const STACK_SIZE: usize = 256 << 10;

pub(crate) fn launch(job: &Job, output: PipeWriter, quarters: Option<&Quarters>) -> io::Result<Pid> {
    let words = job.words.iter().map(|word| CString::new(*word)).collect::<Result<Vec<_>, _>>()?;
    let variables = variables(&job.own_variables(quarters))?;
    let folder = CString::new(job.folder.as_os_str().as_bytes())?;
    let (words, variables, input) = (pointers(&words), pointers(&variables), File::open("/dev/null")?);
    start(&|| {
        rustix::stdio::dup2_stdin(&input)?;
        rustix::stdio::dup2_stdout(&output)?;
        rustix::stdio::dup2_stderr(&output)?;
        process::chdir(&folder)?;
        if let Some(quarters) = quarters {
            process::setpgid(None, Pid::from_raw(quarters.group.id()))?;
            quarters.restrictions.impose().map_err(refusal)?;
            cap_sizes(None);
        }
        // SAFETY: both lists end in a null pointer, and their strings outlive the call. The child has a table of
        // signal handlers of its own, in which Rust's choice to ignore SIGPIPE would reach the program.
        unsafe {
            libc::signal(libc::SIGPIPE, libc::SIG_DFL);
            libc::execve(words[0], words.as_ptr(), variables.as_ptr());
        }
        Err(io::Error::last_os_error())
    })
}

fn variables(own: &[(&OsStr, &OsStr)]) -> io::Result<Vec<CString>> {
    let entry = |name: &OsStr, value: &OsStr| CString::new([name.as_bytes(), b"=", value.as_bytes()].concat());
    let inherited = std::env::vars_os().filter(|(name, _)| own.iter().all(|(set, _)| set != name));
    let inherited = inherited.map(|(name, value)| entry(&name, &value));
    Ok(inherited.chain(own.iter().map(|(name, value)| entry(name, value))).collect::<Result<_, _>>()?)
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

struct Errand<'a> {
    /// Returns only if the program could not start.
    execute: &'a dyn Fn() -> io::Result<()>,
    outcome: io::Result<()>,
}

fn start(execute: &dyn Fn() -> io::Result<()>) -> io::Result<Pid> {
    extern "C" fn run(errand: *mut c_void) -> c_int {
        // SAFETY: it is the errand below, whose thread does not go on before this child has ended or become the program.
        let errand = unsafe { &mut *errand.cast::<Errand>() };
        errand.outcome = (errand.execute)();
        127
    }
    let mut errand = Errand { execute, outcome: Ok(()) };
    let mut stack = Box::<[u128]>::new_uninit_slice(STACK_SIZE / size_of::<u128>());
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: the child has a stack of its own. In all else it stands in for this thread, which waits meanwhile.
    let id = unsafe { libc::clone(run, stack.as_mut_ptr_range().end.cast(), flags, (&raw mut errand).cast()) };
    let child = Pid::from_raw(id.max(0)).ok_or_else(io::Error::last_os_error)?;
    errand.outcome.inspect_err(|_| _ = crate::watch::reap(child)).map(|()| child)
}
