//! Whether a file's content already is as an editor wants it, so that the editor does nothing.

use super::claims::{Claim, claims};
use super::file_line::FileLine;
use super::targets::openstack_file;
use super::{Content, auth_conf, links};
use crate::context::is_absent;
use bunraku_catalog::{Data, Resource};
use bunraku_plan::{Plan, path};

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
    let claims = claims(plan, id);
    let holds_all = |read: &dyn Fn(&Claim) -> Option<String>| {
        !claims.is_empty() && claims.iter().all(|claim| read(claim) == claim.value)
    };
    let has_entry = |parameters: &[&str]| has_entry(plan, id, parameters, content);
    match editor.type_name.as_str() {
        "File_line" => FileLine::new(editor).is_satisfied_by(content),
        "Puppet_auth" => {
            let rules = auth_conf::parse(content, None);
            let rule = rules.iter().find(|rule| Some(rule.path.as_str()) == editor.text("path"));
            holds_all(&|claim| match claim.key.as_str() {
                "ensure" => rule.map(|_| "present".into()),
                _ if claim.value.as_deref() == Some("") => claim.value.clone(),
                directive => rule?.directives.get(directive).cloned(),
            })
        }
        "Augeas" => holds_all(&|claim| {
            let node = links::followed(plan, &claim.section);
            let section = path::below(file, &node).unwrap_or_default();
            // Lenses differ in whether quotes belong to the value.
            let found = if section.is_empty() {
                plain_value(content, &claim.key)
            } else {
                section_lines(content, section).find_map(|line| value_after(line.strip_prefix(&claim.key)?))
            }?;
            claim.value.clone().filter(|wanted| unquoted(wanted) == unquoted(found)).or(Some(found.into()))
        }),
        "Host" => has_entry(&["ip", "host_aliases"]),
        "Mount" => has_entry(&["device", "fstype", "options"]),
        "Sshkey" | "Ssh_authorized_key" => has_entry(&["key"]),
        "Sshd_config_subsystem" => has_entry(&["command"]),
        _ if is_inifile(editor) => holds_all(&|claim| {
            section_lines(content, &claim.section).find_map(|line| ini_value(editor, line, &claim.key)).map(Into::into)
        }),
        _ if claims.is_empty() => is_absent(editor) && !content.contains(plan.name(id)),
        _ => holds_all(&|claim| {
            let found = unquoted(plain_value(content, &claim.key)?);
            claim.value.clone().filter(|wanted| items(wanted).eq(items(found))).or(Some(found.into()))
        }),
    }
}

/// The line as the editor leaves it, if it holds the claimed setting with another value.
pub(crate) fn rewritten(editor: &Resource, claim: &Claim, line: &str) -> Option<String> {
    let wanted = claim.value.as_deref()?;
    let found = match editor.type_name.as_str() {
        "Augeas" | "Puppet_auth" => None,
        _ if is_inifile(editor) => ini_value(editor, line, &claim.key).filter(|found| *found != wanted),
        _ if !claim.section.is_empty() => None,
        _ => plain_value(line, &claim.key).filter(|found| !items(unquoted(found)).eq(items(unquoted(wanted)))),
    }?;
    Some(format!("{}{wanted}", line.trim_end().strip_suffix(found)?))
}

fn is_inifile(editor: &Resource) -> bool {
    editor.type_name == "Ini_setting" || openstack_file(&editor.type_name).is_some()
}

fn settings_lines(content: &str) -> impl Iterator<Item = &str> {
    content.lines().map(str::trim).filter(|line| !line.starts_with(['#', ';']))
}

fn section_lines<'c>(content: &'c str, section: &str) -> impl Iterator<Item = &'c str> {
    let mut current = "";
    settings_lines(content).filter(move |line| {
        current = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')).unwrap_or(current);
        current == section
    })
}

/// To the inifile module, a key is all that precedes the separator, spaces included.
fn ini_value<'l>(editor: &Resource, line: &'l str, key: &str) -> Option<&'l str> {
    let rest = line.trim_start().strip_prefix(key)?;
    let value = match editor.text("key_val_separator").unwrap_or("=").trim() {
        "" => rest.strip_prefix([' ', '\t']),
        separator => rest.trim_start().strip_prefix(separator),
    };
    value.map(str::trim)
}

/// In a file of `key value`, `key = value` or `key: value` lines.
fn plain_value<'c>(content: &'c str, key: &str) -> Option<&'c str> {
    settings_lines(content).find_map(|line| {
        let (start, rest) = line.strip_prefix("export ").unwrap_or(line).split_at_checked(key.len())?;
        value_after(rest).filter(|_| start.eq_ignore_ascii_case(key))
    })
}

fn value_after(rest: &str) -> Option<&str> {
    let value = rest.trim_start();
    value.strip_prefix(['=', ':']).or((value.len() < rest.len()).then_some(value)).map(str::trim)
}

fn unquoted(value: &str) -> &str {
    value.trim_matches(['"', '\''])
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', '\t', ',']).filter(|item| !item.is_empty())
}

/// In a file of one entry a line: whether a line holds the resource's name and these parameters' values; or, for a
/// resource that is absent, whether no line holds its name.
fn has_entry(plan: &Plan, id: usize, parameters: &[&str], content: &str) -> bool {
    let editor = plan.resource(id);
    let holds = |line: &str, wanted: &str| items(wanted).all(|word| items(line).any(|item| item == word));
    let mut entries = settings_lines(content).filter(|line| holds(line, plan.name(id)));
    if is_absent(editor) {
        return entries.next().is_none();
    }
    let values = || parameters.iter().filter_map(|parameter| editor.get(parameter)).flat_map(Data::strings);
    entries.any(|line| values().all(|value| holds(line, value)))
}
