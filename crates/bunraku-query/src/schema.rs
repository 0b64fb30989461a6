//! The entities that can be asked about, and their fields.

use crate::store::FactColumn;
use crate::{Error, Result, invalid, unsupported};
use bunraku_value::EcoString;
use std::cell::OnceCell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Entity {
    Nodes,
    Inventory,
    Facts,
    FactContents,
    Resources,
}

/// What a field holds, whatever an entity calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Column {
    Certname,
    Environment,
    Facts,
    Trusted,
    Name,
    Value,
    Path,
    Type,
    Title,
    Tags,
    Exported,
    File,
    Line,
    Parameters,
    ResourceHash,
    /// When a node was deactivated or expired: never, in a fleet.
    Retired,
    /// Times and reports, which only agents' runs give.
    History,
}

impl Column {
    pub(crate) fn is_text(self) -> bool {
        use Column::*;
        matches!(self, Certname | Environment | Name | Type | Title | File | ResourceHash)
    }

    pub(crate) fn is_document(self) -> bool {
        matches!(self, Column::Facts | Column::Trusted | Column::Parameters)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Key(EcoString),
    Index(usize),
    /// Digits, where they may stand for either.
    KeyOrIndex(EcoString),
}

impl Step {
    pub(crate) fn key(&self) -> Option<&EcoString> {
        match self {
            Step::Key(key) | Step::KeyOrIndex(key) => Some(key),
            Step::Index(_) => None,
        }
    }
}

/// A column, or a place inside one that holds a document.
#[derive(Clone)]
pub(crate) struct Field {
    /// As the query spells it.
    pub label: EcoString,
    pub column: Column,
    pub steps: Vec<Step>,
    /// For a fact, every node's value of the first step.
    pub facts: OnceCell<FactColumn>,
}

impl Field {
    pub(crate) fn new(label: &str, column: Column, mut steps: Vec<Step>) -> Field {
        if column != Column::Trusted {
            return Field { label: label.into(), column, steps, facts: OnceCell::new() };
        }
        steps.insert(0, Step::Key("trusted".into()));
        Field::new(label, Column::Facts, steps)
    }

    pub(crate) fn has_index(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Index(_)))
    }
}

impl Entity {
    pub(crate) fn named(name: &str) -> Result<Entity> {
        Ok(match name {
            "nodes" => Entity::Nodes,
            "inventory" => Entity::Inventory,
            "facts" => Entity::Facts,
            "fact_contents" => Entity::FactContents,
            "resources" => Entity::Resources,
            _ => return unsupported(format_args!("the entity `{name}`")),
        })
    }

    /// In the order of PuppetDB's answers.
    fn columns(self) -> &'static [(&'static str, Column)] {
        use Column::*;
        match self {
            Entity::Nodes => &[
                ("deactivated", Retired),
                ("latest_report_hash", History),
                ("facts_environment", Environment),
                ("cached_catalog_status", History),
                ("report_environment", History),
                ("latest_report_corrective_change", History),
                ("catalog_environment", Environment),
                ("facts_timestamp", History),
                ("latest_report_noop", History),
                ("expired", Retired),
                ("latest_report_noop_pending", History),
                ("report_timestamp", History),
                ("certname", Certname),
                ("catalog_timestamp", History),
                ("latest_report_job_id", History),
                ("latest_report_status", History),
            ],
            Entity::Inventory => &[
                ("certname", Certname),
                ("timestamp", History),
                ("environment", Environment),
                ("facts", Facts),
                ("trusted", Trusted),
            ],
            Entity::Facts => &[("certname", Certname), ("environment", Environment), ("name", Name), ("value", Value)],
            Entity::FactContents => &[
                ("certname", Certname),
                ("environment", Environment),
                ("path", Path),
                ("name", Name),
                ("value", Value),
            ],
            Entity::Resources => &[
                ("tags", Tags),
                ("file", File),
                ("type", Type),
                ("title", Title),
                ("line", Line),
                ("resource", ResourceHash),
                ("environment", Environment),
                ("certname", Certname),
                ("parameters", Parameters),
                ("exported", Exported),
            ],
        }
    }

    pub(crate) fn all_fields(self) -> impl Iterator<Item = Field> {
        self.columns().iter().map(|(name, column)| Field::new(name, *column, Vec::new()))
    }

    /// Reads a name such as `certname`, `facts.os.family`, `facts."a.b"` or `parameters.ports[0]`.
    pub(crate) fn field(self, label: &str) -> Result<Field> {
        let (name, path) = label.split_once('.').map_or((label, None), |(name, path)| (name, Some(path)));
        let found =
            self.columns().iter().find(|(known, column)| *known == name && (path.is_none() || column.is_document()));
        match found {
            Some((_, Column::History)) => {
                Err(Error::Unsupported(format!("`{name}` comes from the agents' runs, which only PuppetDB knows of")))
            }
            Some((_, column)) => Ok(Field::new(label, *column, path.map_or(Ok(Vec::new()), steps)?)),
            None => {
                let known: Vec<_> = self.columns().iter().map(|(known, _)| *known).collect();
                invalid(format!("`{label}` is not a field here; the fields are {}", known.join(", ")))
            }
        }
    }

    /// The fields on which an implicit subquery on `other` joins.
    pub(crate) fn joined_on(self, other: Entity) -> Result<&'static [&'static str]> {
        match (self, other) {
            (Entity::Facts, Entity::FactContents) | (Entity::FactContents, Entity::Facts) => Ok(&["certname", "name"]),
            (Entity::Resources, other) if other != Entity::Nodes => {
                invalid("`resources` has no implicit relationship with that entity; use `certname in ...`")
            }
            _ => Ok(&["certname"]),
        }
    }
}

fn steps(path: &str) -> Result<Vec<Step>> {
    let (mut steps, mut rest) = (Vec::new(), Some(path));
    while let Some(text) = rest {
        let quoted = text.strip_prefix('"').and_then(|inner| match inner.split_once("\".") {
            Some((name, rest)) => Some((name, Some(rest))),
            None => inner.strip_suffix('"').map(|name| (name, None)),
        });
        let name;
        (name, rest) = quoted.or(text.split_once('.').map(|(name, rest)| (name, Some(rest)))).unwrap_or((text, None));
        if name.is_empty() {
            return invalid(format!("the path `{path}` has an empty part"));
        }
        if name.starts_with("match(") {
            return unsupported("match() in a field");
        }
        let indexed = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
        match indexed.and_then(|(name, index)| Some((name, index.parse().ok()?))) {
            Some((name, index)) => steps.extend([Step::Key(name.into()), Step::Index(index)]),
            None => steps.push(Step::Key(name.into())),
        }
    }
    Ok(steps)
}
