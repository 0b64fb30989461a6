//! The function that comes with PuppetDB's plugin for Puppet.

use super::{Run, ScopeFunction};
use crate::hosts::Host;
use bunraku_functions::{Table, builtin};
use bunraku_value::{Result, Value};
use std::sync::LazyLock;

static TABLE: LazyLock<Table<Run>> = LazyLock::new(|| Table::new([PUPPETDB_QUERY]));

/// With `storeconfigs` this goes before the modules' functions. Without, a module may stand in for it.
pub fn find(name: &str) -> Option<&'static ScopeFunction> {
    TABLE.find(name)
}

#[builtin]
fn puppetdb_query(host: &mut Host, #[ty("Variant[String[1], Array[Data, 1]]")] query: &Value) -> Result<Value> {
    host.vm.ask_database(query)
}
