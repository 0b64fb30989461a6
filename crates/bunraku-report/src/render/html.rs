//! Static pages. The templates escape every value; nothing here writes markup.

use super::listing::{self, DiffLine};
use super::overview::{self, Tally};
use super::span::{Phrase, Style, Tone};
use super::summary::{self, Row, type_of};
use super::{printable, span};
use crate::folder::names;
use crate::model::{NodeReport, Selection};
use crate::{Engine, NodeLine, Report, State, View, pcc};
use askama::Template;
use bunraku_catalog::split_reference;
use bunraku_diff::{Entry, Presence, Sign};
use bunraku_world::Digest;
use std::collections::BTreeSet;

pub(crate) const STYLE: &str = include_str!("../../assets/report.css");
pub(crate) const SCRIPT: &str = include_str!("../../assets/report.js");

/// The fleet's page shows this much of one change. A node's own page shows all.
const MAX_INDEX_LINES: usize = 200;

struct Link {
    href: String,
    text: String,
}

/// A row of the summary, with what only a page can show.
struct Card<'f> {
    row: Row<'f>,
    id: String,
    types: String,
    diffs: Vec<(Option<String>, Vec<DiffLine>)>,
    /// Where the full view details each head.
    details: Vec<Option<String>>,
}

impl<'f> Card<'f> {
    fn new(row: Row<'f>, scope: &str, most_lines: usize) -> Self {
        let phrases = row.heads.iter().chain(&row.folded).chain(&row.lines);
        let named = phrases.flat_map(|phrase| &phrase.0).filter(|span| span.style == Style::Name);
        let types: BTreeSet<&str> = named.filter_map(|span| resource_type(&span.text)).collect();
        let mut diffs: Vec<(Option<String>, Vec<DiffLine>)> = Vec::new();
        for (owner, edit) in &row.edits {
            let owner = owner.as_deref().map(|owner| printable(owner).into_owned());
            match diffs.last_mut() {
                Some((last, lines)) if *last == owner => lines.extend(listing::edit_lines(edit)),
                _ => diffs.push((owner, listing::edit_lines(edit))),
            }
        }
        for (_, lines) in diffs.iter_mut().filter(|(_, lines)| lines.len() > most_lines) {
            let left_out = span::count(lines.drain(most_lines..).count(), "more line");
            lines.push(DiffLine {
                sign: None,
                phrase: Phrase::default().aside(format!("… {left_out} on the node's page")),
            });
        }
        let said = row.heads.first().map(Phrase::plain).unwrap_or_default();
        let id = anchor(&format!("{scope} {} {said} {:?}", row.label, row.quote));
        Card { id, types: Vec::from_iter(types).join(" "), diffs, details: Vec::new(), row }
    }

    fn detail(&self, head: &usize) -> Option<&str> {
        self.details.get(*head)?.as_deref()
    }
}

fn resource_type(text: &str) -> Option<&str> {
    let is_type = |name: &&str| name.starts_with(char::is_uppercase) && !name.contains(' ');
    split_reference(text).map(|(type_name, _)| type_name).filter(is_type)
}

/// Stable from run to run, and safe in a URL.
fn anchor(name: &str) -> String {
    format!("c{:.12}", Digest::of(name.as_bytes()).to_string())
}

fn cards<'f>(rows: Vec<Row<'f>>, scope: &str, most_lines: usize) -> Vec<Card<'f>> {
    rows.into_iter().map(|row| Card::new(row, scope, most_lines)).collect()
}

fn node_link(host: &str) -> Link {
    Link {
        href: format!("{}/{}", names::href(&names::node_folder(host)), names::INDEX),
        text: printable(host).into_owned(),
    }
}

struct Section<'r> {
    title: String,
    hosts: Vec<Link>,
    cards: Vec<Card<'r>>,
}

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage<'r> {
    headline: Phrase,
    provenance: Option<Phrase>,
    puppet_version: &'r str,
    tallies: Vec<Tally>,
    notices: Vec<Card<'r>>,
    sections: Vec<Section<'r>>,
    /// Gravest first.
    affected: Vec<(Link, &'r NodeLine)>,
    unchanged: Vec<Link>,
}

/// What the filter by state calls a node.
fn state_key(node: &NodeLine) -> &'static str {
    if node.fixed { "fixed" } else { node.state.name() }
}

