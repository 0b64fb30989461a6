//! `bunraku.toml`. Its keys are the long options, so the command line's definition is its schema too.

use crate::{terminal, trust};
use anyhow::{Context, Result, anyhow, bail};
use bunraku_fleet::{Code, Review};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, value_parser};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use toml::{Table, Value};

pub const FILE_NAME: &str = "bunraku.toml";

/// Options whose values from the file are added to those of the command line. Any other is replaced.
const ADDITIVE: [&str; 9] =
    ["ignore", "silence", "file_editor", "mount", "fact", "from_fact", "to_fact", "trusted_extension", "server_fact"];

/// Options that say where the file is, or that loosen confinement, and so cannot stand in it.
const COMMAND_LINE_ONLY: [&str; 6] =
    ["repo", "from-puppetdb", "gerrit-change", "gerrit-remote", "no-confine", "writable"];

/// The command line as it was typed.
pub struct Invocation<'a> {
    definition: Command,
    matches: &'a ArgMatches,
}

/// An option, and the value that the file gives it.
pub type Setting<'a> = (&'a Arg, &'a Value);

/// The file's settings, or none.
pub fn read(code: &Code) -> Result<Table> {
    parse(code.file(FILE_NAME)?)
}

fn parse(content: Option<Vec<u8>>) -> Result<Table> {
    let parse = || anyhow::Ok(bunraku_fleet::decode(&content.unwrap_or_default())?.parse()?);
    parse().with_context(|| format!("cannot read {FILE_NAME}"))
}

fn common(one: Table, other: &Table) -> Table {
    let shared = |(key, value): (String, Value)| match (value, other.get(&key)?) {
        (Value::Table(inner), Value::Table(other)) => Some((key, common(inner, other).into())),
        (value, other) => (value == *other).then_some((key, value)),
    };
    one.into_iter().filter_map(shared).collect()
}

impl<'a> Invocation<'a> {
    pub fn new(definition: Command, matches: &'a ArgMatches) -> Self {
        Invocation { definition, matches }
    }

    /// The command's arguments, with what they leave open filled in from the file in `code`.
    pub fn configured<A: FromArgMatches>(&self, code: &Code) -> Result<A> {
        self.configured_by(&read(code)?, code)
    }

    /// The same for the old side of a change. One that mends a setting is reviewed with the settings that it keeps.
    pub fn configured_before<A: FromArgMatches>(&self, old: &Code, new: &Code) -> Result<A> {
        let table = read(old).context("on the old side")?;
        self.configured_by(&table, old).context("on the old side").or_else(|error| {
            if self.configured::<A>(new).is_err() {
                return Err(error);
            }
            terminal::warn(&format!("{error:#}\nOnly the settings that both sides have are used."));
            self.configured_by(&common(table, &read(new)?), old)
        })
    }

    fn configured_by<A: FromArgMatches>(&self, table: &Table, code: &Code) -> Result<A> {
        let configure = || self.apply(self.open_settings(table)?, &code.user_folder());
        configure().with_context(|| format!("cannot use {FILE_NAME}"))
    }

    /// The same for the checkout in `repo`, which may be a change under review.
    pub fn configured_in<A: FromArgMatches>(&self, repo: &Path) -> Result<A> {
        let code = Code::folder(repo)?;
        let table = read(&code)?;
        let configure = || {
            let (own, (command, _)) = (self.open_settings(&table)?, self.command()?);
            match Review::of(&code.user_folder(), FILE_NAME) {
                Review::Passed => self.apply(own, &code.user_folder()),
                Review::Pending { before } => {
                    // The branch may be there to mend the file.
                    let before = parse(before).unwrap_or_default();
                    let before = self.open_settings(&before).unwrap_or_default();
                    self.apply(trust::revert(command, own, before), &code.user_folder())
                }
                Review::Unknown(cause) => self.apply(trust::refuse(command, own, cause)?, &code.user_folder()),
            }
        };
        configure().with_context(|| format!("cannot use {FILE_NAME}"))
    }

    fn command(&self) -> Result<(&str, &ArgMatches)> {
        self.matches.subcommand().context("no command")
    }

    /// The settings that concern this command, and that its command line does not replace.
    fn open_settings<'s>(&'s self, table: &'s Table) -> Result<Vec<Setting<'s>>> {
        let (name, given) = self.command()?;
        let is_open = |id: &str| ADDITIVE.contains(&id) || given.value_source(id) != Some(ValueSource::CommandLine);
        Ok(self
            .settings_for(name, table)?
            .into_iter()
            .filter(|(option, _)| is_open(option.get_id().as_str()))
            .collect())
    }

