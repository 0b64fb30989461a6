//! A pull request's comment. All text from catalogs stands in code spans and fences, where it is inert.

use super::listing::{self, DiffLine};
use super::span::{Phrase, Span, Style, Tone, count};
use super::summary::{self, Row};
use super::{overview, printable};
use crate::model::Selection;
use crate::{Report, View, pcc};

/// GitHub's limit is 65,536 characters. Counting bytes stays within it however characters are counted.
pub(crate) const LIMIT: usize = 65_536 - ROOM_FOR_OMISSIONS;
const ROOM_FOR_OMISSIONS: usize = 600;

const MAX_ITEMS: usize = 20;
const MAX_FENCED_LINES: usize = 60;
const MAX_LINE: usize = 400;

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
    let mut rows_left_out = overview::rows(report).iter().filter(|row| !comment.add(&item(row))).count();
    let mut groups_left_out = 0;
    for group in &report.groups {
        comment.heading = if is_fleet { format!("\n### {}\n\n", hosts(&group.hosts)) } else { String::new() };
        let rows = summary::rows(&group.findings);
        let left_out = rows.iter().filter(|row| !comment.add(&item(row))).count();
        rows_left_out += left_out;
        groups_left_out += usize::from(left_out > 0);
    }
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
        Style::Words | Style::Aside => text.chars().fold(String::new(), |mut escaped, letter| {
            escaped.extend("\\`*_<>[]&~|$".contains(letter).then_some('\\').into_iter().chain([letter]));
            escaped
        }),
        _ => code(text),
    };
    phrase.0.iter().map(span).collect()
}

fn cut(line: &str) -> String {
    match line.char_indices().nth(MAX_LINE) {
        Some((end, _)) => format!("{}… ({} left out)", &line[..end], count(line[end..].chars().count(), "character")),
        None => line.to_owned(),
    }
}

/// More backticks than the text has in a row.
fn backticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|letter| letter != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

pub(crate) fn code(text: &str) -> String {
    let text = cut(text);
    let (ticks, pad) = (backticks(&text, 1), if text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub(crate) fn fence(language: &str, lines: Vec<String>, margin: &str) -> String {
    let mut body: String = lines.iter().take(MAX_FENCED_LINES).map(|line| format!("{margin}{}\n", cut(line))).collect();
    if lines.len() > MAX_FENCED_LINES {
        body += &format!("{margin}… {} left out\n", count(lines.len() - MAX_FENCED_LINES, "line"));
    }
    let ticks = backticks(&body, 3);
    format!("{margin}{ticks}{language}\n{body}{margin}{ticks}\n")
}
