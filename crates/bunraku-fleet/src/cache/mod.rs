//! What is kept between runs. It holds secrets, so only its owner can read it. Nothing in it is trusted: an entry
//! that is missing or damaged is computed again.

mod calls;
mod eviction;
mod memory;

use crate::code::Slot;
use anyhow::{Context, Result, ensure};
use bunraku_world::Digest;
pub(crate) use memory::Packs;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;
use tempfile::NamedTempFile;

const ENTRIES: &str = "entries";
const PACKS: &str = "packs";
const CHECKOUTS: &str = "checkouts";
const MODULES: &str = "modules";
const TEMPORARY: &str = "temporary";

/// Room for a catalog, so that it is not copied as it grows.
const USUAL_SIZE: usize = 4 << 20;
/// For a longer write the kernel clears large fresh pages, which in a virtual machine doubles its cost.
const PIECE: usize = 64 << 10;

pub struct Cache {
    folder: PathBuf,
    limit: u64,
    /// Part of every key.
    version: Digest,
    packs: Arc<Packs>,
    calls: calls::Calls,
    has_grown: AtomicBool,
    write_error: OnceLock<io::Error>,
}

impl Cache {
    /// Opens the cache below `parent`, to hold `limit` bytes at most. It gives back only what this very program
    /// stored with the same `ruby`.
    pub fn open(parent: &Path, limit: u64, ruby: Option<&Path>) -> Result<Cache> {
        let context = || format!("cannot use the cache in {}", parent.display());
        let folder = claim(&parent.join("v1")).with_context(context)?;
        let version = version(ruby, &folder).with_context(context)?;
        let packs = Arc::new(Packs::new(folder.join(PACKS), folder.join(TEMPORARY), version));
        let (calls, has_grown, write_error) = Default::default();
        Ok(Cache { folder, limit, version, packs, calls, has_grown, write_error })
    }

    /// Saves what is pending and brings the cache back under its limit. An error here has not affected any result.
    pub fn close(&self) -> Result<()> {
        let saved = self.packs.save();
        if self.has_grown.load(Ordering::Relaxed) || matches!(saved, Ok(true)) {
            eviction::shrink(&self.folder, self.limit);
        }
        let error = self.write_error.get().or(saved.as_ref().err());
        error.map_or(Ok(()), |error| anyhow::bail!("cannot write to the cache in {}: {error}", self.folder.display()))
    }

    pub(crate) fn packs(&self) -> Arc<Packs> {
        self.packs.clone()
    }

    pub(crate) fn temporary_folder(&self) -> PathBuf {
        self.folder.join(TEMPORARY)
    }

    pub(crate) fn modules_folder(&self) -> PathBuf {
        self.folder.join(MODULES)
    }

    /// The value under `key`, which this marks as used.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        let mut file = File::open(self.path(key)).ok()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).ok()?;
        let (checksum, packed) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(key, Digest::of(packed)).0 {
            return None;
        }
        file.set_modified(SystemTime::now()).ok()?;
        postcard::from_bytes(&lz4_flex::decompress_size_prepended(packed).ok()?).ok()
    }

    /// Marks an entry as used without reading it.
    pub(crate) fn touch(&self, key: Digest) {
        // An entry that is gone is computed again when it is needed.
        let _ = File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now()));
    }

    pub(crate) fn put(&self, key: Digest, value: &impl Serialize) {
        self.store(value, |_| key);
    }

    /// Stores a value under the digest of its content.
    pub(crate) fn add(&self, value: &impl Serialize) -> Option<Digest> {
        self.store(value, |content| content)
    }

    fn store(&self, value: &impl Serialize, key_for: impl FnOnce(Digest) -> Digest) -> Option<Digest> {
        let write = || -> io::Result<Digest> {
            let bytes = postcard::serialize_with_flavor(value, Encoded(Vec::with_capacity(USUAL_SIZE)))
                .map_err(io::Error::other)?;
            let packed = lz4_flex::compress_prepend_size(&bytes);
            let content = Digest::of(&packed);
            let key = key_for(content);
            let mut file = NamedTempFile::new_in(self.temporary_folder())?;
            file.write_all(&self.checksum(key, content).0)?;
            packed.chunks(PIECE).try_for_each(|piece| file.write_all(piece))?;
            file.persist(self.path(key))?;
            Ok(key)
        };
        self.has_grown.store(true, Ordering::Relaxed);
        write().map_err(|error| self.write_error.set(error)).ok()
    }

    /// Locks the first free checkout that is kept for this repository and role.
    pub(crate) fn slot(&self, repository: &Path, role: &str) -> Result<Slot> {
        let name = format!("{}-{role}", Digest::of(repository.as_os_str().as_bytes()));
        let mut number = 0;
        loop {
            let folder = self.folder.join(CHECKOUTS).join(format!("{name}-{number}"));
            if let Some(lock) = try_lock(&folder).with_context(|| format!("cannot lock {}", folder.display()))? {
                self.has_grown.fetch_or(!folder.exists(), Ordering::Relaxed);
                lock.set_modified(SystemTime::now())?;
                return Ok(Slot { folder, lock });
            }
            number += 1;
        }
    }

    fn path(&self, key: Digest) -> PathBuf {
        self.folder.join(ENTRIES).join(Digest::of_parts([self.version, key]).to_string())
    }

    fn checksum(&self, key: Digest, content: Digest) -> Digest {
        Digest::of_parts([self.version, key, content])
    }
}

