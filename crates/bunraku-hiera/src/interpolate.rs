//! `%{...}` in data and in hiera.yaml.

use crate::Request;
use crate::config::Text;
use crate::data::interpolates;
use crate::explain::{Step, Subject};
use crate::key::Key;
use crate::search::{Context, Search};
use bunraku_value::{EcoString, Error, Map, Result, Value, bail, eco_format};

/// The longest string that interpolation may build, in bytes.
const MAX_LENGTH: usize = 64 << 20;

/// Where the text being interpolated stands.
#[derive(Default)]
pub struct Site<'a> {
    /// `None` in data, which alone may call functions such as `lookup`.
    config: Option<&'a Text>,
    /// Even Puppet 8 only warns about an undefined variable in a level's locations.
    pub tolerates_undefined: bool,
    /// The variable of `mapped_paths`.
    pub local: Option<(EcoString, Value)>,
    uses: Vec<VariableUse>,
}

/// A variable in a configuration, and the value it had.
pub struct VariableUse {
    key: Key,
    value: Value,
}

impl<'a> Site<'a> {
    pub fn in_config(config: &'a Text) -> Self {
        Site { config: Some(config), ..Site::default() }
    }

    pub fn into_uses(self) -> Vec<VariableUse> {
        self.uses
    }

    fn remember(&mut self, key: Key, value: &Value) {
        // A top-scope variable never changes once it is set.
        let is_settled = key.text.starts_with("::") && !value.is_undef();
        if self.config.is_some() && !is_settled && self.uses.iter().all(|known| known.key.text != key.text) {
            self.uses.push(VariableUse { key, value: value.clone() });
        }
    }
}

