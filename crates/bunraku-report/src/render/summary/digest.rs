//! The weightiest effects and the widest changes of a whole fleet, each with its number of hosts.

use super::{Row, changes, effects};
use crate::Group;
use crate::render::span::{Phrase, count, name};
use bunraku_diff::{EffectKind, Reach};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// For each label.
const MOST: usize = 5;

type Tally<'r, K> = BTreeMap<K, BTreeMap<&'r str, BTreeSet<&'r String>>>;

pub(in crate::render) fn digest(groups: &[Group]) -> Vec<Row<'_>> {
    use EffectKind::*;
    let (mut by_effect, mut by_action) = (Tally::new(), Tally::new());
    for Group { hosts, findings } in groups {
        for effect in &findings.effects {
            if matches!(effect.kind, Restarts | Stops | Installs | Upgrades | Uninstalls | Creates | CredentialStays) {
                by_effect.entry(effect.kind).or_default().entry(&effect.resource).or_default().extend(hosts);
            }
        }
        for change in
            findings.changes.iter().filter(|change| change.within.is_none() && change.reach <= Reach::Contents)
        {
            by_action.entry(change.action).or_default().entry(&change.resource).or_default().extend(hosts);
        }
    }
    let effects = by_effect.into_iter().map(|(kind, resources)| row(effects::label(kind), resources));
    effects.chain(by_action.into_iter().map(|(action, resources)| row(changes::label(action), resources))).collect()
}

fn row<'r>((label, tone): (&'static str, super::Tone), resources: BTreeMap<&str, BTreeSet<&String>>) -> Row<'r> {
    let mut widest: Vec<(&str, usize)> = resources.iter().map(|(resource, hosts)| (*resource, hosts.len())).collect();
    widest.sort_by_key(|(_, hosts)| Reverse(*hosts));
    let head = |(resource, hosts): &(&str, usize)| name(resource).words(format!(" on {}", count(*hosts, "host")));
    let mut heads: Vec<Phrase> = widest.iter().take(MOST).map(head).collect();
    heads.extend((widest.len() > MOST).then(|| Phrase::default().aside(format!("… and {} more", widest.len() - MOST))));
    Row { heads, ..Row::new(label, tone, Phrase::default()) }
}
