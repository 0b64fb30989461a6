//! A repository in a scratch folder, and an evaluator with just variables and functions.

use bunraku_ruby::{
    Api, Arity, Host, LookupContext, Pool, Replays, Resource, RubyBlock, Scope, Session, Settings, Template,
};
use bunraku_value::{EcoString, Error, Level, Location, Map, Result, Type, Value};
use bunraku_world::{Commands, Digest, Memory, Record, Recorder, Tree, World};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

pub fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    items.into_iter().map(Into::into).collect::<Vec<Value>>().into()
}

pub fn hash<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
}

/// A file for the function `m::NAME`, with that class body.
pub fn modern(name: &str, body: &str) -> (String, String) {
    let text = format!("Puppet::Functions.create_function(:'m::{name}') do\n{body}\nend\n");
    (format!("modules/m/lib/puppet/functions/m/{name}.rb"), text)
}

pub fn legacy(name: &str, options: &str, body: &str) -> (String, String) {
    let text = format!("Puppet::Parser::Functions.newfunction(:{name}, {options}) do |args|\n{body}\nend\n");
    (format!("modules/m/lib/puppet/parser/functions/{name}.rb"), text)
}

pub fn file(path: &str, text: &str) -> (String, String) {
    (path.to_owned(), text.to_owned())
}

#[derive(Default)]
pub struct Kept(Mutex<HashMap<Digest, Vec<u8>>>);

impl Memory for Kept {
    fn recall(&self, key: Digest) -> Option<Vec<u8>> {
        self.0.lock().unwrap().get(&key).cloned()
    }

    fn remember(&self, key: Digest, value: Vec<u8>) {
        self.0.lock().unwrap().insert(key, value);
    }
}

/// What the sides of one run share.
#[derive(Default)]
pub struct Run {
    pub replays: Arc<Replays>,
    pub settings: Settings,
    pub memory: Option<Arc<dyn Memory>>,
}

pub struct Side {
    pub tree: Tree,
    pub pool: Arc<Pool>,
    _folder: TempDir,
}

impl Run {
    pub fn side(&self, files: &[(String, String)]) -> Side {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let tree = Tree::in_run(folder.path(), Vec::new(), Arc::new(Commands::new(self.memory.clone())));
        let modulepath = vec![format!("{}/modules", tree.root()).into()];
        let settings = Settings { modulepath, ..self.settings.clone() };
        Side { tree, pool: Arc::new(Pool::new(settings, self.replays.clone())), _folder: folder }
    }
}

impl Side {
    pub fn new(files: &[(String, String)]) -> Side {
        Run::default().side(files)
    }

    pub fn node(&self) -> Node<'_> {
        let session = Rc::new(Session::new(self.pool.clone()));
        Node {
            world: self.tree.recorder(),
            session,
            variables: Map::default(),
            events: Vec::new(),
            lambda: None,
            likely_keys: Vec::new(),
            discards_results: false,
        }
    }
}

type Lambda = fn(Vec<Value>) -> Result<Value>;

pub struct Node<'a> {
    world: Recorder<'a>,
    pub session: Rc<Session>,
    pub variables: Map,
    /// Log messages and effects, in order.
    pub events: Vec<String>,
    pub discards_results: bool,
    pub lambda: Option<(usize, Lambda)>,
    pub likely_keys: Vec<EcoString>,
}

impl Node<'_> {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.variables.insert(name.into(), value.into());
        self
    }

    pub fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.world.tree().root())
    }

    pub fn inline(&mut self, text: &str) -> Result<String> {
        self.session.clone().render(self, Template::Inline(text)).map(|value| value.to_string())
    }

    pub fn template(&mut self, name: &str) -> Result<String> {
        let path = self.path(name);
        self.session.clone().render(self, Template::File { name, path: &path }).map(|value| value.to_string())
    }

    pub fn call(&mut self, name: &str, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        let function = self.load(name)?;
        self.session.clone().call(self, &function, arguments.into_iter().collect())
    }

    /// Asks the backend `name`, whose `path` option is the root's folder `data`.
    pub fn look_up(&mut self, name: &str, key: &str) -> Result<Option<Value>> {
        let function = self.load(name)?;
        let options = Arc::new(Map::from_iter([("path".into(), self.path("data").into())]));
        let context = LookupContext { id: 0, options: &options, module_name: None };
        self.session.clone().call_backend(self, &function, Some(key.into()), context)
    }

    fn load(&mut self, name: &str) -> Result<Rc<bunraku_ruby::Function>> {
        let ((path, _), api) = match name.strip_prefix("m::") {
            Some(name) => (modern(name, ""), Api::Modern),
            None => (legacy(name, "", ""), Api::Legacy),
        };
        let path = self.path(&path);
        self.session.clone().load_function(self, name, &path, api)
    }

    pub fn finish(self) -> Record {
        self.world.finish()
    }
}

fn replace(value: &Value, old: &Value, new: &Value) -> Value {
    match (value, old) {
        (Value::Array(one), Value::Array(other)) if Arc::ptr_eq(one, other) => new.clone(),
        (Value::Hash(one), Value::Hash(other)) if Arc::ptr_eq(one, other) => new.clone(),
        _ => value.clone(),
    }
}

