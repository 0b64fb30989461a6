//! Hiera backends written in the Puppet language, and the context object that they are given.

use crate::eval::{Block, Use};
use crate::loader::Function;
use crate::vm::Vm;
use bunraku_hiera::Backend;
use bunraku_value::{Error, Map, Result, Value, bail};
use std::rc::Rc;

const CONTEXT_TYPE: &str = "Puppet::LookupContext";
const METHODS: [&str; 11] = [
    "environment_name",
    "module_name",
    "not_found",
    "explain",
    "interpolate",
    "cache",
    "cache_all",
    "cache_has_key",
    "cached_value",
    "cached_entries",
    "cached_file_data",
];

#[derive(Default)]
pub struct Backends {
    /// The calls in progress, each with its context.
    active: Vec<(Value, Rc<Backend>)>,
    /// Set by `not_found`, which leaves the function by way of an error.
    gave_up: bool,
}

impl Backends {
    /// The backend, if `receiver.method` is a method of its context.
    pub fn of_context(&self, receiver: &Value, method: &str) -> Option<Rc<Backend>> {
        let (_, backend) = self.active.iter().rfind(|(context, _)| context == receiver)?;
        METHODS.contains(&method).then(|| backend.clone())
    }
}

impl Vm<'_> {
    pub(super) fn call_puppet_backend(
        &mut self,
        function: &Function,
        backend: &Rc<Backend>,
        key: Option<Value>,
    ) -> Result<Option<Value>> {
        let context = self.parse_type(CONTEXT_TYPE, &[])?.instantiate(&[], &mut self.host())?;
        let arguments = key.into_iter().chain([backend.options.clone().into(), context.clone()]).collect();
        self.backends.active.push((context, backend.clone()));
        let result = self.call(function, arguments, None, Use::Kept);
        self.backends.active.pop();
        if std::mem::take(&mut self.backends.gave_up) { Ok(None) } else { result.map(Some) }
    }

    pub fn call_context_method(
        &mut self,
        backend: &Backend,
        method: &str,
        arguments: &[Value],
        block: Option<&Block>,
    ) -> Result<Value> {
        match (method, arguments, block) {
            ("environment_name", [], None) => return Ok(self.settings.environment.clone().into()),
            ("module_name", [], None) => return Ok(backend.module_name.clone().into()),
            ("not_found", [], None) => {
                self.backends.gave_up = true;
                return Err(Error::unsupported("not_found() outside a backend"));
            }
            ("explain", [], Some(block)) if self.hiera.is_explaining() => {
                let text = self.call_block(block, &[])?;
                self.hiera.note(&text.to_string());
            }
            ("explain", [], Some(_)) => {}
            ("interpolate", [value], None) => return self.hiera.clone().interpolate(&mut self.host(), value),
            ("cache", [key, value], None) => {
                backend.cache.borrow_mut().insert(key.clone(), value.clone());
                return Ok(value.clone());
            }
            ("cache_all", [Value::Hash(entries)], None) => backend.cache.borrow_mut().extend(Map::clone(entries)),
            ("cache_has_key", [key], None) => return Ok(backend.cache.borrow().contains_key(key).into()),
            ("cached_value", [key], None) => return Ok(backend.cache.borrow().get(key).cloned().unwrap_or_default()),
            ("cached_entries", [], block) => {
                let entries = Value::from(backend.cache.borrow().clone());
                let Some(block) = block else { return Ok(entries.items()?.into_owned().into()) };
                self.call_by_name("each", vec![entries], Some(block))?;
            }
            ("cached_file_data", [path @ Value::Str(_)], block) => {
                let content = self.call_by_name("file", vec![path.clone()], None)?;
                return block.map_or(Ok(content.clone()), |block| self.call_block(block, &[content]));
            }
            _ => bail!("{CONTEXT_TYPE}'s {method} does not take these arguments"),
        }
        Ok(Value::Undef)
    }
}
