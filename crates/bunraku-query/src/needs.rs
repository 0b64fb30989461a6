//! Which resources some queries can select. A large fleet's others would not fit in memory.

use crate::Query;
use crate::filter::Test;
use crate::schema::{Column, Entity};
use crate::select::Select;
use bunraku_catalog::{Data, Resource};
use bunraku_value::EcoString;
use rustc_hash::FxHashSet;

/// Exported resources are always needed.
#[derive(Default)]
pub struct Needs {
    everything: bool,
    titles: FxHashSet<EcoString>,
    tags: FxHashSet<EcoString>,
    types: FxHashSet<EcoString>,
    nodes: FxHashSet<EcoString>,
}

impl Needs {
    /// Tells whether the query needs more than the earlier ones.
    pub fn add(&mut self, Query(select): &Query) -> bool {
        self.add_select(select)
    }

    pub fn cover(&self, node: &str, resource: &Resource) -> bool {
        self.everything
            || resource.exported
            || self.titles.contains(&resource.title)
            || self.types.contains(&resource.type_name)
            || self.nodes.contains(node)
            || (!self.tags.is_empty() && resource.tags.iter().any(|tag| self.tags.contains(tag)))
    }

    fn add_select(&mut self, select: &Select) -> bool {
        let mut has_grown = select.entity == Entity::Resources && self.add_resources(select);
        for subquery in select.filter.subqueries() {
            has_grown |= self.add_select(subquery);
        }
        has_grown
    }

    fn add_resources(&mut self, Select { filter, .. }: &Select) -> bool {
        let only_exported = filter
            .conjuncts()
            .into_iter()
            .any(|(field, test)| field.column == Column::Exported && matches!(test, Test::Equals(Data::Bool(true))));
        if self.everything || only_exported {
            return false;
        }
        let narrowest_first = [
            (Column::Title, &mut self.titles),
            (Column::Tags, &mut self.tags),
            (Column::Type, &mut self.types),
            (Column::Certname, &mut self.nodes),
        ];
        for (column, known) in narrowest_first {
            if let Some(texts) = filter.required_of(column) {
                let before = known.len();
                known.extend(texts.into_iter().cloned());
                return known.len() > before;
            }
        }
        self.everything = true;
        true
    }
}
