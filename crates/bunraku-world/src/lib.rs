//! The interface through which a compile reads its inputs. Knows nothing of Puppet.

mod commands;
mod database;
mod links;
mod record;
mod recorder;
mod tree;

pub use commands::Commands;
pub use database::{Database, Refusal, Reply, digest_of_reply};
pub use links::Link;
pub use record::{Call, Command, Question, Read, Reads, Record};
pub use recorder::Recorder;
pub use tree::Tree;

use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(#[serde(with = "serde_bytes")] pub [u8; 16]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }

    /// Digests a sequence, such that where one part ends and the next begins counts.
    pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        // Copying them costs less than feeding a hasher bit by bit.
        let mut joined = Vec::with_capacity(256);
        for part in parts {
            joined.extend(part.as_ref().len().to_le_bytes());
            joined.extend(part.as_ref());
        }
        Digest::of(&joined)
    }
}

impl From<&mut blake3::Hasher> for Digest {
    fn from(hasher: &mut blake3::Hasher) -> Self {
        hasher.finalize().into()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Digest(std::array::from_fn(|position| hash.as_bytes()[position]))
    }
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// A file's content. Whatever is derived from it can be cached under its digest.
#[derive(Debug)]
pub struct File {
    pub bytes: Vec<u8>,
    pub digest: Digest,
}

/// What a path leads to, through any symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    File,
    Folder,
}

/// What a command printed, with both streams interleaved.
#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub text: Vec<u8>,
}

/// Bytes kept between runs. An entry comes back intact or not at all, and only to the same build and the same Ruby.
pub trait Memory: Send + Sync {
    fn recall(&self, key: Digest) -> Option<Vec<u8>>;

    /// Replaces whatever the key held.
    fn remember(&self, key: Digest, value: Vec<u8>);
}

/// One node's view of the outside. Every method records what it was asked, so a cache that stands in front of
/// it must still ask on a hit. Paths are absolute, and real: Ruby code can open them. A relative path
/// starts at the root.
pub trait World {
    /// `None` when there is no such file.
    fn file(&self, path: &str) -> io::Result<Option<Arc<File>>>;

    fn kind(&self, path: &str) -> Option<Kind>;

    /// A folder's entries, sorted by name; empty when there is no such folder.
    fn list(&self, path: &str) -> Arc<[(EcoString, Kind)]>;

    /// The sorted names of the folders in `folder` that hold the file `relative`. It is one read, so another child
    /// or file changes nothing.
    fn children_with(&self, folder: &str, relative: &str) -> Arc<[EcoString]>;

    /// Like `file`, for a mapping of which only the top-level keys passed to `data_key` matter.
    fn data_file(&self, path: &str) -> io::Result<Option<Arc<File>>>;

    /// Records that `key` was sought in the files read with `data_file`.
    fn data_key(&self, key: &str);

    /// Runs a program. With `output_used` false, only its success is an input.
    fn run(&self, program: &str, arguments: &[EcoString], output_used: bool) -> io::Result<Arc<Output>>;

    /// Asks the database. `None` when there is none.
    fn query(&self, query: &str) -> Option<Reply>;

    /// The time of day: one instant for a whole run, so that both sides of a diff agree.
    fn now(&self) -> std::time::SystemTime;

    /// Records a dependence that cannot be checked later, such as randomness or the network.
    fn volatile(&self, cause: &str);

    /// The digest of a file that is not needed in memory. `None` when there is no such file.
    fn digest(&self, path: &str) -> io::Result<Option<Digest>>;

    /// The symbolic links among a folder's entries, dangling ones too, sorted by name.
    fn links(&self, folder: &str) -> Arc<[Link]>;

    /// Whether a folder's entry is a link of the user's. The links that put a tree together from layers are absolute.
    fn is_link(&self, folder: &str, name: &str) -> bool {
        let has_layers = self.tree().roots().nth(1).is_some();
        self.links(folder).iter().any(|link| link.name == name && !(has_layers && link.target.is_absolute()))
    }

    /// The permission bits of what a path leads to.
    fn mode(&self, path: &str) -> Option<u32>;

    /// The files themselves. Nothing asked of them directly is recorded.
    fn tree(&self) -> &Tree;

    /// Records a read that was made elsewhere, such as by Ruby code.
    fn depend(&self, path: &str, question: Question);

    /// Records a call whose reads matter only if asking it again gives another answer.
    fn call(&self, call: &Arc<Call>);
}
