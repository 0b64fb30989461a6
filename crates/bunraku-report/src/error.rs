//! Why a report could not be written or read.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is in the way and is no part of an earlier report; choose another folder", .0.display())]
    InTheWay(PathBuf),
    #[error("{} is not a report that this version of bunraku wrote: {cause}", path.display())]
    NotAReport { path: PathBuf, cause: String },
    #[error("the node {0:?} is in the report twice")]
    NodeTwice(String),
    #[error("{} and {} are reports on different changes", .0.display(), .1.display())]
    OtherChange(PathBuf, PathBuf),
    #[error("{} and {} are not shards of one run: the number of shards, the fleet's nodes, the checked-out commit or the options differ", .0.display(), .1.display())]
    OtherSplit(PathBuf, PathBuf),
    #[error("{} and {} are the same shard", .0.display(), .1.display())]
    ShardTwice(PathBuf, PathBuf),
    #[error("a shard is missing: {0}")]
    MissingShards(String),
}

/// For `map_err`.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io { path: path.to_owned(), cause }
}
