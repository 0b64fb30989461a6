//! An external node classifier, run as Puppet's `exec` terminus runs it.

use crate::code::Files;
use crate::outcome::Failure;
use crate::program::{self, Finished};
use anyhow::{Context, Result, bail, ensure};
use bunraku_confine::Confinement;
use bunraku_value::{EcoString, Map, Value};
use bunraku_world::Digest;
use bunraku_yaml::Mode;
use rustc_hash::FxHashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// What stands around a path in an argument, as in `--data=/one:/two`.
const PATH_DELIMITERS: [char; 7] = ['=', ':', ',', ';', '@', '"', '\''];

pub(crate) type Answer = Result<Classification, Box<Failure>>;

/// One side's classifier. It is asked once for each node in each run, since nobody can tell what it reads.
pub(crate) struct Classifier {
    /// The command as it was given, for messages.
    label: String,
    program: String,
    arguments: Vec<String>,
    folder: String,
    confinement: Confinement,
    answers: Mutex<FxHashMap<EcoString, Arc<Answer>>>,
}

pub(crate) struct Classification {
    /// Each class's name, to a hash of its parameters or to `undef`.
    pub(crate) classes: Map,
    pub(crate) parameters: Map,
    pub(crate) environment: Option<EcoString>,
    pub(crate) digest: Digest,
}

impl Classifier {
    /// `command` is a program and its arguments, split at spaces. Paths into the repository mean this side's files.
    pub(crate) fn new(command: &str, files: &Files, confinement: &Confinement) -> Result<Classifier> {
        let is_one_path = Path::new(&files.resolve(command)).is_file();
        let words: Vec<_> = if is_one_path { vec![command] } else { command.split_whitespace().collect() };
        let (name, arguments) = words.split_first().context("the node classifier's command is empty")?;
        let on_path = || program::find(name.as_ref()).filter(|_| !name.contains('/'));
        let own = Some(files.resolve(&on_side(name, files))).filter(|path| Path::new(path).is_file());
        let program = own.or_else(|| on_path()?.into_os_string().into_string().ok()).with_context(|| {
            format!("found no node classifier at `{name}`; a side that has none takes --from-enc none or --to-enc none")
        })?;
        let is_executable = Path::new(&program).metadata()?.permissions().mode() & 0o111 != 0;
        ensure!(is_executable, "the node classifier `{name}` is not executable; run `chmod +x` on it, and commit that");
        Ok(Classifier {
            label: command.to_owned(),
            program,
            arguments: arguments.iter().map(|word| on_side(word, files)).collect(),
            folder: files.resolve(""),
            confinement: confinement.clone(),
            answers: Mutex::default(),
        })
    }

    pub(crate) fn answer(&self, name: &EcoString) -> Arc<Answer> {
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(answer) = answers().get(name) {
            return answer.clone();
        }
        let answer = Arc::new(self.classify(name));
        answers().entry(name.clone()).or_insert(answer).clone()
    }

    fn start(&self, name: &str) -> Result<Finished> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(name).current_dir(&self.folder).envs([("LANG", "C"), ("LC_ALL", "C")]);
        program::run(crate::code::detach(&mut command), TIME_LIMIT, &self.confinement, &[])
    }

    fn classify(&self, name: &str) -> Answer {
        let label = &self.label;
        let Finished { status, output, complaint } = self.start(name).map_err(|error| {
            let cause = error.root_cause();
            let is_absent = cause
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::NotFound);
            let hint =
                is_absent.then(|| "its first line names no interpreter, or ends in a carriage return".to_owned());
            let message = format!("The node classifier `{label}` gave no answer for {name}: {cause}");
            Failure { is_unsupported: true, message, hint, ..Failure::default() }
        })?;
        let failure = |message| {
            let hint = (!complaint.is_empty()).then(|| format!("the node classifier said: {complaint}"));
            Box::new(Failure { message, hint, ..Failure::default() })
        };
        if !status.success() {
            let end = status.code().map_or(format!("ended with {status}"), |code| format!("returned {code}"));
            return Err(failure(format!("Failed to find {name} via exec: Execution of '{label} {name}' {end}")));
        }
        if output.trim_ascii().is_empty() {
            return Err(failure(format!("Could not find node '{name}'; cannot compile")));
        }
        let classification = Classification::parse(&output);
        classification.map_err(|error| failure(format!("Could not load external node results for {name}: {error:#}")))
    }
}

