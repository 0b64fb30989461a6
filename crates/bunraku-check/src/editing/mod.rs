//! The resources that edit a part of a file, and the resources that own a whole one.

mod augeas;
pub(crate) mod auth_conf;
mod claims;
pub(crate) mod file_line;
mod links;
mod owner;
mod satisfied;
mod targets;

use crate::Settings;
use bunraku_plan::Plan;

pub(crate) use claims::claims;
pub(crate) use owner::{Content, content_of, owner_of};
pub(crate) use satisfied::{is_satisfied, rewritten};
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
            None => {}
        }
    }
    edits
}
