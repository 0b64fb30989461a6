//! Configurations, layers, locations and `lookup_options`.

use crate::node::{Repository, TWO_LEVELS};
use bunraku_hiera::Request;
use bunraku_value::PuppetVersion;

const V7: PuppetVersion = PuppetVersion::V7;
const V8: PuppetVersion = PuppetVersion::V8;

fn three_layers() -> Repository {
    Repository::new(&[
        ("global/hiera.yaml", "version: 5"),
        ("global/data/common.yaml", "{m::list: [global], lookup_options: {m::secret: {convert_to: Sensitive}}}"),
        TWO_LEVELS,
        (
            "data/high.yaml",
            "{m::list: ['%{site}'], lookup_options: {'^m::l': {merge: unique}, m::bad: {convert_to: [Integer, 8]}}}",
        ),
        ("modules/m/hiera.yaml", "{version: 5, default_hierarchy: [{name: D, paths: [d1.yaml, d2.yaml]}]}"),
        ("modules/m/data/common.yaml", "{m::list: [module], m::secret: hush, m::bad: x, m::part: {a: 1}, stray: 1}"),
        (
            "modules/m/data/d1.yaml",
            "{m::list: [default], m::last: [1], m::part: {b: 2}, lookup_options: {m::last: {merge: unique}}}",
        ),
        ("modules/m/data/d2.yaml", "m::last: [2]"),
    ])
}

#[test]
fn a_pattern_in_lookup_options_need_not_start_as_its_keys_do() {
    for (pattern, expected) in [
        ("^m::list", "[1, 2]"),
        ("^m::lx?ist", "[1, 2]"),
        ("^m::lx{0}ist", "[1, 2]"),
        ("^other|list", "[1, 2]"),
        ("^.::list", "[1, 2]"),
        ("^", "[1, 2]"),
        ("^m::lisx", "[1]"),
        ("^list", "[1]"),
    ] {
        let high = format!("{{m::list: [1], lookup_options: {{'{pattern}': {{merge: unique}}}}}}");
        let repository = Repository::new(&[TWO_LEVELS, ("data/high.yaml", &high), ("data/low.yaml", "m::list: [2]")]);
        assert_eq!(repository.node(V8, "site: ams").get("m::list"), expected, "{pattern}");
    }
}

