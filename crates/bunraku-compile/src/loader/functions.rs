//! Functions by name: built in, in the Puppet language, or in Ruby.

use super::{canonical, is_qualifiable};
use crate::builtins::{self, ScopeFunction};
use crate::eval::Shape;
use crate::source::SourceId;
use crate::vm::Vm;
use bunraku_ruby::Api;
use bunraku_syntax::ast::{self, FunctionDefinition};
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Result, bail};
use bunraku_world::Kind;
use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub enum Function {
    Pure(&'static bunraku_functions::Builtin<bunraku_functions::Run>),
    Scoped(&'static ScopeFunction),
    Puppet(Rc<PuppetFunction>),
    Ruby(Rc<bunraku_ruby::Function>),
}

pub struct PuppetFunction {
    pub definition: Arc<FunctionDefinition>,
    pub source: SourceId,
    pub shape: OnceCell<Shape>,
}

const LEGACY_FOLDER: &str = "lib/puppet/parser/functions";
const RUBY_FOLDERS: [(&str, Api); 2] = [("lib/puppet/functions", Api::Modern), (LEGACY_FOLDER, Api::Legacy)];

impl Vm<'_> {
    /// Searches as Puppet does: its own functions, the environment, then the modules.
    pub fn find_function(&mut self, name: &str) -> Result<Option<Function>> {
        if let Some(known) = self.loaded.functions.get(name) {
            return Ok(Some(known.clone()));
        }
        let plain = canonical(name);
        if plain != name {
            return self.find_function(&plain);
        }
        if !is_qualifiable(name) {
            return Ok(None);
        }
        let scoped =
            builtins::find(name).or_else(|| self.settings.storeconfigs.then(|| builtins::find_in_puppetdb(name))?);
        let builtin = scoped.map(Function::Scoped).or_else(|| bunraku_functions::find(name).map(Function::Pure));
        let found = match (builtin, name.split_once("::")) {
            (Some(builtin), _) => Some(builtin),
            (None, Some(("environment", _))) => self.load_function(None, name)?,
            (None, Some((module, _))) => self.load_function(Some(module), name)?,
            (None, None) => match self.load_function(None, name)? {
                Some(function) => Some(function),
                None => return self.find_global_function(name),
            },
        };
        self.loaded.functions.extend(found.clone().map(|function| (name.into(), function)));
        Ok(found)
    }

    /// A function without a namespace may be in any module. The caller's own goes first, then its dependencies'.
    fn find_global_function(&mut self, name: &str) -> Result<Option<Function>> {
        let key = (EcoString::from(name), self.source_of(self.source).module.clone());
        if let Some(known) = self.loaded.contested_functions.get(&key) {
            return Ok(Some(known.clone()));
        }
        let mut modules: Vec<_> = RUBY_FOLDERS
            .iter()
            .flat_map(|(folder, _)| self.modules_with(&[folder, "/", name, ".rb"].concat()))
            .collect();
        modules.retain(|(module, _)| self.module_folder(module).is_some());
        modules.sort_by_key(|(module, path)| {
            (
                self.settings.modulepath.iter().position(|folder| path.starts_with(&format!("{folder}/{module}/"))),
                module.clone(),
            )
        });
        modules.dedup_by(|(left, _), (right, _)| left == right);
        let is_contested = modules.len() > 1;
        let preferred = match &key.1 {
            Some(caller) if is_contested => [vec![caller.clone()], self.dependencies(caller)?].concat(),
            _ => Vec::new(),
        };
        let mut providers = modules.iter().map(|(module, _)| module);
        let chosen =
            preferred.iter().find(|module| providers.clone().any(|found| found == *module)).or(providers.next());
        let Some(module) = chosen else {
            let left_out = self.modules_with(&format!("{LEGACY_FOLDER}/{name}.rb")).into_iter().next();
            return left_out.map(|(_, path)| self.load_ruby_function(name, &path, Api::Legacy)).transpose();
        };
        let found = self.load_function(Some(module), name)?;
        match found.clone() {
            Some(function) if is_contested => self.loaded.contested_functions.insert(key, function),
            Some(function) => self.loaded.functions.insert(key.0, function),
            None => None,
        };
        Ok(found)
    }

    fn dependencies(&mut self, module: &str) -> Result<Vec<EcoString>> {
        let Some(folder) = self.module_folder(module) else { return Ok(Vec::new()) };
        let metadata = self.read(&format!("{folder}/metadata.json"))?;
        Ok(metadata.map(|file| super::metadata::dependencies(&file.bytes)).unwrap_or_default())
    }

    /// From a module or, without one, from the environment.
    fn load_function(&mut self, module: Option<&str>, name: &str) -> Result<Option<Function>> {
        let Some(folder) = module.map_or(Some(self.settings.root.clone()), |module| self.module_folder(module)) else {
            return Ok(None);
        };
        let stem = name.replace("::", "/");
        for (lib, api) in RUBY_FOLDERS.into_iter().filter(|(_, api)| *api == Api::Modern || !name.contains(':')) {
            let path = concat([&folder, "/", lib, "/", &stem, ".rb"]);
            if self.world.kind(&path) == Some(Kind::File) {
                return self.load_ruby_function(name, &path, api).map(Some);
            }
        }
        let within = if module.is_some() { stem.split_once('/').map(|(_, rest)| rest) } else { Some(stem.as_str()) };
        let Some(within) = within else { return Ok(None) };
        let Some((source, program)) = self.load_program(module, &format!("functions/{within}.pp"))? else {
            return Ok(None);
        };
        let path = &self.source_of(source).path;
        match (program.definitions.as_slice(), program.body.len()) {
            ([ast::Definition::Function(definition)], 1) if definition.name.trim_start_matches("::") == name => {
                Ok(Some(puppet_function(definition, source)))
            }
            _ => bail!("The code loaded from {path} must define the function '{name}' and nothing else"),
        }
    }

    fn load_ruby_function(&mut self, name: &str, path: &str, api: Api) -> Result<Function> {
        if let Some(first) = self.loaded.legacy_functions.get(name).filter(|_| api == Api::Legacy) {
            return Ok(first.clone());
        }
        let function = Function::Ruby(self.ruby.clone().load_function(&mut self.host(), name, path, api)?);
        self.loaded.legacy_functions.extend((api == Api::Legacy).then(|| (name.into(), function.clone())));
        Ok(function)
    }

    pub(super) fn register_function(&mut self, definition: &Arc<FunctionDefinition>) -> Result<()> {
        let name = canonical(&definition.name);
        match self.loaded.functions.insert((&*name).into(), puppet_function(definition, self.source)) {
            Some(_) => self.fail(definition.code.span, format!("Attempt to redefine the function '{name}'")),
            None => Ok(()),
        }
    }
}

fn puppet_function(definition: &Arc<FunctionDefinition>, source: SourceId) -> Function {
    Function::Puppet(Rc::new(PuppetFunction { definition: definition.clone(), source, shape: OnceCell::new() }))
}
