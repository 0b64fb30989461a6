//! Lists a folder at any depth.

use bunraku_value::EcoString;
use bunraku_value::text::concat;
use bunraku_world::{Kind, World};
use std::os::unix::fs::MetadataExt;

/// The paths of the files below `folder`, relative to it. Links are followed, but not round in circles.
pub(crate) fn files_under(world: &dyn World, folder: &str) -> Vec<EcoString> {
    let mut files = Vec::new();
    descend(world, folder, "", &mut Vec::new(), &mut files);
    files
}

fn descend(world: &dyn World, folder: &str, prefix: &str, above: &mut Vec<(u64, u64)>, files: &mut Vec<EcoString>) {
    let children = world.list(folder);
    let has_folders = children.iter().any(|(_, kind)| *kind == Kind::Folder);
    let identity =
        has_folders.then(|| std::fs::metadata(folder).ok()).flatten().map(|found| (found.dev(), found.ino()));
    if identity.is_some_and(|identity| above.contains(&identity)) {
        return;
    }
    let depth = above.len();
    above.extend(identity);
    for (name, kind) in children.iter() {
        match kind {
            Kind::File => files.push(concat([prefix, name])),
            Kind::Folder => descend(world, &format!("{folder}/{name}"), &format!("{prefix}{name}/"), above, files),
        }
    }
    above.truncate(depth);
}
