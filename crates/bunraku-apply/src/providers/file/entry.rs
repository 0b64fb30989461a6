//! Brings one path to its declared state. Owner, mode and the like are those of the step's resource.

use super::backup::{back_up, make_way};
use super::content::{Content, checksum};
use super::mode;
use crate::Level;
use crate::secrets::REDACTED;
use crate::step::{Change, Step};
use crate::system::accounts::Database;
use crate::system::place::{Access, Place, Stat};
use crate::system::process::Program;
use crate::values::Parameters;
use anyhow::{Context, Result, bail, ensure};
use bunraku_catalog::Resource;
use std::io::Read;
use std::path::{Path, PathBuf};

const NEEDS_FORCE: &str = "Not removing directory; use 'force' to override";
const SETGID: u32 = 0o2000;
const LARGEST_DIFFED: u64 = 8 << 20;

#[derive(PartialEq)]
pub(super) enum Shape {
    /// Whatever is there, or nothing.
    Any,
    Absent,
    /// Whatever is there, or else a file.
    Present,
    File,
    Folder,
    Link(PathBuf),
}

pub(crate) struct Entry<'a> {
    pub(super) path: PathBuf,
    pub(super) shape: Shape,
    pub content: Option<Content<'a>>,
    pub is_secret: bool,
    /// The source's owner and mode, for `source_permissions`.
    original: Option<Stat>,
}

/// The declared owner, group and mode.
struct Wanted {
    owner: Option<u32>,
    group: Option<u32>,
    mode: Option<String>,
    /// How they differ from those of what is there.
    changes: Vec<Change>,
}

impl Wanted {
    fn bits(&self, current: u32, is_folder: bool) -> u32 {
        self.mode.as_ref().and_then(|text| mode::resolve(text, current, is_folder)).unwrap_or(current)
    }

    /// The mode is set last, as a change of owner clears the setuid bit.
    fn impose(&self, place: &Place) -> Result<()> {
        let found = place.stat()?.context("it has disappeared")?;
        if self.owner.or(self.group).is_some() {
            place.set_owner(self.owner, self.group)?;
        }
        if self.mode.is_some() && !found.is_link() {
            place.set_mode(self.bits(found.mode, found.is_folder()))?;
        }
        Ok(())
    }
}

