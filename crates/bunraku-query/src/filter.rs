//! From the AST's operators to tests on rows. Each has the meaning that PuppetDB's SQL gives it for that field.

use crate::schema::{Column, Entity, Field, Step};
use crate::select::{Output, Select, field_named, one_or_many, split, unsupported_clause};
use crate::{Result, invalid, pattern, unsupported};
use bunraku_catalog::Data;
use bunraku_value::{EcoString, Regexp};
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::cmp::Ordering;

pub(crate) enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Test(Field, Test),
    /// A test deep in a document, and the top key on its way. Without that key a row fails, even under one `not`.
    Guarded(Box<Filter>, Field),
    In(Box<Subquery>),
}

pub(crate) enum Test {
    Equals(Data),
    /// Like `Equals`, but an absent value fails, and `1` is not `1.0`.
    Is(Data),
    /// Equals a scalar, or has all the items of a list. An absent value fails.
    Contains(Data),
    HasTag(EcoString),
    OneOf(FxHashSet<EcoString>),
    /// Passes if the value is on this side of the operand, or with `true` also if it is equal.
    Beyond(Ordering, bool, Data),
    IsNumber,
    Matches(Regexp),
    AnyMatches(Regexp),
    /// Each step of a fact's path matches its pattern; with `true`, it must be a key and not an index.
    PathMatches(Vec<(Regexp, bool)>),
    IsAbsent,
    /// JSON's null, which is not absence.
    IsNull,
}

pub(crate) struct Subquery {
    pub fields: Vec<Field>,
    pub select: Select,
    pub found: OnceCell<FxHashSet<Option<Vec<EcoString>>>>,
}

impl Filter {
    pub(crate) const ALL: Filter = Filter::All(Vec::new());

    pub(crate) fn of(entity: Entity, clause: &Data) -> Result<Filter> {
        let Some((operator, operands)) = split(clause) else { return unsupported_clause(clause) };
        let each = || operands.iter().map(|operand| Filter::of(entity, operand)).collect::<Result<_>>();
        let found = match (operator, operands) {
            ("and", [_, ..]) => Some(Filter::All(each()?)),
            ("or", [_, ..]) => Some(Filter::Any(each()?)),
            ("not", [inner]) => Some(Filter::of(entity, inner)?.negated()),
            ("null?", [name, Data::Bool(is_null)]) => null_test(field_named(entity, name)?, *is_null),
            ("in", [subject, source]) => membership(entity, subject, source)?,
            ("subquery", [Data::Str(other), filter]) => {
                let other = Entity::named(other)?;
                Some(joined(entity, other, Filter::of(other, filter)?)?)
            }
            ("=" | "~" | "~>" | "<" | "<=" | ">" | ">=", [subject, value]) => {
                relation(entity, operator, subject, value)?
            }
            _ => None,
        };
        found.map_or_else(|| unsupported_clause(clause), Ok)
    }

    fn negated(self) -> Filter {
        match self {
            Filter::Guarded(test, key) => Filter::All(vec![Filter::Guarded(Filter::Not(test).into(), key)]),
            other => Filter::Not(other.into()),
        }
    }

    /// The texts of which a field, as `is_it` picks it out, must have one for a row to pass.
    pub(crate) fn required(&self, is_it: &impl Fn(&Field) -> bool) -> Option<Vec<&EcoString>> {
        match self {
            Filter::All(parts) => parts.iter().find_map(|part| part.required(is_it)),
            Filter::Any(parts) => {
                Some(parts.iter().map(|part| part.required(is_it)).collect::<Option<Vec<_>>>()?.concat())
            }
            Filter::Test(field, test) if is_it(field) => match test {
                Test::Equals(Data::Str(text)) | Test::Is(Data::Str(text)) | Test::Contains(Data::Str(text)) => {
                    Some(vec![text])
                }
                Test::HasTag(tag) => Some(vec![tag]),
                Test::OneOf(texts) => Some(texts.iter().collect()),
                _ => None,
            },
            _ => None,
        }
    }

    pub(crate) fn required_of(&self, column: Column) -> Option<Vec<&EcoString>> {
        self.required(&|field| field.column == column)
    }

    /// The tests that every passing row passes.
    pub(crate) fn conjuncts(&self) -> Vec<(&Field, &Test)> {
        match self {
            Filter::All(parts) => parts.iter().flat_map(Filter::conjuncts).collect(),
            Filter::Test(field, test) => vec![(field, test)],
            _ => Vec::new(),
        }
    }

    pub(crate) fn subqueries(&self) -> Vec<&Select> {
        match self {
            Filter::All(parts) | Filter::Any(parts) => parts.iter().flat_map(Filter::subqueries).collect(),
            Filter::Not(inner) => inner.subqueries(),
            Filter::In(subquery) => vec![&subquery.select],
            Filter::Test(..) | Filter::Guarded(..) => Vec::new(),
        }
    }
}

