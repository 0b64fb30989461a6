//! The resources declared so far, and finding one by title or alias.

use super::parameter::class_title;
use super::parameters::Held;
use super::tags::{TagNames, TagSet};
use super::{Parameter, Parameters};
use crate::loader::{Definition, ResourceType};
use crate::scope::ScopeId;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_catalog::ResourceKind;
use bunraku_syntax::Name;
use bunraku_value::text::reference_name;
use bunraku_value::{EcoString, Error, Result, Type, Value, bail};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::fmt;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceId(u32);

impl ResourceId {
    pub const MAIN_STAGE: ResourceId = ResourceId(0);
    pub const SETTINGS_CLASS: ResourceId = ResourceId(1);
    pub const MAIN_CLASS: ResourceId = ResourceId(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Resource {
    pub of: ResourceType,
    pub type_name: EcoString,
    pub title: EcoString,
    /// The title as it was given, if that was not a string. It then adds no tag, and equals no name.
    pub odd_title: Option<Value>,
    /// The attributes that the title sets. `None` when it is just the value of the one namevar.
    pub from_title: Option<Box<[(Name, Value)]>>,
    pub parameters: Parameters,
    pub tags: TagSet,
    /// Whose tags it last took, and how many there were. Tags are never removed.
    pub last_inherited: Option<(ResourceId, usize)>,
    pub kind: ResourceKind,
    /// Puppet gives none to a class that was included; `declared_at` then has the call.
    pub position: Option<Position>,
    pub declared_at: Option<Position>,
    /// The scope that declared it, and whose code may amend it.
    pub scope: ScopeId,
    pub author: Rc<Definition>,
    pub contained: Vec<ResourceId>,
    pub is_virtual: bool,
    pub is_exported: bool,
    pub is_evaluated: bool,
    /// Whether its parameters, as they are now, have passed the checks of its type.
    pub is_checked: bool,
}

impl Resource {
    #[inline(always)]
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.named(Name::new(name))
    }

    /// A parameter's value, unless it is unset or `undef`.
    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<Value> {
        self.parameter(name).map(|parameter| parameter.value()).filter(|value| !value.is_undef())
    }

    pub fn is_class(&self) -> bool {
        self.type_name == "Class"
    }

    /// The reference that the declaration evaluates to.
    pub fn as_type(&self) -> Value {
        Value::Type(Type::resource(self.type_name.clone(), Some(self.title.clone())))
    }

    pub fn title_attributes(&self) -> Cow<'_, [(Name, Value)]> {
        let whole = || vec![(self.of.namevar().owned(), self.title.clone().into())].into();
        self.from_title.as_deref().map_or_else(whole, Cow::Borrowed)
    }

    /// `None` may also stand for the title.
    fn uniqueness_key(&self) -> Option<EcoString> {
        let given = |name: Name<&str>| self.parameters.named(name).map(Parameter::value).filter(|it| !it.is_undef());
        match &self.from_title {
            Some(parsed) => uniqueness_key(&self.of, |name| given(name).or_else(|| find_attribute(parsed, name))),
            None => given(self.of.namevar()).map(|value| key_part(&value)),
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}[{}]", self.type_name, self.title)
    }
}

#[derive(Default)]
pub struct Resources {
    all: Vec<Resource>,
    by_type: FxHashMap<EcoString, OfType>,
    pub tag_names: TagNames,
    pub catalog_tags: TagSet,
    /// Those that a class or an instance got after its evaluation began, which what it had declared by then lacks.
    pub late_tags: TagSet,
    pub classes: Vec<EcoString>,
    /// Counts the changes that can make a resource of a native type match a query that it did not match before.
    pub revision: usize,
}

#[derive(Default)]
struct OfType {
    members: Vec<ResourceId>,
    /// Titles, aliases and uniqueness keys share one namespace.
    by_key: FxHashMap<EcoString, ResourceId>,
}

