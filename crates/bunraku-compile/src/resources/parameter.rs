//! A resource's parameters, and what a value becomes when it is made one.

use crate::loader::Definition;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_syntax::Name;
use bunraku_value::{EcoString, Kind, Map, Reference, Result, Type, Value, bail};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// Resources that one body or one default gave a parameter share it, and in Puppet an arrow that adds to the
/// array of one of them adds to all.
pub struct Parameter {
    pub name: Name,
    pub value: RefCell<Value>,
    /// The class, defined type or node whose code set it.
    pub author: Rc<Definition>,
    pub position: Option<Position>,
    /// Written with `+>`.
    pub appends: bool,
}

impl Parameter {
    pub const RELATIONSHIPS: [Name<&str>; 4] =
        [Name::new("require"), Name::new("before"), Name::new("notify"), Name::new("subscribe")];

    /// One that no attribute in a manifest stands for.
    pub fn implied(name: impl Into<Name>, value: Value, author: &Rc<Definition>) -> Parameter {
        Parameter { name: name.into(), value: value.into(), author: author.clone(), position: None, appends: false }
    }

    pub fn value(&self) -> Value {
        self.value.borrow().clone()
    }
}

impl Vm<'_> {
    pub fn new_parameter(
        &mut self,
        name: Name,
        value: Value,
        position: Option<Position>,
        appends: bool,
    ) -> Result<Parameter> {
        let value = self.as_parameter_value(value)?.into();
        Ok(Parameter { name, value, author: self.scopes[self.scope].definition.clone(), position, appends })
    }

    /// Resource types become references, at any depth.
    #[inline]
    pub fn as_parameter_value(&mut self, value: Value) -> Result<Value> {
        if matches!(value, Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Str(_)) {
            return Ok(value);
        }
        if needs_conversion(&value, &mut FxHashSet::default()) { self.convert(&value) } else { Ok(self.copy(value)) }
    }

    fn convert(&mut self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Array(items) => items.iter().map(|item| self.convert(item)).collect::<Result<Vec<_>>>()?.into(),
            Value::Hash(entries) => {
                let converted = entries.iter().map(|(key, item)| Ok((self.convert(key)?, self.convert(item)?)));
                converted.collect::<Result<Map>>()?.into()
            }
            Value::Type(of) if is_catalog_type(of) => Value::Reference(Arc::new(self.reference_to(of)?)),
            Value::Symbol(name) if name == "undef" => Value::Undef,
            Value::Iterator(_) => bail!("Use of an Iterator is not supported here"),
            other => other.clone(),
        })
    }

    pub(super) fn reference_to(&mut self, of: &Type) -> Result<Reference> {
        let Some(Reference { type_name, title }) = Reference::to(of) else {
            bail!("No title provided and {of} is not a valid resource reference");
        };
        if type_name == "Class" || type_name == "Node" {
            return Ok(Reference { type_name, title });
        }
        // Puppet takes a type that it cannot find for `Class`.
        let Some(found) = self.find_resource_type(&type_name)? else { return Ok(Reference::to_class(&title)) };
        if title.is_empty() {
            self.parse_title(&found, &title)?;
        }
        Ok(Reference { type_name: found.name(), title })
    }
}

pub fn class_title(name: &str) -> EcoString {
    Reference::to_class(name).title
}

pub fn is_catalog_type(of: &Type) -> bool {
    matches!(of.kind(), Kind::Resource(_) | Kind::Class(_) | Kind::CatalogEntry)
}

/// One that holds a part twice counts too: Puppet's copy has two objects there, which YAML output would show.
fn needs_conversion(value: &Value, shared_parts: &mut FxHashSet<Option<usize>>) -> bool {
    let mut in_part = |part: &Value| {
        part.holders() > 1 && !shared_parts.insert(part.address()) || needs_conversion(part, shared_parts)
    };
    match value {
        Value::Array(items) => items.iter().any(in_part),
        Value::Hash(entries) => entries.iter().any(|(key, item)| in_part(key) || in_part(item)),
        Value::Type(of) => is_catalog_type(of),
        Value::Symbol(_) | Value::Iterator(_) => true,
        _ => false,
    }
}
