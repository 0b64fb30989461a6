//! What leaves the catalog: Puppet removes nothing that it is no longer told about, unless something purges it.

use crate::changes::Found;
use crate::compare::Sides;
use crate::effects::{effect, is_absent};
use crate::masking::{is_credential_name, is_withheld};
use crate::{Effect, EffectKind};
use bunraku_catalog::Resource;
use bunraku_plan::{Identity, Plan, Role};
use rustc_hash::FxHashSet;

/// These do something in a run, and are nothing on the host.
const TRANSIENT: [&str; 7] = ["Exec", "Filebucket", "Notify", "Postgresql_psql", "Resources", "Schedule", "Tidy"];

pub(crate) fn find(sides: &Sides, found: &[Found]) -> Vec<Effect> {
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
    candidates.into_iter().filter(|id| !managed.contains(&old.identity(*id))).map(|id| fate(old, new, id)).collect()
}

fn fate(old: &Plan, new: &Plan, id: usize) -> Effect {
    let resource = old.resource(id);
    let path = old.path(id);
    let purger = path.as_ref().map_or_else(|| new.type_purged_by(&resource.type_name), |path| new.purged_by(path));
    let mut effect = match (purger, credential(resource, path.as_deref())) {
        (Some(purger), _) => {
            effect(EffectKind::Deletes, resource, Some(&format!("purged by {}", new.resource(purger))))
        }
        (None, Some(kind)) => effect(EffectKind::CredentialStays, resource, Some(kind)),
        (None, None) => effect(EffectKind::Stays, resource, None),
    };
    // The title may now belong to another thing.
    let identity = old.identity(id);
    effect.resource = format!("{}[{}]", identity.type_name, path.unwrap_or_else(|| old.name(id).into()));
    effect
}

/// Why the resource looks like a way in.
fn credential(resource: &Resource, path: Option<&str>) -> Option<&'static str> {
    let Some(path) = path else {
        return match resource.type_name.as_str() {
            "Ssh_authorized_key" => Some("SSH key"),
            _ if resource.parameters.keys().any(|name| is_withheld(resource, name)) => Some("holds a secret"),
            _ => None,
        };
    };
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_key = (matches!(extension, "key" | "keytab" | "p12" | "pfx" | "jks") && !path.contains("/apt/"))
        || (extension == "pem" && stem.ends_with("key"))
        || (extension.is_empty() && (stem.starts_with("id_") || stem.starts_with("ssh_host_")))
        || resource.text("content").is_some_and(|content| content.contains("PRIVATE KEY-----"));
    let is_public = matches!(extension, "pub" | "gpg" | "asc" | "crt" | "csr");
    match resource.text("ensure") {
        Some("directory" | "link") => None,
        _ if is_key => Some("private key"),
        _ if is_withheld(resource, "content") || resource.get("content").is_some_and(crate::masking::is_sensitive) => {
            Some("holds a secret")
        }
        _ if is_public => None,
        _ if extension == "netrc" || is_credential_name(&name) || is_credential_name(stem) => Some("credential"),
        _ => None,
    }
}