/// Turns each absolute path into the repository, wherever in the word it stands, into this side's.
fn on_side(word: &str, files: &Files) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (start, _) in word.match_indices('/') {
        let (before, text) = word.split_at(start);
        if start >= copied
            && starts_path(before, text)
            && let Some((length, path)) = leading_path(text, files)
        {
            result.extend([&word[copied..start], &path]);
            copied = start + length;
        }
    }
    result + &word[copied..]
}

fn starts_path(before: &str, text: &str) -> bool {
    let is_short_option = before.starts_with('-') && before[1..].chars().all(char::is_alphanumeric);
    let is_delimited = before.ends_with(PATH_DELIMITERS) && !text.starts_with("//");
    before.is_empty() || is_short_option || is_delimited || before.ends_with("file://")
}

/// If `text` starts with a path that leads into the repository, even through a link: its length, and this side's.
fn leading_path(text: &str, files: &Files) -> Option<(usize, String)> {
    let ends = text.match_indices(|letter| letter == '/' || PATH_DELIMITERS.contains(&letter)).map(|(end, _)| end);
    let (entry, rest) = ends.chain([text.len()]).find_map(|end| {
        let real = Path::new(&text[..end]).canonicalize().ok()?;
        real.starts_with(&files.home).then(|| (real, &text[end..]))
    })?;
    let below = rest.split(PATH_DELIMITERS).next()?.trim_end_matches('/');
    Some((text.len() - rest.len() + below.len(), files.resolve(&format!("{}{below}", entry.display()))))
}

impl Classification {
    fn parse(output: &[u8]) -> Result<Classification> {
        let document = bunraku_yaml::from_yaml(output, Mode::Data)?;
        let mut classification = Classification {
            classes: Map::default(),
            parameters: Map::default(),
            environment: None,
            digest: Digest::of(bunraku_yaml::to_yaml(&document).as_bytes()),
        };
        let fields = document.as_hash().context("expected a mapping with `classes`, `parameters` or `environment`")?;
        for (key, value) in fields.iter().filter(|(_, value)| value.is_truthy()) {
            match name_of(key)?.as_str() {
                "classes" => classification.classes = classes(value)?,
                "parameters" => classification.parameters = parameters(value)?,
                "environment" => classification.environment = Some(name_of(value)?),
                _ => {}
            }
        }
        Ok(classification)
    }
}

fn name_of(value: &Value) -> Result<EcoString> {
    match value {
        Value::Str(name) | Value::Symbol(name) => Ok(name.clone()),
        _ => bail!("expected a name in place of `{value}`"),
    }
}

fn classes(value: &Value) -> Result<Map> {
    let class = |name: &Value, given: &Value| match given {
        Value::Hash(_) => Ok((name_of(name)?.into(), given.clone())),
        _ if !given.is_truthy() || given.as_str() == Some("") || given.as_array() == Some(&[]) => {
            Ok((name_of(name)?.into(), Value::Undef))
        }
        _ => bail!("the parameters of the class {name} are not a mapping"),
    };
    match value {
        Value::Array(names) => names.iter().map(|name| class(name, &Value::Undef)).collect(),
        Value::Hash(entries) => entries.iter().map(|(name, given)| class(name, given)).collect(),
        _ => bail!("`classes` is neither a list nor a mapping"),
    }
}

fn parameters(value: &Value) -> Result<Map> {
    let plain = |value: &Value| if let Value::Symbol(name) = value { name.clone().into() } else { value.clone() };
    let entries = value.as_hash().context("`parameters` is not a mapping")?.iter();
    Ok(entries
        .filter(|(name, _)| name.as_str() != Some("trusted"))
        .map(|(name, value)| (plain(name), plain(value)))
        .collect())
}
