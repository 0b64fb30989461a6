//! What leaves the catalog: Puppet removes nothing that it is no longer told about, unless something purges it.

use crate::changes::Found;
use crate::compare::Sides;
use crate::effects::stays_as_folder;
use crate::masking::{is_credential_name, is_withheld};
use crate::{Effect, EffectKind, NEEDS_FORCE};
use bunraku_catalog::Resource;
use bunraku_plan::{Fetched, Identity, Plan, Role, is_absent};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// These do something in a run, and are nothing on the host.
const TRANSIENT: [&str; 7] = ["Exec", "Filebucket", "Notify", "Postgresql_psql", "Resources", "Schedule", "Tidy"];

#[derive(Default)]
pub(crate) struct Leftovers {
    pub effects: Vec<Effect>,
    /// The new side's resources that remove some of them or try to, and so send a refresh.
    pub purgers: Vec<usize>,
    /// The new side's resources that now reach some of them, and may change or remove them.
    pub heirs: Vec<usize>,
}

pub(crate) fn find(sides: &Sides, found: &[Found]) -> Leftovers {
    let mut leftovers = Leftovers::default();
    for id in abandoned(sides, found) {
        let (resource, path) = (sides.old.resource(id), sides.old.path(id));
        let purger = path
            .as_ref()
            .map_or_else(|| sides.new.type_purged_by(&resource.type_name), |path| sides.new.purged_by(path));
        if let Some((heir, is_supplied)) = path.as_ref().and_then(|path| sides.new.covered_by(path)) {
            let folder = sides.new.resource(heir);
            let differs = |name| folder.get(name).is_some_and(|value| Some(value) != resource.get(name));
            leftovers
                .heirs
                .extend((is_supplied || ["mode", "owner", "group"].into_iter().any(differs)).then_some(heir));
            if is_supplied {
                continue;
            }
        }
        // The title may now belong to another thing.
        let name = format!("{}[{}]", sides.old.identity(id).type_name, path.as_deref().unwrap_or(sides.old.name(id)));
        if stays_as_folder(sides, id) {
            leftovers.push(EffectKind::Stays, name, Some(NEEDS_FORCE.to_owned()), purger);
        } else {
            leftovers.add(sides.new, name, purger, credential(resource, path.as_deref()));
        }
    }
    for (old_id, new_id) in found.iter().filter_map(|found| Some((found.old?, found.new))) {
        for (name, purger) in sides.new.exposed(sides.old, old_id) {
            let resource = format!("{}[{name}]", sides.old.resource(old_id).type_name);
            let remark = format!("if {} finds it", sides.new.resource(purger));
            leftovers.push(EffectKind::Deletes, resource, Some(remark), None);
            leftovers.heirs.push(purger);
        }
        for path in no_longer_copied(sides, old_id, new_id) {
            let kind = file_credential(sides.old.resource(old_id), &path);
            // A folder that leaves the catalog is told as a whole, but for its keys.
            if new_id.is_some() || kind.is_some() {
                leftovers.add(sides.new, format!("File[{path}]"), sides.new.purged_by(&path), kind);
            }
        }
    }
    leftovers
}

impl Leftovers {
    fn add(&mut self, new: &Plan, resource: String, purger: Option<usize>, credential: Option<&str>) {
        let (kind, remark) = match (purger, credential) {
            (Some(purger), _) => (EffectKind::Deletes, Some(format!("purged by {}", new.resource(purger)))),
            (None, Some(kind)) => (EffectKind::CredentialStays, Some(kind.to_owned())),
            (None, None) => (EffectKind::Stays, None),
        };
        self.push(kind, resource, remark, purger);
    }

    fn push(&mut self, kind: EffectKind, resource: String, remark: Option<String>, purger: Option<usize>) {
        self.purgers.extend(purger);
        self.effects.push(Effect { kind, resource, remark, chain: Vec::new(), within: None });
    }
}

/// The old resources whose thing on the host no new one manages.
fn abandoned(sides: &Sides, found: &[Found]) -> Vec<usize> {
    let (old, new) = (sides.old, sides.new);
    let may_leave = |found: &&Found| !found.continues || !found.attributes.is_empty();
    let candidates = found.iter().filter(may_leave).filter_map(|found| found.old).filter(|id| {
        let resource = old.resource(*id);
        old.role(*id) == Role::Managed && !TRANSIENT.contains(&resource.type_name.as_str()) && !is_absent(resource)
    });
    let is_kept =
        |id: &usize| sides.pairing.news[*id].is_some_and(|(new_id, _)| old.identity(*id) == new.identity(new_id));
    let candidates: Vec<usize> = candidates.filter(|id| !is_kept(id) && !old.is_noop(*id)).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let managed: FxHashSet<Identity> = new.managed().map(|(id, _)| new.identity(id)).collect();
    candidates.into_iter().filter(|id| !managed.contains(&old.identity(*id))).collect()
}

/// The files that a recursive `File` copied from its source, and that nothing manages now.
fn no_longer_copied(sides: &Sides, old_id: usize, new_id: Option<usize>) -> Vec<String> {
    let (old, new) = (sides.old, sides.new);
    let was_applied =
        old.resource(old_id).type_name == "File" && !old.is_noop(old_id) && !is_absent(old.resource(old_id));
    let Some((folder, Fetched::Files(before))) =
        old.path(old_id).filter(|_| was_applied).zip(Some(old.fetched(old_id)))
    else {
        return Vec::new();
    };
    let successor = new_id.filter(|id| new.path(*id).as_ref() == Some(&folder)).or_else(|| new.find("File", &folder));
    let after = match successor.map(|id| new.fetched(id)) {
        _ if successor.is_some_and(|id| is_absent(new.resource(id))) => return Vec::new(),
        Some(Fetched::Files(after)) => after,
        None | Some(Fetched::Nothing) => BTreeMap::new(),
        Some(_) => return Vec::new(),
    };
    let gone = before.into_keys().filter(|below| !below.is_empty() && !after.contains_key(below));
    let paths = gone.map(|below| format!("{}/{below}", folder.trim_end_matches('/')));
    paths.filter(|path| [old, new].iter().all(|plan| plan.find("File", path).is_none())).collect()
}

/// Why the resource looks like a way in.
fn credential(resource: &Resource, path: Option<&str>) -> Option<&'static str> {
    match path {
        Some(_) if matches!(resource.text("ensure"), Some("directory" | "link")) => None,
        Some(path) => file_credential(resource, path),
        None if resource.type_name == "Ssh_authorized_key" => Some("SSH key"),
        None => resource.parameters.keys().any(|name| is_withheld(resource, name)).then_some("holds a secret"),
    }
}

/// The same for a file that the resource writes.
fn file_credential(resource: &Resource, path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_key = (matches!(extension, "key" | "keytab" | "p12" | "pfx" | "jks") && !path.contains("/apt/"))
        || (extension == "pem" && stem.ends_with("key"))
        || (extension.is_empty() && (stem.starts_with("id_") || stem.starts_with("ssh_host_")))
        || resource.text("content").is_some_and(|content| content.contains("PRIVATE KEY-----"));
    let is_public = matches!(extension, "pub" | "gpg" | "asc" | "crt" | "csr");
    let is_named = extension == "netrc" || is_credential_name(&name) || is_credential_name(stem);
    if is_key {
        Some("private key")
    } else if is_withheld(resource, "content") || resource.get("content").is_some_and(crate::masking::is_sensitive) {
        Some("holds a secret")
    } else {
        (is_named && !is_public).then_some("credential")
    }
}
