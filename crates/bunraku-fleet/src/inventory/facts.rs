//! Fact files, in the shapes that Facter, Puppet and PuppetDB write.

use anyhow::{Context, Result, bail, ensure};
use bunraku_value::{Map, Value};
use bunraku_yaml::Mode;
use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct Facts {
    pub values: Map,
    /// The extensions of the node's certificate, which PuppetDB keeps in a fact named `trusted`.
    pub trusted_extensions: Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
}

impl Format {
    pub(super) fn of_extension(extension: &str) -> Option<Format> {
        match extension.to_ascii_lowercase().as_str() {
            "json" | "facts" => Some(Format::Json),
            "yaml" | "yml" => Some(Format::Yaml),
            _ => None,
        }
    }
}

impl Facts {
    pub fn parse(bytes: &[u8], format: Format) -> Result<Facts> {
        let text = crate::text::decode(bytes)?;
        let document = match format {
            Format::Json => bunraku_yaml::from_json(text.as_bytes()).context("not valid JSON")?,
            Format::Yaml => bunraku_yaml::from_yaml(text.as_bytes(), Mode::Objects).context("not valid YAML")?,
        };
        let mut values = unwrap(&document)?;
        let trusted = values.shift_remove("trusted");
        let extensions = trusted.as_ref().and_then(|trusted| trusted.as_hash()?.get("extensions")?.as_hash());
        Ok(Facts { trusted_extensions: extensions.cloned().unwrap_or_default(), values })
    }

    /// As a Puppet Server submits them to PuppetDB: with what the node's certificate says as the fact `trusted`.
    pub(crate) fn with_trusted(mut self, certname: &str) -> Facts {
        self.values.insert("trusted".into(), bunraku_compile::trusted_facts(certname, &self.trusted_extensions));
        self
    }

    /// The node's own IP addresses.
    pub fn addresses(&self) -> Vec<String> {
        let paths = ["networking.ip", "networking.ip6", "ipaddress", "ipaddress6"];
        let found: BTreeSet<_> = paths.into_iter().filter_map(|path| self.dig(path)?.as_str()).collect();
        found.into_iter().map(str::to_owned).collect()
    }

    /// Follows a path such as `os.release.major` into the facts.
    pub fn dig(&self, path: &str) -> Option<&Value> {
        if let Some(value) = self.values.get(path) {
            return Some(value);
        }
        let mut steps = path.split('.');
        let top = self.values.get(steps.next()?)?;
        steps.try_fold(top, |value, step| match value {
            Value::Array(items) => items.get(step.parse::<usize>().ok()?),
            other => other.as_hash()?.get(step),
        })
    }
}

/// Facter's own output lacks the facts that the agent adds.
pub(crate) fn hint_for_agents_fact(message: &str) -> Option<String> {
    let variable = message.strip_prefix("Unknown variable: '")?.trim_start_matches("::").split('\'').next()?;
    ["clientcert", "clientversion", "clientnoop"].contains(&variable).then(|| {
        format!("the agent adds the fact {variable}, and Facter does not: take the facts from a server, or give --fact")
    })
}

/// Finds the facts inside whatever wraps them.
fn unwrap(document: &Value) -> Result<Map> {
    let fields = match document {
        Value::Hash(fields) => fields,
        Value::Array(items) => return from_list(items),
        Value::Undef => bail!("the file is empty"),
        _ => bail!("expected a mapping from the facts' names to their values"),
    };
    let is_named = fields.contains_key("name") || fields.contains_key("certname");
    if let Some(Value::Hash(parameters)) =
        fields.get("parameters").filter(|_| is_named && fields.contains_key("environment"))
    {
        // A server's cache of nodes, where the facts are mixed with the classifier's parameters.
        return Ok(Map::clone(parameters));
    }
    match (fields.get("values"), fields.get("facts")) {
        (Some(Value::Hash(values)), _) if is_named => Ok(Map::clone(values)),
        (_, Some(Value::Hash(facts))) if fields.contains_key("certname") => match facts.get("data") {
            Some(Value::Array(rows)) if facts.contains_key("href") => from_rows(rows),
            _ => Ok(Map::clone(facts)),
        },
        _ => Ok(Map::clone(fields)),
    }
}

/// The answer to a PuppetDB query: one row per fact, or one fact set.
fn from_list(items: &[Value]) -> Result<Map> {
    let mut owners = items.iter().filter_map(|item| item.as_hash()?.get("certname"));
    let first = owners.next();
    ensure!(owners.all(|owner| Some(owner) == first), "it holds the facts of several nodes; save one file per node");
    match items {
        [] => bail!("it holds an empty list"),
        [set] if set.as_hash().is_some_and(|fields| fields.contains_key("facts")) => unwrap(set),
        rows => from_rows(rows),
    }
}

fn from_rows(rows: &[Value]) -> Result<Map> {
    let entry = |row: &Value| Some((row.as_hash()?.get("name")?.clone(), row.as_hash()?.get("value")?.clone()));
    let entries = rows.iter().enumerate().map(|(position, row)| {
        entry(row).with_context(|| format!("item {} of the list has no `name` and `value`", position + 1))
    });
    entries.collect()
}
