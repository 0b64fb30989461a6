//! The rows for what happens on the host.

use super::{Row, type_of};
use crate::pcc::title;
use crate::render::span::{Phrase, Tone, count, name, words};
use bunraku_diff::{Effect, EffectKind, NEEDS_FORCE};
use std::collections::{BTreeMap, BTreeSet};

/// More leftovers than this are told by count and folder.
const MAX_LEFTOVERS: usize = 3;

pub(super) fn rows(mut effects: Vec<&Effect>) -> Vec<Row<'_>> {
    effects.sort_by_key(|effect| effect.kind);
    let stays = |effect: &Effect| matches!(effect.kind, EffectKind::CredentialStays | EffectKind::Stays);
    let mut rows = Vec::new();
    for alike in effects.chunk_by(|a, b| a.kind == b.kind || (stays(a) && stays(b))) {
        match alike[0].kind {
            EffectKind::CredentialStays | EffectKind::Stays => rows.push(left_behind(alike)),
            EffectKind::Restarts | EffectKind::Refreshes | EffectKind::Runs => {
                let (inner, loose): (Vec<_>, Vec<_>) = alike.iter().partition(|effect| effect.within.is_some());
                rows.extend(loose.into_iter().map(refreshed));
                match inner.as_slice() {
                    [] => {}
                    [only] => rows.push(refreshed(only)),
                    _ => rows.push(inside_containers(&inner)),
                }
            }
            EffectKind::Deletes => rows.extend(deletions(alike)),
            _ => rows.push(listed(alike)),
        }
    }
    rows
}

fn listed<'f>(alike: &[&'f Effect]) -> Row<'f> {
    let heads = alike.iter().map(|effect| head(effect)).collect();
    Row { heads, subjects: resources(alike), ..row(alike[0].kind, Phrase::default()) }
}

/// Many that one purge removes are counted.
fn deletions<'f>(effects: &[&'f Effect]) -> Vec<Row<'f>> {
    let mut by_purge = BTreeMap::<Option<&str>, Vec<&Effect>>::new();
    for effect in effects {
        by_purge
            .entry(effect.remark.as_deref().filter(|remark| remark.starts_with("purged")))
            .or_default()
            .push(effect);
    }
    let told = |(purge, alike): (Option<&str>, Vec<&'f Effect>)| match purge {
        Some(purge) if alike.len() > MAX_LEFTOVERS => {
            let head = words(counted(&alike)).aside(format!(" ({purge})"));
            Row { folded: resources(&alike).into_iter().map(name).collect(), ..row(EffectKind::Deletes, head) }
        }
        _ => listed(&alike),
    };
    by_purge.into_iter().map(told).collect()
}

pub(super) fn label(kind: EffectKind) -> (&'static str, Tone) {
    match kind {
        EffectKind::Restarts => ("restarts", Tone::Careful),
        EffectKind::Stops => ("stops", Tone::Careful),
        EffectKind::Starts => ("starts", Tone::Good),
        EffectKind::Refreshes => ("refreshes", Tone::Careful),
        EffectKind::Runs => ("runs", Tone::Careful),
        EffectKind::Installs => ("installs", Tone::Good),
        EffectKind::Upgrades => ("version", Tone::Careful),
        EffectKind::Uninstalls => ("uninstalls", Tone::Careful),
        EffectKind::Creates => ("creates", Tone::Good),
        EffectKind::Deletes => ("deletes", Tone::Careful),
        EffectKind::CredentialStays | EffectKind::Stays => ("stays", Tone::Careful),
        EffectKind::RefreshLost | EffectKind::RefreshGained => ("refresh", Tone::Change),
        _ => ("order", Tone::Quiet),
    }
}

fn row<'f>(kind: EffectKind, head: Phrase) -> Row<'f> {
    let (label, tone) = label(kind);
    Row::new(label, tone, head)
}

fn resources<'f>(effects: &[&'f Effect]) -> Vec<&'f str> {
    effects.iter().map(|effect| effect.resource.as_str()).collect()
}

fn remarked(line: Phrase, effect: &Effect) -> Phrase {
    match &effect.remark {
        Some(remark) => line.aside(format!(" ({remark})")),
        None => line,
    }
}

