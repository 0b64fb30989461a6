//! A name in an open folder. Every change is made relative to that folder, so no link swapped in later can redirect it.

use super::xattrs;
use anyhow::{Context, Result, bail, ensure};
use rustix::fs::{self as at, AtFlags, FileType, Gid, Mode, OFlags, Uid};
use rustix::io::Errno;
use sha2::{Digest, Sha256};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 40;

/// Opens a folder that may be searched but not read.
#[cfg(target_os = "linux")]
const SEARCH: OFlags = OFlags::PATH;
#[cfg(not(target_os = "linux"))]
const SEARCH: OFlags = OFlags::RDONLY;

pub(crate) struct Place {
    /// `None` when the folder does not exist.
    folder: Option<OwnedFd>,
    name: OsString,
    pub path: PathBuf,
}

#[derive(Clone, Copy)]
pub(crate) struct Stat {
    pub kind: FileType,
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub mode: u32,
    pub owner: Option<u32>,
    pub group: Option<u32>,
}

/// A file or link that is complete, and waits beside the one that it will replace.
pub(crate) struct Staged<'p> {
    place: &'p Place,
    name: String,
}

impl Stat {
    pub fn new(found: &at::Stat) -> Self {
        let (kind, mode): (_, u32) = (FileType::from_raw_mode(found.st_mode), found.st_mode as _);
        Stat { kind, mode: mode & 0o7777, owner: found.st_uid, group: found.st_gid, size: found.st_size as u64 }
    }

    pub fn is_file(self) -> bool {
        self.kind == FileType::RegularFile
    }

    pub fn is_folder(self) -> bool {
        self.kind == FileType::Directory
    }

    pub fn is_link(self) -> bool {
        self.kind == FileType::Symlink
    }

    /// As `ensure` calls it.
    pub fn kind_name(self) -> &'static str {
        match self.kind {
            FileType::RegularFile => "file",
            FileType::Directory => "directory",
            FileType::Symlink => "link",
            FileType::Fifo => "fifo",
            FileType::Socket => "socket",
            _ => "device",
        }
    }

    pub fn access(self) -> Access {
        Access { mode: self.mode, owner: Some(self.owner), group: Some(self.group) }
    }
}

fn open_folder(within: impl std::os::fd::AsFd, name: &OsStr, access: OFlags) -> rustix::io::Result<OwnedFd> {
    at::openat(within, name, access | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())
}

impl Place {
    /// The path itself, though it be a link.
    pub fn new(path: &Path) -> Result<Place> {
        Place::find(path, false)
    }

    /// Where the path leads.
    pub fn followed(path: &Path) -> Result<Place> {
        Place::find(path, true)
    }

    /// Follows only the links of root and of the user who runs us.
    fn find(path: &Path, follows_last: bool) -> Result<Place> {
        let reversed = |path: &Path| path.iter().rev().map(OsStr::to_owned).collect::<Vec<_>>();
        let mut ahead = reversed(path);
        let mut folder = open_folder(at::CWD, "/".as_ref(), SEARCH)?;
        let mut links = 0;
        while let Some(name) = ahead.pop() {
            let failure = match ahead.is_empty() {
                true => None,
                false => match open_folder(&folder, &name, SEARCH) {
                    Ok(inner) => {
                        folder = inner;
                        continue;
                    }
                    Err(error) => Some(error),
                },
            };
            let found =
                (follows_last || failure.is_some()).then(|| at::statat(&folder, &name, AtFlags::SYMLINK_NOFOLLOW));
            match (found.and_then(Result::ok).map(|found| Stat::new(&found)).filter(|found| found.is_link()), failure) {
                (Some(link), _) => {
                    ensure!(
                        link.owner == 0 || link.owner == rustix::process::geteuid().as_raw(),
                        "will not follow the symbolic link {name:?} on the way to {}: it belongs to another user ({})",
                        path.display(),
                        link.owner
                    );
                    links += 1;
                    ensure!(links <= MOST_LINKS, "too many symbolic links on the way to {}", path.display());
                    let target = at::readlinkat(&folder, &name, Vec::new())?;
                    ahead.extend(reversed(Path::new(OsStr::from_bytes(target.as_bytes()))));
                }
                (None, None) => return Ok(Place { folder: Some(folder), name, path: path.into() }),
                (None, Some(Errno::NOENT | Errno::NOTDIR)) => break,
                (None, Some(error)) => bail!("cannot reach {}: {error}", path.display()),
            }
        }
        Ok(Place { folder: None, name: OsString::new(), path: path.into() })
    }

    fn folder(&self) -> Result<&OwnedFd> {
        let parent = || self.path.parent().unwrap_or(&self.path).display();
        let missing = || format!("Cannot create {}; parent directory {} does not exist", self.path.display(), parent());
        self.folder.as_ref().with_context(missing)
    }

    pub fn stat(&self) -> Result<Option<Stat>> {
        match self.folder.as_ref().map(|folder| at::statat(folder, &self.name, AtFlags::SYMLINK_NOFOLLOW)) {
            None | Some(Err(Errno::NOENT)) => Ok(None),
            Some(found) => {
                Ok(Some(Stat::new(&found.with_context(|| format!("cannot examine {}", self.path.display()))?)))
            }
        }
    }