impl Entry<'_> {
    pub(super) fn new(path: PathBuf) -> Self {
        Entry { path, shape: Shape::Any, content: None, is_secret: false, original: None }
    }

    pub fn plain_file(path: PathBuf, exists: bool) -> Self {
        Entry { shape: if exists { Shape::File } else { Shape::Absent }, ..Entry::new(path) }
    }

    /// A source decides the shape, whatever `ensure` says.
    pub(super) fn copy(&mut self, source: &Path, resource: &Resource) -> Result<()> {
        let found = if resource.is("links", "follow") { rustix::fs::stat(source) } else { rustix::fs::lstat(source) };
        let found = Stat::new(&found.with_context(|| format!("cannot read the source {}", source.display()))?);
        self.original = Some(found);
        (self.shape, self.content) = match found.kind_name() {
            "directory" => (Shape::Folder, None),
            "link" => (Shape::Link(source.read_link()?), None),
            "file" => (Shape::File, Some(Content::Copy(source.into()))),
            other => bail!("cannot copy {}, which is a {other}", source.display()),
        };
        Ok(())
    }

    pub fn apply(&self, step: &mut Step) -> Result<()> {
        let place = Place::new(&self.path)?;
        let follows = step.resource.is("links", "follow") && !matches!(self.shape, Shape::Link(_) | Shape::Absent);
        let followed = follows.then(|| Place::followed(&self.path)).transpose()?;
        let seen = followed.as_ref().unwrap_or(&place);
        let Some(found) = seen.stat()? else {
            return if matches!(self.shape, Shape::Any | Shape::Absent) {
                Ok(())
            } else {
                self.reshape(step, &place, None)
            };
        };
        let replaces = step.resource.switch("replace", true);
        if replaces && self.kind_name().is_some_and(|kind| kind != found.kind_name()) {
            return self.reshape(step, &place, Some(found));
        }

        let mut wanted = self.wanted(step, Some(found))?;
        let mut changes = std::mem::take(&mut wanted.changes);
        match (&self.shape, &self.content) {
            (Shape::Link(target), _) if replaces && place.target()?.as_os_str() != target.as_os_str() => {
                let [old, new] = [&place.target()?, target].map(|path| path.display().to_string());
                changes.insert(0, Change::new("target", old, new).secret(step.resource.is_sensitive("ensure")));
                step.change_all(changes, |_| place.stage_link(target, wanted.owner, wanted.group)?.commit())
            }
            (_, Some(content)) if replaces && found.is_file() && !content.is_at(seen)? => {
                let is_secret = self.hides_content(step);
                let change = Change::new("content", checksum(&mut seen.open()?)?, content.checksum()?);
                changes.insert(0, change.secret(is_secret));
                self.show_diff(step, seen, found, content)?;
                step.change_all(changes, |step| self.write(step, &place, &wanted, Some((seen, found))))
            }
            (shape, content) => {
                if *shape == Shape::Present && content.is_some() && !found.is_file() {
                    let kind = found.kind_name();
                    step.say(
                        Level::Warning,
                        &format!("`ensure` is present and this is a {kind}, so it gets no content"),
                    );
                }
                step.change_all(changes, |_| wanted.impose(seen))
            }
        }
    }

    /// `None` when any kind will do.
    fn kind_name(&self) -> Option<&'static str> {
        match self.shape {
            Shape::Any | Shape::Present => None,
            Shape::Absent => Some("absent"),
            Shape::File => Some("file"),
            Shape::Folder => Some("directory"),
            Shape::Link(_) => Some("link"),
        }
    }

    /// A checksum would let a short secret be guessed.
    fn hides_content(&self, step: &Step) -> bool {
        self.is_secret
            || matches!(&self.content, Some(Content::Bytes(bytes)) if step.log.holds_secret(&String::from_utf8_lossy(bytes)))
    }

    /// Creates, removes, or puts one kind of thing in place of another.
    fn reshape(&self, step: &mut Step, place: &Place, found: Option<Stat>) -> Result<()> {
        let mut change = Change::ensure(found.map_or("absent", Stat::kind_name), self.kind_name().unwrap_or("present"));
        let is_folder = found.is_some_and(Stat::is_folder);
        let is_blocked = is_folder && !step.resource.switch("force", false);
        if self.shape == Shape::Absent && is_blocked {
            return step.change(change.saying(NEEDS_FORCE), |_| Ok(()));
        }
        if let (Shape::File | Shape::Present, Some(content)) = (&self.shape, &self.content) {
            let sum = if self.hides_content(step) { REDACTED.into() } else { format!("'{}'", content.checksum()?) };
            change = change.saying(format!("defined content as {sum}"));
        }
        step.change(change, |step| {
            ensure!(!is_blocked, NEEDS_FORCE);
            if self.shape == Shape::Absent {
                return back_up(step, place).and_then(|()| place.remove());
            }
            let wanted = self.wanted(step, None)?;
            match &self.shape {
                Shape::Folder => {
                    if found.is_some() {
                        back_up(step, place).and_then(|()| place.remove())?;
                    }
                    place.make_folder(wanted.bits(0o755, true))?;
                    wanted.impose(place)
                }
                Shape::Link(target) => {
                    let group = wanted.group.or(self.link_group(step, wanted.owner)?);
                    let staged = place.stage_link(target, wanted.owner, group)?;
                    make_way(step, place).and_then(|()| staged.commit())
                }
                _ => self.write(step, place, &wanted, None),
            }
        })
    }

    /// In its owner's folder, Puppet makes a link as that user, and so with that user's group.
    fn link_group(&self, step: &Step, owner: Option<u32>) -> Result<Option<u32>> {
        let folder = Place::followed(self.path.parent().unwrap_or(&self.path))?.stat()?;
        let Some(folder) = folder.filter(|folder| Some(folder.owner) == owner && folder.mode & SETGID == 0) else {
            return Ok(None);
        };
        Ok(step.accounts.find(Database::Users, &folder.owner.to_string())?.and_then(|user| user.field(3).parse().ok()))
    }

    fn wanted(&self, step: &Step, found: Option<Stat>) -> Result<Wanted> {
        let resource = step.resource;
        let copies = resource.is("source_permissions", "use")
            || resource.is("source_permissions", "use_when_creating") && found.is_none();
        let original = self.original.filter(|_| copies);
        let mut changes = Vec::new();
        let mut account = |property, database, id_of: fn(Stat) -> u32| -> Result<Option<u32>> {
            let mut names = resource.words(property);
            if names.is_empty() && rustix::process::geteuid().is_root() {
                names.extend(original.map(|original| id_of(original).to_string()));
            }
            let Some(first) = names.first() else { return Ok(None) };
            let ids = names.iter().map(|name| step.accounts.id(database, name)).collect::<Result<Vec<_>>>()?;
            if let Some(current) = found.map(id_of) {
                if ids.contains(&Some(current)) {
                    return Ok(Some(current));
                }
                let wanted = ids[0].map_or(Ok(first.clone()), |id| step.accounts.name(database, id))?;
                changes.push(Change::new(property, step.accounts.name(database, current)?, wanted));
            }
            // In a dry run, an earlier resource may only have pretended to create it.
            ensure!(ids[0].is_some() || step.noop, "Could not find {} {first}", property.replace("owner", "user"));
            Ok(ids[0])
        };
        let owner = account("owner", Database::Users, |stat| stat.owner)?;
        let group = account("group", Database::Groups, |stat| stat.group)?;
        let mode = resource.word("mode").or_else(|| original.map(|original| format!("{:04o}", original.mode)));
        let mut wanted = Wanted { owner, group, mode, changes };
        if let Some(found) = found.filter(|found| !found.is_link()) {
            let bits = wanted.bits(found.mode, found.is_folder());
            if bits != found.mode {
                let [from, to] = [found.mode, bits].map(|bits| format!("{bits:04o}"));
                let symbolic = wanted
                    .mode
                    .as_ref()
                    .filter(|text| text.contains(['-', '+', '=']) && !resource.is_sensitive("mode"));
                let message = symbolic.map(|text| format!("mode changed '{from}' to '{to}' ({text})"));
                wanted.changes.push(message.into_iter().fold(Change::new("mode", from, to), Change::saying));
            }
        }
        Ok(wanted)
    }

    /// What is not declared is kept from the `old` file.
    fn write(&self, step: &Step, place: &Place, wanted: &Wanted, old: Option<(&Place, Stat)>) -> Result<()> {
        let (model, old) = old.unzip();
        let access = Access {
            mode: wanted.bits(old.map_or(0o644, |old| old.mode), false),
            owner: wanted.owner.or(old.map(|old| old.owner)),
            group: wanted.group.or(old.map(|old| old.group)),
        };
        let staged = match &self.content {
            Some(content) => place.stage(&mut content.reader()?, access, model)?,
            None => place.stage(&mut std::io::empty(), access, model)?,
        };
        if let Some(command) = step.resource.text("validate_cmd").filter(|_| self.content.is_some()) {
            let mark = step.resource.text("validate_replacement").unwrap_or("%");
            let outcome = Program::shell(&command.replace(mark, &shell_word(&staged.path()))).succeed();
            // Its output may quote the content.
            let is_secret = self.is_secret || step.resource.is_sensitive("validate_cmd");
            ensure!(outcome.is_ok() || !is_secret, "`validate_cmd` rejected the content: [output redacted]");
            outcome?;
        }
        make_way(step, place).and_then(|()| staged.commit())
    }

    fn show_diff(&self, step: &mut Step, place: &Place, found: Stat, content: &Content) -> Result<()> {
        if !step.settings.show_diff
            || !step.resource.switch("show_diff", true)
            || matches!(content, Content::Checksum(_))
        {
            return Ok(());
        }
        let mut new = Vec::new();
        content.reader()?.take(LARGEST_DIFFED + 1).read_to_end(&mut new)?;
        if found.size.max(new.len() as u64) > LARGEST_DIFFED {
            step.say_of("content", "The files are too large to show a diff");
        } else {
            let old = place.read()?.unwrap_or_default();
            step.show_diff("content", &self.path.to_string_lossy(), &old, &new, self.is_secret);
        }
        Ok(())
    }
}

/// Quoted only when it must be, since the command may have quotes of its own around it.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-+@:,".contains(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
