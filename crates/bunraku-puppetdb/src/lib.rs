//! A read-only client of PuppetDB and OpenVoxDB: it only ever posts to the query API, version 4.

mod client;
mod conf;
mod paging;
mod queries;
mod tls;

pub use client::{Client, Error};
pub use conf::Conf;
pub use queries::NODES_PER_REQUEST;
pub use tls::Credentials;
