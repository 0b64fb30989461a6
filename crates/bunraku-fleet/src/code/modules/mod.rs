//! Gives a side the modules that git does not hold: those of its Puppetfile, and those that git ignores.

mod changes;
mod deployer;
mod ignored;
mod puppetfile;
mod remote;
mod store;

pub use deployer::Deployment;
pub(crate) use store::Store;

use super::{Code, Files, Repository, links};
use crate::layout;
use crate::run::Run;
use crate::settings::{self, Options};
use crate::text::listed;
use anyhow::{Context, Result, bail};
use bunraku_confine::Scratch;
use deployer::Deployer;
use puppetfile::{Entry, Puppetfile};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

/// Left in an environment that r10k or g10k has deployed as a whole.
const DEPLOYMENT_RECORDS: [&str; 2] = [".r10k-deploy.json", ".g10k-deploy.json"];

/// Left in a module by r10k, g10k and the Forge.
const DEPLOYMENT_MARKS: [&str; 3] = [".git", ".latest_commit", "metadata.json"];

/// How a side differs from the files on disk. Paths are relative to its top.
#[derive(Default)]
pub(crate) struct Grafts {
    /// Each place, and what is to be seen there.
    pub(super) links: BTreeMap<PathBuf, PathBuf>,
    pub(super) hidden: BTreeSet<PathBuf>,
    pub(crate) notices: Vec<String>,
    declared: BTreeMap<PathBuf, (Entry, Supply)>,
    /// The folders whose content a Puppetfile decides.
    managed: BTreeSet<PathBuf>,
    /// The Puppetfiles that were not deployed, with their content.
    skipped: BTreeMap<PathBuf, Vec<u8>>,
    _stand_in: Option<Arc<Scratch>>,
}

/// Where the files of a Puppetfile's entry come from.
#[derive(Clone, Copy, PartialEq)]
enum Supply {
    Deployer,
    /// The side holds the module itself.
    Own,
    /// The working tree holds some version of it, and there is no deployer.
    Borrowed,
    /// It cannot be reached, and its entry allows that.
    LeftOut,
}

struct Grafter<'a> {
    code: &'a Code,
    files: &'a Files,
    options: &'a Options,
    run: &'a Run,
    grafts: Grafts,
}

pub(super) fn graft(code: &Code, files: &Files, options: &Options, run: &Run) -> Result<Grafts> {
    let mut grafter = Grafter { code, files, options, run, grafts: Grafts::default() };
    let environments = layout::environments(options, files);
    let roots: BTreeSet<_> = environments.iter().map(|(_, folder)| folder).chain([&files.prefix]).collect();
    for root in roots {
        let path = root.join("Puppetfile");
        let Ok(content) = std::fs::read(files.top.join(&path)) else { continue };
        let context = || format!("cannot deploy the {} (--deployer none would go on without it)", path.display());
        match grafter.needed_puppetfile(root).with_context(context)? {
            Some(puppetfile) => grafter.deploy(root, &puppetfile).with_context(context)?,
            None => drop(grafter.grafts.skipped.insert(path, content)),
        }
    }
    if let Some((repository, _)) = &code.revision {
        ignored::lend(repository, files, options, &environments, &mut grafter.grafts)?;
    }
    Ok(grafter.grafts)
}

