//! The table of functions. Each module lists its overloads in the order in which Puppet tries them.

mod annotation;
mod collection;
mod digest;
mod flow;
mod iteration;
mod log;
mod navigation;
mod number;
mod order;
mod pattern;
mod random;
mod scanf;
mod text;
mod tree;
mod types;

pub use annotation::Annotations;
pub use navigation::navigate;

use crate::{Builtin, Call, Host, Outcome, Overload, Table};
use std::sync::LazyLock;

/// The entry point of this crate's functions.
pub type Run = fn(&mut (dyn Host + '_), Call) -> Outcome;

type Overloads = &'static [Overload<Run>];

static TABLE: LazyLock<Table<Run>> = LazyLock::new(|| {
    let modules = [
        annotation::OVERLOADS,
        collection::OVERLOADS,
        digest::OVERLOADS,
        flow::OVERLOADS,
        iteration::OVERLOADS,
        log::OVERLOADS,
        navigation::OVERLOADS,
        number::OVERLOADS,
        order::OVERLOADS,
        pattern::OVERLOADS,
        random::OVERLOADS,
        scanf::OVERLOADS,
        text::OVERLOADS,
        tree::OVERLOADS,
        types::OVERLOADS,
    ];
    Table::new(modules.concat())
});

pub fn find(name: &str) -> Option<&'static Builtin<Run>> {
    TABLE.find(name)
}

/// In no particular order.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLE.names()
}
