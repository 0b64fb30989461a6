mod ruby;

use bunraku_value::Value;
use bunraku_yaml::{Document, Mode, Position, from_json, from_yaml, to_json, to_yaml};

fn yaml(text: &str) -> Value {
    from_yaml(text.as_bytes(), Mode::Data).unwrap()
}

fn refusal(text: &str) -> String {
    let error = from_yaml(text.as_bytes(), Mode::Data).unwrap_err();
    assert!(error.unsupported, "{error}");
    error.message
}

#[test]
fn errors_name_the_cause_and_the_place() {
    let error = |text: &[u8]| from_yaml(text, Mode::Data).unwrap_err().to_string();
    assert_eq!(error(b"a: 1\nb: 2020-01-02"), "Tried to load unspecified class: Date at line 2 column 4");
    assert_eq!(error(b"a: b\n c: d"), "mapping values are not allowed in this context at line 2 column 3");
    assert_eq!(
        error(b"a: [1,\n2\nb: 3"),
        "did not find expected ',' or ']' on line 3 while parsing a flow sequence at line 1 column 4"
    );
    assert_eq!(
        error(b"a: 1\nb: caf\xE9 noir"),
        "invalid trailing UTF-8 octet (the file is not valid UTF-8) at line 2 column 8"
    );
    assert!(error(b"a:\n\t- b").contains("(line 2 is indented with a tab)"));
    assert!(error("a:\u{A0}1\nb: 2".as_bytes()).contains("(line 1 has a no-break space)"));
    assert_eq!(from_json(b"[1, ]").unwrap_err().message, "JSON allows no comma before the closing bracket");
    assert_eq!(from_json(b"{\n \"a\": x}").unwrap_err().position, Position { line: 2, column: 7 });
}

#[test]
fn limits_are_refusals() {
    assert_eq!(refusal(&"[".repeat(100_000)), "values are nested more than 200 deep");
    let chain = |line: fn(usize) -> String, count| {
        (1..count).map(line).fold("a0: &a0 [x]\n".to_string(), |all, line| all + &line)
    };
    let deep = chain(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1), 1000);
    assert_eq!(refusal(&deep), "values are nested more than 200 deep");
    let wide = chain(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1), 50);
    assert_eq!(refusal(&wide), "aliases expand to more than 2000000 values");
    assert_eq!(refusal("&a [*a]"), "the alias *a contains itself");
    assert_eq!(refusal("9223372036854775808"), "an integer does not fit in 64 bits");
}

#[test]
fn a_huge_integer_spoils_only_the_part_that_holds_it() {
    let document = Document::from_yaml(b"a: &n 99999999999999999999\nb: [*n]\nc: 1.5", Mode::Data).unwrap();
    let is_exact = |key| document.check_exact(document.value.as_hash().unwrap().get(key).unwrap()).is_ok();
    assert_eq!(["a", "b", "c"].map(is_exact), [false, false, true]);
}

#[test]
fn fact_files_may_hold_objects_and_times_in_any_encoding() {
    let text = "\u{FEFF}--- !ruby/object:Puppet::Node::Facts\r\nname: né\r\ntimestamp: 2026-01-01 00:00:00 Z\r\n";
    let expected = yaml("{name: né, timestamp: '2026-01-01 00:00:00 Z'}");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(from_yaml(text.as_bytes(), Mode::Objects).unwrap(), expected);
    assert_eq!(from_yaml(&utf16, Mode::Objects).unwrap(), expected);
    assert_eq!(from_json("\u{FEFF}[1]".as_bytes()).unwrap(), yaml("[1]"));
}

#[test]
fn written_values_read_back_the_same() {
    let value = yaml(
        r#"{plain: a b, "<<": ["no", "1:30", "0644", "2020-01-01", ":a", "a: b", "- x", "", " ", "é\n\e\u0085", "x #y"],
            numbers: [1, 1.0, 1.0e+20, -0.5], nested: [[1, [2]], {a: {b: null}, c: true}, [], {}]}"#,
    );
    assert_eq!(yaml(&to_yaml(&value)), value);
    assert_eq!(from_json(to_json(&value).as_bytes()).unwrap(), value);
    assert_eq!(to_yaml(&yaml("{a: [{b: 1, c: x}], d: []}")), "---\na:\n  - b: 1\n    c: x\nd: []\n");
    assert_eq!(to_json(&Value::Sensitive(Value::from("secret").into())), "\"Sensitive [value redacted]\"\n");
}
