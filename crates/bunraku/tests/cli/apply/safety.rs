//! Nothing is left half done.

use super::{Host, wait_until};
use crate::support::{Ran, Site, paths_under, snapshot};
use rustix::fs::{XattrFlags, getxattr, setxattr};
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::fs::{MetadataExt, lchown};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

#[test]
fn every_reason_to_refuse_is_named_before_anything_changes() {
    let site = Site::empty();
    let code = r#"
      file { "${d}/first": ensure => file }
      file { "${d}/mode": mode => '0684' }
      file { "${d}/label": seltype => 'etc_t', source => 'https://files.example.org/x' }
      notify { 'a': before => Notify['b'] } notify { 'b': before => Notify['a'] }
      tidy { "${d}/old": } schedule { 'nightly': }
      service { 'x': provider => 'launchd' }"#;
    let mut refused = site.code(code, &[]).exits(1);
    for reason in ["dependency cycle", "0684", "`seltype`", "`source`", "type tidy", "type schedule", "'launchd'"] {
        refused = refused.tells(reason);
    }
    assert!(paths_under(&site.path("")).is_empty());
    assert!(site.read("../var/last_run_report.json").contains(r#""status":"refused""#));
}

#[test]
fn a_dry_run_changes_nothing() {
    let site = Site::empty();
    site.write("kept/old", "old").write("edited", "before\n");
    let before = (paths_under(site.top().as_ref()), snapshot(site.top().as_ref()));
    let code = r#"
      file { "${d}/kept": ensure => directory, recurse => true, purge => true }
      file { "${d}/edited": content => "after\n", owner => 'not-yet-a-user' }
      ~> exec { "/bin/touch ${d}/ran": refreshonly => true }
      puppet_auth { 'x': path => '/x', allow => 'a' }"#;
    let told = site.code(code, &["--noop", "--show_diff"]).exits(0).prints("-before\n+after");
    told.prints("current_value 'file', should be 'absent' (noop)")
        .prints("Would have triggered 'refresh' from 2 events");
    assert_eq!((paths_under(site.top().as_ref()), snapshot(site.top().as_ref())), before);
}

#[test]
fn another_users_links_are_not_followed() {
    let site = Site::empty();
    site.write("private/secret", "intact")
        .link("own", "private")
        .link("planted", "private")
        .link("last", "private/secret");
    for link in ["planted", "last"] {
        lchown(site.path(link), Some(65534), None).unwrap();
    }
    site.code(r#"file { "${d}/planted/secret": content => 'lost' }"#, &[]).exits(4).tells("belongs to another user");
    site.code(r#"file { "${d}/last": links => follow, owner => 65534 }"#, &[])
        .exits(4)
        .tells("belongs to another user");
    site.code(r#"puppet_auth { 'x': target => "${d}/last", path => '/x', allow => 'a' }"#, &[])
        .exits(4)
        .tells("another user");
    site.settles(r#"file { "${d}/last": content => 'replaced'; "${d}/own/new": content => 'through' }"#);
    assert_eq!(
        [site.read("private/secret"), site.read("last"), site.read("private/new")],
        ["intact", "replaced", "through"]
    );
    assert_eq!(site.path("private/secret").metadata().unwrap().uid(), 0);
}

#[test]
fn a_full_disk_leaves_the_old_file() {
    let site = Site::empty();
    site.write("large", vec![b'x'; 1 << 20]);
    let code = format!("file {{ '{0}/disk/file': source => '{0}/large' }}", site.root());
    let apply = site.bunraku("apply", &["--detailed-exitcodes", "-e", &code]);
    let script = r#"mkdir disk && mount -t tmpfs -o size=64k tmpfs disk && echo old > disk/file &&
                    "$@"; echo "exit $?" $(ls -A disk) $(cat disk/file)"#;
    let mut confined = site.program("unshare");
    confined.args(["--mount", "sh", "-c", script, "sh"]).arg(apply.get_program()).args(apply.get_args());
    Ran::from(confined.output().unwrap()).tells("No space left on device").prints("exit 4 file old\n");
}

#[test]
fn a_run_holds_the_lock_and_when_killed_leaves_the_old_file() {
    let site = Site::empty();
    site.write("file", "old");
    let waiting = "stat -c 'X %u %a' @ > staged.new && mv staged.new staged; for i in $(seq 600); do test -e staged && sleep 0.1; done";
    let code = format!(
        r#"file {{ '{}/file': content => 'new', owner => 65534, mode => '0640', validate_replacement => '@', validate_cmd => "{}" }}"#,
        site.root(),
        waiting.replace('$', "\\$")
    );
    let mut first = site.bunraku("apply", &["-e", &code]).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| site.path("staged").exists());
    assert_eq!(site.read("staged"), "X 65534 640\n");
    site.code("notify { 'second': }", &[]).exits(1).tells("another run is in progress");

    first.kill().and_then(|()| first.wait()).unwrap();
    site.remove("staged");
    assert_eq!(site.read("file"), "old");
    site.settles(r#"file { "${d}/file": content => 'new' }"#);
    assert_eq!(paths_under(&site.path("")), [site.path("file")]);
}

#[test]
fn secrets_reach_the_host_but_neither_the_log_nor_the_report() {
    let site = Site::empty();
    site.write("whole", "hunter1").write("unwrapped", "password=hunter1\n");
    let code = r#"
      $secret = Sensitive('hunter2')
      file { "${d}/whole": content => $secret }
      file { "${d}/unwrapped": content => "password=${secret.unwrap}\n" }
      file { "${d}/deferred": content => Deferred('upcase', [Deferred('unwrap', [$secret])]) }
      notify { 'say': message => $secret }
      notify { 'derived': message => Deferred('upcase', [Deferred('unwrap', [$secret])]) }
      exec { 'fail': command => Sensitive("/bin/echo ${secret.unwrap}; false"), logoutput => true }
      exec { 'env': command => '/usr/bin/printenv A', environment => [Sensitive('A=hunter3')], logoutput => true }"#;
    site.code(code, &["--show-diff"])
        .exits(6)
        .prints("[redacted]")
        .never_says("hunter")
        .never_says("HUNTER")
        .never_says("sha256");
    assert!(!site.read("../var/last_run_report.json").to_lowercase().contains("hunter"));
    assert_eq!([site.read("whole"), site.read("deferred")], ["hunter2", "HUNTER2"]);
}

#[test]
fn a_short_secret_is_not_named_by_a_failure() {
    let site = Site::empty();
    site.write("there", "");
    let code = r#"
      file { "${d}/new": ensure => file, owner => Sensitive('qzj') }
      file { "${d}/there": group => Sensitive('qzj') }
      exec { 'user': command => '/bin/true', user => Sensitive('qzj') }
      exec { 'cwd': command => '/bin/true', cwd => Sensitive('/qz') }"#;
    site.code(code, &[]).exits(4).tells("Could not find user [redacted]").never_says("qzj").never_says("/qz");
    site.code("service { 'x': provider => Sensitive('qzj') }", &[]).exits(1).never_says("qzj");
}

#[test]
fn a_replaced_file_keeps_its_acl_and_gains_none() {
    const ACL: &str = "system.posix_acl_access";
    // Version 2, then tag, rights and id: the owner and user 65534 may read and write, and the group may not.
    let entries =
        [(0x01, 6, u32::MAX), (0x02, 6, 65534), (0x04, 0, u32::MAX), (0x10, 6, u32::MAX), (0x20, 0, u32::MAX)];
    let words = entries.into_iter().flat_map(|(tag, rights, id)| [tag | rights << 16, id]);
    let acl: Vec<u8> = [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect();
    let site = Site::empty();
    let set = |file, name: &str, value: &[u8]| setxattr(site.path(file), name, value, XattrFlags::empty()).unwrap();
    let get = |file, name: &str| {
        let mut value = [0; 256];
        getxattr(site.path(file), name, &mut value[..]).ok().map(|length| value[..length].to_vec())
    };
    for file in ["line", "auth.conf", "whole"] {
        site.write(file, "# old\n");
        set(file, ACL, &acl);
        set(file, "user.origin", b"kept");
    }
    site.write("shared/plain", "");
    set("shared", "system.posix_acl_default", &acl);
    site.settles(
        r#"file_line { 'a': path => "${d}/line", line => 'new'; 'b': path => "${d}/shared/plain", line => 'new' }
           puppet_auth { 'x': path => '/x', allow => 'a' }
           file { "${d}/whole": content => 'new', backup => '.old' }"#,
    );
    for file in ["line", "auth.conf", "whole", "whole.old"] {
        assert_eq!([get(file, ACL), get(file, "user.origin")], [Some(acl.clone()), Some(b"kept".into())], "{file}");
    }
    assert_eq!(get("shared/plain", ACL), None);
}

#[test]
fn a_signal_reaches_the_command_and_the_lock_is_held_until_it_ends() {
    let script =
        "trap 'touch told; for i in $(seq 600); do test -e release || sleep 0.1; done; touch ended; exit' TERM INT
                  touch started; for i in $(seq 600); do sleep 0.1; done";
    for signal in [Signal::TERM, Signal::INT] {
        let site = Site::empty();
        site.write("script", script);
        let code = "exec { '/bin/sh script': } exec { '/bin/touch next': }";
        let apply = site.bunraku("apply", &["-e", code]);
        // A shell starts its background jobs with SIGINT ignored, and these tests may be one.
        let mut run = site.program("env");
        run.arg("--default-signal").arg(apply.get_program()).args(apply.get_args());
        let mut run = run.stdout(Stdio::null()).spawn().unwrap();
        wait_until(|| site.path("started").exists());
        kill_process(Pid::from_child(&run), signal).unwrap();
        wait_until(|| site.path("told").exists());
        site.code("notify { 'second': }", &[]).exits(1).tells("another run is in progress");
        site.write("release", "");
        assert_eq!(run.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(site.path("ended").exists() && !site.path("next").exists());
    }
}

#[test]
fn two_owners_are_refused_only_if_the_tags_select_both() {
    let site = Site::empty();
    let code = r#"
      file { "${d}/a": content => "a\n" } file_line { 'b': path => "${d}/a", line => 'b' } notify { 'n': }"#;
    site.code(code, &["--tags", "file,file_line"]).exits(1).tells("--allow-two-owners");
    site.code(code, &["--tags", "notify"]).exits(2).never_says("File_line");
    site.code(code, &["--skip-tags", "file_line"]).exits(2).tells("Warning: ");
    assert_eq!(site.read("a"), "a\n");
}

#[test]
fn a_bad_value_is_refused_once() {
    let site = Site::empty();
    for (code, attribute) in [
        (r#"file { "${d}/a": mode => '999' }"#, "mode"),
        (r#"file_line { 'a': path => "${d}/a", line => "a\r" }"#, "`line`"),
    ] {
        let told = site.code(code, &[]).exits(1).stderr;
        assert_eq!(told.lines().filter(|line| line.contains(attribute)).count(), 1, "{told}");
    }
}

#[test]
fn a_short_secret_is_masked_in_what_commands_say() {
    let site = Site::empty();
    site.write("file", "old\n");
    let code = r#"
      $secret = Sensitive('qz')
      Exec { logoutput => true, path => '/bin' }
      file { "${d}/pin": content => $secret }
      exec { 'read': command => "cat ${d}/pin ${d}/pin" }
      exec { 'fail': command => "echo -p${secret.unwrap}; false" }
      service { 'x': ensure => running, provider => base, status => 'false', start => "echo pin${secret.unwrap}; false" }
      file { "${d}/file": content => "pin=${secret.unwrap}\n" }
      notify { 'say': message => "pin ${secret.unwrap}" }"#;
    let ran = site.code(code, &["--show-diff"]).exits(6).prints("/returns: [redacted][redacted]\n");
    let told = [ran.stdout, ran.stderr, site.read("../var/last_run_report.json")].concat();
    assert!(!told.replace(site.top(), "").contains("qz"), "{told}");
}

#[test]
fn a_run_can_wait_for_the_lock() {
    let site = Site::empty();
    let code =
        "exec { '/bin/touch started; for i in $(seq 600); do test -e release || sleep 0.1; done; touch first': }";
    let mut first = site.bunraku("apply", &["-e", code]).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| site.path("started").exists());
    let follower = ["-e", "exec { '/bin/cp first second': }", "--waitforlock"];
    let mut patient = site.bunraku("apply", &follower).arg("60").stdout(Stdio::null()).spawn().unwrap();
    site.apply(&[&follower[..], &["1"]].concat()).exits(1).tells("another run is in progress");
    site.write("release", "");
    assert!(first.wait().unwrap().success() && patient.wait().unwrap().success());
    assert!(site.path("second").exists());
}

#[test]
fn links_that_lead_back_end_a_recursion() {
    let site = Site::empty();
    site.write("tree/file", "").link("tree/one", ".").link("tree/two", "../tree");
    site.settles(r#"file { "${d}/tree": recurse => true, links => follow, mode => '0600' }"#);
    site.settles(r#"file { "${d}/copy": source => "${d}/tree", recurse => true, links => follow }"#);
    assert_eq!(paths_under(&site.path("copy")).len(), 3);
}
