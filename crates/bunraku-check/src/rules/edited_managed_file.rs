//! One resource owns a file's content, and another edits it.

use super::Rule;
use crate::context::Context;
use crate::editing::{Content, content_of, is_purger, is_satisfied, owner_of};
use crate::{Finding, Severity};
use std::collections::BTreeMap;

pub(super) static RULE: Rule = Rule { name: "edited-managed-file", page: include_str!("edited_managed_file.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let mut editors_by_file = BTreeMap::<(usize, &str), Vec<usize>>::new();
    for edit in &context.edits {
        if let Some(owned) = owner_of(context.plan, edit) {
            editors_by_file.entry(owned).or_default().push(edit.editor);
        }
    }
    let mut findings = Vec::new();
    for ((owner, file), mut editors) in editors_by_file {
        let content = content_of(context, owner, file);
        editors.dedup();
        // An editor that waits for a refresh keeps the fight going only if the owner sends it one.
        let acts = |editor: usize| {
            context.plan.resource(editor).flag("refreshonly") != Some(true)
                || context.plan.refreshes([owner]).reaches(editor)
        };
        editors.retain(|editor| acts(*editor) && !is_satisfied(context.plan, *editor, file, &content));
        findings.extend(editors.into_iter().map(|editor| finding(context, owner, editor, file, &content)));
    }
    findings
}

fn finding(context: &Context, owner_id: usize, editor_id: usize, file: &str, content: &Content) -> Finding {
    let (owner, editor) = (context.plan.resource(owner_id), context.plan.resource(editor_id));
    let (severity, role, symptom) = match content {
        Content::Absent if editor.type_name == "File_line" => {
            (Severity::ResourceFails, "removes the file", "Every run fails with `No such file or directory`.")
        }
        Content::Absent => {
            (Severity::NeverSettles, "removes the file", "Every run removes the file and creates it again.")
        }
        Content::Text(_) => (
            Severity::NeverSettles,
            "owns the content",
            "Each undoes the other on every run. The edit may seem never to be applied, and the diff to run backwards.",
        ),
        Content::Unseen => (
            Severity::NeverSettles,
            "owns the content",
            "Each undoes the other on every run, unless the content, which the catalog does not show, already has the edit.",
        ),
    };
    let purges = is_purger(context.plan, editor_id);
    let verb = if purges { "purges" } else { "edits" };
    let fix = match content {
        _ if purges => format!("Stop purging, or declare the entries as resources and give {owner} no content."),
        Content::Absent => format!("Remove {editor}, or stop removing the file."),
        _ if owner.type_name == "Concat_file" => format!("Make the edit a fragment of the file, and remove {editor}."),
        _ => format!("Put the edit into the content of {owner}, or give that `replace => false` or no content at all."),
    };
    RULE.finding(severity, format!("{editor} {verb} {file}, but {owner} {role}"))
        .at(context.place(editor_id).noting(format!("{verb} the file")))
        .at(context.place(owner_id).noting(role))
        .symptom(symptom)
        .fix(fix)
}
