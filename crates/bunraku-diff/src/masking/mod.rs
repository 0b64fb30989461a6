//! Keeps secrets out of every output: finds them in a node's catalogs, then masks them wherever they occur.

mod carrier;
mod catalog;
mod credentials;
mod dictionary;
mod excerpts;
mod forms;
mod gather;
mod ingredients;
mod messages;
mod password_hashes;
mod secrets;
mod skeleton;
mod values;
mod withheld;

pub use bunraku_catalog::{MASK_CHANGED, MASK_UNCHANGED};
pub use catalog::masked_resources;
pub(crate) use credentials::is_credential_name;
pub use excerpts::Excerpted;
pub use gather::RawSecrets;
pub(crate) use secrets::replace;
pub use secrets::{SHORTEST_SECRET, Secrets};
pub(crate) use values::{is_kept, is_sensitive, whole};
pub use withheld::withheld_sources;
pub(crate) use withheld::{is_withheld, withholds_source};

use std::fmt::Write;

/// Which sides of a diff hold a secret, as bits.
type Sides = u8;
const OLD: Sides = 1;
const NEW: Sides = 2;

/// Bytes as text, with those that are not UTF-8 written as `\xE9`.
pub(crate) fn lossless(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}
