//! Backend functions of the three kinds.

use crate::node::Repository;
use bunraku_value::PuppetVersion;

const CONFIG: &str = r#"
version: 5
hierarchy:
  - {name: Key, lookup_key: by_key, uri: "db://%{site}/x", options: {data: "{a: '${site}', none: ~, bad: [!ruby/sym x]}"}}
  - {name: Absent, lookup_key: by_key, path: nowhere}
  - {name: Hash, data_hash: whole, options: {data: "{b: '${site}', c: {d: {e: 1}}}"}}
  - {name: Dig, data_dig: dig, options: {data: "{c: {d: {f: 2}}, g: '${site}'}"}}
"#;

#[test]
fn each_kind_answers() {
    let repository = Repository::new(&[("hiera.yaml", CONFIG)]);
    let mut node = repository.node(PuppetVersion::V8, "site: ams");
    assert_eq!(["a", "none", "b", "g"].map(|key| node.get(key)), ["\"ams\"", "nil", "\"ams\"", "\"%{site}\""]);
    assert_eq!(node.call("lookup", "[c.d, {merge: deep}]"), r#"{"f"=>2, "e"=>1}"#);
    assert!(node.get("bad").contains("returned from lookup_key function 'by_key', when using location 'db://ams/x',"));
    assert_eq!(node.calls[0].options.get("uri"), Some(&"db://ams/x".into()));
}

#[test]
fn found_answers_and_contexts_last_until_the_hierarchy_changes() {
    let repository = Repository::new(&[("hiera.yaml", CONFIG)]);
    let mut node = repository.node(PuppetVersion::V8, "site: ams");
    node.get("a");
    let calls = node.calls.len();
    node.get("a");
    assert_eq!(node.calls.len(), calls);

    node.variables.insert("site".into(), "lax".into());
    node.get("b");
    let [by_key, whole] = &node.calls[calls..] else { panic!("{:?}", node.calls) };
    let (old_by_key, old_whole) = (&node.calls[0], &node.calls[1]);
    assert!(by_key.id != old_by_key.id && by_key.digest != old_by_key.digest);
    assert!(whole.id != old_whole.id && whole.digest == old_whole.digest);
}
