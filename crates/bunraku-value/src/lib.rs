//! Puppet's values and types, and how Ruby prints them. Knows nothing of scopes or catalogs.

mod arguments;
mod error;
pub mod limits;
pub mod ops;
mod reference;
mod regexp;
mod rich_data;
mod semver;
mod sequence;
mod sort;
pub mod text;
mod time;
pub mod types;
mod uri;
mod value;
mod version;

pub use ecow::{EcoString, eco_format};
pub use error::{Error, ErrorKind, Frame, Level, Location, Result};
pub use reference::Reference;
pub use regexp::{Match, Regexp, RegexpFlags};
pub use semver::{SemVer, SemVerRange};
pub use sequence::Sequence;
pub use sort::merge_sort;
pub use text::{float_to_s, puppet_quote, sprintf};
pub use time::{Timespan, Timestamp, time_arithmetic};
pub use types::{Kind, Object, Signature, Size, Type, TypeHost};
pub use uri::Uri;
pub use value::{Array, Hash, Map, Value};
pub use version::PuppetVersion;