#[test]
fn layers_and_their_options() {
    let repository = three_layers();
    let mut node = repository.node(V8, "site: ams");
    assert_eq!(node.get("m::list"), r#"["global", "ams", "module"]"#);
    assert_eq!(node.call("lookup", "[m::list, {merge: first}]"), r#"["global"]"#);
    assert_eq!(node.get("m::last"), "[1, 2]");
    assert_eq!(node.get("m::part.b"), "2");
    assert_eq!(node.get("stray"), "missing");
    assert!(node.get("m::secret").contains("redacted"));
    assert!(node.get("m::bad").starts_with("Failed: The convert_to lookup_option for key 'm::bad' raised error: "));
    assert!(matches!(&node.log[..], [warning] if warning.ends_with("name of the module; got stray")), "{:?}", node.log);
}

#[test]
fn explanation() {
    let repository = three_layers();
    let mut node = repository.node(V8, "site: ams");
    let mut explain = |key| node.session.clone().explain(&mut node, &Request::key(key)).1;
    assert_eq!(
        explain("m::list").to_string().replace(repository.root(), ""),
        r#"Searching for "m::list"
  Merge "unique", from lookup_options
  Global layer (/global/hiera.yaml)
    Level "Common" (yaml_data)
      /global/data/common.yaml: found ["global"]
  Environment layer (/hiera.yaml)
    Level "High" (yaml_data)
      /data/high.yaml: found ["ams"]
        %{site} is "ams"
    Level "Low" (yaml_data)
      /data/low.yaml: no such path
  Module "m" (/modules/m/hiera.yaml)
    Level "Common" (yaml_data)
      /modules/m/data/common.yaml: found ["module"]
  Result: ["global", "ams", "module"]
"#
    );
    let secret = explain("m::secret");
    let shown = secret.to_string() + &bunraku_yaml::to_json(&secret.to_value());
    assert!(shown.contains(r#""outcome": "found""#) && !shown.contains("hush"), "{shown}");
}

#[test]
fn locations() {
    let names = ["b", "a", "a/z", "a/y/x", ".hidden", "c1", "../up"];
    let found = |location: &str| {
        let mut files: Vec<_> =
            names.iter().map(|name| (format!("data/{name}.yaml"), format!("k: ['{name}']"))).collect();
        files.push(("hiera.yaml".into(), format!("{{version: 5, hierarchy: [{{name: L, {location}}}]}}")));
        let files: Vec<_> = files.iter().map(|(name, content)| (name.as_str(), content.as_str())).collect();
        Repository::new(&files)
            .node(V8, "{list: [c1, none, a], environment: production}")
            .call("hiera_array", "[k]")
            .replace('"', "")
    };
    assert_eq!(found("glob: '*.yaml'"), "[a, b, c1]");
    assert_eq!(found("glob: '**/*.{yml,yaml}'"), "[a/y/x, a/z, a, b, c1]");
    assert_eq!(found("globs: ['{b,a/{z,y/x}}.yaml', '[!a-b]?.yaml', '.*']"), "[b, a/z, a/y/x, c1, .hidden]");
    assert_eq!(found("globs: ['[]a].yaml', '[z-a].yaml', '.*/[b-].yaml']"), "[a, b]");
    assert_eq!(found("mapped_paths: [list, item, '%{item}.yaml']"), "[c1, a]");
    assert_eq!(found("paths: ['%{nothing}b.yaml', ../up.yaml]"), "[b, ../up]");
    assert_eq!(found("path: z.yaml, datadir: '/etc/puppetlabs/code/environments/%{::environment}/data/a'"), "[a/z]");
    assert_eq!(
        found("path: b.yaml, datadir: '%{nothing}'"),
        "Failed: Undefined variable 'nothing' (file: /hiera.yaml, line: 1)"
    );
}

#[test]
fn a_hierarchy_follows_its_variables() {
    let repository = Repository::new(&[
        ("hiera.yaml", "{version: 5, hierarchy: [{name: Role, paths: ['%{::role}.yaml', '%{local}.yaml']}]}"),
        ("data/web.yaml", "a: web"),
        ("data/one.yaml", "b: 1"),
        ("data/two.yaml", "b: 2"),
    ]);
    let mut node = repository.node(V8, "local: one");
    assert_eq!([node.get("a"), node.get("b")], ["missing", "1"]);
    node.variables.insert("role".into(), "web".into());
    assert_eq!(node.get("a"), "\"web\"");
    node.variables.insert("local".into(), "two".into());
    assert_eq!(node.get("b"), "2");
}

#[test]
fn faulty_configurations() {
    for (config, expected) in [
        ("version: 6", "does not support hiera.yaml version 6"),
        ("{version: 5, hierarchy: [{name: A, pth: a}]}", "unrecognized key 'pth'"),
        ("{version: 5, hierarchy: [{name: A, path: a, glob: b}]}", "or mapped_paths can be defined in hierarchy 'A'"),
        ("{version: 5, defaults: {datadir: d}, hierarchy: [{name: A}]}", "must be defined in hierarchy 'A'"),
        ("{version: 5, defaults: {data_hash: a, data_dig: b}}", "can be defined in defaults"),
        (
            "{version: 5, hierarchy: [{name: A, options: {uri: a}}]}",
            "Option key 'uri' used in hierarchy 'A' is reserved",
        ),
        ("version: 5\nhierarchy:\n- name: A\n- name: A", "'A' defined more than once. (file: /hiera.yaml, line: 4)"),
        ("version: 5\ndefault_hierarchy: []", "only allowed in the module layer (file: /hiera.yaml, line: 2)"),
        ("{version: 5, hierarchy: [{name: A, hiera3_backend: x}]}", "only allowed in the global layer"),
        (
            "{version: 5, hierarchy: [{name: A, data_hash: unknown}]}",
            "Unable to find 'data_hash' function named 'unknown'",
        ),
        ("{version: 5, hierarchy: [{name: A}]}", "must be declared in hiera.yaml when using this data_hash function"),
        ("{version: 5, hierarchy: [{name: A, path: \"%{lookup('a')}\"}]}", "method syntax is not allowed"),
        ("{version: 4, hierarchy: [{name: A, backend: x}]}", "No data provider is registered for backend 'x'"),
        ("", "hiera.yaml version 3 cannot be used in an environment"),
    ] {
        let error = Repository::new(&[("hiera.yaml", config)]).node(V8, "").get("a");
        assert!(error.starts_with("Failed: ") && error.contains(expected), "{config}: {error}");
    }
}

#[test]
fn version_3() {
    let config = ":backends: [yaml, json]\n:hierarchy: ['%{calling_class_path}', common]\n:merge_behavior: deeper";
    let repository = Repository::new(&[
        ("global/hiera.yaml", config),
        ("hieradata/web/server.yaml", "h: {a: [1]}"),
        ("hieradata/extra.yaml", "h: extra"),
        ("hieradata/common.json", r#"{"h": {"a": [2]}}"#),
        ("hiera.yaml", "{version: 4, hierarchy: [{name: old, backend: yaml}]}"),
        ("data/old.yaml", "four: 4"),
    ]);
    let mut node = repository.node(V7, "");
    assert_eq!(node.call("hiera_hash", "[h]"), r#"{"a"=>[2, 1]}"#);
    assert_eq!(node.call("lookup", "[h, {merge: hash}]"), r#"{"a"=>[1]}"#);
    assert_eq!(node.call("hiera", "[h, ~, extra]"), "\"extra\"");
    assert_eq!([node.get("four"), node.call("hiera", "[four, none]")], ["4", "\"none\""]);
}

#[test]
fn providers_of_puppet_4() {
    let repository = Repository::new(&[
        ("modules/old/metadata.json", r#"{"data_provider": "function"}"#),
        ("modules/bare/metadata.json", r#"{"data_provider": "hiera"}"#),
        ("modules/bare/data/common.yaml", "bare::key: 1"),
        ("modules/none/metadata.json", r#"{"data_provider": null}"#),
        ("modules/none/data/common.yaml", "none::key: 1"),
    ]);
    let mut node = repository.node(V8, "");
    assert_eq!(
        ["old::key", "bare::key", "none::key"].map(|key| node.get(key)),
        ["\"from a function\"", "1", "missing"]
    );
}
