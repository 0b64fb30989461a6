//! We read what Ruby reads, and refuse what it refuses.

use bunraku_value::Value;
use bunraku_yaml::{Error, Mode, from_json, from_yaml};
use std::io::Write;
use std::process::{Command, Stdio};

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn describe(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value {
        Value::Undef => "nil".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) if number.is_nan() => "nan".into(),
        Value::Float(number) => format!("f{}", hex(&number.to_be_bytes())),
        Value::Str(text) => format!("s{}", hex(text.as_bytes())),
        Value::Bytes(bytes) => format!("b{}", hex(bytes)),
        Value::Symbol(name) => format!(":{}", hex(name.as_bytes())),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(describe).collect())),
        Value::Hash(entries) => {
            format!("{{{}}}", joined(entries.iter().map(|(k, v)| format!("{}={}", describe(k), describe(v))).collect()))
        }
        other => panic!("{other:?} is not data"),
    }
}

fn compare(language: &str, texts: &[Vec<u8>], read: impl Fn(&[u8]) -> Result<Value, Error>) {
    let mut ruby = Command::new("ruby")
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/yaml/read.rb"), language])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let lines: String = texts.iter().map(|text| hex(text) + "\n").collect();
    ruby.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    let answers = String::from_utf8(ruby.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.lines().count(), texts.len());
    let differences = texts.iter().zip(answers.lines()).filter_map(|(text, theirs)| {
        let ours = match read(text) {
            Ok(value) => describe(&value),
            Err(error) if error.unsupported => error.to_string(),
            Err(_) => "error".into(),
        };
        (ours != theirs)
            .then(|| format!("{:.200?}: ours {ours:.200}, Ruby's {theirs:.200}", String::from_utf8_lossy(text)))
    });
    let differences: Vec<_> = differences.take(40).collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn compare_yaml(texts: &[Vec<u8>]) {
    compare("yaml", texts, |text| from_yaml(text, Mode::Data));
}

/// Seeded texts of up to `most` pieces.
fn random_texts(pieces: &[&str], most: u64, count: usize) -> Vec<String> {
    let mut state = 0x2545_F491_4F6C_DD1Du64;
    let mut below = move |limit: u64| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) % limit
    };
    (0..count).map(|_| (0..=below(most)).map(|_| pieces[below(pieces.len() as u64) as usize]).collect()).collect()
}

#[test]
fn plain_scalars() {
    let pieces = [
        "0",
        "1",
        "7",
        "9",
        "30",
        "61",
        "0x",
        "0b",
        "f",
        ".",
        ".",
        ":",
        ":",
        "_",
        ",",
        "-",
        "+",
        "e",
        "e+",
        "E-",
        "inf",
        "NaN",
        "no",
        "On",
        "null",
        "~",
        "y",
        "'",
        " ",
        "é",
        "2020-01-",
        "2024-2-30",
        "T",
        " 10:20:30",
        "Z",
    ];
    compare_yaml(&random_texts(&pieces, 5, 20_000).iter().map(|text| format!("a: {text}").into()).collect::<Vec<_>>());
}

#[test]
fn structure() {
    let pieces = [
        "a: ", "b: ", "<<: ", "- ", "\n", "\n", "\n  ", "\r\n", "[", "]", "{", "}", ", ", "&x ", "&y ", "1", "'q'",
        "|", ">-", "# c", "---\n", "? ", "{k: 1}", "!!str ", "\t",
    ];
    compare_yaml(&random_texts(&pieces, 9, 10_000).into_iter().map(Vec::from).collect::<Vec<_>>());
}

#[test]
fn tags_merges_and_encodings() {
    let texts: &[&[u8]] = &[
        b"",
        b"# only a comment",
        b"a: 1\n---\n[",
        b"a: 1\nb: 2\na: 3",
        b"x: &x {a: 1, b: 2}\ny: {b: 0, <<: *x, a: 9}",
        b"x: &x {a: 1, b: 2}\ny: &y {b: 3, c: 4}\nz: {<<: [*x, *y]}",
        b"x: &x [{a: 1}]\ny: {<<: *x}",
        b"y: {<<: [{a: 1}, 2]}\nz: {'<<': {a: 1}}\nw: {!!str <<: {a: 1}}\nv: {<<: []}",
        b"a: &x [&x 1]\nb: *x\n*x : 2",
        b"a: *nowhere",
        b"[!!str 1, !str 1, !!int '12', ! '12', !local '12', !!null x, !!bool 'yes', !!float 1, !!float '1e3']",
        b"!!float x",
        b"[!!binary aGk=, !binary \"/ /\\n4=\", !!binary 'aGk=aGk=', !!binary 'a', !!binary '']",
        b"[!ruby/sym a, !ruby/symbol 'b c', :\"d\", !!map {a: 1}, !!seq [1], !other {a: 1}, !ruby/object:Hash {a: 1}]",
        b"!!omap [a: 1, b: 2]",
        b"!!omap {a: 1}",
        b"!!set {a}",
        b"!ruby/regexp /a/",
        b"!ruby/object:Foo {a: 1}",
        b"!ruby/range 1..2",
        b"!!timestamp '2020-01-01'",
        b"[9223372036854775807, -9223372036854775808, 2020-01-01 10:00:00 +01:00]",
        b"[9223372036854775807, -9223372036854775808, 1.0e+999]",
        b"{1: a, 1.0: b, true: c, ~: d, [1]: e}",
        b"a: |\n  x\r\n  y\r\nb: \"\\0\\xe9\\u00e9\"\r\n",
        b"\xEF\xBB\xBFa: 1\nb: 2\n",
        b"\xEF\xBB\xBF---\na: 1\nb: 2\n",
        b"\xEF\xBB\xBF# comment\na: 1\nb: 2\n",
        b"\xFF\xFEa\0:\0 \x001\0",
        b"a: caf\xE9\n",
        b"a: \x07",
    ];
    compare_yaml(&texts.iter().map(|text| text.to_vec()).collect::<Vec<_>>());
}

#[test]
fn json() {
    let pieces = [
        "[",
        "]",
        "{",
        "}",
        ",",
        "\"k\":",
        "\"",
        "\"s\"",
        "0",
        "12",
        "-",
        ".5",
        "e3",
        "E+",
        "true",
        "null",
        " ",
        "\n",
        "/*",
        "*/",
        "//",
        "\\",
        "\\n",
        "\\u00e9",
        "\\ud83d\\ude00",
        "é",
        "NaN",
    ];
    let texts = random_texts(&pieces, 4, 4_000).into_iter();
    let mut texts: Vec<Vec<u8>> =
        texts.flat_map(|text| [format!("[{text}]"), format!("{{\"k\":\"{text}\"}}"), text]).map(Vec::from).collect();
    texts.extend([100, 101].map(|depth| ("[".repeat(depth) + &"]".repeat(depth)).into()));
    texts.extend([&b"{\"a\":1,\"b\":2,\"a\":3}"[..], b"[\"\xFF\"]", b"[-0, -0.0, 1e400]"].map(Vec::from));
    compare("json", &texts, from_json);
}
