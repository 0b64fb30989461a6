//! Catalog files in and out, and the built-in schemas.

mod formats;
mod json;
mod schemas;
