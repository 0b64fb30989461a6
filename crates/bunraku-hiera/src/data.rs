//! Data files, parsed into tables that are ready to answer.

use crate::{KeyDigests, digest, hocon};
use bunraku_value::{EcoString, Error, Hash, Map, Result, Type, Value, bail};
use bunraku_yaml::{BOM, Document, Mode, Position};
use rustc_hash::FxHashMap;
use std::fmt::Display;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Yaml,
    Json,
    Hocon,
}

impl Format {
    pub fn of_function(name: &str) -> Option<Format> {
        match name {
            "yaml_data" => Some(Format::Yaml),
            "json_data" => Some(Format::Json),
            "hocon_data" => Some(Format::Hocon),
            _ => None,
        }
    }

    /// The format that a file's name suggests. Only a file read in this format is tracked key by key.
    pub fn of_path(path: &str) -> Format {
        match path.rsplit('.').next() {
            Some("json") => Format::Json,
            Some("conf" | "hocon") => Format::Hocon,
            _ => Format::Yaml,
        }
    }
}

pub struct DataFile {
    pub content: Content,
    /// Psych takes a byte order mark for indentation, and here that changed what it read.
    pub misread_for_bom: bool,
}

pub enum Content {
    Table(Arc<Table>),
    NotAHash(Value),
    Invalid(bunraku_yaml::Error),
}

#[derive(Default)]
pub struct Table {
    pub whole: Hash,
    entries: FxHashMap<EcoString, Entry>,
}

pub struct Entry {
    pub value: Value,
    /// Without interpolations, the value is handed out as it is.
    pub interpolates: bool,
    /// Faults count only for a node that asks for this key.
    pub is_valid: bool,
    pub inexact: Option<bunraku_yaml::Error>,
}

impl DataFile {
    pub fn parse(text: &[u8], format: Format) -> DataFile {
        let read_yaml = |text| Document::from_yaml(text, Mode::Data);
        let document = match format {
            Format::Yaml => read_yaml(text),
            Format::Json if text.starts_with(BOM) => {
                Err(bunraku_yaml::Error::invalid("unexpected byte order mark", Position::of(text, 0)))
            }
            // Puppet reads on, and fails if such a string reaches the catalog.
            Format::Json if let Err(error) = std::str::from_utf8(text) => Err(bunraku_yaml::Error::unsupported(
                "the file is not valid UTF-8",
                Position::of(text, error.valid_up_to()),
            )),
            Format::Json => Document::from_json(text),
            Format::Hocon => hocon::parse(text).map(Document::from),
        };
        let clean = text.strip_prefix(BOM).filter(|_| format == Format::Yaml).and_then(|text| read_yaml(text).ok());
        let misread_for_bom = clean.is_some_and(|clean| !document.as_ref().is_ok_and(|read| read.value == clean.value));
        let content = match document {
            Err(error) => Content::Invalid(error),
            Ok(document) => match without_symbols(&document.value) {
                Value::Hash(whole) => Content::Table(Arc::new(Table::new(whole, Some(&document)))),
                other => Content::NotAHash(other),
            },
        };
        DataFile { content, misread_for_bom }
    }

    pub fn key_digests(&self) -> Option<KeyDigests> {
        let Content::Table(table) = &self.content else { return None };
        let digest = |entry: &Entry| digest::of([&entry.value, &entry.inexact.is_some().into()]);
        (!self.misread_for_bom).then(|| table.entries.iter().map(|(key, entry)| (key.clone(), digest(entry))).collect())
    }
}

impl Table {
    pub fn new(whole: Hash, document: Option<&Document>) -> Table {
        let entry = |value: &Value| Entry {
            value: value.clone(),
            interpolates: interpolates(value),
            is_valid: is_lookup_value(value),
            inexact: document.and_then(|document| document.check_exact(value).err()),
        };
        let entries = whole.iter().filter_map(|(key, value)| match key {
            Value::Str(key) => Some((key.clone(), entry(value))),
            _ => None,
        });
        Table { entries: entries.collect(), whole }
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }
}

/// An error in the file at `path`, in Puppet's words.
pub fn parse_error(path: &str, error: &bunraku_yaml::Error) -> Error {
    if error.unsupported {
        let message = format!("Unable to read ({path}): {error}");
        return if error.has_run_away { Error::runaway(message) } else { Error::unsupported(message) };
    }
    let is_date = error.message.ends_with("class: Date") || error.message.ends_with("class: Time");
    let hint = is_date.then(|| "put the value in quotes to make it a string".into());
    Error::failed(format!("Unable to parse ({path}): {error}")).with_hint(hint)
}

/// Symbols as keys become strings, and the two symbols that Puppet has values for become those.
pub fn without_symbols(value: &Value) -> Value {
    match value {
        Value::Symbol(name) if name == "undef" => Value::Undef,
        Value::Symbol(name) if name == "default" => Value::Default,
        Value::Array(items) => items.iter().map(without_symbols).collect::<Vec<_>>().into(),
        Value::Hash(entries) => {
            let text = |key: &Value| if let Value::Symbol(name) = key { name.clone().into() } else { key.clone() };
            entries.iter().map(|(key, value)| (text(key), without_symbols(value))).collect::<Map>().into()
        }
        other => other.clone(),
    }
}

pub fn interpolates(value: &Value) -> bool {
    match value {
        Value::Str(text) => text.contains("%{"),
        Value::Array(items) => items.iter().any(interpolates),
        Value::Hash(entries) => entries.iter().any(|(key, value)| interpolates(key) || interpolates(value)),
        _ => false,
    }
}

pub fn is_lookup_value(value: &Value) -> bool {
    let is_key = |key: &Value| matches!(key, Value::Str(_) | Value::Bytes(_) | Value::Int(_) | Value::Float(_));
    match value {
        Value::Symbol(_) => false,
        Value::Array(items) => items.iter().all(is_lookup_value),
        Value::Hash(entries) => entries.iter().all(|(key, value)| is_key(key) && is_lookup_value(value)),
        _ => true,
    }
}

/// The error for a value that fails [`is_lookup_value`].
pub fn reject<T>(subject: impl Display, value: &Value) -> Result<T> {
    bail!("{subject} has wrong type, expects Puppet::LookupValue, got {}", Type::of_reduced(value))
}