fn head(effect: &Effect) -> Phrase {
    let relation = match effect.kind {
        EffectKind::RefreshLost => " is no longer refreshed by ",
        EffectKind::RefreshGained => " is now refreshed by ",
        EffectKind::DependencyLost => " no longer depends on ",
        EffectKind::DependencyGained => " now depends on ",
        EffectKind::RunsEarlier => " now runs before ",
        EffectKind::RunsLater => " now runs after ",
        _ => "",
    };
    remarked(name(&effect.resource).words(relation).names(&effect.chain, 2), effect)
}

fn refreshed(effect: &Effect) -> Row<'_> {
    let line = effect.chain.iter().rev().fold(name(&effect.resource), |line, link| line.aside(" ← ").name(link));
    let path = effect.chain.iter().chain([&effect.resource]).map(String::as_str);
    Row {
        chain: if effect.chain.is_empty() { Vec::new() } else { path.collect() },
        remark: effect.remark.as_deref(),
        subjects: vec![&effect.resource],
        ..row(effect.kind, remarked(line, effect))
    }
}

/// `3 files`, or `3 resources` if they are of several types.
fn counted(effects: &[&Effect]) -> String {
    let first = type_of(&effects[0].resource);
    let is_plain = matches!(first, "File" | "Exec" | "Service" | "Package" | "User" | "Group");
    let is_uniform = effects.iter().all(|effect| type_of(&effect.resource) == first);
    count(effects.len(), &if is_plain && is_uniform { first.to_lowercase() } else { "resource".to_owned() })
}

fn inside_containers<'f>(effects: &[&'f Effect]) -> Row<'f> {
    let containers: BTreeSet<&str> = effects.iter().filter_map(|effect| effect.within.as_deref()).collect();
    let containers: Vec<&str> = containers.into_iter().collect();
    let certainty = if effects.iter().any(|effect| effect.remark.is_some()) { "up to " } else { "" };
    let head = words(format!("{certainty}{} in ", counted(effects))).names(&containers, 2);
    Row { folded: effects.iter().flat_map(|effect| refreshed(effect).heads).collect(), ..row(effects[0].kind, head) }
}

fn left_behind<'f>(effects: &[&'f Effect]) -> Row<'f> {
    let keys = effects.partition_point(|effect| effect.kind == EffectKind::CredentialStays);
    let listed = if effects.len() - keys <= MAX_LEFTOVERS { effects.len() } else { keys };
    let (listed, rest) = effects.split_at(listed);
    let are_unmanaged = effects.iter().all(|effect| effect.remark.as_deref() != Some(NEEDS_FORCE));
    let state = match (are_unmanaged, effects.len()) {
        (true, 1) => "is no longer managed and stays",
        (true, _) => "are no longer managed and stay",
        (false, 1) => "stays",
        (false, _) => "stay",
    };
    let mut head = words(format!("{} {state} on the host", counted(effects)));
    if keys > 0 && effects.len() > 1 {
        let kind = if keys == 1 { "a key or credential" } else { "keys or credentials" };
        head = head.words(format!(", {keys} of them {kind}"));
    }
    let mut lines: Vec<Phrase> = listed.iter().map(|effect| remarked(name(&effect.resource), effect)).collect();
    if listed.is_empty() {
        let is_file = |effect: &&&Effect| type_of(&effect.resource) == "File";
        let folder =
            |effect: &&'f Effect| Some(title(&effect.resource).rsplit_once('/')?.0).filter(|path| !path.is_empty());
        let folders: BTreeSet<&str> = rest.iter().filter(is_file).filter_map(folder).collect();
        lines.push(match rest.iter().all(|effect| is_file(&effect)) && !folders.is_empty() {
            true => words("in ").names(&folders.into_iter().collect::<Vec<_>>(), 3),
            false => Phrase::default().names(&resources(rest), 3),
        });
    } else if let Some(others) = Some(rest).filter(|rest| rest.iter().any(|effect| type_of(&effect.resource) != "File"))
    {
        lines.push(words("and ").names(&resources(others), 3));
    }
    Row {
        lines,
        subjects: resources(listed),
        folded: resources(rest).into_iter().map(name).collect(),
        ..row(EffectKind::Stays, head)
    }
}