    pub fn open(&self) -> Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let opened = at::openat(self.folder()?, &self.name, flags, Mode::empty());
        Ok(opened.with_context(|| format!("cannot read {}", self.path.display()))?.into())
    }

    /// The content of a regular file; `None` if there is nothing.
    pub fn read(&self) -> Result<Option<Vec<u8>>> {
        let Some(found) = self.stat()? else { return Ok(None) };
        ensure!(found.is_file(), "{} is a {}, not a file", self.path.display(), found.kind_name());
        let mut bytes = Vec::new();
        self.open()?.read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    }

    pub fn target(&self) -> Result<PathBuf> {
        Ok(OsString::from_vec(at::readlinkat(self.folder()?, &self.name, Vec::new())?.into_bytes()).into())
    }

    /// The names in a folder.
    pub fn names(&self) -> Result<Vec<OsString>> {
        let entries = at::Dir::new(open_folder(self.folder()?, &self.name, OFlags::RDONLY)?)?;
        let names = entries.map(|entry| Ok(OsStr::from_bytes(entry?.file_name().to_bytes()).to_owned()));
        Ok(names.collect::<Result<Vec<_>>>()?.into_iter().filter(|name| name != "." && name != "..").collect())
    }

    /// Removes a folder with all that is in it.
    pub fn remove(&self) -> Result<()> {
        let is_folder = self.stat()?.is_some_and(Stat::is_folder);
        for name in if is_folder { self.names()? } else { Vec::new() } {
            let folder = Some(open_folder(self.folder()?, &self.name, SEARCH)?);
            Place { folder, path: self.path.join(&name), name }.remove()?;
        }
        let flags = if is_folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        at::unlinkat(self.folder()?, &self.name, flags)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }

    pub fn make_folder(&self, mode: u32) -> Result<()> {
        Ok(at::mkdirat(self.folder()?, &self.name, Mode::from_raw_mode(mode as _))?)
    }

    pub fn set_owner(&self, owner: Option<u32>, group: Option<u32>) -> Result<()> {
        self.chown(&self.name, owner, group)
    }

    fn chown(&self, name: &OsStr, owner: Option<u32>, group: Option<u32>) -> Result<()> {
        let (owner, group) = (owner.map(Uid::from_raw), group.map(Gid::from_raw));
        Ok(at::chownat(self.folder()?, name, owner, group, AtFlags::SYMLINK_NOFOLLOW)?)
    }

    pub fn set_mode(&self, mode: u32) -> Result<()> {
        let mode = Mode::from_raw_mode(mode as _);
        match self.open() {
            Ok(file) => Ok(at::fchmod(file, mode)?),
            // A socket cannot be opened, nor one's own file without a read bit.
            Err(_) => {
                let flags = SEARCH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
                let handle = at::openat(self.folder()?, &self.name, flags, Mode::empty())?;
                ensure!(!Stat::new(&at::fstat(&handle)?).is_link(), "it has become a link");
                Ok(at::chmod(format!("/proc/self/fd/{}", handle.as_raw_fd()), mode)?)
            }
        }
    }

    /// The name follows from the file's, so that what a killed run left is cleared by the next.
    fn vacant_stage(&self) -> Result<Staged<'_>> {
        let name = format!(".bunraku-{:.16x}", Sha256::digest(self.name.as_bytes()));
        match at::unlinkat(self.folder()?, &name, AtFlags::empty()) {
            Ok(()) | Err(Errno::NOENT) => Ok(Staged { place: self, name }),
            Err(error) => bail!("cannot write beside {}: {error}", self.path.display()),
        }
    }

    /// The new file gets the ACL and the other extended attributes of `model`.
    pub fn stage(&self, content: &mut dyn Read, access: Access, model: Option<&Place>) -> Result<Staged<'_>> {
        let staged = self.vacant_stage()?;
        let mut write = || {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
            let mut file = File::from(at::openat(self.folder()?, &staged.name, flags, Mode::RUSR | Mode::WUSR)?);
            io::copy(content, &mut file)?;
            std::os::unix::fs::fchown(&file, access.owner, access.group)?;
            if let Some(model) = model {
                xattrs::copy(&model.open()?, &file)?;
            }
            at::fchmod(&file, Mode::from_raw_mode(access.mode as _))?;
            anyhow::Ok(file.sync_all()?)
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(staged)
    }

    pub fn stage_link(&self, target: &Path, owner: Option<u32>, group: Option<u32>) -> Result<Staged<'_>> {
        let staged = self.vacant_stage()?;
        at::symlinkat(target, self.folder()?, &staged.name)?;
        self.chown(staged.name.as_ref(), owner, group)?;
        Ok(staged)
    }

    /// Replaces a file's content, and keeps its owner, mode and extended attributes.
    pub fn rewrite(&self, mut content: &[u8]) -> Result<()> {
        let old = self.stat()?;
        let access = old.map_or(Access { mode: 0o644, owner: None, group: None }, Stat::access);
        self.stage(&mut content, access, old.map(|_| self))?.commit()
    }
}

impl Staged<'_> {
    pub fn path(&self) -> PathBuf {
        self.place.path.with_file_name(&self.name)
    }

    pub fn commit(self) -> Result<()> {
        let folder = self.place.folder()?;
        let renamed = at::renameat(folder, &self.name, folder, &self.place.name);
        renamed.with_context(|| format!("cannot replace {}", self.place.path.display()))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if let Some(folder) = &self.place.folder {
            // After a commit there is nothing to remove.
            let _ = at::unlinkat(folder, &self.name, AtFlags::empty());
        }
    }
}
