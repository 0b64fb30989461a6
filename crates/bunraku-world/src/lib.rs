//! The interface through which a compile reads its inputs. Knows nothing of Puppet.

use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::io;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let mut digest = [0; 16];
        blake3::Hasher::new().update(bytes).finalize_xof().fill(&mut digest);
        Digest(digest)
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

/// One node's view of the outside. Every method records what it was asked, so a cache that stands in front of
/// it must still ask on a hit. Paths are absolute, and real: Ruby code can open them.
pub trait World {
    /// `None` when there is no such file.
    fn file(&self, path: &str) -> io::Result<Option<Arc<File>>>;

    fn kind(&self, path: &str) -> Option<Kind>;

    /// A folder's entries, sorted by name; empty when there is no such folder.
    fn list(&self, path: &str) -> Arc<[(EcoString, Kind)]>;

    /// Like `file`, for a mapping of which only the top-level keys passed to `data_key` matter.
    fn data_file(&self, path: &str) -> io::Result<Option<Arc<File>>>;

    /// Records that `key` was sought in the files read with `data_file`.
    fn data_key(&self, key: &str);

    /// Runs a program. With `output_used` false, only its success is an input.
    fn run(&self, program: &str, arguments: &[EcoString], output_used: bool) -> io::Result<Arc<Output>>;

    /// The time of day: one instant for a whole run, so that both sides of a diff agree.
    fn now(&self) -> std::time::SystemTime;

    /// Records a dependence that cannot be checked later, such as randomness or the network.
    fn volatile(&self, cause: &str);
}
