//! Sources that the file server does not have.

use super::Rule;
use crate::context::Context;
use crate::mounts::{self, Flaw};
use crate::{Finding, Severity};
use bunraku_catalog::Served;
use bunraku_plan::{Failure, FailureKind, Plan};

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
    let missing: Vec<&Failure> = missing.collect();
    let others = fetchers(context.plan).filter(|id| missing.iter().all(|failure| failure.resource != *id));
    missing.iter().copied().map(finding).chain(others.filter_map(|id| flawed(context, id))).collect()
}

/// With a checksum of its own, a file asks the server only when the host's copy differs.
fn fetchers<'p>(plan: &'p Plan) -> impl Iterator<Item = usize> + 'p {
    plan.managed().flat_map(|(id, resource)| {
        let fragments = plan.assembly(id).map_or(&[][..], |assembly| &assembly.fragments);
        let is_file = resource.type_name == "File" && resource.get("checksum_value").is_none();
        fragments.iter().copied().chain(is_file.then_some(id))
    })
}

/// The agent tries each source in turn, until one exists or the server refuses one.
fn flawed(context: &Context, id: usize) -> Option<Finding> {
    let (plan, resource) = (context.plan, context.plan.resource(id));
    let mut first = None;
    for url in resource.get("source")?.flattened() {
        let url = url.as_str()?;
        match mounts::flaw(url, plan, context.settings) {
            Some(flaw) if flaw.is_refused => {
                first = Some(flaw);
                break;
            }
            Some(flaw) => first = first.or(Some(flaw)),
            None if plan.provenance()?.served.get(url)? == &Served::Missing => {}
            None => return None,
        }
    }
    let Flaw { problem, fix, .. } = first?;
    let finding = RULE.finding(Severity::ResourceFails, format!("{resource}: its source {problem}"));
    Some(finding.at(context.place_of(id, "source")).symptom("Every run fails with `Could not retrieve`.").fix(fix))
}
