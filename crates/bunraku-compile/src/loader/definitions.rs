//! Classes and defined types.

use super::{canonical, is_qualifiable};
use crate::scope::ScopeId;
use crate::source::{Position, SourceId};
use crate::vm::Vm;
use bunraku_catalog::{capitalize, is_metaparameter};
use bunraku_syntax::Name;
use bunraku_syntax::ast::{self, ClassDefinition, NodeDefinition, Program};
use bunraku_value::{EcoString, Error, Result, Type, Value};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Class,
    Define,
    Node,
}

pub enum Body {
    None,
    Parameterized(Arc<ClassDefinition>),
    /// With the captures of the pattern that chose it.
    Node(Arc<NodeDefinition>, Option<Vec<Value>>),
}

/// A class, a defined type or a node, as one compile knows it.
pub struct Definition {
    pub kind: DefinitionKind,
    pub name: EcoString,
    /// Of its instances, as a catalog spells it.
    pub type_name: EcoString,
    /// Empty outside modules.
    pub module: EcoString,
    pub source: SourceId,
    pub body: Body,
    pub parameter_types: Vec<Option<Type>>,
    pub parent: OnceCell<Rc<Definition>>,
    /// A class's scope, once its evaluation has begun.
    pub scope: Cell<Option<ScopeId>>,
    /// Once one of its collectors has amended a resource, Puppet lets its code override anything.
    pub overrides_freely: Cell<bool>,
}

impl Definition {
    pub fn new(kind: DefinitionKind, name: EcoString, module: EcoString, source: SourceId, body: Body) -> Self {
        let (parameter_types, parent, scope, overrides_freely) = Default::default();
        let type_name = match kind {
            DefinitionKind::Class => "Class".into(),
            DefinitionKind::Node => "Node".into(),
            DefinitionKind::Define => capitalize(&name),
        };
        Definition { kind, name, type_name, module, source, body, parameter_types, parent, scope, overrides_freely }
    }

    pub fn without_code(name: &str) -> Self {
        Definition::new(DefinitionKind::Class, name.into(), EcoString::new(), SourceId::default(), Body::None)
    }

    pub fn parameters(&self) -> &[ast::Parameter] {
        match &self.body {
            Body::Parameterized(code) => &code.parameters,
            _ => &[],
        }
    }

    pub fn position(&self) -> Option<Position> {
        let span = match &self.body {
            Body::None => return None,
            Body::Parameterized(code) => code.span,
            Body::Node(code, _) => code.span,
        };
        Some(Position { source: self.source, span })
    }

    pub fn parent_name(&self) -> Option<&EcoString> {
        match &self.body {
            Body::Parameterized(code) => code.parent.as_ref(),
            _ => None,
        }
    }

    pub fn accepts(&self, name: &Name) -> bool {
        self.parameters().iter().any(|parameter| parameter.name == *name) || name == "name" || is_metaparameter(name)
    }

    /// Whether its code may change what `other` declared.
    pub fn may_override(&self, other: &Rc<Definition>) -> bool {
        self.overrides_freely.get()
            || self.parent.get().is_some_and(|parent| Rc::ptr_eq(parent, other) || parent.may_override(other))
    }
}

