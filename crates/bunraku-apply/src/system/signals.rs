//! Passes a request to end on to the program that is running, which has a process group of its own.
//! This process then ends after that group, so the lock is held for as long as anything changes the host.

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use std::ffi::c_int;
use std::sync::Once;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::{Duration, Instant};

const RELAYED: [c_int; 4] = [libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT];

/// How long the rest of the group may outlast its leader.
const GRACE: Duration = Duration::from_secs(10);

const IDLE: i32 = 0;
const STARTING: i32 = -1;

/// The running program's group, or one of the two states above.
static GROUP: AtomicI32 = AtomicI32::new(IDLE);
/// The last signal, or 0.
static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// Lives from before a program starts until it has ended. Dropping it ends this process if a signal came.
pub(super) struct Relay(Option<Pid>);

impl Relay {
    pub fn new() -> Self {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(install);
        GROUP.store(STARTING, SeqCst);
        Relay(None)
    }

    pub fn pass_to(&mut self, group: Pid) {
        self.0 = Some(group);
        GROUP.store(group.as_raw_nonzero().get(), SeqCst);
        if let Some(signal) = received() {
            relay(signal);
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        if let Some(group) = self.0.filter(|_| received().is_some()) {
            outlast(group);
        }
        GROUP.store(IDLE, SeqCst);
        if let Some(signal) = received() {
            relay(signal);
        }
    }
}

fn received() -> Option<c_int> {
    Some(RECEIVED.load(SeqCst)).filter(|signal| *signal != 0)
}

fn outlast(group: Pid) {
    let started = Instant::now();
    while test_kill_process_group(group).is_ok() {
        if started.elapsed() > GRACE {
            // It may have gone just now.
            let _ = kill_process_group(group, Signal::KILL);
            break;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[allow(unsafe_code, reason = "std cannot handle signals")]
fn install() {
    for signal in RELAYED {
        // SAFETY: the handler uses only atomics and async-signal-safe calls.
        unsafe {
            // What `nohup` ignores stays ignored.
            if libc::signal(signal, relay as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

#[allow(unsafe_code, reason = "std cannot handle signals")]
extern "C" fn relay(signal: c_int) {
    RECEIVED.store(signal, SeqCst);
    // SAFETY: these calls are async-signal-safe, and take only numbers.
    unsafe {
        match GROUP.load(SeqCst) {
            STARTING => {}
            IDLE => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            group => {
                libc::killpg(group, signal);
                // A program that asked the terminal for input is stopped, and would never see it.
                libc::killpg(group, libc::SIGCONT);
            }
        }
    }
}
