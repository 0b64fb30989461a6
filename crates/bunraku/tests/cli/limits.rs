//! Code that runs away fails its own node, with the limit's name.

use crate::support::Site;

const MEGABYTE: &str = "$mb = sprintf('%1000000s', '')";

/// Runs each case as a node of its own, beside two that must finish.
fn each_fails_alone(site: &Site, options: &str, cases: &[(&str, &str)]) {
    let mut manifest = String::from(
        "function recurse($n) { recurse($n + 1) }
         define endless { endless { \"${title}x\": } }
         node default { include db }\n",
    );
    for (number, (code, _)) in cases.iter().enumerate() {
        manifest += &format!("node 'case{number}' {{ {} {code} }}\n", if code.contains("mb") { MEGABYTE } else { "" });
        site.write(&format!("facts/case{number}.json"), r#"{"role": "db"}"#);
    }
    site.write("manifests/site.pp", "node default { include db }").commit();
    site.write("manifests/site.pp", manifest);

    let report = site.run(&format!("diff --format json --jobs 2 --out ../report {options}")).exits(1).json();
    let nodes = report["nodes"].as_array().unwrap();
    assert!(nodes.iter().all(|node| node["engine"] == "native"), "one was given to Puppet: {report}");
    assert_eq!(nodes.iter().filter(|node| node["state"] == "noop").count(), 2, "{report}");
    for (number, (code, limit)) in cases.iter().enumerate() {
        let error = site.read(&format!("../report/case{number}/change.case{number}.err"));
        assert!(error.contains(limit), "{code}: {error}");
    }
}

#[test]
fn endless_code_and_data_bombs_are_stopped() {
    let site = Site::new();
    let level = |level: usize| format!("l{}: &l{0} [{}]\n", level + 1, vec![format!("*l{level}"); 9].join(", "));
    site.write("data/nodes/case0.yaml", format!("l0: &l0 x\n{}bomb: *l12", (0..12).map(level).collect::<String>()));
    let cases = [
        ("lookup('bomb')", "aliases expand to more than 2000000 values"),
        ("recurse(1)", "nested more than 1000 deep"),
        ("endless { 'a': }", "after 1000 rounds"),
        ("Integer[1, 100000000000].each |$n| { }", "over the limit of 10000000"),
        ("inline_template('<% exit!(3) %>')", "the worker ended (exit status: 3)"),
        ("inline_template('<% \"x\" * (3 << 30) %>')", "at the limit of 2048 MiB"),
        ("generate('/usr/bin/yes')", "printed more than 256 MiB"),
    ];
    each_fails_alone(&site, "", &cases);
}

#[test]
fn a_call_that_multiplies_its_arguments_is_stopped_midway() {
    let (text, parts) = ("over the limit of 128 MiB", "limit of 20000000 parts");
    let interpolation = format!("notice(\"{}\")", "${mb}".repeat(200));
    let doubling: String =
        (0..60).map(|level| format!("$v{} = {{ a => $v{level}, b => $v{level} }}\n", level + 1)).collect();
    let doubling = format!("$v0 = 1 {doubling} notice($v60)");
    let cases = [
        (interpolation.as_str(), text),
        ("Array(100000).join($mb)", text),
        ("regsubst($mb, ' ', $mb, 'G')", text),
        ("regsubst(Array(10000).map |$n| { 'a' }, 'a', $mb)", text),
        ("sprintf(Array(10000).map |$n| { '%1$16000000s' }.join, 'x')", text),
        ("sprintf('%2000000000s', 'x')", "above the limit of 16777216"),
        ("String(Array(1000), { Array => { format => '%a', separator => $mb } })", text),
        ("Timespan(0).strftime(Array(10000).map |$n| { '%16000000D' }.join)", text),
        ("inline_epp('<% 100000.each |$n| { %><%= $mb %><% } %>')", text),
        ("sprintf('%16000000s', '').each |$letter| { }", "over the limit of 10000000"),
        ("Integer[1, 60].reduce([]) |$list, $n| { $list << $list }.flatten", parts),
        ("$row = Array(1000) $grid = $row.map |$n| { $row } notice($row.map |$n| { $grid })", parts),
        (doubling.as_str(), parts),
        ("inline_template('<% scope.setvar(\"v\", 60.times.reduce([]) { |v| [v, v] }) %>') notice($v)", parts),
        ("1000.each |$n| { notify { \"n${n}\": message => $mb } }", "catalog is over the limit of 512 MiB"),
    ];
    each_fails_alone(&Site::new(), "", &cases);
}

#[test]
fn time_runs_out_in_loops_operators_matches_types_and_ruby() {
    let limit = "limit of 1 seconds";
    let cases = [
        ("100000.each |$i| { 100000.each |$j| { $mb.length } }", limit),
        ("$rest = Array(100000) - Array(Integer[100000, 200000])", limit),
        ("match(Array(20000).map |$n| { 'aaaaaaaaaaaaaa!' }, /^(a+)+\\1$/)", limit),
        ("$fits = 'a' =~ 40.reduce(Any) |$type, $n| { Init[Object[{ attributes => { a => $type } }]] }", limit),
        ("inline_template('<% sleep %>')", "within 1 seconds"),
    ];
    each_fails_alone(&Site::new(), "--time-limit 1", &cases);
}

#[test]
fn memory_counts_for_the_node_that_holds_it_and_only_while_it_does() {
    let site = Site::new();
    site.class("db", "40.each |$n| { $dropped = Array(50000) }");
    let cases = [("300.map |$n| { Array(50000) }", "limit of 32 MiB of memory"); 2];
    each_fails_alone(&site, "--memory-limit 32", &cases);
}

#[test]
fn a_long_log_is_cut_and_its_node_compiles() {
    let site = Site::new();
    site.class("web", &format!("{MEGABYTE} 100.each |$n| {{ notice($mb, $n) }}"));
    site.run("compile web --out ../out").exits(0);
    assert!(site.read("../out/web.log").contains("The log ends here, at its limit of 16 MiB"));
}

#[test]
fn a_loop_that_merges_the_same_keys_again_is_within_the_limits() {
    let site = Site::new();
    let code = "$big = { 'rows' => Array(100000) } $all = 1000.reduce({}) |$memo, $n| { $memo + $big }";
    site.class("web", &format!("{code} notify {{ 'said': message => [$all, $all].flatten.length }}"));
    assert_eq!(site.compiled("web", "said", "message"), 2);
}
