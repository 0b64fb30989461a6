//! `bunraku merge`.

use crate::diff::{Format, View};
use crate::{terminal, trust};
use anyhow::Result;
use bunraku_report::Options;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folders that `diff --shard I/N --out DIR` wrote, one for each shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,

    /// Also write the whole report as HTML and JSON
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Which differences to print
    #[arg(long, value_enum, default_value_t = View::Standard)]
    view: View,
}

pub fn run(Arguments { shards, out, format, view }: Arguments) -> Result<ExitCode> {
    out.iter().try_for_each(|folder| trust::ensure_no_committed_link(folder))?;
    let report =
        bunraku_report::merge(&shards, Options { out, node_views: format == Format::Json, ..Options::default() })?;
    terminal::print(bunraku_report::render(&report, format.into(), view.into()).as_bytes())?;
    Ok(report.exit_code.into())
}