impl Resources {
    pub fn with_capacity(capacity: usize) -> Self {
        Resources { all: Vec::with_capacity(capacity), ..Resources::default() }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = ResourceId> + use<> {
        (0..self.all.len() as u32).map(ResourceId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ResourceId, &Resource)> {
        self.ids().zip(&self.all)
    }

    pub fn of_type(&self, type_name: &str) -> &[ResourceId] {
        self.by_type.get(type_name).map_or(&[], |of_type| &of_type.members)
    }

    /// Both names as the catalog spells them.
    pub fn by_key(&self, type_name: &str, key: &str) -> Option<ResourceId> {
        self.by_type.get(type_name)?.by_key.get(key).copied()
    }

    pub fn set_parameter(&mut self, id: ResourceId, parameter: impl Into<Held>) -> Result<()> {
        let parameter = parameter.into();
        if parameter.name == "tag" {
            self.add_tags(id, |names, tags| names.add_parameter(tags, &parameter.value()))?;
        }
        self.revision += usize::from(matches!(self[id].of, ResourceType::Native(_)));
        self[id].parameters.put(parameter);
        Ok(())
    }

    /// Sets a parameter in the name of the resource's own author.
    pub fn set(&mut self, id: ResourceId, name: &str, value: Value) -> Result<()> {
        self.set_parameter(id, Parameter::implied(name, value, &self[id].author))
    }

    pub fn tag(&mut self, id: ResourceId, tags: &Value) -> Result<()> {
        self.add_tags(id, |names, own| names.add_value(own, tags))
    }

    fn add_tags(&mut self, id: ResourceId, add: impl FnOnce(&mut TagNames, &mut TagSet) -> Result<()>) -> Result<()> {
        let resource = &mut self.all[id.index()];
        let known = resource.tags.len();
        let added = add(&mut self.tag_names, &mut resource.tags);
        self.revision += usize::from(resource.tags.len() > known);
        if resource.is_evaluated {
            self.late_tags.add_newest(&resource.tags, known);
        }
        added
    }

    pub fn inherit_tags(&mut self, id: ResourceId, from: ResourceId) {
        if let Ok([heir, source]) = self.all.get_disjoint_mut([id.index(), from.index()])
            && heir.last_inherited.replace((from, source.tags.len())) != Some((from, source.tags.len()))
        {
            heir.tags.merge(&source.tags);
        }
    }

    pub fn tag_catalog_as(&mut self, id: ResourceId) {
        self.catalog_tags.merge(&self.all[id.index()].tags);
    }

    pub fn add_class(&mut self, name: &str) -> Result<()> {
        self.classes.push(name.into());
        self.tag_names.add(&mut self.catalog_tags, name)
    }

    pub fn contain(&mut self, container: ResourceId, id: ResourceId) {
        self[container].contained.push(id);
    }
}

impl Index<ResourceId> for Resources {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.all[id.index()]
    }
}

impl IndexMut<ResourceId> for Resources {
    fn index_mut(&mut self, id: ResourceId) -> &mut Resource {
        &mut self.all[id.index()]
    }
}

impl Vm<'_> {
    /// Finds a resource as a reference would, virtual or not.
    pub fn find_resource(&mut self, type_name: &str, title: &str) -> Result<Option<ResourceId>> {
        let type_name = reference_name(type_name);
        if type_name == "Class" {
            return Ok(self.resources.by_key("Class", &class_title(title)));
        }
        if let found @ Some(_) = self.resources.by_key(&type_name, title) {
            return Ok(found);
        }
        let Some(member) = self.resources.of_type(&type_name).first() else { return Ok(None) };
        let of = self.resources[*member].of.clone();
        let Some(from_title) = self.parse_title(&of, &title.into())? else { return Ok(None) };
        let key = uniqueness_key(&of, |name| find_attribute(&from_title, name));
        Ok(key.and_then(|key| self.resources.by_key(&type_name, &key)))
    }