impl Vm<'_> {
    pub fn find_class(&mut self, name: &str) -> Result<Option<Rc<Definition>>> {
        Ok(self.find_definition(name)?.filter(|found| found.kind == DefinitionKind::Class))
    }

    pub(super) fn find_definition(&mut self, name: &str) -> Result<Option<Rc<Definition>>> {
        let name = canonical(name);
        if let Some(known) = self.loaded.definitions.get(&*name) {
            return Ok(Some(known.clone()));
        }
        if name.is_empty() {
            return Ok(Some(self.loaded.main.clone()));
        }
        if !is_qualifiable(&name) || self.loaded.exhausted.contains(&*name) {
            return Ok(None);
        }
        // For a::b::c, Puppet reads a's init.pp and b/c.pp, and failing that b.pp.
        let (module, mut within) = name.split_once("::").unwrap_or((&name, ""));
        loop {
            // It opens both files before it looks into either, so a type in the first cannot load the second.
            let init = self.open_manifest(module, "init")?;
            let own = if within.is_empty() { None } else { self.open_manifest(module, &within.replace("::", "/"))? };
            init.into_iter().chain(own).try_for_each(|program| self.register_definitions(&[program]))?;
            match within.rsplit_once("::") {
                Some((outer, _)) if !self.loaded.definitions.contains_key(&*name) => within = outer,
                _ => break,
            }
        }
        let found = self.loaded.definitions.get(&*name).cloned();
        if found.is_none() {
            self.loaded.exhausted.insert(name.into());
        }
        Ok(found)
    }

    /// `None` if there is no such file, or it has been opened before.
    fn open_manifest(&mut self, module: &str, stem: &str) -> Result<Option<(SourceId, Arc<Program>)>> {
        let in_module = [module, "/manifests/", stem, ".pp"].concat();
        if self.loaded.manifests.contains(in_module.as_str()) {
            return Ok(None);
        }
        self.loaded.manifests.insert(in_module.as_str().into());
        self.load_program(Some(module), &in_module[module.len() + 1..])
    }

    /// Of the files that Puppet loads as one. It resolves parameters' types as it goes, so an unknown type fails even
    /// in a class that is not used, and so does an alias or a defined type from further down.
    pub fn register_definitions(&mut self, programs: &[(SourceId, Arc<Program>)]) -> Result<()> {
        let mut defined = Vec::new();
        for (source, program) in programs {
            self.within(*source, self.scope, |vm| {
                program.definitions.iter().try_for_each(|definition| match definition {
                    ast::Definition::Class(code) => vm.define(DefinitionKind::Class, code).map(|it| defined.push(it)),
                    ast::Definition::Define(code) => vm.define(DefinitionKind::Define, code).map(|it| defined.push(it)),
                    ast::Definition::Function(code) => vm.register_function(code),
                    ast::Definition::TypeAlias(alias) => vm.register_alias(alias),
                    ast::Definition::Node(_) => Ok(()),
                })
            })?;
        }
        defined.into_iter().try_for_each(|definition| self.register(definition))
    }

    pub fn register_builtin_class(&mut self, name: &str) -> Rc<Definition> {
        let class = Rc::new(Definition::without_code(name));
        self.loaded.definitions.insert(name.into(), class.clone());
        class
    }

    fn register(&mut self, definition: Rc<Definition>) -> Result<()> {
        let name = &definition.name;
        let fault = if let Some(first) = self.loaded.definitions.get(name) {
            let place = first.position().map(|position| format!(" at {}", self.locate(position))).unwrap_or_default();
            format!("'{name}' is already defined{place}; cannot redefine")
        } else if definition.kind == DefinitionKind::Class && self.has_node_named(name) {
            format!("Node '{name}' is already defined; cannot be redefined as a class")
        } else {
            self.loaded.definitions.insert(name.clone(), definition);
            return Ok(());
        };
        Err(self.at_position(Error::failed(fault), definition.position()))
    }

    fn define(&mut self, kind: DefinitionKind, code: &Arc<ClassDefinition>) -> Result<Rc<Definition>> {
        let name = EcoString::from(canonical(&code.name));
        for parameter in code.parameters.iter().filter(|parameter| is_metaparameter(&parameter.name)) {
            let taken = &parameter.name;
            if parameter.default.is_none() {
                let message = format!(
                    "{taken} is a metaparameter; please choose another parameter name in the {name} definition"
                );
                return self.fail(parameter.span, message);
            }
            let message = format!(
                "{taken} is a metaparam; this value will inherit to all contained resources in the {name} definition"
            );
            self.warn(None, message);
        }
        let module = self.source_of(self.source).module.clone().unwrap_or_default();
        let mut definition = Definition::new(kind, name, module, self.source, Body::Parameterized(code.clone()));
        definition.parameter_types =
            self.within(self.source, ScopeId::TOP, |vm| vm.eval_parameter_types(&code.parameters))?;
        if kind == DefinitionKind::Define && Type::builtin(&definition.name).is_none() {
            let own_type = Type::resource(definition.type_name.clone(), None);
            self.loaded.types.entry(definition.name.clone()).or_insert(own_type);
        }
        Ok(Rc::new(definition))
    }
}
