//! The plain values that go into withheld content: those of classes, of defines and of Hiera.

use super::credentials::{SHORTEST_CREDENTIAL, may_be_secret};
use super::values::is_sensitive;
use super::withheld::withheld_parameters;
use bunraku_catalog::{Catalog, Data, Provenance, Resource, ResourceKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// Short texts, many of which are sought at once in a few long ones.
#[derive(Default)]
struct Sought<'t>(FxHashMap<[u8; SHORTEST_CREDENTIAL], Vec<&'t str>>);

impl<'t> Sought<'t> {
    fn new(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut sought = Sought::default();
        for text in texts {
            text.as_bytes().first_chunk().into_iter().for_each(|start| sought.0.entry(*start).or_default().push(text));
        }
        sought
    }

    /// Gives up those that the text holds.
    fn strike_off(&mut self, text: &[u8]) {
        for (start, window) in text.array_windows().enumerate() {
            if let Some(alike) = self.0.get_mut(window) {
                alike.retain(|sought| !text[start..].starts_with(sought.as_bytes()));
            }
        }
    }

    fn left(self) -> impl Iterator<Item = &'t str> {
        self.0.into_values().flatten()
    }
}

/// The values that the `withheld` texts hold, each with its name as in `Provenance::named_values`.
pub(super) fn find<'c>(
    catalog: &'c Catalog,
    provenance: Option<&'c Provenance>,
    withheld: &[Vec<u8>],
) -> Vec<(String, &'c str)> {
    let mut values = FxHashSet::default();
    each_named(catalog, provenance, &mut |_, value| _ = values.insert(value));
    let mut sought = Sought::new(values.iter().copied());
    withheld.iter().for_each(|text| sought.strike_off(text));
    sought.left().for_each(|value| _ = values.remove(value));
    let mut found = Vec::new();
    each_named(catalog, provenance, &mut |name, value| {
        found.extend(values.contains(value).then(|| (name.to_lowercase(), value)));
    });
    found
}

/// The values that no title has, nor any parameter that the agent acts on and would log.
pub(super) fn otherwise_unseen<'t>(values: impl Iterator<Item = &'t str>, catalogs: &[&Catalog]) -> Vec<&'t str> {
    let mut sought = Sought::new(values);
    for catalog in catalogs {
        let withheld: FxHashSet<(usize, &str)> = withheld_parameters(catalog).into_iter().collect();
        for ((id, resource), is_container) in catalog.resources.iter().enumerate().zip(containers(catalog)) {
            sought.strike_off(resource.title.as_bytes());
            if is_container {
                // It recurs in tags and in the paths of manifests.
                sought.strike_off(owner(resource).to_lowercase().as_bytes());
                continue;
            }
            for (_, value) in resource.parameters.iter().filter(|(name, _)| !withheld.contains(&(id, name))) {
                each_string(&mut String::new(), value, &mut |_, text| sought.strike_off(text.as_bytes()));
            }
        }
    }
    sought.left().collect()
}

fn each_named<'c>(catalog: &'c Catalog, provenance: Option<&'c Provenance>, visit: &mut dyn FnMut(&str, &'c str)) {
    let mut visit = |name: &str, value: &'c str| {
        if may_be_secret(value.as_bytes()) {
            visit(name, value);
        }
    };
    provenance.into_iter().flat_map(|known| &known.named_values).for_each(|(name, value)| visit(name, value));
    let mut name = String::new();
    for (resource, _) in catalog.resources.iter().zip(containers(catalog)).filter(|(_, is_container)| *is_container) {
        for (parameter, value) in resource.parameters.iter().filter(|(name, _)| !resource.is_sensitive(name)) {
            name.clear();
            name.extend([owner(resource), "::", parameter]);
            each_string(&mut name, value, &mut visit);
        }
    }
}

/// Leaves out what is `Sensitive`.
fn each_string<'d>(name: &mut String, value: &'d Data, visit: &mut dyn FnMut(&str, &'d str)) {
    match value {
        Data::Str(text) => visit(name, text),
        Data::Array(items) => items.iter().for_each(|item| each_string(name, item, visit)),
        Data::Map(entries) if !is_sensitive(value) => {
            let length = name.len();
            for (key, item) in entries.iter() {
                name.extend([".", key]);
                each_string(name, item, visit);
                name.truncate(length);
            }
        }
        _ => {}
    }
}

/// The name of a class, or of a defined type.
fn owner(container: &Resource) -> &str {
    if container.type_name == "Class" { &container.title } else { &container.type_name }
}

/// For each resource, whether it is a class or an instance of a define.
fn containers(catalog: &Catalog) -> Vec<bool> {
    let is_defined = |resource: &Resource| {
        resource.type_name == "Class"
            || resource.kind == Some(ResourceKind::DefinedType)
            || resource.type_name.contains("::")
    };
    let mut containers: Vec<bool> = catalog.resources.iter().map(is_defined).collect();
    catalog.edges.iter().for_each(|edge| containers[edge.source] = true);
    containers
}