    pub(super) fn insert_resource(&mut self, resource: Resource) -> Result<ResourceId> {
        let id = ResourceId(self.resources.all.len() as u32);
        let of_type = self.resources.by_type.entry(resource.type_name.clone()).or_default();
        if of_type.by_key.len() == of_type.by_key.capacity() {
            // Growing hashes every title again.
            of_type.by_key.reserve(4 * of_type.by_key.len() + 8);
        }
        if let Some(first) = of_type.by_key.insert(resource.title.clone(), id) {
            bail!("Duplicate declaration: {resource} is already declared{}; cannot redeclare", self.place_of(first));
        }
        of_type.members.push(id);
        let is_isomorphic = !matches!(&resource.of, ResourceType::Native(native) if !native.schema.isomorphic);
        let key = if is_isomorphic { resource.uniqueness_key().filter(|key| *key != resource.title) } else { None };
        self.resources.all.push(resource);

        self.add_explicit_aliases(id)?;
        key.map_or(Ok(()), |key| self.add_alias(id, key)).map(|()| id)
    }

    pub(super) fn add_explicit_aliases(&mut self, id: ResourceId) -> Result<()> {
        let Some(given) = self.resources[id].get("alias") else { return Ok(()) };
        let mut aliases = Vec::new();
        given.flatten_into(&mut aliases);
        aliases.iter().filter(|alias| !alias.is_undef()).try_for_each(|alias| self.add_alias(id, key_part(alias)))
    }

    fn add_alias(&mut self, id: ResourceId, key: EcoString) -> Result<()> {
        let type_name = self.resources[id].type_name.clone();
        let holder = *self.resources.by_type.entry(type_name).or_default().by_key.entry(key.clone()).or_insert(id);
        if holder == id {
            return Ok(());
        }
        let shown: Vec<&str> = key.split([KEY_SEPARATOR, NOT_TEXT]).filter(|part| !part.is_empty()).collect();
        let (resource, first) = (&self.resources[id], &self.resources[holder]);
        let message = format!(
            "Cannot alias {resource} to {shown:?}; resource {first} is already declared{}",
            self.place_of(holder)
        );
        Err(self.at_position(Error::failed(message), resource.position))
    }

    fn place_of(&self, id: ResourceId) -> String {
        self.resources[id].declared_at.map(|position| format!(" at {}", self.locate(position))).unwrap_or_default()
    }
}

const KEY_SEPARATOR: char = '\0';
/// Marks a part of a key that is not a string, since `1` and `'1'` are different keys.
const NOT_TEXT: char = '\x01';

/// The namevars' values as one string; for a single namevar, just its value. `None` when none has a value.
fn uniqueness_key(of: &ResourceType, value_of: impl Fn(Name<&str>) -> Option<Value>) -> Option<EcoString> {
    match of {
        ResourceType::Native(native) if native.schema.namevars.len() > 1 => {
            let parts = native.schema.uniqueness_key(|name| value_of(Name::new(name)));
            parts
                .iter()
                .any(Option::is_some)
                .then(|| joined(parts.iter().map(|it| it.as_ref().unwrap_or(&Value::Undef))))
        }
        _ => value_of(of.namevar()).or_else(|| value_of(Name::new("name"))).map(|value| key_part(&value)),
    }
}

fn joined<'v>(parts: impl Iterator<Item = &'v Value>) -> EcoString {
    parts.map(key_part).collect::<Vec<_>>().join(KEY_SEPARATOR.encode_utf8(&mut [0])).into()
}

fn key_part(value: &Value) -> EcoString {
    match value {
        Value::Str(text) => text.clone(),
        Value::Array(items) => joined(items.iter()),
        Value::Undef => NOT_TEXT.into(),
        // Two secrets print alike, and yet are different keys.
        Value::Sensitive(secret) => {
            format!("{NOT_TEXT}{}", bunraku_world::Digest::of(secret.to_string().as_bytes())).into()
        }
        other => format!("{NOT_TEXT}{other}").into(),
    }
}

fn find_attribute(attributes: &[(Name, Value)], name: Name<&str>) -> Option<Value> {
    attributes.iter().find(|(attribute, value)| *attribute == name && !value.is_undef()).map(|(_, value)| value.clone())
}
