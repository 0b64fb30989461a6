//! `puppet_auth`: one rule of a legacy `auth.conf`.

mod document;

use super::{Provider, Query, allow_only};
use crate::Settings;
use crate::step::{Change, Step};
use crate::system::place::Place;
use crate::values::{Parameters, list};
use anyhow::{Context, Result};
use bunraku_catalog::{Data, Resource};
use document::{Document, Rule};
use std::path::Path;

pub(super) static PROVIDER: Provider = Provider {
    name: "puppet_auth",
    locators: "target path",
    attributes: "ensure path_regex ins_before ins_after environments methods allow allow_ip authenticated",
    variants: &["augeas"],
    validate,
    apply,
    refresh: None,
    read,
};

/// Each property and its directive, in the order of a new rule's lines.
const PROPERTIES: [(&str, &str); 5] = [
    ("environments", "environment"),
    ("methods", "method"),
    ("allow", "allow"),
    ("allow_ip", "allow_ip"),
    ("authenticated", "auth"),
];

/// The rule beside which a new one goes.
enum Anchor<'a> {
    Kind { is_last: bool, allows: bool },
    Path(&'a str),
    Number(usize),
    Last,
}

impl<'a> Anchor<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if let Some((end @ ("first" | "last"), kind @ ("allow" | "deny"))) = text.split_once(' ') {
            return Some(Anchor::Kind { is_last: end == "last", allows: kind == "allow" });
        }
        let test = text.strip_prefix("path[")?.strip_suffix(']')?.trim();
        match test.strip_prefix('.').and_then(|test| test.trim_start().strip_prefix('=')) {
            Some(quoted) => {
                let unquote =
                    |quote| quoted.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|path| !path.contains(quote));
                ['\'', '"'].into_iter().find_map(unquote).map(Anchor::Path)
            }
            None if test == "last()" => Some(Anchor::Last),
            None => test.parse().ok().map(Anchor::Number),
        }
    }

    fn find(&self, document: &Document) -> Option<Rule> {
        let mut rules = document.rules().into_iter();
        let has_allow = |rule: &Rule| !document.values(std::slice::from_ref(rule), "allow").is_empty();
        match *self {
            Anchor::Kind { is_last: false, allows } => rules.find(|rule| has_allow(rule) == allows),
            Anchor::Kind { is_last: true, allows } => rules.rfind(|rule| has_allow(rule) == allows),
            Anchor::Path(path) => rules.find(|rule| rule.path == path),
            Anchor::Number(number) => rules.nth(number.checked_sub(1)?),
            Anchor::Last => rules.next_back(),
        }
    }
}

fn validate(resource: &Resource, _: &str, complaints: &mut Vec<String>) {
    allow_only(resource, "ensure", &["present", "absent"], complaints);
    allow_only(resource, "methods", &["find", "search", "save", "destroy"], complaints);
    allow_only(resource, "authenticated", &["yes", "no", "on", "off", "any"], complaints);
    let is_word = |text: &str| !text.is_empty() && !text.starts_with(['#', '~']) && !text.contains(char::is_whitespace);
    if !resource.text("path").is_some_and(is_word) {
        complaints.push("it needs a `path`, without spaces; the title does not stand in for one".into());
    }
    for property in ["environments", "allow", "allow_ip"] {
        let mut items = resource.get(property).into_iter().flat_map(Data::flattened);
        if !items.all(|item| item.scalar_text().is_some_and(|text| is_word(&text) && !text.contains(','))) {
            complaints.push(format!("each item of `{property}` must be one word, without a comma"));
        }
    }
    for attribute in ["ins_before", "ins_after"] {
        if resource.word(attribute).is_some_and(|position| Anchor::parse(&position).is_none()) {
            complaints.push(format!(
                "`{attribute}` must be first allow, last allow, first deny, last deny, path[.='PATH'], path[N] or path[last()]"
            ));
        }
    }
    if resource.word("target").is_some_and(|target| !target.starts_with('/')) {
        complaints.push("`target` must be an absolute path".into());
    }
}

