//! Compiles a fleet: puts revisions on disk, reads the inventory, and skips what cannot have changed.
//!
//! A [`Run`] holds what all compiles share. It opens a [`Side`] for each version of the [`Code`], which gives each
//! node's [`Outcome`]; a [`Pair`] of sides tells which nodes a change leaves untouched.

mod cache;
mod classified;
mod code;
mod deferred;
mod hiera_config;
mod inventory;
mod layout;
mod outcome;
mod pair;
mod program;
mod providers;
mod puppet;
mod puppetdb;
mod quotation;
mod receipt;
mod relocate;
mod run;
mod schedule;
mod served;
mod settings;
mod side;
mod text;
mod walk;

pub use bunraku_compile::Applier;
pub use cache::Cache;
pub use code::{Code, Deployment, GerritChange, Repository, Review, is_committed};
pub use inventory::{Candidate, Contents, FactOverride, Facts, Format, Member, Node, Selector, members};
pub use outcome::{Failure, Frame, Message, Outcome, Place, Summary};
pub use pair::{Pair, Verdict};
pub use puppet::{Engine, PuppetTime};
pub use puppetdb::{Exchange, Exported, Offline, PuppetDb};
pub use run::Run;
pub use schedule::{STACK_SIZE, join, map_in_parallel};
pub use settings::{Options, SYSTEM_MODULES};
pub use side::{Known, Side};
pub use text::{decode, listed};
