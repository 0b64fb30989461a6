//! A concat file, and a `File` with its own idea of the same path.

use super::Rule;
use crate::context::{Context, applied};
use crate::{Finding, Severity};
use bunraku_catalog::Resource;
use bunraku_plan::is_absent;

pub(super) static RULE: Rule = Rule { name: "concat-and-file", page: include_str!("concat_and_file.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |(id, concat): (usize, &Resource)| {
        let assembly = context.plan.assembly(id)?;
        let file_id = assembly.declared_file?;
        let file = context.plan.resource(file_id);
        let (severity, role, symptom) = match (is_absent(concat), is_absent(file)) {
            (true, true) => return None,
            (true, false) => (
                Severity::WrongResult,
                "keeps the file",
                "The file stays, with the fragments as its content. There is no message.",
            ),
            (false, true) => {
                (Severity::WrongResult, "removes the file", "The file is never written. There is no message.")
            }
            _ if file.get("source").is_some() => (
                Severity::NeverSettles,
                "has a source",
                "The file keeps its source, and every run reports a change of content.",
            ),
            _ if file.get("content").is_some_and(|content| *content != assembly.content) => (
                Severity::WrongResult,
                "has content",
                "The fragments replace the File's own content, which is never written. There is no message.",
            ),
            _ => return None,
        };
        Some(
            RULE.finding(severity, format!("{concat} and {file} manage one path, and the File {role}"))
                .at(context.place(file_id).noting(role))
                .at(context.place(id).noting("assembles the fragments"))
                .symptom(symptom)
                .fix(format!(
                    "Remove one of the two, or give them different paths. Any content of {file} can be a fragment."
                )),
        )
    };
    applied(context.plan, "Concat_file").into_iter().filter_map(finding).collect()
}
