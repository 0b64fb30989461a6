//! `bunraku compile`.

use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{diagnostic, terminal, trust};
use anyhow::{Context, Result, bail};
use bunraku_catalog::Layout;
use bunraku_confine::Scratch;
use bunraku_fleet::{Member, Outcome, Side};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub const EMPTY_CATALOG: &str = "the catalog is empty: it manages no resource";

#[derive(clap::Args)]
pub struct Arguments {
    /// The nodes to compile, in place of --nodes
    #[arg(value_name = "NODE")]
    names: Vec<String>,

    /// Write NODE.json or NODE.error, and NODE.log, for each node
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    shared: Shared,
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    let Arguments { names, out, selection, shared } = invocation.configured_in(&arguments.shared.repo)?;
    let selection = selection.unless_named(names);
    out.iter().try_for_each(|folder| trust::ensure_no_committed_link(folder))?;
    let all_compiled = shared.with_repo(&selection, |side, members| match (&out, &members[..]) {
        (Some(folder), _) => write_all(side, &members, folder, shared.jobs()),
        (None, [member]) => print_one(side, member),
        (None, _) => bail!("there are {} nodes: name one, or give --out DIR for their catalogs", members.len()),
    })?;
    Ok(if all_compiled { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_one(side: &Side, member: &Member) -> Result<bool> {
    let outcome = side.outcome(&member.load());
    log(&outcome).iter().for_each(|line| terminal::tell(line));
    match &outcome.catalog {
        Ok(catalog) => terminal::print(&catalog.to_json(Layout::Pretty))?,
        Err(failure) => terminal::tell(&diagnostic::render(failure)),
    }
    Ok(outcome.catalog.is_ok())
}

/// What the user is told of a node whose files were written.
enum Written {
    Catalog,
    EmptyCatalog,
    Error(String),
}

fn write_all(side: &Side, members: &[Member], folder: &Path, jobs: usize) -> Result<bool> {
    let unfinished =
        Scratch::for_delivery_to(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    let results = terminal::map_with_progress(members, jobs, |member| {
        let written = write(&side.outcome(&member.load()), &member.name, folder, &unfinished);
        written.unwrap_or_else(|error| Written::Error(format!("error: cannot write to {}: {error}", folder.display())))
    });
    let mut failed = 0;
    for (member, written) in members.iter().zip(results) {
        match written {
            Written::Catalog => {}
            Written::EmptyCatalog => terminal::warn(&format!("{}: {EMPTY_CATALOG}", member.name)),
            Written::Error(error) => {
                failed += 1;
                terminal::tell(&format!("{}: {error}", member.name));
            }
        }
    }
    terminal::tell(&format!("{} compiled, {failed} failed", terminal::count(members.len() - failed, "node")));
    Ok(failed == 0)
}

fn write(outcome: &Outcome, name: &str, folder: &Path, unfinished: &Scratch) -> io::Result<Written> {
    let path = |extension| folder.join(format!("{name}.{extension}"));
    for extension in ["json", "error", "log"] {
        fs::remove_file(path(extension))
            .or_else(|error| (error.kind() == ErrorKind::NotFound).then_some(()).ok_or(error))?;
    }
    let create = |extension, text: &str| {
        unfinished.deliver_file(&format!("{name}.{extension}"), |file| file.write_all(text.as_bytes()))
    };
    create("log", &log(outcome).into_iter().map(|line| line + "\n").collect::<String>())?;
    match &outcome.catalog {
        Ok(catalog) => {
            unfinished.deliver_file(&format!("{name}.json"), |file| catalog.write_json(Layout::Compact, file))?;
            Ok(if outcome.is_empty() { Written::EmptyCatalog } else { Written::Catalog })
        }
        Err(failure) => {
            let error = diagnostic::render(failure);
            create("error", &error)?;
            Ok(Written::Error(error))
        }
    }
}

fn log(outcome: &Outcome) -> Vec<String> {
    let messages = outcome.log.iter().map(|message| format!("{}: {}", message.level, message.text));
    messages.chain(outcome.is_empty().then(|| format!("warning: {EMPTY_CATALOG}"))).collect()
}
