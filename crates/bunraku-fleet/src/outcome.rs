//! What came of compiling one node. Paths are relative to the side's root, and nothing here needs the side any more.

use crate::inventory::{Contents, hint_for_agents_fact};
use crate::quotation::source_line;
use crate::relocate::Roots;
use bunraku_catalog::{Catalog, Provenance, Resource};
use bunraku_confine::Confinement;
use bunraku_value::{Error, ErrorKind, Level, Location};
use bunraku_world::{Question, Read, Record, World};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub catalog: Result<Catalog, Failure>,
    pub provenance: Provenance,
    pub log: Vec<Message>,
    /// What the compile asked about other nodes.
    pub(crate) queries: Vec<Read>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    /// The name of one of Puppet's log levels, such as `warning`.
    pub level: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Failure {
    /// Nothing is known of what Puppet would do: the node was not compiled, rather than found to be broken.
    pub is_unsupported: bool,
    /// The reason is a limit on time or memory, which Puppet would only take longer to reach.
    pub has_run_away: bool,
    /// The reason is that its facts could not be read.
    pub lacks_facts: bool,
    pub message: String,
    pub place: Option<Place>,
    pub source_line: Option<String>,
    pub hint: Option<String>,
    /// The calls and includes that led there, innermost first.
    pub trace: Vec<Frame>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub what: String,
    pub place: Option<Place>,
}

/// What is known of a catalog without loading it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Summary {
    pub contents: Contents,
    pub is_empty: bool,
    /// It exports or collects, and nothing keeps exported resources.
    pub misses_storage: bool,
}

impl Outcome {
    pub(crate) fn not_compiled(message: String) -> Self {
        Outcome::failed(Failure { is_unsupported: true, message, ..Failure::default() })
    }

    pub(crate) fn failed(failure: Failure) -> Self {
        Outcome { catalog: Err(failure), provenance: Provenance::default(), log: Vec::new(), queries: Vec::new() }
    }

    /// `None` for a failure.
    pub fn summary(&self) -> Option<Summary> {
        let catalog = self.catalog.as_ref().ok()?;
        Some(Summary {
            contents: Contents::of(catalog).with_exports(&self.provenance),
            is_empty: self.is_empty(),
            misses_storage: self.provenance.storage.is_missed,
        })
    }

    /// Whether there is a catalog, and it holds nothing but what would contain other resources.
    pub fn is_empty(&self) -> bool {
        let is_container = |resource: &Resource| matches!(&*resource.type_name, "Stage" | "Class" | "Node");
        self.catalog.as_ref().is_ok_and(|catalog| catalog.resources.iter().all(is_container))
    }

    pub fn is_unsupported(&self) -> bool {
        self.catalog.as_ref().is_err_and(|failure| failure.is_unsupported)
    }

    pub(crate) fn note_queries(&mut self, record: &Record) {
        self.queries = record.reads.iter().filter(|read| read.question == Question::Query).cloned().collect();
    }

    /// Whether it is unsupported for a reason that Puppet would not share, as it would a query without an answer.
    pub(crate) fn needs_puppet(&self) -> bool {
        self.is_unsupported() && !self.has_run_away() && self.queries.iter().all(|read| read.answer.is_some())
    }

    pub(crate) fn has_run_away(&self) -> bool {
        self.catalog.as_ref().is_err_and(|failure| failure.has_run_away)
    }

    /// Puts `new` in place of each root among the values. Tells whether there was any.
    pub(crate) fn relocate(&mut self, roots: &Roots, new: &str) -> bool {
        let mut found = self.catalog.as_mut().is_ok_and(|catalog| roots.replace_in(&mut catalog.resources, new));
        found |= roots.replace_in(&mut self.provenance.storage.exports, new);
        for secret in &mut self.provenance.secrets {
            found |= roots.replace_in_text(secret, new);
        }
        if found {
            roots.replace_in_keys(&mut self.provenance.served, new);
            roots.replace_in_keys(&mut self.provenance.served_entries, new);
        }
        found
    }
}

impl Message {
    pub(crate) fn all(log: &[(Level, String)], roots: &Roots) -> Vec<Message> {
        log.iter().map(|(level, text)| Message { level: level.name().to_owned(), text: roots.strip(text) }).collect()
    }
}

impl Failure {
    pub(crate) fn new(error: &Error, world: &dyn World, roots: &Roots) -> Self {
        let place = |location: &Option<Location>| {
            location.as_ref().map(|at| Place { file: roots.strip(&at.file), line: at.line, column: at.column })
        };
        let frame =
            |frame: &bunraku_value::Frame| Frame { what: roots.strip(&frame.what), place: place(&frame.location) };
        Failure {
            is_unsupported: error.kind == ErrorKind::Unsupported,
            has_run_away: error.has_run_away,
            lacks_facts: false,
            message: roots.strip(&error.message),
            place: place(&error.location),
            source_line: error.location.as_ref().and_then(|location| source_line(location, world)),
            hint: error.hint.as_deref().map(|hint| roots.strip(hint)).or_else(|| hint_for_agents_fact(&error.message)),
            trace: error.trace.iter().map(frame).collect(),
        }
    }

    /// Whether it or the log has the value's longest word, which no escaping would change.
    pub(crate) fn may_quote(&self, value: &str, log: &[(Level, String)]) -> bool {
        let words = value.split(|letter: char| !letter.is_ascii_alphanumeric());
        let word = words.max_by_key(|word| word.len()).unwrap_or_default();
        let own = [&self.message].into_iter().chain(&self.hint).chain(&self.source_line);
        let others = self.trace.iter().map(|frame| &frame.what).chain(log.iter().map(|(_, text)| text));
        own.chain(others).any(|text| text.contains(word))
    }

    /// A program that confinement stops sees only an ordinary refusal, so this names the likely cause.
    pub(crate) fn suspect(&mut self, confinement: &Confinement) {
        let was_refused = self.hint.iter().chain([&self.message]).any(|text| text.contains("Permission denied"));
        if was_refused && confinement.policy().is_some() {
            let advice = "the code runs confined: it can write only to $TMPDIR and --writable paths, and has no \
                          network with --offline; --no-confine is for code that you trust";
            self.hint = Some(self.hint.take().map_or(advice.to_owned(), |hint| format!("{hint}; {advice}")));
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}
