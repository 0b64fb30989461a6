//! Fragments that the concat module cannot sort.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind};

pub(super) static RULE: Rule = Rule { name: "concat-order", page: include_str!("concat_order.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let FailureKind::UnsortableFragments { number, text } = failure.kind else { return None };
        let message = format!("{}: {}", context.plan.resource(failure.resource), failure.message);
        Some(
            RULE.finding(Severity::ResourceFails, message)
                .at(context.place(failure.resource))
                .at(context.place(number).noting("sorts as a number"))
                .at(context.place(text).noting("sorts as text"))
                .symptom(
                    "Every run fails with `comparison of Array with Array failed`, and the content is not written.",
                )
                .fix("Give every fragment a numeric `order`, or set `order => 'alpha'` on the file."),
        )
    };
    context.plan.failures().iter().filter_map(finding).collect()
}
