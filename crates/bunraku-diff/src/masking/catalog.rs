//! A whole catalog, fit to publish.

use super::{Secrets, is_withheld, whole, withholds_source};
use crate::pairing::by_title;
use bunraku_catalog::{Catalog, Data, Map, Resource};
use ecow::{EcoString, eco_format};
use rustc_hash::FxHashSet;

impl Secrets {
    /// `other` is the other side's catalog, which decides whether a mask says changed or unchanged.
    pub fn mask_catalog(&self, catalog: &Catalog, other: Option<&Catalog>) -> Catalog {
        let counterparts = other.map(|other| by_title(other, catalog)).unwrap_or_default();
        let counterpart = |id: usize| Some(&other?.resources[(*counterparts.get(id)?)?]);
        let originals = || catalog.resources.iter().enumerate();
        let mut resources: Vec<Resource> =
            originals().map(|(id, resource)| self.mask_resource(resource, counterpart(id))).collect();
        // Titles that differ only in their secrets must stay distinct.
        let mut masked_titles = FxHashSet::default();
        for (id, resource) in
            resources.iter_mut().enumerate().filter(|(id, masked)| masked.title != catalog.resources[*id].title)
        {
            if !masked_titles.insert(resource.to_string()) {
                resource.title = eco_format!("{} ({id})", resource.title);
            }
        }
        let hidden = originals()
            .filter(|(id, resource)| withholds_source(resource) || counterpart(*id).is_some_and(withholds_source));
        let hidden: FxHashSet<&str> = hidden.map(|(_, resource)| resource.title.as_str()).collect();
        let metadata = |of: fn(&Catalog) -> &Map| {
            let masked = |(title, entry): (&EcoString, &Data)| {
                let theirs = other.and_then(|other| of(other).get(title));
                let entry = if hidden.contains(title.as_str()) { &without_checksums(entry, theirs) } else { entry };
                (self.mask_name(title), self.mask_value(entry, theirs))
            };
            of(catalog).iter().map(masked).collect()
        };
        Catalog {
            name: catalog.name.clone(),
            environment: catalog.environment.clone(),
            version: catalog.version.clone(),
            code_id: catalog.code_id.clone(),
            tags: self.mask_names(&catalog.tags),
            classes: self.mask_names(&catalog.classes),
            resources,
            edges: catalog.edges.clone(),
            metadata: metadata(|catalog| &catalog.metadata),
            recursive_metadata: metadata(|catalog| &catalog.recursive_metadata),
            from_puppetdb: catalog.from_puppetdb,
        }
    }

    fn mask_names(&self, names: &[EcoString]) -> Vec<EcoString> {
        names.iter().map(|name| self.mask_name(name)).collect()
    }

    fn mask_resource(&self, resource: &Resource, other: Option<&Resource>) -> Resource {
        let parameter = |(name, value): (&EcoString, &Data)| {
            let theirs = other.and_then(|other| other.get(name));
            let withheld = is_withheld(resource, name) || other.is_some_and(|other| is_withheld(other, name));
            (name.clone(), if withheld { whole(value, theirs) } else { self.mask_value(value, theirs) })
        };
        Resource {
            type_name: resource.type_name.clone(),
            title: self.mask_name(&resource.title),
            tags: resource.tags.iter().map(|tag| self.mask_name(&tag.into())).collect(),
            file: resource.file.as_ref().map(|file| self.mask_name(file)),
            parameters: resource.parameters.iter().map(parameter).collect(),
            sensitive_parameters: resource.sensitive_parameters.clone(),
            ..*resource
        }
    }
}

/// The resources that hold a mask, as those of a report's catalogs may.
pub fn masked_resources(catalog: &Catalog) -> impl Iterator<Item = usize> {
    let is_masked = |id: &usize| {
        let resource = &catalog.resources[*id];
        let metadata =
            [&catalog.metadata, &catalog.recursive_metadata].into_iter().filter_map(|map| map.get(&resource.title));
        resource.parameters.values().chain(metadata).any(Data::holds_mask)
            || Data::Str(resource.title.clone()).holds_mask()
    };
    (0..catalog.resources.len()).filter(is_masked)
}

/// A static catalog's checksum of withheld content is a hash of it.
fn without_checksums(metadata: &Data, other: Option<&Data>) -> Data {
    match metadata {
        Data::Array(items) => {
            let others = other.and_then(Data::as_array).unwrap_or_default();
            Data::Array(items.iter().enumerate().map(|(at, item)| without_checksums(item, others.get(at))).collect())
        }
        Data::Map(entries) => {
            let entry = |(key, value): (&EcoString, &Data)| {
                let theirs = other.and_then(|other| other.get(key));
                (key.clone(), if key == "value" { whole(value, theirs) } else { without_checksums(value, theirs) })
            };
            Data::Map(entries.iter().map(entry).collect())
        }
        scalar => scalar.clone(),
    }
}
