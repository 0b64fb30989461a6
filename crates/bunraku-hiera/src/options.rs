//! `lookup_options`: how each key merges and converts. Gathered once per node and module.

use crate::key::{Key, LOOKUP_OPTIONS};
use crate::layer::{Layer, Tier};
use crate::merge::Strategy;
use crate::search::Search;
use bunraku_value::{EcoString, Error, ErrorKind, Regexp, Result, Value, bail};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

#[derive(Default)]
pub struct KeyOptions {
    pub merge: Option<Value>,
    convert_to: Option<Value>,
}

#[derive(Default)]
pub struct OptionCache {
    global: OnceCell<Rc<Rules>>,
    /// The global and environment layers together.
    environment: OnceCell<Rc<Rules>>,
    /// By module, or under the empty name for keys of no module.
    by_module: RefCell<FxHashMap<EcoString, Rc<Rules>>>,
    in_default_hierarchy: RefCell<FxHashMap<EcoString, Rc<Rules>>>,
}

/// A `lookup_options` hash, with its patterns compiled.
#[derive(Default)]
struct Rules {
    hash: Value,
    /// Each with the text that its matches start with.
    patterns: Vec<(EcoString, Regexp, Value)>,
}

impl Rules {
    fn new(hash: Value) -> Result<Rc<Rules>> {
        let mut patterns = Vec::new();
        for (key, options) in hash.as_hash().into_iter().flatten() {
            if let Some(pattern) = key.as_str().filter(|key| key.starts_with('^')) {
                patterns.push((literal_start(pattern).into(), Regexp::new(pattern)?, options.clone()));
            }
        }
        Ok(Rc::new(Rules { hash, patterns }))
    }

    /// These rules, then `weaker` for the keys that they lack.
    fn over(self: Rc<Self>, weaker: Value) -> Result<Rc<Rules>> {
        match (&self.hash, weaker) {
            (_, Value::Undef) => Ok(self),
            (Value::Undef, weaker) => Rules::new(weaker),
            (stronger, weaker) => Rules::new(Strategy::Hash.merge(stronger, &weaker)?),
        }
    }

