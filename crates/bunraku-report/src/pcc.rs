//! The JSON of Wikimedia's Puppet compiler (PCC), under its keys.

use crate::model::{NodeReport, Report, SCHEMA_VERSION, State, View};
use bunraku_catalog::split_reference;
use bunraku_diff::{Detail, Entry, Parameter, Sign, texts};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::Write;

pub(crate) const NO_NEWLINE: &str = r"\ No newline at end of file";

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Views {
    main: Option<Diff>,
    core: Option<Diff>,
    full: Option<Diff>,
}

#[derive(Clone, Debug, Serialize)]
struct Diff {
    total: usize,
    only_in_self: Vec<String>,
    only_in_other: Vec<String>,
    resource_diffs: Vec<ResourceDiff>,
    perc_changed: String,
}

#[derive(Clone, Debug, Serialize)]
struct ResourceDiff {
    resource: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

texts! {
    Views { main, core, full; }
    Diff { only_in_self, only_in_other, resource_diffs; total, perc_changed }
    ResourceDiff { resource, parameters, content; }
}

impl Views {
    pub fn of(node: &NodeReport) -> Self {
        let [main, core, full] = View::ALL.map(|view| {
            let selection = view.select(&node.findings.entries);
            let names = |entries: &[&Entry]| entries.iter().map(|entry| entry.resource.clone()).collect();
            (!selection.is_empty()).then(|| Diff {
                total: node.resources,
                only_in_self: names(&selection.only_old),
                only_in_other: names(&selection.only_new),
                resource_diffs: selection.detailed.iter().map(|entry| resource_diff(entry)).collect(),
                perc_changed: percentage(selection.len(), node.resources),
            })
        });
        Views { main, core, full }
    }
}

/// Of the old catalog's resources, so it can exceed 100.
pub(crate) fn percentage(affected: usize, total: usize) -> String {
    format!("{:.2}%", if total == 0 { 100.0 } else { 100.0 * affected as f64 / total as f64 })
}

pub(crate) fn title(resource: &str) -> &str {
    split_reference(resource).map_or(resource, |(_, title)| title)
}

fn resource_diff(entry: &Entry) -> ResourceDiff {
    ResourceDiff {
        resource: entry.resource.clone(),
        parameters: (!entry.parameters.is_empty()).then(|| parameters(&entry.resource, &entry.parameters)),
        content: entry.content.as_ref().map(|detail| content(title(&entry.resource), detail)),
    }
}

fn parameters(resource: &str, parameters: &[Parameter]) -> String {
    let width = parameters.iter().map(|parameter| parameter.name.chars().count()).max().unwrap_or(0).min(200);
    let mut text = format!("--- {resource}.orig\n+++ {resource}\n\n");
    for Parameter { name, old, new, .. } in parameters {
        if old.is_some() && new.is_some() {
            text.push_str("@@\n");
        }
        for (sign, value) in [('-', old), ('+', new)] {
            if let Some(value) = value {
                let _ = writeln!(text, "{sign}    {name:width$} => {value}");
            }
        }
    }
    text
}

fn content(title: &str, detail: &Detail) -> String {
    let mut lines = vec![format!("--- {title}.orig"), format!("+++ {title}")];
    match detail {
        Detail::Value { old, new } => {
            lines.extend(old.iter().map(|old| format!("-{old}")).chain(new.iter().map(|new| format!("+{new}"))));
        }
        Detail::Text { hunks } => {
            for hunk in hunks {
                lines.push(hunk.header.clone());
                for line in &hunk.lines {
                    let text = line.text.strip_suffix('\n');
                    lines.push(format!("{}{}", sign(line.sign), text.unwrap_or(&line.text)));
                    lines.extend(text.is_none().then(|| NO_NEWLINE.to_owned()));
                }
            }
        }
    }
    lines.join("\n")
}

pub(crate) fn sign(sign: Sign) -> &'static str {
    match sign {
        Sign::Context => " ",
        Sign::Old => "-",
        Sign::New => "+",
    }
}

/// `host.json`
#[derive(Serialize)]
pub(crate) struct Host<'n> {
    schema_version: u32,
    description: &'static str,
    diff: Views,
    #[serde(flatten)]
    node: &'n NodeReport,
}

impl<'n> Host<'n> {
    pub fn of(node: &'n NodeReport) -> Self {
        Host { schema_version: SCHEMA_VERSION, description: node.state.description(), diff: Views::of(node), node }
    }
}

/// `build.json`, and the output of `--format json`.
#[derive(Serialize)]
pub(crate) struct Build<'r> {
    hosts: Vec<&'r str>,
    states: BTreeMap<State, StateHosts<'r>>,
    #[serde(flatten)]
    report: &'r Report,
}

#[derive(Serialize)]
struct StateHosts<'r> {
    description: &'static str,
    hosts: Vec<&'r str>,
}

impl<'r> Build<'r> {
    pub fn of(report: &'r Report) -> Self {
        let mut states = BTreeMap::new();
        for node in &report.nodes {
            let empty = || StateHosts { description: node.state.description(), hosts: Vec::new() };
            states.entry(node.state).or_insert_with(empty).hosts.push(node.host.as_str());
        }
        Build { hosts: report.nodes.iter().map(|node| node.host.as_str()).collect(), states, report }
    }
}
