use crate::support::{Ran, Site, snapshot};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

#[test]
fn prints_one_catalog() {
    let site = Site::new();
    assert_eq!(site.compiled("web", "/etc/web.conf", "content"), "port 80\n");
    site.run("compile").exits(1).tells("there are 2 nodes: name one, or give --out");
    site.run("compile webb").exits(1).tells("no node matches `webb`; did you mean `web`?");
}

#[test]
fn a_failing_node_stops_no_other_and_leaves_no_stale_catalog() {
    let site = Site::new();
    site.run("compile --out ../out").exits(0).tells("2 nodes compiled, 0 failed");
    site.class("db", "warning('careful') fail('no database')");
    site.run("compile --out ../out").exits(1).tells("db: error: ").tells("1 node compiled, 1 failed");
    let names: Vec<_> =
        snapshot(&site.path("../out")).into_iter().map(|(name, _)| name.display().to_string()).collect();
    assert_eq!(names, ["db.error", "db.log", "web.json", "web.log"]);
    assert_eq!(site.read("../out/db.log"), "warning: Scope(Class[Db]): careful\n");
    assert_eq!(site.path("../out/web.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn an_error_shows_its_line_a_hint_and_the_includes() {
    let site = Site::new();
    site.class("web", "include web::confg").write("modules/web/manifests/config.pp", "class web::config {}");
    let ran = site.run("compile web").exits(1).never_says(site.top());
    let ran = ran.tells(" --> modules/web/manifests/init.pp:2:3\n  |\n2 |   include web::confg\n  |   ^\n");
    ran.tells("= hint: ").tells("web::config").tells("Class[Web], from manifests/site.pp:1");
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    Site::new().class("web", r#"fail("\u001b[2J")"#).run("compile web").exits(1).never_says("\u{1b}");
}

#[test]
fn nothing_to_compile_is_an_error_and_an_empty_catalog_a_warning() {
    let site = Site::new();
    site.class("web", "").run("compile web").exits(0).tells("warning: the catalog is empty");
    site.run("compile --out ../out").exits(0).tells("warning: web: the catalog is empty");
    site.run("compile --hiera-config global.yaml web").exits(1).tells("no Hiera configuration at `global.yaml`");
    site.run("compile --repo nowhere").exits(1).tells("cannot open the folder nowhere");
    site.remove("facts").run("compile --out ../out").exits(1).tells("found no facts at ./facts");
    site.write("facts/README", "").run("compile --out ../out").exits(1).tells("no facts in ./facts");
    site.remove("manifests/site.pp").run("compile").exits(1).tells("found no manifest at `manifests`");
}

#[test]
fn bad_usage_is_one() {
    let site = Site::new();
    for line in
        ["", "compil", "compile --jobs 0", "compile --puppet-version 6", "diff --view wide", "diff a b c", "lookup"]
    {
        assert!(!site.run(line).exits(1).stderr.is_empty());
    }
    site.run("--help").exits(0).prints("compile");
    site.run("--version").exits(0).prints(env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let site = Site::new();
    site.class("db", "fail('no')");
    for (line, code) in [("compile web", 0), ("compile db", 1), ("--help", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = site.command(line);
        command.stdout(Stdio::from(writer.try_clone().unwrap())).stderr(Stdio::from(writer));
        Ran::from(command.output().unwrap()).exits(code);
    }
}

#[test]
fn overlays_add_and_replace_files_and_leave_the_repo_alone() {
    let site = Site::new();
    site.link("data/nodes", "../private/nodes");
    let before = snapshot(&site.path(""));
    site.write("../first/data/common.yaml", "web::port: 1\n").write("../first/facts/extra.yaml", "role: web\n");
    site.write("../second/private/nodes/extra.yaml", "web::port: 2\n");
    let port =
        |node| site.compiled(&format!("--overlay ../first --overlay ../second {node}"), "/etc/web.conf", "content");
    assert_eq!([port("web"), port("extra")], ["port 1\n", "port 2\n"]);
    assert_eq!(site.compiled("web", "/etc/web.conf", "content"), "port 80\n");
    assert_eq!(snapshot(&site.path("")), before);
    site.run("compile web --overlay ../third").exits(1).tells("cannot open the folder ../third");
}

#[test]
fn ruby_requires_the_overlays_version_of_a_file() {
    let site = Site::new();
    let function =
        "require_relative '../../helper'\nPuppet::Functions.create_function(:origin) { def origin() = ORIGIN }";
    site.write("modules/web/lib/puppet/functions/origin.rb", function)
        .write("modules/web/lib/helper.rb", "ORIGIN = 'repo'");
    site.write("../overlay/modules/web/lib/helper.rb", "ORIGIN = 'overlay'");
    site.class("web", "notify { 'origin': message => origin() }");
    assert_eq!(site.compiled("web --overlay ../overlay", "origin", "message"), "overlay");
    assert_eq!(site.compiled("web", "origin", "message"), "repo");
}

#[test]
fn a_function_in_the_main_manifest_replaces_a_built_in_one() {
    let site = Site::new();
    site.write("manifests/site.pp", "function upcase($text) { 'own' }\nnotify { 'a': message => upcase('a') }");
    assert_eq!(site.compiled("web", "a", "message"), "own");
}

#[test]
fn a_module_is_misplaced_in_a_folder_that_lies_inside_an_earlier_one() {
    let site = Site::new();
    site.write("manifests/site.pp", "include inner").write("modules/vendor/inner/manifests/init.pp", "class inner {}");
    site.run("compile web --modulepath modules/vendor:modules").exits(0);
    site.run("compile web --modulepath modules:modules/vendor").exits(1).tells("inner");
}
