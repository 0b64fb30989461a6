use crate::{found, found_between};

const CATCH_ALL: &str = r#"Puppet_auth[all] {"path": "/", "authenticated": "any"}"#;

fn rule(more: &str) -> String {
    format!(r#"Puppet_auth[facts] {{"path": "/facts", "authenticated": "yes", "allow": "a"{more}}}"#)
}

#[test]
fn the_position_of_a_new_rule_decides() {
    let seeded = |content: &str, more: &str| {
        let file = format!(r#"File[/etc/puppetlabs/puppet/auth.conf] {{"replace": false, "content": {content:?}}}"#);
        found(&format!("{file}\n{}", rule(more)))
    };
    let usual = "path /status\nallow *\n\n# deny the rest\npath /\nauth any\n";
    for (content, more, is_shadowed) in [
        (usual, "", true),
        (usual, r#", "ins_after": "last deny""#, true),
        (usual, r#", "ins_before": "path[.='/none']""#, true),
        (usual, r#", "ins_before": "path[. = '/']""#, false),
        (usual, r#", "ins_after": "last allow""#, false),
        ("path /facts\nauth yes\n\npath /\nauth any\n", "", false),
        ("path ~ .*\n", "", true),
        ("path /\nauth no\n", "", false),
        ("path /\nmethod save\n", r#", "methods": "find""#, false),
        ("# path /\n", "", false),
    ] {
        assert_eq!(seeded(content, more), if is_shadowed { "auth-rule-shadowed" } else { "" }, "{content} {more}");
    }
}

#[test]
fn a_declared_catch_all_counts_once_it_is_in_the_file() {
    let (rule_first, rule_last) = (format!("{}\n{CATCH_ALL}", rule("")), format!("{CATCH_ALL}\n{}", rule("")));
    assert_eq!(found(&rule_last), "auth-rule-shadowed");
    assert_eq!(found(&rule_first), "");
    assert_eq!(found_between(CATCH_ALL, &rule_first), "auth-rule-shadowed");
    assert_eq!(found_between(&rule_first, &rule_last), "");
}

#[test]
fn some_values_cannot_be_saved() {
    for rule in [
        rule(r#", "methods": ["find", "delete"]"#),
        rule(r#", "allow_ip": "10.0.*""#),
        r#"Puppet_auth[/facts] {"authenticated": "yes"}"#.into(),
        r#"Puppet_auth[a] {"path": "/facts", "allow": "a"}"#.into(),
    ] {
        assert_eq!(found(&rule), "auth-rule-unsavable", "{rule}");
    }
    assert_eq!(found(r#"Puppet_auth[a] {"path": "/facts", "ensure": "absent"}"#), "");
}
