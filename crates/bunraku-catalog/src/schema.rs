//! What a compile and a plan need to know of a resource type written in Ruby.

use ecow::EcoString;
use serde::{Deserialize, Serialize};

/// Accepted by every type, class and define, in Puppet 7 and 8.
pub const METAPARAMETERS: [&str; 11] =
    ["noop", "schedule", "audit", "loglevel", "alias", "tag", "require", "subscribe", "before", "notify", "stage"];

pub fn is_metaparameter(name: &str) -> bool {
    METAPARAMETERS.contains(&name)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TypeSchema {
    /// In lower case.
    pub name: EcoString,
    /// Properties and parameters, `provider` included where the type has it. No metaparameters.
    pub attributes: Vec<EcoString>,
    /// Puppet's `key_attributes`, in its order.
    pub namevars: Vec<EcoString>,
    pub title: TitleRule,
    /// Whether two resources with one uniqueness key are a duplicate.
    pub isomorphic: bool,
    pub has_providers: bool,
    /// Whether its instances respond to `refresh`; `None` when that is not known.
    pub refreshable: Option<bool>,
    /// The types named in its `autorequire`, `autobefore`, `autosubscribe` and `autonotify` blocks, in lower case.
    pub automatic_relationships: Vec<EcoString>,
}

/// How a title becomes attributes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum TitleRule {
    /// The whole title is the first namevar.
    #[default]
    Whole,
    /// The first namevar is the title less its trailing slashes.
    Path,
    /// The first pattern that matches. If none does, the compile fails.
    Patterns(Vec<TitlePattern>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TitlePattern {
    /// As Ruby's `Regexp#to_s` gives it, flags included.
    pub regex: EcoString,
    /// One for each group, in order.
    pub captures: Vec<TitleCapture>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TitleCapture {
    pub attribute: EcoString,
    /// Whether the type passes the group through Ruby code.
    pub has_proc: bool,
}

impl TypeSchema {
    /// Whether a manifest may set the attribute.
    pub fn accepts(&self, attribute: &str) -> bool {
        attribute == "name" || self.attributes.iter().any(|name| name == attribute) || is_metaparameter(attribute)
    }

    /// The attribute that `name` stands for, and that a catalog leaves out when it equals the title.
    pub fn namevar(&self) -> &str {
        match self.namevars.as_slice() {
            [only] => only,
            _ => "name",
        }
    }

    /// The attribute that the title sets, and its value. `None` for `TitleRule::Patterns`, which needs a regex
    /// engine, and for a title that the rule rejects.
    pub fn parse_title<'t>(&self, title: &'t str) -> Option<(&str, &'t str)> {
        let attribute = self.namevars.first().map_or("name", EcoString::as_str);
        match self.title {
            TitleRule::Whole => Some((attribute, title)),
            TitleRule::Path if title.is_empty() => None,
            TitleRule::Path => Some((attribute, without_trailing_slashes(title))),
            TitleRule::Patterns(_) => None,
        }
    }

    /// What makes two resources of an isomorphic type duplicates: the namevars' values, in the order of their names.
    /// `value_of` reads the parameters laid over the parsed title. A reference that matches no title is looked up
    /// by the key of its parsed title alone.
    pub fn uniqueness_key<V>(&self, value_of: impl Fn(&str) -> Option<V>) -> Vec<Option<V>> {
        let mut names: Vec<&str> = self.namevars.iter().map(EcoString::as_str).collect();
        names.sort_unstable();
        names.into_iter().map(value_of).collect()
    }
}

/// A root, `/` or `C:/`, keeps one.
fn without_trailing_slashes(path: &str) -> &str {
    let stem = path.trim_end_matches('/');
    let is_root = stem.is_empty() || (stem.len() > 1 && stem.ends_with(':'));
    &path[..path.len().min(stem.len() + usize::from(is_root))]
}
