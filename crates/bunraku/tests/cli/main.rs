//! Runs the program as a user does.

mod apply;
mod cache;
mod catalogs;
mod check;
mod compile;
mod config;
mod conformance;
mod corpus;
mod diff;
mod enc;
mod eyaml;
mod facts;
mod gerrit;
mod hidden_changes;
mod layouts;
mod lookup;
mod puppet_engine;
mod puppetfile;
mod random_edits;
mod revisions;
mod secrets;
mod selectors;
mod skipping;
mod support;
