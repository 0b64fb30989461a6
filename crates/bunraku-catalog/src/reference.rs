//! References to resources, as text.

use bunraku_value::text::capitalize_segments;
use ecow::EcoString;

/// `File[/etc/motd]` as its type and title, both as written.
pub fn split_reference(reference: &str) -> Option<(&str, &str)> {
    let (type_name, title) = reference.strip_suffix(']')?.split_once('[')?;
    (!type_name.is_empty() && !type_name.contains(']')).then_some((type_name, title))
}

/// A type's or class's name as catalogs spell it: `::apache::vhost` becomes `Apache::Vhost`.
pub fn capitalize(name: &str) -> EcoString {
    capitalize_segments(name.strip_prefix("::").unwrap_or(name))
}
