use crate::catalog;
use bunraku_catalog::{Catalog, Edge, Resource};
use bunraku_plan::{FailureKind, Plan, Reason, Role, Unchecked};

fn refreshed(plan: &Plan, changed: usize) -> Vec<String> {
    let refreshes = plan.refreshes([changed]);
    refreshes.reached().filter(|id| plan.reaction(*id).acts()).map(|id| plan.resource(id).to_string()).collect()
}

#[test]
fn a_refresh_crosses_containers_and_relays() {
    let mut catalog = catalog(
        r#"Class[Config] {"notify": "Package[app]"}
        File[/a]
        Package[app] {"notify": "Class[service]"}
        Class[Service]
        Service[app] {"before": "Exec[/ordered]", "notify": ["File[/b]", "Exec[/noop]"]}
        Exec[/ordered]
        File[/b] {"notify": "Exec[/behind]"}
        Exec[/noop] {"noop": true, "notify": "Exec[/behind]"}
        Exec[/behind]"#,
    );
    catalog.edges = vec![Edge { source: 0, target: 1 }, Edge { source: 3, target: 4 }];
    let plan = Plan::new(&catalog, None);
    assert_eq!(refreshed(&plan, 1), ["Service[app]"]);
    let reasons: Vec<_> = plan.refreshes([1]).chain(4).iter().map(|link| link.reason).collect();
    assert_eq!(reasons, [Reason::Leaves, Reason::Notify, Reason::Notify, Reason::Enters]);
    assert_eq!(refreshed(&plan, 6), ["Exec[/behind]"]);
    assert_eq!(refreshed(&plan, 7), [""; 0]);
}

#[test]
fn an_empty_class_passes_no_refresh_on() {
    let catalog = catalog("File[/a] {\"notify\": \"Class[E]\"}\nClass[E] {\"notify\": \"Service[s]\"}\nService[s]");
    assert_eq!(refreshed(&Plan::new(&catalog, None), 0), [""; 0]);
}

#[test]
fn purging_stops_at_declared_files() {
    let catalog = catalog(
        r#"File[/purged] {"ensure": "directory", "recurse": true, "purge": true, "ignore": "*.keep"}
        File[/purged/own]
        File[/flat] {"ensure": "directory", "purge": true}
        File[/gone] {"ensure": "absent", "force": true}"#,
    );
    let plan = Plan::new(&catalog, None);
    for (path, expected) in [
        ("/purged/a/b", Some(0)),
        ("/purged/a.keep", None),
        ("/purged/.hidden.keep", Some(0)),
        ("/purged/own", None),
        ("/purged/own/inside", None),
        ("/purged-not/a", None),
        ("/flat/a", None),
        ("/gone/a", Some(3)),
    ] {
        assert_eq!(plan.purged_by(path), expected, "{path}");
    }
}

#[test]
fn failures_name_their_cause() {
    for (lines, expected) in [
        (r#"Notify[a] {"require": "Class[B]"}"#, "`require` names Class[B], which is not in the catalog"),
        (r#"Notify[a] {"schedule": "nightly"}"#, "`schedule` names Schedule[nightly], which is not in the catalog"),
        ("File[/a/b]\nFile[/a//b]", "File[/a/b] already manages /a/b"),
        ("Exec[touch /a]", "`command` runs 'touch', which is not an absolute path, and there is no `path`"),
        (
            "File[/a] {\"require\": \"Notify[n]\"}\nFile[/a/b]\nNotify[n] {\"require\": \"File[/a/b]\"}",
            "dependency cycle: File[/a] => File[/a/b] => Notify[n] => File[/a]",
        ),
    ] {
        let catalog = catalog(lines);
        let plan = Plan::new(&catalog, None);
        assert_eq!(plan.failures().iter().map(|failure| failure.message.as_str()).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_failure_does_not_show_a_secret() {
    let mut catalog = catalog(r#"Exec[a] {"command": "canary", "environment": "canary"}"#);
    catalog.resources[0].sensitive_parameters = vec!["command".into(), "environment".into()];
    let plan = Plan::new(&catalog, None);
    assert_eq!(plan.failures().len(), 2);
    assert!(plan.failures().iter().all(|failure| !failure.message.contains("canary")));
}

#[test]
fn numeric_concat_order_cannot_mix_numbers_and_text() {
    let fragments = r#"Concat_fragment[a] {"target": "/a", "content": "", "order": "10"}
        Concat_fragment[b] {"target": "/a", "content": "", "order": "10-b"}"#;
    let numeric = catalog(&format!("Concat_file[/a]\n{fragments}"));
    assert_eq!(Plan::new(&numeric, None).failures()[0].kind, FailureKind::UnsortableFragments { number: 1, text: 2 });
    let alpha = catalog(&format!("Concat_file[/a] {{\"order\": \"alpha\"}}\n{fragments}"));
    assert_eq!(Plan::new(&alpha, None).failures(), []);
}

#[test]
fn only_puppetdb_keeps_exports_that_are_not_applied() {
    let mut catalog = catalog("Host[a]\nWidget[b]");
    catalog.resources[0].exported = true;
    assert_eq!(Plan::new(&catalog, None).role(0), Role::Managed);
    catalog.from_puppetdb = true;
    let plan = Plan::new(&catalog, None);
    assert_eq!(plan.role(0), Role::Exported);
    let widget = Unchecked::AutomaticRelationships(vec!["Widget".into()]);
    assert_eq!(plan.unchecked(), [Unchecked::Order, Unchecked::Containment, Unchecked::Exported(1), widget]);
}

#[test]
fn a_loop_through_30000_nested_classes_needs_no_stack() {
    let count = 30_000;
    let catalog = Catalog {
        resources: (0..count).map(|index| Resource::new("Class", format!("C{index}"))).collect(),
        edges: (0..count).map(|index| Edge { source: index, target: (index + 1) % count }).collect(),
        ..Catalog::default()
    };
    let plan = Plan::new(&catalog, None);
    assert!(matches!(&plan.failures()[0].kind, FailureKind::Cycle(links) if links.len() == count));
    assert_eq!(plan.ancestors(0).count(), count - 1);
}