impl Host for Node<'_> {
    fn world(&self) -> &dyn World {
        &self.world
    }

    fn variable(&mut self, _: Scope, name: &str) -> Option<Value> {
        self.variables.get(name.trim_start_matches("::")).cloned()
    }

    fn variables(&mut self, _: Scope) -> Map {
        self.variables.clone()
    }

    fn set_variable(&mut self, _: Scope, name: &str, value: Value) -> Result<()> {
        match self.variables.insert(name.into(), value) {
            Some(_) => Err(Error::failed(format!("Cannot reassign variable '${name}'"))),
            None => Ok(()),
        }
    }

    fn rewrite_variable(&mut self, _: Scope, name: &str, new: Value) -> Result<()> {
        self.variables[name] = new;
        Ok(())
    }

    fn mutated(&mut self, changes: &[(Value, Value)]) {
        for (old, new) in changes {
            self.variables.values_mut().for_each(|value| *value = replace(value, old, new));
        }
    }

    fn detach(&mut self, value: Value) -> Value {
        match value {
            Value::Array(items) => list(items.iter().map(|item| self.detach(item.clone()))),
            other => other,
        }
    }

    fn share_linked(&mut self, _: &Value) -> bool {
        false
    }

    fn identity_seen(&mut self, _: Option<&[Value]>) {
        self.events.push("identity".into());
    }

    fn resource_tags(&mut self, type_name: &str, _: &str) -> Vec<EcoString> {
        vec![type_name.to_lowercase().into()]
    }

    fn call_function(
        &mut self,
        _: Scope,
        name: &str,
        arguments: Vec<Value>,
        block: Option<RubyBlock>,
    ) -> Result<Option<Value>> {
        let first = arguments.first().cloned().unwrap_or_default();
        Ok(Some(match (name, block) {
            ("include", _) => {
                self.events.push(format!("include {first}"));
                Value::Undef
            }
            ("with", Some(block)) => self.session.clone().call_block(self, block, arguments)?,
            ("inline_template", _) => self.inline(&first.to_string())?.into(),
            ("fail", _) => return Err(Error::failed(first.to_string())),
            ("lacking", _) => return Err(Error::unsupported("lacking")),
            _ if name.starts_with("m::") => self.call(name, arguments)?,
            _ => return Ok(None),
        }))
    }

    fn uses_result(&self) -> bool {
        !self.discards_results
    }

    fn block(&self) -> Option<Arity> {
        self.lambda.map(|(count, _)| Arity { min: count, max: Some(count) })
    }

    fn call_block(&mut self, arguments: Vec<Value>) -> Result<Value> {
        self.lambda.unwrap().1(arguments)
    }

    fn parse_type(&mut self, source: &str, local_types: &[EcoString]) -> Result<Value> {
        let local = |name: &str| local_types.iter().find_map(|alias| alias.strip_prefix(name)?.strip_prefix(" = "));
        let resolve = &mut |name: &str| local(name).map(Type::parse).transpose().map(|ty| ty.or(Type::builtin(name)));
        Type::parse_with(source, resolve).map(Value::Type)
    }

    fn resource(&mut self, type_name: &str, title: &str) -> Option<Resource> {
        let parameters = self.variables.get(format!("{type_name}[{title}]").as_str())?.as_hash()?.clone();
        Some(Resource { type_name: type_name.into(), title: title.into(), parameters, ..Resource::default() })
    }

    fn resources(&mut self) -> Vec<(EcoString, EcoString)> {
        vec![self.scope_resource(Scope::Top)]
    }

    fn scope_resource(&mut self, _: Scope) -> (EcoString, EcoString) {
        ("Class".into(), "main".into())
    }

    fn classes(&mut self) -> Vec<EcoString> {
        vec!["settings".into()]
    }

    fn tags(&mut self) -> Vec<EcoString> {
        vec!["class".into()]
    }

    fn module_folder(&mut self, name: &str) -> Option<EcoString> {
        let path = self.path(&format!("modules/{name}"));
        self.world.kind(&path).map(|_| path.into())
    }

    fn node_name(&self) -> EcoString {
        "web1".into()
    }

    fn log(&mut self, level: Level, message: String, _: Option<&str>) {
        self.events.push(format!("{}: {message}", level.name()));
    }

    fn keys_beside(&self, _: &str) -> Vec<EcoString> {
        self.likely_keys.clone()
    }

    fn secret(&mut self, _: &str) {}

    fn call_stack(&self) -> Vec<Location> {
        vec![Location { file: self.path("site.pp").into(), line: 3, column: None }]
    }

    fn interpolate(&mut self, value: &Value) -> Result<Value> {
        let site = self.variable(Scope::Top, "site").unwrap_or_default();
        Ok(value.to_string().replace("%{site}", &site.to_string()).into())
    }

    fn is_explaining(&self) -> bool {
        false
    }

    fn explain(&mut self, text: &str) {
        self.events.push(text.to_owned());
    }
}
