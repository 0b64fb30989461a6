use bunraku_catalog::{Data, Layout};

fn rewritten(text: &[u8]) -> Vec<u8> {
    Data::from_json(text).unwrap().to_json(Layout::Compact)
}

fn error(text: &str) -> String {
    Data::from_json(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn floats_print_as_in_ruby() {
    let floats = [1.0, -0.0, 0.1, 0.0001, 0.00001, 1.5e-7, 1e14, 1e15, 1.2345e100, f64::INFINITY];
    let text = Data::Array(floats.map(Data::Float).into()).to_json(Layout::Compact);
    let expected = "[1.0,-0.0,0.1,0.0001,1.0e-05,1.5e-07,100000000000000.0,1.0e+15,1.2345e+100,Infinity]";
    assert_eq!(String::from_utf8_lossy(&text), expected);
    assert_eq!(rewritten(&text), text);
}

#[test]
fn integers_of_any_size_stay_exact() {
    let text = b"[-9223372036854775808,18446744073709551615,18446744073709551614]";
    assert_eq!(rewritten(text), text);
}

#[test]
fn every_byte_survives_at_every_offset() {
    for byte in 0..=255 {
        for offset in 0..18 {
            let data = Data::from_bytes([vec![b'a'; offset], vec![byte], vec![b'z'; 17 - offset]].concat());
            assert_eq!(Data::from_json(&data.to_json(Layout::Compact)).unwrap(), data, "{byte} at {offset}");
        }
    }
}

#[test]
fn escapes_decode() {
    assert_eq!(Data::from_json(br#""\u00e9\ud83d\ude00\/\n""#).unwrap(), "é😀/\n".into());
    assert_ne!(Data::from_json(br#""\ud83d""#).unwrap(), Data::from_json(br#""\ud83e""#).unwrap());
}

#[test]
fn a_repeated_key_keeps_its_place_and_last_value() {
    assert_eq!(rewritten(br#"{"a":1,"b":2,"a":3}"#), br#"{"a":3,"b":2}"#);
}

#[test]
fn pretty_layout_indents() {
    let text = Data::from_json(br#"{"a":[1,[]],"b":{}}"#).unwrap().to_json(Layout::Pretty);
    assert_eq!(String::from_utf8_lossy(&text), "{\n  \"a\": [\n    1,\n    []\n  ],\n  \"b\": {}\n}");
}

#[test]
fn errors_give_the_place() {
    assert_eq!(error("{\n  \"a\": 1\n  \"b\": 2}"), "expected ',' or '}' at line 3, column 3");
    assert_eq!(error("[1,]"), "expected a value at line 1, column 4");
    assert_eq!(error("{} x"), "text follows the value at line 1, column 4");
    assert!(error(&"[".repeat(100_000)).starts_with("values nest more than 200 deep"));
}

#[test]
fn every_truncation_is_an_error() {
    let text = r#"{"a":[1.5e3,true,null,"x\u00e9\ud83d\ude00\n"],"é":{}}"#.as_bytes();
    assert!((0..text.len()).all(|length| Data::from_json(&text[..length]).is_err()));
}
