//! Finds classes, defined types, functions and types by name, and loads each at most once per compile.

mod definitions;
mod functions;
mod metadata;
mod modules;
mod names;
mod nodes;
mod resource_types;
mod types;

pub use definitions::{Body, Definition, DefinitionKind};
pub use functions::{Function, PuppetFunction};
pub use metadata::MetadataFaults;
pub use names::Named;
pub use nodes::{MatchedNode, NodeTable};
pub use resource_types::ResourceType;

use crate::scope::ScopeId;
use bunraku_value::{EcoString, Type};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::rc::Rc;

/// Tables with room for these seldom have to hash their names again.
const USUAL_NAME_COUNT: usize = 224;

/// Where a table holds an `Option`, `None` records a search that found nothing.
pub struct Loaded {
    /// The class that stands for the main manifest.
    pub main: Rc<Definition>,
    modules: FxHashMap<EcoString, Option<EcoString>>,
    manifests: FxHashSet<EcoString>,
    definitions: FxHashMap<EcoString, Rc<Definition>>,
    /// The names for which every manifest that could define them has been loaded.
    exhausted: FxHashSet<EcoString>,
    resource_types: FxHashMap<EcoString, ResourceType>,
    functions: FxHashMap<EcoString, Function>,
    /// Functions that several modules define, by name and by calling module.
    contested_functions: FxHashMap<(EcoString, Option<EcoString>), Function>,
    /// Of the legacy functions with one name, Puppet runs the first that it loads, whichever module's is called.
    legacy_functions: FxHashMap<EcoString, Function>,
    types: FxHashMap<EcoString, Type>,
    /// Aliases that a manifest declares, until they are first used.
    declared_aliases: FxHashMap<EcoString, types::DeclaredAlias>,
    /// Types that only the expression being evaluated can see.
    local_types: Vec<(EcoString, Type)>,
}

impl Default for Loaded {
    fn default() -> Self {
        Loaded {
            main: Rc::new(Definition::without_code("")),
            modules: FxHashMap::with_capacity_and_hasher(USUAL_NAME_COUNT, FxBuildHasher),
            manifests: FxHashSet::with_capacity_and_hasher(2 * USUAL_NAME_COUNT, FxBuildHasher),
            definitions: FxHashMap::with_capacity_and_hasher(USUAL_NAME_COUNT, FxBuildHasher),
            exhausted: FxHashSet::default(),
            resource_types: FxHashMap::with_capacity_and_hasher(USUAL_NAME_COUNT, FxBuildHasher),
            functions: FxHashMap::with_capacity_and_hasher(USUAL_NAME_COUNT, FxBuildHasher),
            contested_functions: FxHashMap::default(),
            legacy_functions: FxHashMap::default(),
            types: FxHashMap::with_capacity_and_hasher(USUAL_NAME_COUNT, FxBuildHasher),
            declared_aliases: FxHashMap::default(),
            local_types: Vec::new(),
        }
    }
}

impl Loaded {
    /// The scope of a class whose evaluation has begun, by its canonical name.
    pub fn class_scope(&self, name: &str) -> Option<ScopeId> {
        self.definitions.get(name).filter(|found| found.kind == DefinitionKind::Class)?.scope.get()
    }
}

/// A name as the tables hold it: in lower case, without a leading `::`.
fn canonical(name: &str) -> std::borrow::Cow<'_, str> {
    let name = name.strip_prefix("::").unwrap_or(name);
    if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name.into() }
}

/// Whether `name` reads `segment::segment`, so that it can be turned into a path.
fn is_qualifiable(name: &str) -> bool {
    name.split("::").all(|segment| {
        !segment.is_empty() && segment.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
    })
}
