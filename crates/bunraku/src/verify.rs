//! `bunraku verify`.

use crate::config::Invocation;
use crate::options::{Selection, Shared};
use crate::{diagnostic, terminal};
use anyhow::Result;
use bunraku_fleet::{Engine, Member, Outcome, Side};
use bunraku_puppet::Secrets;
use bunraku_value::PuppetVersion;
use serde::Serialize;
use std::process::ExitCode;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    /// The nodes to verify, in place of --nodes
    #[arg(value_name = "NODE")]
    names: Vec<String>,

    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    shared: Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    // A `format` at the top of bunraku.toml applies here too.
    #[value(alias = "markdown")]
    Text,
    Json,
}

#[derive(Serialize)]
struct Report {
    puppet_version: String,
    /// Puppet's wall time over ours, without the start of its workers.
    speed_ratio: f64,
    nodes: Vec<Comparison>,
}

#[derive(Serialize)]
struct Comparison {
    node: String,
    equal: bool,
    difference: Option<String>,
    puppet: Attempt,
    bunraku: Attempt,
}

#[derive(Serialize)]
struct Attempt {
    result: Status,
    wall_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu_seconds: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Catalog,
    Error,
    /// Nothing is known of the node.
    Unsupported,
}

pub fn run(arguments: Arguments, invocation: &Invocation) -> Result<ExitCode> {
    let Arguments { names, format, selection, mut shared } = invocation.configured_in(&arguments.shared.repo)?;
    let selection = selection.unless_named(names);
    let puppet_version =
        bunraku_puppet::installed_version(shared.compile_options().ruby.as_deref(), &shared.confine.confinement())?;
    let installed: PuppetVersion = puppet_version.parse()?;
    let chosen = shared.puppet_version.get_or_insert_with(|| installed.clone());
    if chosen.major() != installed.major() {
        terminal::warn(&format!("Puppet {installed} is installed, and can only take on the strictness of {chosen}"));
    }
    // A cached catalog would make the speed ratio meaningless.
    (shared.engine, shared.no_cache) = (Engine::Native, true);

    let nodes = shared.with_repo(&selection, |side, members| {
        Ok(terminal::map_with_progress(&members, shared.jobs(), |member| compare(side, member)))
    })?;
    let [puppet_seconds, our_seconds] = seconds(&nodes);
    let report = Report { puppet_version, speed_ratio: puppet_seconds / our_seconds, nodes };
    let text = match format {
        Format::Text => terminal::harmless(&report.text()),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
    };
    terminal::print(text.as_bytes())?;
    Ok(report.exit_code())
}

fn compare(side: &Side, member: &Member) -> Comparison {
    let node = member.load();
    let started = Instant::now();
    let ours = side.outcome(&node);
    let our_time = started.elapsed();
    let (puppets, time) = side.outcome_in_puppet(&node);
    let difference = difference(&puppets, &ours);
    Comparison {
        node: member.name.to_string(),
        equal: difference.is_none(),
        difference,
        puppet: Attempt {
            result: Status::of(&puppets),
            wall_seconds: time.wall.as_secs_f64(),
            cpu_seconds: Some(time.cpu.as_secs_f64()),
        },
        bunraku: Attempt { result: Status::of(&ours), wall_seconds: our_time.as_secs_f64(), cpu_seconds: None },
    }
}

fn difference(puppets: &Outcome, ours: &Outcome) -> Option<String> {
    let secrets = [puppets, ours].into_iter().flat_map(|outcome| &outcome.provenance.secrets);
    let secrets = Secrets::new(secrets.map(|secret| secret.as_str()));
    let our_error = ours.catalog.as_ref().err().map(diagnostic::render).unwrap_or_default();
    let puppets = match &puppets.catalog {
        Err(failure) if failure.is_unsupported => return Some(secrets.mask(&failure.message)),
        _ if ours.is_unsupported() => return Some(secrets.mask(&our_error)),
        catalog => catalog.as_ref().map_err(|failure| failure.message.as_str()),
    };
    bunraku_puppet::difference(puppets, ours.catalog.as_ref().map_err(|_| our_error.as_str()), &secrets)
}

/// The wall time of Puppet's compiles and of ours.
fn seconds(nodes: &[Comparison]) -> [f64; 2] {
    let total = |attempt: fn(&Comparison) -> &Attempt| nodes.iter().map(|node| attempt(node).wall_seconds).sum();
    [total(|node| &node.puppet), total(|node| &node.bunraku)]
}

impl Status {
    fn of(outcome: &Outcome) -> Self {
        match &outcome.catalog {
            Ok(_) => Status::Catalog,
            Err(failure) if failure.is_unsupported => Status::Unsupported,
            Err(_) => Status::Error,
        }
    }
}

impl Comparison {
    fn text(&self) -> String {
        let verdict = match (self.equal, self.puppet.result) {
            (_, Status::Unsupported) => "not compared",
            (false, _) => "differs",
            (true, Status::Error) => "equal: both fail",
            (true, Status::Catalog) => "equal",
        };
        let details = self.difference.iter().flat_map(|difference| difference.lines());
        details.fold(format!("{}: {verdict}\n", self.node), |text, line| text + "  " + line + "\n")
    }
}

impl Report {
    fn text(&self) -> String {
        let (equal, others): (Vec<_>, Vec<_>) = self.nodes.iter().partition(|node| node.equal);
        let [puppet_seconds, our_seconds] = seconds(&self.nodes);
        format!(
            "{}\n{} of {} equal to Puppet {}\nPuppet took {puppet_seconds:.2} s and bunraku {our_seconds:.2} s: \
             {:.1} times as fast\n",
            equal.iter().chain(&others).map(|node| node.text()).collect::<String>(),
            equal.len(),
            terminal::count(self.nodes.len(), "node"),
            self.puppet_version,
            self.speed_ratio,
        )
    }

    fn exit_code(&self) -> ExitCode {
        if self.nodes.iter().any(|node| node.puppet.result == Status::Unsupported) {
            ExitCode::FAILURE
        } else if self.nodes.iter().all(|node| node.equal) {
            ExitCode::SUCCESS
        } else {
            ExitCode::from(2)
        }
    }
}
