//! The review report of a fleet. Knows nothing of compiling.
//!
//! A [`Reviewer`] is given each node as it finishes, from any thread, and keeps one copy of each distinct change.
//! [`Reviewer::finish`] returns the [`Report`], which [`render`] turns into text, Markdown or JSON.

mod error;
mod folder;
mod grouping;
pub mod hazards;
mod merge;
mod model;
mod node;
mod not_checked;
mod pcc;
mod render;
mod reviewer;

pub use bunraku_diff::IgnoreRule;
pub use error::Error;
pub use merge::{Share, merge};
pub use model::{Engine, Findings, Group, Hazard, NodeLine, Report, Run, SCHEMA_VERSION, State, View};
pub use node::{Node, Outcome, Side};
pub use render::{Format, printable, render};
pub use reviewer::{Judged, Options, Residue, Reviewer};