    fn apply<A: FromArgMatches>(&self, settings: Vec<Setting>, folder: &Path) -> Result<A> {
        let (name, given) = self.command()?;
        let mut words: Vec<OsString> = Vec::new();
        for (option, value) in settings {
            words.extend(spell(option, value, folder)?);
        }
        let mut line: Vec<_> = std::env::args_os().collect();
        line.splice(2..2, words);
        let matches = self.definition.clone().try_get_matches_from(line).map_err(|error| {
            let text = error.to_string();
            anyhow!("{}", text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        Ok(A::from_arg_matches(matches.subcommand_matches(name).unwrap_or(given))?)
    }

    /// The settings that concern a command. Those of a table named after it win over those at the top.
    fn settings_for<'s>(&'s self, command: &str, settings: &'s Table) -> Result<Vec<Setting<'s>>> {
        let at_top = settings.iter().filter(|(_, value)| !value.is_table()).map(|(key, value)| (None, key, value));
        let tables = || settings.iter().filter_map(|(name, table)| Some((name.as_str(), table.as_table()?)));
        if let Some((name, _)) = tables().find(|(name, _)| self.definition.find_subcommand(name).is_none()) {
            bail!("[{name}] is not a command; a table holds the options of the command that it is named after");
        }
        let in_tables =
            tables().flat_map(|(name, table)| table.iter().map(move |(key, value)| (Some(name), key, value)));
        let mut options: Vec<Setting> = Vec::new();
        for (table, key, value) in at_top.chain(in_tables) {
            let owners = self.definition.get_subcommands();
            let owners = owners.filter(|owner| table.is_none_or(|table| table == owner.get_name()));
            let found: Vec<_> = owners.filter_map(|owner| Some((owner.get_name(), option_of(owner, key)?))).collect();
            if COMMAND_LINE_ONLY.contains(&key.replace('_', "-").as_str()) {
                bail!("`{key}` is not an option of the file; give it on the command line");
            }
            if found.is_empty() {
                let place = table.map(|table| format!(" in [{table}]")).unwrap_or_default();
                bail!("`{key}`{place} is not an option; the keys are the long options that --help lists");
            }
            // Reports are published, and catalogs hold secrets in clear.
            if (table, command, key.as_str()) == (None, "compile", "out") {
                continue;
            }
            if let Some((_, option)) = found.into_iter().find(|(owner, _)| *owner == command) {
                let id = option.get_id();
                options.retain(|(earlier, _)| earlier.get_id() != id || ADDITIVE.contains(&id.as_str()));
                options.push((option, value));
            }
        }
        Ok(options)
    }
}

fn option_of<'c>(command: &'c Command, key: &str) -> Option<&'c Arg> {
    let long = key.replace('_', "-");
    command.get_arguments().find(|option| option.get_long() == Some(&long))
}

/// A setting as words of a command line. A path in the file starts at the file's folder.
fn spell(option: &Arg, value: &Value, folder: &Path) -> Result<Vec<OsString>> {
    let long = option.get_long().unwrap_or_default();
    let is_path = option.get_value_parser().type_id() == value_parser!(PathBuf).type_id();
    let word = |value: &Value| {
        let text = match value {
            Value::String(text) if is_path && (long, text.as_str()) != ("facts", crate::puppetdb::AS_FACTS) => {
                folder.join(text).into_os_string()
            }
            Value::String(text) => text.into(),
            Value::Integer(number) => number.to_string().into(),
            _ => bail!("`{long}` takes text in quotes, not a {}", value.type_str()),
        };
        Ok([format!("--{long}=").into(), text].into_iter().collect())
    };
    match (option.get_action(), value) {
        (ArgAction::SetTrue, Value::Boolean(is_on)) => {
            Ok(is_on.then(|| format!("--{long}").into()).into_iter().collect())
        }
        (ArgAction::SetTrue, _) => bail!("`{long}` takes true or false"),
        (ArgAction::Append, Value::Array(values)) => values.iter().map(word).collect(),
        (_, Value::Array(_)) => bail!("`{long}` takes one value, not a list"),
        _ => Ok(vec![word(value)?]),
    }
}
