//! Unified diffs of text that may hold secrets. The real lines are compared, and the masked ones shown.

use crate::masking::{Secrets, is_kept, lossless, replace};
use crate::{Hunk, Line, Sign};
use similar::{Algorithm, DiffTag};
use std::ops::Range;

const CONTEXT: usize = 3;

/// A secret of several lines counts as part of one, so that a report does not tell its length.
struct Split<'t> {
    lines: Vec<&'t [u8]>,
    /// For each line, the secrets in it.
    spans: Vec<Vec<Range<usize>>>,
}

impl<'t> Split<'t> {
    fn new(text: &'t [u8], secrets: &Secrets) -> Self {
        let mut pending = secrets.spans(text).into_iter().peekable();
        let mut split = Split { lines: Vec::new(), spans: Vec::new() };
        let line_end = |from: usize| memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |at| from + at + 1);
        let mut start = 0;
        while start < text.len() {
            let mut end = line_end(start);
            let mut spans = Vec::new();
            while let Some(span) = pending.next_if(|span| span.start < end) {
                end = end.max(line_end(span.end));
                spans.push(span.start - start..span.end - start);
            }
            split.lines.push(&text[start..end]);
            split.spans.push(spans);
            start = end;
        }
        split
    }

    fn secrets(&self, range: Range<usize>) -> Vec<&'t [u8]> {
        range.flat_map(|at| self.spans[at].iter().map(move |span| &self.lines[at][span.clone()])).collect()
    }

    fn show(&self, range: Range<usize>, sign: Sign, others: &[&[u8]], into: &mut Vec<Line>) {
        let count = self.secrets(range.clone()).len();
        let mut before = 0;
        for at in range {
            let kept = |position: usize, secret: &[u8]| is_kept(before + position, secret, count, others);
            into.push(Line { sign, text: lossless(&replace(self.lines[at], &self.spans[at], kept)) });
            before += self.spans[at].len();
        }
    }
}

pub(crate) fn hunks(old: &[u8], new: &[u8], secrets: &Secrets) -> Vec<Hunk> {
    let (old, new) = (Split::new(old, secrets), Split::new(new, secrets));
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old.lines, &new.lines);
    let hunk = |group: Vec<similar::DiffOp>| {
        let mut lines = Vec::new();
        for (tag, old_range, new_range) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            let (old_secrets, new_secrets) = (old.secrets(old_range.clone()), new.secrets(new_range.clone()));
            if tag == DiffTag::Equal {
                old.show(old_range, Sign::Context, &old_secrets, &mut lines);
            } else {
                old.show(old_range, Sign::Old, &new_secrets, &mut lines);
                new.show(new_range, Sign::New, &old_secrets, &mut lines);
            }
        }
        let first = group.first()?;
        let length = |without: Sign| lines.iter().filter(|line| line.sign != without).count();
        let old_extent = extent(first.old_range().start, length(Sign::New));
        let new_extent = extent(first.new_range().start, length(Sign::Old));
        Some(Hunk { header: format!("@@ -{old_extent} +{new_extent} @@"), lines })
    };
    similar::group_diff_ops(operations, CONTEXT).into_iter().filter_map(hunk).collect()
}

fn extent(start: usize, length: usize) -> String {
    match length {
        0 => format!("{start},0"),
        1 => format!("{}", start + 1),
        _ => format!("{},{length}", start + 1),
    }
}
