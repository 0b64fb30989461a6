//! Amending a resource after its declaration.

use super::{Parameter, Parameters, ResourceId};
use crate::loader::Definition;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_value::{EcoString, Error, Result, Value};
use std::rc::Rc;

#[derive(Clone)]
pub struct Override {
    pub parameters: Vec<Rc<Parameter>>,
    pub author: Rc<Definition>,
    pub position: Position,
}

impl Vm<'_> {
    /// Applies it now if the resource exists, or else when the compile ends.
    pub fn add_override(&mut self, type_name: &EcoString, title: &EcoString, amendment: Override) -> Result<()> {
        match self.find_resource(type_name, title)? {
            Some(id) => self.apply_override(id, &amendment),
            None => {
                self.deferrals.overrides.entry((type_name.clone(), title.clone())).or_default().push(amendment);
                Ok(())
            }
        }
    }

    pub(super) fn apply_override(&mut self, id: ResourceId, amendment: &Override) -> Result<()> {
        let resource = &self.resources[id];
        if let Some(repeated) = Parameters::from(&amendment.parameters[..]).first_repeated() {
            let message = format!("Duplicate parameter '{}' in an override of {resource}", repeated.name);
            return Err(self.at_position(Error::failed(message), repeated.position));
        }
        if !Rc::ptr_eq(&resource.author, &amendment.author) && !amendment.author.may_override(&resource.author) {
            let message = format!("Only subclasses can override parameters, and {resource} was declared elsewhere");
            return Err(self.at_position(Error::failed(message), Some(amendment.position)));
        }
        if resource.is_evaluated {
            let message = format!("Attempt to override an already evaluated resource, {resource}, with new values");
            self.frown(Some(amendment.position), message)?;
        }
        self.resources[id].is_checked = false;
        amendment.parameters.iter().try_for_each(|parameter| self.override_parameter(id, parameter))
    }

    fn override_parameter(&mut self, id: ResourceId, new: &Rc<Parameter>) -> Result<()> {
        let resource = &self.resources[id];
        let Some(current) = resource.parameter(&new.name) else { return self.resources.set_parameter(id, new.clone()) };
        let is_a_default = |parameter: &Parameter| {
            let mut defaults = self.scopes.defaults(resource.scope, &resource.type_name);
            defaults.any(|default| default.name == parameter.name && default.value == parameter.value)
        };
        if is_a_default(new) {
            return Ok(());
        }
        if !(new.author.may_override(&current.author)
            || Rc::ptr_eq(&new.author, &current.author) && is_a_default(current))
        {
            let place = current.position.map(|position| format!(" at {}", self.locate(position))).unwrap_or_default();
            let message = format!("Parameter '{}' is already set on {resource}{place}; cannot redefine", new.name);
            return Err(self.at_position(Error::failed(message), new.position));
        }
        if !new.appends {
            return self.resources.set_parameter(id, new.clone());
        }
        let mut joined = Vec::new();
        [current, &**new].iter().for_each(|part| part.value.borrow().flatten_into(&mut joined));
        let (name, author) = (new.name.clone(), new.author.clone());
        self.resources.set_parameter(id, Parameter { name, value: Value::from(joined).into(), author, ..**new })
    }
}
