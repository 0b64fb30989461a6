//! Settings and entries in the text of a file, read as well as can be without the file's own grammar.

use super::targets::openstack_file;
use bunraku_catalog::Resource;

pub(super) fn is_inifile(editor: &Resource) -> bool {
    matches!(editor.type_name.as_str(), "Ini_setting" | "Ini_subsetting") || openstack_file(&editor.type_name).is_some()
}

/// Trimmed, and without comments.
pub(super) fn settings_lines(content: &str) -> impl Iterator<Item = &str> {
    content.lines().map(str::trim).filter(|line| is_setting(line))
}

fn is_setting(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(['#', ';'])
}

/// Each line of an INI file with the name of its section.
pub(super) fn sectioned_lines(content: &str) -> impl Iterator<Item = (&str, &str)> {
    lines_under_headers(content, "[", "]")
}

/// The lines of one section, whose header is as this editor writes it.
pub(super) fn section_lines<'c>(editor: &Resource, content: &'c str, section: &str) -> Vec<&'c str> {
    let (prefix, suffix) = (editor.text("section_prefix").unwrap_or("["), editor.text("section_suffix").unwrap_or("]"));
    lines_under_headers(content, prefix, suffix).filter(|(name, _)| *name == section).map(|(_, line)| line).collect()
}

fn lines_under_headers<'c>(content: &'c str, prefix: &str, suffix: &str) -> impl Iterator<Item = (&'c str, &'c str)> {
    // White space at a line's end, a carriage return too, is part of the value.
    let lines = content.split('\n').map(str::trim_start).filter(|line| is_setting(line));
    lines.scan("", move |section, line| {
        *section = line.trim_end().strip_prefix(prefix).and_then(|line| line.strip_suffix(suffix)).unwrap_or(section);
        Some((*section, line))
    })
}

/// The value that the line gives to the key, in the syntax of this editor's files.
pub(super) fn value_in<'l>(editor: &Resource, line: &'l str, key: &str) -> Option<&'l str> {
    let line = line.trim_start();
    // To the inifile module, a key is all that precedes the separator, and a value all that follows, spaces included.
    if is_inifile(editor) {
        let rest = line.strip_prefix(key)?;
        let value = match editor.text("key_val_separator").unwrap_or("=").trim() {
            "" => rest.strip_prefix([' ', '\t']),
            separator => rest.trim_start().strip_prefix(separator),
        };
        return value.map(|value| value.trim_start_matches([' ', '\t']));
    }
    let line = line.trim_end();
    let (start, rest) = line.strip_prefix("export ").unwrap_or(line).split_at_checked(key.len())?;
    let ignores_case = matches!(editor.type_name.as_str(), "Sshd_config" | "Postgresql_conf");
    let value = rest.trim_start();
    let value = value.strip_prefix(['=', ':']).or((value.len() < rest.len()).then_some(value))?;
    (start == key || ignores_case && start.eq_ignore_ascii_case(key)).then(|| value.trim())
}

/// Why an `ini_setting` or an `ini_subsetting` never reads back what it wrote, and the parameter at fault.
pub(crate) fn misread_by_inifile(editor: &Resource) -> Option<(&'static str, &'static str)> {
    let text = |parameter| editor.get(parameter)?.flattened().next()?.unwrapped().as_str();
    let separator = Some(text("key_val_separator").unwrap_or("=").trim()).filter(|sign| !sign.is_empty());
    let (key, value) = (text("setting")?.trim(), text("value").unwrap_or_default());
    let is_part = editor.type_name == "Ini_subsetting" && editor.flag("use_exact_match") != Some(true);
    let is_split = || value.trim_end() != value || value.contains(text("subsetting_separator").unwrap_or(" "));
    if key.starts_with(['#', ';']) {
        Some(("setting", "has a `setting` that is read back as a comment"))
    } else if key.contains(separator.unwrap_or(" ")) {
        Some(("setting", "has the separator in its `setting`, of which only the start is read back"))
    } else if value.trim().contains('\n') {
        Some(("value", "has a line break in its `value`, of which only the first line is read back"))
    } else if is_part && is_split() {
        Some(("value", "has a separator or a trailing space in its `value`, of which only the start is read back"))
    } else {
        None
    }
}

/// Whether the editor takes what it finds for what it wants. Lenses differ in whether quotes belong to a value.
pub(super) fn is_same_value(editor: &Resource, found: &str, wanted: &str) -> bool {
    let unquoted = |value| str::trim_matches(value, ['"', '\'']);
    match editor.type_name.as_str() {
        "Augeas" if editor.text("lens") == Some("Shellvars.lns") => found == wanted,
        "Augeas" => unquoted(found) == unquoted(wanted),
        _ if is_inifile(editor) => found == wanted,
        _ => items(unquoted(found)).eq(items(unquoted(wanted))),
    }
}

pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split([' ', '\t', ',']).filter(|item| !item.is_empty())
}

/// For a type with one entry a line, the name of the resource that would manage this line.
pub(super) fn entry_name<'l>(type_name: &str, line: &'l str) -> Option<&'l str> {
    let mut words = line.split_whitespace();
    match type_name {
        "Host" | "Mount" => words.nth(1),
        "Sshkey" => items(line).next(),
        "Sshd_config" => words.next(),
        "Sshd_config_subsystem" => words.next().filter(|word| word.eq_ignore_ascii_case("subsystem")).and(words.next()),
        "Mailalias" => Some(line.split_once(':')?.0.trim()),
        "Sysctl" => Some(line.split_once('=')?.0.trim()),
        // Every public key starts so in base64; what follows it is the name.
        "Ssh_authorized_key" => Some(line.split_once(words.find(|word| word.starts_with("AAAA"))?)?.1.trim()),
        _ => None,
    }
}
