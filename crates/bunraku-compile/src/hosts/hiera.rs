//! What Hiera asks of the evaluator.

use super::Host;
use crate::loader::{DefinitionKind, Function};
use bunraku_hiera::{Backend, Query};
use bunraku_ruby::LookupContext;
use bunraku_value::{EcoString, Level, Result, Value};
use bunraku_world::World;
use std::rc::Rc;

impl bunraku_hiera::Host for Host<'_, '_> {
    fn world(&self) -> &dyn World {
        self.vm.world
    }

    fn variable(&mut self, name: &str) -> Result<Option<Value>> {
        self.vm.variable(self.vm.scope, name)
    }

    fn calling_class(&self) -> Option<EcoString> {
        let mut definitions = self.vm.scopes.ancestry(self.vm.scope).map(|scope| &scope.definition);
        definitions.find(|definition| definition.kind == DefinitionKind::Class).map(|class| class.name.clone())
    }

    fn module_folder(&mut self, name: &str) -> Option<EcoString> {
        self.vm.module_folder(name)
    }

    fn log(&mut self, level: Level, message: String) {
        self.vm.journal.log(level, message);
    }

    fn secret(&mut self, text: &str) {
        self.vm.journal.note_secret(text.into());
    }

    fn parse_type(&mut self, source: &str) -> Result<Value> {
        self.vm.parse_type(source, &[]).map(Value::Type)
    }

    fn new_value(&mut self, arguments: Vec<Value>) -> Result<Value> {
        self.vm.call_by_name("new", arguments, None)
    }

    fn has_function(&mut self, name: &str) -> Result<bool> {
        Ok(self.vm.find_function(name)?.is_some())
    }

    fn call_backend(&mut self, backend: &Rc<Backend>, query: Query<'_>) -> Result<Option<Value>> {
        let key = match query {
            Query::Legacy => return self.vm.call_by_name(&backend.function, Vec::new(), None).map(Some),
            Query::Hash => None,
            Query::Key(key) => Some(key.clone().into()),
            Query::Dig(segments) => Some(segments.to_vec().into()),
        };
        match self.vm.function(&backend.function)? {
            Function::Ruby(function) => {
                let context = LookupContext {
                    id: backend.id,
                    options: &backend.options,
                    module_name: backend.module_name.as_deref(),
                };
                self.vm.ruby.clone().call_backend(&mut self.vm.host(), &function, key, context)
            }
            function => self.vm.call_puppet_backend(&function, backend, key),
        }
    }
}
