//! A template's change to a string in place.
//!
//! Our strings have no identity, so such a change is followed only where nothing else holds an equal string.

use crate::identity::Moment;
use crate::resources::Parameter;
use crate::scope::ScopeId;
use crate::vm::Vm;
use bunraku_value::{Error, Result, Value};

impl Vm<'_> {
    pub fn rewrite_string(&mut self, scope: ScopeId, name: &str, new: Value) -> Result<()> {
        let refusal = || {
            Error::unsupported(format!(
                "A template changes the string in ${name} in place, and other values may be the same string"
            ))
        };
        let Some(Value::Str(old)) = self.variable(scope, name)? else { return Err(refusal()) };
        let holds = |parameter: &Parameter| holds_string(&parameter.value.borrow(), &old);
        // A parameter of the class or define being evaluated is the very object that its variable holds.
        let own = self.resources[self.scopes[self.scope].resource].parameter(name).filter(|own| holds(own));
        let declared = self.resources.iter().flat_map(|(_, resource)| resource.parameters.iter());
        let is_held_elsewhere = declared.filter(|it| holds(it)).count() > usize::from(own.is_some())
            || self.scopes.all_defaults().chain(self.deferrals.amended_parameters()).any(holds)
            || self.resources.iter().any(|(_, resource)| resource.title == old)
            // A template that has called this one may hold a copy.
            || self.open_templates > 1;
        let mut holders = self.scopes.values_mut().filter(|value| holds_string(value, &old));
        let (Some(variable), None, false) = (holders.next(), holders.next(), is_held_elsewhere) else {
            return Err(refusal());
        };
        own.inspect(|own| *own.value.borrow_mut() = new.clone());
        *variable = new.clone();
        drop(holders);
        self.resources.revision += 1;
        self.mutations.note_string(old);
        // No scope holds a setting, so the one holder may have been another value.
        if self.variable(scope, name)? == Some(new) { Ok(()) } else { Err(refusal()) }
    }

    /// Ends the compile if an unfinished expression, begun at `since`, holds what a string was before a change.
    #[inline]
    pub fn refuse_old_strings(&mut self, since: Moment, is_held: impl Fn(&str) -> bool) {
        if since != self.mutations.now() && self.mutations.old_strings(since).any(is_held) {
            let message = "A template changes a string in place, and the expression around it may hold the same string";
            self.unreported.get_or_insert(Error::unsupported(message));
        }
    }
}

pub fn holds_string(value: &Value, string: &str) -> bool {
    match value {
        Value::Str(text) => text == string,
        Value::Sensitive(secret) => holds_string(secret, string),
        Value::Reference(reference) => reference.title == string,
        Value::Type(of) => of.as_reference().is_some_and(|(_, title)| title == string),
        Value::Object(object) => object.values().any(|part| holds_string(part, string)),
        Value::Iterator(sequence) => holds_string(sequence.source(), string),
        other => other.children().any(|child| holds_string(child, string)),
    }
}
