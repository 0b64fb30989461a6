//! Refreshes that start at a `notify` resource, which changes on every run.

use super::Rule;
use super::exec_every_run::is_guarded;
use crate::context::{Context, applied};
use crate::{Finding, Severity};
use bunraku_plan::Reaction;

pub(super) static RULE: Rule = Rule { name: "refreshed-every-run", page: include_str!("refreshed_every_run.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let messages = applied(plan, "Notify").into_iter().filter(|(_, message)| message.get("schedule").is_none());
    let refreshes = plan.refreshes(messages.map(|(id, _)| id));
    let finding = |id: usize| {
        let resource = plan.resource(id);
        let effect = match plan.reaction(id) {
            Reaction::Restart if resource.get("schedule").is_none() => "restarts",
            Reaction::Run
                if resource.flag("refreshonly") == Some(true)
                    && resource.type_name == "Exec"
                    && !is_guarded(resource) =>
            {
                "runs"
            }
            _ => return None,
        };
        let origin = refreshes.chain(id).first()?.from.resource();
        Some(
            RULE.finding(
                Severity::NeverSettles,
                format!("{} refreshes {resource} on every run", plan.resource(origin)),
            )
            .at(context.place(origin).noting("changes on every run"))
            .at(context.place(id).noting("is refreshed"))
            .symptom(format!("{resource} {effect} on every run."))
            .fix("Move the `notify` resource out of what sends the refresh, or log with `warning()` instead."),
        )
    };
    refreshes.reached().filter_map(finding).collect()
}
