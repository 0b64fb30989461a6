//! Two spellings of one file's path.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind};

pub(super) static RULE: Rule = Rule { name: "duplicate-path", page: include_str!("duplicate_path.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let FailureKind::Duplicate { other } = failure.kind else { return None };
        let message = format!("{}: {}", context.plan.resource(failure.resource), failure.message);
        let finding =
            RULE.finding(Severity::RunFails, message).at(context.place(failure.resource)).at(context.place(other));
        let finding =
            finding.symptom("The agent reports `Cannot alias ...; resource already declared` and applies nothing.");
        Some(finding.fix("Declare the file once."))
    };
    context.plan.failures().iter().filter_map(finding).collect()
}
