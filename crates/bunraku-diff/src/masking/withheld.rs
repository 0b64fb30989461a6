//! The parts of a catalog that Puppet keeps out of its own logs.

use super::values::is_sensitive;
use bunraku_catalog::{Catalog, Data, Resource};
use rustc_hash::FxHashSet;
use std::path::Path;

/// Whether Puppet itself would keep the parameter's value out of its logs.
pub(crate) fn is_withheld(resource: &Resource, parameter: &str) -> bool {
    resource.is_sensitive(parameter)
        || match parameter {
            "content" | "changes" | "checksum_value" => resource.flag("show_diff") == Some(false),
            "value" => {
                resource.flag("show_diff") == Some(false)
                    || resource.text("show_diff") == Some("md5")
                    || resource.flag("secret") == Some(true)
            }
            // `!` and `*` lock an account.
            "password" => resource.type_name == "User" && resource.text("password").is_some_and(|hash| hash.len() > 2),
            _ => false,
        }
}

/// Whether that holds for the files that the resource fetches.
pub(crate) fn withholds_source(resource: &Resource) -> bool {
    is_withheld(resource, "content") || resource.is_sensitive("source")
}

/// The URLs of those files.
pub fn withheld_sources(catalog: &Catalog) -> Vec<&str> {
    let hidden = HiddenConcats::of(catalog);
    let sources = catalog.resources.iter().filter_map(|resource| Some((resource, resource.get("source")?)));
    let withheld = sources.filter(|(resource, _)| withholds_source(resource) || hidden.include(resource));
    withheld.flat_map(|(_, urls)| urls.strings()).collect()
}

/// The names of the concat files that withhold their content, or write through a `File` that does.
struct HiddenConcats<'c>(FxHashSet<&'c str>);

impl<'c> HiddenConcats<'c> {
    fn of(catalog: &'c Catalog) -> Self {
        let of_type = |name| catalog.resources.iter().filter(move |resource| resource.type_name == name);
        let path = |file: &'c Resource| Path::new(file.text("path").unwrap_or(&file.title));
        let quiet: FxHashSet<_> = of_type("File").filter(|file| is_withheld(file, "content")).map(path).collect();
        let files = of_type("Concat_file").filter(|file| is_withheld(file, "content") || quiet.contains(path(file)));
        HiddenConcats(files.flat_map(|file| Self::names(file).chain([file.title.as_str()])).collect())
    }

    fn names(resource: &Resource) -> impl Iterator<Item = &str> {
        ["path", "target", "tag"].into_iter().filter_map(|name| resource.get(name)).flat_map(Data::strings)
    }

    fn include(&self, resource: &Resource) -> bool {
        resource.type_name == "Concat_fragment" && Self::names(resource).any(|name| self.0.contains(name))
    }
}

/// Each with its resource's position.
pub(super) fn withheld_parameters(catalog: &Catalog) -> Vec<(usize, &str)> {
    let hidden = HiddenConcats::of(catalog);
    let mut withheld = Vec::new();
    for (id, resource) in catalog.resources.iter().enumerate() {
        let own = resource.parameters.keys().filter(|name| is_withheld(resource, name));
        withheld.extend(own.map(|name| (id, name.as_str())));
        if hidden.include(resource) {
            withheld.push((id, "content"));
        }
    }
    withheld
}

/// The strings and numbers of these parameters, and of every `Sensitive` value.
pub(super) fn withheld_texts(catalog: &Catalog, withheld: &[(usize, &str)]) -> Vec<Vec<u8>> {
    let mut values: Vec<&Data> = withheld.iter().filter_map(|(id, name)| catalog.resources[*id].get(name)).collect();
    let parameters = catalog.resources.iter().flat_map(|resource| resource.parameters.values());
    parameters.for_each(|value| find_sensitive(value, &mut values));
    let mut texts = Vec::new();
    values.into_iter().for_each(|value| leaves(value, &mut texts));
    texts
}

/// The same of exported resources, which other nodes can read by a query.
pub(super) fn withheld_exports(exports: &[Resource]) -> Vec<Vec<u8>> {
    let mut texts = Vec::new();
    for export in exports {
        let withheld = export.parameters.iter().filter(|(name, _)| is_withheld(export, name));
        withheld.for_each(|(_, value)| leaves(value, &mut texts));
    }
    texts
}

fn find_sensitive<'d>(value: &'d Data, into: &mut Vec<&'d Data>) {
    match value {
        Data::Map(_) if is_sensitive(value) => into.push(value),
        Data::Map(entries) => entries.values().for_each(|item| find_sensitive(item, into)),
        Data::Array(items) => items.iter().for_each(|item| find_sensitive(item, into)),
        _ => {}
    }
}

pub(super) fn leaves(value: &Data, into: &mut Vec<Vec<u8>>) {
    match (value, value.as_bytes()) {
        (_, Some(bytes)) => into.push(bytes.into_owned()),
        (Data::Array(items), _) => items.iter().for_each(|item| leaves(item, into)),
        (Data::Map(entries), _) => {
            let is_frame = |key: &str| key == "__ptype" || (key == "name" && value.rich_type() == Some("Deferred"));
            entries.iter().filter(|(key, _)| !is_frame(key)).for_each(|(_, item)| leaves(item, into));
        }
        (Data::Bool(_), _) => {}
        (number, _) => into.extend(number.scalar_text().map(|digits| digits.as_bytes().to_vec())),
    }
}
