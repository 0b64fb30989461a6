//! A hiera.yaml of any version, checked and brought to one shape. Nothing here depends on a node.

mod legacy;
mod version5;

use crate::data::{Format, parse_error, without_symbols};
use crate::merge::Strategy;
use bunraku_value::{EcoString, Error, Hash, Map, Result, Value};
use bunraku_yaml::Mode;

pub struct Config {
    pub source: Text,
    pub version: i64,
    pub levels: Vec<LevelSpec>,
    pub default_levels: Option<Vec<LevelSpec>>,
    /// What `hiera_hash` does under version 3.
    pub hash_merge: Option<Strategy>,
    /// The file held no hash, so version 3's defaults stand in.
    pub is_blank: bool,
}

pub struct LevelSpec {
    pub name: EcoString,
    pub function: Function,
    /// As written; relative to the configuration's folder, or under version 3 to the environment's.
    pub datadir: EcoString,
    pub locations: Locations,
    /// What versions 3 and 4 add to a path that lacks it.
    pub extension: EcoString,
    pub options: Hash,
}

#[derive(Clone)]
pub struct Function {
    pub kind: FunctionKind,
    pub name: EcoString,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FunctionKind {
    /// `yaml_data`, `json_data` or `hocon_data`.
    DataFile(Format),
    Eyaml,
    DataHash,
    LookupKey,
    DataDig,
    /// Hiera 4's function without arguments.
    Legacy,
    /// A Ruby class for Hiera 3.
    Hiera3,
}

pub enum Locations {
    None,
    Paths(Vec<EcoString>),
    Globs(Vec<EcoString>),
    Uris(Vec<EcoString>),
    Mapped { collection: EcoString, variable: EcoString, path: EcoString },
}

impl Function {
    /// From a level's entry, such as `data_hash: yaml_data`.
    fn new(setting: &str, name: EcoString) -> Function {
        let kind = match setting {
            "data_hash" => Format::of_function(&name).map_or(FunctionKind::DataHash, FunctionKind::DataFile),
            "lookup_key" if name == "eyaml_lookup_key" => FunctionKind::Eyaml,
            "lookup_key" => FunctionKind::LookupKey,
            "data_dig" => FunctionKind::DataDig,
            "v4_data_hash" => FunctionKind::Legacy,
            _ => FunctionKind::Hiera3,
        };
        Function { kind, name }
    }

    pub fn setting(&self) -> &'static str {
        match self.kind {
            FunctionKind::DataFile(_) | FunctionKind::DataHash => "data_hash",
            FunctionKind::Eyaml | FunctionKind::LookupKey => "lookup_key",
            FunctionKind::DataDig => "data_dig",
            FunctionKind::Legacy => "v4_data_hash",
            FunctionKind::Hiera3 => "hiera3_backend",
        }
    }
}

impl Config {
    pub fn parse(path: &EcoString, bytes: &[u8]) -> Result<Config> {
        let source = Text { path: path.clone(), text: String::from_utf8_lossy(bytes).into() };
        let document = bunraku_yaml::from_yaml(bytes, Mode::Data).map_err(|error| {
            let hint = bytes.starts_with(bunraku_yaml::BOM).then(|| BOM_ADVICE.into());
            parse_error(path, &error).with_hint(hint)
        })?;
        let Value::Hash(settings) = without_symbols(&document) else {
            return Ok(Config { is_blank: true, ..legacy::version3(source, &Map::default())? });
        };
        let version = match settings.get("version") {
            Some(Value::Int(number)) => *number,
            Some(Value::Float(number)) => *number as i64,
            Some(Value::Str(text)) => text.trim().parse().unwrap_or(0),
            _ => 3,
        };
        match version {
            3 => legacy::version3(source, &settings),
            4 => legacy::version4(source, &settings),
            5 => version5::read(source, &settings),
            _ => Err(source.error(format!("This runtime does not support hiera.yaml version {version}"), None)),
        }
    }

