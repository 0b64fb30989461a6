//! Keeps what a change is about to remove or replace.

use super::content::checksum;
use crate::step::Step;
use crate::system::place::{Access, Place, Stat};
use crate::values::Parameters;
use anyhow::{Context, Result, bail};
use std::os::unix::fs::DirBuilderExt;

/// A rename replaces anything but a folder.
pub(super) fn make_way(step: &Step, place: &Place) -> Result<()> {
    back_up(step, place)?;
    if place.stat()?.is_some_and(Stat::is_folder) { place.remove() } else { Ok(()) }
}

/// Copies what is about to be lost: beside itself for a suffix, otherwise into the bucket under its checksum.
pub(super) fn back_up(step: &Step, place: &Place) -> Result<()> {
    let Some(backup) = step.resource.word("backup").filter(|backup| backup != "false") else { return Ok(()) };
    let suffix = if backup == "true" { Some(".puppet-bak") } else { backup.starts_with('.').then_some(&*backup) };
    let (copy, access) = match (place.stat()?, suffix) {
        (Some(found), Some(_)) if found.is_folder() => bail!("cannot back a directory up under a suffix"),
        (Some(found), None) if found.is_folder() => {
            return place.names()?.iter().try_for_each(|name| back_up(step, &Place::new(&place.path.join(name))?));
        }
        (Some(found), Some(suffix)) if found.is_file() => {
            let mut path = place.path.clone().into_os_string();
            path.push(suffix);
            (path.into(), found.access())
        }
        (Some(found), None) if found.is_file() => {
            let bucket = step.settings.vardir.join("bucket");
            std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&bucket)?;
            let name = checksum(&mut place.open()?)?.replace("{sha256}", "");
            (bucket.join(name), Access { mode: 0o400, owner: None, group: None })
        }
        _ => return Ok(()),
    };
    Place::new(&copy)?.stage(&mut place.open()?, access, suffix.map(|_| place))?.commit().context("Could not back up")
}
