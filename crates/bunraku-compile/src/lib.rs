//! Evaluates Puppet code into a catalog. Reads only through a `World`, and knows nothing of git or the terminal.

mod applier;
mod bindings;
mod builtins;
mod environment;
mod eval;
mod hosts;
mod identity;
mod journal;
mod loader;
mod resources;
mod scope;
mod settings;
mod sharing;
mod source;
mod startup;
mod string_changes;
mod suggest;
mod variables;
mod vm;

pub use applier::Applier;
pub use environment::{Compilation, Environment, Lookup, Node};
pub use settings::Settings;
pub use source::Shared;
pub use startup::trusted_facts;

type IndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
type IndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
