use super::server::{SERVER, fleet};
use crate::support::{Site, states};
use serde_json::Value;

const COMPILING: [&str; 5] = ["asker", "lb", "monitor", "web1", "web2"];

fn sort(list: &mut Value) {
    list.as_array_mut().into_iter().for_each(|items| items.sort_by_cached_key(Value::to_string));
}

/// One line for each resource and edge. PuppetDB gives collected resources in no certain order.
fn lines(catalog: &str) -> Vec<String> {
    let mut catalog: Value = serde_json::from_str(&catalog.replace(&SERVER.code_folder(), "")).unwrap();
    for resource in catalog["resources"].as_array_mut().unwrap() {
        sort(&mut resource["tags"]);
        resource.as_object_mut().unwrap().sort_keys();
    }
    let mut lines: Vec<_> =
        ["resources", "edges"].iter().flat_map(|key| catalog[key].as_array().unwrap()).map(Value::to_string).collect();
    lines.sort();
    lines
}

#[test]
fn collected_resources_are_those_that_puppet_collects() {
    for source in ["--exported fleet".to_owned(), SERVER.option()] {
        let site = fleet();
        site.run(&format!("compile --out ../out {source}")).exits(1).tells("5 nodes compiled, 1 failed");
        for node in COMPILING.map(|host| format!("{host}.example.org.json")) {
            let (ours, puppets) = (lines(&site.read(&format!("../out/{node}"))), lines(&SERVER.puppets(&node)));
            let only = |these: &[String], others: &[String]| -> Vec<String> {
                these.iter().filter(|line| others.binary_search(line).is_err()).cloned().collect()
            };
            assert_eq!(only(&ours, &puppets), only(&puppets, &ours), "{node} with {source}");
        }
        assert!(site.read("../out/lb.example.org.json").contains("/etc/lb/web2-tls"));
        assert!(site.read("../out/monitor.example.org.json").contains("web1 is behind lb"));
        let duplicate = "A duplicate resource was found while collecting exported resources, with the type and title \
                         Exec[ping web1]";
        assert!(SERVER.puppets("clash.example.org.error").contains(duplicate));
        assert!(site.read("../out/clash.example.org.error").contains(duplicate));
    }
}

#[test]
fn collected_resources_are_the_same_in_pages() {
    let site = fleet();
    let catalog = site.run(&format!("compile lb.example.org --puppetdb-page-size 2 {}", SERVER.option())).exits(0);
    assert_eq!(lines(&catalog.stdout), lines(&SERVER.puppets("lb.example.org.json")));
}

/// Each query with its rows, less what PuppetDB leaves to chance or takes from the clock.
fn answers(site: &Site, source: &str) -> Vec<(String, String)> {
    let log =
        site.run(&format!("compile asker.example.org {source}")).exits(0).stderr.replace(&SERVER.code_folder(), "");
    let answer = |line: &str| {
        let (query, mut rows): (String, Value) = serde_json::from_str(&line[line.find("[\"")?..]).unwrap();
        for (name, value) in rows.as_array_mut().unwrap().iter_mut().flat_map(|row| row.as_object_mut().unwrap()) {
            match name.as_str() {
                "tags" => sort(value),
                _ if name.ends_with("timestamp") => *value = Value::Null,
                _ => {}
            }
        }
        if !query.contains("order") {
            sort(&mut rows);
        }
        Some((query, rows.to_string()))
    };
    log.lines().filter(|line| line.starts_with("notice")).filter_map(answer).collect()
}

#[test]
fn the_fleet_answers_as_puppetdb_does() {
    let site = fleet();
    let ours = answers(&site, "--exported fleet");
    for paging in ["", "--puppetdb-page-size 16"] {
        assert_same_answers(&site, &ours, &answers(&site, &format!("{} {paging}", SERVER.option())));
    }
}

fn assert_same_answers(site: &Site, ours: &[(String, String)], real: &[(String, String)]) {
    let queries = site.read("modules/ask/files/queries.txt");
    assert_eq!([ours.len(), real.len()], [queries.lines().filter(|line| line.contains(['{', '['])).count(); 2]);
    let differing = ours.iter().zip(real).filter(|(ours, real)| ours != real);
    let differing: Vec<_> =
        differing.map(|((query, ours), (_, real))| format!("{query}\n ours {ours}\n real {real}")).collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}

#[test]
fn a_query_that_puppetdb_refuses_fails_the_compile() {
    let site = fleet();
    site.write("manifests/site.pp", "if $facts['role'] == 'asker' { ask(file('ask/queries.txt')) }");
    for query in [
        "nodes { colour = 'red' }",
        "nodes { certname = 'a'and certname = 'b' }",
        "nodes { certname = ",
        "servers {}",
        "resources[tag] {}",
        "resources { facts { name = 'role' } }",
        "inventory[facts.disks[0]] {}",
        "resources[type, count()] { group by type order by type }",
        r#"["=", "certname", "a"]"#,
    ] {
        site.write("modules/ask/files/queries.txt", query);
        site.run(&format!("compile asker.example.org {}", SERVER.option())).exits(1).tells("error: PuppetDB refuses");
        site.run("compile asker.example.org --exported fleet").exits(1).tells("error: PuppetDB would refuse");
    }
}

#[test]
fn stored_catalogs_are_the_old_side() {
    let site = fleet();
    let arguments = format!("--from-puppetdb --nodes re:^(web|lb|monitor) {}", SERVER.option());
    site.commit().run(&format!("diff {arguments}")).exits(0).prints("4 nodes: 4 unchanged");

    let manifest = site.read("manifests/site.pp");
    site.write("manifests/site.pp", manifest.replace("port => 443 }", "port => 444 }"));
    assert_eq!(
        site.states(&arguments),
        "lb.example.org:noop monitor.example.org:noop web1.example.org:diff web2.example.org:diff"
    );
    let report = site.report(&format!("{arguments} --exported fleet"));
    assert!(states(&report).starts_with("lb.example.org:core_diff"), "{report}");

    // Each web node collects this export of its own.
    site.write("manifests/site.pp", manifest.replace("ensure => directory, tag", "ensure => absent, tag"));
    assert!(site.states(&arguments).ends_with("web1.example.org:core_diff web2.example.org:core_diff"));
    site.run(&format!("diff HEAD {arguments}")).exits(0);
    site.write("facts/new.json", r#"{"role": "keys"}"#);
    site.run(&format!("diff {arguments} --nodes new")).exits(1).prints("PuppetDB has no catalog");
    let secret = |value: &str| {
        manifest.replace("/bin/ping ${facts['ip']}", &format!("/bin/ping ${{Sensitive({value}).unwrap}}"))
    };
    site.write("manifests/site.pp", secret("$facts['ip']")).commit().write("manifests/site.pp", secret("'canary'"));
    let ran = site.run(&format!("diff --from-puppetdb --nodes web1* {}", SERVER.option())).prints("[masked: changed]");
    ran.never_says("canary").never_says("192.0.2.11");
    site.run(&format!("diff {arguments} --exported off")).exits(1).tells("does not go with");
}
