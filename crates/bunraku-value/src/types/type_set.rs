//! A `TypeSet`: several types defined in one file, under one name.

use super::{Kind, Resolver, Type, present};
use crate::{EcoString, Hash, Map, Result, SemVer, SemVerRange, Value, bail, constant_type, eco_format};

const RUNTIME_AUTHORITY: &str = "http://puppet.com/2016.1/runtime";

#[derive(Clone)]
pub struct TypeSet {
    name: EcoString,
    definition: Hash,
    /// The sets that `references` names, by the names it gives them.
    references: Vec<(EcoString, Type)>,
}

impl Type {
    /// For `type Name = TypeSet[{...}]`, whose `types` the caller has made as `Name::Member`, and whose
    /// `references` it has found with [`Type::referenced_sets`].
    pub fn type_set(name: &str, definition: &Map, references: Vec<(EcoString, Type)>) -> Result<Type> {
        let shape = constant_type!(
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
        let types = definition.get("types").and_then(Value::as_hash);
        if let Some((alias, _)) =
            references.iter().find(|(alias, _)| types.is_some_and(|types| types.contains_key(alias.as_str())))
        {
            bail!(
                "TypeSet '{name}' references a TypeSet using alias '{alias}'. The alias collides with the name of a declared type"
            );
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
            ("references", given("references")),
        ]);
        Ok(Kind::TypeSet(TypeSet { name: name.into(), definition: definition.into(), references }).into())
    }

    /// The sets that the `references` of a type set name, each checked against its `version_range`.
    pub fn referenced_sets(references: &Map, resolve: &mut Resolver) -> Result<Vec<(EcoString, Type)>> {
        let shape = constant_type!(
            "Struct[{name => String[1], version_range => String[1], Optional[name_authority] => String[1], annotations => Any}]"
        );
        let find = |(alias, reference): (&Value, &Value)| {
            shape.assert_instance("TypeSet initializer", reference)?;
            let text =
                |key: &str| reference.as_hash().and_then(|hash| hash.get(key)).map(Value::to_s).unwrap_or_default();
            let (name, range) = (text("name"), SemVerRange::parse(&text("version_range"))?);
            let Some(found) = resolve(&name)? else {
                bail!("The reference to TypeSet named '{name}' cannot be resolved")
            };
            let Kind::TypeSet(set) = found.kind() else {
                bail!("The reference to TypeSet named '{name}' resolves to a {}", found.name())
            };
            let version = set.definition.get("version").map(Value::to_s).unwrap_or_default();
            if !SemVer::parse(&version).is_ok_and(|version| range.includes(&version)) {
                bail!(
                    "The reference to TypeSet named '{name}' resolves to an incompatible version. Expected {range}, got {version}"
                );
            }
            Ok((alias.to_s().into(), found))
        };
        references.iter().map(find).collect()
    }

    /// A type of a `TypeSet`, by its short name in any case; `Alias::Name` for one of a set that it refers to.
    pub fn type_set_member(&self, name: &str) -> Option<Type> {
        let Kind::TypeSet(set) = self.kind() else { return None };
        let (first, rest) = name.split_once("::").map_or((name, None), |(first, rest)| (first, Some(rest)));
        let references = set.references.iter().map(|(alias, set)| (alias.as_str(), set));
        let (_, found) = set.types().chain(references).find(|(known, _)| known.eq_ignore_ascii_case(first))?;
        rest.map_or_else(|| Some(found.clone()), |rest| found.type_set_member(rest))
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
            references: Vec::new(),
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
        let own = self.types().find(|(_, member)| *member == ty).map(|(name, _)| name.into());
        own.or_else(|| {
            self.references.iter().find_map(|(alias, set)| match set.kind() {
                Kind::TypeSet(set) => Some(eco_format!("{alias}::{}", set.name_of(ty)?)),
                _ => None,
            })
        })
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
