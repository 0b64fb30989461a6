//! What all nodes and both sides of a diff share: files, parsed once per content.

use crate::config::Config;
use crate::data::{DataFile, Format};
use crate::pkcs7;
use bunraku_value::{EcoString, Result};
use bunraku_world::{Digest, File};
use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

/// Parsed configurations and data by content digest. One per run.
#[derive(Default)]
pub struct Shared {
    data: Memo<(Digest, Format), Arc<DataFile>>,
    key_digests: Memo<(Digest, Format), Option<Arc<KeyDigests>>>,
    /// By path too, which its messages name.
    configs: Memo<(Digest, EcoString), Result<Arc<Config>>>,
    /// By the digest of the private key and the ciphertext.
    plain_texts: Memo<Digest, Result<Vec<u8>>>,
}

/// The digest of each top-level key's value.
pub type KeyDigests = FxHashMap<EcoString, Digest>;

impl Shared {
    /// For a file read with `World::data_file`. When two versions both give `Some`, a node can tell them apart
    /// only by a key it passed to `World::data_key`. `None` means that the whole content matters.
    pub fn key_digests(&self, path: &str, file: &File) -> Option<Arc<KeyDigests>> {
        let format = Format::of_path(path);
        self.key_digests.get_or_make((file.digest, format), || self.data(file, format).key_digests().map(Arc::new))
    }

    pub(crate) fn data(&self, file: &File, format: Format) -> Arc<DataFile> {
        self.data.get_or_make((file.digest, format), || Arc::new(DataFile::parse(&file.bytes, format)))
    }

    pub(crate) fn decrypt(&self, private_key: &[u8], envelope: &[u8]) -> Result<Vec<u8>> {
        self.plain_texts
            .get_or_make(Digest::of_parts([private_key, envelope]), || pkcs7::decrypt(private_key, envelope))
    }

    pub(crate) fn config(&self, path: &EcoString, file: &File) -> Result<Arc<Config>> {
        self.configs.get_or_make((file.digest, path.clone()), || Config::parse(path, &file.bytes).map(Arc::new))
    }
}

struct Memo<K, V>(RwLock<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `make` runs without the lock. When two threads race, both get the first one's result.
    fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let made = make();
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(made).clone()
    }
}
