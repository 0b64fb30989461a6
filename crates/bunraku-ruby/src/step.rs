//! One message from Ruby, with what Ruby observed on its way there.

use crate::exchange::chain;
use crate::marshal::{Reader, garbled};
use crate::messages::Message;
use crate::worker::{Frame, OUTCOME};
use crate::{Pool, Session};
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Result, Value};
use bunraku_world::{Call, Digest, Question, Read, Tree, World};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

#[derive(Default, Serialize, Deserialize)]
pub struct Step {
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
    /// Whether the body ends the call, or else asks a question.
    pub is_outcome: bool,
    pub reads: Vec<Read>,
    /// Paths sought in modules' `lib` folders, each with the digest of where it was found.
    pub libraries: Vec<(EcoString, Digest)>,
    /// The libraries that the code required and its files with constants, on which later code may count.
    pub loaded: Vec<Load>,
    /// Keys that a lookup context's cache lacked.
    pub misses: Vec<EcoString>,
    pub fills: Vec<Fill>,
    pub logs: Vec<Log>,
    /// The texts that were made `Sensitive`.
    pub secrets: Vec<EcoString>,
    /// Whether the code acted on two values being one object.
    pub sees_identity: bool,
    /// The tree's root, if the step spells it out and so is good for no other.
    root: Option<EcoString>,
    /// Of all the above.
    id: Option<Digest>,
    /// The pools for whose trees `reads` hold.
    #[serde(skip)]
    verified: AtomicU64,
    /// For an outcome that is the same for any call: the value, or `None` for a backend's "not found".
    #[serde(skip)]
    pub result: OnceLock<Option<Value>>,
    /// The same for a value that holds an array or hash twice, as YAML with aliases does.
    #[serde(skip)]
    pub linked_result: OnceLock<Value>,
    /// For a question that is the same for any call: its verb and arguments.
    #[serde(skip)]
    pub question: OnceLock<(EcoString, Vec<Value>)>,
    /// For a question: the first answer that a replay gave, and where that led.
    #[serde(skip)]
    pub sequel: OnceLock<Sequel>,
    /// For a backend's outcome: the whole call, as the world records it.
    #[serde(skip)]
    pub call: OnceLock<Arc<Call>>,
}

pub struct Sequel {
    pub answer: Digest,
    pub key: Digest,
    pub step: Weak<Step>,
}

/// A library's name or a file's path, and how Ruby loads it.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Load {
    pub way: EcoString,
    pub feature: EcoString,
}

/// An entry for a lookup context's cache. `key` and `value` are for Ruby to read.
#[derive(Serialize, Deserialize)]
pub struct Fill {
    pub name: EcoString,
    #[serde(with = "serde_bytes")]
    pub key: Vec<u8>,
    #[serde(with = "serde_bytes")]
    pub value: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Log {
    pub level: EcoString,
    pub message: String,
    pub once: Option<String>,
}

/// Why a message cannot be replayed.
#[derive(Default)]
pub struct Marks {
    pub unrepeatable: bool,
    /// The code keeps state between calls, which matters to its calls but not to its loading.
    pub stateful: bool,
    /// The files that change Ruby's own classes, each with its digest.
    pub patches: Vec<(EcoString, Digest)>,
}

impl Marks {
    pub fn allow_replay(&self) -> bool {
        !self.unrepeatable && !self.stateful && self.patches.is_empty()
    }
}

impl Step {
    /// Reports a volatile step to the world.
    pub fn observed(frame: Frame, session: &Session, world: &dyn World) -> Result<(Step, Marks)> {
        let (mut step, mut marks) =
            (Step { body: frame.body, is_outcome: frame.tag == OUTCOME, ..Step::default() }, Marks::default());
        let (mut header, mut parts) = (&frame.header[..], Vec::new());
        while !header.is_empty() {
            take_observation(&mut header, &mut parts).ok_or_else(garbled)?;
            step.note(&parts, &mut marks, session, world);
        }
        step.reads.sort_unstable_by(|a, b| (&a.path, a.question).cmp(&(&b.path, b.question)));
        step.reads.dedup();
        step.libraries.sort_unstable();
        step.libraries.dedup();
        let mut seen = FxHashSet::default();
        step.loaded.retain(|load| seen.insert(load.clone()));
        let tree = world.tree();
        let texts = step.logs.iter().map(|log| log.message.as_bytes());
        if texts
            .chain(step.fills.iter().map(|fill| &*fill.value))
            .chain([&*step.body])
            .any(|text| tree.is_named_in(text))
        {
            step.root = Some(tree.root().into());
        }
        step.id = Some(digest_of(&step));
        Ok((step, marks))
    }

