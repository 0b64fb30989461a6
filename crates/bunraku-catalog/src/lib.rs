//! The catalog model, its file formats, and the built-in resource types' schemas.
//! Knows nothing of how a catalog is made.

mod builtin;
mod catalog;
mod data;
mod json;
mod masks;
mod provenance;
mod read;
mod reference;
mod schema;
mod served;
mod stored;
mod tags;
mod write;

pub use catalog::{Catalog, Edge, Resource, ResourceKind};
pub use data::{Data, Map};
pub use json::JsonError;
pub use masks::{MASK_CHANGED, MASK_UNCHANGED, masks_in};
pub use provenance::{Input, InputSource, ParameterLines, Provenance, Storage};
pub use read::ReadError;
pub use reference::{capitalize, split_reference};
pub use schema::{METAPARAMETERS, TitleCapture, TitlePattern, TitleRule, TypeSchema, is_metaparameter};
pub use served::{Served, ServedEntry, ServedFile, Source};
pub use tags::{TagTable, Tags};
pub use write::Layout;
