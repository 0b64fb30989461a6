//! Adding resources and classes to the catalog.

use super::parameter::class_title;
use super::{Parameter, Parameters, Resource, ResourceId};
use crate::loader::{Definition, DefinitionKind, MatchedNode, Named, ResourceType};
use crate::scope::ScopeId;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_catalog::ResourceKind;
use bunraku_syntax::Name;
use bunraku_syntax::ast::ResourceForm;
use bunraku_value::text::concat;
use bunraku_value::{EcoString, Error, Map, Result, Value, bail};
use std::rc::Rc;

/// Far beyond any real catalog; it stops a defined type that multiplies itself.
const MAX_RESOURCES: usize = 1_000_000;

pub struct Declaration<'d> {
    pub type_name: &'d str,
    pub titles: &'d [Value],
    pub parameters: Parameters,
    pub form: ResourceForm,
    pub position: Option<Position>,
}

impl Vm<'_> {
    /// `Stage[main]`, `Class[Settings]` and `Class[main]`, in the places that `ResourceId` names.
    pub fn add_initial_resources(&mut self) -> Result<()> {
        let stage = self.resource_type("stage")?;
        let settings = self.register_builtin_class("settings");
        let initial = [
            (stage, Value::Symbol("main".into())),
            (ResourceType::Defined(settings.clone()), "Settings".into()),
            (ResourceType::Defined(self.loaded.main.clone()), Value::Symbol("main".into())),
        ];
        for (of, title) in initial {
            let resource = self.new_resource(of, title, Parameters::default())?;
            self.insert_resource(Resource { is_evaluated: true, ..resource })?;
        }
        let scope = self.scopes.add(settings.clone(), ResourceId::SETTINGS_CLASS, Some(ScopeId::TOP), None);
        settings.scope.set(Some(scope));
        self.resources.contain(ResourceId::MAIN_STAGE, ResourceId::SETTINGS_CLASS);
        self.resources.add_class("settings")
    }

    pub fn declare(&mut self, declaration: Declaration) -> Result<Vec<ResourceId>> {
        let Declaration { type_name, titles, parameters, form, position } = declaration;
        let is_class = type_name.eq_ignore_ascii_case("class");
        if is_class && form != ResourceForm::Regular {
            bail!("Classes are not virtualizable");
        }
        let shared_type = if is_class { None } else { Some(self.resource_type(type_name)?) };

        let mut declared = Vec::with_capacity(titles.len());
        let (mut own, shared) =
            if titles.len() == 1 { (Some(parameters), Vec::new()) } else { (None, parameters.into_shared()) };
        for title in titles {
            let parameters = own.take().unwrap_or_else(|| shared[..].into());
            let (of, title) = match &shared_type {
                Some(of) => (of.clone(), title.clone()),
                None => {
                    let class = self.class(&title.to_string())?;
                    self.declare_parent(&class)?;
                    (ResourceType::Defined(class.clone()), class_title(&class.name).into())
                }
            };
            let resource = self.new_resource(of, title, parameters)?;
            let kind = if is_class { ResourceKind::Class } else { resource.kind };
            let (is_virtual, is_exported) = (form != ResourceForm::Regular, form == ResourceForm::Exported);
            let id = self.add_resource(Resource {
                kind,
                position,
                declared_at: position,
                is_virtual,
                is_exported,
                ..resource
            })?;
            if is_class {
                self.evaluate_resource(id)?;
            }
            declared.push(id);
        }
        Ok(declared)
    }

    /// `include`: declares the classes that are new, and then evaluates them.
    pub fn include(&mut self, names: &[EcoString]) -> Result<Vec<ResourceId>> {
        let classes = names.iter().map(|name| self.class(name)).collect::<Result<Vec<_>>>()?;
        let ids = classes.iter().map(|class| self.ensure_class(class)).collect::<Result<Vec<_>>>()?;
        ids.iter().try_for_each(|id| self.evaluate_resource(*id))?;
        Ok(ids)
    }

    /// The classes from a node classifier, those with parameters first. They are evaluated with the defined types.
    pub fn declare_classified(&mut self, classes: &Map) -> Result<()> {
        let (with, without): (Vec<_>, Vec<_>) =
            classes.iter().partition(|(_, given)| given.as_hash().is_some_and(|given| !given.is_empty()));
        for (name, given) in with {
            let class = self.class(&name.to_string())?;
            let given = given.as_hash().into_iter().flatten();
            let parameters =
                given.map(|(name, value)| Parameter::implied(name.to_string(), value.clone(), &class)).collect();
            self.add_class_resource(&class, parameters)?;
        }
        without.into_iter().try_for_each(|(name, _)| {
            self.class(&name.to_string()).and_then(|class| self.ensure_class(&class)).map(drop)
        })
    }

    /// Returns the node's scope.
    pub fn evaluate_node(&mut self, MatchedNode(node): MatchedNode) -> Result<ScopeId> {
        let id = self.add_class_resource(&node, Parameters::default())?;
        self.evaluate_resource(id)?;
        Ok(node.scope.get().unwrap_or(ScopeId::TOP))
    }

    pub fn class(&mut self, name: &str) -> Result<Rc<Definition>> {
        self.find_class(name)?.ok_or_else(|| {
            let message = format!("Could not find class {name} for {}", self.node.name);
            Error::failed(message).with_hint(self.suggest(Named::Class, name))
        })
    }

    pub(super) fn class_resource(&self, class: &Definition) -> Option<ResourceId> {
        match class.scope.get() {
            Some(scope) => Some(self.scopes[scope].resource),
            None => self.resources.by_key("Class", &class_title(&class.name)),
        }
    }

    fn ensure_class(&mut self, class: &Rc<Definition>) -> Result<ResourceId> {
        self.class_resource(class).map_or_else(|| self.add_class_resource(class, Parameters::default()), Ok)
    }

    fn add_class_resource(&mut self, class: &Rc<Definition>, parameters: Parameters) -> Result<ResourceId> {
        self.declare_parent(class)?;
        let title = if class.kind == DefinitionKind::Node { class.name.clone() } else { class_title(&class.name) };
        let resource = self.new_resource(ResourceType::Defined(class.clone()), title.into(), parameters)?;
        self.add_resource(Resource { author: class.clone(), declared_at: self.calls.last().copied(), ..resource })
    }

    fn declare_parent(&mut self, class: &Rc<Definition>) -> Result<()> {
        let Some(name) = class.parent_name() else { return Ok(()) };
        let Some(parent) = self.find_class(name)? else {
            let message = format!(
                "Could not find parent resource type '{name}' of type hostclass in {}",
                self.settings.environment
            );
            let error = Error::failed(message).with_hint(self.suggest(Named::Class, name));
            return Err(self.at_position(error, class.position()));
        };
        if std::iter::successors(Some(&parent), |ancestor| ancestor.parent.get())
            .any(|ancestor| Rc::ptr_eq(ancestor, class))
        {
            return Err(self
                .at_position(Error::failed(format!("Class '{}' inherits from itself", class.name)), class.position()));
        }
        class.parent.get_or_init(|| parent.clone());
        self.ensure_class(&parent).map(drop)
    }

    /// A resource in the current scope, with the defaults that apply there.
    fn new_resource(&mut self, of: ResourceType, given_title: Value, mut parameters: Parameters) -> Result<Resource> {
        let type_name = of.name();
        let (title, odd_title) = match given_title {
            Value::Str(title) => (title, None),
            other => (other.to_string().into(), Some(other)),
        };
        parameters.fill(self.scopes.defaults(self.scope, &type_name));

        let mut tags = self.resources.tag_names.of_type(&type_name)?;
        if let Some(given) = parameters.named(Name::new("tag")) {
            self.resources.tag_names.add_parameter(&mut tags, &given.value.borrow())?;
        }
        if odd_title.is_none() {
            self.resources.tag_names.add_if_valid(&mut tags, &title);
        }

        let kind = match &of {
            ResourceType::Native(_) => ResourceKind::CompilableType,
            ResourceType::Defined(definition) if definition.kind == DefinitionKind::Define => ResourceKind::DefinedType,
            ResourceType::Defined(_) => ResourceKind::Unknown,
        };
        let is_checked = kind == ResourceKind::CompilableType && parameters.iter().all(|given| of.accepts(&given.name));
        Ok(Resource {
            from_title: self.parse_title(&of, &title)?,
            of,
            type_name,
            title,
            odd_title,
            parameters,
            tags,
            last_inherited: None,
            kind,
            position: None,
            declared_at: None,
            scope: self.scope,
            author: self.scopes[self.scope].definition.clone(),
            contained: Vec::new(),
            is_virtual: false,
            is_exported: false,
            is_evaluated: false,
            is_checked,
        })
    }

    fn add_resource(&mut self, resource: Resource) -> Result<ResourceId> {
        if self.resources.len() == MAX_RESOURCES {
            bail!("The catalog has more than {MAX_RESOURCES} resources: is there an endless recursion?");
        }
        let id = self.insert_resource(resource)?;
        let resource = &self.resources[id];
        if !resource.is_class() && resource.get("stage").is_some_and(|stage| stage.is_truthy()) {
            bail!("Only classes can set 'stage'; normal resources like {resource} cannot change run stage");
        }
        let is_contained = !resource.is_class() && resource.type_name != "Stage";
        if let ResourceType::Defined(definition) = &resource.of {
            self.deferrals.bodies.push(id);
            if definition.kind != DefinitionKind::Define {
                self.resources.tag_catalog_as(id);
            }
        }
        if is_contained {
            self.resources.contain(self.scopes[self.scope].resource, id);
        }
        Ok(id)
    }
}

impl Resource {
    /// What a class's `$title` and `$name` hold, or a defined type's.
    pub(super) fn title_variables(&self) -> [Value; 2] {
        let title = self.odd_title.clone().unwrap_or_else(|| self.title.clone().into());
        let variables = [title.clone(), self.get("name").filter(Value::is_truthy).unwrap_or(title)];
        if self.is_class() {
            variables.map(|value| concat([&value.to_string().to_lowercase()]).into())
        } else {
            variables
        }
    }
}
