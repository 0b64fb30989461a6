//! What happens, as rows: failures, hazards, effects, changes, and last what is only worth knowing.

mod changes;
mod digest;
mod effects;

pub(super) use digest::digest;

use super::span::{Phrase, Style, Tone, message, name, words};
use crate::{Findings, Hazard};
use bunraku_diff::{Cause, CauseKind, Edit, Note, NoteKind};

/// One statement, made of one or more resources that it holds for alike.
pub(super) struct Row<'f> {
    pub label: &'static str,
    pub tone: Tone,
    /// Shown under the row before it.
    pub nested: bool,
    pub heads: Vec<Phrase>,
    pub lines: Vec<Phrase>,
    /// A message, whose lines keep their layout.
    pub quote: Option<&'f str>,
    /// Each with the resources that it applies to, where these are not the heads.
    pub edits: Vec<(Option<String>, &'f Edit)>,
    pub causes: Vec<&'f Cause>,
    /// The resources of the heads, for filters and links.
    pub subjects: Vec<&'f str>,
    /// Those that the row only counts.
    pub folded: Vec<Phrase>,
    /// A refresh's path, from its cause to the resource that the row is about.
    pub chain: Vec<&'f str>,
    /// The condition on that chain, which the head holds too.
    pub remark: Option<&'f str>,
}

impl Row<'_> {
    pub fn new(label: &'static str, tone: Tone, head: Phrase) -> Self {
        Row {
            label,
            tone,
            nested: false,
            heads: vec![head],
            lines: Vec::new(),
            quote: None,
            edits: Vec::new(),
            causes: Vec::new(),
            subjects: Vec::new(),
            folded: Vec::new(),
            chain: Vec::new(),
            remark: None,
        }
    }

    pub fn cause(&self) -> Option<Phrase> {
        let is_found = self.causes.first()?.kind != CauseKind::Declaration;
        Some(causes(Phrase::default().aside(if is_found { "from " } else { "declared at " }), &self.causes))
    }
}

/// `Hiera key ntp::servers in data/common.yaml, site/ntp/manifests/init.pp:12`
fn causes(mut line: Phrase, causes: &[&Cause]) -> Phrase {
    const MOST: usize = 3;
    for (position, Cause { kind, file, line: number, key }) in causes.iter().take(MOST).enumerate() {
        line = line.aside(if position == 0 { "" } else { ", " });
        line = match (kind, key) {
            (CauseKind::Hiera, Some(key)) => line.aside("Hiera key ").name(key).aside(" in "),
            (CauseKind::Template, _) if file.contains("/files/") => line.aside("file "),
            (CauseKind::Template, _) => line.aside("template "),
            (CauseKind::ServedFile, _) => line.aside("served file "),
            _ => line,
        };
        line = line.name(number.map_or_else(|| file.clone(), |number| format!("{file}:{number}")));
    }
    if causes.len() > MOST { line.aside(format!(" and {} more", causes.len() - MOST)) } else { line }
}

/// Several rows that all have the same causes name them once.
fn shared_cause<'f>(rows: &mut [Row<'f>]) -> Option<Row<'f>> {
    let mut caused: Vec<&mut Row<'f>> = rows.iter_mut().filter(|row| !row.causes.is_empty()).collect();
    let [first, _, ..] = caused.as_slice() else { return None };
    let shared = first.causes.clone();
    if shared[0].kind == CauseKind::Declaration || caused.iter().any(|row| row.causes != shared) {
        return None;
    }
    caused.iter_mut().for_each(|row| row.causes.clear());
    Some(Row::new("cause", Tone::Quiet, causes(Phrase::default(), &shared)))
}

pub(super) fn rows(findings: &Findings) -> Vec<Row<'_>> {
    let mut notes: Vec<&Note> = findings.notes.iter().collect();
    notes.sort_by_key(|note| note.kind);
    let (grave, minor) = notes.split_at(notes.partition_point(|note| note.kind < NoteKind::RunStillFails));
    let mut rows: Vec<Row> = grave.iter().copied().map(note).collect();
    rows.extend(findings.hazards.iter().map(hazard));
    let (order, others): (Vec<_>, Vec<_>) = findings.effects.iter().partition(|effect| effect.kind.is_order());
    rows.extend(effects::rows(others));
    let mut changes = changes::rows(&findings.changes);
    let cause = shared_cause(&mut changes);
    rows.extend(changes.into_iter().chain(cause));
    rows.extend(effects::rows(order));
    for alike in minor.chunk_by(|a, b| a.kind == b.kind) {
        rows.push(Row { heads: alike.iter().flat_map(|alike| note(alike).heads).collect(), ..note(alike[0]) });
    }
    rows
}

fn note(note: &Note) -> Row<'_> {
    let quoting = |label, tone, head| Row { quote: Some(note.text.as_str()), ..Row::new(label, tone, words(head)) };
    match note.kind {
        NoteKind::CompileFails => quoting("breaks", Tone::Bad, "The new side does not compile:"),
        NoteKind::RunFails => quoting("breaks", Tone::Bad, "The catalog compiles, but the agent's run fails:"),
        NoteKind::StillBroken => quoting("fails", Tone::Bad, "Neither side compiles. On the new side:"),
        NoteKind::NotCompared => quoting("unknown", Tone::Bad, "Not compared:"),
        NoteKind::Fixed => quoting("fixed", Tone::Good, "The change fixes this failure:"),
        NoteKind::RunStillFails => {
            Row::new("fails", Tone::Careful, words("The run fails on both sides: ").with(Style::Message, &note.text))
        }
        NoteKind::Warning => Row::new("warning", Tone::Careful, message(&note.text)),
        NoteKind::NotChecked => Row::new("unchecked", Tone::Quiet, message(&note.text)),
    }
}

fn hazard(hazard: &Hazard) -> Row<'_> {
    let fate = if hazard.fails_run { "), which fails the run" } else { ")" };
    let head = message(&hazard.message).aside(" (").name(&hazard.rule).aside(fate);
    let labelled = [("On the host: ", &hazard.symptom), ("Fix: ", &hazard.fix)];
    // Further lines are code.
    let advice = labelled.into_iter().flat_map(|(label, text)| {
        let mut lines = text.lines();
        let first = lines.next().map(|line| words(label).with(Style::Message, line));
        first.into_iter().chain(lines.map(|line| words("  ").name(line)))
    });
    Row { lines: hazard.resources.iter().map(name).chain(advice).collect(), ..Row::new("hazard", Tone::Bad, head) }
}

pub(super) fn type_of(resource: &str) -> &str {
    resource.split('[').next().unwrap_or(resource)
}
