//! Types by name: built in, resource types, aliases, objects and type sets.

use super::{canonical, is_qualifiable};
use crate::scope::ScopeId;
use crate::source::{SourceId, file_from_text};
use crate::vm::Vm;
use bunraku_syntax::ast::{self, Attribute, Expr, ExprKind, TypeAlias};
use bunraku_value::{EcoString, Error, Map, Result, Type, Value, bail, eco_format};
use bunraku_world::Kind;
use std::sync::Arc;

pub struct DeclaredAlias {
    source: SourceId,
    alias: Arc<TypeAlias>,
}

/// What the right side of `type Name = ...` makes.
enum Form<'e> {
    Alias(&'e Expr),
    Object(&'e Expr),
    /// `Parent { attributes => ... }`, as a type set may have it.
    Child(&'e Expr, &'e [Attribute]),
    TypeSet(&'e [(Expr, Expr)]),
}

impl<'e> Form<'e> {
    fn of(definition: &'e Expr) -> Self {
        match &definition.kind {
            ExprKind::Hash(_) => Form::Object(definition),
            ExprKind::ResourceDefaults(parent, body) => Form::Child(parent, body),
            ExprKind::Access(base, keys) => match (&base.kind, &**keys) {
                (ExprKind::TypeName(base), [body]) if base == "Object" => Form::Object(body),
                (ExprKind::TypeName(base), [Expr { kind: ExprKind::Hash(body), .. }]) if base == "TypeSet" => {
                    Form::TypeSet(body)
                }
                _ => Form::Alias(definition),
            },
            _ => Form::Alias(definition),
        }
    }

    /// The type by name alone, so that its definition can refer to it.
    fn declare(&self, name: EcoString) -> Type {
        if matches!(self, Form::Object(_) | Form::Child(..)) { Type::object(name) } else { Type::alias(name) }
    }
}

fn short_name(key: &Expr) -> Result<&EcoString> {
    match &key.kind {
        ExprKind::TypeName(name) | ExprKind::Str(name) => Ok(name),
        _ => bail!("The names in a TypeSet must be capitalized"),
    }
}

/// A type known by a short name, or one inside a type set known so.
fn local_type((short, local): &(EcoString, Type), name: &str) -> Option<Type> {
    match name.split_once("::") {
        _ if short.eq_ignore_ascii_case(name) => Some(local.clone()),
        Some((set, member)) if short.eq_ignore_ascii_case(set) => local.type_set_member(member),
        _ => None,
    }
}

impl Vm<'_> {
    pub fn find_type(&mut self, name: &str) -> Result<Option<Type>> {
        if let Some(local) = self.loaded.local_types.iter().find_map(|local| local_type(local, name)) {
            return Ok(Some(local));
        }
        if let Some(known) = self.loaded.types.get(name) {
            return Ok(Some(known.clone()));
        }
        let locals = std::mem::take(&mut self.loaded.local_types);
        let found = self.load_type(&canonical(name));
        self.loaded.local_types = locals;
        let found = found?;
        self.loaded.types.extend(found.clone().map(|found| (name.into(), found)));
        Ok(found)
    }

    fn load_type(&mut self, name: &str) -> Result<Option<Type>> {
        if let Some(known) = self.loaded.types.get(name).cloned().or_else(|| Type::builtin(name)) {
            return Ok(Some(known));
        }
        match name {
            "node" => return Ok(Some(Type::resource("Node", None))),
            _ if name == "typealias" || name.starts_with("pcore::") || name.starts_with("puppet::ast") => {
                return Err(Error::unsupported(format!("Puppet's internal type '{name}' is not supported")));
            }
            _ if !is_qualifiable(name) => return Ok(None),
            _ => {}
        }
        if let Some(resource_type) = self.find_resource_type(name)? {
            return Ok(Some(Type::resource(resource_type.name(), None)));
        }
        let declared = match self.loaded.declared_aliases.remove(name) {
            Some(declared) => Some(declared),
            None => self.alias_from_file(name)?,
        };
        match (declared, name.rsplit_once("::")) {
            (Some(DeclaredAlias { source, alias }), _) => {
                self.within_bare(source, ScopeId::TOP, |vm| vm.define_type(name, &alias)).map(Some)
            }
            (None, Some((set, member))) => Ok(self.load_type_set(set)?.and_then(|set| set.type_set_member(member))),
            (None, None) => Ok(None),
        }
    }

    /// A set declared in a manifest has no members until something has named the set itself.
    fn load_type_set(&mut self, name: &str) -> Result<Option<Type>> {
        if let Some(known) = self.loaded.types.get(name) {
            return Ok(Some(known.clone()));
        }
        match self.alias_from_file(name)? {
            Some(DeclaredAlias { source, alias }) => {
                self.within_bare(source, ScopeId::TOP, |vm| vm.define_type(name, &alias)).map(Some)
            }
            None => match name.rsplit_once("::") {
                Some((outer, alias)) => Ok(self.load_type_set(outer)?.and_then(|outer| outer.type_set_member(alias))),
                None => Ok(None),
            },
        }
    }

    fn alias_from_file(&mut self, name: &str) -> Result<Option<DeclaredAlias>> {
        let stem = name.replace("::", "/");
        let places = match stem.split_once('/') {
            Some(("environment", _)) => vec![(None, stem.as_str())],
            Some((module, within)) => vec![(Some(module), within)],
            None => vec![(None, name), (Some(name), "init_typeset")],
        };
        for (module, within) in places {
            let Some((source, program)) = self.load_program(module, &format!("types/{within}.pp"))? else { continue };
            return match (program.definitions.as_slice(), program.body.len()) {
                ([ast::Definition::TypeAlias(alias)], 1) if canonical(&alias.name) == name => {
                    Ok(Some(DeclaredAlias { source, alias: alias.clone() }))
                }
                _ => bail!(
                    "The code loaded from {} must define the type '{name}' and nothing else",
                    self.source_of(source).path
                ),
            };
        }
        self.refuse_ruby_data_type(&stem).map(|()| None)
    }

    fn refuse_ruby_data_type(&mut self, stem: &str) -> Result<()> {
        let relative = format!("lib/puppet/datatypes/{stem}.rb");
        let path = match stem.split_once('/') {
            Some((module, _)) => self.module_folder(module).map(|folder| eco_format!("{folder}/{relative}")),
            None => self.modules_with(&relative).pop().map(|(_, path)| path),
        };
        match path.filter(|path| self.world.kind(path) == Some(Kind::File)) {
            Some(path) => Err(Error::unsupported(format!("Data types written in Ruby are not supported: {path}"))),
            None => Ok(()),
        }
    }

    pub(super) fn register_alias(&mut self, alias: &Arc<TypeAlias>) -> Result<()> {
        let name = canonical(&alias.name);
        let declared = DeclaredAlias { source: self.source, alias: alias.clone() };
        if Type::builtin(&name).is_some() || self.loaded.declared_aliases.insert(name.into(), declared).is_some() {
            return self.fail(alias.span, format!("Attempt to redefine the type '{}'", alias.name));
        }
        Ok(())
    }

    fn define_type(&mut self, name: &str, alias: &TypeAlias) -> Result<Type> {
        let defined = match Form::of(&alias.definition) {
            Form::TypeSet(body) => self.define_type_set(&alias.name, body),
            form => {
                let declared = form.declare(alias.name.clone());
                self.loaded.types.insert(name.into(), declared.clone());
                self.give_meaning(&declared, &form).map(|()| declared)
            }
        };
        let defined = defined.map_err(|error| self.at(error, alias.span))?;
        self.loaded.types.insert(name.into(), defined.clone());
        Ok(defined)
    }

    fn give_meaning(&mut self, declared: &Type, form: &Form) -> Result<()> {
        match form {
            Form::Alias(definition) => match self.eval_declared(definition)? {
                Value::Type(target) => declared.define_alias(target),
                _ => bail!("The definition of {} is not a valid type specification", declared.name()),
            },
            Form::Child(parent, attributes) => {
                let mut body = Map::default();
                if !matches!(&parent.kind, ExprKind::TypeName(name) if name == "Object") {
                    body.insert("parent".into(), self.eval_declared(parent)?);
                }
                for attribute in *attributes {
                    body.insert(attribute.name.as_deref().into(), self.eval_declared(&attribute.value)?);
                }
                declared.define_object(&body)
            }
            Form::Object(body) => match self.eval_declared(body)? {
                Value::Hash(body) => declared.define_object(&body),
                _ => bail!("An Object type is defined by a Hash"),
            },
            Form::TypeSet(_) => bail!("A TypeSet cannot be defined here"),
        }
    }

    /// Evaluates part of a type's definition, which is constant and may name types that do not exist.
    fn eval_declared(&mut self, expr: &Expr) -> Result<Value> {
        let mut each = |exprs: &[Expr]| exprs.iter().map(|expr| self.eval_declared(expr)).collect::<Result<Vec<_>>>();
        match &expr.kind {
            ExprKind::Array(items) => each(items).map(Value::from),
            ExprKind::Access(base, keys) if let ExprKind::TypeName(name) = &base.kind => {
                let keys = each(keys)?;
                self.type_or_unknown(name)?.parameterize_declared(&keys).map(Value::Type)
            }
            ExprKind::TypeName(name) => self.type_or_unknown(name).map(Value::Type),
            ExprKind::Hash(entries) => entries
                .iter()
                .map(|(key, value)| Ok((self.eval_declared(key)?, self.eval_declared(value)?)))
                .collect::<Result<Map>>()
                .map(Value::from),
            ExprKind::Negate(operand) if matches!(operand.kind, ExprKind::Int(_) | ExprKind::Float(_)) => {
                self.eval(expr)
            }
            ExprKind::Undef
            | ExprKind::Default
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Regex(_)
            | ExprKind::Name(_) => self.eval(expr),
            _ => bail!(
                "The expression on line {} is not a valid type specification: it must be constant",
                expr.span.line
            ),
        }
    }

    fn type_or_unknown(&mut self, name: &EcoString) -> Result<Type> {
        Ok(self.find_type(name)?.unwrap_or_else(|| bunraku_value::Kind::Unknown(name.clone()).into()))
    }

    fn define_type_set(&mut self, name: &str, body: &[(Expr, Expr)]) -> Result<Type> {
        let mut definition = Map::default();
        let mut members = Vec::new();
        for (key, value) in body {
            let key = self.eval_declared(key)?;
            let value = match (key.as_str(), &value.kind) {
                (Some("types"), ExprKind::Hash(entries)) => {
                    for (member, body) in entries {
                        let short = short_name(member)?;
                        members.push((short, eco_format!("{name}::{short}"), body));
                    }
                    Map::default().into()
                }
                (Some("references"), ExprKind::Hash(entries)) => entries
                    .iter()
                    .map(|(alias, reference)| Ok((short_name(alias)?.clone().into(), self.eval_declared(reference)?)))
                    .collect::<Result<Map>>()?
                    .into(),
                _ => self.eval_declared(value)?,
            };
            definition.insert(key, value);
        }
        let references = match definition.get("references").and_then(Value::as_hash) {
            Some(references) => Type::referenced_sets(references, &mut |name| self.find_type(name))?,
            None => Vec::new(),
        };
        if !members.is_empty() {
            let defined = self.define_together(&members, &references, |vm| Ok(vm.loaded.local_types.clone()))?;
            let types = defined.into_iter().take(members.len()).map(|(short, member)| (short.into(), member.into()));
            definition.insert("types".into(), types.collect::<Map>().into());
        }
        Type::type_set(name, &definition, references)
    }

    /// Defines types that know each other, and those `known`, by their short names, for as long as `then` runs.
    fn define_together<T>(
        &mut self,
        types: &[(&EcoString, EcoString, &Expr)],
        known: &[(EcoString, Type)],
        then: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let declared: Vec<_> =
            types.iter().map(|(short, full, body)| ((*short).clone(), Form::of(body).declare(full.clone()))).collect();
        let outer = std::mem::replace(&mut self.loaded.local_types, [&declared, known].concat());
        let defined =
            declared.iter().zip(types).try_for_each(|((_, ty), (_, _, body))| self.give_meaning(ty, &Form::of(body)));
        let result = defined.and_then(|()| then(self));
        self.loaded.local_types = outer;
        result
    }

    /// Reads a type from text. Each of `local_types` reads `Name = Type`.
    pub fn parse_type(&mut self, text: &str, local_types: &[EcoString]) -> Result<Type> {
        let parse = |vm: &mut Self| Type::parse_with(text, &mut |name| vm.find_type(name));
        if local_types.is_empty() {
            return parse(self);
        }
        let code: String = local_types.iter().map(|definition| format!("type {definition}\n")).collect();
        let source = self.add_source("<local types>".into(), None, file_from_text(&code));
        let program = self.parse_program(source, None)?;
        let aliases = program.definitions.iter().filter_map(|definition| match definition {
            ast::Definition::TypeAlias(alias) => Some((&alias.name, alias.name.clone(), &alias.definition)),
            _ => None,
        });
        self.within(source, self.scope, |vm| vm.define_together(&aliases.collect::<Vec<_>>(), &[], parse))
    }
}
