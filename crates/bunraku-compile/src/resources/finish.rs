//! The last steps of a compile: late overrides, checks, and what containers hand down.

use super::{Parameter, ResourceId};
use crate::eval::Mismatches;
use crate::loader::{Definition, ResourceType};
use crate::suggest::near_name;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_value::{Error, Result, Value};
use std::collections::VecDeque;

/// The metaparameters that a container hands down, if it lies within `Class[main]`.
const INHERITED: [Name<&str>; 7] = [
    Name::new("noop"),
    Name::new("schedule"),
    Name::new("audit"),
    Name::new("loglevel"),
    Name::new("alias"),
    Name::new("tag"),
    Name::new("stage"),
];

impl Vm<'_> {
    pub fn finish(&mut self) -> Result<()> {
        self.resolve_arrows()?;
        for id in self.resources.ids().skip(ResourceId::MAIN_CLASS.index()) {
            self.finish_resource(id).map_err(|error| self.blame(error, id))?;
        }
        self.hand_down_from_main()?;
        if let Some(((type_name, title), overrides)) = self.deferrals.overrides.first() {
            let error = Error::failed(format!("Could not find resource(s) {type_name}[{title}] for overriding"));
            return Err(self.at_position(error, overrides.first().map(|first| first.position)));
        }
        self.reject_unrealized()?;
        let mut aliased = Vec::new();
        for id in self.resources.ids() {
            if !self.resources[id].is_virtual {
                self.check_relationships(id).map_err(|error| self.blame(error, id))?;
                aliased.extend(self.resources[id].parameter("alias").map(|_| id));
            }
        }
        // An alias that came by override or from a container must be unique too, though nothing can refer to it.
        aliased.into_iter().try_for_each(|id| self.add_explicit_aliases(id))
    }

    /// Adds the resource's place, and the chain of classes that led to it.
    #[cold]
    pub fn blame(&self, error: Error, id: ResourceId) -> Error {
        let mut error = self.at_position(error, self.resources[id].declared_at);
        error.trace.extend(std::iter::successors(self.declarer(id), |id| self.declarer(*id)).map(|id| self.frame(id)));
        error
    }

    fn finish_resource(&mut self, id: ResourceId) -> Result<()> {
        if !self.deferrals.overrides.is_empty() {
            let key = (self.resources[id].type_name.clone(), self.resources[id].title.clone());
            let overrides = self.deferrals.overrides.shift_remove(&key).unwrap_or_default();
            overrides.iter().try_for_each(|amendment| self.apply_override(id, amendment))?;
        }
        let resource = &self.resources[id];
        if !resource.is_evaluated {
            self.resources.inherit_tags(id, self.scopes[resource.scope].resource);
        }
        let resource = &self.resources[id];
        match &resource.of {
            _ if resource.is_checked => Ok(()),
            ResourceType::Defined(definition) => self.check_definition_parameters(id, &definition.clone()),
            of => match resource.parameters.iter().find(|parameter| !of.accepts(&parameter.name)) {
                Some(unknown) => Err(Error::failed(format!("{resource} has no parameter named '{}'", unknown.name))
                    .with_hint(near_name(&unknown.name, of.attribute_names()))),
                None => Ok(()),
            },
        }
    }

    fn check_definition_parameters(&mut self, id: ResourceId, definition: &Definition) -> Result<()> {
        let parameters = definition.parameters();
        let mut mismatches = Mismatches::default();
        for unknown in self.resources[id].parameters.iter().filter(|given| !definition.accepts(&given.name)) {
            mismatches.unknown(&unknown.name, parameters);
        }
        let types = &definition.parameter_types;
        let values: Vec<_> =
            parameters.iter().map(|it| self.resources[id].parameter(&it.name).map(Parameter::value)).collect();
        self.check_by_name(parameters, types, values.iter().map(Option::as_ref), &mut mismatches)?;
        mismatches.into_result(&self.resources[id])
    }

    fn hand_down_from_main(&mut self) -> Result<()> {
        let mut seen = vec![false; self.resources.len()];
        let mut queue = VecDeque::from([ResourceId::MAIN_CLASS]);
        while let Some(container) = queue.pop_front() {
            if self.resources[container].contained.is_empty() || std::mem::replace(&mut seen[container.index()], true) {
                continue;
            }
            let given = self.resources[container].parameters.among(INHERITED);
            let inherited: Vec<_> = given.map(|it| (it.name.clone(), it.value())).collect();
            for at in 0..self.resources[container].contained.len() {
                let id = self.resources[container].contained[at];
                for (name, value) in inherited.iter().filter(|(_, value)| !value.is_undef()) {
                    if self.resources[id].get(name).is_none() {
                        self.resources.set(id, name, value.clone())?;
                    }
                }
                self.resources.inherit_tags(id, container);
                queue.push_back(id);
            }
        }
        Ok(())
    }

    fn check_relationships(&mut self, id: ResourceId) -> Result<()> {
        let given = self.resources[id].parameters.among(Parameter::RELATIONSHIPS);
        for (name, targets, position) in given.map(|it| (it.name.clone(), it.value(), it.position)).collect::<Vec<_>>()
        {
            self.check_targets(&name, &targets).map_err(|error| self.at_position(error, position))?;
        }
        Ok(())
    }

    fn check_targets(&mut self, parameter: &str, targets: &Value) -> Result<()> {
        let found = match targets {
            Value::Undef => return Ok(()),
            Value::Array(targets) => {
                return targets.iter().try_for_each(|target| self.check_targets(parameter, target));
            }
            Value::Sensitive(target) => return self.check_targets(parameter, target),
            Value::Reference(target) if !target.title.is_empty() => self.find_reference(target)?,
            Value::Str(target) => self.find_by_text(target)?,
            other => self.find_by_text(&other.to_string())?,
        };
        found
            .map(drop)
            .ok_or_else(|| Error::failed(format!("Could not find resource '{targets}' in parameter '{parameter}'")))
    }
}
