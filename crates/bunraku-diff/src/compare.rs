//! The steps of a comparison, in order.

use crate::edits::Editor;
use crate::hiding::Hiding;
use crate::pairing::Pairing;
use crate::{Change, Effect, Entry, Excerpted, IgnoreRule, Note, NoteKind, Reach, Secrets, Texts};
use crate::{causes, changes, effects, failures, leftovers, literal, order, relations, unchecked};
use bunraku_plan::Plan;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// Whether the machine, or the agent's run on it, changes.
    pub acts: bool,
    pub entries: Vec<Entry>,
    pub changes: Vec<Change>,
    pub effects: Vec<Effect>,
    pub notes: Vec<Note>,
    /// For each rule that hid something, how many changes.
    pub ignored: BTreeMap<String, usize>,
    /// In clear, for `Secrets::add_excerpts`.
    pub excerpted: Vec<Excerpted>,
}

/// What every step works on.
pub(crate) struct Sides<'s> {
    pub old: &'s Plan<'s>,
    pub new: &'s Plan<'s>,
    pub roots: [Option<&'s Path>; 2],
    pub pairing: Pairing,
    pub editor: Editor<'s>,
    pub hiding: &'s Hiding<'s>,
}

/// `roots` are those of the old and the new code, where there is code: changed served files are read from them.
pub fn compare(
    old: &Plan,
    new: &Plan,
    roots: [Option<&Path>; 2],
    secrets: &Secrets,
    rules: &[IgnoreRule],
) -> Comparison {
    let any_order = old.catalog().from_puppetdb || new.catalog().from_puppetdb;
    let hiding = Hiding::new(rules);
    let reverted = hiding.revert(old.catalog(), new.catalog());
    let reverted = reverted.as_ref().map(|catalog| Plan::new(catalog, new.provenance()));
    let shown = reverted.as_ref().unwrap_or(new);
    let editor = Editor { secrets, any_order, excerpted: Default::default() };
    let sides = Sides { old, new: shown, roots, pairing: Pairing::new(old, shown), editor, hiding: &hiding };

    // No rule hides a failure.
    let mut notes = failures::compare(old, new);
    let fate_changes = notes.iter().any(|note| matches!(note.kind, NoteKind::RunFails | NoteKind::Fixed));
    let mut relations = relations::compare(&sides);
    if fate_changes {
        relations.trust_nothing();
    }
    let mut found = changes::find(&sides, &relations);
    causes::attach(&sides, &mut found);
    let leftovers = leftovers::find(&sides, &found);
    let mut effects = effects::find(&sides, &found, &leftovers);
    effects.extend(leftovers.effects);
    effects.extend(
        relations.effects.into_iter().chain(order::compare(&sides)).filter(|effect| !hiding.hides_effect(effect)),
    );
    notes.extend(unchecked::notes(&sides, &found));

    let mut changes: Vec<Change> = found.into_iter().map(|found| found.change).collect();
    let mut entries = literal::entries(&sides);
    let mask = &mut |text: &mut String| secrets.mask_text(text);
    entries.each_text(mask);
    changes.each_text(mask);
    effects.each_text(mask);
    notes.each_text(mask);
    // Sorted once masked, since a place in a sorted list tells something of a secret.
    entries.sort_by(|a, b| a.resource.cmp(&b.resource));
    changes.sort_by(|a, b| a.resource.cmp(&b.resource));
    effects.sort_by(|a, b| (a.kind, &a.resource).cmp(&(b.kind, &b.resource)));
    let acts = fate_changes || !effects.is_empty() || changes.iter().any(|change| change.reach == Reach::Machine);
    Comparison {
        acts,
        entries,
        changes,
        effects,
        notes,
        ignored: hiding.counts(),
        excerpted: sides.editor.excerpted.take(),
    }
}
