//! The Puppet language as text: from source to a validated syntax tree. No I/O and no values.

pub mod ast;
