//! What a rule reports.

use serde::Serialize;
use std::fmt;

/// What becomes of the agent's run. Sorts the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The agent gives up the run.
    RunFails,
    /// One resource fails, and those that depend on it are skipped.
    ResourceFails,
    /// Every run reports a change.
    NeverSettles,
    /// The run can succeed, and the host is not as declared.
    WrongResult,
}

impl Severity {
    pub fn fails_run(self) -> bool {
        matches!(self, Severity::RunFails | Severity::ResourceFails)
    }

    pub fn label(self) -> &'static str {
        match self {
            Severity::RunFails => "run fails",
            Severity::ResourceFails => "resource fails",
            Severity::NeverSettles => "never settles",
            Severity::WrongResult => "wrong result",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub rule: &'static str,
    pub message: String,
    /// Every resource involved; the first is the one to look at first.
    pub resources: Vec<Place>,
    /// What the user will see on the host.
    pub symptom: String,
    /// A sentence, which lines of Puppet code may follow.
    pub fix: String,
    /// Tells apart one rule's findings on the same resources.
    #[serde(skip)]
    pub(crate) aspect: String,
}

/// Displays as `File[/etc/motd] (site.pp:3): note`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub resource: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// Its part in the finding; may be empty.
    pub note: String,
    /// The module's define that only wraps it, which is what the user wrote; may be empty.
    #[serde(skip)]
    pub(crate) wrapper: String,
}

impl Finding {
    /// Visits each text that comes from the catalog.
    pub fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let places =
            self.resources.iter_mut().flat_map(|place| [&mut place.resource, &mut place.note, &mut place.wrapper]);
        places.chain([&mut self.message, &mut self.symptom, &mut self.fix, &mut self.aspect]).for_each(visit);
    }

    /// Stays the same when the resources move to other lines.
    pub(crate) fn identity(&self) -> (&str, Severity, &str, Vec<&str>) {
        let mut resources: Vec<&str> = self.resources.iter().map(|place| place.resource.as_str()).collect();
        resources.sort_unstable();
        (self.rule, self.severity, &self.aspect, resources)
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.resources.push(place);
        self
    }

    pub(crate) fn symptom(self, symptom: impl Into<String>) -> Self {
        Finding { symptom: symptom.into(), ..self }
    }

    pub(crate) fn fix(self, fix: impl Into<String>) -> Self {
        Finding { fix: fix.into(), ..self }
    }

    pub(crate) fn aspect(self, aspect: impl Into<String>) -> Self {
        Finding { aspect: aspect.into(), ..self }
    }
}

impl Place {
    pub(crate) fn noting(self, note: impl Into<String>) -> Self {
        Place { note: note.into(), ..self }
    }

    /// `site.pp:3`.
    pub fn position(&self) -> Option<String> {
        let file = self.file.as_ref()?;
        Some(self.line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.resource)?;
        if let Some(position) = self.position() {
            write!(out, " ({position})")?;
        }
        if self.note.is_empty() { Ok(()) } else { write!(out, ": {}", self.note) }
    }
}
