//! What the agent removes although no resource names it, and the folders that it refuses to remove.

use crate::fetched::is_within_recursion;
use crate::{Fetched, Plan, Role, is_absent, path};
use bunraku_catalog::{Data, Resource};

impl Plan<'_> {
    /// The `File` that removes whatever file is at this clean path: a folder that purges, or one that is forced away.
    /// A path that has a `File` of its own is safe, and so is all below it.
    pub fn purged_by(&self, file: &str) -> Option<usize> {
        if self.declared_file(file).is_some() {
            return None;
        }
        let (id, relative) = self.enclosing(file)?;
        let folder = self.resource(id);
        let is_on = |parameter| folder.flag(parameter) == Some(true);
        let is_supplied =
            || self.supplied(id).into_iter().any(|file| file == relative || path::below(relative, file).is_some());
        let removes = (is_absent(folder) && is_on("force"))
            || (is_on("purge") && is_on("recurse") && is_within_recursion(folder, relative) && !is_supplied());
        (removes && self.may_remove(id)).then_some(id)
    }

    /// The recursive `File` that manages a path which has no `File` of its own, and whether its source has that file.
    pub fn covered_by(&self, file: &str) -> Option<(usize, bool)> {
        let (id, relative) = self.enclosing(file)?;
        let folder = self.resource(id);
        let reaches = folder.recurses() && is_within_recursion(folder, relative) && !self.is_noop(id);
        let is_supplied = self.supplied(id).contains(&relative);
        (reaches && (is_supplied || folder.flag("recurse") == Some(true))).then_some((id, is_supplied))
    }

    /// The nearest `File` above a path, and the way down from it.
    fn enclosing<'p>(&self, file: &'p str) -> Option<(usize, &'p str)> {
        let (folder, id) = path::ancestors(file).find_map(|folder| Some((folder, self.declared_file(folder)?)))?;
        Some((id, path::below(folder, file)?))
    }

    /// The paths below a `File` that its source is known to bring.
    pub fn supplied(&self, id: usize) -> Vec<&str> {
        match self.fetched(id) {
            Fetched::Files(files) => files.into_keys().collect(),
            Fetched::Checksums(files) => files.into_keys().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a `File` makes a folder. One that follows links accepts a link to a folder too.
    pub fn is_folder(&self, id: usize) -> bool {
        let file = self.resource(id);
        let copies_folder = || file.recurses() && self.supplied(id).iter().any(|below| !below.is_empty());
        file.type_name == "File"
            && file.text("links") != Some("follow")
            && file.get("ensure").map_or_else(copies_folder, |ensure| ensure.as_str() == Some("directory"))
    }

    /// The `File` that tries on every run to remove a folder at this clean path. It reports a change each time.
    pub fn fails_to_remove(&self, folder: &str) -> Option<usize> {
        self.remover(folder).filter(|id| self.lacks_force(*id, folder))
    }

    /// Whether a folder that is in the way of this `File` stays for want of `force`, as nothing else removes it.
    pub fn lacks_force(&self, id: usize, folder: &str) -> bool {
        let is_forced = |id: usize| {
            let file = self.resource(id);
            file.get("force").is_some() && file.flag("force") != Some(false)
        };
        let goes_with = |(user_id, user): (usize, &Resource)| {
            user.type_name == "User" && is_absent(user) && user.flag("managehome") == Some(true) && {
                let home =
                    user.text("home").map_or_else(|| format!("/home/{}", self.name(user_id)).into(), path::clean);
                home == folder || path::below(&home, folder).is_some()
            }
        };
        self.may_remove(id)
            && !is_forced(id)
            && !path::ancestors(folder).any(|above| self.remover(above).is_some_and(is_forced))
            && !self.managed().any(goes_with)
    }

    fn remover(&self, file: &str) -> Option<usize> {
        match self.declared_file(file) {
            Some(id) => (is_absent(self.resource(id)) && self.may_remove(id)).then_some(id),
            None => self.purged_by(file),
        }
    }

    /// With `replace => false`, whatever exists is in sync.
    fn may_remove(&self, id: usize) -> bool {
        !self.is_noop(id) && self.resource(id).flag("replace") != Some(false)
    }

    fn declared_file(&self, file: &str) -> Option<usize> {
        self.find("File", file).filter(|id| self.role(*id) == Role::Managed)
    }

    /// A purge spares what any resource of its type answers to. These are the titles and aliases by which one did
    /// that in `other` and none does here, each with what now removes it.
    pub fn exposed<'o>(&self, other: &Plan<'o>, id: usize) -> impl Iterator<Item = (&'o str, usize)> {
        let resource = other.resource(id);
        let aliases = resource.get("alias").into_iter().flat_map(Data::strings);
        let names = [resource.title.as_str()].into_iter().chain(aliases).filter(move |name| {
            let is_own = other.path(id).map_or(other.name(id) == *name, |own| own == path::clean(name));
            other.role(id) == Role::Managed && !is_own && self.find(&resource.type_name, name).is_none()
        });
        names.filter_map(|name| match resource.type_name.as_str() {
            "File" => Some((name, self.purged_by(name).or_else(|| self.tidied_by(name))?)),
            type_name => Some((name, self.type_purged_by(type_name)?)),
        })
    }

    /// A `Tidy` of this path or of a folder above it, whatever its conditions.
    fn tidied_by(&self, file: &str) -> Option<usize> {
        let reaches = |id: &usize| {
            let top = path::clean(self.name(*id));
            top == file || path::below(&top, file).is_some()
        };
        let tidies = self.managed().filter(|(id, tidy)| tidy.type_name == "Tidy" && !self.is_noop(*id));
        tidies.map(|(id, _)| id).find(reaches)
    }

    /// The `Resources` that removes the unmanaged instances of a type.
    pub fn type_purged_by(&self, type_name: &str) -> Option<usize> {
        let id = self.find("Resources", &type_name.to_ascii_lowercase())?;
        (self.resource(id).flag("purge") == Some(true) && !self.is_noop(id)).then_some(id)
    }
}
