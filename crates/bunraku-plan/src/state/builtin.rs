//! The spellings that the built-in types treat alike.

use super::State;
use crate::path;
use bunraku_catalog::{Data, Resource};

pub(super) fn normalise(resource: &Resource, state: &mut State) {
    state.respell(&["noop"], boolean);
    state.remove_default("loglevel", "notice");
    match resource.type_name.as_str() {
        "File" | "Concat_file" => file(resource, state),
        "Exec" => exec(state),
        "Package" => package(state),
        "Service" => service(state),
        "User" => user(state),
        "Group" => group(state),
        "Notify" => notify(state),
        _ => {}
    }
}

/// Whether `ensure` asks for the thing to be gone. To a file `false` means that, and `purged` is a link's target.
pub fn is_absent(resource: &Resource) -> bool {
    let synonym = if resource.type_name == "File" { "false" } else { "purged" };
    resource.get("ensure").and_then(Data::scalar_text).is_some_and(|ensure| ensure == "absent" || ensure == synonym)
}

/// Any `ensure` that is not a keyword is a link's target, unless `target` gives another.
pub(crate) fn link_target(file: &Resource) -> Option<&str> {
    let target = file.get("target").and_then(|targets| targets.strings().next());
    target.or_else(|| file.text("ensure").filter(|ensure| !is_ensure_keyword(ensure)))
}

pub(crate) fn is_ensure_keyword(ensure: &str) -> bool {
    matches!(ensure, "absent" | "false" | "file" | "present" | "directory" | "link")
}

pub(super) fn concat_as_file(state: &mut State) {
    if state.text("ensure").is_none_or(|ensure| ensure == "present")
        && state.get("ensure").is_none_or(|ensure| !ensure.is_deferred())
    {
        state.set("ensure", "file");
    }
    state.remove_default("format", "plain");
    if state.get("format").is_none() {
        state.remove(&["force"]);
    }
    // A fragment that is not yet text may still gain its newline.
    let is_final = state
        .get("content")
        .and_then(Data::as_bytes)
        .is_some_and(|text| !text.windows(12).any(|start| start == b"<content of "));
    state.remove(if is_final { &["order", "ensure_newline"] } else { &["order"] });
}

fn file(resource: &Resource, state: &mut State) {
    state.respell(&["path"], |path| Some(path::clean(path.as_str()?).as_ref().into()));
    state.respell(&["content"], |content| {
        content.rich_value("Binary").and_then(|_| content.as_bytes()).map(|bytes| Data::from_bytes(bytes.into_owned()))
    });
    state.respell(&["owner", "group", "mode", "source", "ignore", "target"], only_item);
    state.respell(&["owner", "group", "recurselimit"], integer);
    state.respell(&["replace", "force", "purge", "recurse", "show_diff", "backup"], boolean);
    for (attribute, default) in
        [("replace", true), ("show_diff", true), ("force", false), ("purge", false), ("recurse", false)]
    {
        state.remove_default(attribute, default);
    }
    for (attribute, default) in [("links", "manage"), ("sourceselect", "first"), ("source_permissions", "ignore")] {
        state.remove_default(attribute, default);
    }

    state.respell(&["ensure"], |ensure| (boolean(ensure) == Some(Data::Bool(false))).then(|| "absent".into()));
    let is_path = |ensure: &Data| ensure.as_str().is_some_and(|word| !is_ensure_keyword(word));
    match link_target(resource) {
        Some(target) if state.get("ensure").is_none_or(is_path) => {
            state.set("ensure", "link");
            if state.get("target").is_none() {
                state.set("target", target);
            }
        }
        None if state.get("ensure").is_none() && state.get("content").is_some() => state.set("ensure", "file"),
        _ => {}
    }

    let recurses = state.get("recurse").is_some();
    let is_lone_folder = state.text("ensure") == Some("directory") && !recurses && state.get("source").is_none();
    state.respell(&["mode"], |mode| {
        let digits = mode.as_str().filter(|digits| digits.len() <= 5 && !digits.starts_with('+'))?;
        let bits = u32::from_str_radix(digits, 8).ok()?;
        // Whoever may read a folder may also enter it.
        Some(format!("{:04o}", if is_lone_folder { bits | (bits & 0o444) >> 2 } else { bits }).into())
    });

    // With `replace => false` the file stays, and with `recurse` its children inherit the attributes.
    if state.text("ensure") == Some("absent") && state.get("replace").is_none() && !recurses {
        state.remove(&["content", "source", "target", "owner", "group", "mode", "validate_cmd", "show_diff"]);
        state.remove(&["seluser", "selrole", "seltype", "selrange", "checksum", "checksum_value", "ensure_newline"]);
    }
}

