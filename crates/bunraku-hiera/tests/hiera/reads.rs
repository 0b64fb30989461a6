//! What a lookup records, which decides the nodes that an edit reaches.

use crate::node::{Repository, TWO_LEVELS};
use bunraku_hiera::{Request, Shared};
use bunraku_value::PuppetVersion;
use bunraku_world::{Digest, File, Question};

#[test]
fn keys_and_files_are_recorded() {
    let repository = Repository::new(&[
        TWO_LEVELS,
        ("data/high.yaml", "{a: {x: \"%{lookup('m::b')}\"}, unused: 1}"),
        ("modules/m/hiera.yaml", "version: 5"),
        ("modules/m/data/common.yaml", "m::b: 1"),
    ]);
    let mut node = repository.node(PuppetVersion::V8, "");
    let sources = node.ask(&Request::key("a.x")).unwrap().unwrap().sources;
    let sources: Vec<_> =
        sources.iter().map(|s| format!("{} {}", s.key, s.file.replace(repository.root(), ""))).collect();
    assert_eq!(sources, ["m::b /modules/m/data/common.yaml", "a /data/high.yaml"]);

    let record = node.world.finish();
    let mut keys: Vec<_> = record.data_keys.iter().map(|key| key.as_str()).collect();
    keys.sort();
    assert_eq!(keys, ["a", "lookup_options", "m::b"]);
    let asked = |path: &str, question| record.reads.iter().any(|read| read.path == path && read.question == question);
    assert!(asked("data/high.yaml", Question::Data) && !asked("data/high.yaml", Question::Content));
    assert!(asked("data/low.yaml", Question::Kind));
    assert!(asked("hiera.yaml", Question::Content) && asked("modules/m/data/common.yaml", Question::Content));
}

#[test]
fn a_key_digest_changes_exactly_when_its_value_does() {
    let shared = Shared::default();
    let digests =
        |text: &str| shared.key_digests("a.yaml", &File { bytes: text.into(), digest: Digest::of(text.as_bytes()) });
    let of_a = |text: &str| digests(text).unwrap()["a"];
    assert_eq!(of_a("a: {x: 1}"), of_a("# moved\nb: &b {x: 0x1}\n:a: *b"));
    let values = [
        "1",
        "1.0",
        "'1'",
        "~",
        "''",
        "true",
        "'true'",
        ":true",
        "!binary MQ==",
        "[]",
        "{}",
        "[a, b]",
        "[ab]",
        "[[a], b]",
        "{x: 1, y: 2}",
        "{y: 2, x: 1}",
        "0.0",
        "-0.0",
        "1.0e+20",
        "100000000000000000000",
    ];
    let distinct: std::collections::HashSet<_> = values.iter().map(|value| of_a(&format!("a: {value}"))).collect();
    assert_eq!(distinct.len(), values.len());
    for whole_file_matters in ["", "[1]", "a: [", "a: 1\nb: 2020-01-01", "\u{FEFF}a: 1\nb: 2"] {
        assert!(digests(whole_file_matters).is_none(), "{whole_file_matters}");
    }
}
