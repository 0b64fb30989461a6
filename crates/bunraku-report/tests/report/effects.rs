//! What the summary says will happen.

use crate::support::*;
use bunraku_report::State;
use serde_json::{Value, json};

fn configured(file: Value) -> Value {
    json!({
        "Class[Config]": {"notify": "Service[app]"}, "File[/app.conf]": file,
        "Service[app]": {"ensure": "running"}, "Exec[/bin/announce]": {"refreshonly": true, "subscribe": "Service[app]"},
        "Service[bystander]": {"ensure": "running", "require": "Class[Config]"}
    })
}

#[test]
fn a_restart_comes_with_its_chain() {
    let with = |content| configured(json!({"@in": "Class[Config]", "content": content}));
    assert_eq!(
        summary(&diff(with("port = 80\n"), with("port = 81\n"))),
        [
            "restarts Service[app] ← Class[Config] ← File[/app.conf]",
            "runs Exec[/bin/announce] ← Service[app] ← Class[Config] ← File[/app.conf]",
            "changed File[/app.conf]",
            "~ port = [-80-]{+81+}",
        ]
    );
}

#[test]
fn a_change_that_another_attribute_implies_restarts_too() {
    for (old, new) in [
        (json!({"ensure": "/a"}), json!({"ensure": "/b"})),
        (json!({"ensure": "link", "target": "/a"}), json!({"ensure": "/b"})),
        (json!({"ensure": "absent", "target": "/a"}), json!({"target": "/a"})),
    ] {
        let [before, after] = [old.clone(), new].map(|mut file| {
            file["notify"] = "Service[app]".into();
            configured(file)
        });
        assert_eq!(summary(&diff(before, after))[0], "restarts Service[app] ← File[/app.conf]", "{old}");
    }
}

#[test]
fn what_may_make_a_resource_act_may_restart() {
    let copied = |mode: Value| json!({"source": "/srv/a", "source_permissions": "use", "mode": mode});
    for (reference, old, new) in [
        ("Exec[/bin/x]", json!({"unless": "/bin/y", "cwd": "/a"}), json!({"unless": "/bin/y", "cwd": "/b"})),
        ("Ini_setting[i]", json!({"path": "/i", "section": "s"}), json!({"path": "/i"})),
        ("File[/f]", copied("0600".into()), copied(Value::Null)),
    ] {
        let [before, after] = [old, new].map(|mut resource| {
            resource["notify"] = "Service[app]".into();
            json!({reference: resource, "Service[app]": {"ensure": "running"}})
        });
        let first = summary(&diff(before, after)).remove(0);
        assert!(first.starts_with("restarts Service[app]") && first.contains("if the chain's first"), "{first}");
    }
}

#[test]
fn what_leaves_the_file_alone_restarts_nothing() {
    for (old, new) in [
        (json!({"backup": false}), json!({"backup": ".old"})),
        (json!({"mode": "0600"}), json!({})),
        (json!({"ensure": "file", "content": "a"}), json!({"ensure": "file"})),
        (json!({"ensure": "file", "source": "/srv/a"}), json!({"ensure": "file"})),
        (json!({"content": "a", "replace": false}), json!({"content": "b", "replace": false})),
        (json!({"content": "a", "noop": true}), json!({"content": "b", "noop": true})),
    ] {
        let [before, after] = [old.clone(), new].map(|mut file| {
            file["@in"] = "Class[Config]".into();
            configured(file)
        });
        assert_eq!(summary(&diff(before, after))[0], "changed File[/app.conf]", "{old}");
    }
}

#[test]
fn packages_users_and_services_come_and_go() {
    let report = diff(
        json!({"Package[old]": {}, "Package[kept]": {"ensure": "1.0"}, "User[eve]": {}, "Service[a]": {"ensure": "running"}}),
        json!({
            "Package[old]": {"ensure": "purged"}, "Package[kept]": {"ensure": "1.1"}, "User[eve]": {"ensure": "absent"},
            "Service[a]": {"ensure": "stopped"}, "Package[new]": {"notify": "Service[b]"}, "User[ada]": {"ensure": "present"},
            "Service[b]": {"ensure": "running"}
        }),
    );
    assert_eq!(
        summary(&report)[..7],
        [
            "stops Service[a]",
            "starts Service[b]",
            "installs Package[new]",
            "version Package[kept] (1.0 → 1.1)",
            "uninstalls Package[old]",
            "creates User[ada]",
            "deletes User[eve]",
        ]
    );
}

