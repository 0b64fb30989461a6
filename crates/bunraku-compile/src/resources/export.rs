//! From the finished resources to a catalog, as Puppet would write it.

use super::parameters::NameFilter;
use super::{Parameter, Resource, ResourceId};
use crate::IndexMap;
use crate::journal::fingerprint;
use crate::loader::{DefinitionKind, ResourceType};
use crate::source::Position;
use crate::vm::Vm;
use bunraku_catalog::{Catalog, Data, Edge, Input, Provenance, TagTable};
use bunraku_syntax::Name;
use bunraku_value::{EcoString, Error, Result, Value, bail, eco_format};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::sync::Arc;

/// In bytes. Resources can share a large value, which is then written for each.
const LARGEST_CATALOG: usize = 512 << 20;

impl Vm<'_> {
    pub fn export(&mut self) -> Result<(Catalog, Provenance)> {
        let kept: Vec<ResourceId> =
            self.resources.iter().filter(|(_, resource)| !resource.is_virtual).map(|(id, _)| id).collect();
        let mut positions = vec![None; self.resources.len()];
        kept.iter().enumerate().for_each(|(position, id)| positions[id.index()] = Some(position));

        let mut catalog = Catalog {
            name: self.node.name.clone(),
            environment: self.settings.environment.clone(),
            tags: self.resources.tag_names.names(&self.resources.catalog_tags),
            classes: self.resources.classes.clone(),
            resources: Vec::with_capacity(kept.len()),
            ..Catalog::default()
        };
        let mut provenance = Provenance::default();
        catalog.edges.reserve(kept.len());
        provenance.declared_by.reserve(kept.len());
        let (mut types, mut lines, tags) = (IndexMap::default(), Vec::new(), self.resources.tag_names.table());
        for (source, id) in kept.iter().enumerate() {
            let written = self.export_resource(*id, &tags, &mut lines).map_err(|error| self.blame(error, *id))?;
            let resource = &self.resources[*id];
            let targets = resource.contained.iter().filter_map(|contained| positions[contained.index()]);
            catalog.edges.extend(targets.map(|target| Edge { source, target }));
            catalog.resources.push(written);
            provenance.parameter_lines.push(&lines);
            let declarer = self.scopes[resource.scope].resource;
            provenance.declared_by.push(positions[declarer.index()].filter(|_| *id > ResourceId::MAIN_CLASS));
            types.entry(resource.of.address()).or_insert_with(|| resource.of.clone());
        }

        let mut seen = FxHashSet::default();
        for of in types.into_values().filter(|of| seen.insert(of.name())) {
            match of {
                ResourceType::Native(native) if native.path.is_some() => provenance.schemas.push(native.schema.clone()),
                ResourceType::Defined(define) if define.kind == DefinitionKind::Define => {
                    provenance.defined_types.push(define.name.clone())
                }
                _ => {}
            }
        }
        for (_, export) in self.resources.iter().filter(|(_, resource)| resource.is_exported && resource.is_virtual) {
            let parts: Vec<Value> =
                export.parameters.iter().flat_map(|given| [given.name.text().clone().into(), given.value()]).collect();
            provenance.exports.insert(eco_format!("{export}"), fingerprint(&parts));
        }
        provenance.storage = self.storage(&tags)?;
        let inputs = std::mem::take(&mut self.journal.inputs).into_iter();
        provenance.inputs =
            inputs.filter_map(|(id, source)| Some(Input { used_by: positions[id.index()]?, source })).collect();
        Ok((catalog, provenance))
    }

    /// Takes the resource's tags from it, and leaves its parameters' lines in `lines`.
    pub(super) fn export_resource(
        &mut self,
        id: ResourceId,
        table: &Arc<TagTable>,
        lines: &mut Vec<u32>,
    ) -> Result<bunraku_catalog::Resource> {
        let tags = std::mem::take(&mut self.resources[id].tags).into_catalog(table);
        let resource = &self.resources[id];
        let mut written = bunraku_catalog::Resource {
            type_name: resource.type_name.clone(),
            title: resource.title.clone(),
            tags,
            file: resource.position.map(|position| self.source_of(position.source).portable_path.clone()),
            line: resource.position.map(|position| position.span.line),
            exported: resource.is_exported,
            kind: Some(resource.kind),
            ..Default::default()
        };
        let mut attributes = Attributes::new(resource, lines);
        if resource.from_title.is_some() || resource.odd_title.is_some() {
            resource.title_attributes().iter().try_for_each(|(name, value)| attributes.put(name, value, 0))?;
        }
        for parameter in resource.parameters.iter() {
            let value = parameter.value.borrow();
            if value.is_undef() {
                continue;
            }
            self.written_bytes += self.scale.measure(&value).bytes();
            if self.written_bytes > LARGEST_CATALOG {
                return Err(Error::runaway(format!("The catalog is over the limit of {} MiB", LARGEST_CATALOG >> 20)));
            }
            self.journal.note_if_sensitive(&value);
            let value = match &*value {
                Value::Sensitive(secret) => {
                    written.sensitive_parameters.push(parameter.name.text().clone());
                    secret
                }
                plain => plain,
            };
            if !value.is_undef() {
                let is_in_own_file = |set: &Position| resource.position.is_some_and(|own| own.source == set.source);
                let line = parameter.position.filter(is_in_own_file).map_or(0, |set| set.span.line);
                attributes.put(&parameter.name, &flatten_references(&parameter.name, value), line)?;
            }
        }
        written.parameters.0 = attributes.entries;
        Ok(written)
    }
}

