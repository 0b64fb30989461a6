//! Keys, interpolation, the functions' arguments, and file formats.

use crate::node::{Repository, TWO_LEVELS, yaml};
use bunraku_hiera::Request;
use bunraku_value::{PuppetVersion, Type, Value};

const V7: PuppetVersion = PuppetVersion::V7;
const V8: PuppetVersion = PuppetVersion::V8;

fn with_data(data: &str) -> Repository {
    Repository::new(&[TWO_LEVELS, ("data/high.yaml", data)])
}

#[test]
fn dotted_keys() {
    let repository = with_data("{a: {b: [x, {c.d: 1}], 2: two, e: ~}, a.b: whole, ~: 1, !ruby/sym symbol: 3}");
    let mut node = repository.node(V8, "");
    for (key, expected) in [
        ("a.b.1.'c.d'", "1"),
        ("\"a.b\"", "\"whole\""),
        ("a. 2", "\"two\""),
        ("a.'2'", "missing"),
        ("a.b.-1", "missing"),
        ("a.e", "nil"),
        ("a.e.f", "missing"),
        ("symbol", "3"),
        ("lookup_options", "missing"),
        ("a..b", "Failed: Syntax error in key: 'a..b'"),
        ("a.", "Failed: Syntax error in key: 'a.'"),
    ] {
        assert_eq!(node.get(key), expected, "{key}");
    }
    assert!(node.get("a.b.x").contains("Got Array when a hash-like object was expected to access value using 'x'"));
}

