//! Puppet's values and types, and how Ruby prints them. Knows nothing of scopes or catalogs.

mod error;
pub mod ops;
mod regexp;
mod text;
mod time;
pub mod types;
mod value;
mod version;

pub use ecow::{EcoString, eco_format};
pub use error::{Error, ErrorKind, Frame, Level, Location, Result};
pub use regexp::{Match, Regexp, RegexpFlags};
pub use time::{SemVer, SemVerRange, Timespan, Timestamp, Uri};
pub use types::{Kind, Object, Sequence, Signature, Size, Type, TypeHost};
pub use value::{Array, Hash, Map, Reference, Value};
pub use version::PuppetVersion;
