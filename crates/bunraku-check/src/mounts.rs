//! What the file server makes of the form of a `puppet://` URL, and of its mount point.

use crate::Settings;
use bunraku_catalog::Source;
use bunraku_plan::Plan;
use std::collections::BTreeSet;

const OWN_MOUNTS: [&str; 6] = ["modules", "plugins", "pluginfacts", "locales", "scripts", "tasks"];

/// Why a URL leads nowhere, whatever files the modules have.
pub(crate) struct Flaw {
    pub problem: String,
    pub fix: String,
    /// The request fails, so that the agent tries no later source.
    pub is_refused: bool,
}

pub(crate) fn flaw(url: &str, plan: &Plan, settings: &Settings) -> Option<Flaw> {
    let refused = |problem: &str, fix: &str| Some(Flaw { problem: problem.into(), fix: fix.into(), is_refused: true });
    let (server, path) = url.strip_prefix("puppet://")?.split_once('/')?;
    let (mount, below) = path.split_once('/').unwrap_or((path, ""));
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    if server == "modules" {
        refused("is on a server named `modules`", "Start the URL with three slashes: `puppet:///modules/`.")
    } else if mount.is_empty() || !mount.chars().all(is_name) || path.trim_end_matches('/') == "modules" {
        refused("names no module or mount point", "Write `puppet:///modules/MODULE/PATH`.")
    } else if below.split('/').any(|part| part == "..") {
        refused("has a `..`, which the server refuses", "Name the file by its own module and path.")
    } else if mount == "modules" && below.starts_with('/') {
        let (problem, fix) = ("has an empty module name".into(), "Write `puppet:///modules/MODULE/PATH`.".into());
        Some(Flaw { problem, fix, is_refused: false })
    } else {
        unknown_mount(mount, plan, settings).filter(|_| server.is_empty())
    }
}

fn unknown_mount(mount: &str, plan: &Plan, settings: &Settings) -> Option<Flaw> {
    let is_module = plan.provenance().and_then(|known| known.custom_mounts.get(mount)) == Some(&true);
    let (problem, fix) = match mount {
        _ if OWN_MOUNTS.contains(&mount) || settings.mounts.iter().any(|named| named == mount) => return None,
        _ if is_module => (
            format!("starts with the module `{mount}` in place of a mount point"),
            format!("Start the URL with `puppet:///modules/{mount}/`."),
        ),
        _ if strsim::damerau_levenshtein(mount, "modules") == 1 => {
            (format!("has `{mount}` in place of `modules`"), "Start the URL with `puppet:///modules/`.".into())
        }
        _ if settings.mounts.is_empty() => return None,
        _ => (format!("has the unknown mount point `{mount}`"), "Correct the URL.".into()),
    };
    let fix = format!("{fix} If fileserver.conf has that mount point, name it with `--mount {mount}`.");
    Some(Flaw { problem, fix, is_refused: false })
}

/// The mount points that the catalog uses, and of which nothing says whether the server has them.
pub fn unverified_mounts(plan: &Plan, settings: &Settings) -> BTreeSet<String> {
    let is_open = |source: &&Source| !source.names_server() && flaw(&source.url, plan, settings).is_none();
    let sources = if settings.mounts.is_empty() { plan.catalog().sources() } else { Vec::new() };
    let mounts = sources.iter().filter(is_open).filter_map(Source::custom_mount);
    mounts.filter(|mount| !OWN_MOUNTS.contains(mount)).map(String::from).collect()
}