#[test]
fn interpolation() {
    let repository = with_data(
        r#"
        variables: "%{::site} %{ facts.list.1 } %{scope('site')}%{facts.none}%{}%{::} %{"
        printed: "%{facts}"
        list: [1, {"%{site}": 2}]
        alias: "%{alias('list')}"
        nested: "%{lookup('list.0')}%{hiera('nothing')} %{literal('%')}{site} %{again}"
        partial: "x%{alias('list')}"
        unknown: "%{other('x')}"
        ping: "%{lookup('pong')}"
        pong: "%{alias('ping')}"
        spin: "%{loop}"
        "#,
    );
    let mut node = repository.node(V8, "{site: ams, again: '%{site}', loop: '%{loop}', facts: {list: [~, b]}}");
    for (key, expected) in [
        ("variables", r#""ams b ams %{""#),
        ("printed", r#""{\"list\"=>[nil, \"b\"]}""#),
        ("alias", r#"[1, {"ams"=>2}]"#),
        ("nested", r#""1 %{site} ams""#),
        ("partial", "Failed: 'alias' interpolation is only permitted if the expression is equal to the entire string"),
        ("unknown", "Failed: Unknown interpolation method 'other'"),
        ("ping", "Failed: Recursive lookup detected in [ping, pong]"),
        ("spin", "Failed: Recursive lookup detected in [spin, scope:loop]"),
    ] {
        assert_eq!(node.get(key), expected, "{key}");
    }
}

#[test]
fn endless_interpolation_is_refused() {
    let chain = |template: &str, count| -> String {
        (0..count).map(|n| format!("k{n}: \"{}\"\n", template.replace('N', &(n + 1).to_string()))).collect()
    };
    let deep = with_data(&chain("%{lookup('kN')}", 500));
    assert!(deep.node(V8, "").get("k0").starts_with("Unsupported: Lookups nest more than"));
    let wide = with_data(&chain("%{lookup('kN')}%{lookup('kN')}", 40));
    assert!(wide.node(V8, "").get("k0").starts_with("Unsupported: A lookup needs more than"));
}

#[test]
fn puppet_8_fails_where_7_warns() {
    let repository = with_data("a: x%{nothing}");
    let mut old = repository.node(V7, "");
    assert_eq!([old.get("a"), old.get("a")], ["\"x\"", "\"x\""]);
    assert_eq!(old.log, ["Undefined variable 'nothing'"]);
    assert_eq!(repository.node(V8, "").get("a"), "Failed: Undefined variable 'nothing'");

    let list = with_data("[1]");
    assert_eq!(list.node(V7, "").get("a"), "missing");
    assert_eq!(list.node(V8, "").get("a"), "Failed: /data/high.yaml: file does not contain a valid yaml hash");
    assert_eq!(with_data("---\n").node(V8, "").get("a"), "missing");
}

#[test]
fn a_bad_value_fails_only_its_own_key_and_a_bad_file_every_key() {
    let repository = with_data("{good: 1, symbol: [!ruby/sym a], huge: 99999999999999999999, keys: {true: 1}}");
    let mut node = repository.node(V8, "");
    assert_eq!(node.get("good"), "1");
    assert!(node.get("symbol").contains("has wrong type, expects Puppet::LookupValue"));
    assert!(node.get("keys").contains("has wrong type, expects Puppet::LookupValue"));
    assert!(node.get("huge").starts_with("Unsupported: "));
    assert_eq!(
        with_data("good: 1\nday: 2020-01-01").node(V8, "").get("good"),
        "Failed: Unable to parse (/data/high.yaml): Tried to load unspecified class: Date at line 2 column 6"
    );
}

#[test]
fn keys_lost_to_a_byte_order_mark_are_warned_about() {
    let repository = with_data("\u{FEFF}a: 1\r\nb: 2\r\n");
    let mut node = repository.node(V8, "");
    assert_eq!([node.get("a"), node.get("b")], ["1", "missing"]);
    assert!(node.log[0].contains("byte order mark"), "{:?}", node.log);
}

#[test]
fn arguments_of_lookup() {
    let repository = with_data("{a: 1, none: ~, uses: '%{x} %{y} %{lookup(\"x\")}'}");
    let mut node = repository.node(V8, "");
    for (arguments, expected) in [
        ("[[b, a]]", "1"),
        ("[b, ~, ~, ~]", "nil"),
        ("[none, ~, ~, 5]", "nil"),
        ("[{name: [b, a], override: {a: 2}}]", "2"),
        ("[[b, c], {default_values_hash: {c: 3}, default_value: 4}]", "3"),
        ("[uses, {override: {x: o}, default_values_hash: {y: d}}]", "\"o d o\""),
        ("[a, {merge: best}]", "Failed: Unknown merge strategy: 'best'"),
    ] {
        assert_eq!(node.call("lookup", arguments), expected, "{arguments}");
    }
    assert!(node.call("lookup", "[a, ~]").contains("'lookup'"));
    assert!(node.call("lookup", "[a, {typo: 1}]").contains("typo"));

    let typed = Request { value_type: Some(Value::Type(Type::parse("String").unwrap())), ..Request::key("a") };
    assert_eq!(node.show(&typed), "Failed: Found value has wrong type, expects a String value, got Integer");
    assert!(typed.accept_lambda_value(Value::Undef).is_err());
    assert_eq!(
        Request { name: yaml("[b, c]"), ..Request::default() }.not_found().message,
        "Function lookup() did not find a value for any of the names ['b', 'c']"
    );
}

#[test]
fn hocon() {
    let read = |text: &str| {
        let config = "{version: 5, hierarchy: [{name: H, data_hash: hocon_data, path: h.conf}]}";
        Repository::new(&[("hiera.yaml", config), ("data/h.conf", text)]).node(V8, "").get("a")
    };
    for (text, expected) in [
        ("a{x=1,y=2}\nb=1\na{z=3,x=5}", r#"{"z"=>3, "x"=>5, "y"=>2}"#),
        ("a.x : 1 # c\na.\"y.z\" = true // c", r#"{"y.z"=>true, "x"=>1}"#),
        ("a = [1.0, 1e+3, 2.5, 01, 1., 10s\n 10.50 a, null,]", r#"[1, 1000, 2.5, 1, "1.", "10s", "10.50 a", nil]"#),
        ("b = 1.50\na = ${b}x", r#""1.50x""#),
        ("{a = [1]\na += 2\na = ${a} [3]}", "[1, 2, 3]"),
        ("b {x = 1}\na = ${b} {y = ${b.x}\" \"${?no}z}\na.w = ${?no}", r#"{"y"=>"1 z", "x"=>1}"#),
        (r#"a = """x "y"""" "\u00e9""#, r#""x \"y\" é""#),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
    for text in ["a = ${b}\nb = ${a}", "a = x:y", "a = 1,,", "a = [1] x", "[1]", "a = \"x", "a {"] {
        assert!(read(text).starts_with("Failed: Unable to parse (/data/h.conf): "), "{text}");
    }
    for text in ["include \"other\"", "a = ${?HOME}", &format!("a = {}", "[".repeat(10_000))] {
        assert!(read(text).starts_with("Unsupported: "), "{text}");
    }
    assert!(read(&"a.b = [1]\n".repeat(1000)).contains("a field is set more than 400 times"));
    assert_eq!(read(&format!("a = {}", "[1] ".repeat(50_000))).matches('1').count(), 50_000);
}
