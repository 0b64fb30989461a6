//! Source text in, a tree or an error out. The expected values are those of Puppet 7.23 and 8.10.

mod errors;
mod grammar;
mod limits;
mod names;
mod outline;
mod text;
