//! What passes between nodes through PuppetDB: queries, the resources that are collected, and those that are exported.

use super::export::to_data;
use super::{Declaration, Query, ResourceId};
use crate::loader::ResourceType;
use crate::vm::Vm;
use bunraku_catalog::{Layout, Storage, TagTable};
use bunraku_syntax::ast::ResourceForm;
use bunraku_value::{EcoString, Error, Result, Value, bail};
use bunraku_world::Refusal;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// For each resource that came from another node, that node and the resource's title.
pub type Imports = FxHashMap<ResourceId, [EcoString; 2]>;

impl Vm<'_> {
    /// The rows that answer a string of PQL or an array of PuppetDB's AST.
    pub fn ask_database(&mut self, query: &Value) -> Result<Value> {
        let query = to_data(query)?.to_json(Layout::Compact);
        match self.world.query(&String::from_utf8_lossy(&query)) {
            Some(Ok(answer)) => bunraku_yaml::from_json(&answer.bytes)
                .map_err(|error| Error::unsupported(format!("Cannot read the answer to a query: {error}"))),
            Some(Err(Refusal::Rejected(reason))) => Err(Error::failed(reason)),
            Some(Err(Refusal::Unanswered(reason))) => Err(Error::unsupported(reason)),
            None => Err(Error::unsupported("puppetdb_query has nothing to ask: give --exported fleet, or --puppetdb")),
        }
    }

    /// Declares, in the current scope, the matching exports of other nodes that no earlier collector took.
    pub(super) fn import(&mut self, type_name: &EcoString, query: Option<&Query>) -> Result<Vec<ResourceId>> {
        let rows = self.ask_database(&exports_query(type_name, query)?)?;
        let mut imported = Vec::new();
        for row in rows.as_array().unwrap_or_default() {
            let field = |name: &str| row.as_hash()?.get(name);
            let (Some(Value::Str(exporter)), Some(Value::Str(title))) = (field("certname"), field("title")) else {
                return Err(Error::unsupported("PuppetDB gave a resource without a node or a title"));
            };
            if *exporter == self.node.name {
                continue;
            }
            let origin = [exporter.clone(), title.clone()];
            match self.find_resource(type_name, title)? {
                Some(existing) if self.deferrals.imports.get(&existing) == Some(&origin) => {}
                Some(existing) => return Err(self.duplicate(existing, &origin)),
                None => {
                    let given = field("parameters").and_then(Value::as_hash).into_iter().flatten();
                    let parameters = given
                        .map(|(name, value)| self.new_parameter(name.to_string().into(), value.clone(), None, false));
                    let parameters = parameters.collect::<Result<_>>()?;
                    let (titles, form) = (&[title.clone().into()], ResourceForm::Regular);
                    let ids = self.declare(Declaration { type_name, titles, parameters, form, position: None })?;
                    self.deferrals.imports.extend(ids.iter().map(|id| (*id, origin.clone())));
                    imported.extend(ids);
                }
            }
        }
        Ok(imported)
    }

    fn duplicate(&self, existing: ResourceId, [exporter, title]: &[EcoString; 2]) -> Error {
        let reference = format!("{}[{title}]", self.resources[existing].type_name);
        let hint = match self.deferrals.imports.get(&existing) {
            Some([first, _]) => format!("both {first} and {exporter} export it"),
            None => format!("{exporter} exports it, and this node declares it too"),
        };
        let message = "A duplicate resource was found while collecting exported resources, with the type and title";
        Error::failed(format!("{message} {reference}")).with_hint(Some(hint))
    }

    pub(super) fn storage(&mut self, tags: &Arc<TagTable>) -> Result<Storage> {
        let mut storage = Storage::default();
        if !self.settings.storeconfigs {
            let exports = self.resources.iter().any(|(_, resource)| resource.is_exported);
            return Ok(Storage { is_missed: exports || self.has_ignored_collector(), ..storage });
        }
        for id in self.resources.ids() {
            let resource = &self.resources[id];
            let has_one_name = match &resource.of {
                ResourceType::Native(native) => native.schema.isomorphic && native.schema.namevars.len() < 2,
                ResourceType::Defined(_) => true,
            };
            if has_one_name {
                storage
                    .aliasing
                    .entry(resource.type_name.clone())
                    .or_insert_with(|| resource.of.namevar().as_str().into());
            }
            if resource.is_exported && resource.is_virtual {
                let export = self.export_resource(id, tags, &mut Vec::new());
                storage.exports.push(export.map_err(|error| self.blame(error, id))?);
            }
        }
        Ok(storage)
    }
}

fn list<const N: usize>(items: [Value; N]) -> Value {
    Vec::from(items).into()
}

/// It does not leave out the node that asks, so all nodes with this collector share one answer.
fn exports_query(type_name: &EcoString, query: Option<&Query>) -> Result<Value> {
    let mut conditions =
        vec!["and".into(), equals("type", type_name.clone().into())?, equals("exported", true.into())?];
    conditions.extend(query.map(condition).transpose()?);
    let extract =
        list(["extract".into(), list(["certname", "title", "parameters"].map(Value::from)), conditions.into()]);
    let order = list(["order_by".into(), list(["certname", "type", "title"].map(Value::from))]);
    Ok(list(["from".into(), "resources".into(), extract, order]))
}

fn condition(query: &Query) -> Result<Value> {
    let joined =
        |operator: &str, [left, right]: &[Query; 2]| Ok(list([operator.into(), condition(left)?, condition(right)?]));
    match query {
        Query::And(both) => joined("and", both),
        Query::Or(either) => joined("or", either),
        Query::Tagged(_, value) => comparison("tag", value),
        Query::Equal(attribute, value) => comparison(attribute, value),
        Query::NotEqual(attribute, value) => Ok(list(["not".into(), comparison(attribute, value)?])),
    }
}

fn comparison(attribute: &str, value: &Value) -> Result<Value> {
    match (attribute, value) {
        ("tag", Value::Str(tag)) => equals("tag", tag.to_lowercase().into()),
        ("tag", _) => bail!("A collector of exported resources can compare a tag only with a string, not with {value}"),
        ("title", _) => equals("title", value.clone()),
        _ => equals(list(["parameter".into(), attribute.into()]), value.clone()),
    }
}

fn equals(field: impl Into<Value>, value: Value) -> Result<Value> {
    if value.to_rich_data()? != value {
        return Err(Error::unsupported(format!("Collecting exported resources by the value {value} is not supported")));
    }
    Ok(list(["=".into(), field.into(), value]))
}