    fn entry(&self, key: &str) -> Result<Option<&Value>> {
        if let Some(exact) = self.hash.as_hash().and_then(|hash| hash.get(key)).filter(|entry| !entry.is_undef()) {
            return Ok(Some(exact));
        }
        for (start, pattern, entry) in &self.patterns {
            let may_match = key.starts_with(start.as_str()) || key.contains('\n');
            if may_match && pattern.is_match_remembered(key)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    fn for_key(&self, key: &Key) -> Result<KeyOptions> {
        match self.entry(&key.root)?.filter(|entry| entry.is_truthy()) {
            Some(Value::Hash(options)) => {
                let option = |name: &str| options.get(name).filter(|value| !value.is_undef()).cloned();
                Ok(KeyOptions { merge: option("merge"), convert_to: option("convert_to") })
            }
            // Puppet searches a string for the options' names, so `key: deep` passes and does nothing.
            Some(Value::Str(text)) if !text.contains("merge") && !text.contains("convert_to") => {
                Ok(KeyOptions::default())
            }
            Some(_) => bail!("The {LOOKUP_OPTIONS} for key '{}' must be a hash", key.root),
            None => Ok(KeyOptions::default()),
        }
    }
}

impl Search<'_> {
    pub fn options_for(&mut self, key: &Key) -> Result<KeyOptions> {
        self.cached_rules(&self.session.options.by_module, key, |search| {
            if search.context.global_only {
                return search.global_rules();
            }
            let rules = search.environment_rules()?;
            let Some(module) = key.module() else { return Ok(rules) };
            match search.options_in(Tier::Module(module))? {
                None => Ok(rules),
                // An empty `lookup_options:` in a module cancels those of the other layers.
                Some(Value::Undef) => Ok(Rc::default()),
                Some(own) => rules.over(own),
            }
        })
    }

    pub fn default_options_for(&mut self, layer: &Layer, key: &Key) -> Result<KeyOptions> {
        self.cached_rules(&self.session.options.in_default_hierarchy, key, |search| {
            let found = search.find_in_default_levels(layer, &Key::plain(LOOKUP_OPTIONS.into()), &Strategy::Hash)?;
            Rules::new(validated(found, key.module())?.unwrap_or_default())
        })
    }

    fn cached_rules(
        &mut self,
        cache: &RefCell<FxHashMap<EcoString, Rc<Rules>>>,
        key: &Key,
        gather: impl FnOnce(&mut Search<'_>) -> Result<Rc<Rules>>,
    ) -> Result<KeyOptions> {
        let module = key.module().unwrap_or_default();
        if let Some(rules) = cache.borrow().get(module) {
            return rules.for_key(key);
        }
        let session = self.session;
        let source_count = session.sources.borrow().len();
        let rules = session.trace.without(|| gather(&mut self.with(self.context.inherited())))?;
        session.sources.borrow_mut().truncate(source_count);
        cache.borrow_mut().insert(module.into(), rules.clone());
        rules.for_key(key)
    }

    fn global_rules(&mut self) -> Result<Rc<Rules>> {
        let cell = &self.session.options.global;
        if let Some(rules) = cell.get() {
            return Ok(rules.clone());
        }
        let rules = Rules::new(self.options_in(Tier::Global)?.unwrap_or_default())?;
        Ok(cell.get_or_init(|| rules).clone())
    }

    fn environment_rules(&mut self) -> Result<Rc<Rules>> {
        let cell = &self.session.options.environment;
        if let Some(rules) = cell.get() {
            return Ok(rules.clone());
        }
        let rules = self.global_rules()?.over(self.options_in(Tier::Environment)?.unwrap_or_default())?;
        Ok(cell.get_or_init(|| rules).clone())
    }

    fn options_in(&mut self, tier: Tier<'_>) -> Result<Option<Value>> {
        let found = self.find_in_tier(tier, &Key::plain(LOOKUP_OPTIONS.into()), &Strategy::Hash)?;
        validated(found, if let Tier::Module(name) = tier { Some(name) } else { None })
    }

    /// Applies `convert_to`.
    pub fn convert(&mut self, key: &Key, options: &KeyOptions, value: Value) -> Result<Value> {
        let Some(convert_to) = &options.convert_to else { return Ok(value) };
        let key = &key.text;
        let mut arguments = convert_to.as_array().map_or_else(|| vec![convert_to.clone()], <[Value]>::to_vec);
        let target = match arguments.first().cloned().unwrap_or_default() {
            Value::Str(source) => self.host.parse_type(&source).map_err(|error| {
                let context =
                    format!("Invalid data type in lookup_options for key '{key}' could not parse '{source}', error");
                prefixed(&context, error)
            })?,
            other => other,
        };
        arguments.splice(..arguments.len().min(1), [target, value]);
        let converted = self.host.new_value(arguments);
        let converted = converted
            .map_err(|error| prefixed(&format!("The convert_to lookup_option for key '{key}' raised error"), error))?;
        if matches!(converted, Value::Sensitive(_)) {
            self.session.trace.redact();
        }
        self.session.trace.note(|| format!("Converted to {}, from {LOOKUP_OPTIONS}", convert_to.inspect()));
        Ok(converted)
    }
}

/// The letters after a pattern's `^` that stand for themselves, but for the last, which a quantifier may follow.
fn literal_start(pattern: &str) -> &str {
    let rest = if pattern.contains('|') { "" } else { &pattern[1..] };
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(byte)).count();
    &rest[..length.saturating_sub(1)]
}

fn prefixed(context: &str, mut error: Error) -> Error {
    if error.kind == ErrorKind::Failed {
        error.message = format!("{context}: {}", error.message);
    }
    error
}

fn validated(found: Option<Value>, module: Option<&str>) -> Result<Option<Value>> {
    let hash = match &found {
        None | Some(Value::Undef) => return Ok(found),
        Some(Value::Hash(hash)) => hash,
        Some(_) => bail!("value of {LOOKUP_OPTIONS} must be a hash"),
    };
    for key in hash.keys() {
        let Some(key) = key.as_str() else { bail!("all {LOOKUP_OPTIONS} keys must be strings") };
        let Some(module) = module else { continue };
        let (name, rule) = match key.strip_prefix('^') {
            Some(pattern) => (pattern, "patterns must match a key starting with"),
            None => (key, "keys must start with"),
        };
        if !name.strip_prefix(module).is_some_and(|rest| rest.starts_with("::")) {
            bail!("all {LOOKUP_OPTIONS} {rule} module name '{module}'");
        }
    }
    Ok(found)
}
