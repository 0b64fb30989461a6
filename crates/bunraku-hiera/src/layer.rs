//! The global, environment and module layers: which exist, and how each is searched.

use crate::config::{Config, FunctionKind};
use crate::explain::{Step, Subject};
use crate::hierarchy::{Hierarchy, Level};
use crate::key::Key;
use crate::merge::Strategy;
use crate::search::{Context, Search};
use bunraku_value::{EcoString, Error, Result, Value, bail, constant_type, eco_format};
use bunraku_world::File;
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Tier<'a> {
    Global,
    Environment,
    Module(&'a str),
}

pub struct Layer {
    pub config: Arc<Config>,
    pub module: Option<EcoString>,
    pub hierarchy: RefCell<Option<Rc<Hierarchy>>>,
}

/// Each is looked for once; `None` is a layer that does not exist.
#[derive(Default)]
pub struct Layers {
    global: OnceCell<Option<Rc<Layer>>>,
    environment: OnceCell<Option<Rc<Layer>>>,
    modules: RefCell<FxHashMap<EcoString, Option<Rc<Layer>>>>,
}

impl Tier<'_> {
    fn title(self) -> String {
        match self {
            Tier::Global => "Global layer".into(),
            Tier::Environment => "Environment layer".into(),
            Tier::Module(name) => format!("Module \"{name}\""),
        }
    }
}

