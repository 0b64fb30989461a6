//! Whether a file's content already is as an editor wants it, so that the editor does nothing.

use super::augeas::{self, Guard};
use super::claims::{Claim, claims, claims_in};
use super::file_line::FileLine;
use super::syntax::{entry_name, is_inifile, is_same_value, items, section_lines, settings_lines, value_in};
use super::{Content, auth_conf, purge};
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, is_absent};

pub(crate) fn is_satisfied(plan: &Plan, id: usize, file: &str, content: &Content) -> bool {
    let editor = plan.resource(id);
    let content = match content {
        Content::Text(text) => text.as_str(),
        // `file_line` fails on a file that does not exist, whatever it wants.
        Content::Absent if editor.type_name == "File_line" => return false,
        Content::Absent => "",
        // Removing what we cannot see to be there is no reason for alarm.
        Content::Unseen => return is_absent(editor),
    };
    match editor.type_name.as_str() {
        "File_line" => FileLine::new(editor).is_satisfied_by(content),
        "Puppet_auth" => has_auth_rule(plan, id, content),
        "Augeas" if is_held_back(plan, id, file, content) || augeas::finds_nothing_to_remove(editor, content) => true,
        "Ini_setting" if editor.get("value").is_none() && !is_absent(editor) => {
            let section = editor.text("section").unwrap_or_default();
            editor.text("setting").is_none_or(|key| ini_value(editor, content, section, key).is_some())
        }
        "Cron" => content.contains(&format!("# Puppet Name: {}\n", plan.name(id))) != is_absent(editor),
        "Ini_subsetting" => has_subsetting(editor, content),
        _ if purge::is_purger(plan, id) => !purge::removes_from(plan, id, content),
        type_name if entry_fields(type_name).is_some() => has_entry(plan, id, content),
        _ => match claims_in(plan, id, file).as_slice() {
            [] => is_absent(editor) && !content.contains(plan.name(id)),
            claims => claims.iter().all(|claim| holds(editor, claim, content)),
        },
    }
}

fn holds(editor: &Resource, claim: &Claim, content: &str) -> bool {
    let found = match is_inifile(editor) || (editor.type_name == "Augeas" && !claim.section.is_empty()) {
        true => ini_value(editor, content, &claim.section, &claim.key),
        false => settings_lines(content).find_map(|line| value_in(editor, line, &claim.key)),
    };
    match (found, &claim.value) {
        (Some(found), Some(wanted)) => is_same_value(editor, found, wanted),
        (found, wanted) => found.is_none() && wanted.is_none(),
    }
}

/// Of several lines for one key, the last counts.
fn ini_value<'c>(editor: &Resource, content: &'c str, section: &str, key: &str) -> Option<&'c str> {
    section_lines(editor, content, section).into_iter().rev().find_map(|line| value_in(editor, line, key))
}

/// Whether the `onlyif` of an `augeas` is certainly false.
fn is_held_back(plan: &Plan, id: usize, file: &str, content: &str) -> bool {
    let editor = plan.resource(id);
    let Some((node, guard)) = augeas::guard(editor) else { return false };
    let has = |value| Claim::on_node(&node, value).within(plan, file).map(|claim| holds(editor, &claim, content));
    match guard {
        Guard::IsMissing => has(None) == Some(false),
        Guard::DiffersFrom(value) => has(Some(value)) == Some(true),
        Guard::Equals(value) => has(None) == Some(false) && has(Some(value)) == Some(false),
    }
}

fn has_auth_rule(plan: &Plan, id: usize, content: &str) -> bool {
    let rules = auth_conf::parse(content, None);
    let rule = rules.iter().find(|rule| Some(rule.path.as_str()) == plan.resource(id).text("path"));
    let found = |claim: &Claim| match claim.key.as_str() {
        "ensure" => rule.map(|_| "present".into()),
        _ if claim.value.as_deref() == Some("") => claim.value.clone(),
        directive => rule?.directives.get(directive).cloned(),
    };
    claims(plan, id).iter().all(|claim| found(claim) == claim.value)
}

fn has_subsetting(editor: &Resource, content: &str) -> bool {
    let text = |parameter| editor.get(parameter).and_then(|value| value.unwrapped().scalar_text()).unwrap_or_default();
    let whole = ini_value(editor, content, &text("section"), &text("setting")).unwrap_or_default();
    let separator = editor.text("subsetting_separator").unwrap_or(" ");
    let mut parts = whole.trim_matches(['"', '\'']).split(separator).map(str::trim);
    let start = text("subsetting") + text("subsetting_key_val_separator");
    match is_absent(editor) {
        true => !parts.any(|part| part.starts_with(&*start)),
        false => parts.any(|part| part.strip_prefix(&*start) == Some(&text("value"))),
    }
}

/// For a type with one entry a line, the parameters whose values stand in that line.
pub(super) fn entry_fields(type_name: &str) -> Option<&'static [&'static str]> {
    Some(match type_name {
        "Host" => &["ip", "host_aliases", "comment"],
        "Mount" => &["device", "fstype", "options"],
        "Sshkey" | "Ssh_authorized_key" => &["key"],
        "Sshd_config_subsystem" => &["command"],
        _ => return None,
    })
}

fn has_entry(plan: &Plan, id: usize, content: &str) -> bool {
    let editor = plan.resource(id);
    let mut entries = settings_lines(content).filter(|line| is_entry_of(plan, id, line));
    if is_absent(editor) {
        return entries.next().is_none();
    }
    let fields = entry_fields(&editor.type_name).unwrap_or_default();
    let words = || fields.iter().filter_map(|field| editor.get(field)).flat_map(Data::strings).flat_map(items);
    // A host's aliases are all that follows its address and its name, in their order.
    let has_aliases = |line: &str| {
        let found = line.split('#').next().unwrap_or_default().split_whitespace().skip(2);
        editor.type_name != "Host" || editor.get("host_aliases").is_none_or(|aliases| aliases.strings().eq(found))
    };
    entries.any(|line| {
        has_aliases(line) && words().all(|word| items(line).any(|item| item.trim_start_matches('#') == word))
    })
}

pub(super) fn is_entry_of(plan: &Plan, id: usize, line: &str) -> bool {
    let type_name = plan.resource(id).type_name.as_str();
    // An `sshkey` may be titled `host@type`.
    let name = plan.name(id).split_once('@').filter(|_| type_name == "Sshkey").map_or(plan.name(id), |(host, _)| host);
    entry_name(type_name, line) == Some(name)
}
