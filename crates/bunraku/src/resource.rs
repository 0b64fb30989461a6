//! `bunraku resource`.

use crate::host::Host;
use crate::terminal;
use anyhow::{Result, bail, ensure};
use bunraku_apply::{Entry, Level, Log};
use bunraku_catalog::{Catalog, Data, Provenance, Resource, capitalize};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as file, user or openldap_global_conf
    #[arg(value_name = "TYPE")]
    type_name: String,

    /// A title, without which all are listed; then ATTRIBUTE=VALUE to set, repeated for an array
    #[arg(value_name = "TITLE")]
    words: Vec<String>,

    #[command(flatten)]
    host: Host,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let given = parse(&arguments.type_name, &arguments.words)?;
    let settings = arguments.host.settings()?;
    if bunraku_apply::sets_state(&given)? {
        ensure!(!given.title.is_empty(), "to set attributes, give a title before them");
        let _lock = arguments.host.lock(&settings)?;
        // Standard output is for the manifest alone.
        let show = |entry: &Entry| {
            if entry.level >= Level::Warning || !entry.source.is_empty() {
                terminal::tell(&entry.to_string());
            }
        };
        let catalog = Catalog { resources: vec![given.clone()], ..Catalog::default() };
        if bunraku_apply::apply(catalog, &Provenance::default(), &settings, &mut Log::new(&show)).has_failures() {
            return Ok(ExitCode::FAILURE);
        }
    }
    let found = bunraku_apply::read(&given, &settings)?;
    if let Some(remark) = bunraku_apply::remark(&given, &found) {
        terminal::tell(&remark);
    }
    terminal::print(found.iter().map(bunraku_apply::manifest).collect::<String>().as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn parse(type_name: &str, words: &[String]) -> Result<Resource> {
    let mut resource = Resource::new(capitalize(type_name), "");
    let is_attribute =
        |name: &str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    for (position, word) in words.iter().enumerate() {
        match word.split_once('=').filter(|(name, _)| is_attribute(name)) {
            Some((name, value)) => {
                let earlier = resource.parameters.remove(name);
                let joined =
                    earlier.map(|earlier| Data::Array(earlier.flattened().cloned().chain([value.into()]).collect()));
                resource.parameters.insert(name, joined.unwrap_or(value.into()));
            }
            None if position == 0 => resource.title = word.as_str().into(),
            None => bail!("`{word}` is not ATTRIBUTE=VALUE"),
        }
    }
    Ok(resource)
}
