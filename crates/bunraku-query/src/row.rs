//! One row of any entity, and whether it passes a filter.

use crate::filter::{Filter, Subquery, Test};
use crate::schema::{Column, Field};
use crate::store::Store;
use crate::{Error, Result, jsonb};
use bunraku_catalog::{Data, Layout, Resource};
use bunraku_value::{EcoString, Regexp};
use sha1::{Digest, Sha1};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(crate) struct Row<'r> {
    pub store: &'r Store,
    pub node: usize,
    pub subject: Subject<'r>,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject<'r> {
    Node,
    /// The path starts with the fact's name.
    Fact {
        path: &'r [Data],
        value: &'r Data,
    },
    Resource(&'r Resource),
}

/// As in SQL, `None` is neither true nor false, and stays so under `not`.
type Truth = Option<bool>;

impl<'r> Row<'r> {
    /// `None` where SQL has NULL.
    pub(crate) fn get(&self, field: &'r Field) -> Option<Cow<'r, Data>> {
        let text = |text: &EcoString| Some(Cow::Owned(text.clone().into()));
        let node = self.store.nodes.get(self.node)?;
        match (field.column, self.subject, field.steps.split_first()) {
            (Column::Certname, ..) => text(&node.name),
            (Column::Environment, ..) => text(&node.environment),
            (Column::Facts, _, None) => self.store.facts.all_of(self.node).map(|facts| Cow::Owned(facts.into())),
            (Column::Facts, _, Some((first, rest))) => {
                let name = first.key()?;
                let values = field.facts.get_or_init(|| self.store.facts.column(name));
                jsonb::dig(values.get(self.node)?.as_ref()?, rest).map(Cow::Borrowed)
            }
            (Column::Name, Subject::Fact { path, .. }, _) => path.first().map(Cow::Borrowed),
            (Column::Path, Subject::Fact { path, .. }, _) => Some(Cow::Owned(path.to_vec().into())),
            (Column::Value, Subject::Fact { value, .. }, _) => Some(Cow::Borrowed(value)),
            (Column::Parameters, Subject::Resource(resource), Some((first, rest))) => {
                jsonb::dig(resource.parameters.get(first.key()?)?, rest).map(Cow::Borrowed)
            }
            (column, Subject::Resource(resource), _) => attribute(resource, column).map(Cow::Owned),
            _ => None,
        }
    }

    pub(crate) fn passes(&self, filter: &'r Filter) -> Result<Truth> {
        Ok(match filter {
            Filter::All(parts) => self.decided_by(false, parts)?,
            Filter::Any(parts) => self.decided_by(true, parts)?,
            Filter::Not(inner) => self.passes(inner)?.map(|truth| !truth),
            Filter::Guarded(_, key) if self.get(key).is_none() => Some(false),
            Filter::Guarded(test, _) => self.passes(test)?,
            Filter::Test(field, test) => holds(test, self.get(field).as_deref())?,
            Filter::In(subquery) => self.is_among(subquery)?,
        })
    }

    /// `decisive` if any part is, and its opposite if all parts are that.
    fn decided_by(&self, decisive: bool, parts: &'r [Filter]) -> Result<Truth> {
        let mut truth = Some(!decisive);
        for part in parts {
            match self.passes(part)? {
                Some(found) if found == decisive => return Ok(Some(decisive)),
                Some(_) => {}
                None => truth = None,
            }
        }
        Ok(truth)
    }

    fn is_among(&self, subquery: &'r Subquery) -> Result<Truth> {
        let key = |value: &Data| jsonb::text(value).map(|text| EcoString::from(&*text));
        let found = match subquery.found.get() {
            Some(found) => found,
            None => {
                let rows = self.store.select(&subquery.select)?;
                subquery.found.get_or_init(|| rows.iter().map(|row| row.iter().map(key).collect()).collect())
            }
        };
        let own: Option<Vec<_>> = subquery.fields.iter().map(|field| key(&*self.get(field)?)).collect();
        Ok(match own {
            _ if found.is_empty() => Some(false),
            Some(_) if found.contains(&own) => Some(true),
            Some(_) if !found.contains(&None) => Some(false),
            _ => None,
        })
    }
}

fn attribute(resource: &Resource, column: Column) -> Option<Data> {
    match column {
        Column::Type => Some(resource.type_name.clone().into()),
        Column::Title => Some(resource.title.clone().into()),
        Column::Tags => Some(Data::Array(resource.tags.iter().map(Data::from).collect())),
        Column::Exported => Some(resource.exported.into()),
        Column::File => resource.file.clone().map(Data::Str),
        Column::Line => resource.line.map(|line| Data::Int(line.into())),
        Column::Parameters => Some(resource.parameters.clone().into()),
        Column::ResourceHash => Some(identity(resource).into()),
        _ => None,
    }
}

/// The hash under which PuppetDB keeps equal resources once.
fn identity(resource: &Resource) -> String {
    fn sort_keys(value: &mut Data) {
        match value {
            Data::Array(items) => items.iter_mut().for_each(sort_keys),
            Data::Map(entries) => {
                entries.0.sort_by(|(left, _), (right, _)| left.cmp(right));
                entries.0.iter_mut().for_each(|(_, value)| sort_keys(value));
            }
            _ => {}
        }
    }
    let parts = [Column::Type, Column::Title, Column::Parameters];
    let mut parts = Data::Array(parts.into_iter().filter_map(|column| attribute(resource, column)).collect());
    sort_keys(&mut parts);
    format!("{:x}", Sha1::digest(parts.to_json(Layout::Compact)))
}

fn holds(test: &Test, value: Option<&Data>) -> Result<Truth> {
    let Some(value) = value else {
        return Ok(match test {
            Test::IsAbsent => Some(true),
            Test::Is(_) | Test::Contains(_) => Some(false),
            _ => None,
        });
    };
    let items = value.as_array().unwrap_or_default();
    Ok(Some(match test {
        Test::Equals(wanted) => jsonb::compare(value, wanted).is_eq(),
        Test::Is(wanted @ (Data::Array(_) | Data::Map(_) | Data::Float(_))) => {
            let mut wanted = wanted.clone();
            jsonb::normalize(&mut wanted);
            *value == wanted
        }
        Test::Is(wanted) => value == wanted,
        Test::Contains(part) => jsonb::contains(value, part),
        Test::HasTag(tag) => value.strings().any(|own| tag == own),
        Test::OneOf(texts) => value.as_str().is_some_and(|text| texts.contains(text)),
        Test::Beyond(side, or_equal, operand) => {
            let ordering = jsonb::compare(value, operand);
            ordering == *side || (*or_equal && ordering.is_eq())
        }
        Test::IsNumber => jsonb::number(value).is_some(),
        Test::Matches(_) if *value == Data::Null => return Ok(None),
        Test::Matches(pattern) => matches(pattern, value)?,
        Test::AnyMatches(pattern) => items.iter().try_fold(false, |any, item| Ok(any || matches(pattern, item)?))?,
        Test::PathMatches(patterns) => {
            items.iter().zip(patterns).try_fold(items.len() == patterns.len(), |all, (step, (pattern, is_key))| {
                Ok(all && (!is_key || step.as_str().is_some()) && matches(pattern, step)?)
            })?
        }
        Test::IsAbsent => false,
        Test::IsNull => *value == Data::Null,
    }))
}

fn matches(pattern: &Regexp, value: &Data) -> Result<bool> {
    pattern.is_match(&jsonb::text(value).unwrap_or_default()).map_err(|error| Error::Unsupported(error.to_string()))
}
