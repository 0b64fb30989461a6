//! Differences as lines: in full for the literal views, and in brief for the summary.

use super::span::{Phrase, Style, count, name};
use super::visible::{conspicuous, without_lookalikes};
use super::words::Marked;
use crate::pcc::NO_NEWLINE;
use bunraku_diff::{Detail, Edit, Hunk, Line, MASK_CHANGED, Parameter, Sign};
use std::collections::BTreeSet;

/// A longer value is cut short in the summary.
const MAX_BRIEF: usize = 160;

/// The most lines of one text that the summary shows.
const MAX_BRIEF_LINES: usize = 8;

pub(super) struct DiffLine {
    /// `None` for a heading.
    pub sign: Option<Sign>,
    pub phrase: Phrase,
}

fn heading(text: &str) -> DiffLine {
    DiffLine { sign: None, phrase: Phrase::default().aside(text) }
}

fn code(text: &str) -> Phrase {
    Phrase::default().with(Style::Code, text)
}

/// White space at the end of a changed line would not show.
fn changed_line(text: &str) -> Phrase {
    let kept = text.trim_end_matches([' ', '\t']);
    code(&without_lookalikes(kept)).with(Style::Code, conspicuous(&text[kept.len()..]))
}

fn without_newline(line: &Line) -> &str {
    line.text.strip_suffix('\n').unwrap_or(&line.text)
}

/// A hunk as runs of context, or of old lines with the new ones that replace them.
fn blocks(hunk: &Hunk) -> impl Iterator<Item = (&[Line], &[Line])> {
    let blocks = hunk.lines.chunk_by(|a, b| (a.sign == Sign::Context) == (b.sign == Sign::Context));
    blocks.map(|block| block.split_at(block.iter().take_while(|line| line.sign != Sign::New).count()))
}

fn hunk_lines(hunk: &Hunk, into: &mut Vec<DiffLine>) {
    into.push(heading(&hunk.header));
    for (old, new) in blocks(hunk) {
        let marked = old.iter().zip(new).map(|(old, new)| Marked::new(without_newline(old), without_newline(new)));
        let marked: Vec<Option<[Phrase; 2]>> = marked.map(|marked| marked.map(|marked| marked.apart())).collect();
        for (side, lines) in [old, new].into_iter().enumerate() {
            for (position, line) in lines.iter().enumerate() {
                let phrase = match marked.get(position) {
                    Some(Some(pair)) => pair[side].clone(),
                    _ if line.sign == Sign::Context => code(without_newline(line)),
                    _ => changed_line(without_newline(line)),
                };
                into.push(DiffLine { sign: Some(line.sign), phrase });
                into.extend((!line.text.ends_with('\n')).then(|| heading(NO_NEWLINE)));
            }
        }
    }
}

fn value_lines(label: &str, old: Option<&str>, new: Option<&str>, into: &mut Vec<DiffLine>) {
    if let Some(remark) = old.filter(|old| Some(*old) == new && !old.contains(MASK_CHANGED)) {
        return into.push(DiffLine { sign: Some(Sign::Context), phrase: code(label).aside(remark) });
    }
    let marked = old.zip(new).and_then(|(old, new)| Marked::new(old, new));
    let phrases =
        marked.map_or_else(|| [old, new].map(|side| side.map(changed_line)), |marked| marked.apart().map(Some));
    for (sign, value) in [Sign::Old, Sign::New].into_iter().zip(phrases) {
        into.extend(
            value.map(|value| DiffLine { sign: Some(sign), phrase: Phrase([code(label).0, value.0].concat()) }),
        );
    }
}

/// Under the two lines that start a unified diff.
pub(super) fn titled(title: impl AsRef<str>, lines: Vec<DiffLine>) -> Vec<DiffLine> {
    let title = title.as_ref();
    [heading(&format!("--- {title}.orig")), heading(&format!("+++ {title}"))].into_iter().chain(lines).collect()
}

pub(super) fn content_lines(detail: &Detail) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    match detail {
        Detail::Value { old, new } => value_lines("", old.as_deref(), new.as_deref(), &mut lines),
        Detail::Text { hunks } => hunks.iter().for_each(|hunk| hunk_lines(hunk, &mut lines)),
    }
    lines
}

pub(super) fn edit_lines(edit: &Edit) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    match &edit.detail {
        Detail::Value { old, new } => {
            value_lines(&format!("{} => ", edit.path), old.as_deref(), new.as_deref(), &mut lines)
        }
        text => {
            lines.extend((edit.path != "content").then(|| heading(&format!("{}:", edit.path))));
            lines.extend(content_lines(text));
        }
    }
    lines
}

