//! From the rows that pass to the answer: grouping, order and paging.

use crate::schema::Field;
use crate::select::{Aggregate, Output, Select};
use crate::store::Store;
use crate::{Error, Query, Result, jsonb, unsupported};
use bunraku_catalog::{Data, Map};
use std::borrow::Cow;
use std::cmp::Ordering;

/// A row that passed, with what it is grouped by, ordered by, and gives. `None` is SQL's NULL.
#[derive(Default)]
struct Picked {
    group: Vec<Option<Data>>,
    order: Vec<Option<Data>>,
    outputs: Vec<Option<Data>>,
}

impl Store {
    /// The list that PuppetDB answers with. Unless the query orders it, it goes by the nodes' names.
    pub fn answer(&self, Query(select): &Query) -> Result<Data> {
        let label = |output: &Output| match output {
            Output::Field(field) => field.label.clone(),
            Output::Aggregate(aggregate, _) => aggregate.name().into(),
        };
        let labelled = |row: Vec<Data>| {
            let mut entries = Map::default();
            select.outputs.iter().zip(row).for_each(|(output, value)| entries.insert(label(output), value));
            Data::Map(entries)
        };
        let answer = Data::Array(self.select(select)?.into_iter().map(labelled).collect());
        match rich_type_in(&answer) {
            Some(name) => Err(Error::Unsupported(format!("the text that PuppetDB holds for a {name} is not known"))),
            None => Ok(answer),
        }
    }

    pub(crate) fn select(&self, select: &Select) -> Result<Vec<Vec<Data>>> {
        let mut rows = Vec::new();
        self.scan(select.entity, &select.filter, |row| {
            let value = |field: &Field| row.get(field).map(Cow::into_owned);
            let output = |output: &Output| match output {
                Output::Field(field) | Output::Aggregate(_, Some(field)) => value(field),
                Output::Aggregate(_, None) => Some(Data::Null),
            };
            rows.push(Picked {
                group: select.group_by.iter().map(value).collect(),
                order: select.order_by.iter().map(|(field, _)| value(field)).collect(),
                outputs: select.outputs.iter().map(output).collect(),
            });
        })?;
        if select.is_grouped() {
            rows = grouped(select, rows)?;
        }
        rows.sort_by(|left, right| {
            let keys = left.order.iter().zip(&right.order).map(compare).zip(&select.order_by);
            jsonb::first_difference(keys.map(|(order, (_, descends))| if *descends { order.reverse() } else { order }))
        });
        let page = rows.into_iter().skip(select.offset).take(select.limit.unwrap_or(usize::MAX));
        Ok(page.map(|row| row.outputs.into_iter().map(Option::unwrap_or_default).collect()).collect())
    }
}

/// NULL comes last.
fn compare(pair: (&Option<Data>, &Option<Data>)) -> Ordering {
    match pair {
        (Some(left), Some(right)) => jsonb::compare(left, right),
        (left, right) => left.is_none().cmp(&right.is_none()),
    }
}

fn grouped(select: &Select, mut rows: Vec<Picked>) -> Result<Vec<Picked>> {
    if select.group_by.is_empty() {
        return Ok(vec![summary(select, &rows)?]);
    }
    let by_group =
        |left: &Picked, right: &Picked| jsonb::first_difference(left.group.iter().zip(&right.group).map(compare));
    rows.sort_by(by_group);
    rows.chunk_by(|left, right| by_group(left, right).is_eq()).map(|group| summary(select, group)).collect()
}

fn summary(select: &Select, group: &[Picked]) -> Result<Picked> {
    let output = |(position, output): (usize, &Output)| {
        let mut values = group.iter().filter_map(|row| row.outputs.get(position)?.as_ref());
        match output {
            Output::Field(_) => Ok(values.next().cloned()),
            Output::Aggregate(aggregate, _) => Ok(aggregated(*aggregate, values)?.map(Data::Int)),
        }
    };
    let outputs = select.outputs.iter().enumerate().map(output).collect::<Result<_>>()?;
    Ok(Picked { outputs, order: group.first().map(|first| first.order.clone()).unwrap_or_default(), group: Vec::new() })
}

fn aggregated<'d>(aggregate: Aggregate, values: impl Iterator<Item = &'d Data>) -> Result<Option<i64>> {
    if aggregate == Aggregate::Count {
        return Ok(i64::try_from(values.count()).ok());
    }
    let Some(numbers) = values.map(Data::as_int).collect::<Option<Vec<_>>>() else {
        return unsupported(format_args!("`{}` of anything but integers", aggregate.name()));
    };
    match aggregate {
        Aggregate::Min => Ok(numbers.into_iter().min()),
        Aggregate::Max => Ok(numbers.into_iter().max()),
        _ if numbers.is_empty() => Ok(None),
        _ => numbers
            .into_iter()
            .try_fold(0, i64::checked_add)
            .map_or_else(|| unsupported("so large a sum"), |sum| Ok(Some(sum))),
    }
}

/// A value that could not be made the text that Puppet stores for it.
fn rich_type_in(value: &Data) -> Option<&str> {
    match value {
        Data::Array(items) => items.iter().find_map(rich_type_in),
        Data::Map(entries) => value.rich_type().or_else(|| entries.values().find_map(rich_type_in)),
        _ => None,
    }
}
