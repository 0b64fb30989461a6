//! The settings that an editor wants in its file.

use super::augeas::{self, Action, Guard};
use super::links;
use super::targets::openstack_file;
use bunraku_catalog::{Data, Layout};
use bunraku_plan::{Plan, is_absent, path};

#[derive(Debug, PartialEq)]
pub(crate) struct Claim {
    /// An INI section, an sshd `Match` block, an auth.conf rule, or the parent of an Augeas node.
    pub section: String,
    pub key: String,
    /// `None` wants the setting gone. May be a secret.
    pub value: Option<String>,
}

impl Claim {
    pub(super) fn on_node(node: &str, value: Option<String>) -> Self {
        let (section, key) = node.rsplit_once('/').unwrap_or_default();
        Claim { section: section.into(), key: key.into(), value }
    }

    /// A claim on an Augeas node with its section relative to the file, if it is in that file.
    pub(super) fn within(self, plan: &Plan, file: &str) -> Option<Self> {
        let parent = links::followed(plan, &self.section);
        let section = if parent == file { "" } else { path::below(file, &parent)? };
        Some(Claim { section: section.into(), ..self })
    }
}

/// The claims of an editor of this file, in the same terms for every type.
pub(crate) fn claims_in(plan: &Plan, id: usize, file: &str) -> Vec<Claim> {
    let claims = claims(plan, id);
    match plan.resource(id).type_name.as_str() {
        "Augeas" => claims.into_iter().filter_map(|claim| claim.within(plan, file)).collect(),
        _ => claims,
    }
}

/// Whether the editor acts whenever the file is not as it claims. An `onlyif` may merely repeat a claim.
pub(crate) fn insists(plan: &Plan, id: usize) -> bool {
    let editor = plan.resource(id);
    let repeats_claim = || match augeas::guard(editor) {
        Some((node, Guard::DiffersFrom(value))) => claims(plan, id) == [Claim::on_node(&node, Some(value))],
        _ => false,
    };
    editor.flag("refreshonly") != Some(true) && (editor.get("onlyif").is_none() || repeats_claim())
}

/// Empty where the type does not deal in settings of one value each.
pub(crate) fn claims(plan: &Plan, id: usize) -> Vec<Claim> {
    let resource = plan.resource(id);
    let text = |parameter| resource.text(parameter).unwrap_or_default();
    let name_or = |parameter| resource.text(parameter).unwrap_or(plan.name(id));
    let setting = |section: &str, key: &str, value: Option<&Data>| {
        let value = if is_absent(resource) { None } else { Some(spelt(value?)) };
        Some(Claim { section: section.into(), key: key.trim().into(), value })
    };
    let value = resource.get("value");
    let claim = match resource.type_name.as_str() {
        _ if resource.flag("array_append") == Some(true) => None,
        "Augeas" => return augeas_claims(plan, id),
        "Puppet_auth" => {
            let directives = super::auth_conf::DIRECTIVES.iter().filter(|name| resource.get(name).is_some());
            let mut claims: Vec<_> =
                directives.filter_map(|name| setting(text("path"), name, resource.get(name))).collect();
            claims.extend(setting(text("path"), "ensure", Some(&"present".into())));
            return claims;
        }
        "Ini_setting" => setting(text("section"), text("setting"), value),
        "Ini_subsetting" => setting(text("section"), &format!("{} {}", text("setting"), text("subsetting")), value),
        "Sysctl" => setting("", name_or("key"), value.or(resource.get("val"))),
        "Shellvar" => setting("", name_or("variable"), value),
        "Sshd_config" => setting(text("condition"), &name_or("key").to_ascii_lowercase(), value),
        "Postfix_main" => setting("", name_or("setting"), value),
        "Postgresql_conf" => setting("", name_or("key"), value),
        "Mailalias" => setting("", plan.name(id), resource.get("recipient")),
        other if openstack_file(other).is_some() => plan.name(id).split_once('/').and_then(|(section, key)| {
            let unset = resource.text("ensure_absent_val").unwrap_or("<SERVICE DEFAULT>");
            let written = |value: Option<String>| value.filter(|value| value != unset).map(as_in_python);
            setting(section, key, value).map(|claim| Claim { value: written(claim.value), ..claim })
        }),
        _ => None,
    };
    claim.into_iter().collect()
}

/// OpenStack's types write `True` and `False`.
fn as_in_python(value: String) -> String {
    ["True", "False"].into_iter().find(|word| word.eq_ignore_ascii_case(&value)).map_or(value, String::from)
}

/// Only unconditional changes of one plainly named node, and of those the last.
fn augeas_claims(plan: &Plan, id: usize) -> Vec<Claim> {
    let mut claims: Vec<Claim> = Vec::new();
    for change in augeas::changes(plan.resource(id)) {
        let value = match change.action {
            _ if !augeas::is_plain(&change.path) => return Vec::new(),
            Action::Set(value) => Some(value),
            Action::Remove => None,
            Action::Insert | Action::Other => return Vec::new(),
        };
        let claim = Claim::on_node(&change.path, value);
        claims.retain(|earlier| earlier.section != claim.section || earlier.key != claim.key);
        claims.push(claim);
    }
    claims
}

/// The items of a list, with spaces between them.
fn spelt(value: &Data) -> String {
    let item = |item: &Data| match item.unwrapped().scalar_text() {
        Some(text) => text.trim().to_owned(),
        None => String::from_utf8_lossy(&item.to_json(Layout::Compact)).into_owned(),
    };
    value.flattened().map(item).collect::<Vec<_>>().join(" ")
}
