//! What is said of the run as a whole.

use super::span::{Phrase, Tone, count, message, name, words};
use super::summary::{self, Row};
use crate::model::Selection;
use crate::{Engine, Group, NodeLine, Report, State, View};

/// With more than this, the large groups would be lost behind the small ones.
const MANY_STATEMENTS: usize = 20;

pub(super) fn tone(state: State) -> Tone {
    match state {
        State::Error | State::Fail | State::Cancelled => Tone::Bad,
        State::CoreDiff => Tone::Careful,
        State::Diff => Tone::Change,
        State::Noop => Tone::Good,
    }
}

/// What became of one node.
pub(super) fn verdict(state: State, fixed: bool) -> &'static str {
    match state {
        State::Error => "Change fails",
        State::Fail => "Fails on both sides, or not comparable",
        State::Cancelled => "Cancelled",
        State::Noop | State::Diff | State::CoreDiff if fixed => "Fixed by the change",
        State::CoreDiff => "System changes detected",
        State::Diff => "Catalog differences, no system change",
        State::Noop => "No change",
    }
}

pub(super) struct Tally {
    pub state: State,
    pub fixed: bool,
    pub nodes: usize,
    pub label: &'static str,
}

/// The states that some node is in, gravest first, with fixed nodes apart.
pub(super) fn tallies(nodes: &[NodeLine]) -> Vec<Tally> {
    let kinds = [
        (State::Error, false, "broken by the change"),
        (State::Fail, false, "failing or not compared"),
        (State::Cancelled, false, "cancelled"),
        (State::CoreDiff, false, "with system changes"),
        (State::Noop, true, "fixed"),
        (State::Diff, false, "with catalog changes only"),
        (State::Noop, false, "unchanged"),
    ];
    let tally = |(state, fixed, label)| {
        let nodes = nodes.iter().filter(|node| node.fixed == fixed && (fixed || node.state == state)).count();
        (nodes > 0).then_some(Tally { state, fixed, nodes, label })
    };
    kinds.into_iter().filter_map(tally).collect()
}

pub(super) fn headline(report: &Report) -> Phrase {
    match report.nodes.as_slice() {
        [] => words("No node was compared"),
        [node] => {
            name(&node.host).words(": ").words(verdict(node.state, node.fixed)).words(caveat(node.run_still_fails))
        }
        nodes => {
            let parts: Vec<String> =
                tallies(nodes).iter().map(|tally| format!("{} {}", tally.nodes, tally.label)).collect();
            let headline = words(format!("{} nodes: {}", nodes.len(), parts.join(", ")));
            match nodes.iter().filter(|node| node.run_still_fails).count() {
                0 => headline,
                failing => headline.words(format!("; on {failing}, the run fails on both sides")),
            }
        }
    }
}

/// Follows a node's verdict.
pub(super) fn caveat(run_still_fails: bool) -> &'static str {
    if run_still_fails { "; the run fails on both sides" } else { "" }
}

/// The two sides and the work done. Catalog files, which the user has just named, need none.
pub(super) fn provenance(report: &Report) -> Option<Phrase> {
    let with =
        |engine| report.nodes.iter().filter(|node| node.engine == engine && node.state != State::Cancelled).count();
    let (compiled, untouched) =
        (with(Engine::Native) + with(Engine::Puppet) + with(Engine::Fallback), with(Engine::Untouched));
    let engine = if with(Engine::Puppet) > 0 { " by Puppet" } else { "" };
    let work = format!(": {compiled} compiled{engine}, {untouched} proved untouched");
    (compiled + untouched > 0).then(|| name(&report.run.from).aside(" → ").name(&report.run.to).aside(work))
}

pub(super) fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> =
        report.run.notices.iter().map(|text| Row::new("note", Tone::Careful, message(text))).collect();
    let fallen_back = report.nodes.iter().filter(|node| node.engine == Engine::Fallback);
    let fallen_back: Vec<&str> = fallen_back.map(|node| node.host.as_str()).collect();
    if !fallen_back.is_empty() {
        let head = words("Compiled by Puppet, since the native compile is unsupported: ").names(&fallen_back, 4);
        rows.push(Row::new("note", Tone::Quiet, head));
    }
    let (mounts, code): (Vec<_>, Vec<_>) = report.not_checked.iter().partition(|line| line.starts_with("puppet://"));
    let unchecked = [
        ("Changed code that runs on the hosts, and can change them without changing a catalog:", Tone::Careful, code),
        ("On the file server, and not in the code:", Tone::Quiet, mounts),
    ];
    for (head, tone, lines) in unchecked.into_iter().filter(|(.., lines)| !lines.is_empty()) {
        rows.push(Row { lines: lines.into_iter().map(name).collect(), ..Row::new("unchecked", tone, words(head)) });
    }
    rows.extend(ignored(&report.ignored));
    rows
}

pub(super) fn ignored<'f>(counts: &std::collections::BTreeMap<String, usize>) -> Option<Row<'f>> {
    let told = |(rule, hidden): (&String, &usize)| name(rule).words(format!(" hid {}", count(*hidden, "change")));
    let heads: Vec<Phrase> = counts.iter().map(told).collect();
    (!heads.is_empty()).then(|| Row { heads, ..Row::new("ignored", Tone::Quiet, Phrase::default()) })
}

/// The summary of a group, or the digest of all groups.
pub(super) struct Section<'r> {
    pub heading: Phrase,
    /// `None` for the digest.
    pub hosts: Option<&'r [String]>,
    pub rows: Vec<Row<'r>>,
}

/// The groups that have a summary. Where they say much, a digest follows the failures and hazards.
pub(super) fn sections(report: &Report) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = (report.groups.iter())
        .map(|Group { hosts: names, findings }| Section {
            heading: hosts(names, report.nodes.len()),
            hosts: Some(names),
            rows: summary::rows(findings),
        })
        .filter(|section| !section.rows.is_empty())
        .collect();
    let grave = sections.iter().take_while(|section| section.rows[0].tone == Tone::Bad).count();
    let statements: usize = sections[grave..].iter().flat_map(|section| &section.rows).map(|row| row.heads.len()).sum();
    if sections.len() - grave > 1 && statements > MANY_STATEMENTS {
        let rows = summary::digest(&report.groups);
        sections.insert(grave, Section { heading: words("Across the fleet"), hosts: None, rows });
    }
    sections.retain(|section| !section.rows.is_empty());
    sections
}

/// `On 212 hosts: a, b, c and 209 more`
pub(super) fn hosts(hosts: &[String], fleet: usize) -> Phrase {
    match hosts {
        [only] => words("On ").name(only),
        _ if hosts.len() == fleet => words(format!("On {fleet} hosts")).aside(" (all)"),
        _ => words(format!("On {} hosts: ", hosts.len())).names(hosts, 3),
    }
}

pub(super) fn counts(view: View, selection: &Selection) -> String {
    format!(
        "{} only in the old catalog, {} only in the new, {} {}",
        selection.only_old.len(),
        selection.only_new.len(),
        selection.detailed.len(),
        if view == View::Full { "detailed" } else { "modified" }
    )
}
