//! Puppet's values and types, and how Ruby prints them. Knows nothing of scopes or catalogs.

mod error;
mod regexp;
mod text;
mod time;
mod value;

pub use ecow::{EcoString, eco_format};
pub use error::{Error, ErrorKind, Frame, Level, Location, Result};
pub use regexp::{Match, Regexp, RegexpFlags};
pub use time::{SemVer, SemVerRange, Timespan, Timestamp, Uri};
pub use value::{Array, Hash, Map, Value};
