//! Values encrypted by hiera-eyaml itself.

use crate::node::Repository;
use bunraku_value::PuppetVersion;
use std::path::Path;
use std::process::Command;

const CONFIG: &str = "
version: 5
hierarchy:
  - {name: Secrets, lookup_key: eyaml_lookup_key, path: s.eyaml, options: {pkcs7_private_key: keys/private.pem}}";

fn eyaml(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new("eyaml").args(arguments).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn new_key(folder: &Path) -> String {
    eyaml(folder, &["createkeys"]);
    std::fs::read_to_string(folder.join("keys/private_key.pkcs7.pem")).unwrap()
}

#[test]
fn with_the_key_with_none_and_with_another() {
    let (folder, other_folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let (key, other_key) = (new_key(folder.path()), new_key(other_folder.path()));
    let line = eyaml(folder.path(), &["encrypt", "-o", "string", "-s", "pässword"]);
    let block = eyaml(folder.path(), &["encrypt", "-o", "block", "-l", "block", "-s", "at %{site}"]);
    let line = line.trim();
    let data = format!(
        "line: {line}\n{block}\nnested: {{'%{{site}}': ['user:{line}@host', 1]}}\nplain: ENC[!]\ncut: ENC[MIIB]"
    );
    let repository = |key: Option<&str>| {
        let files = [("hiera.yaml", CONFIG), ("data/s.eyaml", &data)].into_iter();
        Repository::new(&files.chain(key.map(|key| ("keys/private.pem", key))).collect::<Vec<_>>())
    };

    let with_key = repository(Some(&key.replace('\n', "\r\n")));
    let mut node = with_key.node(PuppetVersion::V8, "site: ams");
    assert_eq!(["line", "block", "plain"].map(|key| node.get(key)), ["\"pässword\"", "\"at ams\"", "\"ENC[!]\""]);
    assert_eq!(node.secrets, ["pässword", "at %{site}", "at ams"]);
    assert_eq!(node.get("nested"), r#"{"ams"=>["user:pässword@host", 1]}"#);
    assert!(node.get("cut").ends_with("decrypting cut in /data/s.eyaml: the value is not a PKCS7 envelope"));
    assert!(node.log.is_empty());

    let without_key = repository(None);
    let mut node = without_key.node(PuppetVersion::V8, "site: ams");
    let (first, second) = (node.get("line"), node.get("block"));
    assert!(first.starts_with("\"eyaml-placeholder-") && first != second, "{first}");
    assert!(node.get("nested").contains(first.trim_matches('"')));
    assert!(
        matches!(&node.log[..], [warning] if warning.contains("keys/private.pem does not exist")),
        "{:?}",
        node.log
    );

    let error = repository(Some(&other_key)).node(PuppetVersion::V8, "").get("line");
    assert!(error.ends_with("the value was not encrypted for this key"), "{error}");
}
