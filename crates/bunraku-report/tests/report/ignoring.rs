//! Ignore rules.

use crate::support::*;
use bunraku_report::{IgnoreRule, Options, Report, State};
use serde_json::{Value, json};

fn ignoring(rule: &str, old: Value, new: Value) -> Report {
    let options = Options { ignore: vec![rule.parse().unwrap()], ..Options::default() };
    review(&[node(HOST, &catalog(old), &catalog(new))], options)
}

#[test]
fn a_rule_hides_its_changes_with_their_effects_and_counts_them() {
    let file = |mode| json!({"mode": mode, "notify": "Service[s]", "@tags": ["scratch"]});
    let old = json!({"File[/tmp/a]": file("0600"), "File[/tmp/gone]": file("0600"), "Service[s]": {}});
    let new = json!({"File[/tmp/a]": file("0644"), "Service[s]": {}});
    for rule in ["File", "file[/tmp/*]", "*['/tmp/?*']", "tag:Scr*"] {
        let report = ignoring(rule, old.clone(), new.clone());
        assert_eq!(summary(&report), [format!("ignored {rule} hid 2 changes")]);
        assert_eq!(report.exit_code, 0);
    }
    for rule in ["Package", "File[/tmp]", "File[/TMP/*]", "File.owner", "tag:other", "order"] {
        let report = ignoring(rule, old.clone(), new.clone());
        assert_eq!((report.ignored[rule], report.exit_code), (0, 2), "{rule}");
    }
}

#[test]
fn a_parameter_rule_leaves_the_other_parameters() {
    let with = |mode, owner| json!({"File[/a.b]": {"mode": mode, "owner": owner}});
    for rule in ["File.mode", "*.mode", "File[/a.b].mo*"] {
        let report = ignoring(rule, with("0600", "a"), with("0644", "b"));
        assert_eq!(summary(&report)[1..], ["changed File[/a.b]", "owner: 'a' → 'b'"]);
    }
}

#[test]
fn order_hides_order_only() {
    let report =
        ignoring("order", json!({"Package[a]": {}, "Package[b]": {}}), json!({"Package[b]": {}, "Package[a]": {}}));
    assert_eq!((report.nodes[0].state, report.ignored["order"]), (State::Noop, 1));
    let with = |notify| json!({"File[/a]": {"notify": notify}, "Service[s]": {}});
    assert_eq!(ignoring("order", with(json!(null)), with(json!("Service[s]"))).exit_code, 2);
}

#[test]
fn a_change_cannot_bring_the_tag_that_hides_it() {
    let new = json!({"File[/a]": {"mode": "0777", "tag": "scratch"}});
    assert_eq!(ignoring("tag:scratch", json!({"File[/a]": {"mode": "0600"}}), new).exit_code, 2);
}

#[test]
fn no_rule_hides_a_failing_run() {
    let report = ignoring("*", json!({"File[/a]": {}}), json!({"File[/a]": {"require": "Package[missing]"}}));
    assert_eq!(report.nodes[0].state, State::Error);
}

#[test]
fn a_malformed_rule_is_refused() {
    for rule in ["", "File[", "File[]", "[x]", "File[x]mode", "File.", "tag:", "/etc/motd", "type:File"] {
        assert!(rule.parse::<IgnoreRule>().unwrap_err().to_string().contains("is not an ignore rule"), "{rule}");
    }
}
