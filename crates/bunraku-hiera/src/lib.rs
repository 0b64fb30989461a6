//! Hiera 5: layers, hierarchies, merges and interpolation. Knows the evaluator only as a [`Host`].
//!
//! A lookup descends from the session through layers (`layer`), their levels (`hierarchy`) and each level's places
//! (`fetch`), and merges at each of the three steps.

mod config;
mod data;
mod deep_merge;
mod digest;
mod explain;
mod eyaml;
mod fetch;
mod glob;
mod hierarchy;
mod hocon;
mod host;
mod interpolate;
mod key;
mod layer;
mod merge;
mod options;
mod pkcs7;
mod request;
mod search;
mod session;
mod shared;

pub use explain::Explanation;
pub use eyaml::eyaml_placeholder;
pub use host::{Backend, Host, Query};
pub use request::{Found, Legacy, Request, Source};
pub use session::{Session, Settings};
pub use shared::{KeyDigests, Shared};
