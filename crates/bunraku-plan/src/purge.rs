//! What the agent removes although no resource names it.

use crate::fetched::is_within_recursion;
use crate::{Fetched, Plan, Role, path};

impl Plan<'_> {
    /// The `File` that removes whatever file is at this clean path: a folder that purges, or one that is forced away.
    /// A path that has a `File` of its own is safe, and so is all below it.
    pub fn purged_by(&self, file: &str) -> Option<usize> {
        let declared = |path: &str| self.find("File", path).filter(|id| self.role(*id) == Role::Managed);
        if declared(file).is_some() {
            return None;
        }
        let (folder_path, id) = path::ancestors(file).find_map(|folder| Some((folder, declared(folder)?)))?;
        let (folder, relative) = (self.resource(id), path::below(folder_path, file)?);
        let is_on = |parameter| folder.flag(parameter) == Some(true);
        let is_supplied = || match self.fetched(id) {
            Fetched::Files(files) => files.contains_key(relative),
            Fetched::Checksums(files) => files.contains_key(relative),
            _ => false,
        };
        let removes = (folder.text("ensure") == Some("absent") && is_on("force"))
            || (is_on("purge") && is_on("recurse") && is_within_recursion(folder, relative) && !is_supplied());
        (removes && !self.is_noop(id)).then_some(id)
    }

    /// The `Resources` that removes the unmanaged instances of a type.
    pub fn type_purged_by(&self, type_name: &str) -> Option<usize> {
        let id = self.find("Resources", &type_name.to_ascii_lowercase())?;
        (self.resource(id).flag("purge") == Some(true) && !self.is_noop(id)).then_some(id)
    }
}
