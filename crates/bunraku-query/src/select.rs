//! From the AST's `from` and `extract` to what is selected, and in which order.

use crate::filter::Filter;
use crate::schema::{Column, Entity, Field};
use crate::{Result, invalid, unsupported};
use bunraku_catalog::{Data, Layout};

pub(crate) struct Select {
    pub entity: Entity,
    pub outputs: Vec<Output>,
    pub filter: Filter,
    pub group_by: Vec<Field>,
    /// Each field, and whether it descends.
    pub order_by: Vec<(Field, bool)>,
    pub offset: usize,
    pub limit: Option<usize>,
}

pub(crate) enum Output {
    Field(Field),
    /// Without a field, it counts rows.
    Aggregate(Aggregate, Option<Field>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Aggregate {
    Count,
    Sum,
    Min,
    Max,
}

impl Aggregate {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Aggregate::Count => "count",
            Aggregate::Sum => "sum",
            Aggregate::Min => "min",
            Aggregate::Max => "max",
        }
    }
}

/// A clause's operator and operands.
pub(crate) fn split(clause: &Data) -> Option<(&str, &[Data])> {
    let (operator, operands) = clause.as_array()?.split_first()?;
    Some((operator.as_str()?, operands))
}

/// One name, or each of a list.
pub(crate) fn one_or_many(names: &Data) -> &[Data] {
    names.as_array().unwrap_or(std::slice::from_ref(names))
}

pub(crate) fn unsupported_clause<T>(clause: &Data) -> Result<T> {
    let text: String = String::from_utf8_lossy(&clause.to_json(Layout::Compact)).chars().take(120).collect();
    unsupported(format_args!("the clause {text}"))
}

pub(crate) fn field_named(entity: Entity, name: &Data) -> Result<Field> {
    name.as_str().map_or_else(|| unsupported_clause(name), |name| entity.field(name))
}

impl Select {
    /// All fields of the rows that pass a filter.
    pub(crate) fn new(entity: Entity, filter: Filter) -> Select {
        let outputs = entity.all_fields().map(Output::Field).collect();
        Select { entity, outputs, filter, group_by: Vec::new(), order_by: Vec::new(), offset: 0, limit: None }
    }

    pub(crate) fn of_query(query: &Data) -> Result<Select> {
        let Some(("from", [Data::Str(entity), clauses @ ..])) = split(query) else {
            return invalid(r#"a query must have the form ["from", ENTITY, ...]"#);
        };
        let mut select = Select::new(Entity::named(entity)?, Filter::ALL);
        let mut seen = Vec::new();
        for (position, clause) in clauses.iter().enumerate() {
            let Some((operator, operands)) = split(clause).filter(|(operator, _)| !seen.contains(operator)) else {
                return unsupported_clause(clause);
            };
            seen.push(operator);
            match (operator, operands) {
                ("limit", [Data::Int(limit @ 1..)]) => select.limit = usize::try_from(*limit).ok(),
                ("offset", [Data::Int(offset @ 0..)]) => select.offset = usize::try_from(*offset).unwrap_or(usize::MAX),
                ("order_by", [Data::Array(orderings)]) => {
                    select.order_by = orderings.iter().map(|by| select.ordering(by)).collect::<Result<_>>()?;
                }
                ("extract", [columns, rest @ ..]) if position == 0 => select.extract(columns, rest)?,
                _ if position == 0 => select.filter = Filter::of(select.entity, clause)?,
                _ => return unsupported_clause(clause),
            }
        }
        select.check_grouping().map(|()| select)
    }

    /// Takes the operands of an `extract`.
    pub(crate) fn extract(&mut self, columns: &Data, rest: &[Data]) -> Result<()> {
        if !one_or_many(columns).is_empty() {
            self.outputs = one_or_many(columns).iter().map(|column| self.output(column)).collect::<Result<_>>()?;
        }
        // PuppetDB gives the functions' results first.
        self.outputs.sort_by_key(|output| matches!(output, Output::Field(_)));
        for (position, clause) in rest.iter().enumerate() {
            match split(clause) {
                Some(("group_by", names)) if position + 1 == rest.len() => {
                    self.group_by = names.iter().map(|name| field_named(self.entity, name)).collect::<Result<_>>()?;
                }
                _ if position == 0 => self.filter = Filter::of(self.entity, clause)?,
                _ => return unsupported_clause(clause),
            }
        }
        Ok(())
    }

    fn output(&self, column: &Data) -> Result<Output> {
        let Some(("function", [Data::Str(name), arguments @ ..])) = split(column) else {
            let field = field_named(self.entity, column)?;
            return if field.has_index() { invalid("an index cannot be extracted") } else { Ok(Output::Field(field)) };
        };
        let known = [Aggregate::Count, Aggregate::Sum, Aggregate::Min, Aggregate::Max];
        let Some(aggregate) = known.into_iter().find(|aggregate| aggregate.name() == name.as_str()) else {
            return unsupported(format_args!("the function `{name}`"));
        };
        let field = arguments.first().map(|name| field_named(self.entity, name)).transpose()?;
        let fits = match &field {
            Some(field) if field.column == Column::Line => true,
            Some(field) if aggregate == Aggregate::Count => field.column.is_text(),
            Some(field) => field.column == Column::Value,
            None => aggregate == Aggregate::Count,
        };
        if fits && arguments.len() < 2 { Ok(Output::Aggregate(aggregate, field)) } else { unsupported_clause(column) }
    }

    fn ordering(&self, ordering: &Data) -> Result<(Field, bool)> {
        let (name, descends) = match one_or_many(ordering) {
            [name] => (name, false),
            [name, Data::Str(direction)] if direction == "asc" || direction == "desc" => (name, direction == "desc"),
            _ => return unsupported_clause(ordering),
        };
        match field_named(self.entity, name)? {
            field if field.column.is_document() || matches!(field.column, Column::Tags | Column::Path) => {
                unsupported(format_args!("ordering by `{}`", field.label))
            }
            field => Ok((field, descends)),
        }
    }

    pub(crate) fn is_grouped(&self) -> bool {
        !self.group_by.is_empty() || self.outputs.iter().any(|output| matches!(output, Output::Aggregate(..)))
    }

    /// The outputs that are not aggregates.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field> {
        self.outputs.iter().filter_map(|output| if let Output::Field(field) = output { Some(field) } else { None })
    }

    fn check_grouping(&self) -> Result<()> {
        let mut used = self.fields().chain(self.order_by.iter().map(|(field, _)| field));
        match used.find(|field| self.is_grouped() && self.group_by.iter().all(|key| key.label != field.label)) {
            Some(loose) => unsupported(format_args!("`{}`, which is neither grouped nor aggregated,", loose.label)),
            None => Ok(()),
        }
    }
}
