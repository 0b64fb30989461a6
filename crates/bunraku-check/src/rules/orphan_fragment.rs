//! Fragments that no concat file takes.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};

pub(super) static RULE: Rule = Rule { name: "orphan-fragment", page: include_str!("orphan_fragment.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let finding = |id: usize| {
        let fragment = plan.resource(id);
        let (parameter, wanted) =
            ["target", "tag"].into_iter().find_map(|name| Some((name, fragment.get(name)?.strings().next()?)))?;
        let mut finding = RULE
            .finding(
                Severity::WrongResult,
                format!("{fragment} has the {parameter} {wanted}, which no concat file has"),
            )
            .at(context.place_of(id, parameter))
            .symptom(
                "The agent warns `Target Concat_file ... not found in the catalog`, and writes the fragment nowhere.",
            )
            .fix(format!("Declare the `concat`, correct `{parameter}`, or remove the fragment."));
        let file = plan.find("File", wanted);
        finding.resources.extend(file.map(|file| context.place(file).noting("takes no fragments")));
        Some(finding)
    };
    plan.orphans().filter_map(finding).collect()
}
