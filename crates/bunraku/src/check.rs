//! `bunraku check`.

use crate::compile::EMPTY_CATALOG;
use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{diagnostic, terminal};
use anyhow::{Context, Result};
use bunraku_catalog::Catalog;
use bunraku_check::{FileEditor, RULES, Rule, Settings, Silence};
use bunraku_fleet::Member;
use bunraku_report::hazards::{self, NodeCheck, Report};
use bunraku_report::{Outcome, Side};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// The nodes to check, in place of --nodes
    #[arg(value_name = "NODE", conflicts_with = "catalog")]
    names: Vec<String>,

    /// Check catalog files, and compile nothing
    #[arg(long, value_name = "FILE", num_args = 1..)]
    catalog: Vec<PathBuf>,

    /// Print a rule's page; without a name, list the rules
    #[arg(long, value_name = "RULE")]
    explain: Option<Option<String>>,

    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    hazards: Hazards,

    #[command(flatten)]
    shared: Shared,
}

/// The options of every command that seeks hazards.
#[derive(clap::Args)]
pub struct Hazards {
    /// Drop findings: RULE, RULE:Type or RULE:Type[title], with * for any text; can be repeated
    #[arg(long, value_name = "PATTERN", help_heading = "Hazards")]
    silence: Vec<Silence>,

    /// A type of yours that edits a file: TYPE.PARAMETER, TYPE=/default/file, or TYPE.PARAMETER=/default/file;
    /// can be repeated
    #[arg(long, value_name = "TYPE", help_heading = "Hazards")]
    file_editor: Vec<FileEditor>,

    /// A mount point in your fileserver.conf; once one is named, any other is a finding; can be repeated
    #[arg(long, value_name = "NAME", help_heading = "Hazards")]
    mount: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// Fits a pull request's comment
    Markdown,
    /// For a code host's annotations
    Sarif,
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    if let Some(rule) = &arguments.explain {
        terminal::print(explanation(rule.as_deref())?.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let Arguments { names, catalog, format, selection, hazards, shared, .. } =
        invocation.configured_in(&arguments.shared.repo)?;
    let settings = hazards.settings(&shared);
    let nodes = if catalog.is_empty() {
        let selection = selection.unless_named(names);
        shared.with_repo(&selection, |side, members| {
            Ok(terminal::map_with_progress(&members, shared.jobs(), |member| check_member(member, side, &settings)))
        })?
    } else {
        terminal::map_with_progress(&catalog, shared.jobs(), |path| check_file(path, &settings))
    };
    let report = Report::new(nodes);
    terminal::print(report.render(format.into()).as_bytes())?;
    Ok(report.exit_code.into())
}

fn explanation(rule: Option<&str>) -> Result<String> {
    Ok(match rule {
        Some(name) => Rule::named(name)?.page.to_owned(),
        None => RULES.iter().map(|rule| format!("{:<23}{}\n", rule.name, rule.summary())).collect(),
    })
}

fn check_member(member: &Member, code: &bunraku_fleet::Side, settings: &Settings) -> NodeCheck {
    let node = member.load();
    let compiled = code.outcome(&node);
    if compiled.is_empty() {
        terminal::warn(&format!("{}: {EMPTY_CATALOG}", member.name));
    }
    let error = compiled.catalog.as_ref().err().map(diagnostic::render).unwrap_or_default();
    let outcome = compiled.catalog.as_ref().map_or(Outcome::Failed(&error), Outcome::Catalog);
    let side = Side { provenance: Some(&compiled.provenance), root: Some(code.root()), ..Side::bare(outcome) };
    NodeCheck::new(&member.name, node.facts().map(|facts| facts.addresses()).unwrap_or_default(), side, settings)
}

fn check_file(path: &Path, settings: &Settings) -> NodeCheck {
    let read = || anyhow::Ok(Catalog::read(&std::fs::read(path)?)?);
    let catalog =
        read().with_context(|| format!("cannot read {}", path.display())).map_err(|error| format!("{error:#}"));
    let own_name = catalog.as_ref().map(|catalog| catalog.name.as_str()).unwrap_or_default();
    let name = if own_name.is_empty() { path.to_string_lossy() } else { own_name.into() };
    let outcome = catalog.as_ref().map_or_else(|error| Outcome::Unavailable(error), Outcome::Catalog);
    NodeCheck::new(&name, Vec::new(), Side::bare(outcome), settings)
}

impl Hazards {
    pub fn settings(&self, shared: &Shared) -> Settings {
        Settings {
            confdir: shared.confdir.clone().unwrap_or_else(|| Settings::default().confdir),
            silences: self.silence.clone(),
            file_editors: self.file_editor.clone(),
            mounts: self.mount.clone(),
        }
    }
}

impl From<Format> for hazards::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Text,
            Format::Json => Self::Json,
            Format::Markdown => Self::Markdown,
            Format::Sarif => Self::Sarif,
        }
    }
}
