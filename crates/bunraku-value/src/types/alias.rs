//! Type aliases. One may refer to itself, so it exists by name before it has a meaning.

use super::{Kind, Type};
use crate::{Error, Result, bail};
use ecow::EcoString;
use std::sync::OnceLock;

#[derive(Clone)]
pub struct Alias {
    pub name: EcoString,
    pub(super) target: OnceLock<Type>,
}

impl Alias {
    /// What the name stands for; nothing until it is defined.
    pub fn target(&self) -> Option<&Type> {
        self.target.get()
    }
}

impl PartialEq for Alias {
    fn eq(&self, other: &Alias) -> bool {
        self.name == other.name
    }
}

impl Type {
    /// An alias that [`Type::define_alias`] has yet to give a meaning.
    pub fn alias(name: impl Into<EcoString>) -> Type {
        Kind::Alias(Alias { name: name.into(), target: OnceLock::new() }).into()
    }

    /// Gives an alias its meaning, which may mention the alias itself and others that are not yet defined.
    pub fn define_alias(&self, target: Type) -> Result<()> {
        let Kind::Alias(alias) = self.kind() else { bail!("{self} is not a type alias") };
        let is_real = |ty: &Type| ty.reaches_real_type(&mut vec![self.clone()]);
        let mut target = target.normalize();
        if !is_real(&target) {
            bail!("Type alias '{}' cannot be resolved to a real type", alias.name);
        }
        if let Kind::Variant(types) = target.kind() {
            target = Type::variant(types.iter().filter(|ty| is_real(ty)).cloned());
        }
        alias.target.set(target).map_err(|_| Error::failed(format!("Type alias '{}' is already defined", alias.name)))
    }

    /// The type behind any aliases.
    pub fn resolved(&self) -> &Type {
        match self.kind() {
            Kind::Alias(alias) => alias.target().map_or(self, Type::resolved),
            _ => self,
        }
    }

    /// Whether following aliases and variants, except those `seen`, leads to anything else.
    fn reaches_real_type(&self, seen: &mut Vec<Type>) -> bool {
        match self.kind() {
            Kind::Alias(_) if seen.contains(self) => false,
            Kind::Alias(alias) => {
                seen.push(self.clone());
                alias.target().is_none_or(|target| target.reaches_real_type(seen))
            }
            Kind::Variant(types) => types.iter().any(|ty| ty.reaches_real_type(seen)),
            _ => true,
        }
    }

    /// The first name in this type, or behind its aliases, that no type has.
    pub fn unknown_name(&self) -> Option<EcoString> {
        let (mut pending, mut seen) = (vec![self], Vec::new());
        while let Some(ty) = pending.pop() {
            let start = pending.len();
            match ty.kind() {
                Kind::Unknown(name) => return Some(name.clone()),
                Kind::Alias(alias) if !seen.contains(&ty) => {
                    seen.push(ty);
                    pending.extend(alias.target());
                }
                _ => pending.extend(ty.parts()),
            }
            pending[start..].reverse();
        }
        None
    }
}
