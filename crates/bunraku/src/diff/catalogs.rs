//! Compares catalogs that were compiled elsewhere.

use super::operands::labels;
use super::{Arguments, log_line};
use crate::diagnostic;
use anyhow::{Context, Result, anyhow, bail};
use bunraku_catalog::Catalog;
use bunraku_fleet::{Candidate, Contents, Facts, Member, Selector};
use bunraku_report::{Engine, Node, Outcome, Reviewer, Run, Side};
use bunraku_value::Level;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 5] = ["json", "pson", "yaml", "yml", "error"];

/// A node's file in the old folder and in the new.
struct Stored {
    name: String,
    paths: [Option<PathBuf>; 2],
}

enum Content {
    Catalog(Box<Catalog>),
    Failed(String),
    Unavailable(String),
}

pub fn review_files(paths: &[PathBuf; 2], reviewer: &Reviewer) -> Result<Run> {
    let read = |path: &PathBuf| read(path).with_context(|| format!("cannot read {}", path.display()));
    let (old, new) = bunraku_fleet::join(|| read(&paths[0]), || read(&paths[1]));
    let (old, new) = (old?, new?);
    let name = match &new {
        Content::Catalog(catalog) if !catalog.name.is_empty() => catalog.name.to_string(),
        _ => node_name(&paths[1]).unwrap_or_else(|| "node".to_owned()),
    };
    let (old, new) = (Side::bare(old.outcome()), Side::bare(new.outcome()));
    reviewer.add(&Node { name: &name, addresses: &[], engine: Engine::Files, old, new })?;
    Ok(run_of(paths))
}

pub fn review_folders(folders: &[PathBuf; 2], arguments: &Arguments, reviewer: &Reviewer) -> Result<Run> {
    let mut nodes = BTreeMap::<String, [Option<PathBuf>; 2]>::new();
    for (side, folder) in folders.iter().enumerate() {
        for (name, path) in files_in(folder).with_context(|| format!("cannot list {}", folder.display()))? {
            if let Some(twin) = nodes.entry(name.clone()).or_default()[side].replace(path.clone()) {
                bail!("the node {name} has two files, {} and {}; keep one", twin.display(), path.display());
            }
        }
    }
    let nodes = nodes.into_iter().map(|(name, paths)| Stored { name, paths }).collect();
    let nodes = Selector::choose(&arguments.selection.selectors()?, nodes, arguments.shared.jobs(), Stored::contents)?;
    let named = arguments.shared.facts_folder();
    let facts = arguments.shared.repo.join(named.map_or("facts".as_ref(), PathBuf::as_path));
    let place = named.filter(|named| named.exists()).cloned().unwrap_or(facts);
    let members = if named.is_some() || place.is_dir() { bunraku_fleet::members(&[place])? } else { Vec::new() };
    let members: BTreeMap<&str, &Member> = members.iter().map(|member| (member.name.as_str(), member)).collect();
    arguments.turns.take(&nodes, Stored::name, reviewer, arguments.shared.jobs(), |node, turn| {
        let (contents, logs) = (node.read(), [0, 1].map(|side| read_log(&folders[side], &node.name)));
        let [old, new] = [0, 1].map(|side| Side { log: &logs[side], ..Side::bare(contents[side].outcome()) });
        let facts = members.get(node.name.as_str()).and_then(|member| member.load().facts().ok());
        let addresses = facts.map_or_else(|| contents[1].addresses_of(&node.name), |facts| facts.addresses());
        turn.add(&Node { name: &node.name, addresses: &addresses, engine: Engine::Files, old, new }).map(drop)
    })?;
    Ok(run_of(folders))
}

/// Whether the folder holds files that are named like catalogs.
pub fn is_in(folder: &Path) -> bool {
    files_in(folder).is_ok_and(|files| !files.is_empty())
}

impl Stored {
    fn read(&self) -> [Content; 2] {
        [(&self.paths[0], "old"), (&self.paths[1], "new")].map(|(path, side)| match path {
            Some(path) => read(path)
                .unwrap_or_else(|error| Content::Unavailable(format!("Could not read the {side} catalog: {error:#}"))),
            None => Content::Unavailable(format!("The {side} folder has no catalog for this node.")),
        })
    }

    fn contents(&self) -> Vec<Contents> {
        let of = |content| if let Content::Catalog(catalog) = content { Some(Contents::of(&catalog)) } else { None };
        self.read().into_iter().filter_map(of).collect()
    }
}

impl Candidate for Stored {
    fn name(&self) -> &str {
        &self.name
    }

    fn facts(&self) -> Result<Facts> {
        bail!("a folder of catalogs has no facts to choose nodes by")
    }
}

impl Content {
    /// What the catalog's `Host` resources give for a node.
    fn addresses_of(&self, node: &str) -> Vec<String> {
        let Content::Catalog(catalog) = self else { return Vec::new() };
        let own = catalog.resources.iter().filter(|host| host.type_name == "Host" && host.title == node);
        own.filter_map(|host| host.text("ip")).map(String::from).collect()
    }

    fn outcome(&self) -> Outcome<'_> {
        match self {
            Content::Catalog(catalog) => Outcome::Catalog(catalog),
            Content::Failed(error) => Outcome::Failed(error),
            Content::Unavailable(reason) => Outcome::Unavailable(reason),
        }
    }
}

fn read(path: &Path) -> Result<Content> {
    let bytes = fs::read(path)?;
    if path.extension().is_none_or(|extension| extension != "error") {
        // The message holds its cause already.
        return Ok(Content::Catalog(Box::new(Catalog::read(&bytes).map_err(|error| anyhow!("{error}"))?)));
    }
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(if diagnostic::is_puppets(&text) { Content::Failed(text) } else { Content::Unavailable(text) })
}

/// The messages of a `NODE.log`, which need not be there. A line that starts with no level continues a message.
fn read_log(folder: &Path, name: &str) -> Vec<String> {
    let bytes = fs::read(folder.join(format!("{name}.log"))).unwrap_or_default();
    let mut messages: Vec<String> = Vec::new();
    for line in String::from_utf8_lossy(&bytes).lines() {
        let start = line.split_once(": ").filter(|(level, _)| Level::from_name(&level.to_lowercase()).is_some());
        match (start, messages.last_mut()) {
            (Some((level, text)), _) => messages.push(log_line(level, text)),
            (None, Some(message)) => message.extend(["\n", line]),
            (None, None) => messages.push(line.to_owned()),
        }
    }
    messages
}

fn files_in(folder: &Path) -> std::io::Result<Vec<(String, PathBuf)>> {
    let paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    Ok(paths.into_iter().filter_map(|path| Some((node_name(&path)?, path))).collect())
}

fn node_name(path: &Path) -> Option<String> {
    let file_name = path.file_name()?.to_string_lossy();
    let (name, extension) = file_name.strip_suffix(".gz").unwrap_or(&file_name).rsplit_once('.')?;
    (EXTENSIONS.contains(&extension.to_lowercase().as_str()) && !file_name.starts_with('.')).then(|| name.to_owned())
}

fn run_of(paths: &[PathBuf; 2]) -> Run {
    let [from, to] = labels(paths);
    Run { from, to, ..Run::default() }
}
