//! Masks what a report shows of a text, once the other nodes have told which of it is secret.

use super::secrets::lines;
use super::{SHORTEST_SECRET, Secrets, lossless};
use std::ops::Range;

/// A text of which a comparison shows only some lines, or only a digest. A secret cannot be recognised in those.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Excerpted {
    pub(crate) text: Vec<u8>,
    /// The node's own secrets, which are not shown.
    pub(crate) masked: Vec<Range<usize>>,
    /// What is shown in place of the text.
    pub(crate) digest: Option<String>,
}

impl Excerpted {
    /// The parts of a span that were not masked, line by line.
    fn shown(&self, span: &Range<usize>) -> Vec<String> {
        if let Some(digest) = &self.digest {
            return vec![digest.clone()];
        }
        let masked = self.masked.iter().filter(|masked| masked.start < span.end && masked.end > span.start);
        let starts = [span.start].into_iter().chain(masked.clone().map(|masked| masked.end));
        let ends = masked.map(|masked| masked.start).chain([span.end]);
        let parts = starts.zip(ends).filter_map(|(start, end)| self.text.get(start..end));
        parts.flat_map(lines).filter(|line| line.len() >= SHORTEST_SECRET).map(lossless).collect()
    }
}

impl Secrets {
    /// Makes a secret of whatever may be shown of a secret in these texts.
    pub fn add_excerpts<'e>(&mut self, texts: impl IntoIterator<Item = &'e Excerpted>) {
        let mut parts = Vec::new();
        for excerpted in texts {
            for (span, sides) in self.find(&excerpted.text) {
                parts.extend(excerpted.shown(&span).into_iter().map(|part| (part, sides)));
            }
        }
        parts.iter().for_each(|(part, sides)| self.add_exact(part, *sides));
    }
}
