//! The resources that edit a part of a file, and the resources that own a whole one.

pub(crate) mod augeas;
pub(crate) mod auth_conf;
mod claims;
pub(crate) mod file_line;
mod links;
mod owner;
mod purge;
mod rivals;
mod satisfied;
mod syntax;
mod targets;

use crate::Settings;
use bunraku_plan::Plan;

pub(crate) use claims::{claims, claims_in, insists};
pub(crate) use owner::{Content, content_of, owner_of};
pub(crate) use purge::is_purger;
pub(crate) use rivals::{Dispute, Rival};
pub(crate) use satisfied::is_satisfied;
pub(crate) use syntax::misread_by_inifile;
pub(crate) use targets::target;

pub(crate) struct Edit {
    pub editor: usize,
    /// Clean, and past declared links. Augeas may give a node inside the file, without saying where the file's own
    /// path ends.
    pub path: String,
    pub is_exact: bool,
}

/// In the catalog's order.
pub(crate) fn edits(plan: &Plan, settings: &Settings) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (editor, resource) in plan.managed().filter(|(id, _)| !plan.is_noop(*id)) {
        let edit = |path: &str, is_exact| Edit { editor, path: links::followed(plan, path), is_exact };
        match target(plan, editor, settings) {
            Some(file) => edits.push(edit(&file, true)),
            None if resource.type_name == "Augeas" => {
                edits.extend(augeas::changes(resource).iter().map(|change| edit(&change.path, false)))
            }
            None if resource.type_name == "Cron" => {
                edits.extend(targets::crontabs(resource).map(|file| edit(&file, true)))
            }
            None if is_purger(plan, editor) => {
                edits.extend(purge::files(plan, editor).iter().map(|file| edit(file, true)))
            }
            None => {}
        }
    }
    edits
}
