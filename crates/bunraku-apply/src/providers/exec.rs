//! `exec`: a command, and the guards that hold it back.

use super::{Provider, Query};
use crate::secrets::REDACTED;
use crate::step::{Change, Step};
use crate::system::accounts::Database;
use crate::system::process::{self, Identity, Program, Ran};
use crate::values::{self, Parameters};
use anyhow::{Context, Result, bail, ensure};
use bunraku_catalog::{Data, Resource};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub(super) static PROVIDER: Provider = Provider {
    name: "exec",
    locators: "",
    attributes: "command returns path user group cwd logoutput refresh environment umask timeout tries try_sleep
                 refreshonly creates unless onlyif",
    variants: &["posix", "shell"],
    validate,
    apply,
    refresh: Some(refresh),
    read,
};

const DEFAULT_TIMEOUT: f64 = 300.0;
/// The status with which a shell says that a program does not exist.
const NOT_FOUND: i32 = 127;
const SHELL_SYNTAX: &str = "*?{}[]<>()~&|\\$;'`\"\n#";

fn validate(resource: &Resource, _: &str, complaints: &mut Vec<String>) {
    if resource.words("returns").iter().any(|code| code.parse::<i32>().is_err()) {
        complaints.push("`returns` must be a whole number, or an array of those".into());
    }
    if matches!(resource.get("command"), Some(Data::Bytes(_))) {
        complaints.push("cannot apply a `command` that is not UTF-8".into());
    }
}

fn apply(step: &mut Step) -> Result<()> {
    if step.resource.switch("refreshonly", false) || !guards_allow(step)? {
        return Ok(());
    }
    let change = Change::new("returns", "notrun", values::list(expected_codes(step.resource)));
    step.change(change.saying("executed successfully"), execute)
}

fn refresh(step: &mut Step) -> Result<()> {
    match step.resource.get("refresh") {
        _ if !guards_allow(step)? => Ok(()),
        // As in Puppet, its status does not count.
        Some(command) => run(step, "refresh", command).map(drop),
        None => execute(step),
    }
}

/// Without a `path`, only the shell provider accepts a program by its bare name.
fn read(query: &Query) -> Result<Vec<Resource>> {
    let mut found = super::read_action(query)?;
    for exec in found.iter_mut().filter(|exec| exec.parameters.len() == 1 && !exec.title.starts_with('/')) {
        exec.parameters.insert("provider", "shell");
    }
    Ok(found)
}

