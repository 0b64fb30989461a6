//! What a checked-out branch says of programs, credentials, limits and places to write does not count.

use crate::support::{Site, paths_under};
use std::net::TcpListener;

/// Commits what is there to `main`, and starts a branch.
fn branch(site: &Site) -> &Site {
    site.commit().git(&["switch", "--quiet", "--create", "change"]);
    site
}

/// `web` says which classifier ran.
fn with_classifiers() -> Site {
    let site = Site::new();
    site.script("old", "echo 'parameters: {by: old}'").script("new", "echo 'parameters: {by: new}'");
    site.class("web", "notify { 'said': message => getvar('by', 'none') }");
    site
}

#[test]
fn a_branchs_programs_and_folders_count_in_no_command() {
    let site = with_classifiers();
    branch(site.write("bunraku.toml", "enc = 'old'"));
    assert_eq!(site.write("bunraku.toml", "enc = 'new'").compiled("web", "said", "message"), "new");

    site.write("bunraku.toml", "enc = 'new'\npuppet-version = 7\n[compile]\nout = '../home/out'").commit();
    site.run("compile web").exits(0).prints(r#""old""#).tells("this branch changes `enc`").tells("`out`");
    for command in ["check web", "lookup web::port --node web"] {
        site.run(command).exits(0).tells("this branch changes `enc`").never_says("puppet-version");
    }
    site.run("compile web --enc new").prints(r#""new""#).never_says("`enc`");
}

#[test]
fn a_branch_cannot_bring_its_settings_through_a_link() {
    let site = with_classifiers();
    branch(&site).write("other.toml", "enc = 'new'").link("bunraku.toml", "/proc/self/cwd/other.toml").commit();
    assert_eq!(site.compiled("web", "said", "message"), "none");

    let site = with_classifiers();
    branch(site.write("other.toml", "enc = 'old'").link("bunraku.toml", "other.toml"));
    assert_eq!(site.write("other.toml", "enc = 'new'").commit().compiled("web", "said", "message"), "old");
}

#[test]
fn a_branch_cannot_take_offline_away() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let ruby = format!("require \"socket\"; TCPSocket.new(\"127.0.0.1\", {})", server.local_addr().unwrap().port());
    let site = Site::new();
    branch(site.write("bunraku.toml", "[compile]\noffline = true"))
        .class("web", &format!("inline_template('<% {ruby} %>')"));
    site.write("bunraku.toml", "").commit().run("compile web").exits(1).tells("Permission denied");
    site.remove("bunraku.toml").commit().run("compile web").exits(1).tells("Permission denied");
}

#[test]
fn without_the_default_branch_guarded_settings_must_be_given_as_options() {
    let site = with_classifiers();
    branch(&site).write("bunraku.toml", "enc = 'new'\npuppet-version = 7").commit();
    site.git(&["branch", "--delete", "--force", "main"]);
    site.run("compile web").exits(1).tells("`enc` counts only as the default branch has it").tells("no default branch");
    site.run("diff --from-puppetdb").exits(1).tells("`enc` counts only");
    assert_eq!(site.compiled("web --enc new", "said", "message"), "new");
}

#[test]
fn a_branch_cannot_name_another_puppetdb_in_its_files() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let theirs = format!("[main]\nserver_urls = http://{}\n", server.local_addr().unwrap());
    let site = Site::new();
    branch(site.write("kept.conf", "[main]\n")).write("kept.conf", &theirs).write("conf/puppetdb.conf", &theirs);
    site.write("bunraku.toml", "confdir = 'conf'").commit();
    site.run("facts pull --puppetdb-config kept.conf").exits(1).tells("no PuppetDB is configured");
    site.run("facts pull").exits(1).tells("this branch changes `confdir`").tells("no PuppetDB is configured");
    for command in ["facts pull", "diff"] {
        site.run(&format!("{command} --confdir conf")).exits(1).tells("this branch adds it");
    }
    assert!(server.accept().is_err());
}

#[test]
fn nothing_is_written_through_a_committed_link_nor_read_from_a_committed_cache() {
    let site = Site::new();
    branch(&site).link("out", "../home").write("cache/v1/entries/planted", "").commit();
    for command in ["diff --out out", "compile --out out/below", "facts pull --out out", "merge shard --out out"] {
        site.run(command).exits(1).tells("is a link that is committed");
    }
    site.run("diff --cache-dir out").exits(0).tells("the cache is not used");
    site.run("diff --cache-dir cache").exits(0).tells("holds files that are committed");
    assert!(paths_under(&site.path("../home")).is_empty());

    site.link("own", "../home").run("diff --out own --cache-dir untracked").exits(0).never_says("committed");
}
