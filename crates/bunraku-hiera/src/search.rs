//! One lookup, from the request down to the layers.

use crate::explain::{Step, Subject};
use crate::key::{Key, LOOKUP_OPTIONS};
use crate::layer::Tier;
use crate::merge::Strategy;
use crate::{Host, Legacy, Request, Session};
use bunraku_value::{EcoString, Error, Hash, Level, Result, Value, bail};
use std::rc::Rc;

/// How deep lookups may nest through interpolation.
const MAX_NESTING: usize = 50;
/// How many steps interpolation may add to one lookup. Each level of nesting can multiply them.
const MAX_NESTED_STEPS: usize = 200_000;

/// A lookup in progress. Its methods are spread over the modules for each of its stages.
pub struct Search<'a> {
    pub session: &'a Session,
    pub host: &'a mut dyn Host,
    pub context: Context,
}

#[derive(Clone, Default)]
pub struct Context {
    pub overrides: Option<Hash>,
    pub default_values: Option<Hash>,
    pub legacy: Option<Rc<Legacy>>,
    pub global_only: bool,
    /// Variables are seen as Hiera 3 sees them, `calling_class` included.
    pub hiera3_variables: bool,
}

impl Context {
    /// What a separate lookup, made during this one, takes over.
    pub fn inherited(&self) -> Context {
        Context { overrides: None, default_values: None, ..self.clone() }
    }
}

impl Search<'_> {
    pub fn with(&mut self, context: Context) -> Search<'_> {
        Search { session: self.session, host: self.host, context }
    }

    pub fn answer(&mut self, request: &Request) -> Result<Option<Value>> {
        if let Some(legacy) = &request.legacy {
            let message = format!("The function '{}' is deprecated in favor of using 'lookup'.", legacy.function);
            self.warn_once(message);
            self.context.legacy = Some(Rc::new(legacy.clone()));
            self.context.global_only |= !self.has_version5_environment()?;
        }
        let entry = |hash: &Option<Hash>, name: &str| hash.as_ref().and_then(|hash| hash.get(name)).cloned();
        for name in request.names() {
            if let Some(value) = entry(&self.context.overrides, name) {
                return request.checked(format_args!("Value found for key '{name}' in override hash"), value).map(Some);
            }
            if let Some(value) = self.find(name, request.merge.as_ref())? {
                return request.checked("Found value", value).map(Some);
            }
        }
        for name in request.names() {
            if let Some(value) = entry(&self.context.default_values, name) {
                let subject = format_args!("Value found for key '{name}' in default values hash");
                return request.checked(subject, value).map(Some);
            }
        }
        request.default.clone().map(|value| request.checked("Default value", value)).transpose()
    }

    fn find(&mut self, name: &EcoString, merge: Option<&Value>) -> Result<Option<Value>> {
        self.step(
            || Step::new(Subject::Key, name),
            |search| {
                if name.strip_prefix(LOOKUP_OPTIONS).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')) {
                    search.session.trace.note(|| "This key is reserved".into());
                    return Ok(None);
                }
                let key =
                    Key::parse(name.clone()).ok_or_else(|| Error::failed(format!("Syntax error in key: '{name}'")))?;
                let options = search.options_for(&key)?;
                let strategy = Strategy::parse(merge.or(options.merge.as_ref()))?;
                if let Some(chosen) = merge.or(options.merge.as_ref()) {
                    let origin = if merge.is_some() { "the call" } else { LOOKUP_OPTIONS };
                    search.session.trace.note(|| format!("Merge {}, from {origin}", chosen.inspect()));
                }
                let found = search.find_in_layers(&key, &strategy)?;
                found.map(|value| search.convert(&key, &options, value)).transpose()
            },
        )
    }

    fn find_in_layers(&mut self, key: &Key, strategy: &Strategy) -> Result<Option<Value>> {
        let first_source = self.session.sources.borrow().len();
        let merged = match self.context.global_only {
            true => self.find_in_tier(Tier::Global, key, strategy)?,
            false => {
                let tiers = [Some(Tier::Global), Some(Tier::Environment), key.module().map(Tier::Module)];
                strategy.gather(&tiers, |tier| tier.map_or(Ok(None), |tier| self.find_in_tier(tier, key, strategy)))?
            }
        };
        let select = |root: Option<Value>| match root {
            Some(root) if !key.segments.is_empty() => Ok(key.dig(&root)?.cloned()),
            other => Ok::<_, Error>(other),
        };
        if let Some(value) = select(merged)? {
            return Ok(Some(value));
        }
        self.session.sources.borrow_mut().truncate(first_source);
        if self.context.global_only { Ok(None) } else { select(self.find_in_default_hierarchy(key)?) }
    }

    /// Runs `work`, failing if it comes back to `name`.
    pub fn guard<T>(&mut self, name: &EcoString, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        {
            let mut names = self.session.in_progress.borrow_mut();
            if names.contains(name) {
                bail!("Recursive lookup detected in [{}]", names.join(", "));
            }
            if names.len() >= MAX_NESTING {
                return Err(Error::unsupported(format!("Lookups nest more than {MAX_NESTING} deep at '{name}'")));
            }
            let steps = &self.session.nested_steps;
            steps.set(steps.get() + usize::from(!names.is_empty()));
            if steps.get() > MAX_NESTED_STEPS {
                return Err(Error::runaway(format!("A lookup needs more than {MAX_NESTED_STEPS} interpolations")));
            }
            names.push(name.clone());
        }
        let result = work(self);
        self.session.in_progress.borrow_mut().pop();
        result
    }

    /// Runs `work` as one step of the explanation, if there is one.
    pub fn step(
        &mut self,
        step: impl FnOnce() -> Step,
        work: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        if !self.session.trace.is_on() {
            return work(self);
        }
        self.session.trace.open(step());
        let result = work(self);
        self.session.trace.close(&result);
        result
    }

    pub fn warn(&mut self, message: String) {
        self.host.log(Level::Warning, message);
    }

    pub fn warn_once(&mut self, message: String) {
        if !self.session.warned.borrow().contains(&message) {
            self.session.warned.borrow_mut().insert(message.clone());
            self.warn(message);
        }
    }
}
