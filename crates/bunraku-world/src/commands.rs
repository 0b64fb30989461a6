//! Runs programs, each command line once per run.

use crate::tree::copy_of;
use crate::{Command, Digest, Kind, Memory, Output, Question, Tree};
use bunraku_confine::{Bounds, Confinement, Job};
use ecow::EcoString;
use rustc_hash::FxHashMap;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

const ROOT_MARK: &str = "\0";
const BOUNDS: Bounds = Bounds { time: Duration::from_secs(30), output: 256 << 20 };

type Answer = io::Result<Arc<Output>>;
/// A command line, and whether its output is used.
type Use = (Vec<EcoString>, bool);

/// What the trees of one run share. A command line that names a tree's root differs from tree to tree, so each runs
/// its own: nobody can tell which of the tree's files it reads.
pub struct Commands {
    started: SystemTime,
    answers: Mutex<FxHashMap<Use, Arc<OnceLock<Answer>>>>,
    memory: Option<Arc<dyn Memory>>,
    confinement: Confinement,
}

impl Commands {
    pub fn new(memory: Option<Arc<dyn Memory>>) -> Self {
        Commands { started: SystemTime::now(), answers: Mutex::default(), memory, confinement: Confinement::default() }
    }

    pub fn within(self, confinement: Confinement) -> Self {
        Commands { confinement, ..self }
    }

    /// Whether the command gives on `tree` what it gave when it was recorded. This may run it.
    pub fn holds(&self, tree: &Tree, command: &Command) -> bool {
        let line = command.line.iter().map(|word| word.replace(ROOT_MARK, tree.root())).collect();
        self.run(tree, line, command.output_used).1.answer == command.answer
    }

    pub(crate) fn started(&self) -> SystemTime {
        self.started
    }

    pub(crate) fn memory(&self) -> Option<&dyn Memory> {
        self.memory.as_deref()
    }

    pub(crate) fn run(&self, tree: &Tree, line: Vec<EcoString>, output_used: bool) -> (Answer, Command) {
        let marked = |word: &EcoString| tree.roots().fold(word.clone(), |word, root| word.replace(root, ROOT_MARK));
        let portable: Vec<_> = line.iter().map(marked).collect();
        let memory = self.memory().filter(|_| !output_used && portable == line);
        let answer = match memory.map(|memory| (memory, success_key(tree, &line))) {
            None => self.once(line, output_used),
            Some((memory, key)) if memory.recall(key).is_some() => Ok(Arc::new(Output { status: 0, text: Vec::new() })),
            Some((memory, key)) => self.once(line, output_used).inspect(|output| {
                if output.status == 0 {
                    memory.remember(key, Vec::new());
                }
            }),
        };
        let digest = match &answer {
            Ok(output) if output.status == 0 && !output_used => Digest::of(b""),
            Ok(output) => Digest::of_parts([&output.status.to_le_bytes()[..], &output.text]),
            Err(error) => Digest::of_parts([error.to_string()]),
        };
        (answer, Command { line: portable, output_used, answer: digest })
    }

    fn once(&self, line: Vec<EcoString>, output_used: bool) -> Answer {
        let key = (line.clone(), output_used);
        let slot = self.answers.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        copy_of(slot.get_or_init(|| execute(&line, output_used, &self.confinement)))
    }
}

/// Covers the command line, and the content of the program and of every file that an argument names.
fn success_key(tree: &Tree, line: &[EcoString]) -> Digest {
    let is_file = |word: &&EcoString| word.starts_with('/') && tree.kind(&tree.entry(word)) == Some(Kind::File);
    let contents = line.iter().filter(is_file).filter_map(|path| tree.observe(path, Question::Content).answer);
    Digest::of_parts([Digest::of_parts(line.iter().map(|word| word.as_bytes())), Digest::of_parts(contents)])
}

/// Runs a program in its own folder and in the C locale.
fn execute(line: &[EcoString], output_used: bool, confinement: &Confinement) -> Answer {
    let (status, text) = confinement.run(&Job {
        words: &line.iter().map(EcoString::as_str).collect::<Vec<_>>(),
        folder: line.first().and_then(|program| Path::new(program.as_str()).parent()).unwrap_or(Path::new("/")),
        variables: &[("LANG", "C"), ("LC_ALL", "C")],
        is_output_used: output_used,
        bounds: BOUNDS,
    })?;
    let status = status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default());
    Ok(Arc::new(Output { status, text }))
}
