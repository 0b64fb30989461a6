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
    assert_merges_whole(&site, "--nodes db,lb", &["0/4", "1/4", "2/4", "3/4"]);

    let examples = project().join("examples");
    assert_merges_whole(&Site::empty(), &format!("{0}/before {0}/after", examples.display()), &["1/2", "2/2"]);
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
        ("", "not shards of one run"),
        ("HEAD HEAD --shard 3/3", "different changes"),
    ] {
        shard(arguments, "other");
        refused("../1 ../2 ../other", reason);
    }
}
