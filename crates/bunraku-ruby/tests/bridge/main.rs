//! Runs real Ruby against a small host over files in a scratch folder.

mod backends;
mod failures;
mod functions;
mod host;
mod leftovers;
mod outlines;
mod rehearsals;
mod replay;
mod stencils;
mod templates;
mod types;
