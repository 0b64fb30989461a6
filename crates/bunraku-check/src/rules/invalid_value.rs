//! Values that compile, and that the type rejects on the agent.

use super::Rule;
use crate::context::{Context, applied};
use crate::{Finding, Severity};
use bunraku_catalog::Resource;
use bunraku_plan::{Failure, FailureKind, is_absent};
use bunraku_value::Regexp;

pub(super) static RULE: Rule = Rule { name: "invalid-value", page: include_str!("invalid_value.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let FailureKind::InvalidValue { parameter } = &failure.kind else { return None };
        let resource = context.plan.resource(failure.resource);
        let fix = if failure.message.ends_with("there is no `path`") {
            "Give the program's full path, or set `path`.".into()
        } else if failure.message.contains("more than one of") {
            "Keep only one of them.".into()
        } else if parameter == "provider" {
            "Correct `provider`, or add the module that has it.".into()
        } else {
            format!("Correct `{parameter}`.")
        };
        let finding = RULE.finding(Severity::RunFails, format!("{resource}: {}", failure.message));
        let finding = finding.at(context.place_of(failure.resource, parameter)).aspect(parameter.as_str());
        Some(finding.symptom("The agent reports `Failed to apply catalog` and applies nothing.").fix(fix))
    };
    context.plan.failures().iter().filter_map(finding).chain(unusable(context)).chain(bad_patterns(context)).collect()
}

/// Values that pass the type's validation, and fail only when they are applied.
fn unusable(context: &Context) -> Vec<Finding> {
    let finding = |(id, file): (usize, &Resource)| {
        let lacks_target = file.text("ensure") == Some("link") && file.get("target").or(file.get("source")).is_none();
        let (parameter, problem, error, fix) = match file.text("mode") {
            _ if lacks_target => (
                "ensure",
                "it is a link without a `target`",
                "Cannot create a symlink without a target",
                "Set `target`.",
            ),
            Some(mode) if misuses_capital_x(mode) && !is_absent(file) && file.get("target").is_none() => (
                "mode",
                "`mode` has an X after = or -",
                "X only works with the '+' operator",
                "Write `u=rw,u+X` for `u=rwX`.",
            ),
            _ => return None,
        };
        let finding =
            RULE.finding(Severity::ResourceFails, format!("{file}: {problem}")).at(context.place_of(id, parameter));
        Some(finding.aspect(parameter).symptom(format!("The resource fails with `{error}`.")).fix(fix))
    };
    applied(context.plan, "File").into_iter().filter_map(finding).collect()
}

fn bad_patterns(context: &Context) -> Vec<Finding> {
    let finding = |(id, editor): (usize, &Resource)| {
        Regexp::new(editor.text("match")?).err()?;
        let finding = RULE.finding(Severity::ResourceFails, format!("{editor}: `match` is not a regular expression"));
        Some(
            finding
                .at(context.place_of(id, "match"))
                .symptom("The resource fails with `Could not evaluate`.")
                .fix("Put a backslash before each bracket that stands for itself."),
        )
    };
    applied(context.plan, "File_line").into_iter().filter_map(finding).collect()
}

fn misuses_capital_x(mode: &str) -> bool {
    mode.match_indices('X')
        .any(|(at, _)| mode[..at].rmatches(['+', '-', '=']).next().is_some_and(|action| action != "+"))
}
