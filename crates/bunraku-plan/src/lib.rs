//! A catalog as Puppet's agent sees it: identities, normalised values, containment, automatic relationships, order,
//! refreshes and assembled concat files. Knows nothing of the host.
//!
//! Resources are named by their position in `Catalog::resources`.

mod automatic;
mod concat;
mod cycles;
mod failure;
mod fetched;
mod graph;
mod index;
mod known;
mod order;
pub mod path;
mod plan;
mod purge;
mod refresh;
mod state;
mod successors;
mod unchecked;
mod validate;

pub use concat::Assembly;
pub use failure::{Failure, FailureKind};
pub use fetched::{Fetched, is_within_recursion};
pub use graph::{Graph, Link, Reason, Vertex};
pub use plan::{Identity, Plan, Role};
pub use refresh::{Reaction, Refreshes};
pub use state::{State, is_absent};
pub use unchecked::Unchecked;