#[test]
fn keys_lead_the_list_of_what_stays() {
    let report = diff(
        json!({"File[/etc/a.conf]": {}, "File[/etc/tls/z.key]": {}, "File[/gone]": {"ensure": "absent"}, "Exec[/bin/x]": {}}),
        json!({"Notify[hello]": {}}),
    );
    assert_eq!(
        summary(&report)[..3],
        [
            "stays 2 files are no longer managed and stay on the host, 1 of them a key or credential",
            "File[/etc/tls/z.key] (private key)",
            "File[/etc/a.conf]",
        ]
    );
}

#[test]
fn a_purged_file_does_not_stay() {
    let folder = json!({"ensure": "directory", "recurse": true, "purge": true});
    let report = diff(json!({"File[/d]": folder, "File[/d/a]": {}}), json!({"File[/d]": folder}));
    assert_eq!(summary(&report), ["deletes File[/d/a] (purged by File[/d])", "removed File[/d/a]"]);
    let many = json!({"File[/d]": folder, "File[/d/a]": {}, "File[/d/b]": {}, "File[/d/c]": {}, "File[/d/d]": {}});
    assert_says(&diff(many, json!({"File[/d]": folder})), "deletes 4 files (purged by File[/d])");
    let report = diff(json!({"File[/d]": {"ensure": "directory"}}), json!({"File[/d]": folder}));
    assert_says(&report, "deletes File[/d] (only what Puppet does not manage in it)");
}

#[test]
fn a_title_or_alias_that_kept_a_purge_away_is_missed() {
    let folder = json!({"ensure": "directory", "recurse": true, "purge": true});
    for (purger, settings, type_name, namevar, spared) in [
        ("File[/d]", folder, "File", "path", "/d/a"),
        ("Tidy[/d]", json!({"recurse": 1}), "File", "path", "/d/a"),
        ("Resources[user]", json!({"purge": true}), "User", "name", "a"),
    ] {
        let catalog = |title: &str, alias: &str| {
            let resource = format!("{type_name}[{title}]");
            json!({purger: settings, resource: {namevar: "/x", "alias": alias}})
        };
        let without = || catalog("/x", "/x");
        for with in [catalog("/x", spared), catalog(spared, "/x")] {
            let deletes = format!("deletes {type_name}[{spared}] (if {purger} finds it)");
            assert_says(&diff(with.clone(), without()), &deletes);
            assert_eq!(state(with.clone(), without()), State::CoreDiff);
            assert_eq!(state(without(), with), State::CoreDiff);
        }
        if type_name == "File" {
            assert_eq!(state(catalog("/x", "/e/a"), without()), State::Diff);
        }
    }
}

#[test]
fn a_file_is_removed_by_ensure_false_but_not_by_purged() {
    let file = |ensure: Value| json!({"File[/a]": {"ensure": ensure}});
    for spelling in [json!(false), json!("false")] {
        assert_says(&diff(file("file".into()), file(spelling.clone())), "deletes File[/a]");
        assert_eq!(summary(&diff(file(spelling.clone()), json!({})))[0], "removed File[/a]");
        assert_says(&diff(file("directory".into()), file(spelling)), "stays 1 file stays on the host");
    }
    // To a file, that word is a link's target.
    assert_says(&diff(file("purged".into()), json!({})), "stays 1 file is no longer managed and stays on the host");
}

#[test]
fn a_folder_stays_without_force() {
    let (folder, exec) = (json!({"ensure": "directory"}), json!({"refreshonly": true, "subscribe": "File[/d]"}));
    let purging = |force: bool| json!({"ensure": "directory", "recurse": true, "purge": true, "force": force});
    let leaves = |force| {
        let old = json!({"File[/d]": purging(force), "Exec[/bin/r]": exec, "File[/d/s]": folder});
        diff(old, json!({"File[/d]": purging(force), "Exec[/bin/r]": exec}))
    };
    let goes = |force| diff(json!({"File[/d/s]": folder}), json!({"File[/d/s]": {"ensure": "absent", "force": force}}));
    for report in [leaves(false), goes(false)] {
        assert_says(&report, "stays 1 file stays on the host");
        assert_says(&report, "File[/d/s] (a folder, which Puppet removes only with force)");
        assert!(!summary(&report).iter().any(|line| line.starts_with("deletes")));
    }
    assert_says(
        &leaves(false),
        "On the host: The folder stays. Every run logs `Not removing directory` and reports a change, and refreshes Exec[/bin/r].",
    );
    assert_says(&leaves(true), "deletes File[/d/s] (purged by File[/d])");
    assert_says(&goes(true), "deletes File[/d/s]");
}

