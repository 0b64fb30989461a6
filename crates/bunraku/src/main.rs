//! The command line. Each command has a file of its own.

mod apply;
mod check;
mod compile;
mod config;
mod confine;
mod diagnostic;
mod diff;
mod facts;
mod host;
mod limits;
mod lookup;
mod manual;
mod memory;
mod merge;
mod options;
mod puppetdb;
mod resource;
mod terminal;
mod trust;
mod verify;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};
use config::Invocation;
use std::process::ExitCode;

/// Tells what a Puppet change will do to every node of a fleet.
#[derive(Parser)]
#[command(name = "bunraku", version, args_override_self = true)]
enum Command {
    /// Compile catalogs: one to standard output, or many into a folder
    Compile(compile::Arguments),
    /// Report what a change does to each node
    ///
    /// Exits with 0 if no machine changes, 2 if some machine does, and 1 if a node fails or could not be compared.
    Diff(Box<diff::Arguments>),
    /// Join the reports of shards into one
    Merge(merge::Arguments),
    /// Find what compiles, but fails or never settles on the host
    ///
    /// Exits with 0 if nothing is found, 2 if something is, and 1 if a node could not be checked.
    Check(check::Arguments),
    /// Look up a Hiera key as a node would
    Lookup(lookup::Arguments),
    /// Compare bunraku's catalogs with those of the installed Puppet
    ///
    /// Exits with 0 if all are equal, 2 if some differ, and 1 if Puppet could not be asked.
    Verify(verify::Arguments),
    /// Save the nodes' facts from PuppetDB, for use without it
    Facts(facts::Arguments),
    /// Make this host match a manifest
    Apply(apply::Arguments),
    /// Print the state of this host's resources as a manifest, or set one
    Resource(resource::Arguments),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the manual page, or write one for each command
    Man(manual::Man),
}

fn main() -> ExitCode {
    let worker = std::thread::Builder::new().stack_size(bunraku_fleet::STACK_SIZE).spawn(run);
    match worker.map_err(Into::into).and_then(|worker| worker.join().unwrap_or(Ok(ExitCode::FAILURE))) {
        Ok(code) => code,
        Err(error) => {
            terminal::tell(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<ExitCode> {
    let matches = match manual::with_examples(Command::command()).try_get_matches() {
        Ok(matches) => matches,
        // Clap's own code for bad usage is 2, which here means that something changes.
        Err(error) => {
            error.print().or_else(terminal::forgive_closed_pipe)?;
            return Ok(if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS });
        }
    };
    let invocation = Invocation::new(Command::command(), &matches);
    match Command::from_arg_matches(&matches)? {
        Command::Compile(arguments) => compile::run(arguments, &invocation),
        Command::Diff(arguments) => diff::run(*arguments, &invocation),
        Command::Merge(arguments) => merge::run(arguments),
        Command::Facts(arguments) => facts::run(arguments, &invocation),
        Command::Check(arguments) => check::run(arguments, &invocation),
        Command::Lookup(arguments) => lookup::run(arguments, &invocation),
        Command::Verify(arguments) => verify::run(arguments, &invocation),
        Command::Apply(arguments) => apply::run(arguments),
        Command::Resource(arguments) => resource::run(arguments),
        Command::Completions(arguments) => arguments.run(Command::command()),
        Command::Man(arguments) => arguments.run(manual::with_examples(Command::command())),
    }
}