fn null_test(field: Field, is_null: bool) -> Option<Filter> {
    let is_json = field.column.is_document() || field.column == Column::Value;
    let test =
        (!field.has_index()).then(|| Filter::Test(field, if is_json { Test::IsNull } else { Test::IsAbsent }))?;
    Some(if is_null { test } else { test.negated() })
}

fn relation(entity: Entity, operator: &str, subject: &Data, value: &Data) -> Result<Option<Filter>> {
    let all_or_none = |all: bool| Some(if all { Filter::ALL } else { Filter::Any(Vec::new()) });
    Ok(match (one_or_many(subject), operator, value) {
        ([Data::Str(name)], "=", Data::Str(state)) if name == "node_state" => match state.as_str() {
            "active" | "any" => all_or_none(true),
            "inactive" => all_or_none(false),
            _ => None,
        },
        ([Data::Str(name)], "=", Data::Str(any)) if name == "type" && any == "any" => None,
        ([Data::Str(name)], _, Data::Str(tag)) if name == "tag" && entity == Entity::Resources => {
            comparison(entity.field("tags")?, operator, &tag.to_lowercase().as_str().into())?
        }
        ([name], ..) => comparison(field_named(entity, name)?, operator, value)?,
        ([Data::Str(kind), Data::Str(name)], ..) => match (kind.as_str(), operator, value) {
            ("node", "=", Data::Bool(is_active)) if name == "active" => all_or_none(*is_active),
            ("parameter", "=", _) if entity == Entity::Resources => {
                let field = Field::new(&format!("parameter {name}"), Column::Parameters, vec![Step::Key(name.clone())]);
                Some(Filter::Test(field, Test::Is(value.clone())))
            }
            ("fact", "=" | "~", Data::Str(_) | Data::Bool(_)) | ("fact", _, Data::Int(_) | Data::Float(_)) => {
                having_fact(name, operator, value)?.map(|select| certname_in(entity, select)).transpose()?
            }
            _ => None,
        },
        _ => None,
    })
}

