//! The terminal: the summary of each group, then one literal view.

use super::listing::{self, DiffLine};
use super::overview;
use super::span::{Phrase, Span, Style, Tone, name, words};
use super::summary::Row;
use crate::model::Selection;
use crate::{Group, Report, View, pcc};
use bunraku_diff::{Edit, Entry, Sign};

const GUTTER: usize = 11;

/// A row with more heads, lines or edits tells how many it leaves to the view below.
const MOST: usize = 12;

const BOLD: &str = "1";
const DIM: &str = "2";
const RED: &str = "31";
const GREEN: &str = "32";

struct Terminal {
    out: String,
    colour: bool,
}

pub(super) fn render(report: &Report, view: View, colour: bool) -> String {
    let mut terminal = Terminal { out: String::new(), colour };
    let is_fleet = report.nodes.len() > 1;
    terminal.line(0, BOLD, &overview::headline(report));
    overview::provenance(report).iter().for_each(|line| terminal.line(0, "", line));
    overview::rows(report).iter().for_each(|row| terminal.row(row));
    for section in overview::sections(report) {
        if is_fleet {
            terminal.heading(&section.heading);
        }
        section.rows.iter().for_each(|row| terminal.row(row));
    }
    for group in &report.groups {
        let selection = view.select(&group.findings.entries);
        if selection.is_empty() {
            continue;
        }
        let mut heading = words(format!("{} view: {}", view.name(), overview::counts(view, &selection)));
        if is_fleet {
            heading = words(format!("{} view on {}: ", view.name(), super::span::count(group.hosts.len(), "host")));
            terminal.heading(&heading.words(overview::counts(view, &selection)));
            terminal.line(0, DIM, &Phrase::default().names(&group.hosts, 50));
        } else {
            terminal.heading(&heading);
        }
        terminal.view(&selection);
    }
    for group in &report.groups {
        terminal.files(group, is_fleet);
    }
    terminal.out
}

fn colour_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Bad => "1;31",
        Tone::Careful => "1;33",
        Tone::Good => "1;32",
        Tone::Change => "1;36",
        Tone::Quiet => DIM,
    }
}

fn limited(mut lines: Vec<Phrase>) -> Vec<Phrase> {
    if lines.len() > MOST + 1 {
        let left_out = lines.drain(MOST..).count();
        lines.push(Phrase::default().aside(format!("… and {left_out} more")));
    }
    lines
}

impl Terminal {
    fn paint(&mut self, code: &str, text: &str) {
        match self.colour && !code.is_empty() {
            true => self.out.extend(["\x1b[", code, "m", text, "\x1b[0m"]),
            false => self.out.push_str(text),
        }
    }

    /// `base` is the look of the text that has none of its own. Without colour, `brackets` marks changed words as git does.
    fn spans(&mut self, base: &str, phrase: &Phrase, brackets: bool) {
        let brackets = brackets && !self.colour;
        for Span { style, text } in &phrase.0 {
            match style {
                Style::OldWord if brackets => self.out.extend(["[-", text, "-]"]),
                Style::NewWord if brackets => self.out.extend(["{+", text, "+}"]),
                Style::OldWord => self.paint("7;31", text),
                Style::NewWord => self.paint("7;32", text),
                Style::Aside => self.paint(DIM, text),
                Style::Words | Style::Message | Style::Name | Style::Code => self.paint(base, text),
            }
        }
        self.out.push('\n');
    }

    fn indent(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }

    fn line(&mut self, indent: usize, base: &str, phrase: &Phrase) {
        self.indent(indent);
        self.spans(base, phrase, true);
    }

    fn heading(&mut self, phrase: &Phrase) {
        self.out.push('\n');
        self.line(0, BOLD, phrase);
    }

    fn row(&mut self, row: &Row) {
        let margin = if row.nested { 2 } else { 0 };
        let heads = if row.label == "ignored" { row.heads.clone() } else { limited(row.heads.clone()) };
        for head in &heads {
            self.indent(margin);
            self.paint(colour_of(row.tone), row.label);
            self.line(GUTTER - row.label.len(), "", head);
        }
        let margin = margin + GUTTER + 2;
        for line in row.quote.into_iter().flat_map(str::lines) {
            self.line(margin, "", &name(line));
        }
        row.lines.iter().for_each(|line| self.line(margin, "", line));
        let shared = if row.heads.len() > 1 { "each: " } else { "" };
        for (owner, edit) in row.edits.iter().take(MOST) {
            let label = Phrase::default()
                .aside(shared)
                .aside(owner.as_ref().map_or(String::new(), |owner| format!("{owner} ")));
            for line in listing::brief(edit) {
                self.line(margin, "", &Phrase([label.0.clone(), line.0].concat()));
            }
        }
        if row.edits.len() > MOST {
            self.line(margin, DIM, &words(format!("… and {} more", row.edits.len() - MOST)));
        }
        row.cause().iter().for_each(|line| self.line(margin, DIM, line));
    }

    fn view(&mut self, selection: &Selection) {
        let lists = [("new", "+ ", GREEN, &selection.only_new), ("old", "- ", RED, &selection.only_old)];
        for (side, sign, colour, entries) in lists.into_iter().filter(|list| !list.3.is_empty()) {
            self.heading(&words(format!("Resources only in the {side} catalog")));
            entries.iter().for_each(|entry| self.line(2, colour, &words(sign).name(&entry.resource)));
        }
        if !selection.detailed.is_empty() {
            self.heading(&words("Resources modified"));
            selection.detailed.iter().for_each(|entry| self.entry(entry));
        }
    }

    /// No literal view has the files that are served, assembled, or read by a `Deferred` call, whose path is
    /// `PARAMETER (NAME)`. Those that the summary cut short are shown whole.
    fn files(&mut self, group: &Group, is_fleet: bool) {
        for change in &group.findings.changes {
            let is_derived = |edit: &&Edit| {
                edit.path.starts_with("source")
                    || edit.path.ends_with(')')
                    || change.resource.starts_with("Concat_file[")
            };
            for edit in change.edits.iter().filter(is_derived).filter(|edit| listing::is_cut_short(edit)) {
                let heading = words("The whole change to ").name(&change.resource);
                self.heading(&if is_fleet { heading.words(" on ").names(&group.hosts, 3) } else { heading });
                self.diff(&listing::edit_lines(edit), "");
            }
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.out.push('\n');
        self.line(2, BOLD, &name(&entry.resource));
        if !entry.parameters.is_empty() {
            self.line(4, DIM, &words("Parameters differences:"));
            self.diff(&listing::parameter_lines(&entry.parameters, true), " ");
        }
        if let Some(content) = &entry.content {
            self.line(4, DIM, &words("Content differences:"));
            self.diff(&listing::titled(pcc::title(&entry.resource), listing::content_lines(content)), "");
        }
    }

    fn diff(&mut self, lines: &[DiffLine], gap: &str) {
        for DiffLine { sign, phrase } in lines {
            let colour = match sign {
                Some(Sign::Old) => RED,
                Some(Sign::New) => GREEN,
                _ => "",
            };
            self.indent(4);
            sign.iter().for_each(|sign| self.paint(colour, &[pcc::sign(*sign), gap].concat()));
            self.spans(colour, phrase, false);
        }
    }
}
