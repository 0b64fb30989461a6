//! The report of `bunraku check`: a fleet's findings, each once, with the nodes that have it.

mod markdown;
mod sarif;
mod text;

use crate::grouping::Identity;
use crate::render::{count, json};
use crate::{Outcome, Side};
use bunraku_check::{Checked, Finding, Settings};
use bunraku_diff::{RawSecrets, Secrets};
use bunraku_plan::{Plan, Unchecked};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const SCHEMA_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
    /// At most 65,536 characters, to fit a pull request's comment.
    Markdown,
    /// SARIF 2.1.0.
    Sarif,
}

/// What is kept of one node. Its text is masked.
pub struct NodeCheck {
    identity: Identity,
    outcome: Result<Checked, String>,
    gaps: Vec<String>,
    secrets: RawSecrets,
}

impl NodeCheck {
    /// Findings that differ only by the node's name or by one of its `addresses` will be grouped.
    pub fn new(name: &str, addresses: Vec<String>, side: Side, settings: &Settings) -> Self {
        let raw_secrets = RawSecrets::gather([(None, None), (side.catalog(), side.provenance)]);
        let secrets = Secrets::from(&raw_secrets);
        let mut gaps = Vec::new();
        let outcome = match side.outcome {
            Outcome::Failed(problem) | Outcome::Unavailable(problem) => Err(secrets.mask_message(problem.trim_end())),
            Outcome::Catalog(catalog) => {
                let plan = Plan::new(catalog, side.provenance);
                let mut checked = bunraku_check::check(bunraku_check::Side { plan: &plan, root: side.root }, settings);
                checked.findings.iter_mut().for_each(|finding| finding.each_text(&mut |text| secrets.mask_text(text)));
                gaps.extend(plan.unchecked().into_iter().filter_map(describe_gap));
                let is_masked = side.provenance.is_none() && bunraku_diff::masked_resources(catalog).next().is_some();
                gaps.extend(is_masked.then(|| "the values that a report has masked".to_owned()));
                gaps.extend(bunraku_check::unverified_mounts(&plan, settings).iter().map(|mount| {
                    format!("whether the server has the mount point `{mount}`; name those that it has with --mount")
                }));
                Ok(checked)
            }
        };
        NodeCheck { identity: Identity::new(name, &addresses), outcome, gaps, secrets: raw_secrets }
    }
}

/// Without counts, so that nodes share the words.
fn describe_gap(gap: Unchecked) -> Option<String> {
    Some(match gap {
        Unchecked::Order => return None,
        Unchecked::Containment => "cycles through classes, as the catalog has no edges".to_owned(),
        Unchecked::Exported(_) => "exported resources, which the node may also collect".to_owned(),
        Unchecked::AutomaticRelationships(_) => format!("cycles through the {gap}"),
        Unchecked::Sources(_) => {
            "whether puppet:// sources exist, where they are not in the modules at hand".to_owned()
        }
        Unchecked::Deferred(_) => "the values of Deferred calls".to_owned(),
        Unchecked::Providers(_) => "whether the modules have the providers that Puppet itself lacks".to_owned(),
    })
}

#[derive(Debug, Serialize)]
pub struct Report {
    schema_version: u32,
    pub exit_code: u8,
    /// All that were asked for, the failed ones included.
    nodes: Vec<String>,
    /// The worst first.
    findings: Vec<Entry>,
    failed: Vec<Remark>,
    not_checked: Vec<Remark>,
    /// For each rule, how many findings were silenced, counted on every node.
    silenced: BTreeMap<&'static str, usize>,
}

