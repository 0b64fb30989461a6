//! Changes in the files that the agent fetches through `source => 'puppet:///…'`, or reads for a `Deferred` call.

mod metadata;
mod switch;

pub(crate) use switch::Switch;

use crate::compare::Sides;
use crate::edits::withheld_detail;
use crate::masking::{is_withheld, withholds_source};
use crate::{Cause, CauseKind, Detail, Edit, MASK_CHANGED};
use bunraku_catalog::{Data, ServedFile};
use bunraku_plan::{Fetched, Plan};
use std::collections::{BTreeMap, BTreeSet};

/// A larger file is told by its size and digest.
const MAX_COMPARED: usize = 1 << 20;

type Pair<K, T> = (K, [Option<T>; 2]);

fn differing<K: Ord + Copy, T: Clone>(sides: [BTreeMap<K, T>; 2], same: impl Fn(&T, &T) -> bool) -> Vec<Pair<K, T>> {
    let keys: BTreeSet<K> = sides.iter().flat_map(|side| side.keys().copied()).collect();
    let pairs = keys.into_iter().map(|key| (key, sides.each_ref().map(|side| side.get(&key).cloned())));
    pairs.filter(|(_, [old, new])| !old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| same(old, new))).collect()
}

fn changed_files<'s>(sides: &Sides<'s>, old_id: usize, new_id: usize) -> Vec<Pair<&'s str, &'s ServedFile>> {
    match (sides.old.fetched(old_id), sides.new.fetched(new_id)) {
        (Fetched::Files(old), Fetched::Files(new)) => differing([old, new], |old, new| old.digest == new.digest),
        _ => Vec::new(),
    }
}

/// By the parameter that holds the call, and the file's name in it.
fn changed_deferred<'s>(
    sides: &Sides<'s>,
    old_id: usize,
    new_id: usize,
) -> Vec<Pair<(&'s str, &'s str), &'s ServedFile>> {
    let files = |plan: &'s Plan<'s>, id: usize| {
        let fragments = plan.assembly(id).map_or(&[][..], |assembly| &assembly.fragments);
        let known = plan.provenance()?;
        let files = fragments.iter().chain([&id]).filter_map(|id| known.deferred_files.get(id)).flatten();
        Some(files.map(|((parameter, name), file)| ((parameter.as_str(), name.as_str()), file)).collect())
    };
    let both = files(sides.old, old_id).zip(files(sides.new, new_id));
    both.map(|(old, new)| differing([old, new], |old, new| old.digest == new.digest)).unwrap_or_default()
}

/// The attributes that differ by more than their values and the content behind them, which the plan compares.
pub(crate) fn other_differences<'s>(sides: &Sides<'s>, old_id: usize, new_id: usize) -> Vec<&'s str> {
    let source = (!metadata::changes(sides, old_id, new_id).is_empty()).then_some("source");
    changed_deferred(sides, old_id, new_id).into_iter().map(|((parameter, _), _)| parameter).chain(source).collect()
}

/// Whether a source loses files and is otherwise the same. The agent then has nothing to copy.
pub(crate) fn only_shrinks(sides: &Sides, old_id: usize, new_id: usize) -> bool {
    let files = changed_files(sides, old_id, new_id);
    !files.is_empty()
        && files.iter().all(|(path, [_, new])| !path.is_empty() && new.is_none())
        && metadata::changes(sides, old_id, new_id).iter().all(|(_, [_, new])| new.is_none())
        && sides.new.assembly(new_id).is_none()
        && sides.old.unseen_sources(old_id) == sides.new.unseen_sources(new_id)
}

/// For each file behind these attributes, one at the path `source`, `source/PATH` in a folder, or `PARAMETER (NAME)`.
pub(crate) fn edits(sides: &Sides, old_id: usize, new_id: usize, attributes: &[&str]) -> Vec<Edit> {
    let resources = [sides.old.resource(old_id), sides.new.resource(new_id)];
    let mut edits = Vec::new();
    if attributes.contains(&"source") || attributes.contains(&"content") {
        edits = source_edits(sides, old_id, new_id, resources.into_iter().any(withholds_source));
    }
    for ((parameter, name), files) in changed_deferred(sides, old_id, new_id) {
        if attributes.contains(&parameter) {
            let withheld = resources.iter().any(|resource| is_withheld(resource, parameter));
            edits.push(Edit { path: format!("{parameter} ({name})"), detail: file_detail(sides, files, withheld) });
        }
    }
    edits
}