impl Search<'_> {
    pub fn find_in_tier(&mut self, tier: Tier<'_>, key: &Key, strategy: &Strategy) -> Result<Option<Value>> {
        let Some(layer) = self.layer(tier)? else {
            if let Tier::Module(name) = tier {
                self.session.trace.note(|| format!("No data in a module \"{name}\""));
            }
            return Ok(None);
        };
        let step = || Step::new(Subject::Layer, tier.title()).from(&layer.config.source.path);
        self.step(step, |search| {
            search.guard(&key.text, |search| {
                if layer.config.version == 3 {
                    return search.find_in_version3(&layer, key, strategy);
                }
                let hierarchy = search.hierarchy(&layer)?;
                search.find_in_levels(&layer, &hierarchy.levels, key, strategy)
            })
        })
    }

    fn find_in_version3(&mut self, layer: &Layer, key: &Key, strategy: &Strategy) -> Result<Option<Value>> {
        let global_only = self.context.global_only || !self.has_version5_environment()?;
        let legacy = self.context.legacy.clone();
        let mut search = self.with(Context { hiera3_variables: true, global_only, ..self.context.clone() });
        let strategy = match (&layer.config.hash_merge, strategy) {
            (Some(configured), Strategy::Hash) if legacy.is_some() => configured,
            _ => strategy,
        };
        let hierarchy = search.hierarchy(layer)?;
        let Some(legacy) = legacy else { return search.find_in_levels(layer, &hierarchy.levels, key, strategy) };
        let levels = hierarchy.levels.iter().map(|level| search.with_extra_paths(layer, level, &legacy.extra_paths));
        let levels = levels.collect::<Result<Vec<_>>>()?;
        let Some(value) = search.find_in_levels(layer, &levels, key, strategy)? else { return Ok(None) };
        if matches!(strategy, Strategy::Hash | Strategy::Deep(_)) {
            constant_type!("Hash").assert_instance("value", &value)?;
        }
        if !key.segments.is_empty() && matches!(strategy, Strategy::Hash | Strategy::Unique) {
            let kind = if matches!(strategy, Strategy::Hash) { "hash" } else { "array" };
            bail!(
                "Resolution type :{kind} is illegal when accessing values using dotted keys. Offending key was '{}'",
                key.text
            );
        }
        Ok(Some(value))
    }

    /// A module's last resort. Only its own `lookup_options` decide how it merges.
    pub fn find_in_default_hierarchy(&mut self, key: &Key) -> Result<Option<Value>> {
        let Some(module) = key.module() else { return Ok(None) };
        let layer = self.layer(Tier::Module(module))?;
        let Some(layer) = layer.filter(|layer| layer.config.default_levels.is_some()) else { return Ok(None) };
        let strategy = Strategy::parse(self.default_options_for(&layer, key)?.merge.as_ref())?;
        let step = || Step::new(Subject::Layer, format!("Default hierarchy of module \"{module}\""));
        self.step(step, |search| search.find_in_default_levels(&layer, key, &strategy))
    }

    pub fn find_in_default_levels(&mut self, layer: &Layer, key: &Key, strategy: &Strategy) -> Result<Option<Value>> {
        let hierarchy = self.hierarchy(layer)?;
        self.guard(&key.text, |search| search.find_in_levels(layer, &hierarchy.default_levels, key, strategy))
    }

    fn find_in_levels(
        &mut self,
        layer: &Layer,
        levels: &[Level],
        key: &Key,
        merge: &Strategy,
    ) -> Result<Option<Value>> {
        self.host.world().data_key(&key.root);
        merge.gather(levels, |level| {
            let step = || Step::new(Subject::Level, &level.name).from(&level.function.name);
            self.step(step, |search| merge.gather(&level.places, |place| search.fetch(layer, level, place, key)))
        })
    }

    pub fn has_version5_environment(&mut self) -> Result<bool> {
        Ok(self.layer(Tier::Environment)?.is_some_and(|layer| layer.config.version == 5))
    }

    fn layer(&mut self, tier: Tier<'_>) -> Result<Option<Rc<Layer>>> {
        let layers = &self.session.layers;
        let known = match tier {
            Tier::Global => layers.global.get().cloned(),
            Tier::Environment => layers.environment.get().cloned(),
            Tier::Module(name) => layers.modules.borrow().get(name).cloned(),
        };
        if let Some(layer) = known {
            return Ok(layer);
        }
        let module = if let Tier::Module(name) = tier { Some(EcoString::from(name)) } else { None };
        let layer = self.config(tier)?.map(|config| Rc::new(Layer { config, module, hierarchy: RefCell::default() }));
        match tier {
            Tier::Global => drop(layers.global.set(layer.clone())),
            Tier::Environment => drop(layers.environment.set(layer.clone())),
            Tier::Module(name) => drop(layers.modules.borrow_mut().insert(name.into(), layer.clone())),
        }
        Ok(layer)
    }

    fn config(&mut self, tier: Tier<'_>) -> Result<Option<Arc<Config>>> {
        let settings = &self.session.settings;
        let folder = match (tier, &settings.global_config) {
            (Tier::Global, Some(path)) => {
                let config = self.read_config(tier, path)?;
                return config.map_or_else(|| Config::implied(path.clone()).map(Arc::new), Ok).map(Some);
            }
            (Tier::Global, None) => None,
            (Tier::Environment, _) => settings.environment_layer.then(|| settings.root.clone()),
            (Tier::Module(name), _) => self.host.module_folder(name),
        };
        let Some(folder) = folder else { return Ok(None) };
        let path = eco_format!("{folder}/hiera.yaml");
        let config = self.read_config(tier, &path)?;
        if config.as_ref().is_some_and(|config| config.version == 5) {
            return Ok(config);
        }
        let Some(provider) = self.version4_provider(tier, &folder)? else { return Ok(config) };
        self.warn_once(format!(
            "Defining a data provider ('{provider}') in {folder} is deprecated. Use hiera.yaml version 5"
        ));
        let owner = if let Tier::Module(name) = tier { name } else { "environment" };
        match (provider.as_str(), config) {
            ("none", _) => Ok(None),
            ("hiera", Some(config)) => Ok(Some(config)),
            ("hiera", None) => Ok(Some(Arc::new(Config::implied(path)?))),
            ("function", _) => Ok(Some(Arc::new(Config::of_legacy_function(path, eco_format!("{owner}::data"))?))),
            _ => bail!("Cannot find the data provider '{provider}' of '{owner}'"),
        }
    }

    /// The provider that Puppet 4 had in metadata.json or environment.conf.
    fn version4_provider(&mut self, tier: Tier<'_>, folder: &str) -> Result<Option<EcoString>> {
        let name = if tier == Tier::Environment { "environment.conf" } else { "metadata.json" };
        let Some(file) = self.read(&format!("{folder}/{name}"))? else { return Ok(None) };
        let text = String::from_utf8_lossy(&file.bytes);
        if !text.contains("data_provider") {
            return Ok(None);
        }
        if tier == Tier::Environment {
            let mut settings = text.lines().filter_map(|line| line.split_once('='));
            let setting = settings.rfind(|(name, _)| name.trim() == "environment_data_provider");
            return Ok(setting.map(|(_, value)| value.trim().trim_matches(['"', '\'']).into()));
        }
        let metadata = bunraku_yaml::from_json(&file.bytes).unwrap_or_default();
        Ok(metadata.as_hash().and_then(|metadata| metadata.get("data_provider")?.as_str()).map(EcoString::from))
    }

    /// `None` when there is no such file, or Puppet ignores it.
    fn read_config(&mut self, tier: Tier<'_>, path: &EcoString) -> Result<Option<Arc<Config>>> {
        let Some(file) = self.read(path)? else { return Ok(None) };
        let config = self.session.shared.config(path, &file)?;
        let source = &config.source;
        if config.is_blank {
            self.warn(format!(
                "{path}: File exists but does not contain a valid YAML hash. Falling back to Hiera version 3 default config"
            ));
        }
        if config.version < 5 {
            let version = config.version;
            self.warn(format!(
                "{path}: Use of 'hiera.yaml' version {version} is deprecated. It should be converted to version 5"
            ));
        }
        let has_hiera3_backend = config.levels.iter().any(|level| level.function.kind == FunctionKind::Hiera3);
        let owner = if tier == Tier::Environment { "an environment" } else { "a module" };
        match (tier, config.version) {
            (Tier::Global | Tier::Environment, _) if config.default_levels.is_some() => {
                Err(source.error_at("'default_hierarchy' is only allowed in the module layer", "default_hierarchy:"))
            }
            (Tier::Global, 4) => Err(source.error("hiera.yaml version 4 cannot be used in the global layer", None)),
            (Tier::Global, _) => Ok(Some(config)),
            (_, 3) if self.session.is_strict() => {
                let hint = "a file that is empty or lacks `version: 5` counts as version 3";
                Err(source
                    .error(format!("hiera.yaml version 3 cannot be used in {owner}"), None)
                    .with_hint(Some(hint.into())))
            }
            (_, 3) => {
                self.warn(format!("{path}: hiera.yaml version 3 found at the root of {owner} was ignored"));
                Ok(None)
            }
            _ if has_hiera3_backend => {
                Err(source.error_at("'hiera3_backend' is only allowed in the global layer", "hiera3_backend:"))
            }
            _ => Ok(Some(config)),
        }
    }

    pub fn read(&self, path: &str) -> Result<Option<Arc<File>>> {
        self.host.world().file(path).map_err(|error| read_error(path, &error))
    }
}

pub fn read_error(path: &str, error: &std::io::Error) -> Error {
    Error::failed(format!("Unable to read {path}: {error}"))
}
