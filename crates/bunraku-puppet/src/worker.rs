//! One Ruby process with Puppet loaded. Each message is a line of JSON; a catalog follows its message as a second line.

use crate::{Compiled, EngineError, Node, Reply, Setup};
use bunraku_catalog::{Catalog, Data, Layout, Map, Storage};
use bunraku_confine::{Confinement, Scratch};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

const SCRIPT: &str =
    concat!(include_str!("../ruby/database.rb"), include_str!("../ruby/eyaml.rb"), include_str!("../ruby/worker.rb"));
const BUNDLED_RUBY: &str = "/opt/puppetlabs/puppet/bin/ruby";
const OUTPUT_FILE: &str = "output.log";
const OUTPUT_LINES_SHOWN: usize = 5;

#[derive(Deserialize)]
struct Greeting {
    /// Why Puppet did not load.
    missing: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Question {
        query: String,
    },
    /// A value of hiera-eyaml for which there is no key.
    Undecryptable {
        cipher: String,
    },
    Answer(Answer),
}

#[derive(Deserialize)]
struct Answer {
    error: Option<String>,
    log: Vec<(String, String)>,
    secrets: Vec<String>,
    wall_nanoseconds: u64,
    cpu_nanoseconds: u64,
    #[serde(default)]
    misses_storage: bool,
    /// With `storeconfigs`, a catalog of the exports that the agent does not get.
    exports: Option<String>,
    #[serde(default)]
    aliasing: BTreeMap<String, String>,
}

pub struct Worker {
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    scratch: Scratch,
}

fn garbled(error: impl ToString) -> EngineError {
    EngineError::Garbled(error.to_string())
}

fn ruby_program(chosen: Option<&Path>) -> &Path {
    chosen.or(Some(Path::new(BUNDLED_RUBY)).filter(|path| path.exists())).unwrap_or(Path::new("ruby"))
}

fn cannot_run(ruby: &Path, error: io::Error) -> EngineError {
    EngineError::NotInstalled(format!("cannot run {}: {error}", ruby.display()))
}

/// The version of the Puppet that `ruby` finds, such as `8.10.0`. It does not load Puppet, and so is quick.
pub fn installed_version(ruby: Option<&Path>, confinement: &Confinement) -> Result<String, EngineError> {
    let ruby = ruby_program(ruby);
    let mut command = Command::new(ruby);
    command.args(["-rpuppet/version", "-e", "print Puppet.version"]);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let output = confinement.spawn(&mut command, &[]).and_then(Child::wait_with_output);
    let output = output.map_err(|error| cannot_run(ruby, error))?;
    if !output.status.success() {
        return Err(EngineError::NotInstalled(format!("{} cannot load the puppet library", ruby.display())));
    }
    String::from_utf8(output.stdout).map_err(garbled)
}

impl Worker {
    pub fn start(setup: &Setup) -> Result<Self, EngineError> {
        let scratch = Scratch::new_in(&std::env::temp_dir(), "bunraku-puppet-")?;
        let script = scratch.path().join("worker.rb");
        fs::write(&script, SCRIPT)?;
        let ruby = ruby_program(setup.ruby.as_deref());
        let mut command = Command::new(ruby);
        command
            .arg("--encoding=UTF-8")
            .args([&script, scratch.path()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(scratch.path().join(OUTPUT_FILE))?);
        let process = setup.confinement.spawn(&mut command, &[scratch.path().to_owned()]);
        let mut process = process.map_err(|error| cannot_run(ruby, error))?;
        let requests = process.stdin.take().expect("stdin is piped");
        let answers = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let mut worker = Self { process, requests, answers, scratch };
        match worker.ask(serde_json::to_vec(setup).map_err(io::Error::from)?)? {
            Greeting { missing: None } => Ok(worker),
            Greeting { missing: Some(reason) } => Err(EngineError::NotInstalled(reason)),
        }
    }

    pub fn compile(
        &mut self,
        node: &Node<'_>,
        server_facts: &Map,
        database: &dyn Fn(&str) -> Reply,
    ) -> Result<Compiled, EngineError> {
        let request = Map::from_iter([
            ("name", node.name.into()),
            ("facts", node.facts.clone().into()),
            ("trusted_extensions", node.trusted_extensions.clone().into()),
            ("classes", node.classes.into()),
            ("parameters", node.parameters.into()),
            ("server_facts", server_facts.clone().into()),
        ]);
        let answer = self.converse(Data::Map(request).to_json(Layout::Compact), database)?;
        let exports = answer.exports.map(|exports| Catalog::read(exports.as_bytes())).transpose().map_err(garbled)?;
        let aliasing = answer.aliasing.into_iter().map(|(name, attribute)| (name.into(), attribute.into())).collect();
        Ok(Compiled {
            catalog: match answer.error {
                Some(message) => Err(message),
                None => Ok(Catalog::read(&self.read_line()?).map_err(garbled)?),
            },
            log: answer.log,
            secrets: answer.secrets,
            storage: Storage {
                exports: exports.unwrap_or_default().resources,
                aliasing,
                is_missed: answer.misses_storage,
            },
            wall_time: Duration::from_nanos(answer.wall_nanoseconds),
            cpu_time: Duration::from_nanos(answer.cpu_nanoseconds),
        })
    }

    /// Replies to the worker's questions until it answers the request.
    fn converse(&mut self, mut line: Vec<u8>, database: &dyn Fn(&str) -> Reply) -> Result<Answer, EngineError> {
        loop {
            line = match self.ask(line)? {
                Message::Answer(answer) => return Ok(answer),
                Message::Undecryptable { cipher } => {
                    Data::from(bunraku_hiera::eyaml_placeholder(&cipher)).to_json(Layout::Compact)
                }
                Message::Question { query } => match database(&query) {
                    Reply::Rows(rows) => [br#"{"rows":"#, rows.as_slice(), b"}"].concat(),
                    Reply::Rejected(reason) => serde_json::json!({ "refusal": reason }).to_string().into_bytes(),
                    Reply::Unanswered(reason) => return Err(EngineError::Unanswered(reason)),
                },
            };
        }
    }

    fn ask<T: DeserializeOwned>(&mut self, mut request: Vec<u8>) -> Result<T, EngineError> {
        request.push(b'\n');
        self.requests.write_all(&request).map_err(|_| self.death())?;
        serde_json::from_slice(&self.read_line()?).map_err(garbled)
    }

    fn read_line(&mut self) -> Result<Vec<u8>, EngineError> {
        let mut line = Vec::new();
        self.answers.read_until(b'\n', &mut line)?;
        if line.ends_with(b"\n") { Ok(line) } else { Err(self.death()) }
    }

    /// How the process ended, and the last that it printed, but for Ruby's backtrace.
    fn death(&mut self) -> EngineError {
        let report = self.process.wait().and_then(|status| {
            let output = fs::read(self.scratch.path().join(OUTPUT_FILE))?;
            let output = String::from_utf8_lossy(&output);
            let lines = output.lines().filter(|line| !line.starts_with("\tfrom "));
            let skipped = lines.clone().count().saturating_sub(OUTPUT_LINES_SHOWN);
            Ok(lines.skip(skipped).fold(status.to_string(), |report, line| report + "\n" + line))
        });
        report.map_or_else(EngineError::Io, EngineError::Died)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Either fails only if the process is already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
