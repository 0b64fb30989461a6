//! Faults of one resource, or of one beside the account or folder that it needs.

use crate::found;

#[track_caller]
fn assert_finds(rule: &str, pairs: &[(&str, &str)]) {
    for (fault, near_miss) in pairs {
        assert_eq!((found(fault).as_str(), found(near_miss).as_str()), (rule, ""), "{fault}\n{near_miss}");
    }
}

#[test]
fn the_agent_rejects_some_values() {
    assert_finds(
        "invalid-value",
        &[
            (r#"Host[a] {"ip": "300.1.1.1"}"#, r#"Host[a] {"ip": "010.1.1.1"}"#),
            (r#"File[/a] {"ignore": 5}"#, r#"File[/a] {"ignore": [5]}"#),
            (r#"Package[a] {"allow_virtual": "x"}"#, r#"Package[a] {"allow_virtual": "x", "provider": "gem"}"#),
            (
                r#"Package[a] {"ensure": "purged", "provider": "gem"}"#,
                r#"Package[a] {"ensure": "purged", "provider": "own"}"#,
            ),
            (r#"Service[a] {"enable": "manual", "provider": "systemd"}"#, r#"Service[a] {"enable": "manual"}"#),
            (r#"Host[a] {"ip": "fe80:1"}"#, r#"Host[a] {"ip": "fe80::1%eth0"}"#),
            (r#"Host[a] {"host_aliases": "b c"}"#, r#"Host[a] {"host_aliases": ["b", "c"]}"#),
            ("Host[a b]", r#"Host[a b] {"name": "a-b.example.org."}"#),
            (r#"Cron[a] {"minute": "0,30"}"#, r#"Cron[a] {"minute": [0, "30", "*/5", "1-9/2"]}"#),
            (r#"Cron[a] {"hour": 24}"#, r#"Cron[a] {"hour": "*", "special": "daily"}"#),
            (r#"Cron[a] {"weekday": "Mon-Fri"}"#, r#"Cron[a] {"weekday": "Mon", "month": "july"}"#),
            (r#"Cron[a] {"hour": 1, "special": "daily"}"#, r#"Cron[a] {"hour": 1, "environment": "A = b"}"#),
            (r#"Mount[/a] {"options": "ro, sync"}"#, r#"Mount[/a] {"options": "ro,sync"}"#),
            (
                r#"Ssh_authorized_key[a] {"user": "a", "key": "AAAA a"}"#,
                r#"Ssh_authorized_key[a] {"user": "a", "type": "rsa"}"#,
            ),
            (r#"Augeas[a] {"incl": "/f"}"#, r#"Augeas[a] {"incl": "/f", "lens": "L"}"#),
            (r#"Schedule[a] {"weekday": "Funday"}"#, r#"Schedule[a] {"weekday": ["Tues", "wednesday", 0]}"#),
            (r#"Schedule[a] {"repeat": 2, "periodmatch": "number"}"#, r#"Schedule[a] {"repeat": "2"}"#),
            (r#"Package[a] {"install_options": 1}"#, r#"Package[a] {"install_options": ["-a", {"-b": "c"}]}"#),
            (
                r#"File[/a] {"source": "/b", "checksum": "md5", "checksum_value": "zz"}"#,
                r#"File[/a] {"source": "/b", "checksum": "md5", "checksum_value": "d41d8cd98f00b204e9800998ecf8427e"}"#,
            ),
            (
                r#"File_line[a] {"path": "/f", "line": "a", "match": "(a"}"#,
                r#"File_line[a] {"path": "/f", "line": "a", "match": "\\(a"}"#,
            ),
        ],
    );
}

#[test]
fn some_edits_are_made_on_every_run() {
    let augeas = |rest: &str| format!(r#"Augeas[a] {{"context": "/files/f", "changes": {rest}}}"#);
    assert_finds(
        "endless-edit",
        &[
            (
                r#"File_line[a] {"path": "/f", "line": "a\nb", "match": "^a"}"#,
                r#"File_line[a] {"path": "/f", "line": "a\nb", "match": "^a", "replace": false}"#,
            ),
            (&augeas(r#""set k[last() + 1] 1""#), &augeas(r#"["rm k", "set k[last()+1] 1"]"#)),
            (&augeas(r#""set 01/ipaddr a""#), &augeas(r#""set 1/ipaddr a""#)),
            (&augeas(r#""ins k after j""#), &augeas(r#""ins k after j", "onlyif": "match k size == 0""#)),
        ],
    );
}

#[test]
fn an_account_that_is_needed_must_stay() {
    let without = |rest: &str| format!("Group[g] {{\"ensure\": \"absent\"}}\n{rest}");
    assert_finds(
        "absent-account",
        &[
            (
                &without(r#"File[/a] {"content": "", "group": "g"}"#),
                &without(r#"File[/a] {"content": "", "owner": "g"}"#),
            ),
            (&without(r#"User[u] {"groups": ["a", "g"]}"#), &without(r#"User[u] {"ensure": "absent", "gid": "g"}"#)),
        ],
    );
}

#[test]
fn a_tidy_without_an_age_purges() {
    let tidy = |parameters: &str| format!("Exec[/bin/make] {{\"creates\": \"/d/e/f\"}}\nTidy[/d] {{{parameters}}}");
    assert_finds(
        "purged-folder",
        &[
            (&tidy(r#""recurse": true"#), &tidy(r#""recurse": true, "age": "1w""#)),
            (&tidy(r#""recurse": 2"#), &tidy(r#""recurse": 1"#)),
            (&tidy(r#""recurse": true, "matches": "f*""#), &tidy(r#""recurse": true, "matches": "*.log""#)),
        ],
    );
}

#[test]
fn a_source_needs_three_slashes_and_a_crontab_one_owner() {
    let source = |url: &str| format!("File[/a] {{\"source\": \"{url}\"}}");
    assert_finds("missing-source", &[(&source("puppet://modules/a/b"), &source("puppet://server/modules/a/b"))]);
    let table = |user: &str| format!("File[/var/spool/cron/crontabs/{user}] {{\"content\": \"\"}}\nCron[a]");
    assert_finds("edited-managed-file", &[(&table("root"), &table("other"))]);
}
