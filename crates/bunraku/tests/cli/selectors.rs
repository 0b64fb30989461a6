use crate::support::{Ran, Site};

fn site() -> Site {
    let site = Site::new();
    site.write("facts/web2.yaml", "role: web\ncores: 2\ntrusted: { extensions: { pp_role: edge } }")
        .class("web", "include role::edge");
    site.write("modules/role/manifests/edge.pp", "class role::edge { include profile::tls }");
    site.write("modules/profile/manifests/tls.pp", "class profile::tls { package { 'openssl': } @@notify { 'tls': } }");
    site.commit();
    site
}

#[test]
fn each_kind_chooses_its_nodes() {
    let site = site();
    let cases = [
        ("db", "db"),
        ("web2,db", "db web2"),
        ("db --nodes web", "db web"),
        ("web*", "web web2"),
        ("re:^[a-z]{2,3}$", "db web"),
        ("F:os.family=RedHat,F:cores=2", "db web2"),
        ("web{,2}", "web web2"),
        (r"re:\(|^d,re:[(,]|2", "db web2"),
        ("F:trusted.extensions.pp_role=edge,F:trusted.certname=db", "db web2"),
        ("F:facts.cores=2,F:::os.family=RedHat", "db web2"),
        ("R:notify", "web web2"),
        ("O:edge", "web web2"),
        ("O:role::edge", "web web2"),
        ("P:Tls", "web web2"),
        ("C:db", "db"),
        ("R:package", "web web2"),
        ("auto", "db web web2"),
    ];
    for (selector, expected) in cases {
        assert_eq!(site.states(&format!("HEAD --nodes {selector}")).replace(":noop*", ""), expected, "{selector}");
    }
    let lines = Ran::from(site.command("compile --out ../out --nodes").arg("db\r\nweb2\n").output().unwrap());
    lines.exits(0).tells("2 nodes compiled");
}

#[test]
fn a_class_on_either_side_chooses_a_node() {
    let site = site();
    site.class("db", "include profile::tls").class("web", "notify { 'bare': }");
    assert_eq!(site.states("HEAD --nodes P:tls"), "db:core_diff web:core_diff web2:core_diff");
}

#[test]
fn a_node_that_breaks_may_have_gained_the_class() {
    let site = site();
    site.class("db", "fail('broken') include profile::tls");
    assert_eq!(site.states("HEAD --nodes P:tls"), "db:error web:noop* web2:noop*");
    assert_eq!(site.states("HEAD --nodes web"), "web:noop*");
}

#[test]
fn a_selector_that_matches_nothing_or_makes_no_sense_is_an_error() {
    let site = site();
    let cases = [
        ("db,mail*", "no node matches `mail*`"),
        ("C:mail", "no node matches `C:mail`"),
        ("re:(", "cannot use the selector `re:(`"),
        ("F:os", "expected F:fact=value"),
        ("X:y", "`X:` is none of"),
        ("web{1", "a brace is not closed"),
        (&"{a,b}".repeat(40), "over 10000 names"),
        (",", "the list of nodes is empty"),
    ];
    for (selector, cause) in cases {
        site.run(&format!("diff HEAD --nodes {selector}")).exits(1).tells(cause);
    }
}

#[test]
fn fail_fast_cancels_the_rest() {
    let site = site();
    site.class("db", "fail('broken')");
    assert_eq!(site.states("HEAD --jobs 1 --fail-fast"), "db:error web:cancelled web2:cancelled");
    assert_eq!(site.states("HEAD --jobs 1"), "db:error web:noop* web2:noop*");
}