pub(crate) fn index_page(report: &Report) -> String {
    let sections = overview::sections(report).into_iter().enumerate().map(|(number, section)| Section {
        title: section
            .hosts
            .map_or_else(|| section.heading.plain(), |hosts| format!("On {}", span::count(hosts.len(), "host"))),
        hosts: section.hosts.unwrap_or_default().iter().map(|host| node_link(host)).collect(),
        cards: cards(section.rows, &number.to_string(), MAX_INDEX_LINES),
    });
    let (unchanged, mut affected): (Vec<_>, Vec<_>) = report.nodes.iter().partition(|node| state_key(node) == "noop");
    affected.sort_by_key(|node| node.state);
    let page = IndexPage {
        headline: overview::headline(report),
        provenance: overview::provenance(report),
        puppet_version: &report.run.puppet_version,
        tallies: overview::tallies(&report.nodes),
        notices: cards(overview::rows(report), "run", MAX_INDEX_LINES),
        sections: sections.collect(),
        affected: affected.into_iter().map(|node| (node_link(&node.host), node)).collect(),
        unchanged: unchanged.into_iter().map(|node| node_link(&node.host)).collect(),
    };
    page.to_string()
}

#[derive(Template)]
#[template(path = "node.html")]
struct NodePage<'n> {
    node: &'n NodeReport,
    view: View,
    cards: Vec<Card<'n>>,
    selection: Selection<'n>,
    files: Vec<Link>,
}

pub(crate) fn node_page(node: &NodeReport, view: View) -> String {
    let detailed: BTreeSet<&str> =
        View::Full.select(&node.findings.entries).detailed.iter().map(|entry| entry.resource.as_str()).collect();
    let mut cards = cards(summary::rows(&node.findings), "", usize::MAX);
    for card in cards.iter_mut().filter(|card| card.row.subjects.len() == card.row.heads.len()) {
        let href = |subject: &&str| {
            detailed.contains(subject).then(|| format!("{}#{}", names::page(View::Full), anchor(subject)))
        };
        card.details = card.row.subjects.iter().map(href).collect();
    }
    cards.extend(overview::ignored(&node.ignored).map(|row| Card::new(row, "", usize::MAX)));
    let sides = || names::SIDES.into_iter().zip(["Production", "Change"]);
    let link = |name: String, text| Link { href: names::href(&name), text };
    let catalogs = sides().zip(node.catalogs).filter(|(_, exists)| *exists);
    let catalogs =
        catalogs.map(|((side, label), _)| link(names::catalog(side, &node.host), format!("{label} catalog")));
    let messages =
        sides().map(|(side, label)| link(names::messages(side, &node.host), format!("{label} errors/warnings")));
    let others = [View::Core, View::Standard, View::Full].into_iter().filter(|other| *other != view);
    let views = others.map(|other| link(names::page(other).to_owned(), format!("{} Diff", other.name())));
    let files = catalogs.chain(messages.filter(|_| node.state != State::Cancelled)).chain(views).collect();
    NodePage { node, view, cards, selection: view.select(&node.findings.entries), files }.to_string()
}

impl Tone {
    fn class(self) -> &'static str {
        match self {
            Tone::Bad => "bad",
            Tone::Careful => "careful",
            Tone::Good => "good",
            Tone::Change => "change",
            Tone::Quiet => "quiet",
        }
    }
}

impl DiffLine {
    fn class(&self) -> &'static str {
        match self.sign {
            Some(Sign::Old) => "old",
            Some(Sign::New) => "new",
            Some(Sign::Context) => "same",
            None => "at",
        }
    }

    fn mark(&self) -> &'static str {
        self.sign.map_or("", pcc::sign)
    }
}

fn engine_remark(engine: &Engine) -> &'static str {
    match engine {
        Engine::Puppet => "compiled by Puppet",
        Engine::Fallback => "compiled by Puppet, since the native compile is unsupported",
        Engine::Untouched => "proved untouched: nothing that its compile reads has changed",
        Engine::Native | Engine::Files => "",
    }
}

fn presence(entry: &Entry) -> (&'static str, &'static str) {
    match entry.presence {
        Presence::OnlyOld => ("careful", "only old"),
        Presence::OnlyNew => ("good", "only new"),
        Presence::Both => ("change", "modified"),
    }
}

fn has_paths(entry: &Entry) -> bool {
    entry.presence == Presence::Both && entry.parameters.iter().any(|parameter| !parameter.edits.is_empty())
}
