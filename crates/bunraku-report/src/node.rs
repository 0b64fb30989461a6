//! One node: two outcomes in, its state and findings out.

use crate::Options;
use crate::model::{Engine, Findings, Hazard, NodeReport, SILENCED, State};
use bunraku_catalog::{Catalog, Provenance};
use bunraku_check::{Checked, Finding};
use bunraku_diff::{Comparison, Note, NoteKind, RawSecrets, Secrets, Texts};
use bunraku_plan::Plan;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Outcome<'a> {
    Catalog(&'a Catalog),
    /// The compile error as a user should read it, without colour.
    Failed(&'a str),
    /// Why there is neither a catalog nor an error of Puppet's: unsupported, an unreadable file, no such node.
    Unavailable(&'a str),
}

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub outcome: Outcome<'a>,
    /// Give it for a failed compile too: its secrets are masked in the error.
    pub provenance: Option<&'a Provenance>,
    /// The compile's messages, each as `Warning: text`, with paths relative to the root.
    pub log: &'a [String],
    /// The root of this side's code, from which changed served files are read.
    pub root: Option<&'a Path>,
}

impl<'a> Side<'a> {
    /// A side of which only the outcome is known.
    pub fn bare(outcome: Outcome<'a>) -> Self {
        Side { outcome, provenance: None, log: &[], root: None }
    }

    pub(crate) fn catalog(&self) -> Option<&'a Catalog> {
        match self.outcome {
            Outcome::Catalog(catalog) => Some(catalog),
            _ => None,
        }
    }

    /// The text of this side's `.err` file.
    pub(crate) fn messages(&self, secrets: &Secrets) -> String {
        let mut text: String = self.log.iter().flat_map(|line| [line, "\n"]).collect();
        if let Outcome::Failed(problem) | Outcome::Unavailable(problem) = self.outcome {
            text.extend([problem.trim_end(), "\n"]);
        }
        secrets.mask_message(&text)
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub name: &'a str,
    /// The node's own IP addresses, from its facts. Changes that differ only by these or by its name are grouped.
    pub addresses: &'a [String],
    pub engine: Engine,
    pub old: Side<'a>,
    pub new: Side<'a>,
}

impl Node<'_> {
    pub(crate) fn secrets(&self) -> RawSecrets {
        let mut secrets = RawSecrets::gather([self.old, self.new].map(|side| (side.catalog(), side.provenance)));
        secrets.hide_ingredients([self.old.catalog(), self.new.catalog()]);
        secrets
    }

    pub(crate) fn review(&self, secrets: &Secrets, options: &Options) -> NodeReport {
        let mut report = NodeReport::plain(self.name, State::Noop, self.engine);
        report.addresses = self.addresses.to_vec();
        report.catalogs = [self.old, self.new].map(|side| side.catalog().is_some());
        report.resources = self.old.catalog().map_or(0, |catalog| catalog.resources.len());
        let note = |kind, text: &str| Note::new(kind, secrets.mask_message(text.trim_end()));
        let notes = &mut report.findings.notes;
        match (self.old.outcome, self.new.outcome) {
            (Outcome::Catalog(_), Outcome::Catalog(new)) if self.engine == Engine::Untouched => {
                notes.extend(bunraku_diff::lasting_failures(&Plan::new(new, self.new.provenance)));
            }
            (Outcome::Catalog(old), Outcome::Catalog(new)) => {
                let plans = [Plan::new(old, self.old.provenance), Plan::new(new, self.new.provenance)];
                let roots = [self.old.root, self.new.root];
                report.take(bunraku_diff::compare(&plans[0], &plans[1], roots, secrets, &options.ignore));
                let [old_side, new_side] =
                    [0, 1].map(|side| bunraku_check::Side { plan: &plans[side], root: roots[side] });
                report.take_hazards(bunraku_check::introduced(old_side, new_side, &options.hazards));
                report.findings.notes.extend(self.new_warnings().map(|line| note(NoteKind::Warning, line)));
                if is_empty(new) {
                    report.findings.notes.push(note(NoteKind::Warning, "The new catalog manages nothing."));
                }
            }
            (Outcome::Failed(error), Outcome::Catalog(new)) => {
                notes.push(note(NoteKind::Fixed, error));
                let plan = Plan::new(new, self.new.provenance);
                notes.extend(bunraku_diff::run_failures(&plan));
                // Nothing tells which hazards are new, but one that fails the run leaves the node broken.
                let side = bunraku_check::Side { plan: &plan, root: self.new.root };
                let mut checked = bunraku_check::check(side, &options.hazards);
                for findings in [&mut checked.findings, &mut checked.silenced] {
                    findings.retain(|finding| finding.severity.fails_run());
                }
                report.take_hazards(checked);
            }
            (Outcome::Catalog(_), Outcome::Failed(error)) => notes.push(note(NoteKind::CompileFails, error)),
            (Outcome::Failed(_), Outcome::Failed(error)) => notes.push(note(NoteKind::StillBroken, error)),
            (old, new) => {
                if let Outcome::Unavailable(reason) = new {
                    notes.push(note(NoteKind::NotCompared, reason));
                } else if let Outcome::Unavailable(reason) = old {
                    notes.push(note(NoteKind::NotCompared, reason));
                }
                if let Outcome::Failed(error) = new {
                    notes.push(note(NoteKind::NotCompared, error));
                }
            }
        }
        report.findings.each_text(&mut |text| secrets.mask_text(text));
        report.judge();
        report
    }

    /// A warning that only moved to another line is not new.
    fn new_warnings(&self) -> impl Iterator<Item = &str> {
        let mut seen: BTreeSet<String> = self.old.log.iter().map(|line| without_positions(line)).collect();
        let is_minor = |line: &str| ["Notice:", "Info:", "Debug:"].iter().any(|level| line.starts_with(level));
        let lines = self.new.log.iter().filter(move |line| !is_minor(line) && seen.insert(without_positions(line)));
        lines.map(|line| line.strip_prefix("Warning: ").unwrap_or(line))
    }
}

