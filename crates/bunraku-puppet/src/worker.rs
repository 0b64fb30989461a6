//! One Ruby process with Puppet loaded. Each message is a line of JSON; a catalog follows its message as a second line.

use crate::{Compiled, EngineError, Node, Setup};
use bunraku_catalog::{Catalog, Data, Layout, Map};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;
use tempfile::TempDir;

const SCRIPT: &str = include_str!("../ruby/worker.rb");
const BUNDLED_RUBY: &str = "/opt/puppetlabs/puppet/bin/ruby";
const OUTPUT_FILE: &str = "output.log";
const OUTPUT_LINES_SHOWN: usize = 5;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Greeting {
    Version(String),
    Missing(String),
}

#[derive(Deserialize)]
struct Answer {
    error: Option<String>,
    log: Vec<(String, String)>,
    secrets: Vec<String>,
    wall_nanoseconds: u64,
    cpu_nanoseconds: u64,
}

pub struct Worker {
    pub version: String,
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    scratch: TempDir,
}

fn garbled(error: impl ToString) -> EngineError {
    EngineError::Garbled(error.to_string())
}

impl Worker {
    pub fn start(setup: &Setup) -> Result<Self, EngineError> {
        let scratch = TempDir::with_prefix("bunraku-puppet-")?;
        let script = scratch.path().join("worker.rb");
        fs::write(&script, SCRIPT)?;
        let bundled = Some(Path::new(BUNDLED_RUBY)).filter(|path| path.exists());
        let ruby = setup.ruby.as_deref().or(bundled).unwrap_or(Path::new("ruby"));
        let mut process = Command::new(ruby)
            .arg("--encoding=UTF-8")
            .args([&script, scratch.path()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(scratch.path().join(OUTPUT_FILE))?)
            .spawn()
            .map_err(|error| EngineError::NotInstalled(format!("cannot run {}: {error}", ruby.display())))?;
        let requests = process.stdin.take().expect("stdin is piped");
        let answers = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let mut worker = Self { version: String::new(), process, requests, answers, scratch };
        worker.version = match worker.ask(serde_json::to_vec(setup).map_err(io::Error::from)?)? {
            Greeting::Version(version) => version,
            Greeting::Missing(reason) => return Err(EngineError::NotInstalled(reason)),
        };
        Ok(worker)
    }

    pub fn compile(&mut self, node: &Node<'_>, server_facts: &Map) -> Result<Compiled, EngineError> {
        let request = Map::from_iter([
            ("name", node.name.into()),
            ("facts", node.facts.clone().into()),
            ("trusted_extensions", node.trusted_extensions.clone().into()),
            ("server_facts", server_facts.clone().into()),
        ]);
        let answer: Answer = self.ask(Data::Map(request).to_json(Layout::Compact))?;
        Ok(Compiled {
            catalog: match answer.error {
                Some(message) => Err(message),
                None => Ok(Catalog::read(&self.read_line()?).map_err(garbled)?),
            },
            log: answer.log,
            secrets: answer.secrets,
            wall_time: Duration::from_nanos(answer.wall_nanoseconds),
            cpu_time: Duration::from_nanos(answer.cpu_nanoseconds),
        })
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

    /// How the process ended, and the last that it printed.
    fn death(&mut self) -> EngineError {
        let report = self.process.wait().and_then(|status| {
            let output = fs::read(self.scratch.path().join(OUTPUT_FILE))?;
            let output = String::from_utf8_lossy(&output);
            let skipped = output.lines().count().saturating_sub(OUTPUT_LINES_SHOWN);
            Ok(output.lines().skip(skipped).fold(status.to_string(), |report, line| report + "\n" + line))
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
