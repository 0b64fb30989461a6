//! Where a path leads, by the links that the catalog declares.

use bunraku_plan::{Plan, Role, path};

/// As many as Linux follows; it also ends a loop.
const MOST_LINKS: usize = 40;

/// Only POSIX paths are followed. The result is clean.
/// One that has a `File` of its own stays as it is, even below a link, so that the two still meet.
pub(super) fn followed(plan: &Plan, file: &str) -> String {
    let mut file = path::clean(file).into_owned();
    for _ in 0..MOST_LINKS {
        let Some(next) = follow_one(plan, &file) else { break };
        file = next;
    }
    file
}

fn follow_one(plan: &Plan, file: &str) -> Option<String> {
    let mut candidates = [file].into_iter().chain(path::ancestors(file));
    let (link_path, id) = candidates.find_map(|path| Some((path, plan.find("File", path)?)))?;
    let link = plan.resource(id);
    if plan.role(id) != Role::Managed || plan.is_noop(id) || link.flag("replace") == Some(false) {
        return None;
    }
    let target = match link.text("ensure") {
        None | Some("link") => link.text("target")?,
        Some(target) => Some(target).filter(|target| target.contains('/'))?,
    };
    if !file.starts_with('/') {
        return None;
    }
    let folder = if target.starts_with('/') { "" } else { path::parent(link_path)? };
    let rest = path::below(link_path, file).unwrap_or_default();
    let joined = format!("{folder}/{target}/{rest}");
    Some(path::clean(&format!("/{}", joined.trim_start_matches('/'))).into_owned())
}
