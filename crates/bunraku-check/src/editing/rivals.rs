//! Whether two editors of different types undo each other in one file.

use super::claims::{Claim, claims_in};
use super::file_line::FileLine;
use super::satisfied::{entry_fields, is_entry_of};
use super::syntax::{is_inifile, is_same_value, sectioned_lines, value_in};
use super::{Content, content_of, is_satisfied, purge};
use crate::context::Context;
use bunraku_catalog::Resource;
use bunraku_plan::Plan;

/// An editor, with what it claims of the file.
pub(crate) struct Rival<'p> {
    pub id: usize,
    resource: &'p Resource,
    claims: Vec<Claim>,
}

pub(crate) struct Dispute {
    pub subject: String,
    /// The file ends with the line of each, and then settles.
    pub leaves_both: bool,
}

impl<'p> Rival<'p> {
    pub fn new(plan: &Plan<'p>, id: usize, file: &str) -> Self {
        let resource = plan.resource(id);
        let mut claims = claims_in(plan, id, file);
        // In other types a section is a block or a rule, to which a single line cannot be assigned.
        claims.retain(|claim| claim.section.is_empty() || resource.type_name == "Augeas" || is_inifile(resource));
        Rival { id, resource, claims }
    }

    /// What it disputes with a `file_line`. `all` are the file's editors.
    pub fn against_line(&self, context: &Context, file: &str, editor: &FileLine, all: &[Rival]) -> Option<Dispute> {
        let plan = context.plan;
        if let Some(line) = editor.wanted().filter(|_| editor.appends())
            && (purge::is_purger(plan, self.id)
                || (entry_fields(&self.resource.type_name).is_some() && is_entry_of(plan, self.id, line)))
            && !is_satisfied(plan, self.id, file, &Content::Text(line.into()))
        {
            return Some(Dispute { subject: format!("a line of {file}"), leaves_both: false });
        }
        let dispute = |claim: &Claim| {
            let subject = format!("`{}` in {file}", claim.key);
            let Some((line, edited)) = editor.wanted().and_then(|line| Some((line, self.edited(claim, line)?))) else {
                let is_removed = self.spellings(claim).iter().any(|written| editor.always_removes(written));
                return is_removed.then_some(Dispute { subject, leaves_both: false });
            };
            let replaces = editor.displaces(&edited);
            let is_disputed = edited != line
                && !editor.is_satisfied_by(&edited)
                && (replaces || editor.may_add_to(&claim.section, last_section(context, file, claim).as_deref()))
                && !all.iter().any(|other| other.keeps_elsewhere(claim, line));
            // Augeas cannot set a node of which there are two.
            let leaves_both = self.resource.type_name == "Augeas" && claim.value.is_some() && !replaces;
            is_disputed.then_some(Dispute { subject, leaves_both })
        };
        self.claims.iter().find_map(dispute)
    }

    /// What it writes, and another editor that reads whole lines then changes: a purge, or an `ini_subsetting`.
    pub fn against_reader(&self, plan: &Plan, file: &str, reader_id: usize) -> Option<String> {
        let reader = plan.resource(reader_id);
        let concerns = |claim: &&Claim| match reader.type_name.as_str() {
            "Ini_subsetting" => {
                reader.text("section").unwrap_or_default() == claim.section
                    && reader.text("setting") == Some(&claim.key)
            }
            _ => purge::is_purger(plan, reader_id),
        };
        let is_changed = |claim: &&Claim| {
            let line = self.spellings(claim).into_iter().next().unwrap_or_default();
            !is_satisfied(plan, reader_id, file, &Content::Text(format!("[{}]\n{line}", claim.section)))
        };
        self.claims.iter().filter(concerns).find(is_changed).map(|claim| format!("`{}` in {file}", claim.key))
    }

    /// A setting that it writes into a section which the other, an `augeas`, removes and does not fill again.
    pub fn against_removal(&self, file: &str, other: &Rival) -> Option<String> {
        let is_removed = |section: &str| {
            other.claims.iter().any(|claim| claim.section.is_empty() && claim.key == section && claim.value.is_none())
                && !other.claims.iter().any(|claim| claim.section == section)
        };
        let mut written =
            self.claims.iter().filter(|claim| claim.value.is_some() && other.resource.type_name == "Augeas");
        written.find(|claim| is_removed(&claim.section)).map(|claim| format!("`{}` in {file}", claim.section))
    }

    /// What it leaves of a line that holds the claimed setting: the line itself, another value, or nothing.
    fn edited(&self, claim: &Claim, line: &str) -> Option<String> {
        let found = value_in(self.resource, line, &claim.key)?;
        Some(match &claim.value {
            None => String::new(),
            Some(wanted) if is_same_value(self.resource, found, wanted) => line.into(),
            // Each item of such a list may have a line of its own.
            Some(wanted) if self.resource.type_name == "Sshd_config" && wanted.split(' ').any(|item| item == found) => {
                line.into()
            }
            Some(wanted) => format!("{}{wanted}", line.strip_suffix(found).or(line.trim_end().strip_suffix(found))?),
        })
    }

    /// With its line kept in another section, a `file_line` is content.
    fn keeps_elsewhere(&self, disputed: &Claim, line: &str) -> bool {
        let mut elsewhere = self.claims.iter().filter(|claim| claim.section != disputed.section);
        elsewhere.any(|claim| self.edited(claim, line).is_some_and(|edited| edited == line))
    }

    /// How it may write the setting in a file that lacks it. Only the lens knows for Augeas.
    fn spellings(&self, claim: &Claim) -> Vec<String> {
        let (key, separators) = match self.resource.type_name.as_str() {
            "Augeas" => (claim.key.as_str(), vec!["=", " = ", " "]),
            "Sshd_config" => (self.resource.text("key").unwrap_or(&self.resource.title), vec![" "]),
            "Mailalias" => (claim.key.as_str(), vec![": "]),
            "Ini_setting" => (claim.key.as_str(), vec![self.resource.text("key_val_separator").unwrap_or(" = ")]),
            "Sysctl" | "Postfix_main" | "Postgresql_conf" => (claim.key.as_str(), vec![" = "]),
            _ => (claim.key.as_str(), vec!["="]),
        };
        let spelt = |separator| Some(format!("{key}{separator}{}", claim.value.as_ref()?));
        separators.into_iter().filter_map(spelt).collect()
    }
}

/// The section at the end of the content with which the catalog seeds the file, if that has the claimed one too.
fn last_section(context: &Context, file: &str, claim: &Claim) -> Option<String> {
    let Content::Text(seed) = content_of(context, context.plan.find("File", file)?, file) else { return None };
    let sections: Vec<&str> = sectioned_lines(&seed).map(|(section, _)| section).collect();
    sections
        .last()
        .filter(|_| claim.section.is_empty() || sections.contains(&&*claim.section))
        .map(|last| (*last).into())
}
