//! Runs that are cut short, or cannot write.

use crate::support::{Ran, Site, paths_under, snapshot};
use rustix::process::{Pid, Signal, kill_process};
use std::fs::File;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    });
    assert!(held, "{what}");
}

fn is_running(process: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|state| !state.contains(") Z "))
}

fn holds_unfinished(folder: &Path) -> bool {
    folder.read_dir().unwrap().flatten().any(|entry| entry.file_name().to_string_lossy().starts_with(".unfinished"))
}

#[test]
fn a_killed_run_leaves_no_process_no_folder_and_the_earlier_report() {
    for signal in [Signal::INT, Signal::KILL] {
        let site = Site::new();
        site.commit().run("diff --out ../report").exits(0);
        let earlier = snapshot(&site.path("../report"));
        let ruby = format!("File.write(\"{}/ids\", \"#{{$$}} #{{spawn(\"sleep 600\")}}\"); sleep", site.top());
        site.write("../ids", "").class("web", &format!("inline_template('<% {ruby} %>')"));

        // A test runner in the background hands down an ignored SIGINT.
        let mut command = site.program("env");
        command.args(["--default-signal=INT", env!("CARGO_BIN_EXE_bunraku")]);
        let mut run = command.args("diff --no-cache --out ../report --writable ../ids".split(' ')).spawn().unwrap();
        eventually("the template starts", || !site.read("../ids").is_empty());
        assert_eq!(site.read("../ids").split(' ').filter(|id| is_running(id)).count(), 2);
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert!(!run.wait().unwrap().success());

        eventually("the processes end", || !site.read("../ids").split(' ').any(is_running));
        eventually("the temporary folders go", || site.path("../tmp").read_dir().unwrap().next().is_none());
        eventually("the unfinished report goes", || !holds_unfinished(&site.path("../report")));
        assert_eq!(snapshot(&site.path("../report")), earlier);
    }
}

#[test]
fn a_run_that_is_killed_while_it_replaces_a_report_leaves_the_new_one_whole() {
    let site = Site::new();
    (0..100).for_each(|number| _ = site.write(&format!("facts/web{number}.json"), r#"{"role": "web"}"#));
    site.commit().write("../report/notes", "").run("diff --out ../report").exits(0);
    let (folder, index) = (site.path("../report"), site.path("../report/index.html"));
    let files = paths_under(&folder);

    site.write("data/common.yaml", "web::port: 81\ndb::port: 5432\n");
    let mut run = site.command("diff --out ../report").stdout(Stdio::null()).spawn().unwrap();
    while index.exists() && run.try_wait().unwrap().is_none() {}
    run.kill().and_then(|()| run.wait()).unwrap();

    eventually("the report arrives", || index.exists() && !holds_unfinished(&folder));
    assert_eq!(paths_under(&folder), files);
    assert!(site.read("../report/build.json").contains("core_diff"));
}

#[test]
fn a_closed_pipe_is_no_error_and_a_full_disk_is_named() {
    let site = Site::new();
    site.commit();
    for line in
        ["compile web", "diff", "check --format json", "lookup web::port --node web", "completions zsh", "man", "-h"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Ran::from(site.command(line).stdout(writer).output().unwrap()).exits(0).never_says("panicked");

        let full = || Stdio::from(File::options().write(true).open("/dev/full").unwrap());
        Ran::from(site.command(line).stdout(full()).output().unwrap()).exits(1).tells("No space left");
        Ran::from(site.command(line).stdout(full()).stderr(full()).output().unwrap()).exits(1);
    }
    assert!(paths_under(&site.path("../tmp")).is_empty());
}