/// A resource's parameters as they will be written.
struct Attributes<'r> {
    resource: &'r Resource,
    namevar: Name<&'r str>,
    entries: Vec<(EcoString, Data)>,
    /// For each entry, its line if the resource's own file set it.
    lines: &'r mut Vec<u32>,
    seen: NameFilter,
}

impl<'r> Attributes<'r> {
    fn new(resource: &'r Resource, lines: &'r mut Vec<u32>) -> Self {
        lines.clear();
        Attributes {
            resource,
            namevar: resource.of.namevar(),
            entries: Vec::with_capacity(resource.parameters.len()),
            lines,
            seen: NameFilter::default(),
        }
    }

    /// A later value replaces an earlier one. A namevar that equals the title is left out.
    fn put(&mut self, name: &Name, value: &Value, line: u32) -> Result<()> {
        let (Resource { title, odd_title, .. }, namevar) = (self.resource, self.namevar);
        let given = if *name == Name::new("name") { &namevar.owned() } else { name };
        let name = if given.has_capitals() { &given.text().to_lowercase().into() } else { given };
        let is_implied =
            (*given == namevar || *name == namevar) && odd_title.is_none() && value.as_str() == Some(title);
        match (self.position_of(name), is_implied) {
            (None, true) => {}
            (None, false) => {
                self.entries.push((name.text().clone(), to_data(value)?));
                self.lines.push(line);
            }
            (Some(index), true) => {
                self.entries.remove(index);
                self.lines.remove(index);
            }
            (Some(index), false) => (self.entries[index].1, self.lines[index]) = (to_data(value)?, line),
        }
        Ok(())
    }

    fn position_of(&mut self, name: &Name) -> Option<usize> {
        self.seen.add(name).then(|| self.entries.iter().position(|(existing, _)| existing == name.text()))?
    }
}

/// Puppet flattens a relationship's array, and any other that holds a reference.
fn flatten_references<'v>(name: &Name, value: &'v Value) -> Cow<'v, Value> {
    fn holds_reference(value: &Value) -> bool {
        matches!(value, Value::Reference(_)) || value.as_array().is_some_and(|items| items.iter().any(holds_reference))
    }
    let is_relationship = value.as_array().is_some() && Parameter::RELATIONSHIPS.contains(&name.borrowed());
    if !(is_relationship || value.as_array().is_some() && holds_reference(value)) {
        return Cow::Borrowed(value);
    }
    let mut flat = Vec::new();
    value.flatten_into(&mut flat);
    flat.retain(|item| !(is_relationship && item.is_undef()));
    Cow::Owned(flat.into())
}

#[inline]
pub fn to_data(value: &Value) -> Result<Data> {
    if let Value::Str(text) = value { Ok(Data::Str(text.clone())) } else { convert(value, true) }
}

/// `may_be_rich` is false for what `to_rich_data` returned, whose `__ptype` keys are meant.
fn convert(value: &Value, may_be_rich: bool) -> Result<Data> {
    let is_plain_key = |key: &Value| matches!(key, Value::Str(key) if !(may_be_rich && key.starts_with("__p")));
    Ok(match value {
        Value::Undef => Data::Null,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(number) => Data::Int(*number),
        Value::Float(number) if number.is_finite() => Data::Float(*number),
        Value::Float(_) => bail!("{value} cannot be written in a catalog"),
        Value::Str(text) => Data::Str(text.clone()),
        Value::Reference(reference) => Data::Str(reference.to_text()),
        Value::Array(items) => {
            let mut converted = Vec::with_capacity(items.len());
            for item in items.iter() {
                converted.push(convert(item, may_be_rich)?);
            }
            Data::Array(converted)
        }
        Value::Hash(entries) if entries.keys().all(is_plain_key) => {
            let mut converted = Vec::with_capacity(entries.len());
            for (key, item) in entries.iter() {
                if let Value::Str(key) = key {
                    converted.push((key.clone(), convert(item, may_be_rich)?));
                }
            }
            Data::Map(bunraku_catalog::Map(converted))
        }
        rich if may_be_rich => convert(&rich.to_rich_data()?, false)?,
        other => bail!("{other} cannot be written in a catalog"),
    })
}
