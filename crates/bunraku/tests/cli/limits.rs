//! Code that runs away fails its own node, with the limit's name.

use crate::support::Site;

#[test]
fn each_runaway_fails_its_node_alone_and_is_not_given_to_puppet() {
    let long_text = format!("$part = sprintf('%1000000s', '') notice(\"{}\")", "${part}".repeat(200));
    let cases = [
        ("function f($n) { f($n + 1) }", "f(1)", "nested more than 1000 deep"),
        ("define d { d { \"${title}x\": } }", "d { 'a': }", "after 1000 rounds"),
        ("", "Integer[1, 100000000000].each |$n| { }", "over the limit of 10000000"),
        ("", "lookup('bomb')", "aliases expand to more than 2000000 values"),
        ("", long_text.as_str(), "over the limit of 128 MiB"),
        ("", "Integer[1, 60].reduce([]) |$list, $n| { [$list, $list] }", "limit of 20000000 parts"),
        ("", "inline_template('<% exit!(3) %>')", "the worker ended (exit status: 3)"),
        ("", "inline_template('<% \"x\" * (3 << 30) %>')", "at the limit of 2048 MiB"),
        ("", "generate('/usr/bin/yes')", "printed more than 256 MiB"),
    ];
    let site = Site::new();
    let mut manifest = String::from("node default { include db }\n");
    for (number, (definition, code, _)) in cases.iter().enumerate() {
        manifest += &format!("{definition}\nnode 'case{number}' {{ {code} }}\n");
        site.write(&format!("facts/case{number}.json"), r#"{"role": "db"}"#);
    }
    let level = |level: usize| format!("l{}: &l{0} [{}]\n", level + 1, vec![format!("*l{level}"); 9].join(", "));
    let bomb = format!("l0: &l0 x\n{}bomb: *l12", (0..12).map(level).collect::<String>());
    site.write("manifests/site.pp", "node default { include db }").commit();
    site.write("manifests/site.pp", manifest).write("data/nodes/case3.yaml", bomb);

    let report = site.run("diff --format json --jobs 2").exits(1).json();
    let nodes = report["nodes"].as_array().unwrap();
    for (node, (_, code, limit)) in nodes.iter().zip(cases) {
        assert!(node["engine"] == "native" && node["state"] != "noop", "{code}: {node}");
        assert!(report.to_string().contains(limit), "{code}: {report}");
    }
    assert_eq!(nodes.iter().filter(|node| node["state"] == "noop").count(), 2, "{report}");
}
