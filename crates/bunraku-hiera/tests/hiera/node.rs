//! A node with a folder of files, some variables, and backends written in Rust.

use bunraku_hiera::{Backend, Found, Host, Query, Request, Session, Settings};
use bunraku_value::{EcoString, Error, Level, Map, PuppetVersion, Result, Type, Value};
use bunraku_world::{Recorder, Tree, World};
use std::rc::Rc;
use std::sync::Arc;

pub fn yaml(text: &str) -> Value {
    bunraku_yaml::from_yaml(text.as_bytes(), bunraku_yaml::Mode::Data).unwrap()
}

pub const TWO_LEVELS: (&str, &str) =
    ("hiera.yaml", "{version: 5, hierarchy: [{name: High, path: high.yaml}, {name: Low, path: low.yaml}]}");

pub struct Repository {
    folder: tempfile::TempDir,
    tree: Tree,
}

impl Repository {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        Repository { tree: Tree::new(folder.path()), folder }
    }

    pub fn root(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    /// `global/hiera.yaml` is the global layer, and `modules/` holds the modules.
    pub fn node(&self, version: PuppetVersion, variables: &str) -> Node<'_> {
        let root = EcoString::from(self.root());
        let global = format!("{root}/global/hiera.yaml");
        let global_config = std::fs::exists(&global).unwrap().then(|| global.into());
        let settings = Settings { root: root.clone(), global_config, environment_layer: true, version };
        Node {
            session: Rc::new(Session::new(Arc::default(), settings)),
            world: self.tree.recorder(),
            root,
            variables: yaml(variables).as_hash().cloned().unwrap_or_default(),
            log: Vec::new(),
            secrets: Vec::new(),
            calls: Vec::new(),
        }
    }
}

pub struct Node<'a> {
    pub session: Rc<Session>,
    pub world: Recorder<'a>,
    root: EcoString,
    pub variables: Map,
    pub log: Vec<String>,
    pub secrets: Vec<String>,
    pub calls: Vec<Rc<Backend>>,
}

impl Node<'_> {
    pub fn ask(&mut self, request: &Request) -> Result<Option<Found>> {
        self.session.clone().lookup(self, request)
    }

    /// The result as Ruby prints it, `missing`, or the error.
    pub fn show(&mut self, request: &Request) -> String {
        let text = match self.ask(request) {
            Ok(found) => found.map_or("missing".into(), |found| found.value.inspect()),
            Err(error) => format!("{:?}: {error}", error.kind),
        };
        text.replace(self.root.as_str(), "")
    }

    pub fn get(&mut self, key: &str) -> String {
        self.show(&Request::key(key))
    }

    /// `arguments` is a YAML list.
    pub fn call(&mut self, function: &str, arguments: &str) -> String {
        match Request::from_call(function, yaml(arguments).as_array().unwrap(), false) {
            Ok(request) => self.show(&request),
            Err(error) => error.to_string(),
        }
    }
}

impl Host for Node<'_> {
    fn world(&self) -> &dyn World {
        &self.world
    }

    fn variable(&mut self, name: &str) -> Result<Option<Value>> {
        Ok(self.variables.get(name.trim_start_matches("::")).cloned())
    }

    fn calling_class(&self) -> Option<EcoString> {
        Some("web::server".into())
    }

    fn module_folder(&mut self, name: &str) -> Option<EcoString> {
        let folder = format!("{}/modules/{name}", self.root);
        self.world.kind(&folder).map(|_| folder.into())
    }

    fn log(&mut self, _: Level, message: String) {
        self.log.push(message.replace(self.root.as_str(), ""));
    }

    fn secret(&mut self, text: &str) {
        self.secrets.push(text.into());
    }

    fn parse_type(&mut self, source: &str) -> Result<Value> {
        Type::parse(source).map(Value::Type)
    }

    fn new_value(&mut self, arguments: Vec<Value>) -> Result<Value> {
        match arguments.as_slice() {
            [target, value] if target.to_s() == "Sensitive" => Ok(Value::Sensitive(value.clone().into())),
            _ => Err(Error::failed(format!("cannot make {}", Value::from(arguments).to_s()))),
        }
    }

    fn has_function(&mut self, name: &str) -> Result<bool> {
        Ok(name != "unknown")
    }

    /// Every backend answers from its option `data`.
    fn call_backend(&mut self, backend: &Rc<Backend>, query: Query<'_>) -> Result<Option<Value>> {
        self.calls.push(backend.clone());
        let data = backend.options.get("data").and_then(Value::as_str).map(|text| yaml(&text.replace('$', "%")));
        let data = data.unwrap_or_else(|| yaml("{old::key: from a function}"));
        match query {
            Query::Hash | Query::Legacy => Ok(Some(data)),
            Query::Key(key) => {
                let value = data.as_hash().unwrap().get(key.as_str());
                value.map(|value| self.session.clone().interpolate(self, value)).transpose()
            }
            Query::Dig(path) => Ok(path.iter().try_fold(&data, |value, key| value.as_hash()?.get(key)).cloned()),
        }
    }
}
