//! An editor that never recognises its own edit.

use super::Rule;
use crate::context::Context;
use crate::editing::file_line::FileLine;
use crate::editing::{augeas, misread_by_inifile};
use crate::{Finding, Severity};
use bunraku_catalog::Resource;
use bunraku_plan::is_absent;

pub(super) static RULE: Rule = Rule { name: "endless-edit", page: include_str!("endless_edit.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |(id, editor): (usize, &Resource)| {
        let (parameter, problem, fix) = match editor.type_name.as_str() {
            "File_line" if never_finds_its_line(editor) => (
                "line",
                "has a line break in its `line`, so no line of the file equals it",
                "Remove the line break, and declare one resource for each line.",
            ),
            "Augeas" if editor.get("onlyif").is_none() && augeas::only_grows(editor) => (
                "changes",
                "adds a new node, and has no `onlyif`",
                "Add an `onlyif` such as `match NODE size == 0`, or name the node by its value.",
            ),
            "Ini_setting" | "Ini_subsetting" if !is_absent(editor) && editor.flag("refreshonly") != Some(true) => {
                let (parameter, problem) = misread_by_inifile(editor)?;
                (parameter, problem, "Take that out, or let a `file` or a `file_line` write the text.")
            }
            _ => return None,
        };
        let finding = RULE.finding(Severity::NeverSettles, format!("{editor} {problem}"));
        Some(finding.at(context.place_of(id, parameter)).symptom("Every run makes the edit again.").fix(fix))
    };
    context.plan.managed().filter(|(id, _)| !context.plan.is_noop(*id)).filter_map(finding).collect()
}

fn never_finds_its_line(editor: &Resource) -> bool {
    let line = editor.get("line").and_then(|line| line.unwrapped().as_str()).filter(|line| line.contains('\n'));
    !is_absent(editor) && line.is_some_and(|line| !FileLine::new(editor).is_satisfied_by(line))
}
