//! `openldap_global_conf`: attributes of the entry `cn=config`, compared key by key.

use super::{Provider, Query, allow_only};
use crate::Level;
use crate::step::{Change, Step};
use crate::system::ldap::{Attribute, Connection};
use crate::values::{Parameters, list};
use anyhow::Result;
use bunraku_catalog::{Data, Resource};

pub(super) static PROVIDER: Provider = Provider {
    name: "openldap_global_conf",
    locators: "target",
    attributes: "ensure value",
    variants: &["olc"],
    validate,
    apply,
    refresh: None,
    read,
};

const ENTRY: &str = "cn=config";
const PREFIX: &str = "olc";

/// slapd checks a modification's parts in order, and other TLS settings need these.
const PREREQUISITES: [&str; 3] = ["TLSCACertificateFile", "TLSCertificateFile", "TLSCertificateKeyFile"];

fn validate(resource: &Resource, name: &str, complaints: &mut Vec<String>) {
    allow_only(resource, "ensure", &["present", "absent"], complaints);
    let values: Vec<&Data> = match resource.get("value") {
        Some(Data::Map(entries)) => entries.values().collect(),
        value => value.into_iter().collect(),
    };
    if !values.iter().flat_map(|value| value.flattened()).all(|item| item.scalar_text().is_some()) {
        complaints.push("`value` must be a string, an array of strings, or a hash of those".into());
    }
    if resource.is("ensure", "present") && resource.get("value").is_none() {
        complaints.push("it is present, but has no `value`".into());
    }
    let declared = declared(resource, name);
    for (position, (key, _)) in declared.iter().enumerate() {
        if declared[..position].iter().any(|(earlier, _)| earlier.eq_ignore_ascii_case(key)) {
            complaints.push(format!("`value` has the key {key} twice"));
        }
    }
}

/// slapd numbers the values of an ordered attribute: `{0}value`.
fn without_index(value: &str) -> String {
    let indexed = value.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    indexed.filter(|(index, _)| index.parse::<u32>().is_ok()).map_or(value, |(_, rest)| rest).into()
}

/// The keys, without their prefix, and the values that each should have.
fn declared(resource: &Resource, name: &str) -> Vec<Attribute> {
    let text = |item: &Data| match item {
        Data::Bool(flag) => Some(flag.to_string().to_uppercase()),
        other => Some(without_index(&other.scalar_text()?)),
    };
    let is_absent = resource.is("ensure", "absent");
    let values = |value: &Data| value.flattened().filter(|_| !is_absent).filter_map(text).collect();
    match resource.get("value") {
        Some(Data::Map(entries)) => entries.iter().map(|(key, value)| (key.into(), values(value))).collect(),
        Some(value) => vec![(name.into(), values(value))],
        None if is_absent => vec![(name.into(), Vec::new())],
        None => Vec::new(),
    }
}

fn stored(connection: &mut Connection) -> Result<Vec<Attribute>> {
    let own = |(name, values): &Attribute| {
        Some((name.strip_prefix(PREFIX)?.into(), values.iter().map(|value| without_index(value)).collect()))
    };
    Ok(connection.entry(ENTRY)?.iter().filter_map(own).collect())
}

fn values_of<'a>(stored: &'a [Attribute], key: &str) -> &'a [String] {
    stored.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map_or(&[], |(_, values)| values)
}

fn as_value(values: &[String]) -> Data {
    match values {
        [only] => only.as_str().into(),
        several => list(several.iter().map(String::as_str)),
    }
}

fn apply(step: &mut Step) -> Result<()> {
    let declared = declared(step.resource, step.name());
    let mut connection = Connection::open(&step.settings.ldap_url)?;
    let before = stored(&mut connection)?;
    let mut differing: Vec<_> =
        declared.iter().filter(|(key, values)| values_of(&before, key) != values).cloned().collect();
    let Some((first_key, first_values)) = differing.first() else { return Ok(()) };
    let change = if step.resource.is("ensure", "absent") {
        Change::ensure("present", "absent")
    } else if declared.iter().all(|(key, _)| values_of(&before, key).is_empty()) {
        Change::ensure("absent", "present")
    } else if matches!(step.resource.get("value"), Some(Data::Map(_))) {
        let old = differing.iter().map(|(key, _)| (key.as_str(), as_value(values_of(&before, key))));
        let new = differing.iter().map(|(key, values)| (key.as_str(), as_value(values)));
        Change::new("value", Data::Map(old.collect()), Data::Map(new.collect()))
    } else {
        Change::new("value", as_value(values_of(&before, first_key)), as_value(first_values))
    };
    differing.sort_by_key(|(key, _)| PREREQUISITES.iter().take_while(|name| !name.eq_ignore_ascii_case(key)).count());
    step.change(change, |step| {
        let changes: Vec<_> =
            differing.iter().map(|(key, values)| (format!("{PREFIX}{key}"), values.clone())).collect();
        connection.replace(ENTRY, &changes)?;
        // A new `Security` may have shut us out, though the change was made.
        let after = stored(&mut connection).unwrap_or_else(|_| differing.clone());
        for (key, _) in differing.iter().filter(|(key, values)| values_of(&after, key) != values) {
            step.say(
                Level::Warning,
                &format!("slapd stores {key} in another spelling, so it will change on every run"),
            );
        }
        Ok(())
    })
}

fn read(query: &Query) -> Result<Vec<Resource>> {
    let mut stored = stored(&mut Connection::open(&query.settings.ldap_url)?)?;
    stored.retain(|(key, _)| query.title.is_none_or(|title| title.eq_ignore_ascii_case(key)));
    stored.sort();
    let resource = |(key, values): &Attribute| {
        query.found(key, [("ensure", "present".into()), ("provider", "olc".into()), ("value", as_value(values))])
    };
    Ok(query.or_absent(stored.iter().map(resource).collect()))
}
