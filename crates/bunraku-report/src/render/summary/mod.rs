//! What happens, as rows: failures, hazards, effects, changes, and last what is only worth knowing.

mod changes;
mod effects;

use super::span::{Phrase, Tone, name, words};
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

    /// `from Hiera key ntp::servers in data/common.yaml, site/ntp/manifests/init.pp:12`
    pub fn cause(&self) -> Option<Phrase> {
        const MOST: usize = 3;
        let mut line = Phrase::default();
        for (position, Cause { kind, file, line: number, key }) in self.causes.iter().take(MOST).enumerate() {
            line = line.aside(if position == 0 { "from " } else { ", " });
            line = match (kind, key) {
                (CauseKind::Hiera, Some(key)) => line.aside("Hiera key ").name(key).aside(" in "),
                (CauseKind::Template, _) => line.aside("template "),
                (CauseKind::ServedFile, _) => line.aside("served file "),
                _ => line,
            };
            line = line.name(number.map_or_else(|| file.clone(), |number| format!("{file}:{number}")));
        }
        if self.causes.len() > MOST {
            line = line.aside(format!(" and {} more", self.causes.len() - MOST));
        }
        (!self.causes.is_empty()).then_some(line)
    }
}

pub(super) fn rows(findings: &Findings) -> Vec<Row<'_>> {
    let mut notes: Vec<&Note> = findings.notes.iter().collect();
    notes.sort_by_key(|note| note.kind);
    let (grave, minor) = notes.split_at(notes.partition_point(|note| note.kind < NoteKind::Warning));
    let mut rows: Vec<Row> = grave.iter().copied().map(note).collect();
    rows.extend(findings.hazards.iter().map(hazard));
    let (order, others): (Vec<_>, Vec<_>) = findings.effects.iter().partition(|effect| effect.kind.is_order());
    rows.extend(effects::rows(others));
    rows.extend(changes::rows(&findings.changes));
    rows.extend(effects::rows(order));
    for alike in minor.chunk_by(|a, b| a.kind == b.kind) {
        rows.push(Row { heads: alike.iter().map(|note| name(&note.text)).collect(), ..note(alike[0]) });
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
        NoteKind::Warning => Row::new("warning", Tone::Careful, name(&note.text)),
        NoteKind::NotChecked => Row::new("unchecked", Tone::Quiet, name(&note.text)),
    }
}

fn hazard(hazard: &Hazard) -> Row<'_> {
    let head = name(&hazard.message).aside(" (").name(&hazard.rule).aside(")");
    let labelled = [("On the host: ", &hazard.symptom), ("Fix: ", &hazard.fix)];
    let advice = labelled.into_iter().filter(|(_, text)| !text.is_empty()).flat_map(|(label, text)| {
        text.lines().enumerate().map(move |(number, line)| words(if number == 0 { label } else { "  " }).name(line))
    });
    Row { lines: hazard.resources.iter().map(name).chain(advice).collect(), ..Row::new("hazard", Tone::Bad, head) }
}

pub(super) fn type_of(resource: &str) -> &str {
    resource.split('[').next().unwrap_or(resource)
}
