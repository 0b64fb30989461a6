//! What several providers need of the operating system.

pub(crate) mod accounts;
pub(crate) mod ldap;
pub(crate) mod place;
pub(crate) mod process;
mod signals;
mod xattrs;
