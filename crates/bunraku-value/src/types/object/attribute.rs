//! An attribute, a function or a type parameter of an `Object` type.

use crate::types::{Kind, Type, present};
use crate::{EcoString, Result, Value, bail};
use std::fmt;

pub(super) type Attributes = indexmap::IndexMap<EcoString, Attribute>;

#[derive(Clone)]
pub(super) struct Attribute {
    pub name: EcoString,
    pub ty: Type,
    pub role: Role,
    pub default: Option<Value>,
    pub annotations: Option<Value>,
    pub owner: EcoString,
    pub is_inherited: bool,
    pub is_final: bool,
    overrides: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Plain,
    Constant,
    Derived,
    GivenOrDerived,
    Reference,
    Function,
    Parameter,
}

const KINDS: [(&str, Role); 4] = [
    ("constant", Role::Constant),
    ("derived", Role::Derived),
    ("given_or_derived", Role::GivenOrDerived),
    ("reference", Role::Reference),
];

impl Attribute {
    /// From its type alone, or from a hash that `shape` describes.
    pub fn read(owner: &str, name: &str, role: Role, spec: &Value, shape: &Type) -> Result<Attribute> {
        let full = if spec.as_hash().is_some() { spec.clone() } else { present([("type", Some(spec.clone()))]).into() };
        let get = |key: &str| full.as_hash().and_then(|spec| spec.get(key));
        let role = KINDS
            .iter()
            .find(|(kind, _)| get("kind").and_then(Value::as_str) == Some(kind))
            .map_or(role, |kind| kind.1);
        let attribute = Attribute {
            name: name.into(),
            ty: get("type").and_then(Value::as_type).cloned().unwrap_or_else(Type::any),
            role,
            default: get("value").cloned(),
            annotations: get("annotations").cloned(),
            owner: owner.into(),
            is_inherited: false,
            is_final: get("final").map_or(role == Role::Constant, Value::is_truthy),
            overrides: get("override").is_some_and(Value::is_truthy),
        };
        shape.assert_instance(format_args!("initializer for {attribute}"), &full)?;
        Ok(attribute)
    }

    pub fn key(&self) -> Value {
        self.name.clone().into()
    }

    /// Fails unless it overrides exactly when, and as, it may.
    pub fn add_to(self, members: &mut Attributes) -> Result<()> {
        let feature = self.feature();
        match members.get(&self.name) {
            None if self.overrides => {
                bail!("expected {self} to override an inherited {feature}, but no such {feature} was found")
            }
            Some(earlier) if earlier.feature() != feature => bail!("{self} attempts to override {earlier}"),
            Some(earlier) if earlier.is_final && (earlier.role, self.role) != (Role::Constant, Role::Constant) => {
                bail!("{self} attempts to override final {earlier}")
            }
            Some(earlier) if !self.overrides => {
                bail!("{self} attempts to override {earlier} without having override => true")
            }
            Some(earlier) if !earlier.ty.is_assignable_from(&self.ty) => {
                bail!("{self} attempts to override {earlier} with a type that does not match")
            }
            _ => members.insert(self.name.clone(), self),
        };
        Ok(())
    }

    fn feature(&self) -> &'static str {
        match self.role {
            Role::Function => "function",
            Role::Parameter => "type_parameter",
            _ => "attribute",
        }
    }

    pub fn kind(&self) -> Option<&'static str> {
        KINDS.iter().find(|(_, role)| *role == self.role).map(|(kind, _)| *kind)
    }

    /// Whether the value alone says all.
    pub fn is_plain_constant(&self) -> bool {
        self.role == Role::Constant && self.default.as_ref().is_some_and(|value| Type::of_generalized(value) == self.ty)
    }

    pub fn to_spec(&self) -> Value {
        let ty = match (self.role, self.ty.kind()) {
            (Role::Parameter, Kind::Optional(Some(inner))) => inner.clone(),
            _ => self.ty.clone(),
        };
        let spec = present([
            ("type", Some(ty.clone().into())),
            ("final", (self.is_final && self.role != Role::Constant).then_some(true.into())),
            ("override", self.overrides.then_some(true.into())),
            ("annotations", self.annotations.clone()),
            ("kind", self.kind().map(Value::from)),
            ("value", self.default.clone()),
        ]);
        if spec.len() == 1 { ty.into() } else { spec.into() }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}[{}]", self.feature(), self.owner, self.name)
    }
}