impl Grafter<'_> {
    /// `None` when deploying is off, or when `--modulepath` takes the modules from elsewhere.
    fn needed_puppetfile(&self, root: &Path) -> Result<Option<Puppetfile>> {
        let Grafter { files, options, .. } = self;
        if options.deployment == Deployment::None {
            return Ok(None);
        }
        let puppetfile =
            Puppetfile::read(&files.top.join(root).join("Puppetfile"), options.ruby.as_deref(), &self.run.confinement)?;
        let Some(given) = &options.modulepath else { return Ok(Some(puppetfile)) };
        let modulepath = settings::modulepath_on_disk(options, files, options.environment_name());
        let moduledir = links::moved(&root.join(&puppetfile.moduledir), &files.home, &files.top);
        // A wildcard or a variable may yet come to stand for the folder.
        let is_needed = given.contains(['*', '?', '[', '$', '%'])
            || modulepath
                .iter()
                .any(|folder| Path::new(folder.as_str()) == moduledir || Path::new(folder.as_str()).is_symlink())
            || puppetfile.entries.iter().any(|entry| entry.parent() != puppetfile.moduledir);
        Ok(is_needed.then_some(puppetfile))
    }

    fn deploy(&mut self, root: &Path, puppetfile: &Puppetfile) -> Result<()> {
        let top = &self.files.top;
        let tracked = self.tracked(root)?;
        let is_tracked = |place: &Path| {
            tracked
                .as_ref()
                .is_none_or(|all| all.range(place.to_owned()..).next().is_some_and(|file| file.starts_with(place)))
        };
        let mut folders = BTreeSet::from([self.inside(root, &puppetfile.moduledir)?]);
        let mut wanted = Vec::new();
        for entry in &puppetfile.entries {
            let parent = self.inside(root, entry.parent())?;
            let place = parent.join(entry.name());
            folders.insert(parent);
            if entry.is_local() || (is_tracked(&place) && has_content(&top.join(&place))) {
                self.grafts.declared.insert(place, (entry.clone(), Supply::Own));
            } else {
                wanted.push((place, entry));
            }
        }
        if !wanted.is_empty() {
            let supply = self.supply(root, puppetfile, &wanted)?;
            for (place, entry) in wanted {
                let own = if self.grafts.hidden.contains(&place) { Supply::LeftOut } else { supply };
                self.grafts.declared.insert(place, (entry.clone(), own));
            }
        }
        folders.retain(|folder| !root.starts_with(folder));
        self.hide_leftovers(&folders, is_tracked)?;
        self.grafts.managed.extend(folders);
        Ok(())
    }

    /// The files that git tracks. `None` when all that is on disk is the side's own.
    fn tracked(&self, root: &Path) -> Result<Option<BTreeSet<PathBuf>>> {
        let top = &self.files.top;
        let is_deployed = DEPLOYMENT_RECORDS.iter().any(|name| top.join(root).join(name).exists());
        if self.code.revision.is_some() || is_deployed || Repository::open(top).is_err() {
            return Ok(None);
        }
        Ok(Some(super::git::tracked_files(top)?).filter(|files| !files.is_empty()))
    }

    fn inside(&self, root: &Path, folder: &Path) -> Result<PathBuf> {
        let Files { top, home, .. } = self.files;
        match links::moved(&root.join(folder), home, top).strip_prefix(top) {
            Ok(inside) => Ok(inside.to_owned()),
            Err(_) => bail!("it puts modules in {}, outside the repository", folder.display()),
        }
    }

    fn supply(&mut self, root: &Path, puppetfile: &Puppetfile, wanted: &[(PathBuf, &Entry)]) -> Result<Supply> {
        let home = &self.files.home;
        let is_on_disk = wanted.iter().all(|(place, _)| has_content(&home.join(place)));
        let Some(deployer) = Deployer::find(&self.options.deployment, &puppetfile.forge)? else {
            anyhow::ensure!(is_on_disk, "neither r10k nor g10k is installed");
            let notice =
                "Neither r10k nor g10k is installed, so the Puppetfile's modules were taken as they are on disk.";
            self.grafts.notices.push(notice.to_owned());
            if self.code.revision.is_some() {
                self.grafts.links.extend(wanted.iter().map(|(place, _)| (place.clone(), home.join(place))));
            }
            return Ok(if self.code.is_named_by_path { Supply::Own } else { Supply::Borrowed });
        };
        let entries: Vec<_> = wanted.iter().map(|(_, entry)| *entry).collect();
        let mut control_branches = Vec::new();
        if entries.iter().any(|entry| entry.follows_control_branch()) {
            control_branches = self.code.branches();
            control_branches.push(self.options.environment_name().to_owned());
        }
        let origin = home.join(root);
        let request = store::Request {
            entries: &entries,
            deployer: &deployer,
            control_branches: &control_branches,
            origin: &origin,
            confinement: &self.run.confinement,
        };
        let mut store = self.run.modules.lock().unwrap_or_else(PoisonError::into_inner);
        match store.deliver(&request, self.run.cache.as_ref()) {
            Ok(delivery) => {
                self.link(wanted, delivery.folders);
                self.grafts.notices.extend(delivery.notice);
                self.grafts._stand_in = delivery.stand_in;
                self.notice_edits(wanted);
                Ok(Supply::Deployer)
            }
            Err(error) if is_on_disk && self.code.is_named_by_path => {
                let cause = format!("{error:#}").lines().next().unwrap_or_default().to_owned();
                let notice = format!("The Puppetfile's modules were taken as they are on disk, because: {cause}");
                self.grafts.notices.push(notice);
                Ok(Supply::Own)
            }
            Err(error) => Err(error),
        }
    }

    fn link(&mut self, wanted: &[(PathBuf, &Entry)], folders: Vec<Option<PathBuf>>) {
        let mut left_out = Vec::new();
        for ((place, entry), folder) in wanted.iter().zip(folders) {
            if let Some(folder) = folder {
                self.grafts.links.insert(place.clone(), folder);
            } else {
                self.grafts.hidden.insert(place.clone());
                left_out.push(entry.name());
            }
        }
        if !left_out.is_empty() {
            let notice = format!("Could not reach {}: left out, as :ignore_unreachable allows.", listed(&left_out));
            self.grafts.notices.push(notice);
        }
    }

    /// Someone who edits a deployed module in place would otherwise take the report to cover that.
    fn notice_edits(&mut self, replaced: &[(PathBuf, &Entry)]) {
        let is_edited = |folder: PathBuf| folder.is_symlink() || super::git::has_edits(&folder);
        let edited = replaced.iter().filter(|(place, _)| is_edited(self.files.top.join(place)));
        let names: Vec<_> = edited.map(|(place, _)| place.display()).collect();
        if !names.is_empty() {
            let names = listed(&names);
            self.grafts
                .notices
                .push(format!("The Puppetfile's version replaces your own {names}. To try yours, use --overlay."));
        }
    }

    /// A deployment purges the modules that the Puppetfile no longer names, and the working tree may still have them.
    fn hide_leftovers(&mut self, folders: &BTreeSet<PathBuf>, is_tracked: impl Fn(&Path) -> bool) -> Result<()> {
        let top = &self.files.top;
        let is_wanted = |place: &Path| self.grafts.declared.keys().any(|declared| declared.starts_with(place));
        let modules = folders.iter().flat_map(|folder| ignored::modules_in(top, folder));
        let (mut leftovers, unmarked): (Vec<_>, Vec<_>) = modules
            .filter(|place| !is_tracked(place) && !is_wanted(place))
            .partition(|place| DEPLOYMENT_MARKS.iter().any(|mark| top.join(place).join(mark).exists()));
        leftovers.extend(super::git::ignored_among(top, &unmarked)?);
        if !leftovers.is_empty() {
            let names: Vec<_> = leftovers.iter().map(|place| place.display()).collect();
            let notice = format!("Neither git nor the Puppetfile has {}: left out, as on a server.", listed(&names));
            self.grafts.notices.push(notice);
        }
        self.grafts.hidden.extend(leftovers);
        Ok(())
    }
}

impl Grafts {
    pub(super) fn is_empty(&self) -> bool {
        self.links.is_empty() && self.hidden.is_empty()
    }
}

pub(super) fn is_empty_folder(folder: &Path) -> bool {
    folder.is_dir() && !has_content(folder)
}

fn has_content(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
