//! Sources that the file server does not have.

use super::Rule;
use crate::context::Context;
use crate::{Finding, Severity};
use bunraku_plan::{Failure, FailureKind};

pub(super) static RULE: Rule = Rule { name: "missing-source", page: include_str!("missing_source.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let finding = |failure: &Failure| {
        let resource = context.plan.resource(failure.resource);
        let report = if resource.type_name == "File" { "information from environment ... " } else { "" };
        RULE.finding(Severity::ResourceFails, format!("{resource}: {}", failure.message))
            .at(context.place_of(failure.resource, "source"))
            .symptom(format!("Every run fails with `Could not retrieve {report}source(s)`."))
            .fix("Add the file below the module's `files` folder, correct the URL, or list a fallback after it.")
    };
    let missing = context.plan.failures().iter().filter(|failure| failure.kind == FailureKind::MissingSource);
    missing.map(finding).chain(short_of_a_slash(context)).collect()
}

fn short_of_a_slash(context: &Context) -> impl Iterator<Item = Finding> {
    context.plan.managed().filter_map(|(id, file)| {
        let first = file.get("source")?.strings().next()?;
        (file.type_name == "File" && first.starts_with("puppet://modules/")).then(|| {
            RULE.finding(Severity::ResourceFails, format!("{file}: its source is on a server named `modules`"))
                .at(context.place_of(id, "source"))
                .symptom("Every run fails, as there is no such server.")
                .fix("Start the URL with three slashes: `puppet:///modules/`.")
        })
    })
}
