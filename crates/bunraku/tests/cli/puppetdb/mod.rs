//! Against a real PuppetDB, which real Puppet has filled with the nodes of `fleet/`, and against a faulty stand-in.

mod client;
mod control_repo;
mod faults;
mod like_puppet;
mod server;
