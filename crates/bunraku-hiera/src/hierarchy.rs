//! A layer's levels as they are for this node: paths and options interpolated, and files probed.

use crate::Backend;
use crate::config::{Function, LevelSpec, Locations};
use crate::data::Table;
use crate::glob;
use crate::interpolate::{Site, VariableUse};
use crate::key::Key;
use crate::layer::Layer;
use crate::search::Search;
use bunraku_value::{EcoString, Hash, Map, Result, Uri, Value, bail, eco_format};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub struct Hierarchy {
    pub levels: Vec<Level>,
    pub default_levels: Vec<Level>,
    /// The variables that could yet change, and with them the levels.
    uses: Vec<VariableUse>,
}

#[derive(Clone)]
pub struct Level {
    pub name: EcoString,
    pub function: Function,
    pub options: Hash,
    pub places: Vec<Rc<Place>>,
    datadir: EcoString,
    extension: EcoString,
}

/// One location of a level, and what was read from it.
#[derive(Default)]
pub struct Place {
    pub location: Option<Location>,
    pub is_missing: bool,
    pub table: OnceCell<Arc<Table>>,
    pub backend: OnceCell<Rc<Backend>>,
    /// What a backend has found here, by key.
    pub answers: RefCell<FxHashMap<EcoString, Value>>,
}

pub struct Location {
    /// `path` or `uri`, as the backend's option is called.
    pub option: &'static str,
    pub address: EcoString,
    pub template: EcoString,
}

impl Place {
    fn new(option: &'static str, address: EcoString, template: &EcoString, is_missing: bool) -> Rc<Place> {
        let location = Some(Location { option, address, template: template.clone() });
        Rc::new(Place { location, is_missing, ..Place::default() })
    }

    /// The level's options, with this location added.
    pub fn options(&self, level: &Level) -> Map {
        let location = self.location.iter().map(|location| (location.option.into(), location.address.clone().into()));
        level.options.iter().map(|(name, value)| (name.clone(), value.clone())).chain(location).collect()
    }
}

