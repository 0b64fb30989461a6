//! The rules. Each is one file, beside its page, whose example and near miss are also its fixtures.

use crate::context::Context;
use crate::{Finding, SettingsError, Severity};

mod absent_account;
mod auth_rule_shadowed;
mod auth_rule_unsavable;
mod blocked_path;
mod concat_and_file;
mod concat_order;
mod conflicting_edits;
mod dangling_reference;
mod dependency_cycle;
mod duplicate_path;
mod edited_managed_file;
mod endless_edit;
mod exec_every_run;
mod invalid_value;
mod ldap_absent_hash;
mod ldap_array_value;
mod ldap_partial_hash;
mod ldap_refused_value;
mod ldap_tls_order;
mod ldap_unreadable_value;
mod missing_source;
mod orphan_fragment;
mod purged_folder;
mod refreshed_every_run;
mod unremoved_folder;

pub static RULES: [&Rule; 25] = [
    &dependency_cycle::RULE,
    &invalid_value::RULE,
    &dangling_reference::RULE,
    &duplicate_path::RULE,
    &blocked_path::RULE,
    &absent_account::RULE,
    &missing_source::RULE,
    &concat_order::RULE,
    &orphan_fragment::RULE,
    &edited_managed_file::RULE,
    &concat_and_file::RULE,
    &conflicting_edits::RULE,
    &endless_edit::RULE,
    &purged_folder::RULE,
    &unremoved_folder::RULE,
    &exec_every_run::RULE,
    &refreshed_every_run::RULE,
    &auth_rule_shadowed::RULE,
    &auth_rule_unsavable::RULE,
    &ldap_array_value::RULE,
    &ldap_partial_hash::RULE,
    &ldap_absent_hash::RULE,
    &ldap_unreadable_value::RULE,
    &ldap_refused_value::RULE,
    &ldap_tls_order::RULE,
];

pub struct Rule {
    pub name: &'static str,
    /// Markdown: the name as a heading, a one-line summary, the explanation, an example and a near miss.
    pub page: &'static str,
    pub(crate) find: fn(&Context) -> Vec<Finding>,
}

impl Rule {
    pub fn named(name: &str) -> Result<&'static Rule, SettingsError> {
        RULES.into_iter().find(|rule| rule.name == name).ok_or_else(|| {
            let likeness = |rule: &&Rule| strsim::sorensen_dice(rule.name, name);
            let nearest = RULES.into_iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
            SettingsError::UnknownRule { name: name.into(), nearest: nearest.map_or("", |rule| rule.name) }
        })
    }

    pub fn summary(&self) -> &'static str {
        self.page.lines().nth(2).unwrap_or_default()
    }

    fn finding(&self, severity: Severity, message: impl Into<String>) -> Finding {
        Finding {
            severity,
            rule: self.name,
            message: message.into(),
            resources: Vec::new(),
            symptom: String::new(),
            fix: String::new(),
            aspect: String::new(),
        }
    }
}
