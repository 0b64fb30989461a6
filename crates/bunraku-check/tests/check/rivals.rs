//! Editors of different types in one file.

use crate::found;

#[test]
fn a_file_line_conflicts_with_a_setting_that_it_replaces() {
    let ini = |section: &str, value: u8| {
        format!(
            "Ini_setting[{section}] {{\"path\": \"/f\", \"section\": \"{section}\", \"setting\": \"k\", \"value\": {value}}}\n"
        )
    };
    let sysctl = r#"Sysctl[k] {"target": "/f", "value": "2"}"#;
    for (line, setting, expected) in [
        (r#""k = 1", "match": "^k""#, ini("s", 2), "conflicting-edits"),
        (r#""k=1", "match": "^k=""#, sysctl.into(), "conflicting-edits"),
        (r#""k=2", "match": "^k""#, ini("s", 2), ""),
        (r#""key = 1", "match": "^key""#, ini("s", 2), ""),
        (r#""k = 1", "match": "^k", "replace": false"#, ini("s", 2), ""),
        (r#""k = 1", "match": "^k""#, ini("s", 2) + &ini("t", 1), ""),
    ] {
        let lines = format!("File_line[a] {{\"path\": \"/f\", \"line\": {line}}}\n{setting}");
        assert_eq!(found(&lines), expected, "{lines}");
    }
}

fn assert_conflicts(cases: &[(&str, &str, bool)]) {
    for (one, other, conflicts) in cases {
        for lines in [format!("{one}\n{other}"), format!("{other}\n{one}")] {
            assert_eq!(found(&lines), if *conflicts { "conflicting-edits" } else { "" }, "{lines}");
        }
    }
}

const INI: &str = r#"Ini_setting[b] {"path": "/f", "section": "s", "setting": "k", "value": "2"}"#;
const AUGEAS: &str = r#"Augeas[b] {"context": "/files/f", "changes": "set k 2"}"#;

#[test]
fn a_file_line_conflicts_with_whatever_changes_or_removes_its_line() {
    let (replacing, adding) = (
        r#"File_line[a] {"path": "/f", "line": "k=1", "match": "^k="}"#,
        r#"File_line[a] {"path": "/f", "line": "k=1"}"#,
    );
    let host_line = r#"File_line[a] {"path": "/etc/hosts", "line": "192.0.2.1 db db1"}"#;
    assert_conflicts(&[
        (replacing, AUGEAS, true),
        (replacing, r#"Augeas[b] {"lens": "L", "incl": "/f", "changes": "set k 2", "onlyif": "get k != 2"}"#, true),
        (
            replacing,
            r#"Augeas[b] {"lens": "L", "incl": "/f", "changes": "set k 2", "onlyif": "match k size == 0"}"#,
            false,
        ),
        (replacing, r#"Augeas[b] {"lens": "L", "incl": "/f", "changes": "set k 1"}"#, false),
        (replacing, r#"Augeas[b] {"lens": "L", "incl": "/f", "changes": "set K 2"}"#, false),
        (replacing, r#"Augeas[b] {"context": "/files/ff", "changes": "set k 2"}"#, false),
        (adding, r#"Augeas[b] {"lens": "L", "incl": "/f", "changes": "rm k"}"#, true),
        (adding, r#"Ini_setting[b] {"path": "/f", "setting": "k", "ensure": "absent"}"#, true),
        (adding, r#"Shellvar[k] {"target": "/f", "ensure": "absent"}"#, true),
        (adding, r#"Shellvar[key] {"target": "/f", "ensure": "absent"}"#, false),
        (adding, INI, true),
        (r#"File_line[a] {"path": "/f", "line": "k=1", "after": "^\\[t\\]"}"#, INI, false),
        (
            r#"File_line[a] {"path": "/f", "line": "k=1", "match": "^k", "append_on_no_match": false}"#,
            r#"Shellvar[k] {"target": "/f", "ensure": "absent"}"#,
            false,
        ),
        (host_line, r#"Host[db] {"ensure": "absent"}"#, true),
        (host_line, r#"Host[db] {"ip": "192.0.2.2"}"#, true),
        (host_line, r#"Host[db] {"ip": "192.0.2.1"}"#, false),
        (host_line, r#"Host[db1] {"ensure": "absent"}"#, false),
        (host_line, r#"Resources[host] {"purge": true}"#, true),
    ]);
}

#[test]
fn an_absent_file_line_conflicts_with_the_setting_that_it_removes() {
    let by_match = r#"File_line[a] {"path": "/f", "ensure": "absent", "match": "^k", "match_for_absence": true}"#;
    assert_conflicts(&[
        (by_match, INI, true),
        (by_match, AUGEAS, true),
        (by_match, r#"Shellvar[k] {"target": "/f", "ensure": "absent"}"#, false),
        (r#"File_line[a] {"path": "/f", "ensure": "absent", "line": "k = 2"}"#, INI, true),
        (r#"File_line[a] {"path": "/f", "ensure": "absent", "line": "k = 1"}"#, INI, false),
    ]);
}

#[test]
fn two_types_conflict_over_one_key() {
    let part = |value| {
        format!(r#"Ini_subsetting[a] {{"path": "/f", "section": "s", "setting": "k", "subsetting": "{value}"}}"#)
    };
    let sshd = r#"Augeas[b] {"context": "/files/etc/ssh/sshd_config", "changes": "set X11Forwarding no"}"#;
    let purge = r#"Resources[nova_config] {"purge": true}"#;
    assert_conflicts(&[
        (r#"Augeas[a] {"context": "/files/f/s", "changes": "set k 1"}"#, INI, true),
        (r#"Augeas[a] {"lens": "L", "incl": "/f", "changes": "rm s/k"}"#, INI, true),
        (r#"Augeas[a] {"lens": "L", "incl": "/f", "changes": "set t/k 1"}"#, INI, false),
        (
            r#"Augeas[a] {"lens": "L", "incl": "/f", "changes": "set k '\"2\"'"}"#,
            r#"Shellvar[k] {"target": "/f", "value": 2}"#,
            false,
        ),
        (r#"Sshd_config[x11forwarding] {"value": "yes"}"#, sshd, true),
        (r#"Augeas[a] {"context": "/files/f", "changes": "rm s"}"#, INI, true),
        (r#"Augeas[a] {"context": "/files/f", "changes": ["rm s", "set s/k 2"]}"#, INI, false),
        (&part("-X\", \"value\": \"1"), &part("-X\", \"value\": \"2").replace("[a]", "[b]"), true),
        (&part("3"), INI, true),
        (&part("2"), INI, false),
        (purge, &INI.replace("/f", "/etc/nova/nova.conf"), true),
        (purge, r#"Nova_config[s/k] {"value": 1}"#, false),
    ]);
}

#[test]
fn a_line_is_added_to_the_last_section() {
    let seeded = |content: &str| {
        format!(
            "File[/f] {{\"replace\": false, \"content\": {content:?}}}\nFile_line[a] {{\"path\": \"/f\", \"line\": \"k=1\"}}"
        )
    };
    assert_conflicts(&[
        (&seeded("[t]\n[s]\n"), INI, true),
        (&seeded("[t]\n"), INI, true),
        (&seeded("[s]\n[t]\n"), INI, false),
    ]);
}
