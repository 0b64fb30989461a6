use crate::support::{Site, project, snapshot};
use serde_json::Value;

/// Seven nodes: one collects what five export, with a secret of each, and one breaks. A custom fact changes too.
fn changed_fleet() -> Site {
    let site = Site::new();
    for number in 1..5 {
        site.write(&format!("facts/web{number}.json"), r#"{"role": "web"}"#);
    }
    let web = "file { '/etc/web': content => \"${port}\" } \
               @@file { \"/etc/${trusted['hostname']}\": content => Sensitive(\"canary-${port}\").unwrap }";
    site.class("web", web).write("facts/lb.json", r#"{"role": "lb"}"#);
    site.write(
        "modules/lb/manifests/init.pp",
        "class lb { File <<| |>> file { '/a': source => 'puppet:///extra/a' } }",
    )
    .commit();
    site.write("data/common.yaml", "web::port: 8080\n").write("modules/web/lib/facter/x.rb", "");
    site
}

fn assert_merges_whole(site: &Site, arguments: &str, shards: &[&str]) {
    let whole = site.run(&format!("diff {arguments} --out ../whole"));
    let folders: Vec<_> = shards.iter().map(|shard| format!("../shard{}", shard.replace('/', "-"))).collect();
    for (shard, folder) in shards.iter().zip(&folders) {
        site.run(&format!("diff {arguments} --shard {shard} --out {folder} --cache-dir {folder}-cache"));
    }
    let merged = site.run(&format!("merge {} --out ../merged", folders.join(" "))).exits(whole.code);
    assert_eq!(merged.stdout, whole.stdout);
    let [merged, whole] = ["../merged", "../whole"].map(|folder| snapshot(&site.path(folder)));
    assert_eq!(merged.len(), whole.len());
    for (merged, whole) in merged.iter().zip(&whole) {
        assert!(merged == whole, "{} differs", whole.0.display());
    }
    for format in ["json", "markdown --view full"] {
        let merged = site.run(&format!("merge {} --format {format}", folders.join(" ")));
        assert_eq!(merged.stdout, site.run(&format!("diff {arguments} --format {format}")).stdout);
    }
}

#[test]
fn shards_merge_into_the_bytes_of_one_run() {
    let site = changed_fleet();
    assert_merges_whole(&site, "--exported fleet --ignore order --job-id 7", &["3/3", "1/3", "2/3"]);
    assert!(site.read("../merged/lb/host.json").contains("[masked: changed]"));
    assert_merges_whole(&site, "--exported fleet --shard-alone", &["1/2", "2/2"]);
    assert_merges_whole(&site, "--nodes db,lb", &["0/4", "1/4", "2/4", "3/4"]);

    let examples = project().join("examples");
    assert_merges_whole(&Site::empty(), &format!("{0}/before {0}/after", examples.display()), &["1/2", "2/2"]);
}

#[test]
fn shards_merge_when_only_one_has_a_silenced_hazard() {
    let site = Site::new();
    site.commit().class("web", "exec { '/bin/a': }");
    assert_merges_whole(&site, "HEAD --silence exec-every-run", &["1/2", "2/2"]);
    assert!(site.read("../merged/build.json").contains("silenced exec-every-run"));
}

#[test]
fn each_node_is_in_one_shard_and_an_empty_shard_succeeds() {
    let site = changed_fleet();
    let hosts = |shard: &str| -> Vec<Value> {
        site.report(&format!("--shard {shard}"))["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|node| node["host"].clone())
            .collect()
    };
    assert_eq!([hosts("1/2"), hosts("2/2")], [vec!["db", "web", "web2", "web4"], vec!["lb", "web1", "web3"]]);
    site.run("diff --shard 9/9").exits(0);
    for bad in ["3/2", "1/0", "1", "a/b", "-1/2", "1/99999999999999999999"] {
        site.run(&format!("diff --shard={bad}")).exits(1).tells("expected I/N");
    }
}

#[test]
fn only_a_whole_set_of_shards_of_one_run_is_merged() {
    let site = changed_fleet();
    let shard = |arguments: &str, name: &str| site.run(&format!("diff {arguments} --out ../{name}"));
    for index in 0..=3 {
        shard(&format!("--shard {index}/3"), &index.to_string());
    }
    let refused = |folders: &str, reason: &str| {
        site.run(&format!("merge {folders} --out ../merged")).exits(1).tells(reason);
        assert!(!site.path("../merged").exists());
    };
    refused("../1 ../3", "a shard is missing: 2/3");
    refused("../2", "a shard is missing: 1/3, 3/3");
    refused("../0 ../1 ../2 ../3", "are the same shard");
    refused("../1 ../2 ../nothing", "nothing/build.json");
    for (arguments, reason) in [
        ("--shard 3/4", "not shards of one run"),
        ("--shard 3/3 --nodes web*", "not shards of one run"),
        ("--shard 3/3 --ignore order", "not shards of one run"),
        ("--shard 3/3 --to-fact a=1", "not shards of one run"),
        ("--shard 3/3 --exported fleet", "not shards of one run"),
        ("", "not shards of one run"),
        ("HEAD HEAD --shard 3/3", "different changes"),
    ] {
        shard(arguments, "other");
        refused("../1 ../2 ../other", reason);
    }
}

/// `vault` alone marks as secret what the web nodes hold as plain text.
fn fleet_with_a_vault() -> Site {
    let site = Site::new();
    for number in 1..4 {
        site.write(&format!("facts/web{number}.json"), r#"{"role": "web"}"#);
    }
    let secrets = "['web', 'web1', 'web2', 'web3', 'one', 'two'].map |$name| { Sensitive(\"canary-${name}\") }";
    let withheld = "file { '/a': source => 'puppet:///modules/web/key', show_diff => false }";
    site.write("facts/vault.json", r#"{"role": "vault"}"#)
        .write("modules/vault/manifests/init.pp", format!("class vault {{ $all = {secrets} {withheld} }}"))
        .write("modules/web/files/key", "first\ncanary of old\n")
        .commit();
    let web = "file { '/own': content => \"canary-${trusted['certname']}\" } ~> service { 'web': }
        notify { 'either': message => $trusted['certname'] ? { 'web1' => 'canary-one', default => 'canary-two' } }
        notify { 'line': message => 'canary anew' }";
    site.class("web", web).class("db", "file { '/b': source => 'puppet:///modules/web/key' }");
    site.commit().write("modules/web/files/key", "first\ncanary anew\n");
    site.class(
        "web",
        &format!("{} notify {{ 'line too': message => 'canary anew' }}", web.replace("'/own'", "'/new'")),
    );
    site
}

#[test]
fn a_secret_of_one_shards_node_is_masked_in_all_shards() {
    let site = fleet_with_a_vault();
    assert_merges_whole(&site, "HEAD~1", &["1/2", "2/2"]);
    assert_merges_whole(&site, "HEAD", &["1/3", "2/3", "3/3"]);
    for (path, _) in snapshot(&site.path("../shard3-3")) {
        let text =
            site.program("zcat").arg("--force").arg(site.path("../shard3-3").join(&path)).output().unwrap().stdout;
        assert!(!String::from_utf8_lossy(&text).contains("canary-"), "{}", path.display());
    }
    site.run("diff HEAD --shard 3/3 --shard-alone --view full").exits(2).prints("canary-");
}

#[test]
fn a_failure_in_one_shard_cancels_the_same_nodes_in_all() {
    let site = changed_fleet();
    site.write("data/nodes/db.yaml", "db::port: 5432");
    let expected = "db:noop lb:noop* web:fail web1:cancelled web2:cancelled web3:cancelled web4:cancelled";
    assert_eq!(site.states("--fail-fast --jobs 7"), expected);
    assert_merges_whole(&site, "--fail-fast --jobs 7", &["1/3", "2/3", "3/3"]);
    assert_merges_whole(&site, "--fail-fast --exported fleet", &["1/2", "2/2"]);
    assert_eq!(site.states("--fail-fast --shard 2/2 --shard-alone"), "lb:noop* web1:core_diff web3:core_diff");
}

#[test]
fn a_cancelled_nodes_secret_is_masked_where_it_is_collected() {
    let site = changed_fleet();
    site.write("data/nodes/db.yaml", "db::port: 5432").write("facts/m.json", r#"{"role": "missing"}"#);
    site.run("diff --fail-fast --exported fleet").exits(1).prints("[masked: changed]").never_says("canary");
}
