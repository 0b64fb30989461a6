//! One node's Hiera: its entry points, and what it remembers between lookups.

use crate::data::Format;
use crate::explain::{Explanation, Trace};
use crate::layer::Layers;
use crate::options::OptionCache;
use crate::search::{Context, Search};
use crate::{Found, Host, Request, Shared, Source};
use bunraku_value::{EcoString, PuppetVersion, Result, Value, bail};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The environment's folder.
    pub root: EcoString,
    /// The global layer's hiera.yaml.
    pub global_config: Option<EcoString>,
    /// Whether a hiera.yaml in `root` is the environment layer.
    pub environment_layer: bool,
    pub version: PuppetVersion,
}

/// One node's Hiera. Re-entrant: keep it in an `Rc` beside the host.
pub struct Session {
    pub(crate) shared: Arc<Shared>,
    pub(crate) settings: Settings,
    pub(crate) layers: Layers,
    pub(crate) options: OptionCache,
    pub(crate) trace: Trace,
    /// The keys and variables being resolved, outermost first.
    pub(crate) in_progress: RefCell<Vec<EcoString>>,
    /// How many of those were begun inside another since the outermost lookup began.
    pub(crate) nested_steps: Cell<usize>,
    /// Where the lookups in progress have found values.
    pub(crate) sources: RefCell<Vec<Source>>,
    /// The lookup that a running backend function serves.
    pub(crate) calling: RefCell<Option<Context>>,
    pub(crate) warned: RefCell<FxHashSet<String>>,
    pub(crate) backend_count: Cell<u32>,
}

impl Session {
    pub fn new(shared: Arc<Shared>, settings: Settings) -> Self {
        Session {
            shared,
            settings,
            layers: Layers::default(),
            options: OptionCache::default(),
            trace: Trace::default(),
            in_progress: RefCell::default(),
            nested_steps: Cell::new(0),
            sources: RefCell::default(),
            calling: RefCell::default(),
            warned: RefCell::default(),
            backend_count: Cell::new(0),
        }
    }

    /// `None` when nothing is found and the request has no default: the caller then runs the lambda, or fails
    /// with [`Request::not_found`].
    pub fn lookup(&self, host: &mut dyn Host, request: &Request) -> Result<Option<Found>> {
        let outer = self.calling.borrow().as_ref().map(Context::inherited).unwrap_or_default();
        let context =
            Context { overrides: request.overrides.clone(), default_values: request.default_values.clone(), ..outer };
        let first_source = self.sources.borrow().len();
        let value = Search { session: self, host, context }.answer(request);
        let mut trail = self.sources.borrow_mut();
        let sources = trail.get(first_source..).unwrap_or_default().to_vec();
        // What a backend looks up is also a source of its own answer.
        if self.calling.borrow().is_none() {
            trail.clear();
            self.nested_steps.set(0);
        }
        Ok(value?.map(|value| Found { value, sources }))
    }

    /// Automatic lookup of `class::parameter`. A found `undef` is `Some`.
    pub fn class_parameter(&self, host: &mut dyn Host, key: &str) -> Result<Option<Found>> {
        self.lookup(host, &Request::key(key))
    }

    /// Like `lookup`, and tells every step.
    pub fn explain(&self, host: &mut dyn Host, request: &Request) -> (Result<Option<Found>>, Explanation) {
        self.trace.record(|| self.lookup(host, request))
    }

    /// A backend's `context.interpolate`.
    pub fn interpolate(&self, host: &mut dyn Host, value: &Value) -> Result<Value> {
        let context = self.calling.borrow().clone().unwrap_or_default();
        Search { session: self, host, context }.interpolate(value)
    }

    /// Whether a backend's `context.explain` should run its block.
    pub fn is_explaining(&self) -> bool {
        self.trace.is_on()
    }

    /// Adds a backend's text to the explanation.
    pub fn note(&self, text: &str) {
        self.trace.note(|| text.into());
    }

    /// A direct call of `yaml_data`, `json_data` or `hocon_data`, as one backend makes of another.
    pub fn call_data_function(&self, host: &mut dyn Host, function: &str, options: &Value) -> Result<Value> {
        let (Some(format), Some(options)) = (Format::of_function(function), options.as_hash()) else {
            bail!("'{function}' expects a Hash of options and a Puppet::LookupContext");
        };
        Search { session: self, host, context: Context::default() }.whole_file(function, format, options)
    }

    /// Puppet 8 fails where Puppet 7 warns.
    pub(crate) fn is_strict(&self) -> bool {
        self.settings.version.major() >= 8
    }
}
