//! One node's view of a tree.

use crate::tree::Entry;
use crate::{Call, Digest, File, Kind, Link, Output, Question, Record, Reply, Tree, World};
use ecow::EcoString;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

const USUAL_READ_COUNT: usize = 3000;

/// Answers from its own table what it was asked before, so that threads meet only on a path's first question.
pub struct Recorder<'a> {
    tree: &'a Tree,
    paths: RefCell<FxHashMap<EcoString, Asked>>,
    data_keys: RefCell<FxHashSet<EcoString>>,
    calls: RefCell<FxHashMap<Digest, Arc<Call>>>,
    rest: RefCell<Record>,
}

struct Asked {
    entry: Arc<Entry>,
    questions: [bool; Question::ALL.len()],
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(tree: &'a Tree) -> Self {
        let (paths, data_keys, calls, rest) = Default::default();
        Recorder { tree, paths, data_keys, calls, rest }
    }

    /// With room for what a whole compile asks.
    pub fn roomy(mut self) -> Self {
        self.paths.get_mut().reserve(USUAL_READ_COUNT);
        self.data_keys.get_mut().reserve(USUAL_READ_COUNT / 2);
        self.calls.get_mut().reserve(USUAL_READ_COUNT / 2);
        self
    }

    pub fn finish(self) -> Record {
        let mut record = self.rest.into_inner();
        let paths = self.paths.into_inner();
        record.reads.reserve(2 * paths.len());
        for Asked { entry, questions } in paths.into_values() {
            let asked = Question::ALL.into_iter().filter(|&question| questions[question as usize]);
            record.reads.extend(asked.map(|question| self.tree.read(&entry, question)));
        }
        record.data_keys.extend(self.data_keys.into_inner());
        record.calls.extend(self.calls.into_inner().into_values());
        record
    }

    fn ask<T>(&self, path: &str, question: Question, answer: impl FnOnce(&Tree, &Entry) -> T) -> T {
        let path = self.tree.portable(path);
        let mut paths = self.paths.borrow_mut();
        let asked = match paths.get_mut(path) {
            Some(asked) => asked,
            None => {
                let entry = self.tree.entry(path);
                paths.entry(entry.path.clone()).or_insert(Asked { entry, questions: Default::default() })
            }
        };
        asked.questions[question as usize] = true;
        answer(self.tree, &asked.entry)
    }
}

impl World for Recorder<'_> {
    fn file(&self, path: &str) -> io::Result<Option<Arc<File>>> {
        self.ask(path, Question::Content, Tree::file)
    }

    fn kind(&self, path: &str) -> Option<Kind> {
        self.ask(path, Question::Kind, Tree::kind)
    }

    fn list(&self, path: &str) -> Arc<[(EcoString, Kind)]> {
        self.ask(path, Question::Listing, |tree, entry| tree.listing(entry).0.clone())
    }

    fn children_with(&self, folder: &str, relative: &str) -> Arc<[EcoString]> {
        self.ask(&[folder, "/\0/", relative].concat(), Question::Holders, |tree, entry| tree.holders(entry).clone())
    }

    fn data_file(&self, path: &str) -> io::Result<Option<Arc<File>>> {
        self.ask(path, Question::Data, Tree::file)
    }

    fn data_key(&self, key: &str) {
        let mut keys = self.data_keys.borrow_mut();
        if !keys.contains(key) {
            keys.insert(key.into());
        }
    }

    fn run(&self, program: &str, arguments: &[EcoString], output_used: bool) -> io::Result<Arc<Output>> {
        let line: Vec<_> = std::iter::once(program.into()).chain(arguments.iter().cloned()).collect();
        let (output, command) = self.tree.commands().run(self.tree, line, output_used);
        let commands = &mut self.rest.borrow_mut().commands;
        if !commands.contains(&command) {
            commands.push(command);
        }
        output
    }

    fn query(&self, query: &str) -> Option<Reply> {
        self.ask(query, Question::Query, |tree, _| Some(tree.database()?.ask(query)))
    }

    fn now(&self) -> SystemTime {
        self.rest.borrow_mut().clock = true;
        self.tree.commands().started()
    }

    fn volatile(&self, cause: &str) {
        self.rest.borrow_mut().volatile.get_or_insert_with(|| cause.to_owned());
    }

    fn digest(&self, path: &str) -> io::Result<Option<Digest>> {
        self.ask(path, Question::Content, Tree::digest)
    }

    fn links(&self, folder: &str) -> Arc<[Link]> {
        self.ask(folder, Question::Links, |tree, entry| tree.links(entry).clone())
    }

    fn mode(&self, path: &str) -> Option<u32> {
        self.ask(path, Question::Mode, Tree::mode)
    }

    fn tree(&self) -> &Tree {
        self.tree
    }

    fn depend(&self, path: &str, question: Question) {
        self.ask(path, question, |_, _| ());
    }

    fn call(&self, call: &Arc<Call>) {
        self.calls.borrow_mut().entry(call.id()).or_insert_with(|| call.clone());
    }
}