impl Search<'_> {
    /// Interpolates a value of the data.
    pub fn interpolate(&mut self, value: &Value) -> Result<Value> {
        self.interpolate_at(value, &mut Site::default())
    }

    pub fn interpolate_text(&mut self, text: &EcoString, site: &mut Site<'_>) -> Result<EcoString> {
        Ok(match self.interpolate_at(&text.clone().into(), site)? {
            Value::Str(text) => text,
            other => other.to_s().into(),
        })
    }

    /// Parts without an interpolation are shared, not copied.
    pub fn interpolate_at(&mut self, value: &Value, site: &mut Site<'_>) -> Result<Value> {
        match value {
            _ if !interpolates(value) => Ok(value.clone()),
            Value::Str(text) => self.substitute(text, site),
            Value::Array(items) => {
                items.iter().map(|item| self.interpolate_at(item, site)).collect::<Result<Vec<_>>>().map(Value::from)
            }
            Value::Hash(entries) => {
                let mut each = |(key, value)| Ok((self.interpolate_at(key, site)?, self.interpolate_at(value, site)?));
                entries.iter().map(&mut each).collect::<Result<Map>>().map(Value::from)
            }
            other => Ok(other.clone()),
        }
    }

    fn substitute(&mut self, text: &str, site: &mut Site<'_>) -> Result<Value> {
        let mut out = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, opened)) = rest.split_once("%{")
            && let Some((inside, after)) = opened.split_once('}')
        {
            out += before;
            rest = after;
            let expression = inside.trim_ascii();
            if matches!(expression, "" | "::" | "\"\"" | "''" | "\"::\"" | "'::'") {
                continue;
            }
            let call = function_call(expression);
            if call.is_some() && site.config.is_some() {
                bail!("Interpolation using method syntax is not allowed in this context");
            }
            let (function, argument) = call.unwrap_or(("scope", expression));
            if function == "alias" && text.len() != inside.len() + "%{}".len() {
                bail!("'alias' interpolation is only permitted if the expression is equal to the entire string");
            }
            let step = || Step::new(Subject::Interpolation, format!("%{{{expression}}}"));
            let value = self.step(step, |search| search.evaluate(function, argument.into(), site).map(Some))?;
            match value.unwrap_or_default() {
                value if function == "alias" => return Ok(value),
                Value::Str(piece) => out += &piece,
                other => out += &other.to_s(),
            }
            if out.len() > MAX_LENGTH {
                return Err(Error::runaway(format!("Interpolation builds more than {MAX_LENGTH} bytes of text")));
            }
        }
        Ok((out + rest).into())
    }

    /// Except under `alias`, the result is interpolated in its turn.
    fn evaluate(&mut self, function: &str, argument: EcoString, site: &mut Site<'_>) -> Result<Value> {
        let (name, value) = match function {
            "alias" => return self.nested_lookup(argument),
            "lookup" | "hiera" => (argument.clone(), self.nested_lookup(argument)?),
            "literal" => (argument.clone(), argument.into()),
            "scope" => {
                let Some(key) = Key::parse(argument.clone()) else { bail!("Syntax error in string: %{{{argument}}}") };
                (eco_format!("scope:{argument}"), self.variable(key, site)?)
            }
            _ => bail!("Unknown interpolation method '{function}'"),
        };
        self.guard(&name, |search| search.interpolate_at(&value, site))
    }

    fn nested_lookup(&mut self, key: EcoString) -> Result<Value> {
        let hiera3_variables = self.context.hiera3_variables && self.context.global_only;
        let found = self.with(Context { hiera3_variables, ..self.context.clone() }).answer(&Request::key(key))?;
        Ok(found.unwrap_or_else(|| "".into()))
    }

    /// What `key` selects of a variable; `Undef` when that is nothing.
    pub fn variable(&mut self, key: Key, site: &mut Site<'_>) -> Result<Value> {
        if let Some((_, item)) = site.local.as_ref().filter(|(name, _)| *name == key.root) {
            return select(&key, item);
        }
        let entry =
            |hash: &Option<bunraku_value::Hash>| hash.as_ref().and_then(|hash| hash.get(key.root.as_str())).cloned();
        let root = match entry(&self.context.overrides) {
            Some(value) => value,
            None => match (self.scope_variable(&key.root)?, entry(&self.context.default_values)) {
                (Some(value), _) | (None, Some(value)) => value,
                (None, None) => self.undefined(&key.root, site)?,
            },
        };
        let value = select(&key, &root)?;
        site.remember(key, &value);
        Ok(value)
    }

    fn undefined(&mut self, name: &str, site: &Site<'_>) -> Result<Value> {
        let message = format!("Undefined variable '{name}'");
        match site.config {
            _ if matches!(name, "facts" | "trusted" | "server_facts") || name.bytes().all(|b| b.is_ascii_digit()) => {}
            _ if !self.session.is_strict() => self.warn_once(message),
            _ if site.tolerates_undefined => {
                self.warn_once(format!("Interpolation failed with '{name}', but compilation continuing"));
            }
            Some(config) => return Err(config.error(message, config.lines_with(&["%{", name]).next())),
            None => return Err(Error::failed(message)),
        }
        Ok(Value::Undef)
    }

    fn scope_variable(&mut self, name: &str) -> Result<Option<Value>> {
        if !self.context.hiera3_variables {
            return self.host.variable(name);
        }
        let value = match name {
            "calling_class" => Some(self.host.calling_class().into()),
            "calling_class_path" => Some(self.host.calling_class().map(|class| class.replace("::", "/")).into()),
            "calling_module" => Some(self.host.variable("module_name")?.unwrap_or_default()),
            _ => self.host.variable(name)?,
        };
        Ok(value.map(|value| if value.as_str() == Some("") { Value::Undef } else { value }))
    }

    pub fn are_unchanged(&mut self, uses: &[VariableUse]) -> Result<bool> {
        for VariableUse { key, value } in uses {
            let root = self.scope_variable(&key.root)?.unwrap_or_default();
            if key.dig(&root)?.unwrap_or(&Value::Undef) != value {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn select(key: &Key, root: &Value) -> Result<Value> {
    Ok(key.dig(root)?.cloned().unwrap_or_default())
}

/// Splits `name('argument')` or `name("argument")`.
fn function_call(expression: &str) -> Option<(&str, &str)> {
    let (name, quoted) = expression.strip_suffix(')')?.split_once('(')?;
    let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let argument = quoted.strip_prefix(quote)?.strip_suffix(quote)?;
    let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (is_name && !argument.is_empty() && !argument.contains(quote)).then_some((name, argument))
}