    fn note(&mut self, observation: &[&[u8]], marks: &mut Marks, session: &Session, world: &dyn World) {
        let mut read = |path: &str, question| {
            let relative = reached_from_root(path, session, world.tree()).filter(|_| question != Question::Environment);
            let paths = [path].into_iter().chain(relative.as_deref());
            self.reads.extend(paths.map(|path| world.tree().observe(path, question)));
        };
        let [kind, details @ ..] = observation else { return };
        let lossy = |text: &[u8]| String::from_utf8_lossy(text).into_owned();
        let (first, others) =
            (details.first().map(|first| str::from_utf8(first)), details.get(1..).unwrap_or_default());
        match (*kind, first, others) {
            (b"kind", Some(Ok(path)), []) => read(path, Question::Kind),
            (b"content", Some(Ok(path)), []) => read(path, Question::Content),
            (b"listing", Some(Ok(path)), []) => read(path, Question::Listing),
            (b"environment", Some(Ok(name)), []) => read(name, Question::Environment),
            (b"library", Some(Ok(path)), []) => {
                self.libraries.push((concat([path]), session.library(world, path).digest))
            }
            (b"miss", Some(Ok(name)), []) => self.misses.push(concat([name])),
            (b"fill", Some(Ok(name)), &[key, value]) => {
                self.fills.push(Fill { name: concat([name]), key: key.into(), value: value.into() });
            }
            (b"log", Some(Ok(level)), [message, once @ ..]) => {
                self.logs.push(Log {
                    level: level.into(),
                    message: lossy(message),
                    once: once.first().map(|key| lossy(key)),
                });
            }
            (b"secret", Some(Ok(text)), []) => self.secrets.push(text.into()),
            (b"loaded", Some(Ok(way)), [feature]) if let Ok(feature) = str::from_utf8(feature) => {
                self.loaded.push(Load { way: way.into(), feature: concat([world.tree().portable(feature)]) });
            }
            (b"identity", ..) => self.sees_identity = true,
            (b"stateful", ..) => marks.stateful = true,
            (b"patch", Some(Ok(path)), []) => {
                let digest = world.digest(path).ok().flatten().unwrap_or_else(|| Digest::of(path.as_bytes()));
                marks.patches.push((path.into(), digest));
            }
            (b"unrepeatable", ..) => marks.unrepeatable = true,
            _ => {
                marks.unrepeatable = true;
                world.volatile(&format!("Ruby code uses {}", lossy(details.first().unwrap_or(kind))));
            }
        }
    }

    pub fn id(&self) -> Digest {
        self.id.unwrap_or_else(|| digest_of(self))
    }

    /// Where the next step is recorded, if this one is under `key` and gets that answer.
    pub fn key_after(&self, key: Digest, answer: &Message) -> Digest {
        self.sequel_to(answer).map_or_else(|| chain([key, self.id(), answer.digest]), |sequel| sequel.key)
    }

    pub fn sequel_to(&self, answer: &Message) -> Option<&Sequel> {
        self.sequel.get().filter(|sequel| sequel.answer == answer.digest)
    }

    /// The digest of what the step says and does, without the files that it came from.
    pub fn effect(&self) -> Digest {
        digest_of(&(
            &self.body,
            &self.libraries,
            &self.misses,
            &self.fills,
            &self.logs,
            &self.secrets,
            self.sees_identity,
        ))
    }

    /// Equal data can differ in its bytes, which also tell whether two equal strings happen to be one object.
    pub fn says_the_same_as(&self, other: &Step) -> bool {
        // Values are equal whatever the order within their hashes; their text is not.
        let content = |step: &Step| Reader::plain(&step.body).ok().map(|message| (message.inspect(), message));
        self.body == other.body || content(self).is_some_and(|ours| Some(ours) == content(other))
    }

    /// Whether there is nothing to it but its body.
    pub fn only_speaks(&self) -> bool {
        let Step { reads, libraries, loaded, logs, secrets, sees_identity, .. } = self;
        reads.len() + libraries.len() + loaded.len() + logs.len() + secrets.len() == 0 && !sees_identity
    }

    pub fn is_portable(&self) -> bool {
        self.root.is_none()
    }

    /// Whether the tree's files are as the step found them.
    pub fn fits(&self, pool: &Pool, tree: &Tree) -> bool {
        if self.verified.load(Ordering::Relaxed) & pool.mark != 0 {
            return true;
        }
        let fits =
            self.root.as_ref().is_none_or(|root| root == tree.root()) && self.reads.iter().all(|read| tree.holds(read));
        if fits {
            self.verified.fetch_or(pool.mark, Ordering::Relaxed);
        }
        fits
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        let fills: usize = self.fills.iter().map(|fill| fill.value.len() + 128).sum();
        400 + 2 * self.body.len() + fills + 128 * (self.reads.len() + self.logs.len())
    }
}

/// Its kind, then its details. Ruby writes their number, and each after its length.
fn take_observation<'a>(bytes: &mut &'a [u8], parts: &mut Vec<&'a [u8]>) -> Option<()> {
    parts.clear();
    for _ in 0..*bytes.split_off_first()? {
        let length = u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?);
        parts.push(bytes.split_off(..length as usize)?);
    }
    Some(())
}

/// A path beside the root as the way there. The code may have found it so, and would find another from another root.
fn reached_from_root(path: &str, session: &Session, tree: &Tree) -> Option<String> {
    let path = Path::new(tree.portable(path));
    if path.is_relative() || session.pool.settings.modulepath.iter().any(|folder| path.starts_with(folder.as_str())) {
        return None;
    }
    let mut above = Path::new(tree.root()).ancestors().take_while(|folder| folder.parent().is_some()).enumerate();
    above.find_map(|(steps, folder)| Some("../".repeat(steps) + path.strip_prefix(folder).ok()?.to_str()?))
}

fn digest_of(data: &impl Serialize) -> Digest {
    Digest::of(&postcard::to_stdvec(data).unwrap_or_default())
}