fn guards_allow(step: &Step) -> Result<bool> {
    if step.resource.words("creates").iter().any(|path| Path::new(path).exists()) {
        return Ok(false);
    }
    for (attribute, must_succeed) in [("unless", false), ("onlyif", true)] {
        let Some(guards) = step.resource.get(attribute) else { continue };
        for guard in guards.as_array().unwrap_or(std::slice::from_ref(guards)) {
            if (run(step, attribute, guard)?.code == 0) != must_succeed {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn expected_codes(resource: &Resource) -> Vec<String> {
    Some(resource.words("returns")).filter(|codes| !codes.is_empty()).unwrap_or_else(|| vec!["0".into()])
}

fn number(resource: &Resource, attribute: &str) -> Option<f64> {
    resource.word(attribute)?.trim().replace('_', "").parse().ok()
}

fn execute(step: &mut Step) -> Result<()> {
    let resource = step.resource;
    let command = resource.get("command").cloned().unwrap_or_else(|| step.name().into());
    let expected = expected_codes(resource);
    let is_expected = |ran: &Ran| expected.iter().any(|code| code.parse() == Ok(ran.code));
    let mut ran = run(step, "command", &command)?;
    for _ in 1..number(resource, "tries").unwrap_or(1.0) as u64 {
        if is_expected(&ran) {
            break;
        }
        std::thread::sleep(Duration::try_from_secs_f64(number(resource, "try_sleep").unwrap_or_default())?);
        ran = run(step, "command", &command)?;
    }

    let is_secret = resource.is_sensitive("command");
    if resource.is("logoutput", "true") || !(is_expected(&ran) || resource.is("logoutput", "false")) {
        step.log
            .scrubbed(shown_output(resource, "command", &ran))
            .lines()
            .for_each(|line| step.say_of("returns", line));
    }
    let shown =
        if is_secret { "[command redacted]".into() } else { format!("'{}'", values::words(&command).join(" ")) };
    ensure!(is_expected(&ran), "{shown} returned {} instead of one of [{}]", ran.code, expected.join(","));
    Ok(())
}

fn shown_output<'r>(resource: &Resource, attribute: &str, ran: &'r Ran) -> &'r str {
    let is_secret = resource.is_sensitive(attribute) || resource.is_sensitive("environment");
    if is_secret { "[output redacted]" } else { ran.output.trim_end_matches('\n') }
}

/// As in Puppet, a file that the kernel cannot execute is taken for a shell script without its `#!` line, and a missing
/// program is a failure even in a guard.
fn run(step: &Step, attribute: &str, command: &Data) -> Result<Ran> {
    let program = prepare(step, attribute, command, Program::new)?;
    let ran = match program.run() {
        Err(error) if error.downcast_ref().and_then(io::Error::raw_os_error) == Some(libc::ENOEXEC) => {
            prepare(step, attribute, command, |script| Program::new("/bin/sh").with([script]))?.run()
        }
        outcome => outcome,
    }?;
    ensure!(
        ran.code != NOT_FOUND,
        "`{attribute}` returned {NOT_FOUND}: {}",
        shown_output(step.resource, attribute, &ran)
    );
    Ok(ran)
}

/// How to start an executable file.
type Launcher = fn(PathBuf) -> Program;

fn prepare(step: &Step, attribute: &str, command: &Data, launch: Launcher) -> Result<Program> {
    let resource = step.resource;
    let settings = resource.words("environment");
    let path = resource.get("path").map(|_| resource.words("path").join(":"));
    let assignments = settings.iter().filter_map(|setting| setting.split_once('='));
    let environment: Vec<_> = path.as_deref().map(|path| ("PATH", path)).into_iter().chain(assignments).collect();
    let search_path = environment.iter().rfind(|(name, _)| *name == "PATH").map_or("", |(_, path)| path);

    let mut program = match command.as_str() {
        Some(script) if resource.is("provider", "shell") => Program::shell(script),
        _ => program(command, search_path, resource.is_sensitive(attribute), launch)?,
    };
    program.command.env_remove("HOME").env_remove("USER").env_remove("LOGNAME").envs(environment);
    if let Some(folder) = resource.text("cwd") {
        ensure!(Path::new(folder).is_dir(), "Working directory {folder} does not exist!");
        program.command.current_dir(folder);
    }
    if ["user", "group", "umask"].iter().any(|name| resource.get(name).is_some()) {
        program.assume(identity(step)?);
    }
    let seconds = number(resource, "timeout").unwrap_or(DEFAULT_TIMEOUT);
    program.timeout = Duration::try_from_secs_f64(seconds).ok().filter(|timeout| !timeout.is_zero());
    Ok(program)
}

/// The `posix` provider: the program must exist, and a shell is used only for a line that needs one.
fn program(command: &Data, search_path: &str, is_secret: bool, launch: Launcher) -> Result<Program> {
    let words: Vec<String> = match command.as_str() {
        Some(line) => line.split_ascii_whitespace().map(Into::into).collect(),
        None => values::words(command),
    };
    let quoted = command.as_str().and_then(|line| {
        ['"', '\''].into_iter().find_map(|quote| Some(line.strip_prefix(quote)?.split_once(quote)?.0))
    });
    let name = quoted.or(words.first().map(String::as_str)).unwrap_or_default();
    let shown = if is_secret { REDACTED } else { name };
    let found = match Path::new(name) {
        path if path.is_relative() => process::find(name, search_path.as_ref()),
        path if path.exists() && !process::is_executable(path) => bail!("'{shown}' is not executable"),
        path => path.exists().then(|| path.into()),
    };
    let found = found.with_context(|| format!("Could not find command '{shown}'"))?;
    Ok(match command.as_str() {
        Some(line) if line.contains(|letter| SHELL_SYNTAX.contains(letter)) => Program::shell(line),
        _ => {
            let mut program = launch(found).with(words.iter().skip(1));
            program.command.arg0(name);
            program
        }
    })
}

fn identity(step: &Step) -> Result<Identity> {
    let umask = step.resource.text("umask").and_then(|umask| u32::from_str_radix(umask, 8).ok());
    let mut identity = Identity { umask, ..Identity::default() };
    if let Some(name) = step.resource.word("group") {
        let group = step.accounts.id(Database::Groups, &name)?;
        identity.group = Some(group.with_context(|| format!("Invalid group: {name}"))?);
    }
    if let Some(name) = step.resource.word("user") {
        let user = step.accounts.find(Database::Users, &name)?.with_context(|| format!("Invalid user: {name}"))?;
        let own = rustix::process::geteuid();
        if user.id() != Some(own.as_raw()) {
            ensure!(own.is_root(), "Only root can execute commands as other users");
            let groups = Program::tool("id").with(["-G", "--", user.name()]).output()?;
            identity.groups = groups.split_whitespace().filter_map(|id| id.parse().ok()).collect();
            identity.user = Some(user.field(2).parse()?);
            identity.group = Some(identity.group.unwrap_or(user.field(3).parse()?));
        }
    }
    Ok(identity)
}