fn source_edits(sides: &Sides, old_id: usize, new_id: usize, withheld: bool) -> Vec<Edit> {
    let mut details: Vec<(&str, Detail)> = match (sides.old.fetched(old_id), sides.new.fetched(new_id)) {
        (Fetched::Checksums(old), Fetched::Checksums(new)) => {
            let detail = |[old, new]: [_; 2]| {
                if withheld { withheld_detail(old, new) } else { sides.editor.detail(old, new, false) }
            };
            differing([old, new], |old, new| old == new).into_iter().map(|(path, sums)| (path, detail(sums))).collect()
        }
        _ => {
            let files = changed_files(sides, old_id, new_id).into_iter();
            files.map(|(path, files)| (path, file_detail(sides, files, withheld))).collect()
        }
    };
    let with_content: BTreeSet<&str> = details.iter().map(|(path, _)| *path).collect();
    let folders: BTreeSet<&str> =
        with_content.iter().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    for (path, [old, new]) in metadata::changes(sides, old_id, new_id) {
        // A folder that comes or goes is told by its files.
        if !(folders.contains(path) && [&old, &new].into_iter().flatten().all(|entry| entry.told == metadata::FOLDER)) {
            let [old, new] = [old, new].map(|entry| entry.map(|entry| entry.told));
            details.push((path, Detail::Value { old, new }));
        }
    }
    details.sort_by_key(|(path, _)| *path);
    let edit = |(path, detail): (&str, Detail)| Edit {
        path: match path {
            "" => "source".into(),
            fragment if sides.new.assembly(new_id).is_some() => format!("source ({fragment})"),
            _ => format!("source/{path}"),
        },
        detail,
    };
    details.into_iter().map(edit).collect()
}

fn file_detail(sides: &Sides, files: [Option<&ServedFile>; 2], withheld: bool) -> Detail {
    let told = |text: &str| Detail::Value { old: files[0].map(|_| text.into()), new: files[1].map(|_| text.into()) };
    let secrets = sides.editor.secrets;
    // A large file that is withheld is known by its digest.
    let digests = files.map(|file| file.map(|file| file.digest.to_string().into_bytes()));
    if withheld || digests.iter().flatten().any(|digest| secrets.contains(digest)) {
        return told(MASK_CHANGED);
    }
    let read = |side: usize, file: &ServedFile| std::fs::read(sides.roots[side]?.join(file.path.as_str())).ok();
    let [Ok(old), Ok(new)] = [0, 1].map(|side| files[side].map(|file| read(side, file).ok_or(())).transpose()) else {
        return told("changed, and could not be read");
    };
    let contents = || [&old, &new].into_iter().flatten();
    if contents().all(|bytes| bytes.len() <= MAX_COMPARED) {
        return sides.editor.detail(old.map(Data::from_bytes).as_ref(), new.map(Data::from_bytes).as_ref(), true);
    }
    if contents().any(|bytes| secrets.occur_in(bytes)) {
        return told(MASK_CHANGED);
    }
    let [old, new] = [(old, &digests[0]), (new, &digests[1])]
        .map(|(bytes, digest)| Some(sides.editor.binary(&bytes?, digest.as_ref()?)));
    Detail::Value { old, new }
}

pub(crate) fn causes(sides: &Sides, old_id: usize, new_id: usize) -> Vec<Cause> {
    let files =
        changed_files(sides, old_id, new_id).into_iter().filter_map(|(_, [old, new])| Some(&*new.or(old)?.path));
    let entries = metadata::changes(sides, old_id, new_id).into_iter().filter_map(|(_, [old, new])| new.or(old)?.path);
    let templates = changed_deferred(sides, old_id, new_id).into_iter().filter_map(|(_, [old, new])| new.or(old));
    let served = files.chain(entries).map(|path| (CauseKind::ServedFile, path));
    let all: BTreeSet<_> = served.chain(templates.map(|file| (CauseKind::Template, &*file.path))).collect();
    all.into_iter().map(|(kind, path)| Cause { kind, file: path.to_owned(), line: None, key: None }).collect()
}
