use super::{Host, example};
use crate::support::{Ran, Site};
use serde_json::{Value, json};

#[test]
fn the_report_tells_changes_failures_and_skips() {
    let site = Site::empty();
    let code = r#"
      class late { file { "${d}/late": ensure => file } }
      exec { '/bin/false': } -> class { 'late': }
      notify { 'hello': }"#;
    let ran = site.code(code, &["--report", "report.json"]).exits(6).prints("Notice: hello\n");
    ran.prints("Dependency Exec[/bin/false] has failures: true").tells("Skipping because of failed dependencies");
    let report: Value = serde_json::from_str(&site.read("report.json")).unwrap();
    assert_eq!(
        report["summary"],
        json!({"total": 3, "changed": 1, "pending": 0, "failed": 1, "skipped": 1, "refreshed": 0})
    );
    assert_eq!(report["resources"][0]["events"][0]["source"], "/Stage[main]/Main/Exec[/bin/false]/returns");
    Ran::from(site.bunraku("apply", &["-e", "exec { '/bin/false': }"]).output().unwrap()).exits(0);
    site.code("fail('no')", &[]).exits(1).tells("Error: ");
}

#[test]
fn tags_choose_what_is_applied() {
    let site = Site::empty();
    let code = "class web { notify { 'one': } notify { 'two': tag => 'slow' } } include web
                notify { 'three': } tidy { \"${d}/x\": }";
    site.code(code, &["--tags", "web,other", "--skip_tags", "slow"])
        .exits(2)
        .prints("Notice: one")
        .never_says("two")
        .never_says("three");
}

#[test]
fn native_facts_agree_with_facter_and_a_file_overrides_them() {
    let site = Site::empty();
    let paths = "os.name os.family os.release.major os.architecture os.distro.codename kernel kernelrelease \
                 networking.hostname processors.count memory.system.total_bytes identity.user identity.privileged";
    let code = format!("notice('{paths}'.split(' ').map |$path| {{ [$path, $facts.get($path)] }})");
    let line = |ran: Ran| ran.exits(0).stdout.lines().next().unwrap().to_owned();
    let by_facter = line(site.code(&format!("{code} assert_type(String, $facterversion)"), &["--modulepath", "none"]));
    assert!(by_facter.contains("[kernel, Linux]"), "{by_facter}");
    let mut without_facter = site.bunraku("apply", &["-e", &code]);
    site.link("bin/unshare", "/usr/bin/unshare");
    assert_eq!(line(without_facter.env("PATH", site.path("bin")).output().unwrap().into()), by_facter);

    site.write("facts.yaml", "kernel: Plan9\n");
    site.code("notice($kernel, $facts['identity']['uid'])", &["--facts", "facts.yaml"]).exits(0).prints("Plan9 0");
}

#[test]
fn files_read_back_as_they_are() {
    let site = Site::empty();
    site.write("facts.json", "{}").link("link", "it's $gone").write("folder/lines", "one\n");
    let manifest = example("files/site.pp");
    for code in [2, 0] {
        site.apply(&[manifest.to_str().unwrap(), "--facts", "facts.json"]).exits(code);
    }
    let path = |name: &str| format!("{}/{name}", site.root());
    site.resource(&["file", &path("app/app.conf")]).prints("mode    => '0640'").prints("content => '{sha256}");
    site.resource(&["file", &path("link")]).prints("ensure => 'link'");
    site.resource(&["file", &path("missing")]).prints("ensure => 'absent'");
    site.resource(&["file", &path("folder"), "mode=u=rwx,g=r,o="]);
    let _socket = std::os::unix::net::UnixListener::bind(path("socket")).unwrap();
    site.resource(&["file", &path("socket"), "mode=0660"]).prints("'0660'");
    site.resource(&["concat_file", &path("folder/lines")]).prints("concat_fragment");
    site.resource(&["file_line", "x", &format!("path={}", path("folder/lines")), "line=one"]).prints("'present'");
}

#[test]
fn a_concat_that_writes_through_a_file_refreshes_once_it_is_written() {
    let site = Site::empty();
    site.write("facts.json", "{}");
    let code = r#"
      concat { "${d}/joined": } ~> exec { "/bin/cp -p ${d}/joined ${d}/seen": refreshonly => true }
      concat::fragment { 'part': target => "${d}/joined", content => 'text' }
      file { "${d}/joined": mode => '0600' }"#;
    for exit in [2, 0] {
        site.code(code, &["--facts", "facts.json"]).exits(exit);
    }
    assert_eq!(site.read("seen"), "text");
    site.resource(&["file", &format!("{}/seen", site.root())]).prints("'0600'");
}

#[test]
fn a_service_is_found_and_stopped_by_its_pattern() {
    let site = Site::empty();
    site.link("daemon", "/bin/sleep");
    let code = |state: &str| {
        format!(
            r#"service {{ 'scratch': ensure => {state}, provider => base, pattern => "^${{d}}/daemon", start => "${{d}}/daemon 120 &" }}"#
        )
    };
    site.settles(&code("running"));
    site.settles(&code("stopped"));
}

#[test]
fn a_service_with_its_own_commands_starts_restarts_and_stops() {
    let site = Site::empty();
    let code = |content: &str, state: &str| {
        format!(
            r#"file {{ "${{d}}/conf": content => '{content}' }} ~> service {{ 'scratch':
                 ensure => {state}, provider => base, status => "test -e ${{d}}/up",
                 start => "touch ${{d}}/up; echo start >> ${{d}}/calls", stop => "rm ${{d}}/up; echo stop >> ${{d}}/calls" }}"#
        )
    };
    site.settles(&code("one", "running")).prints("ensure changed 'stopped' to 'running'").never_says("Triggered");
    site.settles(&code("two", "running")).prints("Triggered 'refresh' from 1 event");
    site.resource(&["service", "scratch", "provider=base", "status=test -e up"]).prints("'running'");
    site.settles(&code("three", "stopped"));
    assert_eq!(site.read("calls"), "start\nstop\nstart\nstop\n");
}

