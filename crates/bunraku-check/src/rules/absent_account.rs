//! A resource that needs a user or group which the catalog removes.

use super::Rule;
use super::blocked_path::creates;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, Role, is_absent};

pub(super) static RULE: Rule = Rule { name: "absent-account", page: include_str!("absent_account.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let is_removed =
        |id: &usize| plan.role(*id) == Role::Managed && !plan.is_noop(*id) && is_absent(plan.resource(*id));
    let mut findings = Vec::new();
    for (id, resource) in plan.managed().filter(|(id, _)| !plan.is_noop(*id)) {
        for (parameter, type_name) in needs(plan, id, resource) {
            let mut names = resource.get(parameter).into_iter().flat_map(Data::strings);
            let Some(account_id) = names.find_map(|name| plan.find(type_name, name).filter(is_removed)) else {
                continue;
            };
            let account = plan.resource(account_id);
            findings.push(
                RULE.finding(Severity::ResourceFails, format!("{resource} needs {account}, which is absent"))
                    .at(context.place_of(id, parameter).noting(format!("names it in `{parameter}`")))
                    .at(context.place(account_id).noting("removes it"))
                    .symptom(format!("Every run fails, as the {} does not exist.", type_name.to_lowercase()))
                    .fix(format!("Make {resource} absent too, change its `{parameter}`, or keep {account}.")),
            );
        }
    }
    findings
}

/// The parameters that name an account, each with the account's type.
fn needs(plan: &Plan, id: usize, resource: &Resource) -> &'static [(&'static str, &'static str)] {
    match resource.type_name.as_str() {
        "File" | "Concat_file" if creates(plan, id) => &[("owner", "User"), ("group", "Group")],
        "User" if !is_absent(resource) => &[("gid", "Group"), ("groups", "Group")],
        _ => &[],
    }
}
