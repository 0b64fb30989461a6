//! Values that `openldap_global_conf` writes, and does not recognise when it reads them back.

use super::Rule;
use crate::context::Context;
use crate::ldap::{GlobalConf, global_confs, spelling};
use crate::{Finding, Severity};
use bunraku_catalog::Data;

pub(super) static RULE: Rule =
    Rule { name: "ldap-unreadable-value", page: include_str!("ldap_unreadable_value.md"), find };

/// Those whose values slapd numbers.
const ORDERED: [&str; 7] = [
    "AttributeTypes",
    "AuthIDRewrite",
    "AuthzRegexp",
    "DitContentRules",
    "LdapSyntaxes",
    "ObjectClasses",
    "ObjectIdentifier",
];

fn find(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for conf in global_confs(context.plan) {
        for (name, value) in &conf.attributes {
            let Some((severity, problem, fix)) = problem(&conf, name, value) else { continue };
            let symptom = match severity {
                Severity::NeverSettles => "The value is written again on every run.",
                _ => "Once the value is set, every run fails with `Type or value exists (20)`.",
            };
            let finding = RULE.finding(severity, format!("{}: {name} {problem}", conf.resource));
            findings.push(finding.at(context.place_of(conf.id, "value")).aspect(*name).symptom(symptom).fix(fix));
        }
    }
    findings
}

fn problem(conf: &GlobalConf, name: &str, value: &Data) -> Option<(Severity, &'static str, String)> {
    let spelling = spelling(name);
    let is_list_of_one = value.as_array().is_some_and(|items| items.len() == 1);
    let is_not_text = |item: &Data| matches!(item, Data::Int(_) | Data::Float(_) | Data::Bool(_));
    Some(if conf.is_hash && spelling != name {
        (Severity::ResourceFails, "is not in the case that slapd uses", format!("Write the key as '{spelling}'."))
    } else if value.strings().any(|text| !text.is_ascii()) {
        (
            Severity::ResourceFails,
            "is not ASCII, so it is read back in base64",
            "Use ASCII, or set the attribute by other means.".into(),
        )
    } else if conf.is_hash && (is_list_of_one || value.flattened().any(is_not_text)) {
        let fix = format!("Give strings, and an array only for several values:{}", conf.one_resource_per_key());
        (Severity::NeverSettles, "is read back as a string, which it is not", fix)
    } else if ORDERED.contains(&spelling) && value.strings().any(|text| !text.starts_with('{')) {
        (Severity::NeverSettles, "is stored with a number in front", "Start the values with {0}, {1} and so on.".into())
    } else {
        return None;
    })
}
