//! `bunraku facts`.

use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{terminal, trust};
use anyhow::{Context, Result, bail};
use bunraku_confine::Scratch;
use bunraku_fleet::{Code, Member, Selector};
use bunraku_value::PuppetVersion;
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(value_enum)]
    action: Action,

    /// The nodes whose facts to save, in place of --nodes
    #[arg(value_name = "NODE")]
    names: Vec<String>,

    /// Where to write NODE.json for each node [default: the folder of --facts]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Save the facts of PuppetDB's active nodes
    Pull,
}

/// What to tell the user if code that reads legacy facts would quietly take another branch than on the server.
pub fn missing_legacy(members: &[Member], version: &PuppetVersion) -> Option<String> {
    let name = &members.iter().find(|member| version.major() < 8 && member.load().lacks_legacy_facts())?.name;
    Some(format!(
        "The facts of {name} lack the legacy ones, such as osfamily: code that depends on them is not checked. \
         Save facts with `puppet facts find`."
    ))
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    let code = Code::folder(&arguments.shared.repo)?;
    // An `out` in bunraku.toml is meant for reports and catalogs, so only the command line's counts.
    let Arguments { action: Action::Pull, names, selection, shared, .. } =
        invocation.configured_in(&arguments.shared.repo)?;
    let folder = arguments.out.or(shared.facts_folder().cloned()).unwrap_or_else(|| shared.repo.join("facts"));
    trust::ensure_no_committed_link(&folder)?;
    let selectors = selection.unless_named(names).selectors()?;

    let access = shared.puppetdb(&code);
    let pulled = access.pull(&selectors)?;
    let members = bunraku_fleet::members(&[pulled.to_owned()])?;
    let members = Selector::choose(&selectors, members, shared.jobs(), |_| Vec::new())
        .context("facts can be pulled by the nodes' names or facts, and not by their catalogs")?;
    let names: BTreeSet<&str> = members.iter().map(|member| member.name.as_str()).collect();

    let unfinished =
        Scratch::for_delivery_to(&folder).with_context(|| format!("cannot write to {}", folder.display()))?;
    let others = other_nodes(&folder, &names)?;
    for file in names.iter().map(|name| format!("{name}.json")) {
        let saved = fs::read(pulled.join(&file))
            .and_then(|facts| unfinished.deliver_file(&file, |saved| saved.write_all(&facts)));
        saved.with_context(|| format!("cannot write {}", folder.join(file).display()))?;
    }
    if selectors.is_empty() && !others.is_empty() {
        let others = bunraku_fleet::listed(&others);
        terminal::warn(&format!("{} also holds nodes that are not active in PuppetDB: {others}", folder.display()));
    }
    terminal::tell(&format!("saved the facts of {} in {}", terminal::count(names.len(), "node"), folder.display()));
    Ok(ExitCode::SUCCESS)
}

/// The nodes in the folder that are not being saved. Their files are the user's to remove.
fn other_nodes(folder: &Path, saved: &BTreeSet<&str>) -> Result<Vec<String>> {
    let mut others = Vec::new();
    for member in bunraku_fleet::members(&[folder.to_owned()]).unwrap_or_default() {
        if !saved.contains(member.name.as_str()) {
            others.push(member.name.to_string());
        } else if !folder.join(format!("{}.json", member.name)).exists() {
            bail!("{} holds the facts of {} in another format; remove that file first", folder.display(), member.name);
        }
    }
    Ok(others)
}
