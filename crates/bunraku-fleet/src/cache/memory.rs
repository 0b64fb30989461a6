//! Many small values, such as the answers of Ruby calls, kept in a few large files.
//!
//! A pack is a run of values, each after its checksum, then an index sorted by key, then the index's length. A run
//! writes one pack, and reads those of earlier runs.

use bunraku_world::{Digest, Memory};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};
use tempfile::NamedTempFile;

/// A key, then the offset and the length of its value.
type Row = [u8; 16 + 8 + 8];

/// Beyond this many bytes a pack is no longer merged into newer ones, so that what it holds can grow old and go.
const LARGEST_MERGED: u64 = 64 << 20;

pub(crate) struct Packs {
    folder: PathBuf,
    temporary_folder: PathBuf,
    version: Digest,
    /// Newest first.
    earlier: OnceLock<Vec<Pack>>,
    draft: Mutex<Option<io::Result<Draft>>>,
}

struct Pack {
    path: PathBuf,
    file: File,
    size: u64,
    index: Vec<Row>,
}

struct Draft {
    file: BufWriter<NamedTempFile>,
    size: u64,
    index: Vec<Row>,
}

impl Packs {
    pub(super) fn new(folder: PathBuf, temporary_folder: PathBuf, version: Digest) -> Self {
        Packs { folder, temporary_folder, version, earlier: OnceLock::new(), draft: Mutex::default() }
    }

    /// Publishes this run's pack, if there is one. It takes in earlier packs of about its size, which keeps them few.
    pub(super) fn save(&self) -> io::Result<bool> {
        let Some(draft) = self.draft.lock().unwrap_or_else(PoisonError::into_inner).take() else { return Ok(false) };
        let mut draft = draft?;
        draft.index.reverse();
        draft.sort();
        let mut merged = Vec::new();
        for pack in self.earlier() {
            if pack.size > LARGEST_MERGED.min(draft.size * 4) {
                break;
            }
            let missing: Vec<_> = pack.index.iter().filter(|row| find(&draft.index, key_of(row)).is_none()).collect();
            for (row, sealed) in missing.into_iter().filter_map(|row| Some((row, pack.read(row)?))) {
                draft.append(key_of(row), &[&sealed])?;
            }
            draft.sort();
            merged.push(&pack.path);
        }
        let time = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        draft.finish()?.persist(self.folder.join(format!("{}-{time:032x}", self.version)))?;
        // Another run may have merged and removed the same packs.
        merged.into_iter().for_each(|path| drop(fs::remove_file(path)));
        Ok(true)
    }

    fn earlier(&self) -> &[Pack] {
        self.earlier.get_or_init(|| {
            let version = self.version.to_string();
            let entries = self.folder.read_dir().into_iter().flatten().flatten();
            let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&version));
            let mut packs: Vec<_> = ours.filter_map(|entry| Pack::open(entry.path())).collect();
            packs.sort_by(|a, b| b.path.cmp(&a.path));
            packs
        })
    }

    fn checksum(&self, key: Digest, value: &[u8]) -> Digest {
        Digest::of_parts([&self.version.0, &key.0, value])
    }
}

impl Memory for Packs {
    fn recall(&self, key: Digest) -> Option<Vec<u8>> {
        let mut value = self.earlier().iter().find_map(|pack| pack.read(find(&pack.index, key)?))?;
        let (checksum, content) = value.split_first_chunk()?;
        if *checksum != self.checksum(key, content).0 {
            return None;
        }
        value.drain(..size_of::<Digest>());
        Some(value)
    }

    fn remember(&self, key: Digest, value: Vec<u8>) {
        let checksum = self.checksum(key, &value);
        let mut draft = self.draft.lock().unwrap_or_else(PoisonError::into_inner);
        let draft = draft.get_or_insert_with(|| {
            let file = BufWriter::with_capacity(1 << 16, NamedTempFile::new_in(&self.temporary_folder)?);
            Ok(Draft { file, size: 0, index: Vec::new() })
        });
        if let Ok(open) = draft
            && let Err(error) = open.append(key, &[&checksum.0, &value])
        {
            *draft = Err(error);
        }
    }
}

impl Pack {
    fn open(path: PathBuf) -> Option<Pack> {
        let file = File::open(&path).ok()?;
        let size = file.metadata().ok()?.len().checked_sub(8)?;
        let mut count = [0; 8];
        file.read_exact_at(&mut count, size).ok()?;
        let count = u64::from_le_bytes(count);
        let start = size.checked_sub(count.checked_mul(size_of::<Row>() as u64)?)?;
        let mut index = vec![Row::default(); count as usize];
        file.read_exact_at(index.as_flattened_mut(), start).ok()?;
        Some(Pack { path, file, size, index })
    }

    fn read(&self, row: &Row) -> Option<Vec<u8>> {
        let (offset, length) = (u64::from_le_bytes(*row[16..].first_chunk()?), u64::from_le_bytes(*row.last_chunk()?));
        let mut sealed = vec![0; (length <= self.size).then_some(length)? as usize];
        self.file.read_exact_at(&mut sealed, offset).ok()?;
        Some(sealed)
    }
}

impl Draft {
    fn append(&mut self, key: Digest, parts: &[&[u8]]) -> io::Result<()> {
        parts.iter().try_for_each(|part| self.file.write_all(part))?;
        let length: u64 = parts.iter().map(|part| part.len() as u64).sum();
        let mut row = Row::default();
        row[..16].copy_from_slice(&key.0);
        row[16..24].copy_from_slice(&self.size.to_le_bytes());
        row[24..].copy_from_slice(&length.to_le_bytes());
        self.index.push(row);
        self.size += length;
        Ok(())
    }

    /// Of rows with one key, the first stays.
    fn sort(&mut self) {
        self.index.sort_by_key(key_of);
        self.index.dedup_by_key(|row| key_of(row));
    }

    fn finish(mut self) -> io::Result<NamedTempFile> {
        self.file.write_all(self.index.as_flattened())?;
        self.file.write_all(&(self.index.len() as u64).to_le_bytes())?;
        Ok(self.file.into_inner()?)
    }
}

fn key_of(row: &Row) -> Digest {
    Digest(std::array::from_fn(|position| row[position]))
}

fn find(index: &[Row], key: Digest) -> Option<&Row> {
    index.get(index.binary_search_by_key(&key, key_of).ok()?)
}
