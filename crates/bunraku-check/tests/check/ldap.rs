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

#[test]
fn slapd_refuses_some_names_and_numbers() {
    for (title, value, expected) in [
        ("Threads", r#""010""#, "ldap-refused-value"),
        ("a", r#"{"IdleTimeout": "abc"}"#, "ldap-refused-value"),
        ("IdleTimeout", r#""0""#, ""),
        ("SizeLimt", r#""10""#, "ldap-refused-value"),
        ("sizelimit", r#""10""#, ""),
        ("SizeLimit", r#""unlimited""#, ""),
        ("olcSizeLimit", r#""10""#, "ldap-refused-value"),
        ("a", r#"{"olcSizeLimit": "10"}"#, "ldap-refused-value"),
        ("olcSizeLimit", r#"{"SizeLimit": "10"}"#, ""),
    ] {
        assert_eq!(found(&conf(title, value)), expected, "{title} {value}");
    }
}

#[test]
fn the_certificate_goes_before_other_tls_settings() {
    let certificate = conf("TLSCertificateFile", r#""/c""#);
    for name in ["TLSCertificateKeyFile", "TLSProtocolMin", "tlsciphersuite"] {
        let setting = conf(name, r#""x""#);
        let (early, late) = (format!("{setting}{certificate}"), format!("{certificate}{setting}"));
        assert_eq!(found(&early), "ldap-tls-order", "{name}");
        assert_eq!(found(&late) + &found(&setting) + &found_between(&certificate, &early), "", "{name}");
    }
}

#[test]
fn a_certificate_and_its_key_change_together() {
    let apart = |certificate, key| conf("TLSCertificateFile", certificate) + &conf("TLSCertificateKeyFile", key);
    let old = apart(r#""/c""#, r#""/k""#);
    assert_eq!(found_between(&old, &apart(r#""/c2""#, r#""/k2""#)), "ldap-tls-order");
    assert_eq!(found_between(&old, &apart(r#""/c2""#, r#""/k""#)), "");
    assert_eq!(found_between(&old, &conf("a", r#"{"TLSCertificateKeyFile": "/k2", "TLSCertificateFile": "/c2"}"#)), "");
}

#[test]
fn the_fix_for_half_a_pair_has_the_certificate_first() {
    let hash = r#"{"TLSProtocolMin": "3.3", "TLSCertificateKeyFile": "/k", "TLSCertificateFile": "/c"}"#;
    let lines = conf("first", r#"{"TLSCertificateFile": "/c"}"#) + &conf("all", hash);
    let expected = "Declare one resource for each key:
openldap_global_conf { 'TLSCertificateFile': value => '/c' }
openldap_global_conf { 'TLSCertificateKeyFile': value => '/k' }
openldap_global_conf { 'TLSProtocolMin': value => '3.3' }";
    assert_eq!(checked(&lines, &Settings::default()).findings[0].fix, expected);
}

fn absent(title: &str, value: &str) -> String {
    format!("Openldap_global_conf[{title}] {{\"ensure\": \"absent\", \"value\": {value}}}\n")
}

#[test]
fn an_absent_hash_removes_nothing_when_a_key_is_missing() {
    let (one, two) = (r#"{"Threads": "4"}"#, r#"{"Threads": "4", "SizeLimit": "9"}"#);
    for (old, expected) in [
        (conf("all", one), "ldap-absent-hash"),
        (absent("all", one), "ldap-absent-hash"),
        (conf("all", two), ""),
        (absent("all", two), ""),
        (String::new(), ""),
    ] {
        assert_eq!(found_between(&old, &absent("all", two)), expected, "{old}");
    }
    assert_eq!(found(&absent("all", r#"{"threads": "4"}"#)), "ldap-absent-hash");
    assert_eq!(found(&absent("threads", r#""4""#)), "");
}

#[test]
fn an_attribute_cannot_be_both_set_and_absent() {
    let set = conf("all", r#"{"Threads": "4"}"#);
    assert_eq!(found(&(absent("Threads", "null") + &set)), "conflicting-edits");
    assert_eq!(found(&(absent("SizeLimit", "null") + &set)), "");
}
