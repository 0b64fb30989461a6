//! `file_line`: one line of a file, whose other bytes stay as they are.

use super::{Provider, Query, allow_only};
use crate::step::{Change, Step};
use crate::system::place::Place;
use crate::values::Parameters;
use anyhow::{Context, Result, ensure};
use bunraku_catalog::Resource;
use bunraku_value::Regexp;
use std::path::Path;

pub(super) static PROVIDER: Provider = Provider {
    name: "file_line",
    locators: "path line",
    attributes: "ensure match match_for_absence multiple after replace replace_all_matches_not_matching_line encoding
                 append_on_no_match",
    variants: &["ruby"],
    validate,
    apply,
    refresh: None,
    read,
};

const REPLACE_ALL: &str = "replace_all_matches_not_matching_line";

fn validate(resource: &Resource, _: &str, complaints: &mut Vec<String>) {
    for attribute in ["match", "after"] {
        if resource.word(attribute).is_some_and(|pattern| Regexp::new(&pattern).is_err()) {
            complaints.push(format!("`{attribute}` is not a regular expression"));
        }
    }
    for attribute in ["match_for_absence", "multiple", "replace", REPLACE_ALL, "append_on_no_match"] {
        allow_only(resource, attribute, &["true", "false"], complaints);
    }
    allow_only(resource, "encoding", &["UTF-8", "utf-8"], complaints);
    if resource.switch(REPLACE_ALL, false) && !(resource.switch("multiple", false) && resource.switch("replace", true))
    {
        complaints.push(format!("`{REPLACE_ALL}` needs `multiple` and `replace` to be true"));
    }
    if resource.word("line").is_some_and(|line| line.contains('\n') || line.ends_with('\r')) {
        complaints.push("`line` holds a line break, so it would be added again on every run".into());
    }
}

fn without_ending(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

fn apply(step: &mut Step) -> Result<()> {
    let resource = step.resource;
    let path = resource.text("path").unwrap_or_default();
    let place = Place::followed(Path::new(path))?;
    let old = place.read()?;
    ensure!(old.is_some() || step.noop, "No such file or directory - {path}");
    let old = old.unwrap_or_default();
    let lines = Lines::new(&old, resource);
    let (change, new) = match resource.is("ensure", "absent") {
        true => (Change::ensure("present", "absent"), lines.without()),
        false => (Change::ensure("absent", "present"), lines.with()),
    };
    match new.transpose() {
        Some(new) => step.change(change, |_| place.rewrite(&new?)),
        None => Ok(()),
    }
}

struct Lines<'a> {
    resource: &'a Resource,
    /// With their endings.
    lines: Vec<&'a [u8]>,
    wanted: Option<String>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a [u8], resource: &'a Resource) -> Self {
        Lines { resource, lines: text.split_inclusive(|byte| *byte == b'\n').collect(), wanted: resource.word("line") }
    }

    fn equal(&self) -> Vec<bool> {
        self.lines.iter().map(|line| Some(without_ending(line)) == self.wanted.as_ref().map(String::as_bytes)).collect()
    }

    fn matching(&self, attribute: &str) -> Result<Vec<bool>> {
        let Some(pattern) = self.resource.word(attribute) else { return Ok(vec![false; self.lines.len()]) };
        let failure = |error| anyhow::anyhow!("`{attribute}`: {error}");
        let pattern = Regexp::new(&pattern).map_err(failure)?;
        // As in Puppet, the pattern sees the line's ending.
        let is_match =
            |line: &&[u8]| pattern.is_match(&String::from_utf8_lossy(line).replace("\r\n", "\n")).map_err(failure);
        self.lines.iter().map(is_match).collect()
    }

    fn check_single(&self, attribute: &str, chosen: &[bool]) -> Result<()> {
        let is_single = chosen.iter().filter(|is_chosen| **is_chosen).count() <= 1;
        let path = self.resource.text("path").unwrap_or_default();
        ensure!(
            is_single || self.resource.switch("multiple", false),
            "More than one line in file '{path}' matches `{attribute}`"
        );
        Ok(())
    }

    /// The text with the line, or `None` if nothing is to be done.
    fn with(&self) -> Result<Option<Vec<u8>>> {
        let (equal, matching) = (self.equal(), self.matching("match")?);
        let has_stray = matching.iter().zip(&equal).any(|(matches, is_equal)| *matches && !is_equal);
        let has_pattern = self.resource.get("match").is_some();
        let is_done = match has_stray {
            true if self.resource.switch(REPLACE_ALL, false) => false,
            _ if equal.contains(&true) => true,
            true => !self.resource.switch("replace", true),
            false => has_pattern && !self.resource.switch("append_on_no_match", true),
        };
        if is_done {
            return Ok(None);
        }
        let mut after = if has_stray { vec![false; equal.len()] } else { self.matching("after")? };
        if let Some(first) = after.iter().position(|is_anchor| *is_anchor).filter(|_| has_pattern) {
            after[first + 1..].fill(false);
        }
        self.check_single("match", &matching)?;
        self.check_single("after", &after)?;

        let ending = if self.lines.first().is_some_and(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
        let wanted = format!("{}{ending}", self.wanted.as_deref().unwrap_or_default());
        let mut text = Vec::new();
        for ((line, is_replaced), is_anchor) in self.lines.iter().zip(matching).zip(&after) {
            text.extend(if is_replaced { wanted.as_bytes() } else { line });
            if !text.ends_with(b"\n") {
                text.extend(ending.bytes());
            }
            if *is_anchor {
                text.extend(wanted.bytes());
            }
        }
        if !has_stray && !after.contains(&true) {
            text.extend(wanted.bytes());
        }
        Ok(Some(text))
    }

    fn without(&self) -> Result<Option<Vec<u8>>> {
        let by_pattern = self.resource.switch("match_for_absence", false) && self.resource.get("match").is_some();
        let removed = if by_pattern { self.matching("match")? } else { self.equal() };
        if by_pattern {
            self.check_single("match", &removed)?;
        }
        let kept = self.lines.iter().zip(&removed).filter(|(_, is_removed)| !**is_removed);
        Ok(removed.contains(&true).then(|| kept.flat_map(|(line, _)| line.iter().copied()).collect()))
    }
}

fn read(query: &Query) -> Result<Vec<Resource>> {
    let path = query.given.text("path").filter(|_| query.given.get("line").is_some());
    let path = path.context("say which line is meant, with path=FILE and line=TEXT")?;
    let text =
        Place::followed(&std::path::absolute(path)?)?.read()?.with_context(|| format!("{path} does not exist"))?;
    let is_there = Lines::new(&text, query.given).equal().contains(&true);
    let mut state = query.kept(PROVIDER.locators);
    state.push(("ensure", if is_there { "present" } else { "absent" }.into()));
    Ok(vec![query.found(query.title()?, state)])
}
