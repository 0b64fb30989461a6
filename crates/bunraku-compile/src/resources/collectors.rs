//! Collectors and `realize`: they act on resources declared before or after them.

use super::tags::Tag;
use super::{Override, Parameters, Resource, ResourceId};
use crate::IndexSet;
use crate::loader::ResourceType;
use crate::scope::ScopeId;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_catalog::split_reference;
use bunraku_value::{EcoString, Error, Kind, Result, Type, Value, bail, eco_format, ops};

/// The runtime of the type that stands for a collector as a value; the type's name is the collector's number.
const COLLECTOR_RUNTIME: &str = "collector";

pub enum Query {
    And(Box<[Query; 2]>),
    Or(Box<[Query; 2]>),
    /// Any of these tags, in lower case; then the value that gave them.
    Tagged(Vec<EcoString>, Value),
    Equal(EcoString, Value),
    NotEqual(EcoString, Value),
}

impl Query {
    pub fn comparison(attribute: EcoString, is_equal: bool, value: Value) -> Result<Query> {
        if !is_equal {
            return Ok(Query::NotEqual(attribute, value));
        }
        if attribute != "tag" {
            return Ok(Query::Equal(attribute, value));
        }
        let tag = |tag: &Value| match tag {
            Value::Int(_) | Value::Float(_) => bail!("Cannot transform a number to a tag"),
            other => Ok(other.to_string().to_lowercase().into()),
        };
        let tags = value.as_array().unwrap_or(std::slice::from_ref(&value)).iter().map(tag).collect::<Result<_>>()?;
        Ok(Query::Tagged(tags, value))
    }
}

pub struct Collector {
    search: Search,
    /// How many resources of its type it has seen, and at which revision of the table.
    searched: (usize, usize),
    pub collected: IndexSet<ResourceId>,
    /// In `a -> Type <| |> -> b`, what `b` follows if nothing is collected.
    pub stand_ins: Vec<Value>,
}

impl Collector {
    pub fn amendment(&self) -> Option<&Override> {
        if let Search::Query { amendment, .. } = &self.search { amendment.as_ref() } else { None }
    }
}

enum Search {
    Query {
        type_name: EcoString,
        query: Option<Query>,
        amendment: Option<Override>,
        scope: ScopeId,
        reach: Reach,
    },
    /// Without a store of exported resources, there is nothing to find.
    Ignored,
    /// The references that `realize` has yet to find.
    References(Vec<String>, Option<Position>),
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Declared,
    /// The node's own exports, and those of others, which need fetching only once.
    AllExports,
    OwnExports,
}

pub fn collector_number(value: &Value) -> Option<usize> {
    match value {
        Value::Type(of) => match of.kind() {
            Kind::Runtime { runtime: Some(runtime), name: Some(name) } if runtime == COLLECTOR_RUNTIME => {
                name.parse().ok()
            }
            _ => None,
        },
        _ => None,
    }
}

