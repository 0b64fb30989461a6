//! What a compile does besides, when its catalog is about to be applied to this host.

use crate::builtins::resolve_deferred;
use crate::loader::ResourceType;
use crate::resources::to_data;
use crate::scope::ScopeId;
use crate::vm::Vm;
use bunraku_catalog::{Catalog, Resource, ResourceKind, TypeSchema};
use bunraku_syntax::Name;
use bunraku_value::{Hash, Location, Result, Value};
use std::sync::Arc;

pub struct Applier<'a> {
    /// Types for which no module is needed. A module's type of the same name goes first.
    pub types: Vec<Arc<TypeSchema>>,
    /// Stands in for `Node::facts`. Gathering is slow, so it is called only once code looks for a fact.
    pub facts: &'a dyn Fn() -> Hash,
}

impl Vm<'_> {
    /// Binds the applier's facts, unless that is done.
    pub fn want_facts(&mut self) {
        let variables = &mut self.scopes[ScopeId::TOP].variables;
        let Some(applier) = self.applier.filter(|_| variables.get(Name::new("facts")).is_none()) else { return };
        let facts = (applier.facts)();
        _ = variables.add("facts".into(), Value::Hash(facts.clone()));
        for (name, value) in facts.iter() {
            // What the code has set by now stays.
            _ = variables.add(name.to_string().into(), value.clone());
        }
    }

    /// Calls the deferred functions in the parameters of the resources that will be applied.
    pub fn resolve_parameters(&mut self) -> Result<()> {
        let applied = self
            .resources
            .iter()
            .filter(|(_, resource)| !resource.is_virtual && matches!(resource.of, ResourceType::Native(_)));
        let places: Vec<_> =
            applied.flat_map(|(id, resource)| (0..resource.parameters.len()).map(move |at| (id, at))).collect();
        for (id, at) in places {
            let value = self.resources[id].parameters[at].value.borrow().clone();
            if let Some(resolved) = self.resolved(&value).map_err(|error| self.blame(error, id))? {
                *self.resources[id].parameters[at].value.borrow_mut() = resolved;
            }
        }
        Ok(())
    }

    /// The same for a catalog that was compiled elsewhere.
    pub fn resolve_catalog(&mut self, mut catalog: Catalog) -> Result<Catalog> {
        // A container has handed its parameters on, and a call must not be made twice.
        let is_container =
            |resource: &Resource| resource.kind == Some(ResourceKind::DefinedType) || resource.type_name == "Class";
        for resource in catalog.resources.iter_mut().filter(|resource| !is_container(resource)) {
            for (_, data) in resource.parameters.0.iter_mut().filter(|(_, data)| data.is_deferred()) {
                let value = Value::from_rich_data(&data.to_value(), &mut |_| Ok(None));
                let resolved = value.and_then(|value| self.resolved(&value)).map_err(|error| {
                    match resource.file.clone().zip(resource.line) {
                        Some((file, line)) => error.at(|| Location { file, line, column: None }),
                        None => error,
                    }
                })?;
                let Some(resolved) = resolved else { continue };
                self.journal.note_if_sensitive(&resolved);
                *data = to_data(&resolved)?;
            }
        }
        Ok(catalog)
    }

    /// `None` if nothing in the value is deferred. The result is sensitive if any argument was.
    fn resolved(&mut self, value: &Value) -> Result<Option<Value>> {
        if !holds(value, &|part| matches!(part, Value::Object(object) if object.as_deferred().is_some())) {
            return Ok(None);
        }
        let resolved = match self.within(self.source, ScopeId::TOP, |vm| resolve_deferred(vm, value))? {
            secret @ Value::Sensitive(_) => secret,
            plain if holds(value, &|part| matches!(part, Value::Sensitive(_))) => Value::Sensitive(Arc::new(plain)),
            plain => plain,
        };
        Ok(Some(resolved))
    }
}

fn holds(value: &Value, is_sought: &dyn Fn(&Value) -> bool) -> bool {
    let inside = |part| holds(part, is_sought);
    is_sought(value)
        || match value {
            Value::Array(items) => items.iter().any(inside),
            Value::Hash(entries) => entries.values().any(inside),
            Value::Sensitive(secret) => inside(secret),
            Value::Object(object) => object.as_deferred().is_some_and(|(_, arguments)| arguments.iter().any(inside)),
            _ => false,
        }
}
