//! Running the body of a class, a node or an instance of a defined type.

use super::{Parameter, ResourceId};
use crate::IndexSet;
use crate::eval::{Mismatches, Use};
use crate::loader::{Body, Definition, DefinitionKind, ResourceType};
use crate::scope::{Scope, ScopeId};
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::{Expr, ExprKind};
use bunraku_value::text::concat;
use bunraku_value::{EcoString, ErrorKind, Frame, Result, Value, bail, eco_format};
use std::rc::Rc;

thread_local! {
    /// It is too long to be made without allocating.
    static CALLER_MODULE_NAME: Name = "caller_module_name".into();
}

impl Vm<'_> {
    /// Tells whether there were any.
    pub(super) fn evaluate_waiting_bodies(&mut self) -> Result<bool> {
        let waiting =
            std::mem::take(&mut self.deferrals.bodies).into_iter().filter(|id| !self.resources[*id].is_evaluated);
        let (still_virtual, ready): (Vec<_>, Vec<_>) = waiting.partition(|id| self.resources[*id].is_virtual);
        self.deferrals.bodies = still_virtual;
        for id in &ready {
            self.evaluate_resource(*id).map_err(|mut error| {
                // A defined type runs long after its declaration, so the way there is no longer on the stack.
                let declarers = std::iter::successors(Some(*id), |id| self.declarer(*id)).skip(1);
                error.trace.extend(declarers.map(|id| self.frame(id)));
                error
            })?;
        }
        Ok(!ready.is_empty())
    }

    pub(super) fn declarer(&self, id: ResourceId) -> Option<ResourceId> {
        Some(self.scopes[self.resources[id].scope].resource).filter(|declarer| *declarer != ResourceId::MAIN_CLASS)
    }

    #[cold]
    pub(super) fn frame(&self, id: ResourceId) -> Frame {
        let resource = &self.resources[id];
        let position = resource.declared_at.or_else(|| match &resource.of {
            ResourceType::Defined(definition) if definition.kind == DefinitionKind::Node => definition.position(),
            _ => None,
        });
        Frame { what: eco_format!("{resource}"), location: position.map(|position| self.locate(position)) }
    }

    pub(super) fn evaluate_resource(&mut self, id: ResourceId) -> Result<()> {
        let resource = &mut self.resources[id];
        let ResourceType::Defined(definition) = resource.of.clone() else { return Ok(()) };
        if std::mem::replace(&mut resource.is_evaluated, true) {
            return Ok(());
        }
        self.run_body(id, definition).map_err(|mut error| match error.location {
            Some(_) => {
                error.trace.push(self.frame(id));
                error
            }
            None => self.at_position(error, self.resources[id].position),
        })
    }

    fn run_body(&mut self, id: ResourceId, definition: Rc<Definition>) -> Result<()> {
        let declared_in = self.resources[id].scope;
        self.resources.inherit_tags(id, self.scopes[declared_in].resource);
        if let Some(parent) = definition.parent.get().and_then(|parent| self.class_resource(parent)) {
            self.evaluate_resource(parent)?;
        }
        let inherited = match definition.parent.get().map(|parent| (parent, parent.scope.get())) {
            Some((parent, None)) => bail!("Could not find scope for {}", parent.name),
            parent => parent.and_then(|(_, scope)| scope),
        };
        let scope = self.scopes.add(definition.clone(), id, Some(declared_in), inherited);
        if definition.kind != DefinitionKind::Define {
            self.resources.add_class(&definition.name)?;
        }
        self.enter_scope(id, scope)?;

        let outcome = self.within(definition.source, scope, |vm| match &definition.body {
            Body::None => Ok(()),
            Body::Parameterized(code) => match vm.eval_block(&code.body, Use::Discarded) {
                Err(error) if !matches!(error.kind, ErrorKind::Return(_) | ErrorKind::Next(_)) => Err(error),
                _ => Ok(()),
            },
            Body::Node(code, captures) => {
                vm.temporaries().matches.extend(captures.clone());
                let outcome = vm.eval_block(&code.body, Use::Discarded).map(drop);
                if captures.is_some() {
                    vm.temporaries().matches.clear();
                }
                outcome
            }
        });
        if definition.kind == DefinitionKind::Define {
            self.scopes.retire(scope);
        }
        outcome
    }

    /// Gives a new scope its variables, and a class its stage.
    pub fn enter_scope(&mut self, id: ResourceId, scope: ScopeId) -> Result<()> {
        let definition = self.scopes[scope].definition.clone();
        self.within(definition.source, scope, |vm| {
            let caller = vm.scopes[scope].parent.map(|parent| vm.scopes[parent].definition.module.clone());
            vm.scopes[scope].assign("module_name".into(), definition.module.clone().into())?;
            if let Some(caller) = caller {
                vm.scopes[scope].assign(CALLER_MODULE_NAME.with(Name::clone), caller.into())?;
            }
            if definition.kind == DefinitionKind::Class {
                vm.look_up_parameters(id, &definition)?;
            }
            let [title, name] = vm.resources[id].title_variables();
            vm.scopes[scope].assign("title".into(), title)?;
            vm.scopes[scope].assign("name".into(), name)?;
            if definition.kind != DefinitionKind::Define {
                definition.scope.set(Some(scope));
            }
            vm.bind_parameters(id, &definition)
        })?;
        if definition.kind == DefinitionKind::Class { self.place_in_stage(id) } else { Ok(()) }
    }

    /// The keys of the current class's parameters that have no value yet, and those that their defaults look up.
    pub fn parameter_keys(&self) -> Vec<EcoString> {
        let Scope { definition, resource, .. } = &self.scopes[self.scope];
        let unset = definition.parameters().iter().filter(|it| self.resources[*resource].get(&it.name).is_none());
        let keys = unset.flat_map(|parameter| {
            [
                Some(concat([&definition.name, "::", &parameter.name])),
                parameter.default.as_ref().and_then(key_looked_up),
            ]
        });
        keys.flatten().collect::<IndexSet<_>>().into_iter().collect()
    }

    fn look_up_parameters(&mut self, id: ResourceId, class: &Definition) -> Result<()> {
        for parameter in class.parameters() {
            if self.resources[id].get(&parameter.name).is_some() {
                continue;
            }
            let key = concat([&class.name, "::", &parameter.name]);
            let Some(found) = self.hiera.clone().class_parameter(&mut self.host(), &key)? else { continue };
            let value = self.accept_found(found);
            if !value.is_undef() || parameter.default.is_none() {
                self.resources.set(id, &parameter.name, value)?;
            }
        }
        Ok(())
    }

    fn bind_parameters(&mut self, id: ResourceId, definition: &Definition) -> Result<()> {
        self.resources[id].parameters.make_room_for(definition.parameters().len());
        self.temporaries().locals = std::mem::take(&mut self.scopes.spare_locals);
        let bound = self.in_block(|vm| {
            let given = vm.resources[id].parameters.iter().filter(|it| it.name != "name" && it.name != "title");
            let given = given.map(|given| (&given.name, given.value()));
            vm.scopes[vm.scope].temporaries.bind_by_name(definition.parameters(), given);
            vm.bind_defaults(definition.parameters(), |vm, name, default| {
                let value = vm.as_parameter_value(default)?;
                let parameter = Parameter::implied(name.clone(), value.clone(), &vm.resources[id].author);
                vm.resources.set_parameter(id, parameter).map(|()| value)
            })?;
            Ok(std::mem::take(&mut vm.temporaries().locals))
        });
        // Where a default looks up a key in vain, the definition is the only place that Puppet names.
        let mut bound = bound.map_err(|mut error| {
            let location = definition.position().map(|position| self.locate(position));
            error.trace.push(Frame { what: eco_format!("the parameters of {}", definition.name), location });
            error
        })?;

        let mut mismatches = Mismatches::default();
        let (declared, others) = bound.split_at(definition.parameters().len());
        for other in others.iter().filter(|other| !definition.accepts(&other.name)) {
            mismatches.unknown(&other.name, definition.parameters());
        }
        let types = &definition.parameter_types;
        let values = declared.iter().map(|local| local.value.as_ref());
        self.check_by_name(definition.parameters(), types, values, &mut mismatches)?;
        mismatches.into_result(&self.resources[id])?;
        self.resources[id].is_checked = self.resources[id].parameter("title").is_none();

        let scope = &mut self.scopes[self.scope];
        bound.drain(..).try_for_each(|local| scope.assign(local.name, local.value.unwrap_or_default()))?;
        self.scopes.spare_locals = bound;
        Ok(())
    }

    /// A class is in the stage that it names, or else in that of the class which declared it.
    fn place_in_stage(&mut self, id: ResourceId) -> Result<()> {
        let resource = &self.resources[id];
        let own = resource.get("stage").filter(Value::is_truthy);
        let named = own
            .clone()
            .or_else(|| self.resources[self.scopes[resource.scope].resource].get("stage").filter(Value::is_truthy));
        let stage = match named {
            None => ResourceId::MAIN_STAGE,
            Some(name) => match self.find_resource("Stage", &name.to_string())? {
                Some(stage) => stage,
                None => bail!("Could not find stage {name} specified by {}", self.resources[id]),
            },
        };
        if own.is_none() && stage != ResourceId::MAIN_STAGE {
            self.resources.set(id, "stage", self.resources[stage].title.clone().into())?;
        }
        self.resources.contain(stage, id);
        Ok(())
    }
}

/// The key in `lookup('key', ...)`.
fn key_looked_up(expr: &Expr) -> Option<EcoString> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    match (&call.callee.kind, &call.arguments.first()?.kind) {
        (ExprKind::Name(function), ExprKind::Str(key)) if function == "lookup" => Some(key.clone()),
        _ => None,
    }
}
