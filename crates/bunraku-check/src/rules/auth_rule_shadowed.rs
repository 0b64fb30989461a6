//! A new auth.conf rule that no request reaches.

use super::Rule;
use crate::context::Context;
use crate::editing::auth_conf::{Addition, AuthRule, additions};
use crate::{Finding, Severity};

pub(super) static RULE: Rule = Rule { name: "auth-rule-shadowed", page: include_str!("auth_rule_shadowed.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |addition: Addition| {
        let catch_all = addition.earlier.iter().find(|earlier| catches(earlier, &addition.rule))?;
        let resource = context.plan.resource(addition.id);
        let message = format!("{resource} adds its rule behind the catch-all `path {}`", catch_all.path);
        let mut finding =
            RULE.finding(Severity::WrongResult, message).at(context.place(addition.id).noting("adds the rule"));
        finding.resources.extend(catch_all.shown_by.map(|id| context.place(id).noting("has the catch-all")));
        let finding = finding
            .symptom("The rule is written, but the first rule that matches a request decides, so it has no effect.");
        Some(finding.fix(format!(
            "Add `ins_before => \"path[.='{}']\"`. A rule is never moved, so remove it first where it was already added.",
            catch_all.path
        )))
    };
    additions(context).into_iter().filter_map(finding).collect()
}

/// Whether the earlier rule answers, on any path, requests that the later one is for.
fn catches(earlier: &AuthRule, later: &AuthRule) -> bool {
    let covers_every_path = match earlier.is_regex {
        true => matches!(earlier.path.as_str(), "/" | "^/" | ".*" | "^.*" | "^.*$" | "/.*" | "^/.*" | "^/.*$"),
        false => earlier.path == "/",
    };
    let covers = |directive| match (earlier.directives.get(directive), later.directives.get(directive)) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(covered), Some(wanted)) => wanted.split(' ').all(|item| covered.split(' ').any(|other| other == item)),
    };
    let authenticated = |rule: &AuthRule| match rule.directives.get("authenticated").map(String::as_str) {
        Some("any") => None,
        Some("no" | "off") => Some(false),
        _ => Some(true),
    };
    let same_clients = authenticated(earlier).zip(authenticated(later)).is_none_or(|(one, other)| one == other);
    covers_every_path && covers("methods") && covers("environments") && same_clients
}
