//! `file`: files, folders and links, alone or as trees.

mod backup;
mod content;
mod entry;
mod mode;
pub(super) mod source;
mod tree;

use super::{Provider, Query, allow_only, concat};
use crate::step::Step;
use crate::system::accounts::Database;
use crate::system::place::Place;
use crate::values::Parameters;
use anyhow::{Result, ensure};
use bunraku_catalog::Resource;
use entry::Shape;
use std::path::Path;

pub(super) use content::Content;
pub(super) use entry::Entry;

pub(super) static PROVIDER: Provider = Provider {
    name: "file",
    locators: "path links",
    attributes: "ensure content source target owner group mode recurse recurselimit purge force ignore replace backup
                 sourceselect source_permissions show_diff validate_cmd validate_replacement checksum
                 selinux_ignore_defaults max_files",
    variants: &["posix"],
    validate,
    apply,
    refresh: None,
    read,
};

fn validate(resource: &Resource, _: &str, complaints: &mut Vec<String>) {
    validate_shared(resource, complaints);
    allow_only(resource, "checksum", &["md5", "sha1", "sha224", "sha256", "sha384", "sha512"], complaints);
    allow_only(resource, "max_files", &["0", "-1"], complaints);
    if resource.is("recurse", "true") && link_target(resource).is_some() {
        complaints.push("cannot apply `recurse` to a link".into());
    }
    if resource.is("ensure", "link") && resource.get("target").or(resource.get("source")).is_none() {
        complaints.push("a link needs a `target`".into());
    }
}

/// The attributes that the concat types have too.
pub(super) fn validate_shared(resource: &Resource, complaints: &mut Vec<String>) {
    if resource.word("mode").is_some_and(|text| mode::resolve(&text, 0, false).is_none()) {
        complaints.push("cannot apply this `mode`".into());
    }
    if !resource.words("source").iter().all(|url| source::is_local(url)) {
        complaints.push("cannot apply a `source` on another host, or outside puppet:///modules/".into());
    }
}

fn link_target(resource: &Resource) -> Option<String> {
    let is_keyword = |word: &String| matches!(&**word, "absent" | "false" | "file" | "present" | "directory" | "link");
    let in_ensure = resource.word("ensure").filter(|word| !is_keyword(word));
    resource.word("target").filter(|target| target != "notlink" && target != "false").or(in_ensure)
}

fn apply(step: &mut Step) -> Result<()> {
    let resource = step.resource;
    let mut entry = Entry::new(step.plan.path(step.id).unwrap_or_default().as_ref().into());
    entry.is_secret = resource.is_sensitive("content") || resource.is_sensitive("source");
    entry.content =
        resource.get("content").and_then(|content| content.flattened().next()?.as_bytes()).map(Content::declared);
    if let Some(concat) = concat::writing_through(step.plan, step.id) {
        concat::fill(step, concat, &mut entry)?;
    }
    entry.shape = match (resource.word("ensure").as_deref(), link_target(resource)) {
        (Some("absent" | "false"), _) => Shape::Absent,
        (Some("directory"), _) => Shape::Folder,
        (Some("file"), _) => Shape::File,
        (_, Some(target)) => Shape::Link(target.into()),
        (Some("present"), _) => Shape::Present,
        _ if entry.content.is_some() => Shape::File,
        _ => Shape::Any,
    };
    let sources = source::existing(step.settings, resource)?;
    if let Some(source) = sources.first().filter(|_| entry.shape != Shape::Absent) {
        entry.copy(source, resource)?;
    }
    entry.apply(step)?;
    if resource.is("recurse", "true") || resource.is("recurse", "remote") {
        let used = match entry.shape {
            Shape::Absent => 0,
            _ if resource.is("sourceselect", "all") => sources.len(),
            _ => sources.len().min(1),
        };
        tree::apply(step, &entry.path, &sources[..used])?;
    }
    Ok(())
}

pub(super) fn read(query: &Query) -> Result<Vec<Resource>> {
    let title = query.title()?;
    let path = Path::new(query.given.text("path").unwrap_or(title));
    ensure!(path.is_absolute(), "File paths must be fully qualified, not '{}'", path.display());
    let place = if query.given.is("links", "follow") { Place::followed(path)? } else { Place::new(path)? };
    let mut state = query.kept(PROVIDER.locators);
    let Some(found) = place.stat()? else {
        state.push(("ensure", "absent".into()));
        return Ok(vec![query.found(title, state)]);
    };
    let is_ordinary = found.is_file() || found.is_folder() || found.is_link();
    state.extend([
        ("ensure", if is_ordinary { found.kind_name() } else { "present" }.into()),
        ("owner", query.accounts.name(Database::Users, found.owner)?.into()),
        ("group", query.accounts.name(Database::Groups, found.group)?.into()),
    ]);
    state.push(match found.is_link() {
        true => ("target", place.target()?.to_string_lossy().as_ref().into()),
        false => ("mode", mode::spell(found.mode, found.is_folder()).into()),
    });
    if found.is_file() {
        state.push(("content", content::checksum(&mut place.open()?)?.into()));
    }
    Ok(vec![query.found(title, state)])
}
