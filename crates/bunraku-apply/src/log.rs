//! The run's log, in Puppet's form. Every line passes the filter for secrets.

use serde::Serialize;
use std::fmt;

pub(crate) const REDACTED: &str = "[redacted]";

/// Shorter secrets would match unrelated text. The attributes that hold them are hidden all the same.
const SHORTEST_SOUGHT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
}

impl Level {
    /// From Puppet's name for a level.
    pub fn named(name: &str) -> Level {
        match name {
            "debug" => Level::Debug,
            "info" | "verbose" => Level::Info,
            "notice" => Level::Notice,
            "warning" => Level::Warning,
            _ => Level::Error,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Entry {
    pub level: Level,
    /// The path of a resource or attribute; may be empty.
    pub source: String,
    pub message: String,
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.source.is_empty() { "" } else { ": " };
        write!(out, "{:?}: {}{separator}{}", self.level, self.source, self.message)
    }
}

pub struct Log<'a> {
    show: &'a dyn Fn(&Entry),
    /// Longest first, so that no part of one is left showing around another.
    secrets: Vec<String>,
    pub(crate) entries: Vec<Entry>,
}

impl<'a> Log<'a> {
    pub fn new(show: &'a dyn Fn(&Entry)) -> Self {
        Log { show, secrets: Vec::new(), entries: Vec::new() }
    }

    /// Keeps these out of all later lines. Output is logged line by line, so each line of a secret is one too.
    pub fn hide<'s>(&mut self, secrets: impl IntoIterator<Item = &'s str>) {
        let lines = secrets.into_iter().flat_map(str::lines).map(str::trim);
        self.secrets.extend(lines.filter(|line| line.len() >= SHORTEST_SOUGHT).map(str::to_owned));
        self.secrets.sort_unstable_by(|one, other| other.len().cmp(&one.len()).then_with(|| one.cmp(other)));
        self.secrets.dedup();
    }

    pub fn say(&mut self, level: Level, source: &str, message: &str) {
        let entry = Entry { level, source: self.masked(source), message: self.masked(message) };
        (self.show)(&entry);
        self.entries.push(entry);
    }

    pub(crate) fn holds_secret(&self, text: &str) -> bool {
        self.secrets.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn masked(&self, text: &str) -> String {
        let present = self.secrets.iter().filter(|secret| text.contains(*secret));
        present.fold(text.to_owned(), |text, secret| text.replace(secret, REDACTED))
    }
}
