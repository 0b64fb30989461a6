//! A file declared below a path that another resource keeps from being a folder.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_catalog::Resource;
use bunraku_plan::{Plan, Role, is_absent, path};

pub(super) static RULE: Rule = Rule { name: "blocked-path", page: include_str!("blocked_path.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let finding = |(id, file): (usize, &Resource)| {
        let own_path = plan.path(id).filter(|_| !plan.is_noop(id) && creates(plan, id))?;
        let above_id = path::ancestors(&own_path).find_map(|folder| plan.find("File", folder))?;
        let above = plan.resource(above_id);
        if plan.role(above_id) != Role::Managed || plan.is_noop(above_id) || above.flag("replace") == Some(false) {
            return None;
        }
        let (role, symptom) = if is_absent(above) && above.flag("force") == Some(true) {
            ("removes the folder", "Every run fails, as the folder does not exist.")
        } else if is_plain_file(above) {
            (
                "is a plain file",
                "Every run fails with `Not a directory`, or with `Is a directory` where the folder is there already.",
            )
        } else {
            return None;
        };
        Some(
            RULE.finding(Severity::ResourceFails, format!("{file} lies below {above}, which {role}"))
                .at(context.place(id).noting("needs the folder"))
                .at(context.place(above_id).noting(role))
                .symptom(symptom)
                .fix(format!("Make {above} a directory, or make {file} absent.")),
        )
    };
    plan.managed().filter_map(finding).collect()
}

/// A `File` with only a mode or an owner creates nothing.
pub(super) fn creates(plan: &Plan, id: usize) -> bool {
    let file = plan.resource(id);
    let has_substance = || ["ensure", "content", "source", "target"].iter().any(|name| file.get(name).is_some());
    !is_absent(file)
        && file.get("ensure").is_none_or(|ensure| ensure.as_str().is_some())
        && plan.assembly(id).map_or_else(has_substance, |assembly| assembly.declared_file.is_none())
}

/// `present` accepts a folder, and a `source` may be one.
pub(super) fn is_plain_file(file: &Resource) -> bool {
    match file.text("ensure") {
        _ if is_absent(file) => false,
        _ if file.type_name == "Concat_file" => true,
        Some(ensure) => ensure == "file" && file.get("source").is_none(),
        None => file.get("content").is_some(),
    }
}
