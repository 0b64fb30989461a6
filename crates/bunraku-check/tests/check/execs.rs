use crate::found;

#[test]
fn only_a_real_guard_holds_an_exec_back() {
    for (parameters, runs_always) in [
        (r#""refreshonly": false"#, true),
        (r#""unless": []"#, true),
        (r#""onlyif": "/bin/true", "unless": ["/usr/bin/false"]"#, true),
        (r#""unless": "/bin/true""#, false),
        (r#""refreshonly": "true""#, false),
        (r#""schedule": "daily""#, false),
        (r#""noop": true"#, false),
        (r#""unless": {"__ptype": "Deferred", "name": "guard"}"#, false),
    ] {
        assert_eq!(
            found(&format!("Exec[/bin/a] {{{parameters}}}")),
            if runs_always { "exec-every-run" } else { "" },
            "{parameters}"
        );
    }
}

#[test]
fn the_apt_module_guards_its_update_with_a_fact() {
    let with = |frequency| {
        format!(
            "Class[Apt] {{\"update\": {{\"frequency\": \"{frequency}\"}}}}\nExec[apt_update] {{\"command\": \"/bin/a\"}}"
        )
    };
    assert_eq!(found(&with("daily")), "");
    assert_eq!(found(&with("always")), "exec-every-run");
}

#[test]
fn a_message_refreshes_what_reacts() {
    let with = |service| {
        format!(
            "Notify[a] {{\"notify\": \"Anchor[b]\"}}\nAnchor[b] {{\"notify\": \"Service[c]\"}}\nService[c] {service}"
        )
    };
    assert_eq!(found(&with(r#"{"ensure": "running"}"#)), "refreshed-every-run");
    assert_eq!(found(&with(r#"{"ensure": "stopped"}"#)), "");
}
