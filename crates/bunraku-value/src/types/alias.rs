//! Type aliases. One may refer to itself, so it exists by name before it has a meaning.

use super::{Kind, Type};
use ecow::EcoString;
use std::sync::OnceLock;

#[derive(Clone)]
pub struct Alias {
    pub name: EcoString,
    target: OnceLock<Type>,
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

    /// The type behind any aliases.
    pub fn resolved(&self) -> &Type {
        match self.kind() {
            Kind::Alias(alias) => alias.target.get().map_or(self, Type::resolved),
            _ => self,
        }
    }
}