/// With `by_path`, a nested value shows only the parts that differ.
pub(super) fn parameter_lines(parameters: &[Parameter], by_path: bool) -> Vec<DiffLine> {
    let is_whole = |parameter: &&Parameter| !by_path || parameter.edits.is_empty();
    let lengths = parameters.iter().filter(is_whole).map(|parameter| parameter.name.chars().count());
    let width = lengths.max().unwrap_or(0).min(40);
    let mut lines = Vec::new();
    for parameter @ Parameter { name, old, new, edits } in parameters {
        if is_whole(&parameter) {
            value_lines(&format!("{name:width$} => "), old.as_deref(), new.as_deref(), &mut lines);
        } else {
            lines.extend(edits.iter().flat_map(edit_lines));
        }
    }
    lines
}

/// Without context, and with a changed line's two forms in one.
pub(super) fn brief(edit: &Edit) -> Vec<Phrase> {
    let label = name(&edit.path).words(": ");
    match &edit.detail {
        Detail::Value { old: Some(old), new: Some(new) } => match Marked::new(old, new) {
            Some(marked) if is_easier_marked(&marked, old, new) => vec![marked.together(label)],
            _ => vec![label.with(Style::Code, cut(old)).words(" → ").with(Style::Code, cut(new))],
        },
        Detail::Value { old, new } => {
            let side = |line: Phrase, value: &Option<String>| match value {
                Some(value) => line.with(Style::Code, cut(value)),
                None => line.aside(if edit.path.ends_with(']') { "(none)" } else { "(unset)" }),
            };
            vec![side(side(label, old).words(" → "), new)]
        }
        Detail::Text { hunks } => {
            let mut lines: Vec<Phrase> = hunks.iter().flat_map(brief_hunk).collect();
            if lines.len() > MAX_BRIEF_LINES + 1 {
                let left_out = lines.drain(MAX_BRIEF_LINES..).count();
                lines.push(Phrase::default().aside(format!("… and {}", count(left_out, "more line"))));
            }
            if edit.path != "content" {
                lines.insert(0, name(&edit.path).words(":"));
            }
            lines
        }
    }
}

pub(super) fn is_cut_short(edit: &Edit) -> bool {
    let Detail::Text { hunks } = &edit.detail else { return false };
    hunks.iter().flat_map(brief_hunk).count() > MAX_BRIEF_LINES + 1
}

/// Two short values, or two digests, read better side by side.
fn is_easier_marked(marked: &Marked, old: &str, new: &str) -> bool {
    let length = old.len() + new.len();
    !old.starts_with("binary, ") && (old == new || length > 120 || (length > 50 && marked.changes() == 1))
}

/// A line that moves makes sense only among those that it passes.
fn brief_hunk(hunk: &Hunk) -> Vec<Phrase> {
    let is_context = |line: &Line| line.sign == Sign::Context;
    let texts = |sign| hunk.lines.iter().filter(move |line| line.sign == sign).map(|line| line.text.as_str());
    let is_in_place = blocks(hunk).all(|(old, new)| old.len() == new.len() || old.iter().any(is_context));
    if is_in_place || texts(Sign::Old).collect::<BTreeSet<_>>() != texts(Sign::New).collect() {
        return blocks(hunk).flat_map(brief_block).collect();
    }
    let end = hunk.lines.len() - hunk.lines.iter().rev().take_while(|line| is_context(line)).count();
    hunk.lines[..end].iter().skip_while(|line| is_context(line)).map(alone).collect()
}

fn alone(line: &Line) -> Phrase {
    let (sign, text) = (crate::pcc::sign(line.sign), cut(without_newline(line)));
    Phrase([Phrase::default().aside(format!("{sign} ")).0, changed_line(&text).0].concat())
}

fn brief_block((old, new): (&[Line], &[Line])) -> Vec<Phrase> {
    let joined = |(old, new): (&Line, &Line)| {
        let (before, after) = (without_newline(old), without_newline(new));
        let indent = before.len() - before.trim_start().len();
        let indent = if after.starts_with(&before[..indent]) { indent } else { 0 };
        let line = Marked::new(&before[indent..], &after[indent..])?.together(Phrase::default().aside("~ "));
        Some(match (old.text.ends_with('\n'), new.text.ends_with('\n')) {
            (true, false) => line.with(Style::OldWord, "\n").aside("  (no newline at end of file now)"),
            (false, true) => line.with(Style::NewWord, "\n").aside("  (the file now ends in a newline)"),
            _ => line,
        })
    };
    let pairs = (old.len() == new.len()).then(|| old.iter().zip(new).map(joined).collect::<Option<Vec<_>>>());
    pairs
        .flatten()
        .unwrap_or_else(|| old.iter().chain(new).filter(|line| line.sign != Sign::Context).map(alone).collect())
}

fn cut(text: &str) -> String {
    match text.char_indices().nth(MAX_BRIEF) {
        Some((end, _)) => without_lookalikes(&text[..end]) + "…",
        None => without_lookalikes(text),
    }
}