impl Search<'_> {
    pub fn hierarchy(&mut self, layer: &Layer) -> Result<Rc<Hierarchy>> {
        let known = layer.hierarchy.borrow().clone();
        if let Some(known) = known
            && self.are_unchanged(&known.uses)?
        {
            return Ok(known);
        }
        let session = self.session;
        let mut search = self.with(self.context.inherited());
        let mut site = Site::in_config(&layer.config.source);
        let mut resolve = |specs: &[LevelSpec]| {
            session
                .trace
                .without(|| specs.iter().map(|spec| search.level(layer, spec, &mut site)).collect::<Result<_>>())
        };
        let levels = resolve(&layer.config.levels)?;
        let default_levels = resolve(layer.config.default_levels.as_deref().unwrap_or_default())?;
        let hierarchy = Rc::new(Hierarchy { levels, default_levels, uses: site.into_uses() });
        layer.hierarchy.replace(Some(hierarchy.clone()));
        Ok(hierarchy)
    }

    fn level(&mut self, layer: &Layer, spec: &LevelSpec, site: &mut Site<'_>) -> Result<Level> {
        let (config, root) = (&layer.config, &self.session.settings.root);
        let datadir = match inside_environment(&spec.datadir) {
            Some(rest) => eco_format!("{root}{rest}"),
            None => join(if config.version == 3 { root } else { config.folder() }, &spec.datadir),
        };
        let datadir = if config.version == 4 { datadir } else { self.interpolate_text(&datadir, site)? };
        site.tolerates_undefined = config.version == 5;
        let places = self.places(spec, &datadir, site)?;
        site.tolerates_undefined = false;
        let options = match self.interpolate_at(&spec.options.clone().into(), site)? {
            Value::Hash(options) => options,
            _ => Hash::default(),
        };
        let (name, function, extension) = (spec.name.clone(), spec.function.clone(), spec.extension.clone());
        Ok(Level { name, function, options, places, datadir, extension })
    }

    fn places(&mut self, spec: &LevelSpec, datadir: &str, site: &mut Site<'_>) -> Result<Vec<Rc<Place>>> {
        let mut places = Vec::new();
        match &spec.locations {
            Locations::None => places.push(Rc::default()),
            Locations::Paths(templates) => {
                for template in templates {
                    places.push(self.path_place(datadir, template, &spec.extension, site)?);
                }
            }
            Locations::Globs(templates) => {
                for template in templates {
                    let pattern = join(datadir, &self.interpolate_text(template, site)?);
                    let files = glob::files(self.host.world(), &pattern)?;
                    places.extend(files.into_iter().map(|path| Place::new("path", path, template, false)));
                }
            }
            Locations::Uris(templates) => {
                for template in templates {
                    let uri = Uri::parse(&self.interpolate_text(template, site)?)?;
                    places.push(Place::new("uri", eco_format!("{uri}"), template, false));
                }
            }
            Locations::Mapped { collection, variable, path } => {
                for item in self.mapped_items(collection, site)? {
                    site.local = Some((variable.clone(), item));
                    places.push(self.path_place(datadir, path, "", site)?);
                }
                site.local = None;
            }
        }
        Ok(places)
    }

    fn mapped_items(&mut self, collection: &EcoString, site: &mut Site<'_>) -> Result<Vec<Value>> {
        let Some(key) = Key::parse(collection.clone()) else { bail!("Syntax error in mapped_paths: {collection}") };
        Ok(match self.variable(key, site)? {
            Value::Undef => Vec::new(),
            Value::Str(text) if text.is_empty() => Vec::new(),
            text @ Value::Str(_) => vec![text],
            Value::Array(items) => items.to_vec(),
            Value::Hash(entries) => {
                entries.iter().map(|(key, value)| vec![key.clone(), value.clone()].into()).collect()
            }
            _ => bail!("The variable '{collection}' of mapped_paths must be a String, an Array or a Hash"),
        })
    }

    fn path_place(
        &mut self,
        dir: &str,
        template: &EcoString,
        extension: &str,
        site: &mut Site<'_>,
    ) -> Result<Rc<Place>> {
        let mut path = self.interpolate_text(template, site)?;
        if !path.ends_with(extension) {
            path.push_str(extension);
        }
        let path = join(dir, &path);
        let is_missing = self.host.world().kind(&path).is_none();
        Ok(Place::new("path", path, template, is_missing))
    }

    /// A version 3 level, preceded by the paths that a `hiera` function was given.
    pub fn with_extra_paths(&mut self, layer: &Layer, level: &Level, paths: &[Value]) -> Result<Level> {
        let mut site = Site::in_config(&layer.config.source);
        let mut places = Vec::new();
        for path in paths {
            let Value::Str(path) = path else { bail!("The override of a hiera function must be a String or Strings") };
            places.push(self.path_place(&level.datadir, path, &level.extension, &mut site)?);
        }
        places.extend(level.places.iter().cloned());
        Ok(Level { places, ..level.clone() })
    }
}

/// What follows the environment's name in a server's path such as `/etc/puppetlabs/code/environments/%{environment}/data`.
/// That folder is the code being compiled, wherever it now lies.
fn inside_environment(datadir: &str) -> Option<&str> {
    let (_, after) = datadir.strip_prefix('/')?.split_once("environments/%{")?;
    let (variable, rest) = after.split_once('}')?;
    let names_environment =
        matches!(variable.trim().trim_start_matches("::"), "environment" | "server_facts.environment");
    (names_environment && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
}

/// Ruby's `Pathname#+`: an absolute `path` stands alone, and its leading dots are resolved by name.
pub fn join(folder: &str, mut path: &str) -> EcoString {
    if path.starts_with('/') {
        return path.into();
    }
    let mut folder = folder.trim_end_matches('/');
    loop {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        match (first, folder.rsplit_once('/')) {
            ("", _) => return folder.into(),
            (".", _) => {}
            ("..", Some((parent, name))) if name != ".." && name != "." => folder = parent,
            _ => return eco_format!("{folder}/{path}"),
        }
        path = rest.trim_start_matches('/');
    }
}
