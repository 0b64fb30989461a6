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
    let faults: [(&[u8], &str); 8] = [
        (b"modulpath = 'x'", "`modulpath` is not an option"),
        (b"[compile]\nview = 'core'", "`view` in [compile] is not an option"),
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
