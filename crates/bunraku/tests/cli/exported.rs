//! `--exported fleet`. The tests in `puppetdb/` compare its answers with those of a real PuppetDB.

use crate::support::{Site, snapshot};

const FLEET: &str = "--exported fleet";

/// `web` exports its port, `lb` collects it, and `db` does neither.
fn balanced() -> Site {
    let site = Site::new();
    site.write("facts/lb.json", r#"{"role": "lb"}"#)
        .write("data/common.yaml", "web::port: 80\ndb::port: 5432\nlb::port: 1\n")
        .class("web", "@@file { '/etc/lb/web': content => \"backend ${port}\\n\" } notify { 'web': }")
        .class("lb", "File <<| |>> ~> service { 'lb': ensure => running }")
        .commit();
    site
}

fn set_port(site: &Site, port: &str) {
    site.write("data/nodes/web.yaml", format!("web::port: {port}\n"));
}

#[test]
fn a_changed_export_shows_on_its_collector() {
    let site = balanced();
    assert_eq!(site.states(FLEET), "db:noop* lb:noop* web:noop*");
    set_port(&site, "8080");
    let ran = site.run("diff --exported fleet").exits(2).prints("backend 8080").prints("Service[lb]");
    ran.never_says("storeconfigs").never_says("--exported");
    assert_eq!(site.states(FLEET), "db:noop* lb:core_diff web:diff");
    assert_eq!(site.states("--exported fleet --no-cache"), "db:noop lb:core_diff web:diff");
    assert_eq!(site.states("--exported fleet --nodes lb"), "lb:core_diff");
    site.run("diff --exported fleet --nodes web").exits(0).prints("are not compared: lb.");
    assert_eq!(site.compiled("lb --exported fleet", "/etc/lb/web", "content"), "backend 8080\n");
}

#[test]
fn a_collector_is_compiled_again_only_if_its_answer_changes() {
    let site = balanced();
    site.class("web", "\n\n@@file { '/etc/lb/web': content => \"backend ${port}\\n\" } @@notify { 'other': }");
    assert_eq!(site.states(FLEET), "db:noop* lb:noop* web:core_diff");
    site.commit().write("facts/web2.json", r#"{"role": "web"}"#);
    site.run("compile lb --exported fleet").exits(1).tells("both web and web2 export it");
    site.remove("facts/web2.json").run("compile lb --exported fleet").exits(0);
}

#[test]
fn the_report_says_when_nothing_is_collected() {
    let site = balanced();
    for _cold_then_warm in 0..2 {
        site.run("diff --nodes lb").exits(0).prints("nothing was collected");
    }
    site.run("diff --nodes db").exits(0).never_says("collected");
    set_port(&site, "8080");
    site.run("diff").exits(0).prints("File[/etc/lb/web], which changes (see --exported fleet)");
}

#[test]
fn without_a_source_a_query_is_unsupported_unless_a_module_stands_in() {
    let site = Site::new();
    site.class("web", "notify { 'n': message => [$settings::storeconfigs, puppetdb_query('nodes[certname] {}')] }");
    site.commit().run("diff").exits(1).prints("puppetdb_query has nothing to ask");
    site.write(
        "modules/db/lib/puppet/functions/puppetdb_query.rb",
        "Puppet::Functions.create_function(:puppetdb_query) { def puppetdb_query(_) = [] }",
    );
    assert_eq!(site.compiled("web", "n", "message").to_string(), "[false,[]]");
    assert_eq!(
        site.compiled("web --exported fleet", "n", "message").to_string(),
        r#"[true,[{"certname":"db"},{"certname":"web"}]]"#
    );
}

#[test]
fn a_query_follows_other_nodes_classes_and_facts() {
    let site = balanced();
    let query = "inventory[facts.os.family] { resources { type = 'Class' and title = 'Db' } }";
    site.class("lb", &format!("file {{ '/etc/dbs': content => puppetdb_query(\"{query}\")[0]['facts.os.family'] }}"))
        .commit();
    assert_eq!(site.compiled("lb --exported fleet", "/etc/dbs", "content"), "RedHat");
    assert!(site.states("--exported fleet --to-fact os.family=Suse").contains("lb:core_diff"));
    site.write("facts/db.yaml", "role: db\nos: { family: Arch }\n");
    assert_eq!(site.compiled("lb --exported fleet", "/etc/dbs", "content"), "Arch");
}

#[test]
fn what_cannot_be_answered_is_unsupported() {
    let site = Site::new();
    site.class("web", "puppetdb_query(file('web/query'))");
    for query in [
        "reports {}".to_owned(),
        "nodes { latest_report_status = 'failed' }".to_owned(),
        "inventory { facts.os.match('.*') = 'x' }".to_owned(),
        "facts[avg(value)] {}".to_owned(),
        r"nodes { certname ~ '\bweb' }".to_owned(),
        "nodes { certname ~ 'a++' }".to_owned(),
        format!("nodes {{ {} }}", "(!".repeat(100_000)),
        "[".repeat(100_000),
    ] {
        site.write("modules/web/files/query", &query);
        let ran = site.run("compile web --exported fleet").exits(1);
        ran.tells(if query.starts_with('[') { "would refuse" } else { "unsupported: Cannot answer the query offline" });
    }
    assert_eq!(site.write("modules/web/files/query", "reports {}").commit().states(FLEET), "db:noop* web:fail");
}

#[test]
fn exports_may_be_made_of_what_was_collected_but_must_settle() {
    let site = Site::empty();
    for number in 0..6 {
        site.write(&format!("facts/n{number}.json"), format!(r#"{{"number": {number}}}"#));
    }
    let relay = "define hop ($path) { @@hop { \"to${facts['number'] + 1}\": path => $path + [$facts['number']] } }";
    let start = "if $facts['number'] == 0 { @@hop { 'to1': path => [] } }";
    site.write("manifests/site.pp", format!("{relay}\n{start}\nHop <<| title == \"to${{facts['number']}}\" |>>"));
    assert_eq!(site.compiled("n5 --exported fleet", "to5", "path").to_string(), "[1,2,3,4]");

    let feedback =
        "@@notify { \"${facts['number']} ${puppetdb_query('resources[title] { exported = true }').join.md5}\": }";
    site.write("manifests/site.pp", feedback);
    site.run("compile n0 --exported fleet").exits(1).tells("do not settle: after 10 rounds").tells("n0, n1");
}

#[test]
fn a_node_that_breaks_keeps_its_exports_as_in_puppetdb() {
    let site = balanced();
    site.class("web", "fail('broken')");
    assert_eq!(site.states(FLEET), "db:noop* lb:noop* web:error");
    site.commit().run("diff --exported fleet --nodes lb").prints("nodes that do not compile: web.");
    site.run("compile lb --exported fleet").exits(0).tells("nodes that do not compile: web.");
}

#[test]
fn a_collector_is_not_cleared_while_an_exporter_is_unsupported() {
    let site = balanced();
    site.class("web", "@@file { '/etc/lb/web': content => 'new' } $unanswered = puppetdb_query('reports {}')");
    assert_eq!(site.states("--exported fleet --nodes lb"), "lb:noop* web:fail");
    assert_eq!(site.states("--exported fleet --nodes db"), "db:noop*");
}

#[test]
fn what_an_export_withholds_is_masked_where_a_query_reads_it() {
    let site = balanced();
    let exports = "@@user { 'a': password => 'canary-a' } @@file { '/b': content => 'canary-b', show_diff => false }";
    let rows = "puppetdb_query('resources[parameters] { exported = true }')";
    site.class("web", exports).class("lb", &format!("file {{ '/rows': content => String({rows}) }}"));
    site.run("diff --exported fleet --view full").exits(2).prints("[masked: changed]").never_says("canary");
}

#[test]
fn an_exported_secret_is_masked_on_a_collector_that_is_compared_alone() {
    let site = balanced();
    site.class("web", "@@file { '/etc/lb/web': content => \"key ${Sensitive($port).unwrap}\\n\" }");
    set_port(&site, "old-canary");
    set_port(site.commit(), "new-canary");
    site.run("diff --exported fleet --nodes lb --out ../report")
        .exits(2)
        .prints("[masked: changed]")
        .never_says("canary");
    assert!(
        snapshot(&site.path("../report")).iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("canary"))
    );
}

#[test]
fn check_sees_what_is_collected() {
    let site = balanced();
    site.class("lb", "File <<| |>> -> service { 'lb': } -> File <| |>");
    site.run("check").exits(0);
    site.run("check --exported fleet").exits(2).prints("dependency-cycle");
}

#[test]
fn puppet_gets_the_same_answers_and_gives_its_exports() {
    let site = balanced();
    site.class(
        "web",
        "@@file { 'web': path => '/etc/lb/web', content => \"${port}\" } @@exec { 'x': command => '/bin/x' }",
    );
    site.class("db", "notify { 'n': message => puppetdb_query('resources[title, parameters] { exported = true }') }");
    site.run("verify --exported fleet --jobs 1").exits(0).prints("3 of 3 nodes equal");
    for engine in ["native", "puppet"] {
        site.run(&format!("compile --exported fleet --puppet-version 7 --jobs 1 --engine {engine} --out ../{engine}"))
            .exits(0);
    }
    site.run("diff ../native ../puppet").exits(0).prints("3 unchanged");
    assert!(site.read("../puppet/db.json").contains(r#""alias":["/etc/lb/web"]"#));
}
