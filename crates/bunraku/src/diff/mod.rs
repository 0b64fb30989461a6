//! `bunraku diff`.

mod catalogs;
mod code;
mod gerrit;
mod operands;
mod others;
mod sides;
mod stored;
mod turns;

pub use others::without_catalog;

use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{terminal, trust};
use anyhow::{Result, bail};
use bunraku_report::{IgnoreRule, Reviewer};
use operands::Operands;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// A git revision, a folder of code, a catalog file or a folder of catalogs; also FROM..TO and FROM...TO
    /// [default: the merge base with the default branch]
    from: Option<String>,

    /// Likewise [default: the working tree]
    to: Option<String>,

    /// Take the old side from the catalogs that PuppetDB holds; the one operand is then TO
    #[arg(long, conflicts_with_all = ["to", "gerrit_change"])]
    from_puppetdb: bool,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    turns: turns::Turns,

    #[command(flatten)]
    sides: sides::Sides,

    #[command(flatten)]
    review: gerrit::Review,

    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text, help_heading = "Report")]
    format: Format,

    /// Which differences to print
    #[arg(long, value_enum, default_value_t = View::Standard, help_heading = "Report")]
    view: View,

    /// Also write the report as HTML and JSON
    #[arg(long, value_name = "DIR", help_heading = "Report")]
    out: Option<PathBuf>,

    /// Hide changes: Type, Type[title], either with .parameter, tag:name, or order; can be repeated
    #[arg(long, value_name = "RULE", help_heading = "Report")]
    ignore: Vec<IgnoreRule>,

    #[command(flatten)]
    hazards: crate::check::Hazards,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// Fits a pull request's comment
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum View {
    /// Lists added and removed resources, and details the modified ones
    Standard,
    /// Only the resources that a provider acts on
    Core,
    /// Details the added and removed resources too
    Full,
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    let (from, to) = (arguments.from.as_deref(), arguments.to.as_deref());
    let change = arguments.review.operands(from, &arguments.shared)?;
    let operands = match change {
        Some(change) => change,
        None if arguments.from_puppetdb => Operands::stored(from, &arguments.shared)?,
        None => Operands::resolve(from, to, &arguments.shared)?,
    };
    // The old side's settings count, so that a change cannot hide itself.
    let arguments: Arguments = match &operands {
        Operands::Code(versions) => invocation.configured_before(&versions[0].code, &versions[1].code)?,
        Operands::Stored(versions) if versions[0].code.commit().is_some() => {
            invocation.configured_before(&versions[0].code, &versions[1].code)?
        }
        _ => invocation.configured_in(&arguments.shared.repo)?,
    };
    arguments.out.iter().try_for_each(|folder| trust::ensure_no_committed_link(folder))?;
    let reviewer = Reviewer::new(bunraku_report::Options {
        ignore: arguments.ignore.clone(),
        hazards: arguments.hazards.settings(&arguments.shared),
        out: arguments.out.clone(),
        node_views: arguments.format == Format::Json,
    })?;
    let run = match &operands {
        Operands::Code(versions) => code::review(versions, &arguments, invocation, &reviewer)?,
        Operands::Stored(versions) => stored::review(versions, &arguments, &reviewer)?,
        Operands::CatalogFiles(_) if arguments.turns.shard.is_some() => {
            bail!("two catalog files are one node, and have no shards")
        }
        Operands::CatalogFiles(files) => catalogs::review_files(files, &reviewer)?,
        Operands::CatalogFolders(folders) => catalogs::review_folders(folders, &arguments, &reviewer)?,
    };
    let report = reviewer.finish(arguments.review.stamp(run))?;
    terminal::print(bunraku_report::render(&report, arguments.format.into(), arguments.view.into()).as_bytes())?;
    Ok(report.exit_code.into())
}

/// A line of a compile's log, as the report takes it.
fn log_line(level: &str, text: &str) -> String {
    let mut letters = level.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>() + ": " + text
}

impl From<Format> for bunraku_report::Format {
    fn from(format: Format) -> Self {
        match format {
            Format::Text => Self::Text { colour: terminal::has_colour() },
            Format::Json => Self::Json,
            Format::Markdown => Self::Markdown,
        }
    }
}

impl From<View> for bunraku_report::View {
    fn from(view: View) -> Self {
        match view {
            View::Standard => Self::Standard,
            View::Core => Self::Core,
            View::Full => Self::Full,
        }
    }
}
