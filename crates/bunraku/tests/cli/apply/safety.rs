//! Nothing is left half done.

use super::{Host, wait_until};
use crate::support::{Ran, Site, paths_under, snapshot};
use std::os::unix::fs::{MetadataExt, lchown};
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
