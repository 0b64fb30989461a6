//! The files of one side, each looked at once and shared by all threads.

use crate::{Commands, Database, Digest, File, Kind, Link, Question, Read, Recorder};
use ecow::EcoString;
use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use std::io::{self, BufReader, Read as _};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Ends the reading of a device that never does.
const LARGEST_FILE: u64 = 256 << 20;

type Listing = Arc<[(EcoString, Kind)]>;

pub struct Tree {
    root: String,
    /// Other paths that lead to the same files.
    aliases: Vec<String>,
    root_finders: OnceLock<Vec<Finder<'static>>>,
    commands: Arc<Commands>,
    database: Option<Arc<dyn Database>>,
    entries: RwLock<FxHashMap<EcoString, Arc<Entry>>>,
    opened: SystemTime,
    disturbed: AtomicBool,
}

/// What is known of one path.
pub(crate) struct Entry {
    pub(crate) path: EcoString,
    kind: OnceLock<Option<Kind>>,
    file: OnceLock<io::Result<Option<Arc<File>>>>,
    digest: OnceLock<io::Result<Option<Digest>>>,
    placed_digest: OnceLock<Digest>,
    listing: OnceLock<(Listing, Digest)>,
    holders: OnceLock<Arc<[EcoString]>>,
    links: OnceLock<Arc<[Link]>>,
    mode: OnceLock<Option<u32>>,
}

impl Tree {
    /// A tree in a run of its own. `root` is absolute; paths outside it can be read too.
    pub fn new(root: impl AsRef<Path>) -> Self {
        Tree::in_run(root, Vec::new(), Arc::new(Commands::new(None)))
    }

    /// A tree that shares its commands' answers and its clock with others. A path under one of `aliases` stands for
    /// the same path under `root`.
    pub fn in_run(root: impl AsRef<Path>, aliases: Vec<String>, commands: Arc<Commands>) -> Self {
        Tree {
            root: root.as_ref().to_string_lossy().trim_end_matches('/').to_owned(),
            aliases,
            root_finders: OnceLock::new(),
            commands,
            database: None,
            entries: RwLock::default(),
            opened: SystemTime::now(),
            disturbed: AtomicBool::new(false),
        }
    }

    pub fn with_database(self, database: Option<Arc<dyn Database>>) -> Self {
        Tree { database, ..self }
    }

    pub(crate) fn database(&self) -> Option<&dyn Database> {
        self.database.as_deref()
    }

