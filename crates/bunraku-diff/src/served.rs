//! Changes in the files that the agent fetches through `source => 'puppet:///…'`.

use crate::compare::Sides;
use crate::edits::withheld_detail;
use crate::masking::is_withheld;
use crate::spelling::binary;
use crate::{Cause, CauseKind, Detail, Edit, MASK_CHANGED};
use bunraku_catalog::{Data, ServedFile};
use bunraku_plan::Fetched;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A larger file is told by its size and digest.
const MAX_COMPARED: usize = 1 << 20;

type Pair<'f, T> = (&'f str, [Option<&'f T>; 2]);

fn differing<'f, T>(sides: [&BTreeMap<&'f str, &'f T>; 2], same: impl Fn(&T, &T) -> bool) -> Vec<Pair<'f, T>> {
    let paths: BTreeSet<&str> = sides.iter().flat_map(|files| files.keys().copied()).collect();
    let pairs = paths.into_iter().map(|path| (path, sides.map(|files| files.get(path).copied())));
    pairs.filter(|(_, [old, new])| !old.zip(*new).is_some_and(|(old, new)| same(old, new))).collect()
}

fn changed_files<'s>(sides: &Sides<'s>, old_id: usize, new_id: usize) -> Vec<Pair<'s, ServedFile>> {
    match (sides.old.fetched(old_id), sides.new.fetched(new_id)) {
        (Fetched::Files(old), Fetched::Files(new)) => differing([&old, &new], |old, new| old.digest == new.digest),
        _ => Vec::new(),
    }
}

/// One for each file, at the path `source`, or `source/PATH` in a folder.
pub(crate) fn edits(sides: &Sides, old_id: usize, new_id: usize) -> Vec<Edit> {
    let resources = [sides.old.resource(old_id), sides.new.resource(new_id)];
    let withheld = resources.iter().any(|resource| is_withheld(resource, "content") || resource.is_sensitive("source"));
    let edit = |path: &str, detail| Edit {
        path: if path.is_empty() { "source".into() } else { format!("source/{path}") },
        detail,
    };
    if let (Fetched::Checksums(old), Fetched::Checksums(new)) = (sides.old.fetched(old_id), sides.new.fetched(new_id)) {
        let detail = |[old, new]: [_; 2]| {
            if withheld { withheld_detail(old, new) } else { sides.editor.detail(old, new, false) }
        };
        return differing([&old, &new], Data::eq).into_iter().map(|(path, sums)| edit(path, detail(sums))).collect();
    }
    let detail = |files: [Option<&ServedFile>; 2]| {
        let told =
            |text: &str| Detail::Value { old: files[0].map(|_| text.into()), new: files[1].map(|_| text.into()) };
        if withheld {
            return told(MASK_CHANGED);
        }
        let [old, new] = [0, 1].map(|side| files[side].map(|file| read(sides.roots[side], file).ok_or(())).transpose());
        let (Ok(old), Ok(new)) = (old, new) else { return told("changed, and could not be read") };
        let sizes_suffice = [&old, &new].into_iter().flatten().any(|bytes| bytes.len() > MAX_COMPARED);
        match sizes_suffice {
            true if [&old, &new].into_iter().flatten().any(|bytes| sides.editor.secrets.occur_in(bytes)) => {
                told(MASK_CHANGED)
            }
            true => Detail::Value { old: old.as_deref().map(binary), new: new.as_deref().map(binary) },
            false => sides.editor.detail(old.map(Data::from_bytes).as_ref(), new.map(Data::from_bytes).as_ref(), true),
        }
    };
    changed_files(sides, old_id, new_id).into_iter().map(|(path, files)| edit(path, detail(files))).collect()
}

pub(crate) fn causes(sides: &Sides, old_id: usize, new_id: usize) -> Vec<Cause> {
    let files = changed_files(sides, old_id, new_id).into_iter().filter_map(|(_, [old, new])| new.or(old));
    files
        .map(|file| Cause { kind: CauseKind::ServedFile, file: file.path.to_string(), line: None, key: None })
        .collect()
}

fn read(root: Option<&Path>, file: &ServedFile) -> Option<Vec<u8>> {
    std::fs::read(root?.join(file.path.as_str())).ok()
}
