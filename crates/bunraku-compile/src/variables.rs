//! Reading variables by their short or qualified names.

use crate::scope::{ScopeId, Temporaries};
use crate::settings::is_puppet_setting;
use crate::source::SourceId;
use crate::suggest::near_name;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_syntax::ast::Span;
use bunraku_value::text::split_last_segment;
use bunraku_value::{Error, Map, Result, Value, bail};

impl Vm<'_> {
    /// `None` when there is no such variable.
    pub fn variable(&mut self, scope: ScopeId, name: &str) -> Result<Option<Value>> {
        let found = self.bound_variable(scope, name);
        if self.applier.is_some() && matches!(found, Ok(None)) {
            self.want_facts();
            return self.bound_variable(scope, name);
        }
        found
    }

    fn bound_variable(&mut self, scope: ScopeId, name: &str) -> Result<Option<Value>> {
        let sought = Name::new(name);
        if sought.is_qualified() {
            return self.qualified_variable(name.strip_prefix("::").unwrap_or(name));
        }
        match self.scopes.visible_from(scope).find_map(|scope| scope.own_variable(sought)) {
            Some(Some(value)) => Ok(Some(value.clone())),
            Some(None) => bail!("A parameter's default expression reads ${name}, which has no value yet"),
            None if matches!(name, "module_name" | "caller_module_name") => Ok(Some(Value::Undef)),
            None => Ok(name.parse().ok().map(|group| self.match_variable(scope, group))),
        }
    }

    fn qualified_variable(&mut self, name: &str) -> Result<Option<Value>> {
        let Some((class_name, name)) = split_last_segment(name) else {
            return Ok(self.scopes[ScopeId::TOP].variables.get(Name::new(name)).cloned());
        };
        if class_name == "settings" {
            return match self.settings.variable(name) {
                _ if matches!(name, "name" | "title") => Ok(Some(class_name.into())),
                None if is_puppet_setting(name) => Err(Error::unsupported(format!(
                    "$settings::{name} is not known without the Puppet Server's configuration"
                ))),
                value => Ok(value),
            };
        }
        let class_scope = self.find_class(class_name)?.and_then(|class| class.scope.get());
        let mut lineage =
            std::iter::successors(class_scope, |id| self.scopes[*id].inherited).map(|id| &self.scopes[id]);
        let name = Name::new(name);
        Ok(lineage.find_map(|scope| scope.variables.get(name).or_else(|| scope.own_variable(name)?)).cloned())
    }

    pub fn match_variable(&self, scope: ScopeId, group: usize) -> Value {
        let captures = self.scopes.visible_from(scope).find_map(|scope| scope.temporaries.matches.last());
        captures.and_then(|captures| captures.get(group)).cloned().unwrap_or_default()
    }

    /// The value of `$name`, where reading it takes nothing but a look.
    #[inline]
    pub fn peek_variable(&self, name: &Name) -> Option<&Value> {
        let value = if name.is_qualified() {
            self.peek_qualified(name.strip_prefix("::").unwrap_or(name))
        } else {
            let name = name.borrowed();
            self.scopes.visible_from(self.scope).find_map(|scope| scope.own_variable(name))?
        };
        value.filter(|value| !matches!(value, Value::Symbol(_)))
    }

    #[inline(never)]
    fn peek_qualified(&self, name: &str) -> Option<&Value> {
        let (scope, name) = match split_last_segment(name) {
            Some((class_name, name)) => (self.loaded.class_scope(class_name)?, name),
            None => (ScopeId::TOP, name),
        };
        self.scopes[scope].variables.get(Name::new(name))
    }

    /// `$name` in a manifest.
    #[inline]
    pub fn eval_variable(&mut self, name: &Name, span: Span) -> Result<Value> {
        match self.peek_variable(name) {
            Some(value) => Ok(value.clone()),
            None => self.seek_variable(name, span),
        }
    }

    #[cold]
    fn seek_variable(&mut self, name: &str, span: Span) -> Result<Value> {
        match self.variable(self.scope, name)? {
            Some(Value::Symbol(symbol)) if symbol == "undef" => Ok(Value::Undef),
            Some(value) => Ok(value),
            None => match self.frown(Some(self.position(span)), format!("Unknown variable: '{name}'.")) {
                Ok(()) => Ok(Value::Undef),
                Err(error) => {
                    let visible = self.visible_variables(self.scope);
                    Err(error.with_hint(near_name(name, visible.keys().filter_map(Value::as_str))))
                }
            },
        }
    }

    /// Every variable that has a short name in the scope, outermost first, without those that are `undef`.
    pub fn visible_variables(&self, id: ScopeId) -> Map {
        let scope = &self.scopes[id];
        let mut visible = scope.enclosing.map(|enclosing| self.visible_variables(enclosing)).unwrap_or_default();
        if let Some(inherited) = scope.inherited {
            visible.extend(self.visible_variables(inherited));
        }
        let locals = scope.temporaries.locals.iter().filter_map(|local| Some((&local.name, local.value.as_ref()?)));
        for (name, value) in scope.variables.iter().chain(locals) {
            match value {
                Value::Undef => visible.shift_remove(name.as_str()),
                value => visible.insert(name.text().clone().into(), value.clone()),
            };
        }
        visible
    }

    /// Runs code in a scope as if no lambda or match were in progress there, as functions and templates run.
    pub fn within_bare<T>(
        &mut self,
        source: SourceId,
        scope: ScopeId,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let hidden = std::mem::take(&mut self.scopes[scope].temporaries);
        self.scopes.hidden.push(hidden);
        let result = self.within(source, scope, run);
        self.scopes[scope].temporaries = self.scopes.hidden.pop().unwrap_or_default();
        result
    }

    /// Runs code whose assignments end with it.
    pub fn in_block<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.temporaries().open_block();
        let result = run(self);
        self.temporaries().close_block(mark);
        result
    }

    pub fn temporaries(&mut self) -> &mut Temporaries {
        &mut self.scopes[self.scope].temporaries
    }
}