fn without_positions(message: &str) -> String {
    let mut kept = String::with_capacity(message.len());
    for letter in message.chars() {
        let is_position = ["line: ", "column: ", ".pp:", ".epp:"].iter().any(|before| kept.ends_with(before));
        if !(is_position && (letter.is_ascii_digit() || letter == ':')) {
            kept.push(letter);
        }
    }
    kept
}

fn is_empty(catalog: &Catalog) -> bool {
    catalog.resources.iter().all(|resource| matches!(resource.type_name.as_str(), "Stage" | "Class" | "Node"))
}

impl NodeReport {
    pub fn plain(host: &str, state: State, engine: Engine) -> Self {
        NodeReport {
            host: host.to_owned(),
            state,
            fixed: false,
            engine,
            addresses: Vec::new(),
            catalogs: [false; 2],
            resources: 0,
            ignored: BTreeMap::new(),
            findings: Findings::default(),
            excerpted: Vec::new(),
        }
    }

    pub fn run_still_fails(&self) -> bool {
        self.findings.notes.iter().any(|note| note.kind == NoteKind::RunStillFails)
    }

    fn take(&mut self, comparison: Comparison) {
        let Comparison { acts, entries, changes, effects, notes, ignored, excerpted } = comparison;
        if acts {
            self.state = State::CoreDiff;
        } else if !entries.is_empty() || !changes.is_empty() {
            self.state = State::Diff;
        }
        (self.ignored, self.excerpted) = (ignored, excerpted);
        self.findings = Findings { notes, hazards: Vec::new(), effects, changes, entries };
    }

    /// A hazard takes the place of the plain note on the same failure, as it says more.
    fn take_hazards(&mut self, Checked { findings, silenced }: Checked) {
        let messages: BTreeSet<&str> =
            findings.iter().chain(&silenced).map(|finding| finding.message.as_str()).collect();
        self.findings.notes.retain(|note| note.kind != NoteKind::RunFails || !messages.contains(note.text.as_str()));
        for finding in &silenced {
            *self.ignored.entry(format!("{SILENCED}{}", finding.rule)).or_default() += 1;
        }
        let hazard = |finding: Finding| Hazard {
            rule: finding.rule.to_owned(),
            resources: finding.resources.iter().map(ToString::to_string).collect(),
            fails_run: finding.severity.fails_run(),
            message: finding.message,
            symptom: finding.symptom,
            fix: finding.fix,
        };
        self.findings.hazards = findings.into_iter().map(hazard).collect();
    }

    /// Lets failures overrule the state that the differences gave.
    fn judge(&mut self) {
        let has = |kind| self.findings.notes.iter().any(|note| note.kind == kind);
        if has(NoteKind::CompileFails)
            || has(NoteKind::RunFails)
            || self.findings.hazards.iter().any(|hazard| hazard.fails_run)
        {
            self.state = State::Error;
        } else if has(NoteKind::StillBroken) || has(NoteKind::NotCompared) {
            self.state = State::Fail;
        } else {
            self.fixed = has(NoteKind::Fixed);
        }
    }
}
