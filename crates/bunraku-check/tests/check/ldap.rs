use crate::{catalog, checked, found, found_between};
use bunraku_check::{Settings, Side, check};
use bunraku_plan::Plan;

fn conf(title: &str, value: &str) -> String {
    format!("Openldap_global_conf[{title}] {{\"value\": {value}}}\n")
}

#[test]
fn a_hash_fails_when_it_is_partly_set() {
    let one = conf("all", r#"{"Threads": "4"}"#);
    let two = conf("all", r#"{"Threads": "8", "SizeLimit": "9"}"#);
    let apart = conf("Threads", r#""4""#) + &conf("SizeLimit", r#""9""#);
    for (old, new, expected) in [
        (&one, &two, "ldap-partial-hash"),
        (&conf("threads", r#""4""#), &two, "ldap-partial-hash"),
        (&two, &one, ""),
        (&apart, &two, ""),
        (&one, &apart, ""),
        (&String::new(), &two, ""),
        (&conf("all", r#"{"LocalSSF": "1"}"#), &two, ""),
    ] {
        assert_eq!(found_between(old, new), expected, "{old}{new}");
    }
}

#[test]
fn some_values_are_not_read_back() {
    for (title, value, expected) in [
        ("a", r#"{"LogLevel": ["stats"]}"#, "ldap-unreadable-value"),
        ("LogLevel", r#"["stats"]"#, ""),
        ("a", r#"{"localssf": "128"}"#, "ldap-unreadable-value"),
        ("localssf", r#""128""#, ""),
        ("AuthzRegexp", r#""uid=a cn=b""#, "ldap-unreadable-value"),
        ("AuthzRegexp", r#""{0}uid=a cn=b""#, ""),
        ("SaslRealm", r#""café""#, "ldap-unreadable-value"),
        ("Threads", "4", "invalid-value"),
    ] {
        assert_eq!(found(&conf(title, value)), expected, "{title} {value}");
    }
}

#[test]
fn the_fix_has_one_resource_for_each_key_but_keeps_a_certificate_with_its_key() {
    let hash =
        r#"{"Threads": "4", "TLSCertificateFile": "/c", "TLSCertificateKeyFile": "/k", "Security": ["a", "it's"]}"#;
    let findings = checked(&(conf("Threads", r#""4""#) + &conf("all", hash)), &Settings::default()).findings;
    let expected = r"Declare one resource for each key:
openldap_global_conf { 'TLSCertificate': value => { 'TLSCertificateFile' => '/c', 'TLSCertificateKeyFile' => '/k' } }
openldap_global_conf { 'Threads': value => '4' }
openldap_global_conf { 'Security': value => { 'Security' => ['a', 'it\'s'] } }";
    assert_eq!(findings[0].fix, expected);
}

#[test]
fn the_fix_shows_no_sensitive_value() {
    let mut catalog = catalog(&conf("Security", r#"["canary", "other"]"#));
    catalog.resources[0].sensitive_parameters.push("value".into());
    let findings = check(Side { plan: &Plan::new(&catalog, None), root: None }, &Settings::default()).findings;
    assert!(findings[0].fix.ends_with("{ 'Security' => [..., ...] } }"), "{}", findings[0].fix);
}