#[derive(Debug, Serialize)]
struct Entry {
    #[serde(flatten)]
    finding: Finding,
    nodes: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
struct Remark {
    message: String,
    nodes: BTreeSet<String>,
}

impl Report {
    pub fn new(mut nodes: Vec<NodeCheck>) -> Self {
        nodes.sort_by(|one, other| one.identity.host.cmp(&other.identity.host));
        let mut silenced = BTreeMap::new();
        let mut secrets = RawSecrets::default();
        for node in &nodes {
            secrets.absorb(&node.secrets);
            node.outcome
                .iter()
                .flat_map(|checked| &checked.silenced)
                .for_each(|finding| *silenced.entry(finding.rule).or_default() += 1);
        }
        let mut findings = group(&nodes);
        let mut failed = remarks(&nodes, |node| node.outcome.as_ref().err().map_or(&[], std::slice::from_ref));
        // What is `Sensitive` on one node may be plain text on another.
        let secrets = Secrets::from(&secrets);
        findings.iter_mut().for_each(|entry| entry.finding.each_text(&mut |text| secrets.mask_text(text)));
        failed.iter_mut().for_each(|remark| secrets.mask_text(&mut remark.message));
        Report {
            schema_version: SCHEMA_VERSION,
            exit_code: if !failed.is_empty() { 1 } else { 2 * u8::from(!findings.is_empty()) },
            not_checked: remarks(&nodes, |node| &node.gaps),
            nodes: nodes.into_iter().map(|node| node.identity.host).collect(),
            findings,
            failed,
            silenced,
        }
    }

    /// Ends in a newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Json => json(self),
            Format::Markdown => markdown::render(self),
            Format::Sarif => json(&sarif::log(self)),
        }
    }

    /// `2 findings on 3 of 40 nodes; 1 node could not be checked`
    fn verdict(&self) -> String {
        let failed: usize = self.failed.iter().map(|remark| remark.nodes.len()).sum();
        let affected: BTreeSet<_> = self.findings.iter().flat_map(|entry| &entry.nodes).collect();
        let checked = count(self.nodes.len() - failed, "node");
        let silenced: usize = self.silenced.values().sum();
        let parts = [
            match self.findings.len() {
                0 => (failed < self.nodes.len()).then(|| format!("No findings on {checked}")),
                findings => Some(format!("{} on {} of {checked}", count(findings, "finding"), affected.len())),
            },
            (silenced > 0).then(|| format!("{silenced} silenced")),
            (failed > 0).then(|| format!("{} could not be checked", count(failed, "node"))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// Equal findings first. Only what is left on a single node may hold that node's name by more than chance.
fn group(nodes: &[NodeCheck]) -> Vec<Entry> {
    let mut equal = BTreeMap::<&Finding, BTreeSet<usize>>::new();
    for (position, node) in nodes.iter().enumerate() {
        for finding in node.outcome.iter().flat_map(|checked| &checked.findings) {
            equal.entry(finding).or_default().insert(position);
        }
    }
    let mut alike = BTreeMap::<Finding, Vec<(&Finding, BTreeSet<usize>)>>::new();
    for (finding, positions) in equal {
        let mut general = finding.clone();
        if let (Some(only), 1) = (positions.first(), positions.len()) {
            general.each_text(&mut |text| nodes[*only].identity.generalise(text));
        }
        alike.entry(general).or_default().push((finding, positions));
    }
    let entry = |(general, variants): (Finding, Vec<(&Finding, BTreeSet<usize>)>)| Entry {
        nodes: variants
            .iter()
            .flat_map(|(_, positions)| positions)
            .map(|position| nodes[*position].identity.host.clone())
            .collect(),
        finding: if let [(only, _)] = variants[..] { only.clone() } else { general },
    };
    alike.into_iter().map(entry).collect()
}

/// One error is one remark, by whatever chain of includes each node came to it. The first node's chain is kept.
fn remarks(nodes: &[NodeCheck], messages: fn(&NodeCheck) -> &[String]) -> Vec<Remark> {
    let mut by_cause = BTreeMap::<Vec<&str>, Remark>::new();
    for node in nodes {
        for message in messages(node) {
            let cause = message.lines().filter(|line| !line.trim_start().starts_with("= in ")).collect();
            let remark =
                by_cause.entry(cause).or_insert_with(|| Remark { message: message.clone(), nodes: BTreeSet::new() });
            remark.nodes.insert(node.identity.host.clone());
        }
    }
    by_cause.into_values().collect()
}

/// `web1`, or `12 nodes: web1, web2, web3 and 9 more`.
fn describe_nodes(nodes: &BTreeSet<String>, spell: fn(&str) -> String) -> String {
    let shown = if nodes.len() <= 4 { nodes.len() } else { 3 };
    let names = nodes.iter().take(shown).map(|name| spell(name)).collect::<Vec<_>>().join(", ");
    match nodes.len() {
        1 => names,
        all if all == shown => format!("{all} nodes: {names}"),
        all => format!("{all} nodes: {names} and {} more", all - shown),
    }
}
