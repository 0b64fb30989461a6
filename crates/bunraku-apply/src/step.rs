//! What a provider is given to apply one resource. All changes pass through here, so that `--noop` holds.

use crate::report::{Event, Status};
use crate::secrets::REDACTED;
use crate::system::accounts::Accounts;
use crate::values::{Parameters, literal};
use crate::{Level, Log, Settings};
use anyhow::Result;
use bunraku_catalog::{Data, Resource};
use bunraku_plan::Plan;

pub(crate) struct Step<'a, 'log> {
    pub plan: &'a Plan<'a>,
    pub id: usize,
    pub resource: &'a Resource,
    pub settings: &'a Settings,
    pub accounts: &'a Accounts,
    pub log: &'a mut Log<'log>,
    pub noop: bool,
    /// The path of its container in the log, and its own.
    pub container: String,
    pub source: String,
    pub events: Vec<Event>,
    /// Set by a change that makes a refresh needless, as a service's start does.
    pub is_fresh: bool,
}

/// One property that is not as declared.
pub(crate) struct Change {
    property: &'static str,
    from: Data,
    to: Data,
    message: Option<String>,
    is_secret: bool,
}

/// A failure that the log already has.
#[derive(Debug)]
pub(crate) struct Logged;

impl std::fmt::Display for Logged {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a change failed")
    }
}

impl std::error::Error for Logged {}

impl Change {
    pub fn new(property: &'static str, from: impl Into<Data>, to: impl Into<Data>) -> Self {
        Change { property, from: from.into(), to: to.into(), message: None, is_secret: false }
    }

    pub fn ensure(from: &str, to: &str) -> Self {
        let change = Change::new("ensure", from, to);
        match (from, to) {
            ("absent", _) => change.saying("created"),
            (_, "absent") => change.saying("removed"),
            _ => change,
        }
    }

    pub fn saying(self, message: impl Into<String>) -> Self {
        Change { message: Some(message.into()), ..self }
    }

    pub fn secret(self, is_secret: bool) -> Self {
        Change { is_secret, ..self }
    }
}

impl<'a> Step<'a, '_> {
    pub fn name(&self) -> &'a str {
        self.plan.name(self.id)
    }

    pub fn change(&mut self, change: Change, act: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.change_all(vec![change], act)
    }

    /// Makes several changes in one action, which is not taken if there are none.
    pub fn change_all(&mut self, changes: Vec<Change>, act: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outcome = if self.noop || changes.is_empty() { Ok(()) } else { act(self) };
        for Change { property, from, to, message, is_secret } in changes {
            let is_secret = is_secret || self.resource.is_sensitive(property);
            let [from, to] =
                [from, to].map(|value| if is_secret { REDACTED.into() } else { literal(&self.masked(value)) });
            let source = format!("{}/{property}", self.source);
            match &outcome {
                Err(error) => {
                    let cause = self.log.scrubbed(&format!("{error:#}"));
                    self.record(Status::Failure, &source, &format!("change from {from} to {to} failed: {cause}"));
                    return Err(Logged.into());
                }
                Ok(()) if self.noop => {
                    self.record(Status::Noop, &source, &format!("current_value {from}, should be {to} (noop)"));
                }
                Ok(()) => {
                    let changed = if is_secret { "changed".into() } else { format!("{property} changed") };
                    self.record(Status::Success, &source, &message.unwrap_or(format!("{changed} {from} to {to}")));
                }
            }
        }
        Ok(())
    }

    /// Quoting could change a secret's spelling, so values are masked before it.
    fn masked(&self, value: Data) -> Data {
        match value {
            Data::Str(text) => self.log.masked(&text).into(),
            Data::Array(items) => Data::Array(items.into_iter().map(|item| self.masked(item)).collect()),
            Data::Map(entries) => {
                Data::Map(entries.0.into_iter().map(|(key, item)| (key, self.masked(item))).collect())
            }
            other => other,
        }
    }

    pub fn record(&mut self, status: Status, source: &str, message: &str) {
        self.log.say(if status == Status::Failure { Level::Error } else { self.level() }, source, message);
        self.events.push(Event { status, source: self.log.masked(source), message: self.log.masked(message) });
    }

    /// Logs a failure that did not come of a change.
    pub fn conclude(&mut self, doing: &str, outcome: Result<()>) {
        if let Some(error) = outcome.err().filter(|error| !error.is::<Logged>()) {
            let cause = self.log.scrubbed(&format!("{error:#}"));
            self.record(Status::Failure, &self.source.clone(), &format!("{doing}: {cause}"));
        }
    }

    pub fn level(&self) -> Level {
        self.resource.word("loglevel").map_or(Level::Notice, |name| Level::named(&name))
    }

    pub fn say(&mut self, level: Level, message: &str) {
        self.log.say(level, &self.source, message);
    }

    pub fn say_of(&mut self, property: &str, message: &str) {
        self.log.say(self.level(), &format!("{}/{property}", self.source), message);
    }

    /// With `--show-diff`, logs how a file's content changes, unless it has to do with a secret.
    pub fn show_diff(&mut self, property: &str, path: &str, old: &[u8], new: &[u8], is_secret: bool) {
        if !self.settings.show_diff {
            return;
        }
        let as_text = |bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let diff = match as_text(old).zip(as_text(new)) {
            _ if is_secret => "[diff redacted]".into(),
            // The secret that this one replaces is not known, so it could not be masked.
            Some((_, new)) if self.log.holds_secret(new) => "[diff redacted]".into(),
            Some((old, new)) => {
                let mut differ = similar::TextDiff::configure();
                let diff = differ.timeout(std::time::Duration::from_secs(2)).diff_lines(old, new);
                format!("\n{}", diff.unified_diff().header(path, path))
            }
            None => "Binary files differ".into(),
        };
        self.say_of(property, &diff);
    }
}
