use bunraku_confine::{Bounds, Confinement, Core, Job, Policy, watch};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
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

fn job<'a>(words: &'a [&'a str]) -> Job<'a> {
    let bounds = Bounds { time: Duration::from_secs(30), output: 1 << 20 };
    Job { words, folder: Path::new("/"), variables: &[], is_output_used: true, bounds }
}

fn said(confinement: &Confinement, script: &str) -> String {
    String::from_utf8(confinement.run(&job(&["/bin/sh", "-c", script])).unwrap().1).unwrap()
}

#[test]
fn a_job_gets_its_folder_and_variables_and_no_input() {
    let words = ["/bin/sh", "-c", r#"echo "$PWD $HOME $NEW ${PATH:+path}"; cat; echo complaint >&2; exit 3"#];
    let (folder, variables) = (Path::new("/usr"), &[("HOME", "/own"), ("NEW", "a=b")]);
    for confinement in [Confinement::default(), confinement(|_| {})] {
        for is_output_used in [true, false] {
            let (status, text) = confinement.run(&Job { folder, variables, is_output_used, ..job(&words) }).unwrap();
            assert_eq!((status.code(), &text[..]), (Some(3), &b"/usr /own a=b path\ncomplaint\n"[..]));
        }
        let (status, _) = confinement.run(&job(&["/bin/sh", "-c", "kill -s PIPE $$"])).unwrap();
        assert_eq!(status.signal(), Some(libc::SIGPIPE));
    }
}

#[test]
fn a_script_that_names_no_interpreter_is_the_shells_as_in_puppet() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script").to_str().unwrap().to_owned();
    // A file that this process writes could be open in another test's child, and so be too busy to run.
    said(&Confinement::default(), &format!("echo 'echo ran $0 $1' > {script}; chmod +x {script}"));
    assert_eq!(confinement(|_| {}).run(&job(&[&script, "a"])).unwrap().1, format!("ran {script} a\n").as_bytes());
}

#[test]
fn a_job_is_confined_from_its_start_and_we_are_not() {
    let (confinement, outside) = (confinement(|_| {}), tempfile::tempdir().unwrap());
    let state = confinement.run(&job(&["/bin/cat", "/proc/self/limits", "/proc/self/status"])).unwrap().1;
    let state = String::from_utf8(state).unwrap();
    assert!(["4294967296", "1073741824", "NoNewPrivs:\t1"].iter().all(|part| state.contains(part)), "{state}");
    let file = outside.path().join("file");
    let script = format!(r#"touch "$TMPDIR/own" && echo wrote; touch {} 2>/dev/null || echo refused"#, file.display());
    assert_eq!(said(&confinement, &script), "wrote\nrefused\n");
    std::fs::write(file, "").unwrap();
    assert!(!std::fs::read_to_string("/proc/self/limits").unwrap().contains("1073741824"));
}

#[test]
fn a_job_that_cannot_start_or_finish_gives_the_cause_and_leaves_no_process() {
    let confinement = confinement(|_| {});
    let children = || std::fs::read_to_string("/proc/thread-self/children").unwrap();
    assert_eq!(said(&confinement, "echo first"), "first\n");
    let (before, bounds) = (children(), Bounds { time: Duration::from_millis(100), output: 1 });
    for (job, cause) in [
        (job(&[]), "invalid input"),
        (job(&["/no/such/program"]), "No such file"),
        (job(&["/etc/passwd"]), "Permission denied"),
        (Job { folder: Path::new("/no/such/folder"), ..job(&["/bin/true"]) }, "No such file"),
        (job(&["/bin/echo", "a\0b"]), "nul byte"),
        (Job { bounds, ..job(&["/bin/sleep", "600"]) }, "did not finish"),
    ] {
        let error = confinement.run(&job).unwrap_err().to_string();
        assert!(error.contains(cause), "{:?}: {error}", job.words);
        assert_eq!(children(), before);
    }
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
        [said(&confinement, "echo ran"), output(&confinement, "echo ran")]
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
        assert_eq!(self::said(&confinement, "grep Cpus_allowed_list /proc/self/status"), said);
    }
    assert_eq!(both(), [ours, theirs]);
    drop(core);
    assert_eq!(both(), before);
    worker.wait().unwrap();
}
