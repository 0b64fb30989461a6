//! Something created in a folder from which the agent removes all that it does not manage.

use super::Rule;
use crate::context::{Context, is_absent};
use crate::editing::{Content, is_satisfied};
use crate::{Finding, Severity};
use bunraku_catalog::Data;
use bunraku_plan::path;
use rustc_hash::FxHashSet;

pub(super) static RULE: Rule = Rule { name: "purged-folder", page: include_str!("purged_folder.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let mut seen = FxHashSet::default();
    let mut findings = Vec::new();
    for edit in &context.edits {
        if let Some(folder) = plan.purged_by(&edit.path)
            && !is_satisfied(plan, edit.editor, &edit.path, &Content::Absent)
            && seen.insert((edit.editor, folder))
        {
            findings.push(finding(context, edit.editor, folder, &edit.path));
        }
    }
    for (id, resource) in plan.managed().filter(|(id, resource)| !plan.is_noop(*id) && !is_absent(resource)) {
        let created: Vec<&str> = match resource.type_name.as_str() {
            "Exec" if resource.flag("refreshonly") == Some(true) => continue,
            "Exec" => resource.get("creates").into_iter().flat_map(Data::strings).collect(),
            // An archive that says what it extracts does not miss its download.
            "Archive" => vec![resource.text("creates").unwrap_or(plan.name(id))],
            "Vcsrepo" | "Ssl_pkey" | "X509_cert" | "X509_request" | "Dhparam" => vec![plan.name(id)],
            _ => continue,
        };
        // One path that survives is enough to hold an exec back.
        let folders: Option<Vec<usize>> = created.iter().map(|file| plan.purged_by(&path::clean(file))).collect();
        if let Some((folder, file)) = folders.unwrap_or_default().into_iter().zip(created).next() {
            findings.push(finding(context, id, folder, file));
        }
    }
    findings
}

fn finding(context: &Context, creator_id: usize, folder_id: usize, file: &str) -> Finding {
    let (creator, folder) = (context.plan.resource(creator_id), context.plan.resource(folder_id));
    let (severity, verb, symptom) = match creator.type_name.as_str() {
        "File_line" => (
            Severity::ResourceFails,
            "edits",
            "The file is removed, and then every run fails with `No such file or directory`.",
        ),
        _ => (Severity::NeverSettles, "creates", "Every run removes the file and creates it again."),
    };
    let role = if is_absent(folder) { "removes the folder" } else { "purges the folder" };
    RULE.finding(severity, format!("{creator} {verb} {file}, but {folder} {role}"))
        .at(context.place(creator_id).noting(format!("{verb} the file")))
        .at(context.place(folder_id).noting(role))
        .symptom(symptom)
        .fix(match is_absent(folder) {
            true => format!("Remove {creator}, or stop removing the folder."),
            false => "Declare a `file` without content for the path, or add its name to the folder's `ignore`.".into(),
        })
}