fn comparison(mut field: Field, operator: &str, value: &Data) -> Result<Option<Filter>> {
    let beyond = || {
        let side = if operator.starts_with('<') { Ordering::Less } else { Ordering::Greater };
        Test::Beyond(side, operator.ends_with('='), value.clone())
    };
    let is_ordering = operator.starts_with(['<', '>']);
    let is_number = matches!(value, Data::Int(_) | Data::Float(_));
    if let Some(first) = field.steps.first() {
        let key = Field::new(&field.label, field.column, vec![first.clone()]);
        let test = match (operator, value) {
            (_, Data::Null | Data::Map(_)) => return Ok(None),
            ("=", _) if field.has_index() => Test::Equals(value.clone()),
            ("=", _) => {
                let test = if allow_indexes(&mut field) { Test::Equals } else { Test::Contains };
                return Ok(Some(Filter::Test(field, test(value.clone()))));
            }
            ("~", Data::Str(source)) => Test::Matches(pattern::compile(source)?),
            (_, Data::Str(_) | Data::Int(_) | Data::Float(_)) if is_ordering => beyond(),
            _ => return Ok(None),
        };
        return Ok(Some(Filter::Guarded(Filter::Test(field, test).into(), key)));
    }
    let test = match (field.column, operator, value) {
        (_, "=", Data::Null) => return Ok(null_test(field, true)),
        (Column::Value, ..) if is_ordering && is_number => {
            return Ok(Some(Filter::All(vec![
                Filter::Test(field.clone(), Test::IsNumber),
                Filter::Test(field, beyond()),
            ])));
        }
        (Column::Line, ..) if is_ordering && is_number => beyond(),
        (Column::Tags, "=", Data::Str(tag)) => Test::HasTag(tag.clone()),
        (Column::Tags, "~", Data::Str(source)) => Test::AnyMatches(pattern::compile(source)?),
        (Column::Path, "~>", Data::Array(steps)) => {
            let Some(sources) = steps.iter().map(Data::as_str).collect::<Option<Vec<_>>>() else { return Ok(None) };
            let compiled = sources.into_iter().map(|source| Ok((pattern::compile(source)?, is_digits(source))));
            Test::PathMatches(compiled.collect::<Result<_>>()?)
        }
        (Column::File, "~", Data::Str(source)) => {
            let is_set = Filter::Test(field.clone(), Test::IsAbsent).negated();
            return Ok(Some(Filter::All(vec![is_set, Filter::Test(field, Test::Matches(pattern::compile(source)?))])));
        }
        (column, "~", Data::Str(source)) if column.is_text() || column == Column::Value => {
            Test::Matches(pattern::compile(source)?)
        }
        (column, "=", Data::Str(_)) if column.is_text() => Test::Equals(value.clone()),
        (Column::Value, "=", Data::Map(_)) => return Ok(None),
        (Column::Value, "=", _)
        | (Column::Line, "=", Data::Int(_))
        | (Column::Exported, "=", Data::Bool(_))
        | (Column::Path, "=", Data::Array(_)) => Test::Equals(value.clone()),
        _ => return Ok(None),
    };
    Ok(Some(Filter::Test(field, test)))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Under `=` alone, a step of digits also indexes a list. Tells whether there is such a step.
fn allow_indexes(field: &mut Field) -> bool {
    for step in &mut field.steps {
        if let Some(digits) = step.key().filter(|key| is_digits(key)) {
            *step = Step::KeyOrIndex(digits.clone());
        }
    }
    field.steps.iter().any(|step| matches!(step, Step::KeyOrIndex(_)))
}

/// PuppetDB answers a comparison with one fact from its inventory, so the fact's name is a path.
fn having_fact(name: &str, operator: &str, value: &Data) -> Result<Option<Select>> {
    let filter = comparison(Entity::Inventory.field(&format!("facts.{name}"))?, operator, value)?;
    Ok(filter.map(|filter| Select::new(Entity::Inventory, filter)))
}

fn membership(entity: Entity, subject: &Data, source: &Data) -> Result<Option<Filter>> {
    let select = match split(source) {
        Some(("array", [Data::Array(values)])) => return listed(entity, subject, values),
        Some(("from", _)) => Select::of_query(source)?,
        Some(("extract", [columns, inner])) => match explicit_subquery(columns, inner)? {
            Some(select) => select,
            None => return Ok(None),
        },
        _ => return Ok(None),
    };
    let fields = one_or_many(subject).iter().map(|name| field_named(entity, name)).collect::<Result<_>>()?;
    subquery(fields, select).map(Some)
}

/// `["extract", COLUMNS, ["select_ENTITY", FILTER]]`.
fn explicit_subquery(columns: &Data, inner: &Data) -> Result<Option<Select>> {
    let Some((operator, filter @ ([] | [_]))) = split(inner) else { return Ok(None) };
    let Some(entity) = operator.strip_prefix("select_").map(Entity::named).transpose()? else { return Ok(None) };
    let asks_for_nodes = entity == Entity::Facts && matches!(columns.as_str(), Some("certname" | "environment"));
    let (select, filter) = match filter.first().and_then(single_fact_test).filter(|_| asks_for_nodes) {
        Some((name, operator, value)) => (having_fact(name, operator, value)?, &[][..]),
        None => (Some(Select::new(entity, Filter::ALL)), filter),
    };
    select.map(|mut select| select.extract(columns, filter).map(|()| select)).transpose()
}

/// `["and", ["=", "name", NAME], [OPERATOR, "value", SCALAR]]`.
fn single_fact_test(filter: &Data) -> Option<(&str, &str, &Data)> {
    let ("and", [on_name, on_value]) = split(filter)? else { return None };
    let ("=", [Data::Str(first), Data::Str(name)]) = split(on_name)? else { return None };
    let (operator, [Data::Str(second), value]) = split(on_value)? else { return None };
    (first == "name" && second == "value" && value.as_array().is_none()).then_some((name, operator, value))
}

/// `in` a list of values.
fn listed(entity: Entity, subject: &Data, values: &[Data]) -> Result<Option<Filter>> {
    let any_of = |field: Field| {
        Filter::Any(values.iter().map(|value| Filter::Test(field.clone(), Test::Equals(value.clone()))).collect())
    };
    if let Some(("fact", [name @ Data::Str(_)])) = split(subject) {
        let is_named = Filter::Test(Entity::Facts.field("name")?, Test::Equals(name.clone()));
        let filter = Filter::All(vec![is_named, any_of(Entity::Facts.field("value")?)]);
        return certname_in(entity, Select::new(Entity::Facts, filter)).map(Some);
    }
    let field = field_named(entity, subject)?;
    let texts = values.iter().map(|value| value.scalar_text().map(|text| EcoString::from(&*text)));
    Ok(match field.column {
        Column::Value | Column::Path => Some(any_of(field)),
        column if column.is_text() => texts.collect::<Option<_>>().map(|texts| Filter::Test(field, Test::OneOf(texts))),
        _ => None,
    })
}

fn certname_in(entity: Entity, select: Select) -> Result<Filter> {
    let outputs = vec![Output::Field(select.entity.field("certname")?)];
    subquery(vec![entity.field("certname")?], Select { outputs, ..select })
}

fn joined(entity: Entity, other: Entity, filter: Filter) -> Result<Filter> {
    let names = entity.joined_on(other)?;
    let outputs = names.iter().map(|name| other.field(name).map(Output::Field)).collect::<Result<_>>()?;
    let fields = names.iter().map(|name| entity.field(name)).collect::<Result<_>>()?;
    subquery(fields, Select { outputs, ..Select::new(other, filter) })
}

fn subquery(fields: Vec<Field>, select: Select) -> Result<Filter> {
    if fields.len() != select.outputs.len() {
        return invalid(format!("`in` has {} fields, and its subquery {}", fields.len(), select.outputs.len()));
    }
    let gives_text = select.fields().all(|field| field.column.is_text() || field.column == Column::Value);
    if select.is_grouped() || !gives_text || !fields.iter().all(|field| field.column.is_text()) {
        return unsupported("`in` with a subquery on anything but text fields");
    }
    Ok(Filter::In(Subquery { fields, select, found: OnceCell::new() }.into()))
}
