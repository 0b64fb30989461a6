//! Two plans in; what differs, and what that does to the host, out. Knows no output format.
//!
//! Values are compared as they are, and masked as they are turned into text: nothing in the result holds a secret
//! of the [`Secrets`] that it was made with.

mod causes;
mod changes;
mod compare;
mod edits;
mod effects;
mod failures;
mod hiding;
mod ignore;
mod leftovers;
mod lines;
mod literal;
mod masking;
mod model;
mod order;
mod pairing;
mod relations;
mod renames;
mod served;
mod spelling;
mod texts;
mod unchecked;

pub use compare::{Comparison, compare};
pub use failures::{lasting_failures, run_failures};
pub use ignore::{IgnoreRule, IgnoreRuleError};
pub use masking::{
    Excerpted, MASK_CHANGED, MASK_UNCHANGED, RawSecrets, SHORTEST_SECRET, Secrets, masked_resources, withheld_sources,
};
pub use model::*;
pub use texts::Texts;
