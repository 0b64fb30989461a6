//! Asks one place of one level for a key.

use crate::config::{BOM_ADVICE, FunctionKind};
use crate::data::{self, Content, Format, Table};
use crate::explain::{Step, Subject};
use crate::hierarchy::{Level, Place};
use crate::key::{Key, LOOKUP_OPTIONS};
use crate::layer::{Layer, read_error};
use crate::search::Search;
use crate::{Backend, Query, Source, digest};
use bunraku_value::{EcoString, Error, Map, Result, Value, bail, constant_type};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// A place, with what it belongs to.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    pub layer: &'a Layer,
    pub level: &'a Level,
    pub place: &'a Place,
}

impl Origin<'_> {
    fn address(&self) -> &EcoString {
        self.place.location.as_ref().map_or(&self.level.function.name, |location| &location.address)
    }

    fn describe(&self) -> String {
        let function = &self.level.function;
        let location = self.place.location.as_ref().map(|place| format!(", when using location '{}',", place.address));
        format!("returned from {} function '{}'{}", function.setting(), function.name, location.unwrap_or_default())
    }
}

impl Search<'_> {
    pub fn fetch(&mut self, layer: &Layer, level: &Level, place: &Place, key: &Key) -> Result<Option<Value>> {
        let origin = Origin { layer, level, place };
        let step = || match &place.location {
            Some(location) => Step::new(Subject::Location, &location.address).from(&location.template),
            None => Step::new(Subject::Function, &level.function.name),
        };
        if place.is_missing {
            self.session.trace.add(|| step().missing());
            return Ok(None);
        }
        let found = self.step(step, |search| match level.function.kind {
            FunctionKind::DataFile(_) | FunctionKind::DataHash | FunctionKind::Legacy => {
                search.fetch_entry(origin, key)
            }
            FunctionKind::Eyaml | FunctionKind::LookupKey => search.ask(origin, &key.root, Query::Key(&key.root)),
            FunctionKind::DataDig => {
                let segments = [&[key.root.clone().into()], key.segments.as_slice()].concat();
                search.ask(origin, &key.text, Query::Dig(&segments))?.map(|leaf| key.bury(leaf)).transpose()
            }
            FunctionKind::Hiera3 => {
                Err(Error::unsupported(format!("The Hiera 3 backend '{}' is not supported", level.function.name)))
            }
        })?;
        if found.is_some() {
            self.session.sources.borrow_mut().push(Source { key: key.root.clone(), file: origin.address().clone() });
        }
        Ok(found)
    }

    fn fetch_entry(&mut self, origin: Origin<'_>, key: &Key) -> Result<Option<Value>> {
        let table = match origin.place.table.get() {
            Some(table) => table,
            None => {
                let table = self.load_table(origin)?;
                origin.place.table.get_or_init(|| table)
            }
        };
        let Some(entry) = table.get(&key.root) else { return Ok(None) };
        if let Some(error) = &entry.inexact {
            return Err(data::parse_error(origin.address(), error));
        }
        if !entry.is_valid {
            return data::reject(format!("Value for key '{}', in hash {}", key.root, origin.describe()), &entry.value);
        }
        if entry.interpolates { self.interpolate(&entry.value).map(Some) } else { Ok(Some(entry.value.clone())) }
    }

    fn load_table(&mut self, origin: Origin<'_>) -> Result<Arc<Table>> {
        let function = &origin.level.function;
        let table = match function.kind {
            FunctionKind::DataFile(format) => {
                let path = sole_path(&function.name, &origin.place.options(origin.level))?;
                // In a module, the names of all keys matter.
                self.read_table(&path, format, origin.layer.module.is_none())?
            }
            kind => {
                let query = if kind == FunctionKind::Legacy { Query::Legacy } else { Query::Hash };
                match self.call(origin, query)?.unwrap_or_else(|| Map::default().into()) {
                    Value::Hash(whole) => Arc::new(Table::new(whole, None)),
                    other => return not_a_hash(&format!("Value {}", origin.describe()), &other),
                }
            }
        };
        if let Some(module) = &origin.layer.module {
            self.check_prefixes(origin, module, &table)?;
        }
        Ok(table)
    }

    /// A module is asked only for keys that start with its name.
    fn check_prefixes(&mut self, origin: Origin<'_>, module: &str, table: &Table) -> Result<()> {
        for key in table.whole.keys() {
            let Some(key) = key.as_str() else {
                bail!(
                    "Module '{module}': Value {} has the key {}, which is no String",
                    origin.describe(),
                    key.inspect()
                );
            };
            if key != LOOKUP_OPTIONS && !key.strip_prefix(module).is_some_and(|rest| rest.starts_with("::")) {
                let rule = "must use keys qualified with the name of the module";
                self.warn(format!("Module '{module}': Value {} {rule}; got {key}", origin.describe()));
            }
        }
        Ok(())
    }

    /// With `by_key`, the node depends only on the keys that it looks up.
    pub fn read_table(&mut self, path: &str, format: Format, by_key: bool) -> Result<Arc<Table>> {
        let world = self.host.world();
        let file = if by_key && format == Format::of_path(path) { world.data_file(path) } else { world.file(path) };
        let Some(file) = file.map_err(|error| read_error(path, &error))? else {
            bail!("Unable to read {path}: it is not a file");
        };
        let data = self.session.shared.data(&file, format);
        match &data.content {
            Content::Invalid(error) if data.misread_for_bom => {
                Err(data::parse_error(path, error).with_hint(Some(BOM_ADVICE.into())))
            }
            Content::Invalid(error) => Err(data::parse_error(path, error)),
            Content::Table(table) => {
                if data.misread_for_bom {
                    self.warn_once(format!("{path}: not all of the file is read. {BOM_ADVICE}"));
                }
                Ok(table.clone())
            }
            Content::NotAHash(value) if format != Format::Yaml => not_a_hash(&format!("The data in {path}"), value),
            Content::NotAHash(value) => {
                let message = format!("{path}: file does not contain a valid yaml hash");
                if self.session.is_strict() && value.is_truthy() {
                    return Err(Error::failed(message));
                }
                self.warn_once(message);
                Ok(Arc::default())
            }
        }
    }

    pub fn whole_file(&mut self, function: &str, format: Format, options: &Map) -> Result<Value> {
        let path = sole_path(function, options)?;
        let table = self.read_table(&path, format, false)?;
        match table.whole.keys().filter_map(|key| table.get(key.as_str()?)?.inexact.as_ref()).next() {
            Some(error) => Err(data::parse_error(&path, error)),
            None => Ok(table.whole.clone().into()),
        }
    }

    /// Asks a `lookup_key` or `data_dig` backend, once for each key that it finds.
    fn ask(&mut self, origin: Origin<'_>, key: &EcoString, query: Query<'_>) -> Result<Option<Value>> {
        if let Some(known) = origin.place.answers.borrow().get(key) {
            return Ok(Some(known.clone()));
        }
        let answer = match origin.level.function.kind {
            FunctionKind::Eyaml => self.eyaml_value(origin, key)?,
            _ => self.call(origin, query)?,
        };
        let Some(value) = answer else { return Ok(None) };
        if !data::is_lookup_value(&value) {
            return data::reject(format!("Value for key '{key}', {}", origin.describe()), &value);
        }
        origin.place.answers.borrow_mut().insert(key.clone(), value.clone());
        Ok(Some(value))
    }

    fn call(&mut self, origin: Origin<'_>, query: Query<'_>) -> Result<Option<Value>> {
        let backend = match origin.place.backend.get() {
            Some(backend) => backend,
            None => {
                let backend = self.new_backend(origin)?;
                origin.place.backend.get_or_init(|| backend)
            }
        };
        let outer = self.session.calling.replace(Some(self.context.clone()));
        let answer = self.host.call_backend(backend, query);
        self.session.calling.replace(outer);
        answer
    }

    fn new_backend(&mut self, Origin { layer, level, place }: Origin<'_>) -> Result<Rc<Backend>> {
        let function = level.function.name.clone();
        if !self.host.has_function(&function)? {
            let message = format!("Unable to find '{}' function named '{function}'", level.function.setting());
            return Err(layer.config.source.error(message, None));
        }
        let (options, module_name) = (Arc::new(place.options(level)), layer.module.clone());
        let digest = digest::of(&[function.clone().into(), options.clone().into(), module_name.clone().into()]);
        let id = self.session.backend_count.replace(self.session.backend_count.get() + 1);
        Ok(Rc::new(Backend { id, digest, function, options, module_name, cache: RefCell::default() }))
    }
}

/// The built-in `data_hash` functions take a path and no other option.
fn sole_path(function: &str, options: &Map) -> Result<EcoString> {
    match options.get("path") {
        Some(Value::Str(path)) if options.len() == 1 => Ok(path.clone()),
        path => Err(Error::failed(format!(
            "'{function}' one of 'path', 'paths' 'glob', 'globs' or 'mapped_paths' must be declared in hiera.yaml when \
             using this data_hash function"
        ))
        .with_hint(path.map(|_| format!("{function} takes no options")))),
    }
}

fn not_a_hash<T>(subject: &str, value: &Value) -> Result<T> {
    Err(Error::failed(constant_type!("Hash").describe_mismatch(&format!("{subject} has wrong type,"), value)))
}
