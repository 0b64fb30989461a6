//! What a change does to the Puppetfile.

use super::puppetfile::Entry;
use super::{Grafts, Supply};
use crate::text::listed;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

impl Grafts {
    /// Sentences for the report. An edit whose effect would go unseen for want of the module is an error.
    pub(crate) fn changes_since(&self, old: &Grafts) -> Result<Vec<String>> {
        let (mut deployed, mut kept) = (Vec::new(), Vec::new());
        for place in old.declared.keys().chain(self.declared.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [old, self].map(|side| side.declared.get(place));
            let Some(change) = describe(before.map(|found| &found.0), after.map(|found| &found.0)) else { continue };
            ensure!(
                [before, after].into_iter().flatten().all(|(_, supply)| *supply != Supply::Borrowed),
                "the change edits the Puppetfile ({change}), and neither r10k nor g10k is installed to deploy it"
            );
            ensure!(
                after.is_none_or(|(_, supply)| *supply != Supply::LeftOut),
                "the change edits the Puppetfile ({change}), and that version cannot be reached"
            );
            match after {
                Some((entry, Supply::Own)) if !entry.is_local() => kept.push(change),
                _ => deployed.push(change),
            }
        }
        let notices = [
            (!deployed.is_empty()).then(|| format!("The change edits the Puppetfile: {}.", listed(&deployed))),
            (!kept.is_empty()).then(|| {
                format!("The change edits the Puppetfile for modules that were taken as they are: {}.", listed(&kept))
            }),
            (old.skipped != self.skipped).then(|| {
                "The change edits the Puppetfile, which is not deployed: its effect is not checked.".to_owned()
            }),
        ];
        Ok(notices.into_iter().flatten().collect())
    }
}

fn describe(before: Option<&Entry>, after: Option<&Entry>) -> Option<String> {
    let version = |entry: &Entry| entry.version().unwrap_or("unpinned").to_owned();
    Some(match (before, after) {
        (Some(before), Some(after)) if before.version() != after.version() => {
            format!("{} {} → {}", after.name(), version(before), version(after))
        }
        (Some(before), Some(after)) if before != after => format!("{} has another source", after.name()),
        (Some(before), None) => format!("{} is removed", before.name()),
        (None, Some(after)) => format!("{} {} is added", after.name(), version(after)),
        _ => return None,
    })
}
