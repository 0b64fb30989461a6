//! The same manifests, applied by `puppet apply` and by us at the same path.

use super::Host;
use super::ldap::{Slapd, stored};
use crate::support::{Site, corpora, paths_under};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};

struct Puppet(Child);

/// Gives the exit code and the log.
type Engine<'a> = &'a mut dyn FnMut(&[&str]) -> (i32, String);

const FACTS: &str = "../var/client_data/facts/node.json";

impl Puppet {
    fn start(site: &Site) -> Puppet {
        site.write("../puppet_apply.rb", include_str!("puppet_apply.rb"));
        let mut ruby = site.offline("ruby");
        ruby.arg("../puppet_apply.rb").env("LANG", "C.UTF-8").stdin(Stdio::piped()).stdout(Stdio::piped());
        Puppet(ruby.spawn().unwrap())
    }

    fn apply(&mut self, site: &Site, arguments: &[&str]) -> (i32, String) {
        let folders =
            ["var", "code", "ssl", "log", "run", "public"].map(|name| format!("--{name}dir={}/{name}", site.top()));
        let (log, confdir) = (format!("{}/puppet.log", site.top()), format!("--confdir={}", site.root()));
        let mut words =
            vec![&*log, &confdir, "--detailed-exitcodes", "--color=false", "--facts_terminus=json", "--no-report"];
        words.extend(folders.iter().map(String::as_str).chain(arguments.iter().copied()));
        writeln!(self.0.stdin.as_ref().unwrap(), "{}", json!(words)).unwrap();
        let mut status = String::new();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut status).unwrap();
        (status.trim().parse().unwrap(), site.read("../puppet.log"))
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn ours(site: &Site, arguments: &[&str]) -> (i32, String) {
    let ran = site.apply(&[&["--facts", FACTS, "--puppet-version=7"], arguments].concat());
    (ran.code, ran.stdout + &ran.stderr)
}

fn set_facts(site: &Site, node: &str, values: Value) {
    let facts = json!({"name": node, "values": values}).to_string();
    site.write(FACTS, &facts).write(&FACTS.replace("node", node), &facts);
}

/// A line for the exit code, each path under `host`, each notice, and each resource that fails or is skipped.
fn observe(site: &Site, run: usize, (code, log): (i32, String)) -> BTreeSet<String> {
    let describe = |path: std::path::PathBuf| {
        let found = path.symlink_metadata().unwrap();
        let content = match path.read_link() {
            Ok(target) => target.display().to_string(),
            // It holds the times of the reloads.
            Err(_) if path.ends_with("reloads") => std::fs::read_to_string(&path).unwrap().lines().count().to_string(),
            Err(_) => std::fs::read(&path).unwrap_or_default().escape_ascii().to_string(),
        };
        format!("{} {:o} {}:{} {content}", path.display(), found.mode(), found.uid(), found.gid())
    };
    let event = |line: &str| match line.split_once(": /Stage")? {
        ("Notice", _) if line.contains("Not removing directory") || line.ends_with("unforced]/ensure: removed") => None,
        ("Notice", _) => Some(line.to_owned()),
        (level, rest) => Some(format!("{level} {}", rest.split([' ', ':']).next()?.rsplit_once(']')?.0)),
    };
    let lines = paths_under(&site.path("host")).into_iter().map(describe).chain(log.lines().filter_map(event));
    lines.chain([format!("exit {code}")]).map(|line| format!("run {run}: {line}")).collect()
}

/// Plays a scenario with each engine, and gives what both showed.
#[track_caller]
fn compare(site: &Site, puppet: &mut Puppet, scenario: impl Fn(Engine) -> BTreeSet<String>) -> BTreeSet<String> {
    let play = |engine: Engine| {
        std::fs::create_dir(site.remove("host").path("host")).unwrap();
        scenario(engine)
    };
    let (theirs, own) =
        (play(&mut |arguments| puppet.apply(site, arguments)), play(&mut |arguments| ours(site, arguments)));
    let only =
        |one: &BTreeSet<String>, other| one.difference(other).map(|line| format!("{line}\n")).collect::<String>();
    assert!(theirs == own, "only Puppet:\n{}only bunraku:\n{}", only(&theirs, &own), only(&own, &theirs));
    own
}

fn compare_cases(manifest: &str, exits: [i32; 2]) {
    let site = Site::empty();
    site.write("site.pp", manifest).write("setup", include_str!("cases/setup.sh"));
    site.write("modules/site/files/motd", "Hello\n");
    set_facts(&site, "node", json!({"d": site.path("host"), "kernel": "Linux", "clientversion": "7.23.0"}));
    for path in ["..", ""] {
        std::fs::set_permissions(site.path(path), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    let modulepath = format!("--modulepath={}/modules:/usr/share/puppet/modules", site.root());
    let seen = compare(&site, &mut Puppet::start(&site), |apply| {
        assert!(site.program("sh").arg("setup").status().unwrap().success());
        (1..=2).flat_map(|run| observe(&site, run, apply(&["site.pp", "--certname=node", &modulepath]))).collect()
    });
    assert!(
        seen.contains(&format!("run 1: exit {}", exits[0])) && seen.contains(&format!("run 2: exit {}", exits[1])),
        "{seen:#?}"
    );
}

#[test]
fn what_settles() {
    compare_cases(include_str!("cases/settling.pp"), [2, 0]);
}

#[test]
fn what_fails() {
    compare_cases(include_str!("cases/failing.pp"), [6, 6]);
}

#[test]
fn the_harmless_nodes_of_the_hazards_corpus() {
    let Some(corpus) = corpora().map(|folder| folder.join("corpus/hazards")) else { return };
    let site = Site::empty();
    let mut puppet = Puppet::start(&site);
    let manifest = corpus.join("manifests/site.pp").display().to_string();
    let modulepath = format!("--modulepath={}/site-modules:/usr/share/puppet/modules", corpus.display());
    let nodes =
        paths_under(&corpus.join("facts")).into_iter().map(|path| path.file_stem().unwrap().display().to_string());
    for node in nodes.filter(|node| node.starts_with("ok-")) {
        let scenario = |apply: Engine| {
            let releases =
                if node.contains("-pair-") { &["before", "after", "after"][..] } else { &["after", "after"] };
            let runs = releases.iter().enumerate().flat_map(|(position, release)| {
                let facts =
                    json!({"hazard_root": site.path("host"), "hazard_confdir": site.root(), "hazard_release": release});
                set_facts(&site, &node, facts);
                observe(&site, position + 3 - releases.len(), apply(&[&manifest, "--certname", &node, &modulepath]))
            });
            runs.collect::<BTreeSet<_>>()
        };
        // Puppet has no provider here for the two types that we supply.
        let seen = if node.contains("-ldap-") {
            let _slapd = Slapd::start(site.remove("slapd.d").remove("ldapi"));
            let seen = scenario(&mut |arguments| ours(&site, arguments));
            stored(&site).prints(if node.contains("-pair-") { "size.soft=50000" } else { "olcLogLevel: sync" });
            seen
        } else if node.contains("-auth-") {
            std::fs::create_dir_all(site.path("host")).unwrap();
            let seen = scenario(&mut |arguments| ours(&site, arguments));
            assert_eq!(
                site.read("auth.conf"),
                "path /facts\nmethod find, search\nallow dashboard, diff.example.org\nauth any\n"
            );
            seen
        } else if ["-ini-", "-augeas-", "-purge-declared-"].iter().any(|word| node.contains(word)) {
            std::fs::create_dir_all(site.path("host")).unwrap();
            assert!(scenario(&mut |arguments| ours(&site, arguments)).contains("run 1: exit 1"), "{node}");
            continue;
        } else {
            compare(&site, &mut puppet, scenario)
        };
        assert!(seen.contains("run 1: exit 2") && seen.contains("run 2: exit 0"), "{node}: {seen:#?}");
    }
}
