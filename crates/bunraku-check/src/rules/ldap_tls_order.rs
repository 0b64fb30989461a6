//! TLS settings that reach slapd in an order that it refuses.

use super::Rule;
use crate::context::Context;
use crate::ldap::{CERTIFICATE, GlobalConf, KEY, global_confs};
use crate::{Finding, Severity};
use bunraku_catalog::Data;

pub(super) static RULE: Rule = Rule { name: "ldap-tls-order", page: include_str!("ldap_tls_order.md"), find };

const OTHER_ERROR: &str = "Other (e.g., implementation specific) error (80)";
const UNWILLING: &str = "Server is unwilling to perform (53)";

/// What slapd refuses until it has a certificate, and with which error.
const NEED_CERTIFICATE: [(&str, &str); 3] =
    [(KEY, OTHER_ERROR), ("TLSProtocolMin", UNWILLING), ("TLSCipherSuite", UNWILLING)];

fn find(context: &Context) -> Vec<Finding> {
    let old = context.old.map(global_confs).unwrap_or_default();
    let confs = global_confs(context.plan);
    let Some(certificate) = confs.iter().find(|conf| conf.sets(CERTIFICATE)) else { return Vec::new() };
    if old.iter().any(|conf| conf.sets(CERTIFICATE)) {
        return replaced_apart(context, &old, &confs, certificate).into_iter().collect();
    }
    let mut findings = Vec::new();
    for conf in confs.iter().take_while(|conf| context.plan.has_order() && conf.id != certificate.id) {
        let Some((name, error)) = NEED_CERTIFICATE.into_iter().find(|(name, _)| conf.sets(name)) else { continue };
        findings.push(
            RULE.finding(
                Severity::ResourceFails,
                format!("{} sets {name} before there is a certificate", conf.resource),
            )
            .at(context.place(conf.id).noting(format!("sets {name}")))
            .at(context.place(certificate.id).noting("sets the certificate later"))
            .symptom(format!("While the host has no certificate, the run fails with `{error}`."))
            .fix(format!("Apply {} before {}.", certificate.resource, conf.resource)),
        );
    }
    findings
}

/// A certificate and its key that both change, in two modifications.
fn replaced_apart(
    context: &Context,
    old: &[GlobalConf],
    new: &[GlobalConf],
    certificate: &GlobalConf,
) -> Option<Finding> {
    let key = new.iter().find(|conf| conf.sets(KEY)).filter(|key| key.id != certificate.id)?;
    let changes = |name| path_of(old, name).zip(path_of(new, name)).is_some_and(|(before, after)| before != after);
    (changes(CERTIFICATE) && changes(KEY)).then(|| {
        RULE.finding(Severity::ResourceFails, format!("{} changes apart from its key", certificate.resource))
            .at(context.place(certificate.id).noting("sets the new certificate"))
            .at(context.place(key.id).noting("sets the new key"))
            .aspect("replaced")
            .symptom(format!("The new certificate does not fit the old key, so the run fails with `{OTHER_ERROR}`."))
            .fix(format!("Set {CERTIFICATE} and {KEY} in one hash, which is one modification."))
    })
}

fn path_of<'c>(confs: &'c [GlobalConf], attribute: &str) -> Option<&'c str> {
    confs.iter().find_map(|conf| conf.value(attribute)).map(Data::strings)?.next()
}
