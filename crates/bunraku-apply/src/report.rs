//! What a run did, as data.

use crate::Log;
use crate::system::place::{Access, Place};
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use std::path::Path;

#[derive(Debug, Default)]
pub struct Report {
    /// Whether the run ended before any resource was looked at.
    pub refused: bool,
    pub(crate) resources: Vec<ResourceReport>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ResourceReport {
    pub resource: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub skipped: bool,
    pub refreshed: bool,
    pub events: Vec<Event>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Event {
    pub status: Status,
    pub source: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Success,
    Noop,
    Failure,
}

impl ResourceReport {
    pub fn has(&self, status: Status) -> bool {
        self.events.iter().any(|event| event.status == status)
    }
}

impl Report {
    pub fn refused() -> Self {
        Report { refused: true, resources: Vec::new() }
    }

    fn count(&self, test: impl Fn(&ResourceReport) -> bool) -> usize {
        self.resources.iter().filter(|resource| test(resource)).count()
    }

    pub fn has_failures(&self) -> bool {
        self.refused || self.resources.iter().any(|resource| resource.has(Status::Failure))
    }

    /// As with `--detailed-exitcodes`.
    pub fn exit_code(&self) -> u8 {
        let has_changes = self.resources.iter().any(|resource| resource.has(Status::Success));
        if self.refused { 1 } else { 2 * u8::from(has_changes) + 4 * u8::from(self.has_failures()) }
    }

    pub fn save(&self, path: &Path, host: &str, noop: bool, log: &Log) -> Result<()> {
        let status = match self.exit_code() {
            0 => "unchanged",
            1 => "refused",
            2 => "changed",
            _ => "failed",
        };
        let document = json!({
            "host": host,
            "time": std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            "noop": noop,
            "status": status,
            "exit_code": self.exit_code(),
            "summary": {
                "total": self.resources.len(),
                "changed": self.count(|resource| resource.has(Status::Success)),
                "pending": self.count(|resource| resource.has(Status::Noop)),
                "failed": self.count(|resource| resource.has(Status::Failure)),
                "skipped": self.count(|resource| resource.skipped),
                "refreshed": self.count(|resource| resource.refreshed),
            },
            "resources": self.resources,
            "logs": log.entries,
        });
        let write = || {
            let text = serde_json::to_string(&document)? + "\n";
            let place = Place::followed(&std::path::absolute(path)?)?;
            anyhow::ensure!(place.stat()?.is_none_or(|found| found.is_file()), "it is not a regular file");
            place.stage(&mut text.as_bytes(), Access { mode: 0o600, owner: None, group: None }, None)?.commit()
        };
        write().with_context(|| format!("cannot write the report {}", path.display()))
    }
}
