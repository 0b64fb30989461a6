use crate::catalog;
use bunraku_catalog::{Data, Provenance, Served, ServedFile, TypeSchema};
use bunraku_plan::{FailureKind, Plan, Unchecked};
use bunraku_world::Digest;

fn differences(old: &str, new: &str) -> String {
    let (old, new) = (catalog(old), catalog(new));
    Plan::new(&old, None).differences(0, &Plan::new(&new, None), 0).join(" ")
}

#[test]
fn spellings_that_the_agent_treats_alike_are_equal() {
    for (old, new) in [
        (r#"File[/a] {"mode": "644", "owner": "0"}"#, r#"File[a] {"path": "/a/", "mode": "0644", "owner": 0}"#),
        (
            r#"File[/a] {"content": "hi"}"#,
            r#"File[/a] {"ensure": "file", "content": {"__ptype": "Binary", "__pvalue": "aGk="}}"#,
        ),
        (r#"File[/a] {"ensure": "/b"}"#, r#"File[/a] {"target": "/b", "force": "false"}"#),
        (r#"File[/a] {"ensure": "directory", "mode": "0640"}"#, r#"File[/a] {"ensure": "directory", "mode": "750"}"#),
        (r#"File[/a] {"ensure": "absent", "mode": "0600"}"#, r#"File[/a] {"ensure": "absent", "tag": "x"}"#),
        (r#"Exec[ls] {"path": ["/a", "/b"], "returns": 0}"#, r#"Exec[list] {"command": "ls", "path": "/a:/b"}"#),
        (r#"Package[a] {"ensure": "installed"}"#, "Package[a]"),
        (r#"Service[a] {"ensure": true, "enable": "true"}"#, r#"Service[a] {"ensure": "running", "enable": true}"#),
        (
            r#"User[a] {"uid": "7", "groups": ["b", "a"]}"#,
            r#"User[a] {"uid": 7, "groups": ["a", "b"], "ensure": "present"}"#,
        ),
        (r#"File_line[a] {"path": "/a", "line": "x"}"#, r#"File_line[b] {"path": "/a", "line": "x"}"#),
        (
            r#"File[/a] {"content": "12"}"#,
            "Concat_file[/a]\nConcat_fragment[x] {\"target\": \"/a\", \"content\": \"12\"}",
        ),
    ] {
        assert_eq!(differences(old, new), "", "{old} against {new}");
    }
}

#[test]
fn near_misses_differ() {
    for (old, new, expected) in [
        (r#"File[/a] {"mode": "0644"}"#, r#"File[/a] {"mode": "0755"}"#, "mode"),
        (r#"File[/a] {"owner": "010"}"#, r#"File[/a] {"owner": 10}"#, "owner"),
        (r#"File[/a] {"ensure": "present", "content": "x"}"#, r#"File[/a] {"content": "x"}"#, "ensure"),
        (
            r#"File[/a] {"ensure": "directory", "recurse": true, "mode": "0644"}"#,
            r#"File[/a] {"ensure": "directory", "recurse": true, "mode": "0755"}"#,
            "mode",
        ),
        (
            r#"File[/a] {"ensure": "absent", "replace": false, "mode": "0600"}"#,
            r#"File[/a] {"ensure": "absent", "replace": false}"#,
            "mode",
        ),
        ("File[/a]", r#"File[/a] {"noop": true}"#, "noop"),
        (r#"Exec[a] {"path": ["/a", "/b"]}"#, r#"Exec[a] {"path": ["/b", "/a"]}"#, "path"),
        (r#"Exec[a] {"unless": [["a b"]]}"#, r#"Exec[a] {"unless": "a b"}"#, "unless"),
        ("Notify[a]", "Notify[b]", "message"),
        (r#"Widget[a] {"size": "1", "parts": ["x"]}"#, r#"Widget[a] {"size": 1, "parts": "x"}"#, "parts size"),
        ("Widget[a]", "Widget[b]", "name"),
    ] {
        assert_eq!(differences(old, new), expected, "{old} against {new}");
    }
}

#[test]
fn an_absent_concat_still_writes_through_a_declared_file() {
    let with = |content: &str, file: &str| {
        format!(
            "Concat_file[/a] {{\"ensure\": \"absent\"}}\nConcat_fragment[x] {{\"target\": \"/a\", \"content\": \"{content}\"}}\n{file}"
        )
    };
    assert_eq!(differences(&with("1", ""), &with("2", "")), "");
    assert_eq!(differences(&with("1", "File[/a]"), &with("2", "File[/a]")), "content");
}

#[test]
fn a_static_catalog_differs_by_its_checksums() {
    let with = |folder: &str, file: &str| {
        let mut catalog = catalog(r#"File[/a] {"source": "puppet:///d", "recurse": true}"#);
        let entries = format!(
            r#"{{"puppet:///d": [{{"relative_path": ".", "type": "directory", "checksum": {{"value": "{folder}"}}}},
                {{"relative_path": "x", "type": "file", "checksum": {{"value": "{file}"}}}}]}}"#
        );
        catalog.recursive_metadata.insert("/a", Data::from_json(entries.as_bytes()).unwrap());
        catalog
    };
    let (old, touched, edited) = (with("monday", "1"), with("tuesday", "1"), with("monday", "2"));
    assert_eq!(Plan::new(&old, None).differences(0, &Plan::new(&touched, None), 0), [""; 0]);
    assert_eq!(Plan::new(&old, None).differences(0, &Plan::new(&edited, None), 0), ["source"]);
}

#[test]
fn a_catalog_file_equals_its_compile() {
    let schema = TypeSchema { name: "widget".into(), namevars: vec!["label".into()], ..TypeSchema::default() };
    let provenance = Provenance { schemas: vec![schema.into()], ..Provenance::default() };
    let (compiled, read) = (catalog("Widget[a]"), catalog(r#"Widget[a] {"alias": "b"}"#));
    assert_eq!(Plan::new(&compiled, Some(&provenance)).differences(0, &Plan::new(&read, None), 0), [""; 0]);
}

fn file(content: &str) -> ServedFile {
    ServedFile { path: "".into(), digest: Digest::of(content.as_bytes()) }
}

fn serving(entries: Vec<(&str, Served)>) -> Provenance {
    let served = entries.into_iter().map(|(name, served)| (format!("puppet:///{name}").into(), served)).collect();
    Provenance { served, ..Provenance::default() }
}

fn differ(lines: &str, old: &Provenance, new: &Provenance) -> String {
    let catalog = catalog(lines);
    Plan::new(&catalog, Some(old)).differences(0, &Plan::new(&catalog, Some(new)), 0).join(" ")
}

#[test]
fn the_first_source_that_exists_decides() {
    let lines = r#"File[/a] {"source": ["puppet:///own", "puppet:///common"]}"#;
    let with = |own, common| serving(vec![("own", own), ("common", Served::File(file(common)))]);
    assert_eq!(differ(lines, &with(Served::Missing, "1"), &with(Served::Missing, "2")), "source");
    assert_eq!(differ(lines, &with(Served::Missing, "1"), &with(Served::File(file("1")), "2")), "");
    let fragment = "Concat_file[/a]\nConcat_fragment[x] {\"target\": \"/a\", \"source\": \"puppet:///common\"}";
    assert_eq!(differ(fragment, &with(Served::Missing, "1"), &with(Served::Missing, "2")), "content");
}

#[test]
fn a_folder_counts_as_far_as_it_is_copied() {
    let with = |content| serving(vec![("d", Served::Folder([("sub/x.bak".into(), file(content))].into()))]);
    for (parameters, expected) in [
        (r#""recurse": true"#, "source"),
        (r#""recurse": false"#, ""),
        (r#""recurse": "remote", "ignore": "*.[a-c]?k""#, ""),
        (r#""recurse": true, "recurselimit": 1"#, ""),
    ] {
        let lines = format!(r#"File[/a] {{"source": "puppet:///d", {parameters}}}"#);
        assert_eq!(differ(&lines, &with("1"), &with("2")), expected, "{parameters}");
    }
}

#[test]
fn a_source_is_missing_only_when_all_are_known_to_be() {
    let catalog = catalog(
        r#"File[/a] {"source": "puppet:///gone"}
        File[/b] {"source": ["puppet:///gone", "puppet:///other-mount"]}"#,
    );
    let provenance = serving(vec![("gone", Served::Missing)]);
    let plan = Plan::new(&catalog, Some(&provenance));
    let failures: Vec<_> =
        plan.failures().iter().map(|failure| (failure.resource, &failure.kind, failure.stops_run())).collect();
    assert_eq!(failures, [(0, &FailureKind::MissingSource, false)]);
    assert!(plan.unchecked().contains(&Unchecked::Sources(vec![1])));
}
