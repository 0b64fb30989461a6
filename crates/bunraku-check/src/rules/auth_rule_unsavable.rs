//! `puppet_auth` values that nothing validates, and that Augeas cannot write.

use super::Rule;
use crate::context::{Context, applied};
use crate::editing::auth_conf::{additions, creates};
use crate::{Finding, Severity};
use bunraku_catalog::Resource;

pub(super) static RULE: Rule = Rule { name: "auth-rule-unsavable", page: include_str!("auth_rule_unsavable.md"), find };

const SYMPTOM: &str =
    "the run logs the change, then fails with `Failed to save Augeas tree to file`, and the file stays as it was.";

fn find(context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |id: usize, severity, parameter: &str, problem: &str, condition: &str, fix: &str| {
        let finding = RULE.finding(severity, format!("{} {problem}", context.plan.resource(id)));
        findings.push(
            finding
                .at(context.place_of(id, parameter))
                .aspect(parameter)
                .symptom(format!("{condition} {SYMPTOM}"))
                .fix(fix),
        );
    };
    for (id, resource) in applied(context.plan, "Puppet_auth").into_iter().filter(|(_, resource)| creates(resource)) {
        for (parameter, problem, fix) in problems(resource) {
            report(id, Severity::ResourceFails, parameter, problem, "Each time,", fix);
        }
    }
    for addition in additions(context).iter().filter(|addition| !addition.rule.directives.contains_key("authenticated"))
    {
        let (severity, condition) = match addition.file_is_shown {
            true => (Severity::ResourceFails, "Each time,"),
            false => (Severity::WrongResult, "On a host whose file lacks the rule,"),
        };
        report(
            addition.id,
            severity,
            "authenticated",
            "has no `authenticated`, which a new rule needs",
            condition,
            "Add `authenticated => 'yes'`.",
        );
    }
    findings
}

/// Each with its parameter and its fix.
fn problems(resource: &Resource) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let any_item = |parameter, is_wrong: fn(&str) -> bool| {
        let mut items = resource.get(parameter).into_iter().flat_map(|value| value.flattened());
        items.any(|item| item.scalar_text().is_some_and(|text| is_wrong(&text)))
    };
    [
        (resource.get("path").is_none(), ("path", "has no `path`, which does not default to the title", "Set `path`.")),
        (
            any_item("methods", |method| !matches!(method, "find" | "search" | "save" | "destroy")),
            (
                "methods",
                "has an unknown method",
                "List only find, search, save and destroy, each as an item of its own.",
            ),
        ),
        (
            any_item("authenticated", |value| !matches!(value, "yes" | "no" | "on" | "off" | "any")),
            ("authenticated", "has an `authenticated` that auth.conf cannot hold", "Use 'yes', 'no' or 'any'."),
        ),
        (
            any_item("allow_ip", |address| address.contains('*')),
            ("allow_ip", "has a wildcard in `allow_ip`", "Write the network with a prefix length, as in 10.0.0.0/16."),
        ),
    ]
    .into_iter()
    .filter_map(|(is_wrong, problem)| is_wrong.then_some(problem))
}
