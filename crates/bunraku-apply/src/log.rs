//! The run's log, in Puppet's form. Every line passes the filter for secrets.

use crate::secrets::{Scrutiny, Secrets};
use serde::Serialize;
use std::fmt;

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
    secrets: Secrets,
    pub(crate) entries: Vec<Entry>,
}

impl<'a> Log<'a> {
    pub fn new(show: &'a dyn Fn(&Entry)) -> Self {
        Log { show, secrets: Secrets::default(), entries: Vec::new() }
    }

    /// Keeps these out of all later lines.
    pub fn hide<'s>(&mut self, secrets: impl IntoIterator<Item = &'s str>) {
        self.secrets.extend(secrets);
    }

    pub fn say(&mut self, level: Level, source: &str, message: &str) {
        let entry = Entry { level, source: self.masked(source), message: self.masked(message) };
        (self.show)(&entry);
        self.entries.push(entry);
    }

    pub(crate) fn holds_secret(&self, text: &str) -> bool {
        self.masked(text) != text
    }

    pub(crate) fn masked(&self, text: &str) -> String {
        self.secrets.masked(text, Scrutiny::Words)
    }

    /// For a command's line, output or error, in which even a short secret is sought inside words.
    pub(crate) fn scrubbed(&self, text: &str) -> String {
        self.secrets.masked(text, Scrutiny::Letters)
    }
}
