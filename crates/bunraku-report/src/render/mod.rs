//! The output formats. `summary`, `overview` and `listing` decide what is said; the others only how it looks.

pub(crate) mod html;
mod json;
mod listing;
mod markdown;
pub(crate) mod markup;
mod overview;
mod span;
mod summary;
mod text;
mod visible;
mod words;

pub(crate) use json::json;
pub(crate) use span::count;
pub use visible::printable;

use crate::{Report, View, pcc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text {
        colour: bool,
    },
    /// At most 65,536 characters, to fit a pull request's comment.
    Markdown,
    /// Holds all views.
    Json,
}

/// Ends in a newline.
pub fn render(report: &Report, format: Format, view: View) -> String {
    match format {
        Format::Text { colour } => text::render(report, view, colour),
        Format::Markdown => markdown::render(report, view),
        Format::Json => json(&pcc::Build::of(report)),
    }
}
