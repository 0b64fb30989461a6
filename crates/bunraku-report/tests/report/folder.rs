//! The folder of `--out`.

use crate::support::*;
use bunraku_catalog::Catalog;
use bunraku_report::{Error, Reviewer, Run, merge};
use serde_json::{Value, json};
use std::fs;

fn sides() -> [Catalog; 2] {
    [
        catalog(json!({"File[/a]": {"content": "1\n", "mode": "0600", "owner": "a"}, "A::B[gone]": {}})),
        catalog(json!({"File[/a]": {"content": "2\n", "mode": "0644"}})),
    ]
}

#[test]
fn it_has_the_files_and_keys_of_wikimedias_compiler() {
    let ([old, new], out) = (sides(), tempfile::tempdir().unwrap());
    review(&[node("n", &old, &new), node("same", &old, &old)], into(out.path()));
    let files = files(out.path());
    let own: Vec<&str> = files.keys().filter_map(|path| path.strip_prefix("n/")).collect();
    let expected =
        "change.n.err change.n.pson.gz corediff.html fulldiff.html host.json index.html prod.n.err prod.n.pson.gz";
    assert_eq!(own.join(" "), expected);
    assert_eq!(Catalog::read(files["n/change.n.pson.gz"].as_bytes()).unwrap(), new);

    let read = |path: &str| serde_json::from_str::<Value>(&files[path]).unwrap();
    assert_eq!(read("build.json")["hosts"], json!(["n", "same"]));
    assert_eq!(read("build.json")["states"]["core_diff"]["hosts"], json!(["n"]));
    assert_eq!(read("same/host.json")["diff"], json!({"main": null, "core": null, "full": null}));
    assert_eq!(
        read("n/host.json")["diff"]["main"],
        json!({
            "total": 4, "only_in_self": ["A::B[gone]"], "only_in_other": [], "perc_changed": "50.00%",
            "resource_diffs": [{
                "resource": "File[/a]",
                "parameters": "--- File[/a].orig\n+++ File[/a]\n\n@@\n-    mode  => 0600\n+    mode  => 0644\n-    owner => a\n",
                "content": "--- /a.orig\n+++ /a\n@@ -1 +1 @@\n-1\n+2"
            }]
        })
    );
}

#[test]
fn a_nodes_name_steers_no_path() {
    let ([old, new], parent) = (sides(), tempfile::tempdir().unwrap());
    let long = "x".repeat(400);
    let names = ["../up", "/abs", "..", "", "a/b", "a%2Fb", "index.html", "é\0", &long];
    review(&names.map(|name| node(name, &old, &new)), into(&parent.path().join("out")));
    let files = files(parent.path());
    assert!(files.keys().all(|path| path.starts_with("out/") && path.matches('/').count() <= 2));
    assert_eq!(files.keys().filter(|path| path.ends_with("/host.json")).count(), names.len());
    assert!(files["out/index.html"].contains("href=\"a%252Fb/index.html\""));
}

#[test]
fn a_report_is_replaced_whole_or_not_at_all() {
    let ([old, new], out) = (sides(), tempfile::tempdir().unwrap());
    fs::write(out.path().join("notes.txt"), "mine").unwrap();
    review(&[node("first", &old, &new)], into(out.path()));
    let before = files(out.path());

    let abandoned = Reviewer::new(into(out.path())).unwrap();
    abandoned.add(&node("second", &old, &new)).unwrap();
    drop(abandoned);
    assert_eq!(files(out.path()), before);

    let colliding = Reviewer::new(into(out.path())).unwrap();
    colliding.add(&node("notes.txt", &old, &new)).unwrap();
    assert!(matches!(colliding.finish(Run::default()), Err(Error::InTheWay(_))));
    assert_eq!(files(out.path()), before);

    review(&[node("second", &old, &new)], into(out.path()));
    let after = files(out.path());
    assert!(after.contains_key("second/index.html") && !after.contains_key("first/index.html"));
    assert_eq!(after["notes.txt"], "mine");
}

#[test]
fn somebody_elses_index_is_not_overwritten() {
    let out = tempfile::tempdir().unwrap();
    fs::write(out.path().join("index.html"), "mine").unwrap();
    assert!(matches!(Reviewer::new(into(out.path())), Err(Error::InTheWay(_))));
}

#[test]
fn merged_shards_equal_one_run() {
    let ([old, new], parent) = (sides(), tempfile::tempdir().unwrap());
    let nodes = [node("a", &old, &new), node("b", &old, &old), node("c", &old, &new)];
    let [whole, first, second, merged] = ["whole", "first", "second", "merged"].map(|name| parent.path().join(name));
    review(&nodes, into(&whole));
    review(&nodes[..2], into(&first));
    review(&nodes[2..], into(&second));
    assert_eq!(merge(&[&second, &first], into(&merged)).unwrap().exit_code, 2);
    assert_eq!(files(&merged), files(&whole));
    assert!(matches!(merge(&[&first, &whole], into(&merged)), Err(Error::NodeTwice(_))));
    assert!(matches!(merge(&[parent.path()], into(&merged)), Err(Error::NotAReport { .. })));
}
