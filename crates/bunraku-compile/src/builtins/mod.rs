//! The built-in functions that need a scope, the catalog or files. The others are in `bunraku-functions`.

mod classes;
mod files;
mod lookup;
mod puppetdb;
mod reflection;
mod resources;
mod templates;

pub use puppetdb::find as find_in_puppetdb;
pub use reflection::resolve as resolve_deferred;

use crate::hosts::Host;
use bunraku_functions::{Builtin, Call, Outcome, Overload, Table};
use std::sync::LazyLock;

type Run = fn(&mut Host, Call) -> Outcome;
type Overloads = &'static [Overload<Run>];
pub type ScopeFunction = Builtin<Run>;

static TABLE: LazyLock<Table<Run>> = LazyLock::new(|| {
    let groups = [
        classes::OVERLOADS,
        files::OVERLOADS,
        lookup::OVERLOADS,
        reflection::OVERLOADS,
        resources::OVERLOADS,
        templates::OVERLOADS,
    ];
    Table::new(groups.into_iter().flatten().copied())
});

pub fn find(name: &str) -> Option<&'static ScopeFunction> {
    TABLE.find(name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.names()
}

fn flatten<'v>(values: impl IntoIterator<Item = &'v bunraku_value::Value>) -> Vec<bunraku_value::Value> {
    let mut flat = Vec::new();
    values.into_iter().for_each(|value| value.flatten_into(&mut flat));
    flat
}