fn exec(state: &mut State) {
    state.respell(&["path"], |folders| {
        let lists: Option<Vec<&str>> = folders.flattened().map(Data::as_str).collect();
        Some(lists?.join(":").into())
    });
    state.respell(&["returns"], |codes| {
        let mut codes = codes.flattened().map(|code| code.scalar_text()).collect::<Option<Vec<_>>>()?;
        codes.sort_unstable();
        Some(Data::Array(codes.iter().map(|code| code.as_ref().into()).collect()))
    });
    state.respell(&["onlyif", "unless", "creates", "environment"], |list| {
        only_item(list).filter(|item| item.as_str().is_some())
    });
    state.respell(&["timeout", "tries", "try_sleep"], integer);
    state.respell(&["refreshonly", "logoutput"], boolean);
    state.remove_default("returns", vec![Data::from("0")]);
    state.remove_default("refreshonly", false);
    state.remove_default("logoutput", "on_failure");
    for (attribute, default) in [("timeout", 300), ("tries", 1), ("try_sleep", 0)] {
        state.remove_default(attribute, Data::Int(default));
    }
}

fn package(state: &mut State) {
    if state.get("ensure").is_none() || state.text("ensure") == Some("installed") {
        state.set("ensure", "present");
    }
    state.respell(&["reinstall_on_refresh", "allow_virtual", "allowcdrom"], boolean);
    state.remove_default("reinstall_on_refresh", false);
    state.remove_default("configfiles", "keep");
}

fn service(state: &mut State) {
    state.respell(&["ensure"], |ensure| {
        Some(if boolean(ensure)? == Data::Bool(true) { "running" } else { "stopped" }.into())
    });
    state.respell(&["enable", "hasstatus", "hasrestart"], boolean);
    state.remove_default("hasstatus", true);
}

fn user(state: &mut State) {
    state.respell(&["uid", "gid", "password_min_age", "password_max_age", "password_warn_days"], integer);
    state.respell(&["groups"], sorted_names);
    for attribute in ["system", "allowdupe", "managehome", "forcelocal", "purge_ssh_keys"] {
        state.respell(&[attribute], boolean);
        state.remove_default(attribute, false);
    }
    state.remove_default("membership", "minimum");
    let has_property =
        ["uid", "gid", "home", "shell", "comment", "password", "groups"].iter().any(|name| state.get(name).is_some());
    if state.get("ensure").is_none() && has_property {
        state.set("ensure", "present");
    }
    if state.text("ensure") == Some("absent") {
        state.remove(&["uid", "gid", "comment", "shell", "password", "groups", "membership", "expiry"]);
    }
}

fn group(state: &mut State) {
    state.respell(&["gid"], integer);
    state.respell(&["members"], sorted_names);
    for attribute in ["system", "allowdupe", "forcelocal", "auth_membership"] {
        state.respell(&[attribute], boolean);
        state.remove_default(attribute, false);
    }
    if state.get("ensure").is_none() {
        state.set("ensure", "present");
    }
    if state.text("ensure") == Some("absent") {
        state.remove(&["gid", "members"]);
    }
}

fn notify(state: &mut State) {
    if let Some(name) = state.0.remove("name") {
        state.0.entry("message").or_insert(name);
    }
}

fn boolean(value: &Data) -> Option<Data> {
    match value {
        Data::Bool(_) => Some(value.clone()),
        _ => value.as_str()?.parse().ok().map(Data::Bool),
    }
}

/// Only plain decimals: Ruby reads `010` as 8 in some attributes and as 10 in others.
fn integer(value: &Data) -> Option<Data> {
    let text = value.as_str()?;
    text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Data::Int)
}

fn only_item(list: &Data) -> Option<Data> {
    match list.as_array()? {
        [only] => Some(only.clone()),
        _ => None,
    }
}

fn sorted_names(list: &Data) -> Option<Data> {
    let mut names = list.flattened().map(Data::as_str).collect::<Option<Vec<_>>>()?;
    names.sort_unstable();
    Some(Data::Array(names.into_iter().map(Data::from).collect()))
}
