//! Extended attributes, among which are a file's ACL and its security label.

use anyhow::{Context, Result};
use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fremovexattr, fsetxattr};
use rustix::io::Errno;
use std::collections::BTreeMap;
use std::fs::File;

/// Linux's limit on one value, and on the list of names.
const LARGEST: usize = 64 << 10;
const ACL: &[u8] = b"system.posix_acl_access";

/// These vouch for the old content, and would not outlast a write in place either.
const OF_THE_CONTENT: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];

fn read(file: &File) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
    let (mut names, mut value) = (vec![0; LARGEST], vec![0; LARGEST]);
    let length = match flistxattr(file, &mut names[..]) {
        Err(Errno::NOTSUP) => 0,
        length => length?,
    };
    let names = names[..length].split(|byte| *byte == 0);
    let entries = names.filter(|name| !name.is_empty() && !OF_THE_CONTENT.contains(name)).map(|name| {
        let length = fgetxattr(file, name, &mut value[..])?;
        Ok((name.to_vec(), value[..length].to_vec()))
    });
    entries.collect()
}

pub(super) fn copy(old: &File, new: &File) -> Result<()> {
    let (wanted, inherited) = (read(old)?, read(new)?);
    // A folder's default ACL would let in those whom the old file kept out.
    if inherited.contains_key(ACL) && !wanted.contains_key(ACL) {
        fremovexattr(new, ACL)?;
    }
    // In reverse, `user.*` is set before the ACL can take away the right to do so.
    for (name, value) in wanted.iter().rev().filter(|(name, value)| inherited.get(*name) != Some(*value)) {
        fsetxattr(new, &name[..], value, XattrFlags::empty())
            .with_context(|| format!("cannot keep its extended attribute {}", name.escape_ascii()))?;
    }
    Ok(())
}