#[test]
fn another_title_makes_no_fault_new() {
    let faults: [fn(&str) -> Value; 5] = [
        |title| json!({format!("File[{title}]"): {"path": "/a", "mode": "999"}}),
        |title| json!({format!("Exec[{title}]"): {"command": "/bin/a"}}),
        |title| json!({format!("File_line[{title}]"): {"path": "/a", "line": "a", "match": "("}}),
        |title| json!({format!("File[{title}]"): {"path": "/a/"}, "File[/a/.]": {}}),
        |title| json!({format!("File[{title}]"): {"path": "/a", "before": "Group[g]", "require": "Group[g]"}, "Group[g]": {}}),
    ];
    for fault in faults {
        let is_hazard = |line: &String| line.starts_with("hazard") || line.starts_with("breaks");
        assert!(summary(&diff(json!({}), fault("b"))).iter().any(is_hazard), "{}", fault("b"));
        let lines = summary(&diff(fault("a"), fault("b")));
        assert!(!lines.iter().any(is_hazard), "{lines:?}");
    }
    let file = |path: &str| json!({"path": path, "mode": "999"});
    assert_eq!(state(json!({"File[a]": file("/a")}), json!({"File[b]": file("/b")})), bunraku_report::State::Error);
}

#[test]
fn a_new_path_under_the_same_title_leaves_the_old_file() {
    let report = diff(json!({"File[config]": {"path": "/old"}}), json!({"File[config]": {"path": "/new"}}));
    assert_eq!(summary(&report)[..2], ["stays 1 file is no longer managed and stays on the host", "File[/old]"]);
}

fn site(name: &str, port: u16) -> Value {
    let within = format!("Web::Site[{name}]");
    json!({
        &within: {"port": port, "root": format!("/srv/{name}"), "tls": true, "owner": "www", "group": "www"},
        format!("File[/etc/web/{name}.conf]"): {"@in": within, "content": format!("name {name}\nport {port}\n")},
        format!("File[/srv/{name}]"): {"@in": within, "ensure": "directory"}
    })
}

#[test]
fn a_rename_shows_only_what_else_changed() {
    assert_eq!(
        summary(&diff(site("shop", 80), site("shop_eu", 81)))[3..],
        [
            "renamed Web::Site[shop] → shop_eu, with 2 resources inside",
            "port: 80 → 81",
            "File[/etc/web/shop_eu.conf] ~ port [-80-]{+81+}",
        ]
    );
}

#[test]
fn unrelated_resources_are_no_rename() {
    let report = diff(
        json!({"Package[vim]": {}, "File[/etc/a/motd]": {}}),
        json!({"Package[git]": {}, "File[/etc/a/issue]": {}}),
    );
    assert!(!summary(&report).join("\n").contains("renamed"));
    let package = |name: &str| json!({format!("Package[python3-{name}]"): {"ensure": "installed"}});
    assert_says(&diff(package("six"), package("gi")), "added Package[python3-gi]");
}

#[test]
fn a_value_that_a_profile_hands_on_is_shown_once() {
    let with = |port| json!({"Class[App]": {"port": port}, "File[/a]": {"@in": "Class[App]", "owner": port}, "Class[Profile]": {"port": port}});
    assert_eq!(
        summary(&diff(with(1), with(2)))[4..],
        ["changed Class[Profile] (no system change by itself)", "port: as above"]
    );
}

#[test]
fn contents_fold_under_the_define_that_explains_them() {
    assert_eq!(
        summary(&diff(json!({}), site("shop", 80))),
        ["added Web::Site[shop], with File[/etc/web/shop.conf], File[/srv/shop]"]
    );
    assert_eq!(
        summary(&diff(site("shop", 80), site("shop", 81))),
        ["changed Web::Site[shop]", "port: 80 → 81", "changed File[/etc/web/shop.conf]", "~ port [-80-]{+81+}"]
    );
}

#[test]
fn a_file_that_moves_to_another_folder_is_renamed() {
    let with = |folder: &str| json!({format!("File[{folder}/motd]"): {"content": "hello"}});
    let report = diff(with("/etc"), with("/usr/local/share"));
    assert_says(&report, "renamed File[/etc/motd] → /usr/local/share/motd");
    assert_says(&report, "stays 1 file is no longer managed and stays on the host");
}

#[test]
fn a_purge_refreshes_what_subscribes_to_its_folder() {
    let new = json!({"File[/d]": {"recurse": true, "purge": true, "notify": "Service[app]"}, "Service[app]": {}});
    let mut old = new.clone();
    old["File[/d/site.conf]"] = json!({"content": "a"});
    assert_says(&diff(old, new), "restarts Service[app] ← File[/d]");
}

#[test]
fn a_scheduled_exec_is_not_said_to_run_every_time() {
    let report = diff(json!({}), json!({"Exec[/bin/a]": {"schedule": "daily"}}));
    assert_says(&report, "runs Exec[/bin/a] (whenever its schedule allows)");
}
