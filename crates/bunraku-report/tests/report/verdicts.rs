//! Whether the machine, or its run, changes.

use crate::support::*;
use bunraku_report::{Node, Options, Outcome, Side, State};
use serde_json::json;

#[test]
fn equal_catalogs_are_noop_and_exit_zero() {
    let resources = json!({"File[/a]": {"content": "x"}});
    let report = diff(resources.clone(), resources);
    assert_eq!((report.nodes[0].state, report.exit_code), (State::Noop, 0));
    assert!(report.groups.is_empty());
}

#[test]
fn another_spelling_is_a_catalog_difference_only() {
    for (old, new) in [
        (json!({"File[/a]": {"mode": "644"}}), json!({"File[/a]": {"mode": "0644"}})),
        (json!({"File[/a]": {"content": "x"}}), json!({"File[config]": {"path": "/a", "content": "x"}})),
        (json!({"Exec[/bin/true]": {}}), json!({"Exec[truth]": {"command": "/bin/true"}})),
        (json!({"Class[A]": {"workers": 2}}), json!({"Class[A]": {"workers": 4}})),
        (json!({"File[/a]": {"content": "x"}}), json!({"File[/a]": {"content": "x", "@sensitive": ["content"]}})),
        (
            json!({"File[/a]": {"notify": "Service[s]"}, "Service[s]": {}}),
            json!({"File[/a]": {}, "Service[s]": {"subscribe": ["File[/a]"]}}),
        ),
    ] {
        let report = diff(old.clone(), new);
        assert_eq!((report.nodes[0].state, report.exit_code), (State::Diff, 0), "{old}");
    }
}

#[test]
fn values_of_an_unknown_type_differ() {
    assert_eq!(state(json!({"Gadget[a]": {"size": "1"}}), json!({"Gadget[a]": {"size": 1}})), State::CoreDiff);
}

#[test]
fn a_dependency_that_was_implied_already_changes_nothing() {
    let with = |require| json!({"Package[a]": {}, "Package[b]": {"require": "Package[a]"}, "Package[c]": {"require": require}});
    assert_eq!(state(with(json!("Package[b]")), with(json!(["Package[b]", "Package[a]"]))), State::Diff);
    let folder = |require| json!({"File[/a]": {"ensure": "directory"}, "File[/a/b]": {"require": require}});
    assert_eq!(state(folder(json!(null)), folder(json!("File[/a]"))), State::Diff);
}

#[test]
fn a_dependency_between_classes_is_told_once() {
    let with = |require| {
        json!({
            "Class[A]": {}, "Package[a1]": {"@in": "Class[A]"}, "Package[a2]": {"@in": "Class[A]"},
            "Class[B]": {"require": require}, "Package[b1]": {"@in": "Class[B]"}, "Package[b2]": {"@in": "Class[B]"}
        })
    };
    let report = diff(with(json!(null)), with(json!("Class[A]")));
    assert_eq!(report.nodes[0].state, State::CoreDiff);
    assert_says(&report, "order Class[B] now depends on Class[A]");
    assert_says(&diff(with(json!("Class[A]")), with(json!(null))), "order Class[B] no longer depends on Class[A]");
}

#[test]
fn a_refresh_lost_with_containment_is_named() {
    let with = |container| {
        json!({
            "Exec[/bin/prepare]": {"notify": "Class[Outer]"}, "Class[Outer]": {},
            "Class[Inner]": {"@in": container}, "Service[app]": {"@in": "Class[Inner]"}
        })
    };
    let report = diff(with("Class[Outer]"), with("Stage[main]"));
    assert_eq!(report.nodes[0].state, State::CoreDiff);
    assert_says(&report, "refresh Service[app] is no longer refreshed by Exec[/bin/prepare]");
}

#[test]
fn a_change_of_order_alone_changes_the_run() {
    let report = diff(
        json!({"Package[a]": {}, "Package[b]": {}, "Package[c]": {}, "Package[d]": {}, "Package[e]": {}}),
        json!({"Package[d]": {}, "Package[e]": {}, "Package[a]": {}, "Package[b]": {}, "Package[c]": {}}),
    );
    assert_eq!(report.exit_code, 2);
    assert_eq!(summary(&report), ["order Package[d] now runs before Package[a] (with the 1 after it)"]);
}

#[test]
fn a_new_cycle_breaks_the_node_and_its_removal_fixes_it() {
    let with = |require| json!({"Package[a]": {"require": require}, "Service[s]": {"require": "Package[a]"}});
    let broken = diff(with(json!(null)), with(json!("Service[s]")));
    assert_eq!((broken.nodes[0].state, broken.exit_code), (State::Error, 1));
    assert!(summary(&broken).join("\n").contains("cycle"));
    let fixed = diff(with(json!("Service[s]")), with(json!(null)));
    assert_eq!((fixed.nodes[0].fixed, fixed.exit_code), (true, 2));
    assert_eq!(diff(with(json!("Service[s]")), with(json!("Service[s]"))).exit_code, 0);
}

#[test]
fn without_edges_a_relationship_of_a_define_counts() {
    let with = |notify| {
        let mut catalog = catalog(json!({"Site::Conf[a]": {"notify": notify}, "File[/a]": {}, "Service[s]": {}}));
        catalog.edges.clear();
        catalog
    };
    let report = review(&[node(HOST, &with(json!(null)), &with(json!("Service[s]")))], Options::default());
    assert_eq!(report.nodes[0].state, State::CoreDiff);
}

#[test]
fn concat_is_judged_by_the_assembled_file() {
    let fragment = |order, content| json!({"target": "/acl", "order": order, "content": content});
    let two = |first| json!({"Concat_file[/acl]": {}, "Concat_fragment[a]": fragment(first, "allow\n"), "Concat_fragment[d]": fragment("2", "deny\n")});
    let one = json!({"Concat_file[/acl]": {}, "Concat_fragment[all]": fragment("1", "allow\ndeny\n")});
    assert_eq!(state(one, two("1")), State::Diff);
    assert_eq!(summary(&diff(two("1"), two("3"))), ["changed Concat_file[/acl]", "+ deny", "allow", "- deny"]);
}

#[test]
fn a_node_is_not_fixed_while_a_hazard_fails_its_run() {
    let state = |resources| {
        let new = catalog(resources);
        let old = Side::bare(Outcome::Failed("error: no disk"));
        let report = review(&[Node { old, ..node(HOST, &new, &new) }], Options::default());
        (report.nodes[0].state, report.nodes[0].fixed)
    };
    assert_eq!(state(json!({"File[/a]": {"source": "puppet://modules/web/a"}})), (State::Error, false));
    assert_eq!(state(json!({"Exec[/bin/sync]": {}})), (State::Noop, true));
}
