//! The report of `diff`, as a pull request's comment.

use super::listing::{self, DiffLine};
use super::markup::{LIMIT, code, cut, fence, is_inert, prose};
use super::span::{Phrase, Span, Style, Tone, count};
use super::summary::Row;
use super::{overview, printable};
use crate::model::Selection;
use crate::{Report, View, pcc};
use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

const MAX_ITEMS: usize = 20;

/// Takes blocks while they fit. A heading is written only with the first block under it.
#[derive(Default)]
struct Comment {
    out: String,
    heading: String,
}

impl Comment {
    fn add(&mut self, block: &str) -> bool {
        let fits = self.out.len() + self.heading.len() + block.len() <= LIMIT;
        if fits {
            self.out.extend([std::mem::take(&mut self.heading).as_str(), block]);
        }
        fits
    }
}

pub(super) fn render(report: &Report, view: View) -> String {
    let mut comment = Comment::default();
    let is_fleet = report.nodes.len() > 1;
    let hosts = |hosts: &[String]| inline(&overview::hosts(hosts, report.nodes.len()));
    comment.add(&format!("## {}\n\n", inline(&overview::headline(report))));
    if let Some(line) = overview::provenance(report) {
        comment.add(&format!("{}\n\n", inline(&line)));
    }
    let part = |heading, hosts, rows: &[Row]| Part { heading, hosts, items: rows.iter().map(item).collect(), shown: 0 };
    let mut parts = vec![part(String::new(), usize::MAX, &overview::rows(report))];
    for section in overview::sections(report) {
        let heading = if is_fleet { format!("\n### {}\n\n", inline(&section.heading)) } else { String::new() };
        parts.push(part(heading, section.hosts.map_or(usize::MAX, <[_]>::len), &section.rows));
    }
    share_out(&mut parts, LIMIT - comment.out.len());
    for Part { heading, items, shown, .. } in parts.iter().filter(|part| part.shown > 0) {
        comment.out.extend([heading].into_iter().chain(&items[..*shown]).map(String::as_str));
    }
    let rows_left_out: usize = parts.iter().map(|part| part.items.len() - part.shown).sum();
    let groups_left_out = parts.iter().filter(|part| part.shown < part.items.len()).count();
    let mut entries_left_out = 0;
    for group in &report.groups {
        let selection = view.select(&group.findings.entries);
        let counts = overview::counts(view, &selection);
        let (on, which) = match is_fleet {
            true => (format!(" on {}", count(group.hosts.len(), "host")), format!("{}\n\n", hosts(&group.hosts))),
            false => Default::default(),
        };
        comment.heading = format!("\n<details><summary>{} view{on}: {counts}</summary>\n\n{which}", view.name());
        entries_left_out += details(&mut comment, &selection);
        if comment.heading.is_empty() {
            comment.out.push_str("</details>\n");
        }
    }
    let mut omissions = Vec::new();
    if rows_left_out > 0 {
        omissions.push(format!(
            "{} of the summary, in {}",
            count(rows_left_out, "item"),
            count(groups_left_out, "group")
        ));
    }
    if entries_left_out > 0 {
        omissions.push(format!("{} of the {} view", count(entries_left_out, "item"), view.name().to_lowercase()));
    }
    if !omissions.is_empty() {
        comment.out +=
            &format!("\n**Left out to fit a comment:** {}. The report of `--out` has all.\n", omissions.join("; "));
    }
    comment.out
}

/// The summary of the run, or of one group.
struct Part {
    heading: String,
    hosts: usize,
    items: Vec<String>,
    shown: usize,
}

/// Gives each part one more item in turn. Failures and large groups come in alternately, so that neither a thousand
/// small groups nor one long one crowds out the others.
fn share_out(parts: &mut [Part], mut room: usize) {
    let mut by_size: Vec<usize> = (0..parts.len()).collect();
    by_size.sort_by_key(|part| Reverse(parts[*part].hosts));
    let mut seen = BTreeSet::new();
    let alternating = (0..parts.len()).zip(by_size).flat_map(<[usize; 2]>::from);
    let mut turns: VecDeque<usize> = alternating.filter(|part| seen.insert(*part)).collect();
    while let Some(turn) = turns.pop_front() {
        let part = &mut parts[turn];
        let heading = if part.shown == 0 { part.heading.len() } else { 0 };
        if let Some(left) = part.items.get(part.shown).and_then(|item| room.checked_sub(heading + item.len())) {
            room = left;
            part.shown += 1;
            turns.push_back(turn);
        }
    }
}

/// Returns how many resources did not fit.
fn details(comment: &mut Comment, selection: &Selection) -> usize {
    let mut left_out = 0;
    for (side, sign, entries) in [("new", '+', &selection.only_new), ("old", '-', &selection.only_old)] {
        let lines = entries.iter().map(|entry| format!("{sign} {}", printable(&entry.resource))).collect();
        let list = format!("**Resources only in the {side} catalog**\n\n{}\n", fence("diff", lines, ""));
        if !entries.is_empty() && !comment.add(&list) {
            left_out += entries.len();
        }
    }
    for entry in &selection.detailed {
        let mut lines = listing::parameter_lines(&entry.parameters, true);
        lines.extend(entry.content.iter().flat_map(listing::content_lines));
        let block = format!("{}\n\n{}\n", code(&printable(&entry.resource)), fence("diff", diff(&lines), ""));
        left_out += usize::from(!comment.add(&block));
    }
    left_out
}

fn item(row: &Row) -> String {
    let margin = if row.nested { "  " } else { "" };
    let inner = format!("{margin}  ");
    let label = if row.tone == Tone::Bad { row.label.to_uppercase() } else { row.label.to_owned() };
    let list = |phrases: &[Phrase], start: &str| {
        let mut lines: String =
            phrases.iter().take(MAX_ITEMS).map(|line| format!("{start}{}\n", inline(line))).collect();
        if phrases.len() > MAX_ITEMS {
            lines += &format!("{start}… and {} more\n", phrases.len() - MAX_ITEMS);
        }
        lines
    };
    let mut item = list(&row.heads, &format!("{margin}- **{label}** "));
    if let Some(quote) = row.quote {
        item += &fence("text", quote.lines().map(|line| printable(line).into_owned()).collect(), &inner);
    }
    let mut lines = Vec::new();
    for (owner, edit) in &row.edits {
        lines.extend(owner.iter().map(|owner| format!("# {}", printable(owner))));
        lines.extend(diff(&listing::edit_lines(edit)));
    }
    if !lines.is_empty() {
        if row.heads.len() > 1 {
            lines.insert(0, format!("# in each of these {}", row.heads.len()));
        }
        item += &fence("diff", lines, &inner);
    }
    item + &list(&row.lines, &format!("{inner}- ")) + &list(row.cause().as_slice(), &format!("{inner}- "))
}

fn diff(lines: &[DiffLine]) -> Vec<String> {
    lines.iter().map(|line| format!("{}{}", line.sign.map_or("", pcc::sign), line.phrase.plain())).collect()
}

fn inline(phrase: &Phrase) -> String {
    let span = |Span { style, text }: &Span| match style {
        Style::Words | Style::Aside | Style::Message if is_inert(text) => cut(text),
        Style::Message => prose(text),
        _ => code(text),
    };
    phrase.0.iter().map(span).collect()
}
