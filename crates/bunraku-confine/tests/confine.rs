use bunraku_confine::{Bounds, Confinement, Core, Policy, watch};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;

fn confinement(warn: fn(&str)) -> Confinement {
    Confinement::new(Policy { is_confined: true, is_offline: false, writable: Vec::new(), warn })
}

fn output(confinement: &Confinement, script: &str) -> String {
    let child = confinement.spawn(Command::new("sh").args(["-c", script]).stdout(Stdio::piped()), &[]).unwrap();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
fn a_kernel_without_landlock_is_named_once() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let (calls, missing) =
        ([(libc::SYS_landlock_create_ruleset, Vec::new())], SeccompAction::Errno(libc::ENOSYS as u32));
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(calls.into(), SeccompAction::Allow, missing, architecture).unwrap();
    let run = || {
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        let confinement = confinement(|warning| WARNINGS.lock().unwrap().push(warning.to_owned()));
        [(); 2].map(|()| output(&confinement, "echo ran"))
    };
    assert_eq!(std::thread::spawn(run).join().unwrap(), ["ran\n"; 2]);
    assert!(matches!(&WARNINGS.lock().unwrap()[..], [warning] if warning.contains("no Landlock")));
}

#[test]
fn a_program_has_few_privileges_and_bounded_memory_while_we_keep_ours() {
    let said = output(&confinement(|_| {}), "grep -E 'CapPrm|NoNewPrivs' /proc/self/status");
    let values: Vec<_> = said.split_whitespace().filter_map(|word| u64::from_str_radix(word, 16).ok()).collect();
    assert!(matches!(values[..], [0 | 2, 1]), "{said}");
    tempfile::tempdir().unwrap();

    let confinement = confinement(|_| {});
    let mut child = confinement.spawn(Command::new("cat").stdin(Stdio::piped()), &[]).unwrap();
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
    assert!(limits.contains("4294967296") && limits.contains("1073741824"), "{limits}");
    child.wait().unwrap();
}

#[test]
fn a_program_that_takes_too_long_is_ended_even_with_its_output_closed() {
    for script in ["exec sleep 600", "exec sleep 600 >&-"] {
        let mut child = Command::new("sh").args(["-c", script]).stdout(Stdio::piped()).spawn().unwrap();
        let pipe = child.stdout.take().unwrap();
        let error = watch(&mut child, pipe, Bounds { time: Duration::from_millis(100), output: 1 }).unwrap_err();
        assert!(error.to_string().contains("did not finish"));
        assert!(!child.wait().unwrap().success());
    }
}

#[test]
fn a_thread_and_its_worker_share_one_core_and_then_get_all_back() {
    let cores = |status: &str| {
        let status = std::fs::read_to_string(status).unwrap();
        status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:\t")).unwrap().to_owned()
    };
    let mut worker = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let both = || [cores("/proc/thread-self/status"), cores(&format!("/proc/{}/status", worker.id()))];
    let (before, core) = (both(), Core::share_with(&worker));
    let [ours, theirs] = both();
    assert!(ours == theirs && ours.parse::<usize>().is_ok(), "{ours} and {theirs}");
    for confinement in [Confinement::default(), confinement(|_| {})] {
        let said = output(&confinement, "grep Cpus_allowed_list /proc/self/status");
        assert_eq!(said, format!("Cpus_allowed_list:\t{}\n", before[0]));
    }
    assert_eq!(both(), [ours, theirs]);
    drop(core);
    assert_eq!(both(), before);
    worker.wait().unwrap();
}
