//! Makes this host match a catalog, and reads its state. No other crate changes the host.
//!
//! Order, refreshes and validity come from the same plan as a diff's; a provider knows only its own resource.

pub mod facts;
mod inspect;
mod lock;
mod log;
mod order;
mod providers;
mod refusal;
mod report;
mod secrets;
mod settings;
mod step;
mod system;
mod transaction;
mod values;

pub use inspect::{manifest, read, remark, sets_state};
pub use lock::Lock;
pub use log::{Entry, Level, Log};
pub use providers::supplied_types;
pub use report::Report;
pub use settings::Settings;
pub use transaction::apply;
