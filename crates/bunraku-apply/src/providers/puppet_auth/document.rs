//! A legacy `auth.conf` as lines, which are written back byte for byte unless they are edited.

use anyhow::{Result, bail};
use std::ops::Range;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const KEYWORDS: [&str; 8] = ["path", "environment", "method", "allow", "allow_ip", "deny", "deny_ip", "auth"];

pub(super) struct Document {
    has_mark: bool,
    ending: &'static str,
    lines: Vec<Line>,
}

struct Line {
    /// With its ending.
    bytes: Vec<u8>,
    /// Empty for a comment or a blank line.
    keyword: &'static str,
    value: Range<usize>,
}

pub(super) struct Rule {
    pub path: String,
    pub is_regex: bool,
    /// From its `path` to its last directive.
    pub lines: Range<usize>,
}

impl Line {
    /// `None` for an unknown or incomplete directive.
    fn parse(bytes: Vec<u8>) -> Option<Line> {
        let opens_comment = |at: &usize| bytes[*at] == b'#' && (*at == 0 || bytes[at - 1].is_ascii_whitespace());
        let code = bytes[..(0..bytes.len()).find(opens_comment).unwrap_or(bytes.len())].trim_ascii_end();
        let directive = code.trim_ascii_start();
        if directive.is_empty() {
            return Some(Line { bytes, keyword: "", value: 0..0 });
        }
        let (word, rest) = directive.split_at(directive.iter().position(u8::is_ascii_whitespace)?);
        let word = if word == b"authenticated" { b"auth" } else { word };
        let keyword = KEYWORDS.into_iter().find(|keyword| keyword.as_bytes() == word)?;
        let value = code.len() - rest.trim_ascii_start().len()..code.len();
        Some(Line { bytes, keyword, value })
    }

    fn value(&self) -> String {
        String::from_utf8_lossy(&self.bytes[self.value.clone()]).into()
    }
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Document> {
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let (mut lines, mut is_in_rule) = (Vec::new(), false);
        for (number, bytes) in (1..).zip(text.split_inclusive(|byte| *byte == b'\n')) {
            let Some(line) = Line::parse(bytes.into()) else { bail!("line {number} is not a directive and its value") };
            is_in_rule |= line.keyword == "path";
            if !is_in_rule && !line.keyword.is_empty() {
                bail!("line {number} comes before any `path`");
            }
            lines.push(line);
        }
        let ending = if lines.first().is_some_and(|line| line.bytes.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
        Ok(Document { has_mark: text.len() < bytes.len(), ending, lines })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mark = if self.has_mark { BYTE_ORDER_MARK } else { &[] };
        mark.iter().chain(self.lines.iter().flat_map(|line| &line.bytes)).copied().collect()
    }

    pub fn rules(&self) -> Vec<Rule> {
        let mut rules: Vec<Rule> = Vec::new();
        for (at, line) in self.lines.iter().enumerate().filter(|(_, line)| !line.keyword.is_empty()) {
            if line.keyword == "path" {
                let value = line.value();
                let path = value.strip_prefix('~').unwrap_or(&value).trim_start().into();
                rules.push(Rule { path, is_regex: value.starts_with('~'), lines: at..at + 1 });
            } else if let Some(rule) = rules.last_mut() {
                rule.lines.end = at + 1;
            }
        }
        rules
    }

    /// Rules that share a path read as one.
    pub fn rules_for(&self, path: &str) -> Vec<Rule> {
        self.rules().into_iter().filter(|rule| rule.path == path).collect()
    }

    fn lines_of(&self, rules: &[Rule], keyword: &str) -> Vec<usize> {
        rules.iter().flat_map(|rule| rule.lines.clone()).filter(|at| self.lines[*at].keyword == keyword).collect()
    }

    pub fn values(&self, rules: &[Rule], keyword: &str) -> Vec<String> {
        let lists: Vec<_> = self.lines_of(rules, keyword).into_iter().map(|at| self.lines[at].value()).collect();
        lists
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .map(Into::into)
            .collect()
    }

    /// Leaves one line with the keyword, in the first rule for the path.
    pub fn set(&mut self, path: &str, keyword: &'static str, value: &str) {
        let rules = self.rules_for(path);
        let Some(first) = rules.first() else { return };
        let existing = self.lines_of(&rules, keyword);
        let kept = existing.first().copied().filter(|at| first.lines.contains(at));
        for at in existing.into_iter().rev().filter(|at| Some(*at) != kept) {
            self.lines.remove(at);
        }
        match kept.map(|at| &mut self.lines[at]) {
            Some(line) => {
                line.bytes.splice(line.value.clone(), value.bytes());
                line.value.end = line.value.start + value.len();
            }
            None => self.insert(first.lines.end, keyword, value),
        }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn insert(&mut self, at: usize, keyword: &'static str, value: &str) {
        if let Some(previous) = self.lines[..at].last_mut().filter(|line| !line.bytes.ends_with(b"\n")) {
            previous.bytes.extend(self.ending.bytes());
        }
        let bytes = format!("{keyword} {value}{}", self.ending).into_bytes();
        self.lines.insert(at, Line { bytes, keyword, value: keyword.len() + 1..keyword.len() + 1 + value.len() });
    }

    pub fn remove(&mut self, path: &str) {
        for rule in self.rules_for(path).into_iter().rev() {
            self.lines.drain(rule.lines);
        }
    }
}
