//! Something created in a folder from which the agent removes all that it does not manage.

use super::Rule;
use crate::context::{Context, applied};
use crate::editing::{Content, is_satisfied};
use crate::{Finding, Severity};
use bunraku_catalog::Data;
use bunraku_plan::{Plan, Role, is_absent, path};
use rustc_hash::FxHashSet;

pub(super) static RULE: Rule = Rule { name: "purged-folder", page: include_str!("purged_folder.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let tidies = applied(plan, "Tidy");
    let purged_by = |file: &str| {
        plan.purged_by(file).or_else(|| Some(tidies.iter().find(|(id, _)| tidies_always(plan, *id, file))?.0))
    };
    let mut seen = FxHashSet::default();
    let mut findings = Vec::new();
    for edit in &context.edits {
        if let Some(folder) = purged_by(&edit.path)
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
        let rests_on_creates =
            resource.type_name == "Exec" && resource.get("unless").or(resource.get("onlyif")).is_none();
        let remover = |file: &&str| {
            let file = path::clean(file);
            purged_by(&file).or_else(|| absent_file(plan, &file).filter(|_| rests_on_creates))
        };
        let folders: Option<Vec<usize>> = created.iter().map(remover).collect();
        if let Some((folder, file)) = folders.unwrap_or_default().into_iter().zip(created).next() {
            findings.push(finding(context, id, folder, file));
        }
    }
    findings
}

/// Without an age or a size, a `tidy` removes every file that it reaches and that has no `File`.
fn tidies_always(plan: &Plan, id: usize, file: &str) -> bool {
    let tidy = plan.resource(id);
    let text = |parameter| tidy.get(parameter).and_then(Data::scalar_text);
    let top = path::clean(plan.name(id));
    let depth = if top == file { Some(0) } else { path::below(&top, file).map(|below| below.split('/').count()) };
    let reach = text("recurse").map_or(0, |recurse| match &*recurse {
        "true" | "inf" => usize::MAX,
        limit => limit.parse().unwrap_or(0),
    });
    let name = file.rsplit('/').next().unwrap_or_default();
    let is_matched = |patterns: &Data| patterns.strings().any(|pattern| path::matches_glob(pattern, name));
    depth.is_some_and(|depth| depth <= reach)
        && ["age", "size", "schedule"].iter().all(|limit| tidy.get(limit).is_none())
        && tidy.get("matches").is_none_or(is_matched)
        && plan.find("File", file).is_none()
}

fn absent_file(plan: &Plan, file: &str) -> Option<usize> {
    plan.find("File", file)
        .filter(|id| plan.role(*id) == Role::Managed && !plan.is_noop(*id) && is_absent(plan.resource(*id)))
}

fn finding(context: &Context, creator_id: usize, folder_id: usize, file: &str) -> Finding {
    let (creator, folder) = (context.plan.resource(creator_id), context.plan.resource(folder_id));
    let removed = if context.plan.path(folder_id) == Some(path::clean(file)) { "file" } else { "folder" };
    let is_editor = context.edits.iter().any(|edit| edit.editor == creator_id);
    let (severity, verb, symptom) = match creator.type_name.as_str() {
        _ if is_editor && is_absent(folder) && removed == "folder" => {
            (Severity::ResourceFails, "edits", "Every run fails, as the folder does not exist.")
        }
        "File_line" => (
            Severity::ResourceFails,
            "edits",
            "The file is removed, and then every run fails with `No such file or directory`.",
        ),
        _ => (Severity::NeverSettles, "creates", "Every run removes the file and creates it again."),
    };
    let role = format!("{} the {removed}", if is_absent(folder) { "removes" } else { "purges" });
    RULE.finding(severity, format!("{creator} {verb} {file}, but {folder} {role}"))
        .at(context.place(creator_id).noting(format!("{verb} the file")))
        .at(context.place(folder_id).noting(role))
        .symptom(symptom)
        .fix(match is_absent(folder) {
            true => format!("Remove {creator}, or stop removing the {removed}."),
            false if folder.type_name == "Tidy" => format!("Give {folder} an `age` or narrower `matches`."),
            false => "Declare a `file` without content for the path, or add its name to the folder's `ignore`.".into(),
        })
}
