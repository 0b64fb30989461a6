use crate::support::{HIERA, Site, corpora};
use serde_json::{Value, json};

const SHOW: &str = "notify { 'facts': message => [$facts, $trusted['extensions'], $trusted['certname']] }";

fn facts_of(file: &str, content: impl AsRef<[u8]>) -> Value {
    Site::empty()
        .write("manifests/site.pp", SHOW)
        .write(&format!("facts/{file}"), content)
        .compiled("", "facts", "message")
}

#[test]
fn every_wrapper_gives_the_same_facts() {
    let files = [
        ("n.json", r#"{"site": "Zürich", "cores": 2}"#),
        ("n.facts", "\u{feff}{\r\n\"site\": \"Zürich\",\r\n\"cores\": 2}\r\n"),
        ("n.JSON", r#"{"name": "other", "values": {"site": "Zürich", "cores": 2}, "timestamp": "2026"}"#),
        ("n.json", r#"{"certname": "n", "values": {"site": "Zürich", "cores": 2}}"#),
        ("n.json", r#"[{"certname": "n", "name": "site", "value": "Zürich"}, {"name": "cores", "value": 2}]"#),
        ("n.json", r#"[{"certname": "n", "facts": {"site": "Zürich", "cores": 2}}]"#),
        (
            "n.json",
            r#"{"certname": "n", "facts": {"href": "/", "data": [{"name": "site", "value": "Zürich"}, {"name": "cores", "value": 2}]}}"#,
        ),
        ("n.yml", "\u{feff}---\r\n  site: Zürich\r\n  cores: 2\r\n"),
        (
            "n.yaml",
            "--- !ruby/object:Puppet::Node::Facts\nname: n\nvalues: { site: Zürich, cores: 2 }\nexpiration: 2014-12-02 13:11:20 -08:00",
        ),
    ];
    let expected = json!([{"site": "Zürich", "cores": 2}, {}, "n"]);
    for (file, content) in files {
        assert_eq!(facts_of(file, content), expected, "{content}");
    }
    let from_powershell: Vec<_> = files[1].1.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(facts_of("n.json", from_powershell), expected);
}

#[test]
fn the_trusted_fact_gives_the_extensions_and_not_the_name() {
    let content = r#"{"values": {"a": 1}, "trusted": {"certname": "other", "extensions": {"pp_role": "web"}}}"#;
    assert_eq!(facts_of("n.json", content), json!([{"values": {"a": 1}}, {"pp_role": "web"}, "n"]));
}

#[test]
fn a_bad_file_fails_its_own_node_and_names_the_cause() {
    let site = Site::new();
    let faults = [
        ("cut.json", "{\n\"role\": ", "not valid JSON"),
        ("empty.yaml", "", "the file is empty"),
        ("text.yaml", "Error: no such node\n  indented: x", "not valid YAML"),
        ("word.yaml", "word", "expected a mapping"),
        ("none.json", "[]", "an empty list"),
        ("many.json", r#"[{"certname": "a"}, {"certname": "b"}]"#, "several nodes"),
    ];
    for (file, content, _) in faults {
        site.write(&format!("facts/{file}"), content);
    }
    site.run("compile --out ../out").exits(1).tells("2 nodes compiled, 6 failed");
    for (file, _, cause) in faults {
        let error = site.read(&format!("../out/{}.error", &file[..file.len() - 5]));
        assert!(error.contains(file) && error.contains(cause), "{error}");
    }
    site.write("facts/web.yaml", "").run("compile db").exits(1).tells("the node web has two fact files");
}

#[test]
fn the_fact_files_of_other_tools_load() {
    let Some(corpora) = corpora() else { return };
    let site = Site::empty();
    site.write(
        "manifests/site.pp",
        "notify { 'n': message => ['kernel', 'fqdn', 'os'].any |$name| { $name in $facts } }",
    );
    for file in corpora.join("formats/facts").read_dir().unwrap() {
        let file = file.unwrap().path();
        assert_eq!(site.compiled(&format!("--facts {}", file.display()), "n", "message"), true, "{file:?}");
    }
}

#[test]
fn a_fact_on_the_command_line_keeps_its_kind() {
    let site = Site::empty();
    site.write("manifests/site.pp", SHOW)
        .write("facts/n.yaml", "os: { major: '12', name: Debian }\ncores: 2\nips: [a, b]");
    let options = "--fact os.major=13 --fact cores=4 --fact ips.1=c --fact new.on=true --fact release=1.10 \
                   --fact rack=\"7\" --fact list=[1] --fact text=a=é --trusted-extension 1.3.6=8";
    let facts = json!({
        "os": {"major": "13", "name": "Debian"}, "cores": 4, "ips": ["a", "c"], "new": {"on": true},
        "release": "1.10", "rack": "7", "list": [1], "text": "a=é"
    });
    assert_eq!(site.compiled(options, "facts", "message"), json!([facts, {"1.3.6": "8"}, "n"]));
    site.run("compile --fact cores.a=1").exits(1).tells("Could not set the fact cores.a");
    site.run("compile --fact cores").exits(1).tells("expected NAME=VALUE");
    site.run("compile --fact trusted.certname=a").exits(1).tells("only trusted.extensions.NAME");
}

#[test]
fn each_kind_of_fact_can_differ_on_one_side() {
    let site = Site::new();
    let message = "[$facts['os'], $trusted['extensions'], $servername, $server_facts['servername']]";
    site.class("web", &format!("notify {{ 'n': message => {message} }}")).commit();
    for fact in ["os.family=Suse", "trusted.extensions.pp_role=Suse", "server_facts.servername=Suse"] {
        assert_eq!(site.states(&format!("--nodes web --fact {fact}")), "web:noop*");
        site.run(&format!("diff --nodes web --to-fact {fact}")).exits(2).prints("Suse");
        site.run(&format!("diff --nodes web --from-fact {fact}")).exits(2).prints("Suse");
    }
    site.write("bunraku.toml", "server-fact = ['servername=own']\nfact = ['os.a=1', 'os.b=1']");
    let expected = json!([{"family": "Debian", "a": 1, "b": 2}, {}, "own", "own"]);
    assert_eq!(site.compiled("web --fact os.b=2", "n", "message"), expected);
}

#[test]
fn a_servers_yaml_folder_loads_and_its_newest_file_counts() {
    let site = Site::empty();
    let facts = |site: &str| format!("--- !ruby/object:Puppet::Node::Facts\nname: n\nvalues: {{ site: {site} }}");
    let node = "--- !ruby/object:Puppet::Node\nname: n\nenvironment: production\nparameters: { site: c }";
    site.write("manifests/site.pp", SHOW).write("yaml/facts/n.yaml", facts("a")).write("yaml/node/n.yaml", node);
    site.write("yaml/z/yaml/facts/n.yaml", facts("b"));
    let site_in = |folder: &str| site.compiled(&format!("--facts {folder}"), "facts", "message")[0].clone();
    for (older, newer) in [("yaml/facts/n.yaml", "b"), ("yaml/z/yaml/facts/n.yaml", "a")] {
        site.write("yaml/facts/n.yaml", facts("a"));
        std::fs::File::open(site.path(older)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        assert_eq!(site_in("yaml"), json!({ "site": newer }));
    }
    assert_eq!(site_in("yaml/node"), json!({"site": "c"}));
}

#[test]
fn a_fact_that_only_the_agent_adds_is_named() {
    let site = Site::new();
    site.write("hiera.yaml", HIERA.replace("trusted.certname", "::clientcert")).commit();
    site.run("diff").prints("clientcert, which db lacks");
    site.run("diff --fact clientcert=db").exits(0).never_says("lacks");
    site.class("web", "notice($::clientversion)").run("compile web").exits(1).tells("the agent adds the fact");
}

#[test]
fn facts_without_the_legacy_ones_are_named_under_puppet_7() {
    let site = Site::new();
    site.write("facts/web.json", r#"{"role": "web", "facterversion": "4.3.0"}"#).commit();
    site.run("diff --puppet-version 7").prints("The facts of web lack the legacy ones");
    site.run("check --puppet-version 7").tells("The facts of web lack the legacy ones");
    site.run("diff").exits(0).never_says("legacy");
    site.write("facts/web.json", r#"{"role": "web", "facterversion": "4.3.0", "osfamily": "Debian"}"#);
    site.run("diff --puppet-version 7").exits(0).never_says("legacy");
}
