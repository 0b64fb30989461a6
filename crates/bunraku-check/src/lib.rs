//! Finds what compiles, but fails or never settles on the host. Knows no output format.

mod context;
mod editing;
mod finding;
mod ldap;
mod mounts;
mod rules;
mod settings;

use bunraku_plan::Plan;
use context::Context;
use rustc_hash::{FxHashMap, FxHashSet};

pub use context::Side;
pub use finding::{Finding, Place, Severity};
pub use mounts::unverified_mounts;
pub use rules::{RULES, Rule};
pub use settings::{FileEditor, Settings, SettingsError, Silence};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checked {
    /// In the order of `RULES`, then of the catalog. Their text may hold a secret that is part of a title.
    pub findings: Vec<Finding>,
    pub silenced: Vec<Finding>,
}

pub fn check(side: Side, settings: &Settings) -> Checked {
    apply_silences(run_rules(side, None, settings), settings)
}

/// The findings that the new catalog has and the old one lacks, and those that only the step between them causes.
pub fn introduced(old: Side, new: Side, settings: &Settings) -> Checked {
    let mut findings = run_rules(new, Some(old), settings);
    if !findings.is_empty() {
        let earlier = run_rules(old, None, settings);
        let earlier = retitled(earlier, old.plan, new.plan);
        let known: FxHashSet<_> = earlier.iter().map(Finding::identity).collect();
        findings.retain(|finding| !known.contains(&finding.identity()));
    }
    apply_silences(findings, settings)
}

/// The old catalog's findings under the titles that their resources have now, less those that have lost one.
fn retitled(findings: Vec<Finding>, old: &Plan, new: &Plan) -> Vec<Finding> {
    if findings.is_empty() {
        return findings;
    }
    let successors = old.successors(new).into_iter().enumerate();
    let successors: FxHashMap<String, usize> =
        successors.filter_map(|(id, successor)| Some((old.resource(id).to_string(), successor?))).collect();
    let retitle = |mut finding: Finding| {
        for place in &mut finding.resources {
            place.resource = new.resource(*successors.get(&place.resource)?).to_string();
        }
        Some(finding)
    };
    findings.into_iter().filter_map(retitle).collect()
}

fn run_rules(side: Side, old: Option<Side>, settings: &Settings) -> Vec<Finding> {
    let context = Context::new(side, old, settings);
    RULES.iter().flat_map(|rule| (rule.find)(&context)).collect()
}

fn apply_silences(findings: Vec<Finding>, settings: &Settings) -> Checked {
    let (silenced, findings) =
        findings.into_iter().partition(|finding| settings.silences.iter().any(|silence| silence.covers(finding)));
    Checked { findings, silenced }
}