    /// What stands in for a missing file at `path`: `data/common.yaml` beside it.
    pub fn implied(path: EcoString) -> Result<Config> {
        version5::read(Text { path, text: String::new() }, &Map::from_iter([("version".into(), Value::Int(5))]))
    }

    /// Hiera 4's `"data_provider": "function"`.
    pub fn of_legacy_function(path: EcoString, function: EcoString) -> Result<Config> {
        let level = LevelSpec {
            name: format!("Legacy function '{function}'").into(),
            function: Function::new("v4_data_hash", function),
            datadir: EcoString::new(),
            locations: Locations::None,
            extension: EcoString::new(),
            options: Hash::default(),
        };
        Ok(Config { levels: vec![level], ..Config::implied(path)? })
    }

    fn new(source: Text, version: i64, levels: Vec<LevelSpec>) -> Config {
        Config { source, version, levels, default_levels: None, hash_merge: None, is_blank: false }
    }

    pub fn folder(&self) -> &str {
        self.source.path.rsplit_once('/').map_or(".", |(folder, _)| folder)
    }
}

pub const BOM_ADVICE: &str = "Puppet takes the byte order mark for indentation: save the file without one";

/// The file as text, for errors that name a line.
pub struct Text {
    pub path: EcoString,
    text: String,
}

impl Text {
    /// The numbers of the lines that hold all of `words` outside a comment.
    pub fn lines_with<'a>(&'a self, words: &'a [&str]) -> impl Iterator<Item = usize> + 'a {
        let code = self.text.lines().map(|line| line.split('#').next().unwrap_or(line));
        code.zip(1..).filter(|(line, _)| words.iter().all(|word| line.contains(word))).map(|(_, number)| number)
    }

    pub fn error(&self, message: impl std::fmt::Display, line: Option<usize>) -> Error {
        let line = line.map(|line| format!(", line: {line}")).unwrap_or_default();
        Error::failed(format!("{message} (file: {}{line})", self.path))
    }

    /// An error at the first line that holds `word`.
    pub fn error_at(&self, message: impl std::fmt::Display, word: &str) -> Error {
        self.error(message, self.lines_with(&[word]).next())
    }

    fn subject(&self) -> String {
        format!("The Lookup Configuration at '{}'", self.path)
    }

    fn check_distinct(&self, levels: &[LevelSpec], what: &str, setting: &str) -> Result<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        let Some(repeated) = levels.iter().find(|level| !seen.insert(&level.name)) else { return Ok(()) };
        let line = self.lines_with(&[setting, &repeated.name]).take(2).last();
        Err(self.error(format!("{what} '{}' defined more than once.", repeated.name), line))
    }
}

/// A copy of `settings` in which each default replaces a missing, null or false entry.
fn with_defaults(settings: &Map, defaults: &str) -> Map {
    let defaults = bunraku_yaml::from_yaml(defaults.as_bytes(), Mode::Data).unwrap_or_default();
    let mut settings = settings.clone();
    for (name, value) in defaults.as_hash().into_iter().flatten() {
        if !settings.get(name).is_some_and(Value::is_truthy) {
            settings.insert(name.clone(), value.clone());
        }
    }
    settings
}

fn text(settings: &Map, name: &str) -> Option<EcoString> {
    settings.get(name)?.as_str().map(EcoString::from)
}

/// A setting that is one string or a list of them.
fn texts(settings: &Map, name: &str) -> Option<Vec<EcoString>> {
    let value = settings.get(name)?;
    let items = value.as_array().unwrap_or(std::slice::from_ref(value));
    Some(items.iter().filter_map(Value::as_str).map(EcoString::from).collect())
}

fn hash(settings: &Map, name: &str) -> Option<Hash> {
    if let Some(Value::Hash(entries)) = settings.get(name) { Some(entries.clone()) } else { None }
}

fn entries<'a>(settings: &'a Map, name: &str) -> impl Iterator<Item = &'a Map> + use<'a> {
    settings.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_hash)
}