/// Most of what postcard writes is a number of one byte, for which its own outputs call `memcpy`.
struct Encoded(Vec<u8>);

impl postcard::ser_flavors::Flavor for Encoded {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            [only] => self.0.push(*only),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Locks a checkout. `None` when another run is using it, or has just removed it.
fn try_lock(checkout: &Path) -> io::Result<Option<File>> {
    let path = checkout.with_extension("lock");
    let lock = OpenOptions::new().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
    match lock.try_lock() {
        Ok(()) => Ok((lock.metadata()?.nlink() > 0).then_some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Makes the folder ours alone, and returns its real path.
fn claim(folder: &Path) -> Result<PathBuf> {
    create_private_folder(folder)?;
    ensure!(folder.symlink_metadata()?.uid() == rustix::process::geteuid().as_raw(), "it belongs to another user");
    fs::set_permissions(folder, Permissions::from_mode(0o700))?;
    for name in [ENTRIES, PACKS, CHECKOUTS, MODULES, TEMPORARY] {
        create_private_folder(&folder.join(name))?;
    }
    Ok(folder.canonicalize()?)
}

/// Covers the programs that compile, and the variables that steer them without being read by a module.
fn version(ruby: Option<&Path>, cache: &Path) -> io::Result<Digest> {
    let programs = [Some(std::env::current_exe()?), ruby.and_then(|ruby| ruby.canonicalize().ok())];
    let programs = programs.iter().flatten().map(|program| program_digest(program, cache));
    let programs = programs.collect::<io::Result<Vec<_>>>()?;
    let prefixes = ["RUBY", "GEM_", "BUNDLE_", "RBENV_VERSION", "ASDF_RUBY", "TZ"];
    let steers = |name: &[u8]| prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
    let mut variables: Vec<_> = std::env::vars_os().filter(|(name, _)| steers(name.as_bytes())).collect();
    variables.sort();
    let words = variables.iter().flat_map(|(name, value)| [name.as_bytes(), value.as_bytes()]);
    Ok(Digest::of_parts([Digest::of_parts(programs), Digest::of_parts(words)]))
}

/// Programs are large, so a digest is kept for as long as its file is untouched.
fn program_digest(program: &Path, cache: &Path) -> io::Result<Digest> {
    let file = File::open(program)?;
    let found = file.metadata()?;
    let state = [found.dev(), found.ino(), found.size(), found.ctime() as u64, found.ctime_nsec() as u64];
    let key = Digest::of(state.map(u64::to_le_bytes).as_flattened());
    let note = |digest: Digest| [digest.0, Digest::of_parts([key, digest]).0].concat();
    let path = cache.join(ENTRIES).join(key.to_string());
    let kept = fs::read(&path).unwrap_or_default();
    if let Some(digest) = kept.first_chunk().map(|bytes| Digest(*bytes)).filter(|digest| note(*digest) == kept) {
        return Ok(digest);
    }
    let digest = blake3::Hasher::new().update_reader(file)?.into();
    write_private_file(&path, &note(digest))?;
    Ok(digest)
}

pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub(crate) fn write_private_file(path: &Path, content: &[u8]) -> io::Result<()> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)?.write_all(content)
}
