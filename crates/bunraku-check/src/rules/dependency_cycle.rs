//! Resources that must each be applied before the other.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind, Link, Plan, Reason};

pub(super) static RULE: Rule = Rule { name: "dependency-cycle", page: include_str!("dependency_cycle.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let cycles = context.plan.failures().iter().filter_map(|failure| match &failure.kind {
        FailureKind::Cycle(links) => Some((failure, links)),
        _ => None,
    });
    let finding = |(failure, links): (&Failure, &Vec<Link>)| {
        let place = |link: &Link| {
            let parameter = match link.reason {
                Reason::Before => "before",
                Reason::Notify => "notify",
                _ => "",
            };
            context.place_of(link.from.resource(), parameter).noting(reason(context.plan, link))
        };
        let has = |is_wanted: fn(Reason) -> bool| links.iter().any(|link| is_wanted(link.reason));
        let fix = if has(|reason| matches!(reason, Reason::Automatic(_))) {
            "Remove one of the declared relationships. An automatic one gives way only to a relationship declared directly between its two resources."
        } else if has(|reason| matches!(reason, Reason::Enters | Reason::Leaves)) {
            "Remove one of the declared relationships, or declare it on the resources that need it rather than on their container."
        } else {
            "Remove one of the relationships."
        };
        Finding { resources: links.iter().map(place).collect(), ..RULE.finding(Severity::RunFails, &failure.message) }
            .symptom("The agent reports `Found 1 dependency cycle` and applies nothing.")
            .fix(fix)
    };
    cycles.map(finding).collect()
}

/// Why the link's first resource comes before its second.
fn reason(plan: &Plan, link: &Link) -> String {
    let next = plan.resource(link.to.resource());
    match link.reason {
        Reason::Require => format!("comes before {next}, which requires it"),
        Reason::Subscribe => format!("comes before {next}, which subscribes to it"),
        Reason::Before => format!("comes before {next}, by `before` or `->`"),
        Reason::Notify => format!("comes before {next}, by `notify` or `~>`"),
        Reason::Enters => format!("starts before {next}, which it contains"),
        Reason::Leaves => format!("comes before the end of {next}, which contains it"),
        Reason::Empty => "starts before it ends".into(),
        Reason::Automatic(cause) => format!("comes before {next} automatically ({cause})"),
    }
}
