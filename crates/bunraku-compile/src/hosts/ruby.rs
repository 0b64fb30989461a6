//! What Ruby code asks of the evaluator.

use super::Host;
use crate::eval::Use;
use crate::identity::deep_copy;
use crate::scope::ScopeId;
use crate::vm::Vm;
use bunraku_catalog::capitalize;
use bunraku_ruby::{Arity, Resource, RubyBlock, Scope};
use bunraku_value::{EcoString, Level, Location, Map, Result, Value};
use bunraku_world::World;

impl Host<'_, '_> {
    fn scope_id(&self, scope: Scope) -> ScopeId {
        match scope {
            Scope::Caller => self.vm.scope,
            Scope::Global => self.vm.scopes.global(self.vm.scope),
            Scope::Top => ScopeId::TOP,
        }
    }
}

impl bunraku_ruby::Host for Host<'_, '_> {
    fn world(&self) -> &dyn World {
        self.vm.world
    }

    fn variable(&mut self, scope: Scope, name: &str) -> Option<Value> {
        self.vm.variable(self.scope_id(scope), name).unwrap_or_else(|error| {
            // Ruby cannot be told from here, so the compile fails when the call returns.
            self.vm.unreported.get_or_insert(error);
            None
        })
    }

    fn variables(&mut self, scope: Scope) -> Map {
        self.vm.want_facts();
        self.vm.visible_variables(self.scope_id(scope))
    }

    fn set_variable(&mut self, scope: Scope, name: &str, value: Value) -> Result<()> {
        let scope = self.scope_id(scope);
        self.vm.scale.admit(&value)?;
        self.vm.scopes[scope].assign(name.into(), value)
    }

    fn rewrite_variable(&mut self, scope: Scope, name: &str, new: Value) -> Result<()> {
        self.vm.rewrite_string(self.scope_id(scope), name, new)
    }

    fn mutated(&mut self, changes: &[(Value, Value)]) {
        self.vm.apply_mutations(changes);
    }

    fn detach(&mut self, value: Value) -> Value {
        self.vm.detach(value)
    }

    fn share_linked(&mut self, value: &Value) -> bool {
        self.vm.share_linked(value)
    }

    fn identity_seen(&mut self, values: Option<&[Value]>) {
        self.vm.rely_on_identity(values);
    }

    fn call_function(
        &mut self,
        scope: Scope,
        name: &str,
        arguments: Vec<Value>,
        block: Option<RubyBlock>,
    ) -> Result<Option<Value>> {
        let Some(function) = self.vm.find_function(name)? else { return Ok(None) };
        let block = block.map(|block| self.vm.ruby_block(block, self.block));
        let fetched = self.vm.sharing.len();
        let call = |vm: &mut Vm| vm.call(&function, arguments, block.as_ref(), Use::Kept);
        let result = self.vm.within(self.vm.source, self.scope_id(scope), call)?;
        // Ruby code often changes what it has looked up. A real copy has no other holder to be sought.
        let is_just_fetched = name == "lookup" && self.vm.sharing.is_newest(fetched, &result);
        Ok(Some(if is_just_fetched { deep_copy(&result) } else { result }))
    }

    fn uses_result(&self) -> bool {
        matches!(self.usage, Use::Kept)
    }

    fn block(&self) -> Option<Arity> {
        self.block.map(|block| block.arity())
    }

    fn call_block(&mut self, arguments: Vec<Value>) -> Result<Value> {
        self.run_block(&arguments)
    }

    fn parse_type(&mut self, source: &str, local_types: &[EcoString]) -> Result<Value> {
        self.vm.parse_type(source, local_types).map(Value::Type)
    }

    fn resource(&mut self, type_name: &str, title: &str) -> Option<Resource> {
        let type_name = capitalize(type_name);
        let id = self
            .vm
            .find_resource(&type_name, &if type_name == "Class" { capitalize(title) } else { title.into() })
            .ok()??;
        let resource = &self.vm.resources[id];
        Some(Resource {
            type_name,
            title: resource.title.clone(),
            from_title: resource
                .title_attributes()
                .iter()
                .map(|(name, value)| (name.text().clone().into(), value.clone()))
                .collect(),
            parameters: resource
                .parameters
                .iter()
                .map(|parameter| (parameter.name.text().clone().into(), parameter.value()))
                .collect(),
            is_virtual: resource.is_virtual,
            is_exported: resource.is_exported,
        })
    }

    fn resource_tags(&mut self, type_name: &str, title: &str) -> Vec<EcoString> {
        let found = self.vm.find_resource(type_name, title).ok().flatten();
        found.map(|id| self.vm.resources.tag_names.names(&self.vm.resources[id].tags)).unwrap_or_default()
    }

    fn resources(&mut self) -> Vec<(EcoString, EcoString)> {
        self.vm.resources.iter().map(|(_, resource)| (resource.type_name.clone(), resource.title.clone())).collect()
    }

    fn scope_resource(&mut self, scope: Scope) -> (EcoString, EcoString) {
        let resource = &self.vm.resources[self.vm.scopes[self.scope_id(scope)].resource];
        (resource.type_name.clone(), resource.title.clone())
    }

    fn classes(&mut self) -> Vec<EcoString> {
        self.vm.resources.classes.clone()
    }

    fn tags(&mut self) -> Vec<EcoString> {
        self.vm.resources.tag_names.names(&self.vm.resources.catalog_tags)
    }

    fn module_folder(&mut self, name: &str) -> Option<EcoString> {
        self.vm.module_folder(name)
    }

    fn node_name(&self) -> EcoString {
        self.vm.node.name.clone()
    }

    fn log(&mut self, level: Level, message: String, once: Option<&str>) {
        match once {
            Some(key) => self.vm.journal.log_once(level, key, message),
            None => self.vm.journal.log(level, message),
        }
    }

    fn secret(&mut self, text: &str) {
        self.vm.journal.note_secret(text.into());
    }

    fn call_stack(&self) -> Vec<Location> {
        self.vm.calls.iter().rev().map(|call| self.vm.locate(*call)).collect()
    }

    fn interpolate(&mut self, value: &Value) -> Result<Value> {
        self.vm.hiera.clone().interpolate(self, value)
    }

    fn keys_beside(&self, key: &str) -> Vec<EcoString> {
        let keys = self.vm.parameter_keys();
        if keys.iter().any(|other| other == key) { keys } else { Vec::new() }
    }

    fn is_explaining(&self) -> bool {
        self.vm.hiera.is_explaining()
    }

    fn explain(&mut self, text: &str) {
        self.vm.hiera.note(text);
    }
}
