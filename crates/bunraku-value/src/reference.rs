//! References to resources, as parameters hold them.

use crate::text::{concat, reference_name};
use crate::types::ResourceName;
use crate::{EcoString, Kind, Type};
use std::fmt;

/// Ruby's `Puppet::Resource`: what `File['/x']` becomes once it has been a resource's parameter or a legacy
/// function's argument. Both names are as the catalog spells them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub type_name: EcoString,
    pub title: EcoString,
}

impl Reference {
    /// `None` unless the type names a class or a resource type. A resource type alone has an empty title.
    pub fn to(ty: &Type) -> Option<Reference> {
        match ty.kind() {
            Kind::Class(Some(name)) => Some(Reference::to_class(name)),
            Kind::Resource(ResourceName { type_name: Some(type_name), title }) => {
                let title = title.clone().unwrap_or_default();
                Some(match type_name.as_str() {
                    "Class" => Reference::to_class(&title),
                    _ => Reference { type_name: type_name.clone(), title },
                })
            }
            _ => None,
        }
    }

    pub fn to_class(name: &str) -> Reference {
        let name = name.strip_prefix("::").unwrap_or(name);
        let title = if name.is_empty() { "main".into() } else { reference_name(name) };
        Reference { type_name: "Class".into(), title }
    }

    /// `Type[title]`.
    pub fn to_text(&self) -> EcoString {
        concat([&self.type_name, "[", &self.title, "]"])
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
