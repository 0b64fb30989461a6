//! The names of a report's files. A node's name chooses no more than one folder's name.

use crate::View;
use bunraku_world::Digest;
use std::fmt::Write;

pub(crate) const INDEX: &str = "index.html";
pub(crate) const BUILD: &str = "build.json";
pub(crate) const STYLE: &str = "report.css";
pub(crate) const SCRIPT: &str = "report.js";
pub(crate) const HOST: &str = "host.json";
pub(crate) const FLEET_FILES: [&str; 4] = [INDEX, BUILD, STYLE, SCRIPT];

/// What the files call the old and the new side.
pub(crate) const SIDES: [&str; 2] = ["prod", "change"];

/// Leaves room for `change.` and `.pson.gz` within a file system's 255 bytes.
const MAX_LENGTH: usize = 200;

/// An ordinary certname is its own folder. Anything else is percent-encoded.
pub(crate) fn node_folder(host: &str) -> String {
    let mut folder = String::with_capacity(host.len());
    for (position, byte) in host.bytes().enumerate() {
        let starts_badly = position == 0 && (byte == b'.' || FLEET_FILES.contains(&host));
        if (byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) && !starts_badly {
            folder.push(byte.into());
        } else {
            let _ = write!(folder, "%{byte:02X}");
        }
    }
    if folder.is_empty() || folder.len() > MAX_LENGTH {
        folder.truncate(MAX_LENGTH - 40);
        let _ = write!(folder, "~{}", Digest::of(host.as_bytes()));
    }
    folder
}

pub(crate) fn page(view: View) -> &'static str {
    match view {
        View::Standard => INDEX,
        View::Core => "corediff.html",
        View::Full => "fulldiff.html",
    }
}

pub(crate) fn catalog(side: &str, host: &str) -> String {
    format!("{side}.{}.pson.gz", node_folder(host))
}

pub(crate) fn messages(side: &str, host: &str) -> String {
    format!("{side}.{}.err", node_folder(host))
}

/// One of these names as part of a URL.
pub(crate) fn href(name: &str) -> String {
    name.replace('%', "%25")
}
