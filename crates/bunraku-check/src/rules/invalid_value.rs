//! Values that compile, and that the type rejects on the agent.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind};

pub(super) static RULE: Rule = Rule { name: "invalid-value", page: include_str!("invalid_value.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let FailureKind::InvalidValue { parameter } = &failure.kind else { return None };
        let resource = context.plan.resource(failure.resource);
        let fix = if failure.message.ends_with("there is no `path`") {
            "Give the program's full path, or set `path`.".into()
        } else if failure.message.contains("more than one of") {
            "Keep only one of them.".into()
        } else {
            format!("Correct `{parameter}`.")
        };
        let finding = RULE.finding(Severity::RunFails, format!("{resource}: {}", failure.message));
        let finding = finding.at(context.place_of(failure.resource, parameter)).aspect(parameter.as_str());
        Some(finding.symptom("The agent reports `Failed to apply catalog` and applies nothing.").fix(fix))
    };
    context.plan.failures().iter().filter_map(finding).collect()
}
