//! What a type demands of several attributes together, or of its name.

use super::Complaint;
use crate::state::is_ensure_keyword;
use crate::{is_absent, path};
use bunraku_catalog::{Data, Resource, TypeSchema};

const DIGESTS: [&str; 9] = ["sha256", "sha256lite", "md5", "md5lite", "sha1", "sha1lite", "sha512", "sha384", "sha224"];

const DIGEST_LENGTHS: [(&str, usize); 6] =
    [("md5", 32), ("sha1", 40), ("sha224", 56), ("sha256", 64), ("sha384", 96), ("sha512", 128)];

pub(super) fn complaints(resource: &Resource, name: &str) -> Vec<Complaint> {
    let mut complaints = Vec::new();
    let mut reject_if = |is_wrong: bool, attribute, message: &str| {
        if is_wrong {
            complaints.push((attribute, message.to_owned()));
        }
    };
    let has = |attribute| resource.get(attribute).is_some();
    let is_relative = || !path::is_absolute(name) && resource.get("path").is_none_or(|path| path.as_str().is_some());
    match resource.type_name.as_str() {
        "File" => {
            reject_if(is_relative(), "path", "its path is not absolute");
            let is_target = |value: &Data| value.scalar_text().is_none_or(|text| !is_ensure_keyword(&text));
            let has_target = resource.get("target").is_some_and(|target| *target != Data::Bool(false))
                || resource
                    .get("ensure")
                    .is_some_and(|ensure| !ensure.is_deferred() && ensure.flattened().any(is_target));
            let creators = [has("content"), has("source"), has_target];
            let attribute = if has("source") { "source" } else { "content" };
            let message = "it has more than one of `content`, `source` and `target`";
            reject_if(creators.iter().filter(|is_set| **is_set).count() > 1, attribute, message);
            let is_remote = resource.text("recurse") == Some("remote");
            reject_if(is_remote && !has("source"), "recurse", "`recurse => remote` needs a `source`");
            let checksum = resource.text("checksum").unwrap_or_default();
            reject_if(checksum == "none" && has("source"), "checksum", "`checksum => none` rules out `source`");
            let digits = DIGEST_LENGTHS.iter().find(|(name, _)| checksum.trim_end_matches("lite") == *name);
            let is_no_digest = |(value, (_, length)): (&str, &(&str, usize))| {
                value.len() != *length || !value.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            };
            reject_if(
                resource.text("checksum_value").zip(digits).is_some_and(is_no_digest),
                "checksum_value",
                "`checksum_value` is not a digest of the kind that `checksum` names",
            );
            let is_other = |checksum: &Data| {
                !checksum.is_deferred()
                    && *checksum != Data::Bool(false)
                    && !checksum.as_str().is_some_and(|name| DIGESTS.contains(&name))
            };
            reject_if(
                resource.get("checksum").is_some_and(is_other) && has("content"),
                "checksum",
                "with `content`, `checksum` must name a digest, such as sha256",
            );
        }
        "Concat_file" => reject_if(is_relative(), "path", "its path is not absolute"),
        "Resources" if resource.flag("purge") == Some(true) => {
            let lacks_ensure =
                TypeSchema::builtin(name).is_some_and(|purged| !purged.attributes.iter().any(|name| name == "ensure"));
            reject_if(lacks_ensure, "purge", "only a type that has `ensure` can be purged");
        }
        "Concat_fragment" => {
            reject_if(!has("target") && !has("tag"), "target", "it has neither `target` nor `tag`");
            reject_if(has("content") == has("source"), "content", "it needs exactly one of `content` and `source`");
        }
        "Package" => {
            reject_if(
                is_absent(resource) && has("mark"),
                "mark",
                "a package that is absent or purged cannot have a `mark`",
            );
        }
        "Tidy" => {
            let depth = resource.get("recurse").and_then(Data::scalar_text).unwrap_or("0".into());
            reject_if(has("matches") && matches!(&*depth, "0" | "false"), "matches", "`matches` needs `recurse`");
        }
        "File_line" => {
            let by_match = is_absent(resource) && resource.flag("match_for_absence") == Some(true);
            reject_if(!(has("line") || by_match && has("match")), "line", "it has no `line`");
            reject_if(!has("path"), "path", "it has no `path`");
        }
        "Exec" => return unqualified_commands(resource),
        "Schedule" => {
            let repeats = resource.get("repeat").is_some_and(|repeat| *repeat != Data::Int(1));
            let is_by_number = resource.text("periodmatch") == Some("number");
            reject_if(repeats && is_by_number, "repeat", "`repeat` needs `periodmatch => distance`");
        }
        _ => return Vec::from_iter(super::bundled::complaint(resource, name)),
    }
    complaints
}

/// The shell providers leave the search to the shell, and a module's provider may do anything.
fn unqualified_commands(exec: &Resource) -> Vec<Complaint> {
    if exec.get("path").is_some()
        || exec.get("provider").is_some_and(|name| !matches!(name.as_str(), Some("posix" | "windows")))
    {
        return Vec::new();
    }
    let title = Data::Str(exec.title.clone());
    let mut commands = vec![("command", exec.get("command").unwrap_or(&title))];
    commands.extend(exec.get("refresh").map(|command| ("refresh", command)));
    for attribute in ["onlyif", "unless"] {
        if let Some(guards) = exec.get(attribute) {
            commands.extend(
                guards.as_array().unwrap_or(std::slice::from_ref(guards)).iter().map(|guard| (attribute, guard)),
            );
        }
    }
    let complaint = |(attribute, command): (&'static str, &Data)| {
        let program = program(command).filter(|program| !path::is_absolute(program))?;
        let named = if exec.is_sensitive(attribute) { "a program".into() } else { format!("'{program}'") };
        Some((attribute, format!("`{attribute}` runs {named}, which is not an absolute path, and there is no `path`")))
    };
    commands.into_iter().filter_map(complaint).collect()
}

/// The first item of an array; of a string, what is quoted at the start of a line, or else all before the first space.
fn program(command: &Data) -> Option<&str> {
    let Data::Str(line) = command else { return command.as_array()?.first()?.as_str() };
    let line_starts = [0].into_iter().chain(line.match_indices('\n').map(|(at, _)| at + 1));
    let mut quoted = line_starts.filter_map(|start| {
        let quote = line[start..].chars().next().filter(|first| matches!(first, '"' | '\''))?;
        Some(line[start + 1..].split_once(quote)?.0).filter(|inside| !inside.is_empty())
    });
    quoted.next().or_else(|| line.split(' ').next())
}
