//! What becomes of a catalog on its way into PuppetDB.

use crate::jsonb;
use bunraku_catalog::{Catalog, Data, Provenance, Resource};
use bunraku_value::{EcoString, Value};

/// Lists whose order means nothing, and which are stored sorted.
const UNORDERED: [&str; 8] = ["alias", "audit", "before", "check", "notify", "require", "subscribe", "tag"];

/// Puppet adds the object's address, which differs in each compile.
const REDACTED: &str = "#<Sensitive [value redacted]>";

/// The catalog as PuppetDB would give it back. Its own resources keep their positions, and its exports follow.
pub fn as_stored(catalog: &Catalog, provenance: &Provenance) -> Catalog {
    Catalog { resources: stored_resources(catalog, provenance, |_| true), from_puppetdb: true, ..catalog.clone() }
}

/// The resources, exports included, that are `wanted`.
pub fn stored_resources(
    catalog: &Catalog,
    provenance: &Provenance,
    wanted: impl Fn(&Resource) -> bool,
) -> Vec<Resource> {
    let all = catalog.resources.iter().chain(&provenance.storage.exports);
    let store = |resource: &Resource| stored(resource, provenance.storage.aliasing.get(&resource.type_name));
    all.filter(|resource| wanted(resource)).map(store).collect()
}

fn stored(original: &Resource, aliasing: Option<&EcoString>) -> Resource {
    let mut resource = Resource { kind: None, sensitive_parameters: Vec::new(), ..original.clone() };
    // So that a few resources do not keep their whole catalog's table of tags alive.
    resource.tags = original.tags.iter().collect();
    let parameters = &mut resource.parameters;
    parameters.0.iter_mut().for_each(|(_, value)| stringify(value));
    if let Some(attribute) = aliasing {
        let mut aliases: Vec<Data> = parameters.get("alias").into_iter().flat_map(Data::flattened).cloned().collect();
        aliases.extend(parameters.get(attribute).filter(|name| !aliases.contains(name)).cloned());
        if !aliases.is_empty() {
            parameters.insert("alias", aliases);
        }
    }
    for name in UNORDERED {
        if let Some(Data::Array(items)) = parameters.get_mut(name) {
            items.sort_by(|left, right| left.scalar_text().cmp(&right.scalar_text()));
        }
    }
    parameters.0.retain(|(name, _)| !original.is_sensitive(name));
    jsonb::normalize_map(parameters);
    resource
}

/// Makes text of what JSON cannot hold. A value whose text is not known, such as a module's object, stays as it is.
fn stringify(value: &mut Data) {
    if value.rich_type().is_some() {
        if let Ok(rich) = Value::from_rich_data(&value.to_value(), &mut |_| Ok(None)) {
            *value = Data::from_value(&rich, key_text, value_text);
        }
        return;
    }
    match value {
        Data::Array(items) => items.iter_mut().for_each(stringify),
        Data::Map(entries) => entries.0.iter_mut().for_each(|(_, item)| stringify(item)),
        _ => {}
    }
}

fn value_text(value: &Value) -> String {
    match value {
        Value::Sensitive(_) => REDACTED.to_owned(),
        Value::Default | Value::Regexp(_) => value.to_string(),
        other => other.to_s().to_string(),
    }
}

fn key_text(key: &Value) -> String {
    match key.as_str() {
        Some(reserved @ ("__ptype" | "__pvalue")) => format!("reserved key: {reserved}"),
        _ => key.to_s().to_string(),
    }
}
