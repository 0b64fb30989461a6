//! Tells what FROM and TO are.

use super::catalogs;
use crate::options::Shared;
use anyhow::{Context, Result, anyhow, bail, ensure};
use bunraku_fleet::{Code, Repository};
use std::path::{Path, PathBuf};

/// A folder with any of these holds code.
const SIGNS_OF_CODE: [&str; 6] =
    ["environment.conf", "environments", "manifests", "modules", "hiera.yaml", crate::config::FILE_NAME];

/// Each pair is the old side, then the new.
pub enum Operands {
    Code(Box<[Version; 2]>),
    /// PuppetDB is the old side. The first version only gives the settings.
    Stored(Box<[Version; 2]>),
    CatalogFiles([PathBuf; 2]),
    CatalogFolders([PathBuf; 2]),
}

pub struct Version {
    pub code: Code,
    /// What the report calls it.
    pub label: String,
}

impl Operands {
    pub fn resolve(from: Option<&str>, to: Option<&str>, shared: &Shared) -> Result<Operands> {
        if let (Some(from), Some(to)) = (from, to)
            && Path::new(from).exists()
            && Path::new(to).exists()
        {
            return Operands::of_paths([from.into(), to.into()], shared);
        }
        let repository = Repository::open(&shared.repo).map_err(|error| {
            match [from, to].into_iter().flatten().find(|operand| !Path::new(operand).exists()) {
                Some(operand) => error.context(format!("`{operand}` is not a file or a folder")),
                None => anyhow!("{error:#}; outside a git repository, name two folders or two catalog files"),
            }
        })?;
        let working_tree =
            || anyhow::Ok(Version { code: Code::working_tree(&repository)?, label: "working tree".into() });
        let versions = match (from, to) {
            (None, _) => [Version::merge_base(&repository, repository.default_branch()?, "HEAD")?, working_tree()?],
            (Some(from), Some(to)) => [Version::named(&repository, from)?, Version::named(&repository, to)?],
            (Some(from), None) => match from.split_once("..").filter(|_| !Path::new(from).exists()) {
                Some((from, to)) => Version::range(&repository, from, to)?,
                None => [Version::named(&repository, from)?, working_tree()?],
            },
        };
        Ok(Operands::Code(Box::new(versions)))
    }

    /// The settings are those of the merge base with the default branch, where there is one.
    pub fn stored(to: Option<&str>, shared: &Shared) -> Result<Operands> {
        let folder = |path: &Path| Code::folder(path).map(|code| Version { code, label: path.display().to_string() });
        let Ok(repository) = Repository::open(&shared.repo) else {
            return Ok(Operands::Stored(Box::new([
                folder(&shared.repo)?,
                folder(to.map_or(&shared.repo, Path::new))?,
            ])));
        };
        let trusted = match repository.default_branch() {
            Ok(branch) => Version::merge_base(&repository, branch, "HEAD")?,
            Err(_) => folder(&shared.repo)?,
        };
        let new = match to {
            Some(to) => Version::named(&repository, to)?,
            None => Version { code: Code::working_tree(&repository)?, label: "working tree".into() },
        };
        Ok(Operands::Stored(Box::new([trusted, new])))
    }

    fn of_paths(paths: [PathBuf; 2], shared: &Shared) -> Result<Operands> {
        match paths.each_ref().map(|path| path.is_dir()) {
            [false, false] => return Ok(Operands::CatalogFiles(paths)),
            [true, true] => {}
            _ => bail!("cannot compare a file with a folder: give two catalog files, or two folders"),
        }
        let holds_code = |folder: &PathBuf| {
            SIGNS_OF_CODE.into_iter().chain(shared.manifest.as_deref()).any(|sign| folder.join(sign).exists())
        };
        let [old, new] = labels(&paths);
        if !paths.iter().any(holds_code) {
            if paths.iter().any(|folder| catalogs::is_in(folder)) {
                return Ok(Operands::CatalogFolders(paths));
            }
            // An overlay can bring the code.
            ensure!(
                !shared.overlay.is_empty(),
                "found nothing to compare in {old} or {new}: no catalogs (NODE.json), and no Puppet code (manifests/)"
            );
        }
        let version = |path, label| Code::folder(path).map(|code| Version { code, label });
        Ok(Operands::Code(Box::new([version(&paths[0], old)?, version(&paths[1], new)?])))
    }
}

impl Version {
    /// A revision, or else a folder of code.
    fn named(repository: &Repository, name: &str) -> Result<Version> {
        match Code::revision(repository, name) {
            Ok(code) => Ok(Version::of_commit(code, name)),
            Err(_) if Path::new(name).is_dir() => {
                Ok(Version { code: Code::folder(name.as_ref())?, label: name.into() })
            }
            Err(error) if Path::new(name).exists() => {
                Err(error).context("a catalog file needs another to compare with")
            }
            Err(error) => bail!("{error:#}; nor is it a file or a folder. Nodes are chosen with --nodes"),
        }
    }

    /// As in git: `A..B` is the two revisions, `A...B` starts at their merge base, and a missing end is `HEAD`.
    fn range(repository: &Repository, from: &str, to: &str) -> Result<[Version; 2]> {
        let (from_base, to) = to.strip_prefix('.').map_or((false, to), |to| (true, to));
        let [from, to] = [from, to].map(|end| if end.is_empty() { "HEAD" } else { end });
        let old = if from_base { Version::merge_base(repository, from, to) } else { Version::named(repository, from) };
        Ok([old?, Version::named(repository, to)?])
    }

    fn merge_base(repository: &Repository, branch: &str, other: &str) -> Result<Version> {
        let code = Code::revision(repository, &repository.merge_base(branch, other)?)?.on_branch_of(branch);
        Ok(Version::of_commit(code, &format!("merge base with {branch}")))
    }

    pub fn of_commit(code: Code, name: &str) -> Version {
        let commit = code.commit().unwrap_or_default();
        let short = commit.get(..10).unwrap_or(commit);
        let label = if commit.starts_with(name) { short.to_owned() } else { format!("{name} ({short})") };
        Version { code, label }
    }
}

/// Names two paths by what tells them apart, so that a report does not depend on where they lie.
pub fn labels(paths: &[PathBuf; 2]) -> [String; 2] {
    let [old, new] = paths.each_ref().map(|path| std::path::absolute(path).unwrap_or_else(|_| path.clone()));
    let holds_both = |folder: &&Path| new.parent().is_some_and(|parent| parent.starts_with(folder));
    let common = old.ancestors().skip(1).find(holds_both).unwrap_or(Path::new(""));
    [&old, &new].map(|path| path.strip_prefix(common).unwrap_or(path).display().to_string())
}
