//! The rules' finer cases, on small catalogs. The command's tests compile each rule's example and near miss.

mod auth;
mod editors;
mod execs;
mod folders;
mod ldap;
#[path = "../../../bunraku-plan/tests/plan/lines.rs"]
mod lines;
mod resources;
mod rivals;
mod settings;

use bunraku_check::{Checked, Settings, Side, check, introduced};
use bunraku_plan::Plan;
use lines::catalog;

fn checked(lines: &str, settings: &Settings) -> Checked {
    check(Side { plan: &Plan::new(&catalog(lines), None), root: None }, settings)
}

fn names(checked: Checked) -> String {
    checked.findings.iter().map(|finding| finding.rule).collect::<Vec<_>>().join(" ")
}

/// The rule of each finding.
fn found(lines: &str) -> String {
    names(checked(lines, &Settings::default()))
}

fn found_between(old: &str, new: &str) -> String {
    let (old, new) = (catalog(old), catalog(new));
    let (old, new) = (Plan::new(&old, None), Plan::new(&new, None));
    names(introduced(Side { plan: &old, root: None }, Side { plan: &new, root: None }, &Settings::default()))
}
