//! Points in time and durations, to the nanosecond.

use crate::{Error, Result, Value};

macro_rules! pending {
    ($($name:ident),*) => {$(
        impl $name {
            /// What Puppet's `new` makes of these arguments.
            pub fn from_args(_args: &[Value]) -> Result<$name> {
                Err(Error::unsupported(stringify!($name)))
            }

            pub fn parse(_text: &str) -> Result<$name> {
                Err(Error::unsupported(stringify!($name)))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{self:?}")
            }
        }
    )*};
}
pending!(Timestamp, Timespan, SemVer, SemVerRange, Uri);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(i64, u32);
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timespan(i64, u32);
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SemVer(std::sync::Arc<()>);
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SemVerRange(std::sync::Arc<()>);
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Uri(std::sync::Arc<()>);
