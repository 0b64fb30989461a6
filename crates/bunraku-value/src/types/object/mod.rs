//! `Object` types and their instances.

mod attribute;
mod definition;
mod extension;

use super::{Kind, Member, Signature, Type};
use crate::{EcoString, Error, Map, Result, Value, bail};
use attribute::{Attribute, Role};
use definition::Definition;
use std::sync::{Arc, OnceLock};

/// One may refer to itself, so it exists by name before it is defined.
#[derive(Clone)]
pub struct ObjectType {
    name: Option<EcoString>,
    definition: OnceLock<Arc<Definition>>,
}

/// A `Deferred`, an `Error`, or an instance of a module's `Object` type.
#[derive(Clone, Debug)]
pub struct Object {
    ty: Type,
    /// Every attribute that is neither constant nor derived, in the type's order.
    values: Map,
}

impl Type {
    /// For `type Name = Object[{...}]`; [`Type::define_object`] follows.
    pub fn object(name: impl Into<EcoString>) -> Type {
        Kind::Object(ObjectType { name: Some(name.into()), definition: OnceLock::new() }).into()
    }

    pub fn define_object(&self, definition: &Map) -> Result<()> {
        let Kind::Object(object) = self.kind() else { bail!("{self} is not an Object type") };
        let definition = Definition::read(self, definition)?;
        object
            .definition
            .set(definition.into())
            .map_err(|_| Error::failed(format!("{} is already defined", self.name())))
    }

    pub(super) fn anonymous_object(definition: &Map) -> Result<Type> {
        let name = definition.get("name").and_then(Value::as_str).map(EcoString::from);
        let ty = Type::from(Kind::Object(ObjectType { name, definition: OnceLock::new() }));
        if !definition.is_empty() {
            ty.define_object(definition)?;
        }
        Ok(ty)
    }

    /// The definition of an object type, behind any aliases and type parameters.
    fn definition(&self) -> Option<&Definition> {
        match self.resolved().kind() {
            Kind::Object(object) => object.definition.get().map(Arc::as_ref),
            Kind::Extension { base, .. } => base.definition(),
            _ => None,
        }
    }

    fn stored_attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.definition().into_iter().flat_map(Definition::stored)
    }

    /// The attributes that `new` takes: those without a default, then the others.
    fn constructor_attributes(&self) -> Vec<&Attribute> {
        let mut given = Vec::from_iter(self.stored_attributes());
        given.sort_by_key(|attribute| attribute.default.is_some());
        given
    }

    /// `new` takes the attributes as one hash, or in order.
    pub(super) fn object_signatures(&self) -> Vec<Signature> {
        let members = self.stored_attributes().map(|attribute| Member {
            name: attribute.name.clone(),
            optional: attribute.default.is_some() || attribute.ty.accepts_undef(),
            value: attribute.ty.clone(),
        });
        let in_order = self.constructor_attributes().into_iter().fold(Signature::new(), |signature, attribute| {
            let add = if attribute.default.is_some() { Signature::optional } else { Signature::required };
            add(signature, &attribute.name, attribute.ty.clone())
        });
        vec![Signature::new().required("hash", Kind::Struct(members.collect()).into()), in_order]
    }

    /// Builds an instance from arguments that fit [`Type::object_signatures`] number `signature`.
    pub(super) fn new_object(&self, signature: usize, args: &[Value]) -> Value {
        let given: Map = match (signature, args) {
            (0, [Value::Hash(by_name)]) => Map::clone(by_name),
            _ => self.constructor_attributes().into_iter().map(Attribute::key).zip(args.iter().cloned()).collect(),
        };
        let value = |attribute: &Attribute| given.get(attribute.name.as_str()).or(attribute.default.as_ref()).cloned();
        let values = self.stored_attributes().map(|attribute| (attribute.key(), value(attribute).unwrap_or_default()));
        Object { ty: self.clone(), values: values.collect() }.into()
    }
}

impl ObjectType {
    /// The bare `Object`.
    pub(super) fn any() -> ObjectType {
        ObjectType { name: None, definition: OnceLock::new() }
    }

    pub(super) fn is_any(&self) -> bool {
        self.name.is_none() && self.definition.get().is_none()
    }

    pub(super) fn is_named(&self) -> bool {
        self.name.is_some()
    }

