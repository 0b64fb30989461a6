use crate::{catalog, found, names};
use bunraku_catalog::{Provenance, Served, ServedFile};
use bunraku_check::{Settings, Side, check};
use bunraku_plan::Plan;
use bunraku_world::Digest;

/// An editor, its file, content that it would change, and content that it leaves alone.
const EDITORS: [(&str, &str, &str, &str); 31] = [
    (r#"Ini_setting[a] {"path": "/f", "setting": "k", "value": "v "}"#, "/f", "k = v \n", "  k = v\n"),
    (
        r#"Ini_setting[a] {"path": "/f", "section": "s", "setting": "k", "value": "v"}"#,
        "/f",
        "[s]\r\nk=v\r\n",
        "[s] \r\nk=v\n",
    ),
    (
        r#"Ini_subsetting[a] {"path": "/f", "setting": "k", "subsetting": "-X", "value": "1"}"#,
        "/f",
        "k=-X2",
        "k=-X1\r\n",
    ),
    (r#"Nova_config[s/k] {"value": true}"#, "/etc/nova/nova.conf", "[s]\nk=true", "[s]\nk=True"),
    (r#"Augeas[a] {"incl": "/f", "lens": "Shellvars.lns", "changes": "set A 1"}"#, "/f", "A=\"1\"", "A=1"),
    (r#"Ini_setting[a] {"path": "/f", "setting": "k", "value": 2}"#, "/f", "k=2\nk=1", "k=1\nk=2"),
    (r#"Ini_setting[a] {"path": "/f", "setting": "k"}"#, "/f", "j=1", "k=1"),
    (
        r#"Ini_setting[a] {"path": "/f", "section": "s", "setting": "k", "value": 2, "section_prefix": "<", "section_suffix": ">"}"#,
        "/f",
        "[s]\nk=2",
        "<s>\nk=2",
    ),
    (r#"Augeas[a] {"context": "/files/f", "changes": "rm *[.='9']"}"#, "/f", "k=9", "k=2"),
    (r#"Host[db] {"host_aliases": "a"}"#, "/etc/hosts", "192.0.2.1 db a b", "192.0.2.1 db a # b"),
    (r#"Host[db] {"comment": "main one"}"#, "/etc/hosts", "192.0.2.1 db", "192.0.2.1 db #main one"),
    (r#"File_line[a] {"path": "/f", "line": "a=1"}"#, "/f", "a=10\n", "b\r\na=1\r\n"),
    (r#"File_line[a] {"path": "/f", "line": "a=1", "match": "^a=", "replace": false}"#, "/f", "b=2\n", "a=2\n"),
    (r#"File_line[a] {"path": "/f", "line": "a=1", "match": "^a=", "append_on_no_match": false}"#, "/f", "a=2\n", ""),
    (r#"File_line[a] {"path": "/f", "ensure": "absent", "match": "^a", "match_for_absence": true}"#, "/f", "a=2", "b"),
    (
        r#"Ini_setting[a] {"path": "/d//f", "section": "s", "setting": "k", "value": 1}"#,
        "/d/f",
        "k=1\n[s]\nkey=1",
        "[s]\nk = 1",
    ),
    (r#"Ini_setting[a] {"path": "/f", "setting": "k", "ensure": "absent"}"#, "/f", "k=1", "# k=1\n[s]\nk=1"),
    (r#"Augeas[a] {"context": "/files/d/f", "changes": ["set Port 22"]}"#, "/d/f", "Port 2222", "Port 22"),
    (
        r#"Augeas[a] {"changes": "set /files/d/f/s/k 'a b'\nrm /files/d/f/s/x"}"#,
        "/d/f",
        "[s]\nk=a b\nx=1",
        "[s]\nk=\"a b\"",
    ),
    (r#"Host[db] {"ip": "192.0.2.1", "host_aliases": ["db1"]}"#, "/etc/hosts", "192.0.2.1 db", "192.0.2.1\tdb db1"),
    (r#"Mailalias[root] {"recipient": ["a", "b"]}"#, "/etc/aliases", "root: a", "root: a, b"),
    (
        r#"Mount[/srv] {"device": "/dev/a", "fstype": "xfs"}"#,
        "/etc/fstab",
        "/dev/b /srv xfs",
        "/dev/a /srv xfs defaults",
    ),
    (r#"Sshkey[git] {"key": "AAAA"}"#, "/etc/ssh/ssh_known_hosts", "git ssh-rsa BBBB", "git,git2 ssh-rsa AAAA"),
    (r#"Ssh_authorized_key[k] {"user": "root", "key": "AAAA"}"#, "/root/.ssh/authorized_keys", "", "ssh-rsa AAAA k"),
    (
        r#"Sshd_config[PermitRootLogin] {"value": "no"}"#,
        "/etc/ssh/sshd_config",
        "#PermitRootLogin no",
        "PermitRootLogin no",
    ),
    (r#"Sysctl[vm.swappiness] {"value": "1"}"#, "/etc/sysctl.conf", "vm.swappiness = 10", "vm.swappiness=1"),
    (r#"Shellvar[a] {"variable": "A", "value": "b c", "target": "/f"}"#, "/f", "A=b", "export A=\"b c\""),
    (r#"Postfix_main[relayhost] {"value": "mx"}"#, "/etc/postfix/main.cf", "relayhost =", "relayhost = mx"),
    (r#"Nova_config[DEFAULT/debug] {"value": true}"#, "/etc/nova/nova.conf", "[DEFAULT]", "[DEFAULT]\ndebug=True"),
    (r#"Nova_config[a/b] {"value": "<SERVICE DEFAULT>"}"#, "/etc/nova/nova.conf", "[a]\nb=1", "[a]"),
    (
        r#"Puppet_auth[a] {"path": "/a", "allow": ["b", "c"], "authenticated": "yes"}"#,
        "/etc/puppetlabs/puppet/auth.conf",
        "path /a\nauth yes\nallow c, b",
        "path /a\nauth yes\nallow b\nallow c",
    ),
];

#[test]
fn an_editor_fights_the_owner_unless_the_content_has_its_edit() {
    for (editor, file, changed, kept) in EDITORS {
        let owned = |content: &str| format!("File[owner] {{\"path\": {file:?}, \"content\": {content:?}}}\n{editor}");
        assert_eq!(found(&owned(changed)), "edited-managed-file", "{editor}");
        assert_eq!(found(&owned(kept)), "", "{editor}");
    }
}

#[test]
fn only_some_files_own_their_content() {
    let editor = r#"Ini_setting[a] {"path": "/d/f", "setting": "k", "value": "1"}"#;
    for (owner, expected) in [
        (r#"File[/d/f] {"source": "/elsewhere"}"#, "edited-managed-file"),
        (r#"File[/d/f] {"ensure": "absent"}"#, "edited-managed-file"),
        ("Concat_file[/d/f]", "edited-managed-file"),
        ("File[/d/f]\nConcat_file[/d/f]", "edited-managed-file"),
        ("Concat_file[/d/f]\nConcat_fragment[k] {\"target\": \"/d/f\", \"content\": \"k=1\"}", ""),
        (r#"Concat_file[/d/f] {"replace": false}"#, ""),
        (r#"File[/d/f] {"content": "", "replace": "no"}"#, ""),
        (r#"File[/d/f] {"content": "", "noop": true}"#, ""),
        (r#"File[/d/f] {"ensure": "link", "target": "/g"}"#, ""),
        (r#"File[/d] {"ensure": "directory", "source": "/elsewhere"}"#, ""),
        (r#"File[/d] {"ensure": "absent", "force": true}"#, "purged-folder"),
        (r#"File[/d] {"ensure": "directory", "recurse": true}"#, ""),
    ] {
        assert_eq!(found(&format!("{owner}\n{editor}")), expected, "{owner}");
    }
}

#[test]
fn served_content_is_read() {
    let root = tempfile::tempdir().unwrap();
    let file = ServedFile { path: "served".into(), digest: Digest::of(b"") };
    let folder = Served::Folder([("f".into(), file.clone())].into());
    let served = [("puppet:///f".into(), Served::File(file)), ("puppet:///d".into(), folder)].into();
    let provenance = Provenance { served, ..Provenance::default() };
    for owner in [
        r#"File[/d/f] {"source": "puppet:///f"}"#,
        r#"File[/d] {"source": "puppet:///d", "recurse": true, "purge": true}"#,
    ] {
        let catalog = catalog(&format!("{owner}\nFile_line[a] {{\"path\": \"/d/f\", \"line\": \"a\"}}"));
        let plan = Plan::new(&catalog, Some(&provenance));
        for (content, expected) in [("a\n", ""), ("b\n", "edited-managed-file")] {
            std::fs::write(root.path().join("served"), content).unwrap();
            assert_eq!(
                names(check(Side { plan: &plan, root: Some(root.path()) }, &Settings::default())),
                expected,
                "{owner}"
            );
        }
    }
}

#[test]
fn two_editors_conflict_only_when_they_never_settle() {
    let line = |title: &str, rest: &str| format!("File_line[{title}] {{\"path\": \"/f\", {rest}}}");
    let ini = |title: &str, rest: &str| {
        format!(
            "Ini_setting[{title}] {{\"path\": \"/etc/nova/nova.conf\", \"section\": \"s\", \"setting\": \"k\", {rest}}}"
        )
    };
    let augeas = |title: &str, change: &str| {
        format!("Augeas[{title}] {{\"lens\": \"L\", \"incl\": \"/f\", \"changes\": \"{change}\"}}")
    };
    let replacing = line("a", r#""line": "x=1", "match": "^x=""#);
    for (one, other, conflicts) in [
        (replacing.clone(), line("b", r#""line": "x=2", "match": "^x""#), true),
        (replacing.clone(), line("b", r#""line": "x=1", "match": "^x""#), false),
        (replacing.clone(), line("b", r#""line": "x=2""#), false),
        (replacing.clone(), line("b", r#""line": "x=2", "match": "^x", "replace": false"#), false),
        (replacing, line("b", r#""line": "x=1", "ensure": "absent""#), true),
        (ini("a", r#""value": 1"#), ini("b", r#""value": "1""#), false),
        (ini("a", r#""value": 1"#), ini("b", r#""ensure": "absent""#), true),
        (ini("a", r#""value": 1"#), r#"Nova_config[s/k] {"value": 2}"#.into(), true),
        (augeas("a", "set k 1"), augeas("b", "set /files/f/k 2"), true),
        (augeas("a", "set k[.=1] 1"), augeas("b", "set k[.=2] 2"), false),
        (
            r#"Openldap_global_conf[threads] {"value": "1"}"#.into(),
            r#"Openldap_global_conf[b] {"value": {"Threads": "2"}}"#.into(),
            true,
        ),
    ] {
        assert_eq!(
            found(&format!("{one}\n{other}")),
            if conflicts { "conflicting-edits" } else { "" },
            "{one} {other}"
        );
    }
}

#[test]
fn a_purge_removes_what_others_create() {
    let folder = r#"File[/d] {"ensure": "directory", "recurse": true, "purge": true}"#;
    for (creator, expected) in [
        (r#"Exec[/bin/make] {"creates": "/d/sub/f"}"#, "purged-folder"),
        (r#"Exec[/bin/make] {"creates": ["/d/f", "/stamp"]}"#, ""),
        (r#"Augeas[a] {"context": "/files/d/f", "changes": ["set a 1", "set b 2"]}"#, "purged-folder"),
        ("File[/d/f]\nAugeas[a] {\"context\": \"/files/d/f\", \"changes\": \"set a 1\"}", ""),
        (r#"Archive[/d/a.tgz] {"creates": "/opt/a"}"#, ""),
        ("Vcsrepo[/d/repo]", "purged-folder"),
        (r#"Ini_setting[a] {"path": "/d/f", "setting": "k", "ensure": "absent"}"#, ""),
    ] {
        assert_eq!(found(&format!("{folder}\n{creator}")), expected, "{creator}");
    }
}

#[test]
fn some_files_fail_only_when_applied() {
    for (parameters, expected) in [
        (r#""ensure": "link""#, "invalid-value"),
        (r#""ensure": "link", "target": "/b""#, ""),
        (r#""mode": "u+X,g=rX""#, "invalid-value"),
        (r#""mode": "u=rw+X""#, ""),
    ] {
        assert_eq!(found(&format!("File[/a] {{{parameters}}}")), expected, "{parameters}");
    }
}

#[test]
fn a_file_beside_a_concat_must_agree_with_it() {
    for (concat, file, expected) in [
        ("present", r#""ensure": "absent""#, "concat-and-file"),
        ("absent", r#""ensure": "file""#, "concat-and-file"),
        ("present", r#""source": "/f""#, "concat-and-file"),
        ("absent", r#""ensure": "absent""#, ""),
    ] {
        assert_eq!(
            found(&format!("Concat_file[/a] {{\"ensure\": \"{concat}\"}}\nFile[/a] {{{file}}}")),
            expected,
            "{file}"
        );
    }
}

#[test]
fn an_edit_follows_declared_links() {
    for (link, edited, expected) in [
        (r#"File[/d/l] {"ensure": "link", "target": "/d/a"}"#, "/d/l", "edited-managed-file"),
        (r#"File[/e/l] {"ensure": "link", "target": "../d/a"}"#, "/e/l", "edited-managed-file"),
        (r#"File[/l] {"ensure": "/d"}"#, "/l/a", "edited-managed-file"),
        (r#"File[/d] {"ensure": "link", "target": "/e"}"#, "/d/a", "edited-managed-file"),
        (r#"File[/d/l] {"ensure": "link", "target": "/d/b"}"#, "/d/l", ""),
        (r#"File[/d/l] {"ensure": "absent", "target": "/d/a"}"#, "/d/b", ""),
        (r#"File[/l] {"ensure": "link", "target": "m/n"}"#, "/l", ""),
    ] {
        let lines = |content: &str| {
            format!(
                "File[/d/a] {{\"content\": {content:?}}}\n{link}\nFile_line[b] {{\"path\": {edited:?}, \"line\": \"b\"}}"
            )
        };
        assert_eq!(found(&lines("a")), expected, "{link}");
        assert_eq!(found(&lines("b")), "", "{link}");
    }
}

#[test]
fn an_ini_key_ends_at_the_separator() {
    for (line, rest, expected) in [
        ("k v = 2", r#""setting": "k", "ensure": "absent""#, ""),
        ("k v = 2", r#""setting": "k v", "ensure": "absent""#, "edited-managed-file"),
        ("k 2", r#""setting": "k", "value": "2", "key_val_separator": " ""#, ""),
        ("k: 2", r#""setting": "k", "value": "2", "key_val_separator": ": ""#, ""),
        ("k: 2", r#""setting": "k", "value": "2""#, "edited-managed-file"),
    ] {
        let editor = format!("Ini_setting[a] {{\"path\": \"/f\", \"section\": \"s\", {rest}}}");
        assert_eq!(found(&format!("File[/f] {{\"content\": \"[s]\\n{line}\"}}\n{editor}")), expected, "{rest}");
    }
}

#[test]
fn an_absent_file_undoes_the_exec_that_creates_it() {
    for (ensure, guards, expected) in [
        ("absent", r#""creates": "/f""#, "purged-folder"),
        ("file", r#""creates": "/f""#, ""),
        ("absent", r#""creates": ["/f", "/stamp"]"#, ""),
        ("absent", r#""creates": "/f", "unless": "/bin/installed""#, ""),
    ] {
        let lines = format!("File[/f] {{\"ensure\": \"{ensure}\"}}\nExec[/bin/make] {{{guards}}}");
        assert_eq!(found(&lines), expected, "{lines}");
    }
}

#[test]
fn a_file_needs_a_folder_above_it() {
    for (above, below, expected) in [
        (r#""ensure": "absent", "force": true"#, r#""content": "a""#, "blocked-path"),
        (r#""content": "a""#, r#""ensure": "directory""#, "blocked-path"),
        (r#""ensure": "absent""#, r#""content": "a""#, "unremoved-folder"),
        (r#""ensure": "present""#, r#""content": "a""#, ""),
        (r#""content": "a""#, r#""ensure": "absent""#, ""),
        (r#""ensure": "absent", "force": true"#, r#""mode": "0644""#, ""),
    ] {
        assert_eq!(found(&format!("File[/d] {{{above}}}\nFile[/d/f] {{{below}}}")), expected, "{above} {below}");
    }
}

#[test]
fn an_augeas_guard_can_hold_the_edit_back() {
    for (onlyif, expected) in [
        ("match port size == 0", ""),
        ("get port != 80", ""),
        ("get port == 81", ""),
        ("match other size == 0", "edited-managed-file"),
        ("get port != 8080", "edited-managed-file"),
        ("get port == 80", "edited-managed-file"),
    ] {
        let editor =
            format!(r#"Augeas[a] {{"lens": "L", "incl": "/f", "changes": "set port 8080", "onlyif": "{onlyif}"}}"#);
        assert_eq!(found(&format!("File[/f] {{\"content\": \"port=80\"}}\n{editor}")), expected, "{onlyif}");
    }
}

#[test]
fn a_purge_of_a_type_edits_its_default_file() {
    let purge = |type_name: &str| format!("Resources[{type_name}] {{\"purge\": true}}");
    for (purger, file, entry, declared) in [
        (purge("host"), "/etc/hosts", "192.0.2.1 db db1", "Host[db]"),
        (purge("mailalias"), "/etc/aliases", "root: a", r#"Mailalias[root] {"recipient": "a"}"#),
        (purge("mount"), "/etc/fstab", "/dev/a /srv xfs", "Mount[/srv]"),
        (purge("sshkey"), "/etc/ssh/ssh_known_hosts", "git,g ssh-rsa AAAA", "Sshkey[git]"),
        (purge("sysctl"), "/etc/sysctl.conf", "a.b = 1", r#"Sysctl[a.b] {"value": "1"}"#),
        (purge("nova_config"), "/etc/nova/nova.conf", "[s]\nk=1", r#"Nova_config[s/k] {"value": "1"}"#),
        (
            r#"User[u] {"home": "/u", "purge_ssh_keys": true}"#.into(),
            "/u/.ssh/authorized_keys",
            "ssh-rsa AAAAB my key",
            r#"Ssh_authorized_key[my key] {"user": "u"}"#,
        ),
    ] {
        let owned = |content: &str| format!("File[{file}] {{\"content\": {content:?}}}\n{purger}");
        assert_eq!(found(&owned(entry)), "edited-managed-file", "{purger}");
        assert_eq!(found(&format!("{}\n{declared}", owned(entry))), "", "{purger}");
        assert_eq!(found(&owned("# empty\n\n")) + &found(&owned(entry).replace("true", "false")), "", "{purger}");
    }
    assert_eq!(found(&purge("exec")), "invalid-value");
}

#[test]
fn a_fragment_needs_a_concat_file() {
    for (file, fragment, expected) in [
        ("File[/f]", r#""target": "/f""#, "orphan-fragment"),
        ("Concat_file[/f]", r#""target": "//f""#, "orphan-fragment"),
        ("Concat_file[/f]", r#""tag": "t""#, "orphan-fragment"),
        ("Concat_file[/f]", r#""order": 1"#, "invalid-value"),
        (r#"Concat_file[/f] {"tag": "t"}"#, r#""target": "/g", "tag": "t""#, ""),
        (r#"Concat_file[/f] {"ensure": "absent"}"#, r#""target": "/f""#, ""),
    ] {
        let lines = format!("{file}\nConcat_fragment[a] {{\"content\": \"a\", {fragment}}}");
        assert_eq!(found(&lines), expected, "{lines}");
    }
}

#[test]
fn an_editor_that_waits_for_a_refresh_fights_only_an_owner_that_sends_one() {
    for (relationship, expected) in [("require", ""), ("subscribe", "edited-managed-file")] {
        let editor =
            format!(r#""path": "/f", "setting": "k", "value": 2, "refreshonly": true, "{relationship}": "File[/f]""#);
        assert_eq!(found(&format!("File[/f] {{\"content\": \"k=1\"}}\nIni_setting[a] {{{editor}}}")), expected);
    }
}

#[test]
fn an_ini_editor_must_be_able_to_read_its_edit_back() {
    for (type_name, rest, expected) in [
        ("Ini_setting", r#""setting": "k", "value": "a\nb""#, "endless-edit"),
        ("Ini_setting", r#""setting": "k", "value": "a\nb", "ensure": "absent""#, ""),
        ("Ini_setting", r#""setting": "k", "value": "a b \n""#, ""),
        ("Ini_setting", r#""setting": "a=b", "value": "v""#, "endless-edit"),
        ("Ini_setting", r#""setting": ";k", "value": "v""#, "endless-edit"),
        ("Ini_setting", r#""setting": "a b", "value": "v", "key_val_separator": " ""#, "endless-edit"),
        ("Ini_setting", r#""setting": "a b", "value": "v""#, ""),
        ("Ini_subsetting", r#""setting": "k", "subsetting": "-X", "value": "1 ""#, "endless-edit"),
        ("Ini_subsetting", r#""setting": "k", "subsetting": "-X", "value": "1 2""#, "endless-edit"),
        ("Ini_subsetting", r#""setting": "k", "subsetting": "-X", "value": "1 2", "subsetting_separator": ",""#, ""),
    ] {
        assert_eq!(found(&format!(r#"{type_name}[a] {{"path": "/f", {rest}}}"#)), expected, "{rest}");
    }
}

#[test]
fn a_line_with_a_trailing_space_is_another_value_to_an_ini_setting() {
    let setting = r#"Ini_setting[a] {"path": "/f", "setting": "k", "value": "v"}"#;
    let with =
        |line| found(&format!("{setting}\nFile_line[b] {{\"path\": \"/f\", \"line\": \"{line}\", \"match\": \"^k\"}}"));
    assert_eq!([with("k = v "), with("k = v")], ["conflicting-edits", ""]);
}
