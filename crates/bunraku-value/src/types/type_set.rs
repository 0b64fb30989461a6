//! A `TypeSet`: several types defined in one file, under one name.

use super::builtin::constant;
use super::{Kind, Type, present};
use crate::{EcoString, Error, Hash, Map, Result, SemVer, SemVerRange, Value, bail};

const RUNTIME_AUTHORITY: &str = "http://puppet.com/2016.1/runtime";

#[derive(Clone)]
pub struct TypeSet {
    name: EcoString,
    definition: Hash,
}

impl Type {
    /// For `type Name = TypeSet[{...}]`, whose `types` the caller has made as `Name::Member`.
    pub fn type_set(name: &str, definition: &Map) -> Result<Type> {
        let shape = constant!(
            r"Struct[{
                Optional[pcore_uri] => String[1],
                pcore_version => Variant[String[1], SemVer],
                Optional[name_authority] => String[1],
                Optional[name] => Pattern[/\A[A-Z]\w*(?:::[A-Z]\w*)*\z/],
                Optional[version] => Variant[String[1], SemVer],
                Optional[types] => Hash[Pattern[/\A[A-Z]\w*\z/], Variant[Type, Hash], 1],
                Optional[references] => Hash[Pattern[/\A[A-Z]\w*\z/], Hash, 1],
                annotations => Optional[Hash[Type[Object], Hash[String, Any]]],
            }]"
        );
        shape.assert_instance("TypeSet initializer", &definition.clone().into())?;
        let given = |key: &str| definition.get(key).cloned();
        let name = if name.is_empty() { given("name").unwrap_or_default().to_s() } else { name.into() };
        if definition.contains_key("references") {
            return Err(Error::unsupported(format!("TypeSet '{name}' has references to other type sets")));
        }
        let version = |key| given(key).map(|version| SemVer::parse(&version.to_s())).transpose();
        let pcore_version = version("pcore_version")?;
        if let Some(found) = &pcore_version
            && !SemVerRange::parse("1.x")?.includes(found)
        {
            bail!(
                "The pcore version for TypeSet '{name}' is not understood by this runtime. Expected range 1.x, got {found}"
            );
        }
        let definition = present([
            ("annotations", given("annotations")),
            ("pcore_uri", given("pcore_uri")),
            ("pcore_version", pcore_version.map(|version| version.to_string().into())),
            ("name_authority", Some(RUNTIME_AUTHORITY.into())),
            ("name", Some(name.as_str().into())),
            ("version", version("version")?.map(|version| version.to_string().into())),
            ("types", given("types")),
        ]);
        Ok(Kind::TypeSet(TypeSet { name: name.into(), definition: definition.into() }).into())
    }

    /// A type of a `TypeSet`, by its short name in any case.
    pub fn type_set_member(&self, name: &str) -> Option<Type> {
        let Kind::TypeSet(set) = self.kind() else { return None };
        set.types().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, ty)| ty.clone())
    }
}

impl TypeSet {
    /// The bare `TypeSet`, which Puppet spells out as a set of this name.
    pub(super) fn any() -> TypeSet {
        let entries = [
            ("pcore_uri", "http://puppet.com/2016.1/pcore"),
            ("pcore_version", "1.0.0"),
            ("name_authority", RUNTIME_AUTHORITY),
            ("name", "DefaultTypeSet"),
            ("version", "0.0.0"),
        ];
        TypeSet {
            name: "DefaultTypeSet".into(),
            definition: present(entries.map(|(key, text)| (key, Some(text.into())))).into(),
        }
    }

    pub(super) fn is_any(&self) -> bool {
        self.name == "DefaultTypeSet"
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// A hash that would define this set again.
    pub(super) fn to_hash(&self) -> Hash {
        self.definition.clone()
    }

    /// The short name of one of the set's types.
    pub(super) fn name_of(&self, ty: &Type) -> Option<EcoString> {
        self.types().find(|(_, member)| *member == ty).map(|(name, _)| name.into())
    }

    fn types(&self) -> impl Iterator<Item = (&str, &Type)> {
        let types = self.definition.get("types").and_then(Value::as_hash).into_iter().flatten();
        types.filter_map(|(name, ty)| name.as_str().zip(ty.as_type()))
    }
}

impl PartialEq for TypeSet {
    fn eq(&self, other: &TypeSet) -> bool {
        self.name == other.name && self.definition.get("version") == other.definition.get("version")
    }
}
