//! An absent hash of `openldap_global_conf` when one of its keys is not set.

use super::Rule;
use crate::context::Context;
use crate::ldap::{global_confs, quoted, removals, spelling};
use crate::{Finding, Severity};

pub(super) static RULE: Rule = Rule { name: "ldap-absent-hash", page: include_str!("ldap_absent_hash.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let (old_confs, old_removals) = context.old.map(|old| (global_confs(old), removals(old))).unwrap_or_default();
    let was_set = |name: &str| old_confs.iter().any(|conf| conf.sets(name));
    let was_removed = |name: &str| old_removals.iter().any(|removal| removal.removes(name));
    let all = removals(context.plan);
    let mut findings = Vec::new();
    for (position, removal) in all.iter().enumerate().filter(|(_, removal)| removal.is_hash) {
        let remover = |name: &str| all[..position].iter().find(|earlier| earlier.removes(name));
        let is_gone = |name: &str| remover(name).is_some() || was_removed(name);
        // Where the old catalog set some of the keys, it is taken to have set all that the host has.
        let is_from_old = removal.names.iter().any(|name| was_set(name));
        let is_unset = |name: &str| is_gone(name) || (is_from_old && !was_set(name));
        let names = || removal.names.iter().copied();
        let Some(missing) = names().find(|name| is_unset(name) || spelling(name) != *name) else { continue };
        let staying: Vec<&str> = names().filter(|name| !is_unset(name)).collect();
        if staying.is_empty() {
            continue;
        }
        let cause = if is_unset(missing) { "is not set" } else { "is not in the case that slapd uses" };
        let message = format!("{} removes nothing, as its key {missing} {cause}", context.plan.resource(removal.id));
        let resources: String =
            names().map(|name| format!("\nopenldap_global_conf {{ {}: ensure => absent }}", quoted(name))).collect();
        let mut finding = RULE
            .finding(Severity::WrongResult, message)
            .at(context.place_of(removal.id, "value"))
            .aspect(missing)
            .symptom(format!("The directory keeps {}. There is no message.", staying.join(", ")))
            .fix(format!("Declare one resource for each key:{resources}"));
        let earlier = remover(missing).map(|earlier| context.place(earlier.id));
        finding.resources.extend(earlier.map(|place| place.noting(format!("removes {missing} first"))));
        findings.push(finding);
    }
    findings
}