    /// A fresh view for one node's compile.
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder::new(self)
    }

    /// Without a final slash.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// The root, then its aliases.
    pub fn roots(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.root).chain(&self.aliases).map(String::as_str)
    }

    /// Whether the text spells out one of the roots, and so means something else to another tree.
    pub fn is_named_in(&self, text: &[u8]) -> bool {
        let finders =
            self.root_finders.get_or_init(|| self.roots().map(|root| Finder::new(root).into_owned()).collect());
        finders.iter().any(|root| root.find(text).is_some())
    }

    pub fn commands(&self) -> &Commands {
        &self.commands
    }

    /// What is kept between runs, unless the cache is off.
    pub fn memory(&self) -> Option<&dyn crate::Memory> {
        self.commands.memory()
    }

    /// The path relative to the root if it lies under it, and otherwise as it is.
    pub fn portable<'a>(&self, path: &'a str) -> &'a str {
        let under = |root: &str| path.strip_prefix(root).filter(|rest| rest.is_empty() || rest.starts_with('/'));
        self.roots().find_map(under).map_or(path, |rest| rest.trim_start_matches('/'))
    }

    /// Asks a question, in the form that can be kept and tried on any tree with [`Tree::holds`].
    pub fn observe(&self, path: &str, question: Question) -> Read {
        self.read(&self.entry(self.portable(path)), question)
    }

    pub fn holds(&self, read: &Read) -> bool {
        self.answer(&self.entry(&read.path), read.question) == read.answer
    }

    /// Whether something was read that had been edited since the tree was opened. Ruby code, which reads for itself,
    /// may then have seen other content than the records say.
    pub fn was_disturbed(&self) -> bool {
        self.disturbed.load(Ordering::Relaxed)
    }

    pub(crate) fn entry(&self, portable: &str) -> Arc<Entry> {
        if let Some(entry) = self.entries.read().unwrap_or_else(PoisonError::into_inner).get(portable) {
            return entry.clone();
        }
        let path = EcoString::from(portable);
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        let (kind, file, digest, placed_digest, listing, holders, links, mode) = Default::default();
        entries
            .entry(path.clone())
            .or_insert_with(|| {
                Arc::new(Entry { path, kind, file, digest, placed_digest, listing, holders, links, mode })
            })
            .clone()
    }

    pub(crate) fn read(&self, entry: &Entry, question: Question) -> Read {
        Read { path: entry.path.clone(), question, answer: self.answer(entry, question) }
    }

    pub(crate) fn answer(&self, entry: &Entry, question: Question) -> Option<Digest> {
        match question {
            Question::Kind => self.kind(entry).map(|kind| Digest([kind as u8; 16])),
            Question::Listing => Some(self.listing(entry).1),
            Question::Holders => Some(Digest::of_parts(self.holders(entry).iter().map(|name| name.as_bytes()))),
            Question::Environment => {
                std::env::var_os(entry.path.as_str()).map(|value| Digest::of(value.as_encoded_bytes()))
            }
            Question::Links => {
                let links = self.links(entry).iter();
                Some(Digest::of_parts(
                    links.flat_map(|link| [link.name.as_bytes(), link.target.as_os_str().as_encoded_bytes()]),
                ))
            }
            Question::Mode => self.mode(entry).map(|mode| Digest(u128::from(mode).to_le_bytes())),
            Question::Query => self.database()?.digest(&entry.path),
            Question::Content | Question::Data => match self.digest(entry) {
                Ok(digest) => digest.map(|digest| self.with_real_place(entry, digest)),
                Err(error) => Some(Digest::of_parts(["unreadable", &error.to_string()])),
            },
        }
    }

    /// Ruby finds a script's neighbours from where the script really lies, and then reads them by those paths. A link
    /// that leads elsewhere now must count as a change, even if the script there is the same.
    fn with_real_place(&self, entry: &Entry, content: Digest) -> Digest {
        if !entry.path.ends_with(".rb") {
            return content;
        }
        *entry.placed_digest.get_or_init(|| {
            let real = self.on_disk(entry).canonicalize().unwrap_or_default();
            Digest::of_parts([&content.0, self.portable(&real.to_string_lossy()).as_bytes()])
        })
    }

    pub(crate) fn kind(&self, entry: &Entry) -> Option<Kind> {
        *entry.kind.get_or_init(|| kind_at(&self.on_disk(entry)))
    }

    pub(crate) fn links<'a>(&self, entry: &'a Entry) -> &'a Arc<[Link]> {
        let depth = || Path::new(entry.path.as_str()).iter().count();
        entry.links.get_or_init(|| crate::links::find(&self.on_disk(entry), depth(), !self.aliases.is_empty()))
    }

    pub(crate) fn mode(&self, entry: &Entry) -> Option<u32> {
        *entry.mode.get_or_init(|| Some(self.on_disk(entry).metadata().ok()?.mode() & 0o7777))
    }

    pub(crate) fn file(&self, entry: &Entry) -> io::Result<Option<Arc<File>>> {
        copy_of(entry.file.get_or_init(|| {
            let file = self.consume(entry, |file, size| {
                let mut bytes = Vec::with_capacity(size.min(LARGEST_FILE) as usize + 1);
                if size > LARGEST_FILE || file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
                    return Err(io::Error::other(format!("the file is larger than {} MiB", LARGEST_FILE >> 20)));
                }
                Ok(Arc::new(File { digest: Digest::of(&bytes), bytes }))
            })?;
            let digest = file.as_ref().map(|file| file.digest);
            if entry.digest.get_or_init(|| Ok(digest)).as_ref().ok() != Some(&digest) {
                self.disturbed.store(true, Ordering::Relaxed);
            }
            Ok(file)
        }))
    }

    pub(crate) fn digest(&self, entry: &Entry) -> io::Result<Option<Digest>> {
        copy_of(entry.digest.get_or_init(|| {
            self.consume(entry, |file, size| {
                let mut hasher = blake3::Hasher::new();
                let mut reader = BufReader::with_capacity(1 << 16, file.take(size.max(LARGEST_FILE)));
                io::copy(&mut reader, &mut hasher)?;
                Ok(Digest::from(&mut hasher))
            })
        }))
    }

    pub(crate) fn listing<'a>(&self, entry: &'a Entry) -> &'a (Listing, Digest) {
        entry.listing.get_or_init(|| {
            let folder = self.on_disk(entry);
            let mut children: Vec<_> = std::fs::read_dir(&folder).into_iter().flatten().filter_map(child).collect();
            children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            if let Ok(metadata) = folder.metadata() {
                self.notice_edit(&metadata);
            }
            let mut hasher = blake3::Hasher::new();
            for Child { name, kind, is_link } in &children {
                hasher.update(name.as_bytes()).update(&[0, kind.map_or(u8::MAX, |kind| kind as u8), (*is_link).into()]);
            }
            let reachable = children.into_iter().filter_map(|child| Some((child.name, child.kind?)));
            (reachable.collect(), Digest::from(&mut hasher))
        })
    }

    /// Narrows down folder by folder, so that hundreds of names cost one pass over all children.
    pub(crate) fn holders<'a>(&self, entry: &'a Entry) -> &'a Arc<[EcoString]> {
        entry.holders.get_or_init(|| {
            let (folder, relative) = entry.path.split_once('\0').unwrap_or_default();
            let Some((parent, name)) = relative.rsplit_once('/') else {
                let children = self.listing(&self.entry(folder.trim_end_matches('/'))).0.clone();
                return children
                    .iter()
                    .filter(|(_, kind)| *kind == Kind::Folder)
                    .map(|(name, _)| name.clone())
                    .collect();
            };
            let holds = |child: &&EcoString| match parent {
                "" => self.kind(&self.entry(&[folder, child, relative].concat())).is_some(),
                _ => {
                    let siblings = self.entry(&[folder, child, parent].concat());
                    self.listing(&siblings).0.binary_search_by(|(sibling, _)| sibling.as_str().cmp(name)).is_ok()
                }
            };
            self.holders(&self.entry(&[folder, "\0", parent].concat())).iter().filter(holds).cloned().collect()
        })
    }

    /// Hands the opened file and its size to `read`.
    fn consume<T>(
        &self,
        entry: &Entry,
        read: impl FnOnce(&std::fs::File, u64) -> io::Result<T>,
    ) -> io::Result<Option<T>> {
        use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
        let file = match std::fs::File::open(self.on_disk(entry)) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput) => {
                return Ok(None);
            }
            opened => opened?,
        };
        let metadata = file.metadata()?;
        if metadata.is_file() {
            self.notice_edit(&metadata);
        }
        read(&file, metadata.len()).map(Some)
    }

    fn notice_edit(&self, metadata: &std::fs::Metadata) {
        let changed = UNIX_EPOCH + Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        if changed > self.opened {
            self.disturbed.store(true, Ordering::Relaxed);
        }
    }

    fn on_disk(&self, entry: &Entry) -> PathBuf {
        if entry.path.starts_with('/') {
            entry.path.as_str().into()
        } else {
            format!("{}/{}", self.root, entry.path).into()
        }
    }
}

fn kind_at(path: &Path) -> Option<Kind> {
    path.metadata().ok().map(|metadata| if metadata.is_dir() { Kind::Folder } else { Kind::File })
}

/// Ruby's globs see a link that leads nowhere, and do not enter one that leads to a folder.
struct Child {
    name: EcoString,
    kind: Option<Kind>,
    is_link: bool,
}

fn child(entry: io::Result<std::fs::DirEntry>) -> Option<Child> {
    let entry = entry.ok()?;
    let own_type = entry.file_type().ok()?;
    let kind = match own_type {
        link if link.is_symlink() => kind_at(&entry.path()),
        folder if folder.is_dir() => Some(Kind::Folder),
        _ => Some(Kind::File),
    };
    Some(Child { name: entry.file_name().to_string_lossy().as_ref().into(), kind, is_link: own_type.is_symlink() })
}

/// `io::Error` cannot be cloned.
pub(crate) fn copy_of<T: Clone>(result: &io::Result<T>) -> io::Result<T> {
    result.as_ref().cloned().map_err(|error| io::Error::new(error.kind(), error.to_string()))
}
