use crate::support::Site;

const SETTINGS: &str = "notify { 'settings': message => \"${serverversion} ${environment} ${settings::confdir}\" }";

fn settings(site: &Site, arguments: &str) -> serde_json::Value {
    site.class("web", SETTINGS).compiled(&format!("web {arguments}"), "settings", "message")
}

#[test]
fn a_flag_beats_a_commands_table_which_beats_the_top_of_the_file() {
    let site = Site::new();
    assert_eq!(settings(&site, ""), "8.10.0 production /etc/puppetlabs/puppet");
    site.write("bunraku.toml", "puppet_version = 7\nconfdir = '/top'\nview = 'core'\n[compile]\nconfdir = '/table'\n");
    assert_eq!(settings(&site, ""), "7.23.0 production /table");
    assert_eq!(settings(&site, "--puppet-version 8.4.0 --confdir /flag --environment test"), "8.4.0 test /flag");
}

#[test]
fn paths_in_the_file_start_at_the_repo() {
    let site = Site::new();
    site.write("bunraku.toml", "facts = 'hosts'\noverlay = ['../private']\nmodulepath = ['none', 'modules']\n");
    site.write("hosts/one.yaml", "role: web").write("../private/data/common.yaml", "web::port: 1");
    let mut command = site.command("compile --repo repo");
    crate::support::Ran::from(command.current_dir(site.top()).output().unwrap()).exits(0).prints("port 1\\n");
}

#[test]
fn the_file_reads_alike_however_it_is_saved() {
    let site = Site::new();
    let text = "# Réglages\r\nconfdir = \"/été\"\r\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into(), format!("\u{feff}{text}").into_bytes(), utf16] {
        assert_eq!(settings(site.write("bunraku.toml", bytes), ""), "8.10.0 production /été");
    }
}

#[test]
fn a_fault_in_the_file_is_named() {
    let site = Site::new();
    let faults: [(&[u8], &str); 9] = [
        (b"modulpath = 'x'", "`modulpath` is not an option"),
        (b"[compile]\nview = 'core'", "`view` in [compile] is not an option"),
        (b"[dif]\nignore = 'File'", "[dif] is not a command"),
        (b"repo = 'x'", "`repo` is not an option"),
        (b"jobs = 'many'", "invalid value 'many' for '--jobs"),
        (b"puppet-version = 7.23", "`puppet-version` takes text in quotes"),
        (b"no-cache = 'yes'", "`no-cache` takes true or false"),
        (b"\n\nfacts = ", "line 3"),
        (b"\nconfdir = '\xe9'", "line 2 is not valid UTF-8"),
    ];
    for (content, cause) in faults {
        site.write("bunraku.toml", content).run("compile web").exits(1).tells("bunraku.toml").tells(cause);
    }
}

#[test]
fn environment_conf_gives_the_manifest_and_the_modulepath() {
    let site = Site::new();
    let conf = "\u{feff}# Layout\r\nmodulepath = \"teams/*:$environment:$basemodulepath\"\r\nmanifest=main.pp\r\n";
    site.write("environment.conf", conf).write("main.pp", "notify { 'path': message => $settings::modulepath }");
    site.write("teams/b/README", "").write("teams/a/README", "");
    let expected = "R/teams/a:R/teams/b:R/production:/base".replace('R', &format!("{}/repo", site.top()));
    assert_eq!(site.compiled("web --basemodulepath /base", "path", "message"), *expected);
    assert_eq!(site.compiled("web --manifest manifests --modulepath modules", "/etc/web.conf", "content"), "port 80\n");
    site.write("environment.conf", "modulepath = $vardir/x").run("compile web").exits(1).tells("$vardir is not known");
    site.write("environment.conf", "\nmodules").run("compile web").exits(1).tells("line 2 is not `name = value`");
}

#[test]
fn a_change_that_breaks_the_file_is_told_so_and_one_that_mends_it_is_reviewed() {
    let site = Site::new();
    let kept = "[diff]\nignore = ['File[/etc/db.conf]']\n";
    site.write("bunraku.toml", kept).commit().write("bunraku.toml", format!("modulpath = 'x'\n{kept}"));
    site.run("diff HEAD").prints("will stop with this error: `modulpath` is not an option");
    site.commit().run("diff HEAD").exits(1).tells("on the old side: cannot use bunraku.toml");
    site.write("bunraku.toml", format!("nodes = 'db'\n{kept}")).write("data/common.yaml", "web::port: 1\ndb::port: 2");
    site.run("diff HEAD").exits(2).tells("`modulpath` is not an option").prints("port 1").never_says("port 2");
    // What an unreadable file meant cannot be known.
    site.write("bunraku.toml", "[").commit().write("bunraku.toml", kept);
    site.run("diff HEAD").exits(1).tells("on the old side: cannot read bunraku.toml");
}

#[test]
fn catalogs_stay_out_of_the_reports_folder() {
    let site = Site::new();
    site.write("bunraku.toml", "out = 'report'").run("compile web").exits(0).prints("/etc/web.conf");
    assert!(!site.path("report").exists());
    site.commit().run("diff HEAD").exits(0);
    site.write("bunraku.toml", "[compile]\nout = 'catalogs'").run("compile web").exits(0);
    assert!(site.path("report/build.json").exists() && site.path("catalogs/web.json").exists());
}

#[test]
fn an_option_that_cannot_be_used_says_what_it_needs() {
    let site = Site::new();
    site.git(&["init", "--quiet"]);
    site.run("diff").exits(1).tells("has no commit yet");
    for (line, cause) in [
        ("diff -j 0", "a whole number from 1 up"),
        ("diff --memory-limit 1G", "without a unit"),
        ("diff --out hiera.yaml", "a folder is needed"),
        ("diff web", "--nodes"),
        ("diff --puppetdb localhost:8081", "https://"),
        ("merge data", "it has no build.json"),
    ] {
        site.commit().run(line).exits(1).tells(cause);
    }
}
