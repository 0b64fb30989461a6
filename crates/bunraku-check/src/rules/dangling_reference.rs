//! References that the agent cannot resolve.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind};

pub(super) static RULE: Rule = Rule { name: "dangling-reference", page: include_str!("dangling_reference.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let FailureKind::DanglingReference { parameter } = &failure.kind else { return None };
        let message = format!("{}: {}", context.plan.resource(failure.resource), failure.message);
        let finding = RULE.finding(Severity::RunFails, message).at(context.place_of(failure.resource, parameter));
        let finding = finding.symptom("The agent reports `Could not find ...` and gives up the run.");
        Some(finding.fix(format!("Declare the missing resource, or correct `{parameter}`.")).aspect(&failure.message))
    };
    context.plan.failures().iter().filter_map(finding).collect()
}
