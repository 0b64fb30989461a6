//! The report of `check` in SARIF 2.1.0, from which code hosts annotate the manifests' lines.

use super::{Entry, Remark, Report, describe_nodes};
use bunraku_check::{Place, RULES, Rule};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

/// What a URI's path cannot hold as it is.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn log(report: &Report) -> Value {
    let failures = report.failed.iter().map(|failure| notification("error", "Could not check", failure));
    let gaps = report.not_checked.iter().map(|gap| notification("note", "Not checked on", gap));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "bunraku", "version": env!("CARGO_PKG_VERSION"), "rules": RULES.map(rule) } },
            "invocations": [{
                "executionSuccessful": report.failed.is_empty(),
                "toolExecutionNotifications": failures.chain(gaps).collect::<Vec<_>>(),
            }],
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary() },
        "fullDescription": { "text": rule.summary() },
        "help": { "text": rule.page, "markdown": rule.page },
    })
}

fn result(Entry { finding, nodes }: &Entry) -> Value {
    let on = describe_nodes(nodes, str::to_owned);
    let text = format!("{}.\nOn the host: {}\nFix: {}\nOn {on}.", finding.message, finding.symptom, finding.fix);
    // A class has no position, and a result without one is not shown.
    let main = finding.resources.iter().find(|place| place.file.is_some()).or(finding.resources.first());
    let related = finding.resources.iter().enumerate().map(|(id, place)| {
        let mut related = location(place);
        related["id"] = id.into();
        related["message"] = message(&place.to_string());
        related
    });
    json!({
        "ruleId": finding.rule,
        "level": if finding.severity.fails_run() { "error" } else { "warning" },
        "message": message(&text),
        "locations": main.into_iter().map(location).collect::<Vec<_>>(),
        "relatedLocations": related.collect::<Vec<_>>(),
        "properties": { "nodes": nodes },
    })
}

fn location(place: &Place) -> Value {
    let mut location = json!({ "logicalLocations": [{ "name": place.resource, "kind": "resource" }] });
    if let Some(file) = &place.file {
        location["physicalLocation"] = json!({ "artifactLocation": { "uri": uri(file) } });
        if let Some(line @ 1..) = place.line {
            location["physicalLocation"]["region"] = json!({ "startLine": line });
        }
    }
    location
}

fn notification(level: &str, heading: &str, remark: &Remark) -> Value {
    let text = format!("{heading} {}: {}", describe_nodes(&remark.nodes, str::to_owned), remark.message);
    json!({ "level": level, "message": message(&text) })
}

/// In a message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

fn uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(path, ENCODED))
}
