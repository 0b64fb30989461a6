//! What a resource is an instance of.

use super::{Definition, DefinitionKind, canonical, is_qualifiable};
use crate::vm::Vm;
use bunraku_catalog::{METAPARAMETERS, TitleRule, TypeSchema, capitalize};
use bunraku_syntax::Name;
use bunraku_value::{EcoString, Error, Regexp, Result, Value};
use rustc_hash::FxHashSet;
use std::rc::Rc;
use std::sync::Arc;

type Attributes = Box<[(Name, Value)]>;

#[derive(Clone)]
pub enum ResourceType {
    /// Built in, or written in Ruby.
    Native(Rc<NativeType>),
    /// A defined type, a class or a node.
    Defined(Rc<Definition>),
}

pub struct NativeType {
    pub schema: Arc<TypeSchema>,
    name: EcoString,
    /// `None` for a built-in type.
    pub path: Option<EcoString>,
    accepted: FxHashSet<Name>,
    namevar: Name,
}

impl NativeType {
    fn new(name: &str, schema: Arc<TypeSchema>, path: Option<EcoString>) -> Self {
        let common = METAPARAMETERS.into_iter().chain(["name"]).map(EcoString::from);
        let accepted = schema.attributes.iter().cloned().chain(common).map(Name::from).collect();
        NativeType { namevar: schema.namevar().into(), schema, name: capitalize(name), path, accepted }
    }
}

impl ResourceType {
    /// As a catalog spells it.
    pub fn name(&self) -> EcoString {
        match self {
            ResourceType::Native(native) => native.name.clone(),
            ResourceType::Defined(definition) => definition.type_name.clone(),
        }
    }

    /// Tells types apart faster than their names do. One type may have several, one for each spelling.
    pub fn address(&self) -> usize {
        match self {
            ResourceType::Native(native) => Rc::as_ptr(native).addr(),
            ResourceType::Defined(definition) => Rc::as_ptr(definition).addr(),
        }
    }

    pub fn accepts(&self, attribute: &Name) -> bool {
        match self {
            ResourceType::Native(native) => native.accepted.contains(attribute),
            ResourceType::Defined(definition) => definition.accepts(attribute),
        }
    }

    pub fn attribute_names(&self) -> Vec<&str> {
        let own: Vec<&str> = match self {
            ResourceType::Native(native) => native.schema.attributes.iter().map(EcoString::as_str).collect(),
            ResourceType::Defined(definition) => definition.parameters().iter().map(|p| p.name.as_str()).collect(),
        };
        [own.as_slice(), &METAPARAMETERS].concat()
    }

    /// The attribute that `name` stands for.
    pub fn namevar(&self) -> Name<&str> {
        match self {
            ResourceType::Native(native) => native.namevar.borrowed(),
            ResourceType::Defined(_) => Name::new("name"),
        }
    }
}

impl Vm<'_> {
    /// A built-in type, a module's Ruby type or a defined type, in that order.
    pub fn find_resource_type(&mut self, name: &str) -> Result<Option<ResourceType>> {
        if let Some(known) = self.loaded.resource_types.get(name) {
            return Ok(Some(known.clone()));
        }
        let found = match self.find_native_type(&canonical(name))? {
            Some(native) => Some(ResourceType::Native(Rc::new(native))),
            None => self
                .find_definition(name)?
                .filter(|found| found.kind == DefinitionKind::Define)
                .map(ResourceType::Defined),
        };
        if let Some(found) = &found {
            self.loaded.resource_types.insert(name.into(), found.clone());
        }
        Ok(found)
    }

    pub fn resource_type(&mut self, name: &str) -> Result<ResourceType> {
        self.find_resource_type(name)?.ok_or_else(|| {
            Error::failed(format!("Unknown resource type: '{name}'"))
                .with_hint(self.suggest(super::Named::ResourceType, name))
        })
    }

    fn find_native_type(&mut self, name: &str) -> Result<Option<NativeType>> {
        if let Some(schema) = TypeSchema::builtin(name) {
            return Ok(Some(NativeType::new(name, schema.clone(), None)));
        }
        if name.contains(':') || !is_qualifiable(name) {
            return Ok(None);
        }
        let relative = format!("lib/puppet/type/{name}.rb");
        let in_module = self.modules_with(&relative).into_iter().next().map(|(_, path)| path);
        if in_module.is_none()
            && let Some(schema) =
                self.applier.and_then(|applier| applier.types.iter().find(|schema| schema.name == name))
        {
            return Ok(Some(NativeType::new(name, schema.clone(), None)));
        }
        let Some(path) = in_module.or_else(|| self.vendored_file(&relative)) else { return Ok(None) };
        let schema = Arc::new(self.ruby.clone().load_type(&mut self.host(), name, &path)?);
        Ok(Some(NativeType::new(name, schema, Some(path))))
    }

    /// The attributes that a title sets. `None` when it is just the value of the one namevar.
    pub fn parse_title(&mut self, of: &ResourceType, title: &EcoString) -> Result<Option<Attributes>> {
        let ResourceType::Native(native) = of else { return Ok(None) };
        let parsed = match native.schema.parse_title(title) {
            Some((_, value)) if value.len() == title.len() && native.schema.namevars.len() < 2 => return Ok(None),
            Some((attribute, value)) => Some([(attribute.into(), value.into())].into()),
            None => self.match_title_patterns(native, title)?,
        };
        parsed
            .map(Some)
            .ok_or_else(|| Error::failed(format!("No set of title patterns matched the title \"{title}\".")))
    }

    fn match_title_patterns(&mut self, native: &NativeType, title: &str) -> Result<Option<Attributes>> {
        let (TitleRule::Patterns(patterns), Some(path)) = (&native.schema.title, &native.path) else { return Ok(None) };
        for pattern in patterns {
            let Some(groups) = Regexp::new(&pattern.regex)?.captures(title)? else { continue };
            if pattern.captures.iter().any(|capture| capture.has_proc) {
                let parsed = self.ruby.clone().parse_title(&mut self.host(), &native.schema.name, path, title)?;
                return Ok(parsed.map(|parsed| {
                    parsed.iter().map(|(name, value)| (name.to_string().into(), value.clone())).collect()
                }));
            }
            let values = groups.into_iter().skip(1).chain(std::iter::repeat(Value::Undef));
            return Ok(Some(
                pattern.captures.iter().map(|capture| capture.attribute.clone().into()).zip(values).collect(),
            ));
        }
        Ok(None)
    }
}