fn open(resource: &Resource, settings: &Settings) -> Result<(Place, Document)> {
    let target = resource.word("target").unwrap_or_else(|| format!("{}/auth.conf", settings.confdir));
    let place = Place::followed(&std::path::absolute(Path::new(&target))?)?;
    let document = Document::parse(&place.read()?.unwrap_or_default());
    Ok((place, document.with_context(|| format!("cannot parse {target}"))?))
}

/// `None` for an empty list, which as a declaration changes nothing.
fn as_value(property: &str, items: Vec<String>) -> Option<Data> {
    let first = items.first()?;
    Some(if property == "authenticated" { first.as_str().into() } else { list(items) })
}

fn apply(step: &mut Step) -> Result<()> {
    let resource = step.resource;
    let path = resource.text("path").unwrap_or_default();
    let (place, mut document) = open(resource, step.settings)?;
    let (old, exists) = (document.to_bytes(), !document.rules_for(path).is_empty());
    let mut changes = Vec::new();
    if resource.is("ensure", "absent") {
        changes.extend(exists.then(|| Change::ensure("present", "absent")));
        document.remove(path);
    } else if resource.get("ensure").is_some() || PROPERTIES.iter().any(|(name, _)| resource.get(name).is_some()) {
        if !exists {
            changes.push(Change::ensure("absent", "present"));
            let marker = if resource.switch("path_regex", false) { "~ " } else { "" };
            document.insert(position(resource, &document), "path", &format!("{marker}{path}"));
        }
        for (property, keyword) in PROPERTIES {
            let current = as_value(property, document.values(&document.rules_for(path), keyword));
            if let Some(wanted) =
                as_value(property, resource.words(property)).filter(|wanted| Some(wanted) != current.as_ref())
            {
                document.set(path, keyword, &wanted.strings().collect::<Vec<_>>().join(", "));
                changes
                    .extend(exists.then(|| Change::new(property, current.unwrap_or(Data::Array(Vec::new())), wanted)));
            }
        }
    }
    let new = document.to_bytes();
    if !changes.is_empty() {
        step.show_diff("target", &place.path.to_string_lossy(), &old, &new, !resource.sensitive_parameters.is_empty());
    }
    step.change_all(changes, |_| place.rewrite(&new))
}

/// The line at which a new rule starts.
fn position(resource: &Resource, document: &Document) -> usize {
    let anchor = |text| Anchor::parse(text)?.find(document);
    let beside = match (resource.text("ins_before"), resource.text("ins_after")) {
        (Some(before), _) => anchor(before).map(|rule| rule.lines.start),
        (None, after) => after.and_then(anchor).map(|rule| rule.lines.end),
    };
    beside.unwrap_or(document.line_count())
}

/// A rule answers to its path, and to the title that it is listed under.
fn read(query: &Query) -> Result<Vec<Resource>> {
    let (_, document) = open(query.given, query.settings)?;
    let sought = query.given.text("path").or(query.title).map(|title| {
        ["Auth rule for ", "Auth rule matching "].iter().find_map(|lead| title.strip_prefix(lead)).unwrap_or(title)
    });
    let mut found = Vec::new();
    for rule in document.rules().into_iter().filter(|rule| sought.is_none_or(|path| path == rule.path)) {
        let twins = document.rules_for(&rule.path);
        if twins.first().is_some_and(|first| first.lines != rule.lines) {
            continue;
        }
        let mut state = query.kept("target");
        state.extend([("ensure", "present".into()), ("path", rule.path.as_str().into())]);
        state.extend(rule.is_regex.then(|| ("path_regex", true.into())));
        let value = |(property, keyword)| Some((property, as_value(property, document.values(&twins, keyword))?));
        state.extend(PROPERTIES.into_iter().filter_map(value));
        let listed = format!("Auth rule {} {}", if rule.is_regex { "matching" } else { "for" }, rule.path);
        found.push(query.found(query.title.unwrap_or(&listed), state));
    }
    if let Some(path) = sought.filter(|_| found.is_empty()) {
        let state = [("ensure", "absent".into()), ("path", path.into())].into_iter().chain(query.kept("target"));
        found.push(query.found(query.title.unwrap_or(path), state));
    }
    Ok(found)
}
