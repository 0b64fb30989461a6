//! Reads and checks the hash that defines an `Object` type.
//!
//! The built-in object types are read through here, so the shapes below may name only primitive types.

use super::attribute::{Attribute, Attributes, Role};
use crate::types::{Kind, Type, present};
use crate::{EcoString, Error, Map, Result, Value, bail, constant_type};

pub(super) struct Definition {
    pub parent: Option<Type>,
    /// Attributes and functions, the inherited ones first.
    pub attributes: Attributes,
    /// Type parameters, the inherited ones first.
    pub parameters: Attributes,
    /// The attributes that decide equality, inherited ones included.
    pub compared: Vec<EcoString>,
    pub compares_type: bool,
    pub annotations: Option<Value>,
    label: EcoString,
    equality: Option<Vec<Value>>,
    checks: Option<Value>,
}

impl Definition {
    pub fn read(ty: &Type, hash: &Map) -> Result<Definition> {
        let shape = constant_type!(
            r"Struct[{
                Optional[name] => Pattern[/\A[A-Z]\w*(?:::[A-Z]\w*)*\z/],
                Optional[parent] => Type,
                Optional[type_parameters] => Hash[Pattern[/\A[a-z_]\w*\z/], NotUndef],
                Optional[attributes] => Hash[Pattern[/\A[a-z_]\w*\z/], NotUndef],
                Optional[constants] => Hash[Pattern[/\A[a-z_]\w*\z/], Any],
                Optional[functions] => Hash[Variant[Pattern[/\A[a-z_]\w*\z/], Enum['[]']], NotUndef],
                Optional[equality] => Variant[Pattern[/\A[a-z_]\w*\z/], Array[Pattern[/\A[a-z_]\w*\z/]]],
                Optional[equality_include_type] => Boolean,
                checks => Any,
                annotations => Optional[Hash[Type[Object], Hash[String, Any]]],
            }]"
        );
        shape.assert_instance("object initializer", &hash.clone().into())?;

        let mut definition = Definition::inheriting(ty, hash.get("parent").and_then(Value::as_type))?;
        let entries = |key: &str| {
            hash.get(key)
                .and_then(Value::as_hash)
                .into_iter()
                .flatten()
                .filter_map(|(name, spec)| Some((name.as_str()?, spec)))
        };
        entries("type_parameters").try_for_each(|(name, spec)| definition.add_parameter(name, spec))?;
        entries("attributes").try_for_each(|(name, spec)| definition.add_attribute(name, spec))?;
        entries("constants").try_for_each(|(name, value)| definition.add_constant(name, value))?;
        entries("functions").try_for_each(|(name, spec)| definition.add_function(name, spec))?;
        definition
            .set_equality(hash.get("equality"), hash.get("equality_include_type").is_none_or(Value::is_truthy))?;
        definition.annotations = hash.get("annotations").cloned();
        definition.checks = hash.get("checks").cloned();
        Ok(definition)
    }

    /// The attributes that an instance holds.
    pub fn stored(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes
            .values()
            .filter(|attribute| !matches!(attribute.role, Role::Constant | Role::Derived | Role::Function))
    }

    pub fn to_hash(&self, name: Option<EcoString>) -> Map {
        let own = |members: &Attributes, wanted: fn(&Attribute) -> bool, write: fn(&Attribute) -> Value| {
            let chosen = members.values().filter(|member| !member.is_inherited && wanted(member));
            let entries: Map = chosen.map(|member| (member.key(), write(member))).collect();
            (!entries.is_empty()).then(|| Value::from(entries))
        };
        present([
            ("annotations", self.annotations.clone()),
            ("name", name.map(Value::Str)),
            ("parent", self.parent.clone().map(Value::Type)),
            ("type_parameters", own(&self.parameters, |_| true, Attribute::to_spec)),
            (
                "attributes",
                own(&self.attributes, |a| a.role != Role::Function && !a.is_plain_constant(), Attribute::to_spec),
            ),
            (
                "constants",
                own(&self.attributes, Attribute::is_plain_constant, |a| a.default.clone().unwrap_or_default()),
            ),
            ("functions", own(&self.attributes, |a| a.role == Role::Function, Attribute::to_spec)),
            ("equality", self.equality.clone().map(Value::from)),
            ("checks", self.checks.clone()),
        ])
    }

    fn inheriting(ty: &Type, parent: Option<&Type>) -> Result<Definition> {
        let inherited = parent.and_then(Type::definition);
        match parent.map(|parent| parent.resolved().kind()) {
            Some(Kind::Unknown(name)) => bail!("reference to unresolved type '{name}'"),
            Some(kind) if std::ptr::eq(kind, ty.kind()) => {
                bail!("The Object type '{}' inherits from itself", ty.name())
            }
            Some(Kind::Object(object)) if object.is_named() && inherited.is_none() => {
                return Err(Error::unsupported(format!(
                    "{} inherits from {}, whose own definition needs it",
                    ty.name(),
                    object.label()
                )));
            }
            _ => {}
        }
        let inherit = |members: &Attributes| {
            let mut members = members.clone();
            members.values_mut().for_each(|member| member.is_inherited = true);
            members
        };
        Ok(Definition {
            parent: parent.cloned(),
            attributes: inherited.map(|parent| inherit(&parent.attributes)).unwrap_or_default(),
            parameters: inherited.map(|parent| inherit(&parent.parameters)).unwrap_or_default(),
            compared: inherited.map(|parent| parent.compared.clone()).unwrap_or_default(),
            compares_type: inherited.is_some_and(|parent| parent.compares_type),
            annotations: None,
            label: ty.name().into(),
            equality: None,
            checks: None,
        })
    }

    fn add_parameter(&mut self, name: &str, spec: &Value) -> Result<()> {
        let shape = constant_type!("Struct[{type => Type, value => Any, annotations => Any}]");
        let mut parameter = Attribute::read(&self.label, name, Role::Parameter, spec, shape)?;
        if !matches!(parameter.ty.kind(), Kind::Optional(_)) {
            parameter.ty = Type::optional(parameter.ty);
        }
        parameter.add_to(&mut self.parameters)
    }

    fn add_attribute(&mut self, name: &str, spec: &Value) -> Result<()> {
        let shape = constant_type!(
            "Struct[{
                type => Type,
                Optional[final] => Boolean,
                Optional[override] => Boolean,
                Optional[kind] => Enum[constant, derived, given_or_derived, reference],
                value => Any,
                annotations => Optional[Hash[Type[Object], Hash[String, Any]]],
            }]"
        );
        let mut attribute = Attribute::read(&self.label, name, Role::Plain, spec, shape)?;
        if spec.as_type().is_some_and(|ty| matches!(ty.kind(), Kind::Optional(_))) {
            attribute.default = Some(Value::Undef);
        }
        match (attribute.role, &attribute.default) {
            _ if matches!(name, "__ptype" | "__pvalue") => {
                bail!("The attribute '{name}' is reserved and cannot be used")
            }
            (Role::Constant, _) if !attribute.is_final => {
                bail!("{attribute} of kind 'constant' cannot be combined with final => false")
            }
            (Role::Constant, None) => bail!("{attribute} of kind 'constant' requires a value"),
            (Role::Derived | Role::GivenOrDerived, Some(_)) => {
                bail!(
                    "{attribute} of kind '{}' cannot be combined with an attribute value",
                    attribute.kind().unwrap_or_default()
                )
            }
            (_, None | Some(Value::Default)) => {}
            (_, Some(value)) => attribute.ty.assert_instance(format_args!("{attribute} value"), value)?,
        }
        attribute.add_to(&mut self.attributes)
    }

    fn add_constant(&mut self, name: &str, value: &Value) -> Result<()> {
        let earlier = self.attributes.get(name);
        if earlier.is_some_and(|earlier| !earlier.is_inherited) {
            bail!("attribute {}[{name}] is defined as both a constant and an attribute", self.label);
        }
        let spec = present([
            ("type", Some(Type::of_generalized(value).into())),
            ("value", Some(value.clone())),
            ("kind", Some("constant".into())),
            ("override", Some(earlier.is_some().into())),
        ]);
        self.add_attribute(name, &spec.into())
    }

    fn add_function(&mut self, name: &str, spec: &Value) -> Result<()> {
        let shape = constant_type!(
            "Struct[{type => Type[Callable], Optional[final] => Boolean, Optional[override] => Boolean, annotations => Any}]"
        );
        let function = Attribute::read(&self.label, name, Role::Function, spec, shape)?;
        if self.attributes.get(name).is_some_and(|earlier| !earlier.is_inherited) {
            bail!("{function} conflicts with attribute with the same name");
        }
        function.add_to(&mut self.attributes)
    }

    fn set_equality(&mut self, listed: Option<&Value>, includes_type: bool) -> Result<()> {
        self.compares_type |= includes_type;
        let Some(listed) = listed else {
            let own: Vec<_> =
                self.stored().filter(|attribute| !attribute.is_inherited).map(|own| own.name.clone()).collect();
            self.compared.extend(own);
            return Ok(());
        };
        let names = listed.as_array().unwrap_or(std::slice::from_ref(listed));
        if !includes_type && !names.is_empty() {
            bail!("equality_include_type = false cannot be combined with non empty equality specification");
        }
        let label = &self.label;
        for name in names.iter().filter_map(Value::as_str) {
            match self.attributes.get(name) {
                None => bail!("{label} equality is referencing non existent attribute '{name}'"),
                Some(member) if member.role == Role::Function => {
                    bail!("{label} equality is referencing {member}. Only attribute references are allowed")
                }
                Some(member) if member.role == Role::Constant => {
                    bail!(
                        "{label} equality is referencing constant {member}. Reference to constant is not allowed in equality"
                    )
                }
                Some(member) if member.is_inherited && self.compared.contains(&member.name) => {
                    bail!("{label} equality is referencing {member} which is included in equality of {}", member.owner)
                }
                Some(member) => self.compared.push(member.name.clone()),
            }
        }
        self.equality = Some(names.to_vec());
        Ok(())
    }
}
