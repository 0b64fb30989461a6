//! A fleet's facts and resources, and finding the rows that a filter may pass.

use crate::filter::Filter;
use crate::row::{Row, Subject};
use crate::schema::{Column, Entity, Field};
use crate::{Result, jsonb};
use bunraku_catalog::{Data, Map, Resource};
use bunraku_value::EcoString;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Store {
    pub(crate) nodes: Vec<StoredNode>,
    pub(crate) facts: Arc<FactTable>,
    /// By the label of a field of `resources`.
    indexes: Lazy<Index>,
}

#[derive(Clone)]
pub struct StoredNode {
    pub name: EcoString,
    pub environment: EcoString,
    /// From [`crate::stored_resources`].
    pub resources: Arc<[Resource]>,
}

/// The nodes' facts, of which only those that a query names are kept in memory.
pub struct FactTable {
    nodes: usize,
    read: Box<dyn Fn(usize) -> Option<Map> + Send + Sync>,
    columns: Lazy<[Option<Data>]>,
}

/// One fact of each node.
pub(crate) type FactColumn = Arc<[Option<Data>]>;

/// The positions of a node and of one of its resources.
type Place = (usize, usize);
type Index = FxHashMap<EcoString, Vec<Place>>;

/// Values by name, each made once, by the first thread that asks.
struct Lazy<T: ?Sized>(Mutex<FxHashMap<EcoString, Slot<T>>>);
type Slot<T> = Arc<OnceLock<Arc<T>>>;

impl<T: ?Sized> Lazy<T> {
    fn get(&self, name: &EcoString, make: impl FnOnce() -> Arc<T>) -> Arc<T> {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(name.clone()).or_default().clone();
        slot.get_or_init(make).clone()
    }
}

impl FactTable {
    /// `read` gives all the facts of the node at a position, `trusted` among them.
    pub fn new(nodes: usize, read: impl Fn(usize) -> Option<Map> + Send + Sync + 'static) -> Self {
        FactTable { nodes, read: Box::new(read), columns: Lazy(Mutex::default()) }
    }

    pub(crate) fn all_of(&self, node: usize) -> Option<Map> {
        let mut facts = (self.read)(node)?;
        jsonb::normalize_map(&mut facts);
        Some(facts)
    }

    pub(crate) fn column(&self, name: &EcoString) -> FactColumn {
        self.columns.get(name, || (0..self.nodes).map(|node| self.all_of(node)?.remove(name)).collect())
    }
}

impl Store {
    /// The nodes are sorted by name, and have the same positions in `facts`.
    pub fn new(nodes: Vec<StoredNode>, facts: Arc<FactTable>) -> Self {
        Store { nodes, facts, indexes: Lazy(Mutex::default()) }
    }

    /// Visits the rows that pass, node by node.
    pub(crate) fn scan(&self, entity: Entity, filter: &Filter, mut visit: impl FnMut(Row)) -> Result<()> {
        let mut offer = |node, subject: Subject| {
            let row = Row { store: self, node, subject };
            row.passes(filter).map(|truth| (truth == Some(true)).then(|| visit(row))).map(drop)
        };
        match entity {
            Entity::Nodes | Entity::Inventory => {
                self.candidate_nodes(filter).into_iter().try_for_each(|node| offer(node, Subject::Node))
            }
            Entity::Resources => self
                .candidate_resources(filter)
                .into_iter()
                .try_for_each(|(node, position)| offer(node, Subject::Resource(&self.nodes[node].resources[position]))),
            Entity::Facts => self.each_fact(filter, |node, name, value| {
                offer(node, Subject::Fact { path: &[name.clone().into()], value })
            }),
            Entity::FactContents => self.each_fact(filter, |node, name, value| {
                let mut visit = |path: &[Data], value: &Data| offer(node, Subject::Fact { path, value });
                each_leaf(&mut vec![name.clone().into()], value, &mut visit)
            }),
        }
    }

    fn candidate_nodes(&self, filter: &Filter) -> Vec<usize> {
        let Some(names) = filter.required_of(Column::Certname) else { return (0..self.nodes.len()).collect() };
        distinct(names.into_iter().filter_map(|name| self.nodes.binary_search_by(|node| node.name.cmp(name)).ok()))
    }

    fn each_fact(&self, filter: &Filter, mut visit: impl FnMut(usize, &EcoString, &Data) -> Result<()>) -> Result<()> {
        let columns = filter
            .required_of(Column::Name)
            .map(|names| distinct(names).into_iter().map(|name| (name, self.facts.column(name))).collect::<Vec<_>>());
        self.candidate_nodes(filter).into_iter().try_for_each(|node| match &columns {
            Some(columns) => columns
                .iter()
                .filter_map(|(name, values)| Some((*name, values.get(node)?.as_ref()?)))
                .try_for_each(|(name, value)| visit(node, name, value)),
            None => self
                .facts
                .all_of(node)
                .unwrap_or_default()
                .iter()
                .try_for_each(|(name, value)| visit(node, name, value)),
        })
    }

    /// Uses the index that leaves the fewest, so that a query for each node does not cost a pass over the fleet.
    fn candidate_resources(&self, filter: &Filter) -> Vec<Place> {
        let usual = Entity::Resources
            .all_fields()
            .filter(|field| matches!(field.column, Column::Certname | Column::Type | Column::Title | Column::Tags));
        let parameters = filter.conjuncts().into_iter().map(|(field, _)| field.clone());
        let options = usual.chain(parameters.filter(|field| !field.steps.is_empty())).filter_map(|field| {
            let texts = filter.required(&|other| other.label == field.label)?;
            Some((self.indexes.get(&field.label, || self.index(&field).into()), texts))
        });
        let size = |(index, texts): &(Arc<Index>, Vec<&EcoString>)| -> usize {
            texts.iter().filter_map(|text| index.get(*text)).map(Vec::len).sum()
        };
        match options.min_by_key(size) {
            Some((index, texts)) => distinct(texts.iter().filter_map(|text| index.get(*text)).flatten().copied()),
            None => self.resources().map(|(place, _)| place).collect(),
        }
    }

    fn resources(&self) -> impl Iterator<Item = (Place, &Resource)> {
        self.nodes.iter().enumerate().flat_map(|(node, stored)| {
            stored.resources.iter().enumerate().map(move |(position, resource)| ((node, position), resource))
        })
    }

    fn index(&self, field: &Field) -> Index {
        let mut index = Index::default();
        for (place, resource) in self.resources() {
            let value = Row { store: self, node: place.0, subject: Subject::Resource(resource) }.get(field);
            for text in value.iter().flat_map(|value| value.strings()) {
                index.entry(text.into()).or_default().push(place);
            }
        }
        index
    }
}

fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn each_leaf(path: &mut Vec<Data>, value: &Data, visit: &mut impl FnMut(&[Data], &Data) -> Result<()>) -> Result<()> {
    let children: Vec<(Data, &Data)> = match value {
        Data::Array(items) => (0..).map(Data::Int).zip(items).collect(),
        Data::Map(entries) => entries.iter().map(|(key, child)| (key.clone().into(), child)).collect(),
        leaf => return visit(path, leaf),
    };
    for (step, child) in children {
        path.push(step);
        each_leaf(path, child, visit)?;
        path.pop();
    }
    Ok(())
}
