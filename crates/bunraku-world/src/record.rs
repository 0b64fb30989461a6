//! What a compile depended on. Paths under the root are relative to it, so a record can be tried on another tree.

use crate::{Digest, Tree};
use ecow::EcoString;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What can be asked about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Question {
    Kind,
    Content,
    Listing,
    /// The content, of which only the keys in [`Record::data_keys`] matter.
    Data,
    /// For `FOLDER/*/FILE`, with a NUL for the `*`: which children of the folder have that file.
    Holders,
    /// The value of the environment variable that the path names.
    Environment,
    /// The symbolic links in a folder, and their targets.
    Links,
    /// The permission bits.
    Mode,
    /// The database's reply to the query that stands in place of the path.
    Query,
}

impl Question {
    pub(crate) const ALL: [Question; 9] = [
        Question::Kind,
        Question::Content,
        Question::Listing,
        Question::Data,
        Question::Holders,
        Question::Environment,
        Question::Links,
        Question::Mode,
        Question::Query,
    ];
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Read {
    pub path: EcoString,
    pub question: Question,
    /// `None` when the path leads nowhere.
    pub answer: Option<Digest>,
}

/// A call into foreign code that can be made again without the compile around it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// The digest of all that follows.
    id: Digest,
    #[serde(with = "serde_bytes")]
    request: Vec<u8>,
    answer: Digest,
    reads: Vec<Read>,
}

impl Call {
    /// `request` holds all that the caller needs to ask again. Neither it nor `answer` may depend on the root's path.
    pub fn new(request: Vec<u8>, answer: Digest, reads: Vec<Read>) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&Digest::of(&request).0).update(&answer.0);
        for read in &reads {
            hasher.update(&read.path.len().to_le_bytes()).update(read.path.as_bytes());
            hasher.update(&[read.question as u8, u8::from(read.answer.is_some())]);
            hasher.update(&read.answer.map_or([0; 16], |answer| answer.0));
        }
        Call { id: (&mut hasher).into(), request, answer, reads }
    }

    pub fn id(&self) -> Digest {
        self.id
    }

    pub fn request(&self) -> &[u8] {
        &self.request
    }

    pub fn answer(&self) -> Digest {
        self.answer
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }
}

/// A program that was run, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Command {
    /// The program and its arguments, with a NUL, which no command line can hold, in place of the root.
    pub(crate) line: Vec<EcoString>,
    pub(crate) output_used: bool,
    pub(crate) answer: Digest,
}

#[derive(Debug, Default)]
pub struct Record {
    pub reads: Vec<Read>,
    pub data_keys: Vec<EcoString>,
    pub calls: Vec<Arc<Call>>,
    /// In the order they ran.
    pub commands: Vec<Command>,
    /// Whether the time was asked, which holds for this run only.
    pub clock: bool,
    /// The first dependence that cannot be checked.
    pub volatile: Option<String>,
}

/// Thousands of reads in two allocations, which makes them quick to store, load and try.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reads {
    paths: String,
    /// The length of each read's path, its question and its answer.
    rest: Vec<(usize, Question, Option<Digest>)>,
}

impl Reads {
    pub fn hold_on(&self, tree: &Tree) -> bool {
        let mut paths = self.paths.as_str();
        self.rest.iter().all(|&(length, question, answer)| {
            let Some((path, others)) = paths.split_at_checked(length) else { return false };
            paths = others;
            tree.answer(&tree.entry(path), question) == answer
        })
    }
}

impl<'a> FromIterator<&'a Read> for Reads {
    fn from_iter<I: IntoIterator<Item = &'a Read>>(reads: I) -> Self {
        let mut packed = Reads::default();
        for read in reads {
            packed.paths.push_str(&read.path);
            packed.rest.push((read.path.len(), read.question, read.answer));
        }
        packed
    }
}
