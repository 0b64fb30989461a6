use bunraku_catalog::Catalog;
use bunraku_puppet::Secrets;

const CATALOG: &str = r#"{
  "name": "web", "version": 1, "classes": ["a", "b"],
  "resources": [
    {"type": "Class", "title": "A"},
    {"type": "File", "title": "/x", "tags": ["file", "a"], "file": "/old/site.pp", "line": 3, "exported": false,
     "parameters": {"mode": 1, "owner": {"a": 0.0, "b": 2}}},
    {"type": "User", "title": "u", "sensitive_parameters": ["password"],
     "parameters": {"password": "hunter2", "keys": [{"__ptype": "Sensitive", "__pvalue": "swordfish"}]}}
  ],
  "edges": [{"source": "Class[A]", "target": "File[/x]"}]
}"#;

fn difference(puppet: Result<&Catalog, &str>, ours: Result<&Catalog, &str>) -> Option<String> {
    bunraku_puppet::difference(puppet, ours, &Secrets::new(["unwrapped"]))
}

fn read(json: &str) -> Catalog {
    Catalog::read(json.as_bytes()).unwrap()
}

fn after_edit(from: &str, to: &str) -> Option<String> {
    assert!(CATALOG.contains(from), "{from}");
    difference(Ok(&read(CATALOG)), Ok(&read(&CATALOG.replace(from, to))))
}

#[test]
fn what_is_not_part_of_the_outcome_is_ignored() {
    for (from, to) in [
        (r#""version": 1"#, r#""version": 2"#),
        (r#"["a", "b"]"#, r#"["b", "a"]"#),
        (r#"["file", "a"]"#, r#"["a", "file"]"#),
        ("/old/", "/new/"),
        (r#""mode": 1, "owner": {"a": 0.0, "b": 2}"#, r#""owner": {"a": 0.0, "b": 2}, "mode": 1"#),
    ] {
        assert_eq!(after_edit(from, to), None);
    }
}

#[test]
fn everything_else_is_named() {
    for (from, to, expected) in [
        (r#""u""#, r#""v""#, "resources: only Puppet has User[u]"),
        (r#""mode": 1"#, r#""mode": "1""#, r#"File[/x] parameter mode: Puppet has 1, bunraku has "1""#),
        (r#""mode": 1"#, r#""mode": 1.0"#, "File[/x] parameter mode: Puppet has 1, bunraku has 1.0"),
        (r#""mode": 1"#, r#""mode": 1, "x": null"#, "File[/x] parameter x: Puppet has nothing, bunraku has null"),
        (r#""a": 0.0, "b": 2"#, r#""b": 2, "a": 0.0"#, "File[/x] parameter owner: "),
        ("0.0", "-0.0", "File[/x] parameter owner: "),
        (r#"["file", "a"]"#, r#"["file"]"#, "File[/x] tags: "),
        ("false", "true", "File[/x] exported: "),
        (r#""line": 3"#, r#""line": 4"#, "File[/x] position: Puppet has site.pp:3, bunraku has site.pp:4"),
        (r#"["password"]"#, "[]", "User[u] sensitive parameters: "),
        (r#""target": "File[/x]""#, r#""target": "User[u]""#, "edges: only Puppet has Class[A] contains File[/x]"),
        (r#"["a", "b"]"#, r#"["a", "b", "c", "d"]"#, "classes: only bunraku has c and 1 more"),
    ] {
        let found = after_edit(from, to).expect(expected);
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn the_order_of_resources_counts() {
    let mut swapped = read(CATALOG);
    swapped.resources.swap(1, 2);
    let expected = "order: Puppet has File[/x], bunraku has User[u]";
    assert_eq!(difference(Ok(&read(CATALOG)), Ok(&swapped)).as_deref(), Some(expected));
}

#[test]
fn sensitive_values_are_not_shown() {
    assert_eq!(
        after_edit("0.0", r#""was unwrapped""#).unwrap(),
        "File[/x] parameter owner: the sensitive values differ"
    );
    assert_eq!(difference(Err("bad unwrapped"), Ok(&read(CATALOG))).unwrap(), "only Puppet fails: bad [redacted]");
    assert_eq!(after_edit("hunter2", "x").unwrap(), "User[u] parameter password: the sensitive values differ");
    assert_eq!(after_edit("swordfish", "x").unwrap(), "User[u] parameter keys: the sensitive values differ");
}

#[test]
fn failures_are_equal_when_they_name_the_same_place() {
    let puppet = "Duplicate (file: /code/a.pp, line: 3); again (file: /code/b.pp, line: 12, column: 1) on node web";
    let agrees = |ours| difference(Err(puppet), Err(ours)).is_none();
    assert!(agrees("twice (file: modules/b.pp, line: 12)") && agrees("a.pp:3:1: twice"));
    assert!(!agrees("(file: a.pp, line: 31)") && !agrees("(file: a.pp, line: 12)") && !agrees("twice"));
    assert_eq!(difference(Err("Syntax error at end of input (file: /code/a.pp)"), Err("anything")), None);
    assert_eq!(difference(Err("no"), Ok(&read(CATALOG))).unwrap(), "only Puppet fails: no");
    assert_eq!(difference(Ok(&read(CATALOG)), Err("no")).unwrap(), "only bunraku fails: no");
}