impl Vm<'_> {
    /// Returns the collector as a value, for arrows.
    pub fn add_collector(
        &mut self,
        type_name: EcoString,
        query: Option<Query>,
        exported: bool,
        amendment: Option<Override>,
    ) -> Value {
        let name = Some(eco_format!("{}", self.deferrals.collectors.len()));
        let reach = if exported { Reach::AllExports } else { Reach::Declared };
        self.add_search(if exported && !self.settings.storeconfigs {
            Search::Ignored
        } else {
            Search::Query { type_name, query, amendment, scope: self.scope, reach }
        });
        Value::Type(Type::from(Kind::Runtime { runtime: Some(COLLECTOR_RUNTIME.into()), name }))
    }

    pub fn realize(&mut self, references: Vec<String>) {
        self.add_search(Search::References(references, self.calls.last().copied()));
    }

    fn add_search(&mut self, search: Search) {
        self.deferrals.collectors.push(Collector {
            search,
            searched: (0, 0),
            collected: IndexSet::default(),
            stand_ins: Vec::new(),
        });
    }

    /// Tells whether any found something new.
    pub(super) fn run_collectors(&mut self) -> Result<bool> {
        let mut collectors = std::mem::take(&mut self.deferrals.collectors);
        let progress =
            collectors.iter_mut().try_fold(false, |progress, collector| Ok(self.run_collector(collector)? || progress));
        self.deferrals.collectors = collectors;
        progress
    }

    fn run_collector(&mut self, collector: &mut Collector) -> Result<bool> {
        let found = match &mut collector.search {
            Search::Ignored => Vec::new(),
            Search::References(references, position) => {
                self.take_found(references).map_err(|error| self.at_position(error, *position))?
            }
            Search::Query { type_name, query, scope, reach, .. } => {
                let members = self.resources.of_type(type_name);
                let (rejected, revision) =
                    std::mem::replace(&mut collector.searched, (members.len(), self.resources.revision));
                // An instance of a defined type still gains its defaults.
                let is_settled = revision == self.resources.revision
                    && members.first().is_some_and(|id| matches!(self.resources[*id].of, ResourceType::Native(_)));
                let candidates = members.iter().copied().skip(if is_settled { rejected } else { 0 });
                let candidates = candidates.filter(|id| *reach == Reach::Declared || self.resources[*id].is_exported);
                let test = query.as_ref().map(|query| self.test_for(query));
                let matches = |id: &ResourceId| test.as_ref().is_none_or(|test| test(&self.resources[*id]));
                let mut found: Vec<_> =
                    candidates.filter(matches).filter(|id| !collector.collected.contains(id)).collect();
                drop(test);
                if *reach == Reach::AllExports {
                    *reach = Reach::OwnExports;
                    found.extend(self.within(self.source, *scope, |vm| vm.import(type_name, query.as_ref()))?);
                }
                found
            }
        };
        for id in &found {
            self.resources[*id].is_virtual = false;
        }
        if let Search::Query { type_name, amendment: Some(amendment), scope, .. } = &collector.search
            && !found.is_empty()
        {
            // Puppet builds each override as a resource of the collector's scope, defaults and all.
            let mut parameters = Parameters::from(&amendment.parameters[..]);
            parameters.fill(self.scopes.defaults(*scope, type_name));
            let amendment = Override { parameters: parameters.into_shared(), ..amendment.clone() };
            amendment.author.overrides_freely.set(true);
            found.iter().try_for_each(|id| self.apply_override(*id, &amendment))?;
        }
        let known = collector.collected.len();
        collector.collected.extend(found);
        Ok(collector.collected.len() > known)
    }

    fn take_found(&mut self, references: &mut Vec<String>) -> Result<Vec<ResourceId>> {
        let mut found = Vec::new();
        for reference in std::mem::take(references) {
            match self.find_by_text(&reference)? {
                Some(id) => found.push(id),
                None => references.push(reference),
            }
        }
        Ok(found)
    }

    /// Finds `Type[title]`.
    pub(super) fn find_by_text(&mut self, reference: &str) -> Result<Option<ResourceId>> {
        match split_reference(reference).filter(|(_, title)| !title.is_empty()) {
            Some(("Class", "main")) => Ok(None),
            Some((type_name, title)) => self.find_resource(type_name, title),
            None => bail!("No title provided and {reference:?} is not a valid resource reference"),
        }
    }

    /// Whether a resource matches, for as long as the resources stay as they are.
    fn test_for<'t>(&'t self, query: &'t Query) -> Box<dyn Fn(&Resource) -> bool + 't> {
        let value_of = |resource: &Resource, attribute: &str| match attribute {
            "title" => resource.title.clone().into(),
            _ => resource.get(attribute).unwrap_or_default(),
        };
        match query {
            Query::And(both) => {
                let tests = both.each_ref().map(|part| self.test_for(part));
                Box::new(move |resource| tests.iter().all(|test| test(resource)))
            }
            Query::Or(either) => {
                let tests = either.each_ref().map(|part| self.test_for(part));
                Box::new(move |resource| tests.iter().any(|test| test(resource)))
            }
            Query::NotEqual(attribute, wanted) => {
                Box::new(move |resource| !ops::equals(&value_of(resource, attribute), wanted))
            }
            Query::Equal(attribute, wanted) => Box::new(move |resource| match value_of(resource, attribute) {
                list @ Value::Array(_) => ops::is_in(wanted, &list, &mut None).unwrap_or(false),
                value => ops::equals(&value, wanted),
            }),
            Query::Tagged(names, _) => {
                let tags: Vec<_> = names.iter().filter_map(|name| self.resources.tag_names.find(name)).collect();
                Box::new(move |resource| tags.iter().any(|tag| self.is_tagged(resource, *tag)))
            }
        }
    }

    /// By itself or by anything that declared it, since tags are only handed down at the end.
    pub fn is_tagged(&self, resource: &Resource, tag: Tag) -> bool {
        let first = self.scopes[resource.scope].resource;
        let has_tag = |id: ResourceId| self.resources[id].tags.contains(tag);
        let mut declarers = std::iter::successors(Some(first), |id| self.declarer(*id)).chain([ResourceId::MAIN_CLASS]);
        // Each declarer took the tags of its own when its evaluation began.
        resource.tags.contains(tag)
            || has_tag(first)
            || self.resources.late_tags.contains(tag) && declarers.any(has_tag)
    }

    pub(super) fn has_ignored_collector(&self) -> bool {
        self.deferrals.collectors.iter().any(|collector| matches!(collector.search, Search::Ignored))
    }

    pub(super) fn reject_unrealized(&self) -> Result<()> {
        for collector in &self.deferrals.collectors {
            if let Search::References(references, position) = &collector.search
                && !references.is_empty()
            {
                let message = format!("Failed to realize virtual resources {}", references.join(", "));
                return Err(self.at_position(Error::failed(message), *position));
            }
        }
        Ok(())
    }
}