#[test]
fn backslashes_survive_the_round_trip() {
    let site = Site::empty();
    for (name, text) in [(r"a\\b", r"one\\two\'"), (r"it\'s\", r"ends\"), ("lines", "\\\\ \\n $x \"\n")] {
        site.write(name, text).link(&format!("link-{name}"), text.trim_end());
        let printed = site.resource(&["concat_file", &format!("{}/{name}", site.root())]).stdout;
        site.resource(&["file", &format!("{}/link-{name}", site.root())]);
        site.remove(name).code(&printed, &[]).exits(2);
        assert_eq!(site.read(name), text);
    }
}

#[test]
fn a_script_without_an_interpreter_line_runs_in_the_shell() {
    let site = Site::empty();
    site.settles(
        r#"file { "${d}/script": content => 'echo "$1 $A" > out', mode => '0755' }
           -> exec { "${d}/script one": environment => 'A=two', cwd => $d, creates => "${d}/out" }"#,
    );
    assert_eq!(site.read("out"), "one two\n");
}

#[test]
fn a_fragment_without_its_file_is_warned_of() {
    let site = Site::empty();
    let code = r#"
      concat_file { "${d}/there": }
      concat_fragment { 'taken': target => "${d}/there", content => 'a'; 'lost': target => 'nowhere', content => 'b' }"#;
    site.code(code, &[])
        .exits(2)
        .tells("Concat_fragment[lost]: Target Concat_file with path or title 'nowhere' not found in the catalog")
        .never_says("Concat_fragment[taken]");
}

#[test]
fn debug_shows_more_and_the_last_of_noop_and_no_noop_holds() {
    let site = Site::empty();
    let code = "debug('in detail') notify { 'n': }";
    site.code(code, &["--no-noop", "--noop"]).exits(0).never_says("in detail");
    site.code(code, &["--noop", "--no-noop"]).exits(2);
    site.code("notify { 'in detail': loglevel => debug }", &["--debug"]).exits(2).prints("Debug: in detail");
}

#[test]
fn a_compiled_catalog_is_applied_with_its_deferred_values_and_secrets() {
    let site = Site::empty();
    let code = r#"
      class web {
        file { "${settings::confdir}/motd": source => 'puppet:///modules/web/motd' }
        file { "${settings::confdir}/late": content => Deferred('upcase', [Deferred('unwrap', [Sensitive('hunter2')])]) }
        file { "${settings::confdir}/secret": content => Sensitive('hunter3') }
      }
      include web
      Class['web'] ~> exec { '/bin/cat late secret': refreshonly => true, logoutput => true }"#;
    site.write("manifests/site.pp", code).write("modules/web/files/motd", "Hello").write("facts/web.json", "{}");
    let catalog = site.run(&format!("compile web --confdir {}", site.root())).exits(0).stdout;
    site.write("web.json", catalog).write("manifests/site.pp", "fail('not evaluated')");
    let ran = site.apply(&["--catalog", "web.json"]).exits(2).prints("/Stage[main]/Web/File[");
    ran.prints("Triggered 'refresh'").never_says("hunter").never_says("HUNTER");
    assert_eq!([site.read("motd"), site.read("late"), site.read("secret")], ["Hello", "HUNTER2", "hunter3"]);
    site.remove("manifests/site.pp");
    let mut from_input = site.bunraku("apply", &["--detailed-exitcodes", "--catalog", "-"]);
    Ran::from(from_input.stdin(std::fs::File::open(site.path("web.json")).unwrap()).output().unwrap()).exits(0);
    site.write("masked.json", site.read("web.json").replace("hunter3", "[masked: changed]"));
    site.apply(&["--catalog", "masked.json"]).exits(1).tells("/secret] has a mask in place of a secret");
    site.apply(&["--catalog", "facts/web.json"]).exits(1).tells("cannot apply the catalog facts/web.json");
}

#[test]
fn a_type_without_state_says_so_and_prints_what_changes_nothing() {
    let site = Site::empty();
    for type_name in ["exec", "notify"] {
        assert_eq!(site.resource(&[type_name]).tells("no state on the host to list").stdout, "");
        site.resource(&[type_name, "touch never"]).prints(&format!("{type_name} {{ 'touch never':\n  noop"));
    }
    site.resource(&["notify", "n", "message=hello"]).prints("message => 'hello'").tells("defined 'message' as 'hello'");
    site.resource(&["exec", "/bin/echo x >> ran", "timeout=5"]).tells("executed successfully");
    assert!(site.read("ran") == "x\n" && !site.path("never").exists());

    let target = format!("target={}/ran", site.root());
    site.resource(&["concat_fragment", "all", &target]).prints("concat_fragment { 'all':\n  content => \"x\\n\"");
    site.resource(&["concat_fragment", "all"]).tells("give target=FILE");
    Ran::from(site.bunraku("resource", &["concat_fragment", "a", &target, "content=y"]).output().unwrap())
        .exits(1)
        .tells("written only with its concat_file");
}