    pub(super) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("Object")
    }

    pub fn parent(&self) -> Option<&Type> {
        self.definition.get()?.parent.as_ref()
    }

    /// The `annotations` of the definition: attributes by annotation type.
    pub fn annotations(&self) -> Option<&Map> {
        self.definition.get()?.annotations.as_ref()?.as_hash()
    }

    /// A hash that would define this type again.
    pub fn to_hash(&self, with_name: bool) -> Map {
        let name = self.name.clone().filter(|_| with_name);
        match self.definition.get() {
            Some(definition) => definition.to_hash(name),
            None => name.map(|name| ("name".into(), name.into())).into_iter().collect(),
        }
    }
}

/// A named type may mention itself, so its members' types are not compared.
impl PartialEq for ObjectType {
    fn eq(&self, other: &ObjectType) -> bool {
        let names = |object: &ObjectType| Some(Vec::from_iter(object.definition.get()?.attributes.keys().cloned()));
        self.name == other.name
            && if self.is_named() { names(self) == names(other) } else { self.to_hash(false) == other.to_hash(false) }
    }
}

impl Object {
    /// An `Error` as Puppet's own functions make it, with details that need not be `Data`.
    pub fn error(message: String, kind: &str, details: Map, issue_code: &str) -> Result<Value> {
        Ok(Type::parse("Error")?.new_object(1, &[message.into(), kind.into(), details.into(), issue_code.into()]))
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    pub fn type_name(&self) -> &str {
        self.ty.name()
    }

    /// The attributes that `tree_each` visits: the constants too, and those of kind `reference` on request.
    pub fn attributes(&self, include_references: bool) -> Result<Vec<(EcoString, Value)>> {
        let all = self.ty.definition().into_iter().flat_map(|definition| definition.attributes.values());
        all.filter(|attribute| {
            attribute.role != Role::Function && (include_references || attribute.role != Role::Reference)
        })
        .filter_map(|attribute| Some(self.member(&attribute.name)?.map(|value| (attribute.name.clone(), value))))
        .collect()
    }

    /// The attributes that differ from their defaults.
    pub fn init_hash(&self) -> Map {
        let all = self.ty.stored_attributes().zip(&self.values);
        let given = all.filter(|(attribute, (_, value))| attribute.default.as_ref() != Some(value));
        given.map(|(_, (name, value))| (name.clone(), value.clone())).collect()
    }

    /// The attributes in the order of `new`, without the defaults at the end.
    pub(crate) fn arguments(&self) -> Map {
        let value = |attribute: &Attribute| self.values.get(attribute.name.as_str());
        let mut attributes = self.ty.constructor_attributes();
        while attributes.pop_if(|attribute| attribute.default.as_ref() == value(attribute)).is_some() {}
        attributes.iter().map(|attribute| (attribute.key(), value(attribute).cloned().unwrap_or_default())).collect()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.values.values()
    }

    /// The function's name and arguments, if this is a `Deferred`.
    pub fn as_deferred(&self) -> Option<(&str, &[Value])> {
        let name = self.values.get("name").filter(|_| self.type_name() == "Deferred")?.as_str()?;
        Some((name, self.values.get("arguments").and_then(Value::as_array).unwrap_or_default()))
    }

    fn member(&self, name: &str) -> Option<Result<Value>> {
        let name = if (self.type_name(), name) == ("Error", "message") { "msg" } else { name };
        if let Some(value) = self.values.get(name) {
            return Some(Ok(value.clone()));
        }
        let attribute = self.ty.definition()?.attributes.get(name)?;
        Some(match (attribute.role, &attribute.default) {
            (Role::Constant, Some(value)) => Ok(value.clone()),
            _ if attribute.annotations.is_some() => {
                Err(Error::unsupported(format!("Calling the annotated {attribute}")))
            }
            (Role::Function, _) => Err(Error::failed(format!("no method is implemented for {attribute}"))),
            _ => Err(Error::failed(format!("no method is implemented for derived {attribute}"))),
        })
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        let Some(definition) = self.ty.definition() else { return self.ty == other.ty };
        (self.ty == other.ty || !definition.compares_type)
            && definition.compared.iter().all(|name| self.values.get(name.as_str()) == other.values.get(name.as_str()))
    }
}

impl Value {
    /// `$value.name`, where the value has such a member; it goes before a function of that name.
    pub fn member(&self, name: &str) -> Option<Result<Value>> {
        match self {
            Value::Object(object) => object.member(name),
            Value::Uri(uri) => uri.member(name).map(Ok),
            _ => None,
        }
    }
}
