//! A folder that the agent is told to remove, and keeps for want of `force`.

use super::Rule;
use super::blocked_path::{creates, is_plain_file};
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Fetched, Plan, is_absent, path};
use std::collections::BTreeMap;

pub(super) static RULE: Rule = Rule { name: "unremoved-folder", page: include_str!("unremoved_folder.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let (now, earlier) = (folders(plan), context.old.map(folders).unwrap_or_default());
    let was_kept =
        |folder: &str| earlier.contains_key(folder) && context.old.is_some_and(|old| remover(old, folder).is_some());
    let left = earlier.keys().filter(|folder| !now.contains_key(*folder));
    let kept = now.keys().chain(left).filter_map(|folder| {
        let id = remover(plan, folder)?;
        let is_outermost = path::ancestors(folder).all(|above| remover(plan, above) != Some(id));
        (is_outermost && !was_kept(folder)).then(|| never_settles(context, id, folder, now.get(folder).copied()))
    });
    let replaced = context.old.into_iter().flat_map(|old| {
        let declared = old.managed().filter(|(id, _)| old.is_folder(*id) && !old.is_noop(*id));
        declared.filter_map(|(id, _)| replacement(context, &old.path(id)?))
    });
    kept.chain(replaced).collect()
}

/// The folders on a host that has the catalog applied, each with a resource that makes or needs it.
fn folders(plan: &Plan) -> BTreeMap<String, usize> {
    let mut folders = BTreeMap::new();
    for (id, resource) in plan.managed() {
        let Some(own) = plan.path(id).filter(|_| !plan.is_noop(id) && creates(plan, id)) else { continue };
        let mut add_above = |file: &str| {
            for folder in path::ancestors(file) {
                if folders.contains_key(folder) || plan.find("File", folder).is_some_and(|id| is_link(plan, id)) {
                    break;
                }
                folders.insert(folder.to_owned(), id);
            }
        };
        add_above(&own);
        if resource.recurses() {
            for below in plan.supplied(id).into_iter().filter(|below| below.contains('/')) {
                add_above(&format!("{}/{below}", own.trim_end_matches('/')));
            }
        }
        if plan.is_folder(id) {
            folders.insert(own.into_owned(), id);
        }
    }
    folders
}

fn is_link(plan: &Plan, id: usize) -> bool {
    let file = plan.resource(id);
    match file.text("ensure") {
        Some(ensure) => ensure == "link" || path::is_absolute(ensure),
        None => file.text("target").is_some(),
    }
}

/// A source that we have not seen may supply the folder.
fn remover(plan: &Plan, folder: &str) -> Option<usize> {
    plan.fails_to_remove(folder).filter(|id| {
        let file = plan.resource(*id);
        file.get("schedule").is_none()
            && (is_absent(file) || !matches!(plan.fetched(*id), Fetched::Unknown | Fetched::Missing))
    })
}

fn never_settles(context: &Context, id: usize, folder: &str, needed_by: Option<usize>) -> Finding {
    let (plan, file) = (context.plan, context.plan.resource(id));
    let verb = if plan.path(id).as_deref() == Some(folder) { "remove" } else { "purge" };
    let refreshes = plan.refreshes([id]);
    let refreshed = refreshes.reached().filter(|id| plan.reaction(*id).acts());
    let refreshed: Vec<String> = refreshed.map(|id| plan.resource(id).to_string()).collect();
    let refresh =
        if refreshed.is_empty() { String::new() } else { format!(", and refreshes {}", refreshed.join(", ")) };
    let fix = match needed_by.map(|id| plan.resource(id)) {
        Some(inner) if is_absent(file) => {
            format!("Make {file} a directory, or add `force => true` and make {inner} absent.")
        }
        Some(_) => format!("Declare {folder} as a directory."),
        None => format!("Add `force => true` to {file}, which removes all that the folder holds."),
    };
    let mut finding = RULE
        .finding(Severity::NeverSettles, format!("{file} cannot {verb} the folder {folder} without `force`"))
        .at(context.place(id).noting(format!("tries to {verb} the folder")))
        .aspect(folder)
        .symptom(format!("The folder stays. Every run logs `Not removing directory` and reports a change{refresh}."))
        .fix(fix);
    finding.resources.extend(needed_by.map(|id| context.place(id).noting("needs the folder")));
    finding
}

fn replacement(context: &Context, folder: &str) -> Option<Finding> {
    let plan = context.plan;
    let id = plan.find("File", folder).filter(|id| plan.path(*id).as_deref() == Some(folder))?;
    let file = plan.resource(id);
    let is_replaced = is_plain_file(file) || (is_link(plan, id) && !file.recurses());
    // A command may clear the way, as in a migration.
    let follows_command = || {
        let mut links = plan.graph().links().iter();
        links.any(|link| link.to.resource() == id && plan.resource(link.from.resource()).type_name == "Exec")
    };
    (is_replaced && plan.lacks_force(id, folder) && !follows_command()).then(|| {
        RULE.finding(Severity::ResourceFails, format!("{file} cannot replace the folder {folder} without `force`"))
            .at(context.place(id))
            .symptom("The folder stays. Every run logs `Not removing directory`, and the resource fails.")
            .fix(format!("Add `force => true` to {file}, which removes all that the folder holds."))
    })
}
