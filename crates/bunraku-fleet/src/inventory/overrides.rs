//! Facts given on the command line.

use super::Facts;
use anyhow::{Context, Result, bail, ensure};
use bunraku_value::{Map, Value};

const DEEPEST_PATH: usize = 32;

/// `NAME=VALUE`, where dots in the name lead into a structured fact.
#[derive(Clone, Debug)]
pub struct FactOverride {
    target: Target,
    name: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Fact,
    TrustedExtension,
    ServerFact,
}

impl std::str::FromStr for FactOverride {
    type Err = anyhow::Error;

    fn from_str(assignment: &str) -> Result<Self> {
        let (name, text) = assignment.split_once('=').context("expected NAME=VALUE")?;
        let (target, name) = match name.trim().trim_start_matches("::").split('.').collect::<Vec<_>>().as_slice() {
            ["trusted", "extensions", name @ ..] => (Target::TrustedExtension, name.join(".")),
            ["trusted", ..] => bail!("of the trusted facts, only trusted.extensions.NAME can be set"),
            ["server_facts", "environment"] => bail!("the environment is set with --environment"),
            ["server_facts", name @ ..] => (Target::ServerFact, name.join(".")),
            name => (Target::Fact, name.join(".")),
        };
        ensure!(name.split('.').all(|step| !step.is_empty()), "the name is incomplete");
        ensure!(name.split('.').count() <= DEEPEST_PATH, "the name has more than {DEEPEST_PATH} parts");
        Ok(FactOverride { target, name, text: text.to_owned() })
    }
}

impl FactOverride {
    pub(crate) fn apply_to_server(&self, server_facts: &mut Map) {
        if self.target == Target::ServerFact {
            server_facts.insert(self.name.as_str().into(), self.text.as_str().into());
        }
    }

    pub(crate) fn apply(&self, facts: &mut Facts) -> Result<()> {
        let name = self.name.as_str();
        match self.target {
            Target::ServerFact => {}
            Target::TrustedExtension => drop(facts.trusted_extensions.insert(name.into(), self.text.as_str().into())),
            Target::Fact => {
                let steps = if facts.values.contains_key(name) { vec![name] } else { name.split('.').collect() };
                let value = self.value(facts.dig(name));
                set(&mut facts.values, &steps, value).with_context(|| format!("Could not set the fact {name}"))?;
            }
        }
        Ok(())
    }

    /// The text as JSON, if it is that. A fact that was text stays text: `os.release.major=12` is not a number.
    fn value(&self, former: Option<&Value>) -> Value {
        let was_text = matches!(former, Some(Value::Str(_)));
        match bunraku_yaml::from_json(self.text.as_bytes()) {
            Ok(value @ (Value::Str(_) | Value::Array(_) | Value::Hash(_))) => value,
            Ok(value) if !was_text && value.to_string() == self.text => value,
            _ => self.text.as_str().into(),
        }
    }
}

fn set(entries: &mut Map, steps: &[&str], value: Value) -> Result<()> {
    let Some((step, rest)) = steps.split_first() else { return Ok(()) };
    let value = replaced(entries.get(*step), rest, value)?;
    entries.insert((*step).into(), value);
    Ok(())
}

fn replaced(former: Option<&Value>, steps: &[&str], value: Value) -> Result<Value> {
    let Some((step, rest)) = steps.split_first() else { return Ok(value) };
    let mut entries = match former {
        Some(Value::Array(items)) => {
            let mut items = items.to_vec();
            let item = step.parse().ok().and_then(|position: usize| items.get_mut(position));
            let item = item.with_context(|| format!("the list has no item `{step}`"))?;
            *item = replaced(Some(item), rest, value)?;
            return Ok(items.into());
        }
        Some(Value::Hash(entries)) => Map::clone(entries),
        None => Map::default(),
        Some(_) => bail!("what comes before `{step}` is a single value"),
    };
    set(&mut entries, steps, value)?;
    Ok(entries.into())
}
