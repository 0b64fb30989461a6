//! A hash given to `openldap_global_conf` when only some of its keys are set.

use super::Rule;
use crate::context::Context;
use crate::ldap::{CERTIFICATE, KEY, global_confs};
use crate::{Finding, Severity};

pub(super) static RULE: Rule = Rule { name: "ldap-partial-hash", page: include_str!("ldap_partial_hash.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let old = context.old.map(global_confs).unwrap_or_default();
    let confs = global_confs(context.plan);
    let mut findings = Vec::new();
    for (position, conf) in confs.iter().enumerate().filter(|(_, conf)| conf.is_hash) {
        let setter = |name: &str| confs[..position].iter().find(|earlier| earlier.sets(name));
        let is_set = |name: &&str| setter(name).is_some() || old.iter().any(|earlier| earlier.sets(name));
        let (set, missing): (Vec<&str>, Vec<&str>) = conf.attributes.iter().map(|(name, _)| *name).partition(is_set);
        let Some(innocent) = set.first().filter(|_| !missing.is_empty()) else { continue };
        let (set, missing) = (set.join(", "), missing.join(", "));
        let resources = match is_set(&CERTIFICATE) == is_set(&KEY) {
            true => conf.one_resource_per_key(),
            false => conf.one_resource_per_key_unpaired(),
        };
        let mut finding = RULE
            .finding(Severity::ResourceFails, format!("{} has a hash that is partly set: it adds {missing} to {set}", conf.resource))
            .at(context.place_of(conf.id, "value"))
            .aspect(&missing)
            .symptom(format!(
                "The provider adds every key again, so every run fails on olc{innocent} with `Type or value exists (20)` or `Inappropriate matching (18)`, and {missing} is never set."
            ))
            .fix(format!("Declare one resource for each key:{resources}"));
        finding
            .resources
            .extend(setter(innocent).map(|earlier| context.place(earlier.id).noting(format!("sets {innocent} first"))));
        findings.push(finding);
    }
    findings
}
