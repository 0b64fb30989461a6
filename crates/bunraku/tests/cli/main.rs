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
mod eyaml;
mod facts;
mod hidden_changes;
mod lookup;
mod puppet_engine;
mod random_edits;
mod revisions;
mod secrets;
mod selectors;
mod skipping;
mod support;
