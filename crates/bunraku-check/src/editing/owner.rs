//! Who decides a file's whole content.

use super::Edit;
use crate::context::Context;
use bunraku_plan::{Fetched, Plan, Role, is_absent, path};

pub(crate) enum Content {
    Absent,
    Text(String),
    /// A source that we cannot read, or a value that the agent computes.
    Unseen,
}

/// The resource that resets the edited file on every run, and the file's path.
pub(crate) fn owner_of<'e>(plan: &Plan, edit: &'e Edit) -> Option<(usize, &'e str)> {
    let candidates = || [edit.path.as_str()].into_iter().chain(path::ancestors(&edit.path));
    let (declared_path, declared) = candidates().find_map(|path| Some((path, plan.find("File", path)?)))?;
    // A concat file's content replaces that of a `File` of the same path.
    let concat = plan.find("Concat_file", declared_path).filter(|id| plan.role(*id) == Role::Managed);
    let id = concat.unwrap_or(declared);
    let owner = plan.resource(id);
    if plan.role(id) != Role::Managed || plan.is_noop(id) || plan.resource(declared).flag("replace") == Some(false) {
        return None;
    }
    if owner.get("recurse").is_some()
        && let Fetched::Files(files) = plan.fetched(id)
        && !is_absent(owner)
    {
        let is_copied = |file: &&str| path::below(declared_path, file).is_some_and(|below| files.contains_key(below));
        if let Some(file) = candidates().find(is_copied) {
            return Some((id, file));
        }
    }
    let writes = plan.assembly(id).is_some() || owner.get("content").or(owner.get("source")).is_some();
    let is_plain_file = matches!(owner.text("ensure"), None | Some("file" | "present"));
    let is_the_file =
        declared_path == edit.path || (!edit.is_exact && owner.flag("recurse").is_none_or(|is_on| !is_on));
    (is_the_file && (is_absent(owner) || (writes && is_plain_file))).then_some((id, declared_path))
}

/// What a `File` or concat file writes at `file`, which is its own path or one that it copies.
pub(crate) fn content_of(context: &Context, id: usize, file: &str) -> Content {
    let plan = context.plan;
    if is_absent(plan.resource(id)) {
        return Content::Absent;
    }
    let bytes = match (plan.assembly(id), plan.fetched(id)) {
        (Some(assembly), fetched) => {
            let mut bytes = assembly.content.as_bytes().map(|bytes| bytes.into_owned());
            // Order rarely matters to an editor, so what the fragments fetch can go at the end.
            if let (Some(bytes), Fetched::Files(files)) = (&mut bytes, fetched) {
                bytes.extend(files.values().filter_map(|served| read(context, &served.path)).flatten());
            }
            bytes
        }
        (None, Fetched::Files(files)) => {
            let below = plan.path(id).and_then(|own| path::below(&own, file)).unwrap_or_default();
            files.get(below).and_then(|served| read(context, &served.path))
        }
        (None, _) => {
            plan.resource(id).get("content").and_then(|content| Some(content.unwrapped().as_bytes()?.into_owned()))
        }
    };
    bytes.map_or(Content::Unseen, |bytes| Content::Text(String::from_utf8_lossy(&bytes).into_owned()))
}

fn read(context: &Context, served: &str) -> Option<Vec<u8>> {
    std::fs::read(context.root?.join(served)).ok()
}
