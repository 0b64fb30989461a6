//! The resources that remove from a file every entry that has no resource: `resources`, and a user's `purge_ssh_keys`.

use super::syntax::{entry_name, sectioned_lines};
use super::targets::{default_file, openstack_file};
use bunraku_catalog::{Data, capitalize};
use bunraku_plan::{Plan, is_absent};
use rustc_hash::FxHashSet;

pub(crate) fn is_purger(plan: &Plan, id: usize) -> bool {
    matches!(plan.resource(id).type_name.as_str(), "Resources" | "User")
}

/// A type lists its instances from its default file only.
pub(super) fn files(plan: &Plan, id: usize) -> Vec<String> {
    let purger = plan.resource(id);
    if purger.type_name == "Resources" {
        let purges = purger.flag("purge") == Some(true);
        return default_file(&capitalize(plan.name(id))).filter(|_| purges).into_iter().collect();
    }
    let file = |entry: &Data| match &*entry.scalar_text()? {
        "true" => Some(format!("{}/.ssh/authorized_keys", purger.text("home")?)),
        path => match path.strip_prefix("~/").or(path.strip_prefix("%h/")) {
            Some(below_home) => Some(format!("{}/{below_home}", purger.text("home")?)),
            None => path.starts_with('/').then(|| path.into()),
        },
    };
    let entries = purger.get("purge_ssh_keys").filter(|_| !is_absent(purger));
    entries.into_iter().flat_map(Data::flattened).filter_map(file).collect()
}

/// Whether the content has an entry that it removes.
pub(super) fn removes_from(plan: &Plan, id: usize, content: &str) -> bool {
    let is_user = plan.resource(id).type_name == "User";
    let type_name = capitalize(if is_user { "ssh_authorized_key" } else { plan.name(id) });
    let declared = plan.managed().filter(|(_, resource)| resource.type_name == type_name);
    let declared: FxHashSet<String> = declared
        .flat_map(|(id, resource)| [resource.title.as_str(), plan.name(id)].map(str::to_ascii_lowercase))
        .collect();
    let is_ini = openstack_file(&type_name).is_some();
    let name = |(section, line): (&str, &str)| match is_ini {
        true => Some(format!("{section}/{}", line.split_once('=')?.0.trim())),
        false => entry_name(&type_name, line).map(Into::into),
    };
    sectioned_lines(content).filter_map(name).any(|name| !declared.contains(&name.to_ascii_lowercase()))
}
