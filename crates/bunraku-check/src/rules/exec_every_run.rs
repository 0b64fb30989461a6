//! Commands that nothing holds back.

use super::Rule;
use crate::context::{Context, applied};
use crate::{Finding, Severity};
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, Reason};
use rustc_hash::FxHashSet;

pub(super) static RULE: Rule = Rule { name: "exec-every-run", page: include_str!("exec_every_run.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let links = context.plan.graph().links().iter();
    let refreshed: FxHashSet<usize> = links
        .filter(|link| matches!(link.reason, Reason::Subscribe | Reason::Notify))
        .map(|link| link.to.resource())
        .collect();
    let finding = |(id, exec): (usize, &Resource)| {
        let (symptom, fix) = match refreshed.contains(&id) {
            true => (
                "The command runs on every run, and twice when it is refreshed: a subscription is no guard.",
                "Add `refreshonly => true`.",
            ),
            false => (
                "The command runs on every run, so no run ends without a change.",
                "Add `creates`, `unless` or `onlyif`, or `refreshonly => true` with a subscription.",
            ),
        };
        RULE.finding(Severity::NeverSettles, format!("{exec} runs every time"))
            .at(context.place(id))
            .symptom(symptom)
            .fix(fix)
    };
    let runs_always = |(_, exec): &(usize, &Resource)| {
        !is_guarded(exec)
            && !is_decided_by_fact(context.plan, exec)
            && (exec.get("refreshonly").is_none() || exec.flag("refreshonly") == Some(false))
    };
    applied(context.plan, "Exec").into_iter().filter(runs_always).map(finding).collect()
}

/// The apt module lifts `refreshonly` for one run when a fact says that the last update is too old.
fn is_decided_by_fact(plan: &Plan, exec: &Resource) -> bool {
    let frequency = || plan.resource(plan.find("Class", "Apt")?).get("update")?.get("frequency")?.as_str();
    exec.title == "apt_update" && frequency().is_some_and(|frequency| frequency != "always")
}

/// Whether anything but `refreshonly` can keep the command from running.
pub(super) fn is_guarded(exec: &Resource) -> bool {
    let can_stop = |parameter, constant: &str| {
        let is_constant = |guard: &Data| {
            guard.as_str().is_some_and(|command| {
                ["", "/bin/", "/usr/bin/"].iter().any(|folder| command.trim().strip_prefix(folder) == Some(constant))
            })
        };
        exec.get(parameter).is_some_and(|guards| !guards.flattened().all(is_constant))
    };
    let has_path = exec.get("creates").is_some_and(|paths| paths.flattened().next().is_some());
    has_path || can_stop("onlyif", "true") || can_stop("unless", "false") || exec.get("schedule").is_some()
}
