//! Every reason not to start a run.

use crate::providers::Provider;
use crate::{Level, Log, Settings};
use bunraku_catalog::{Resource, is_metaparameter};
use bunraku_check::{Finding, Side};
use bunraku_plan::{FailureKind, Plan, Role};
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

const TWO_OWNERS: [&str; 2] = ["edited-managed-file", "concat-and-file"];
const WARNINGS: [&str; 3] = ["conflicting-edits", "purged-folder", "auth-rule-shadowed"];

/// Logs the reasons, and tells whether there are any.
pub(crate) fn refuses(plan: &Plan, settings: &Settings, log: &mut Log) -> bool {
    let mut reasons = failures(plan);
    reasons.extend(unappliable(plan, settings));
    let check = bunraku_check::Settings { confdir: settings.confdir.clone(), ..Default::default() };
    let left_out = LazyCell::new(|| left_out(plan, settings));
    for finding in bunraku_check::check(Side { plan, root: settings.root.as_deref() }, &check).findings {
        let applied = finding.resources.iter().filter(|place| !left_out.contains(&place.resource)).count();
        if applied == 0 {
            continue;
        }
        // A `File` writes its concat's fragments even when the concat is left out.
        let both_write = applied == finding.resources.len() || finding.rule == "concat-and-file";
        if TWO_OWNERS.contains(&finding.rule) && both_write && !settings.allow_two_owners {
            reasons.push(format!("{}\n  To apply it all the same, give --allow-two-owners.", describe(&finding)));
        } else if TWO_OWNERS.contains(&finding.rule) || WARNINGS.contains(&finding.rule) {
            log.say(Level::Warning, "", &describe(&finding));
        }
    }
    reasons.iter().for_each(|reason| log.say(Level::Error, "", reason));
    !reasons.is_empty()
}

/// The resources of which the tags select nothing. A finding may name a container in place of what it holds.
fn left_out(plan: &Plan, settings: &Settings) -> HashSet<String> {
    let selected = plan.managed().filter(|(_, resource)| settings.selects(resource));
    let used: HashSet<_> = selected.flat_map(|(id, _)| plan.ancestors(id).chain([id])).collect();
    let unused = plan.catalog().resources.iter().enumerate().filter(|(id, _)| !used.contains(id));
    unused.filter(|(_, resource)| !settings.selects(resource)).map(|(_, resource)| resource.to_string()).collect()
}

fn describe(finding: &Finding) -> String {
    let places: String = finding.resources.iter().map(|place| format!("\n  {place}")).collect();
    format!("{}{places}\n  {}", finding.message, finding.fix)
}

fn located(resource: &Resource) -> String {
    match resource.file.as_ref().zip(resource.line) {
        Some((file, line)) => format!("{resource} ({file}:{line})"),
        None => resource.to_string(),
    }
}

fn reason(resource: &Resource, complaint: &str) -> String {
    format!("{}: {complaint}", located(resource))
}

/// Whether the complaint is about an attribute whose value the plan has rejected already.
fn is_repeated(plan: &Plan, id: usize, complaint: &str) -> bool {
    plan.failures().iter().filter(|failure| failure.resource == id).any(|failure| {
        matches!(&failure.kind, FailureKind::InvalidValue { parameter } if complaint.contains(&format!("`{parameter}`")))
    })
}

fn failures(plan: &Plan) -> Vec<String> {
    let fatal = plan.failures().iter().filter(|failure| failure.stops_run());
    let reasons = fatal.map(|failure| match failure.kind {
        FailureKind::Cycle(_) => format!("Found a {}", failure.message),
        _ => reason(plan.resource(failure.resource), &failure.message),
    });
    reasons.collect()
}

fn unappliable(plan: &Plan, settings: &Settings) -> Vec<String> {
    let mut reasons = Vec::new();
    let mut without_provider = BTreeMap::<&str, Vec<String>>::new();
    for (id, resource) in plan.catalog().resources.iter().enumerate() {
        // A fragment is written with its file, whatever its own tags.
        if !(plan.role(id) == Role::Fragment || plan.role(id) == Role::Managed && settings.selects(resource)) {
            continue;
        }
        let Some(provider) = Provider::of(&resource.type_name) else {
            without_provider.entry(&resource.type_name).or_default().push(located(resource));
            continue;
        };
        let is_known =
            |name: &str| provider.accepts(name) || is_metaparameter(name) && !matches!(name, "schedule" | "audit");
        let unknown = resource.parameters.keys().filter(|name| !is_known(name));
        let mut complaints: Vec<_> = unknown.map(|name| format!("cannot apply the attribute `{name}`")).collect();
        if let Some(name) = resource.text("provider").filter(|name| !provider.variants.contains(name)) {
            complaints.push(format!("cannot apply the provider '{name}'"));
        }
        let mut invalid = Vec::new();
        (provider.validate)(resource, plan.name(id), &mut invalid);
        complaints.extend(invalid.into_iter().filter(|complaint| !is_repeated(plan, id, complaint)));
        reasons.extend(complaints.iter().map(|complaint| reason(resource, complaint)));
    }
    let types = without_provider.iter();
    reasons.extend(
        types.map(|(name, users)| format!("Cannot apply the type {}: {}", name.to_lowercase(), users.join(", "))),
    );
    reasons
}
