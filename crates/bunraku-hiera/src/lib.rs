//! Hiera 5: layers, hierarchies, merges and interpolation. Knows the evaluator only as a [`Host`].

mod host;

use bunraku_value::{EcoString, Error, Hash, Result, Value};
use bunraku_world::{Digest, File};
pub use host::{Backend, Host, Query};
use std::sync::Arc;

/// Parsed configurations and data by content digest. One per run.
#[derive(Default)]
pub struct Shared {}

/// The digest of each top-level key's value.
pub type KeyDigests = rustc_hash::FxHashMap<EcoString, Digest>;

impl Shared {
    /// For a file read with `World::data_file`. When two versions both give `Some`, a node can tell them apart
    /// only by a key it passed to `World::data_key`. `None` means that the whole content matters.
    pub fn key_digests(&self, _path: &str, _file: &File) -> Option<Arc<KeyDigests>> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The global layer's hiera.yaml.
    pub global_config: Option<EcoString>,
    /// The folder whose hiera.yaml is the environment layer; `None` for no such layer.
    pub environment_folder: Option<EcoString>,
    /// Puppet 8's behaviour, `strict = error` included, rather than Puppet 7's.
    pub puppet8: bool,
}

/// A value, and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub value: Value,
    /// What was merged or interpolated into it; empty for a default.
    pub sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub key: EcoString,
    /// The level's path or URI, or else its function's name.
    pub file: EcoString,
}

/// The arguments of one call of `lookup` or of a `hiera` function.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A key or an array of keys; also the lambda's argument.
    pub name: Value,
    pub value_type: Option<Value>,
    /// A strategy's name, or a hash of options.
    pub merge: Option<Value>,
    pub default: Option<Value>,
    pub overrides: Option<Hash>,
    pub default_values: Option<Hash>,
}

impl Request {
    pub fn key(name: impl Into<EcoString>) -> Self {
        Request { name: Value::Str(name.into()), ..Request::default() }
    }

    /// Reads the arguments of `lookup`, `hiera`, `hiera_array`, `hiera_hash` or `hiera_include`.
    /// With a lambda, the request has no default.
    pub fn from_call(function: &str, _arguments: &[Value], _has_lambda: bool) -> Result<Self> {
        Err(Error::unsupported(function))
    }

    /// The error for a call without a lambda that found nothing.
    pub fn not_found(&self) -> Error {
        Error::unsupported("lookup")
    }

    /// Checks what the lambda returned against the requested type.
    pub fn accept_lambda_value(&self, _host: &mut dyn Host, value: Value) -> Result<Value> {
        Ok(value)
    }
}

/// How a lookup went, as a tree. `Display` renders it as text.
#[derive(Clone, Debug, Default)]
pub struct Explanation {}

impl Explanation {
    /// The tree as plain data, for JSON.
    pub fn to_value(&self) -> Value {
        Value::Undef
    }
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

/// One node's Hiera. Re-entrant: keep it in an `Rc` beside the host.
pub struct Session {}

impl Session {
    pub fn new(_shared: Arc<Shared>, _settings: Settings) -> Self {
        Session {}
    }

    /// `None` when nothing is found and the request has no default: the caller then runs the lambda, or fails
    /// with [`Request::not_found`].
    pub fn lookup(&self, _host: &mut dyn Host, _request: &Request) -> Result<Option<Found>> {
        Err(Error::unsupported("lookup"))
    }

    /// Automatic lookup of `class::parameter`. A found `undef` is `Some`.
    pub fn class_parameter(&self, _host: &mut dyn Host, _key: &str) -> Result<Option<Found>> {
        Ok(None)
    }

    /// Like `lookup`, and tells every step.
    pub fn explain(&self, host: &mut dyn Host, request: &Request) -> (Result<Option<Found>>, Explanation) {
        (self.lookup(host, request), Explanation {})
    }

    /// A backend's `context.interpolate`.
    pub fn interpolate(&self, _host: &mut dyn Host, value: &Value) -> Result<Value> {
        Ok(value.clone())
    }

    /// Whether a backend's `context.explain` should run its block.
    pub fn is_explaining(&self) -> bool {
        false
    }

    /// Adds a backend's text to the explanation.
    pub fn note(&self, _text: &str) {}

    /// A direct call of `yaml_data`, `json_data` or `hocon_data`, as one backend makes of another.
    pub fn call_data_function(&self, _host: &mut dyn Host, function: &str, _options: &Value) -> Result<Value> {
        Err(Error::unsupported(function))
    }
}
