//! `concat_file` and `concat_fragment`. The plan has already chosen and sorted the fragments.

use super::file::{self, Content, Entry, source};
use super::{Provider, Query, allow_only};
use crate::step::Step;
use crate::system::place::Place;
use crate::values::Parameters;
use anyhow::{Context, Result, bail, ensure};
use bunraku_catalog::Resource;
use bunraku_plan::{FailureKind, Plan};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;

pub(super) static FILE: Provider = Provider {
    name: "concat_file",
    locators: "path",
    attributes: "ensure owner group mode order backup replace validate_cmd ensure_newline format force show_diff
                 selinux_ignore_defaults create_empty_file",
    variants: &[],
    validate,
    apply,
    refresh: None,
    read,
};

pub(super) static FRAGMENT: Provider = Provider {
    name: "concat_fragment",
    locators: "target",
    attributes: "content source order",
    variants: &[],
    validate: |resource, _, complaints| file::validate_shared(resource, complaints),
    // Its file writes it.
    apply: |_| Ok(()),
    refresh: None,
    read: read_fragment,
};

fn validate(resource: &Resource, _: &str, complaints: &mut Vec<String>) {
    file::validate_shared(resource, complaints);
    allow_only(resource, "format", &["plain", "json", "json-pretty", "json-array", "json-array-pretty"], complaints);
    allow_only(resource, "order", &["numeric", "alpha"], complaints);
}

/// The concat file whose content this `File` writes.
pub(crate) fn writing_through(plan: &Plan, file: usize) -> Option<usize> {
    let concat = plan.find("Concat_file", &plan.path(file)?)?;
    (plan.assembly(concat)?.declared_file == Some(file)).then_some(concat)
}

fn apply(step: &mut Step) -> Result<()> {
    let assembly = step.plan.assembly(step.id).context("it has no assembly")?;
    let keeps_empty = step.resource.switch("create_empty_file", true);
    if assembly.declared_file.is_some() || assembly.fragments.is_empty() && !keeps_empty {
        return Ok(());
    }
    let path = step.plan.path(step.id).unwrap_or_default();
    step.source = format!("{}/File[{path}]", step.container);
    let exists = !step.resource.is("ensure", "absent");
    let mut entry = Entry::plain_file(path.as_ref().into(), exists);
    if exists {
        fill(step, step.id, &mut entry)?;
    }
    entry.apply(step)
}

pub(super) fn fill(step: &Step, concat: usize, entry: &mut Entry) -> Result<()> {
    let mut failures = step.plan.failures().iter().filter(|failure| failure.resource == concat);
    if let Some(failure) = failures.find(|failure| matches!(failure.kind, FailureKind::UnsortableFragments { .. })) {
        bail!("{}", failure.message);
    }
    let assembly = step.plan.assembly(concat).context("it has no assembly")?;
    let file = step.plan.resource(concat);
    let mut pieces = Vec::new();
    for fragment in assembly.fragments.iter().map(|id| step.plan.resource(*id)) {
        let mut piece = match source::existing(step.settings, fragment)?.first() {
            Some(path) => std::fs::read(path).with_context(|| format!("cannot read the source of {fragment}"))?,
            None => {
                let content = fragment.get("content").and_then(|content| content.as_bytes());
                content.with_context(|| format!("the content of {fragment} is not a string"))?.into()
            }
        };
        if file.switch("ensure_newline", false) && !piece.ends_with(b"\n") {
            piece.push(b'\n');
        }
        pieces.push(piece);
    }
    let text = match file.text("format").filter(|format| *format != "plain") {
        Some(format) => as_json(&pieces, format, file.switch("force", false))?,
        None => pieces.concat(),
    };
    entry.content = Some(Content::Bytes(text.into()));
    entry.is_secret |= assembly.sensitive;
    Ok(())
}

fn as_json(pieces: &[Vec<u8>], format: &str, keeps_first: bool) -> Result<Vec<u8>> {
    let parts = pieces.iter().map(|piece| serde_json::from_slice(piece).context("a fragment is not JSON"));
    let parts = parts.collect::<Result<Vec<Value>>>()?;
    let mut whole = json!({});
    if format.contains("array") {
        whole = parts.into();
    } else {
        for part in parts.into_iter().filter(|part| *part != json!({}) && *part != json!([])) {
            if whole == json!({}) { whole = part } else { merge(&mut whole, part, keeps_first)? }
        }
    }
    Ok(if format.ends_with("pretty") { serde_json::to_vec_pretty(&whole) } else { serde_json::to_vec(&whole) }?)
}

fn merge(whole: &mut Value, part: Value, keeps_first: bool) -> Result<()> {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            for (key, value) in part {
                match whole.get_mut(&key) {
                    Some(earlier) => merge(earlier, value, keeps_first).with_context(|| format!("key '{key}'"))?,
                    None => drop(whole.insert(key, value)),
                }
            }
        }
        (Value::Array(whole), Value::Array(part)) => {
            let mut seen = HashSet::new();
            whole.extend(part);
            whole.retain(|item| seen.insert(item.clone()));
        }
        (whole, part) => ensure!(keeps_first || *whole == part, "two fragments disagree; with `force`, the first wins"),
    }
    Ok(())
}

/// The file, and its text as one fragment.
fn read(query: &Query) -> Result<Vec<Resource>> {
    assembled(query, query.title()?)
}

/// Nothing on the host tells one fragment from the next, so this one stands for all of its target.
fn read_fragment(query: &Query) -> Result<Vec<Resource>> {
    let Some(target) = query.given.text("target").or(query.title.filter(|title| title.starts_with('/'))) else {
        return Ok(Vec::new());
    };
    let file = Resource::new("Concat_file", target);
    assembled(&Query { title: Some(target), given: &file, ..*query }, query.title.unwrap_or(target))
}

fn assembled(query: &Query, fragment_title: &str) -> Result<Vec<Resource>> {
    let title = query.title()?;
    let mut found = file::read(query)?;
    let Some(bytes) = Place::new(Path::new(query.given.text("path").unwrap_or(title)))?.read()? else {
        return Ok(found);
    };
    for file in &mut found {
        file.parameters.remove("content");
        file.parameters.insert("ensure", "present");
    }
    let mut fragment = Resource::new("Concat_fragment", fragment_title);
    fragment.parameters.insert("target", title);
    fragment.parameters.insert("content", String::from_utf8(bytes).context("the file is not UTF-8")?);
    found.push(fragment);
    Ok(found)
}
