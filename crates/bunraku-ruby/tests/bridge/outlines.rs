use crate::host::{Run, Side, hash, legacy, list, modern};
use bunraku_ruby::Settings;
use bunraku_value::Value;

const NODES: usize = 30;

/// A hash with the same keys on every node, and values that no other node has.
fn table(number: usize) -> Value {
    let name = format!("host{number}");
    let changing =
        [name.as_str().into(), list([&*name]), hash([("name", name.as_str().into())]), (number as i64).into()];
    let sometimes = [Value::Undef, false.into(), true.into(), 0.5.into(), "name".into()];
    hash([
        ("name", name.as_str().into()),
        ("changing", changing[number % 4].clone()),
        ("sometimes", sometimes[number % 5].clone()),
    ])
}

/// What a function of `table` and `key` gives on each node in both APIs, and how many requests Ruby got.
fn results(code: &str, replay: bool) -> (Vec<Result<Value, String>>, u64) {
    let run = Run { settings: Settings { replay, ..Settings::default() }, ..Run::default() };
    let side = run.side(&[
        modern("probe", &format!("def probe(table, key)\n{code}\nend")),
        legacy("probe", "type: :rvalue", &format!("table, key = args\n{code}")),
    ]);
    let call = |number: usize, name| {
        let result = side.node().call(name, [table(number), "name".into()]);
        result.map_err(|error| error.to_string().replace(side.tree.root(), ""))
    };
    let results = (0..NODES).flat_map(|number| ["m::probe", "probe"].map(|name| call(number, name))).collect();
    (results, side.pool.requests())
}

#[test]
fn a_function_that_looks_only_at_keys_stops_needing_ruby() {
    for code in [
        "table.key?(key)",
        "raise ArgumentError, \"not #{table.class}\" unless table.is_a?(Hash)\ntable.size + key.length",
        "table['sometimes'] && !table[key] ? 'yes' : 'no'",
    ] {
        let (found, requests) = results(code, true);
        assert_eq!(found, results(code, false).0, "{code}");
        assert!(found.iter().all(Result::is_ok) && requests <= 28, "{code}: {requests} requests, {found:?}");
    }
}

#[test]
fn a_function_that_looks_at_values_gets_them() {
    for code in [
        "table[key]",
        "table",
        "[table[key]]",
        "table[key] == 'host20'",
        "'host20' == table[key]",
        "23 == table['changing']",
        "table[key] == table['changing']",
        "[table[key]] == [table['changing']]",
        "[table[key]].include?(table['changing'])",
        "(20..25).include?(table['changing'])",
        "table.key?(table['sometimes'])",
        "{ table[key] => 1, table['changing'] => 2 }.size",
        "table['changing'].is_a?(Hash)",
        "Hash === table['changing']",
        "case table['changing'] when Array then 1 when Integer then 2 else 3 end",
        "first, = table['changing']\nfirst == table[key]",
        "first, second = table['changing']\n!second",
        "\"#{table}\"",
        "table.inspect",
        "table.values.grep(Array).size",
        "table['sometimes'].nil?",
        "raise ArgumentError, table.inspect if table['sometimes'] == 0.5\n1",
        "begin\ntable['changing'] + 1\nrescue StandardError\n0\nend",
    ] {
        assert_eq!(results(code, true).0, results(code, false).0, "{code}");
    }
}

#[test]
fn a_functions_own_raise_gets_the_values() {
    let body = "def probe(table) raise(table) end\ndef raise(table) table.values.grep(Array).size end";
    let side = Side::new(&[modern("probe", body)]);
    for number in 0..NODES {
        assert_eq!(side.node().call("m::probe", [table(number)]).unwrap(), i64::from(number % 4 == 1).into());
    }
}

#[test]
fn a_modules_change_to_hashes_holds_on_every_node() {
    let (path, function) = modern("patch", "def patch; end");
    let patch = (path, format!("class ::Hash\ndef member?(key) String === self[key] end\nend\n{function}"));
    let side = Side::new(&[patch, modern("probe", "def probe(table) table.member?('changing') end")]);
    for number in 0..NODES {
        let mut node = side.node();
        node.call("m::patch", []).unwrap();
        assert_eq!(node.call("m::probe", [table(number)]).unwrap(), number.is_multiple_of(4).into(), "node {number}");
    }
}

#[test]
fn every_part_of_a_legacy_functions_large_arguments_counts() {
    let side = Side::new(&[legacy("ends", "type: :rvalue", "[args[0].last, args[1].inspect].join(' ')")]);
    let large = |last: &str| list(std::iter::repeat_n("item", 1000).chain([last]));
    let shared = large("shared");
    let cases = [
        (shared.clone(), list(["a"]), r#"shared ["a"]"#),
        (shared.clone(), list(["b"]), r#"shared ["b"]"#),
        (shared.clone(), Value::Undef, r#"shared """#),
        (large("own"), list(["a"]), r#"own ["a"]"#),
    ];
    for _ in 0..3 {
        for (first, second, expected) in &cases {
            assert_eq!(side.node().call("ends", [first.clone(), second.clone()]).unwrap(), (*expected).into());
        }
    }
    assert_eq!(side.pool.requests(), 1 + cases.len() as u64);
}
