//! The rows for changed resources. What a class or define explains is folded under it, and equal changes share a row.

use super::{Row, type_of};
use crate::pcc::title;
use crate::render::listing::brief;
use crate::render::span::{Phrase, Tone, count, name};
use bunraku_diff::{Action, Change, Detail, Edit, Reach};
use rustc_hash::{FxHashMap, FxHashSet};

/// More resources than this inside an added or removed one are only counted.
const MAX_NAMED: usize = 2;

pub(super) fn rows(changes: &[Change]) -> Vec<Row<'_>> {
    let tops: FxHashSet<&str> =
        changes.iter().filter(|change| change.within.is_none()).map(|change| change.resource.as_str()).collect();
    let mut children = FxHashMap::<&str, Vec<&Change>>::default();
    let mut roots = Vec::new();
    for change in changes {
        match change.within.as_deref().filter(|within| tops.contains(within)) {
            Some(within) => children.entry(within).or_default().push(change),
            None => roots.push(change),
        }
    }
    roots.sort_by_key(|change| (change.reach.max(Reach::Contents), change.action));
    let family = |root| family(root, &children.remove(root.resource.as_str()).unwrap_or_default());
    let mut rows = merge_alike(roots.into_iter().map(family).collect::<Vec<_>>());
    // A profile often hands a value on to a class, whose row has shown it.
    let mut told = FxHashSet::default();
    for row in rows.iter_mut().filter(|row| !row.edits.is_empty()) {
        if !told.insert(format!("{:?}", row.edits)) && row.tone == Tone::Quiet {
            let paths: Vec<&str> = row.edits.drain(..).map(|(_, edit)| edit.path.as_str()).collect();
            row.lines.push(Phrase::default().names(&paths, 2).aside(": as above"));
        }
    }
    rows
}

/// A change's row, then those of the changes inside it.
fn family<'f>(root: &'f Change, children: &[&'f Change]) -> Vec<Row<'f>> {
    let is_folded = |child: &&Change| match root.action {
        Action::Changed => matches!(child.reach, Reach::Contents | Reach::Catalog),
        // An exec that does the same as one that is gone counts as renamed, and is still the new define's own.
        Action::Added if child.action == Action::Renamed && type_of(&child.resource) == "Exec" => true,
        action => child.action == action || matches!(child.reach, Reach::Contents | Reach::Catalog),
    };
    let (folded, shown): (Vec<&Change>, Vec<&Change>) = children.iter().copied().partition(is_folded);
    let mut top = row(root, if root.action == Action::Changed { &[] } else { &folded });
    top.folded = folded.iter().map(|child| names(child).aside(format!(" {}", label(child.action).0))).collect();
    // A text that is only passed on is shown where it takes effect.
    let is_passed_on = |own: &Edit| shown.iter().flat_map(|child| &child.edits).any(|edit| edit.detail == own.detail);
    top.edits.retain(|(_, own)| !(matches!(own.detail, Detail::Text { .. }) && is_passed_on(own)));
    if root.action == Action::Renamed {
        top.edits.extend(further_edits(&folded));
    }
    for cause in folded.iter().flat_map(|child| &child.causes).filter(|_| root.reach == Reach::Machine) {
        if !top.causes.contains(&cause) {
            top.causes.push(cause);
        }
    }
    let inner = merge_alike(shown.into_iter().map(|child| vec![Row { nested: true, ..row(child, &[]) }]).collect());
    top.causes.retain(|cause| !inner.iter().any(|row| row.causes.contains(cause)));
    std::iter::once(top).chain(inner).collect()
}

/// What differs, besides the name, in the resources inside a renamed one. Edits that read alike are told once.
fn further_edits<'f>(renamed: &[&'f Change]) -> Vec<(Option<String>, &'f Edit)> {
    let mut distinct: Vec<(String, Vec<&Change>, &Edit)> = Vec::new();
    for child in renamed.iter().filter(|child| child.reach == Reach::Machine) {
        for edit in &child.edits {
            let gist = format!("{} {}", type_of(&child.resource), gist(edit));
            match distinct.iter_mut().find(|(known, ..)| *known == gist) {
                Some((_, owners, _)) => owners.push(child),
                None => distinct.push((gist, vec![child], edit)),
            }
        }
    }
    let labelled = |(_, owners, edit): (_, Vec<&Change>, _)| match owners.as_slice() {
        [only] => (Some(only.resource.clone()), edit),
        _ => (Some(format!("{} × {}", owners.len(), type_of(&owners[0].resource))), edit),
    };
    distinct.into_iter().map(labelled).collect()
}

/// An edit's path and changed words, without the text around them.
fn gist(edit: &Edit) -> String {
    use crate::render::span::Style::{NewWord, OldWord};
    let line = |line: Phrase| {
        let changed = line.0.iter().filter(|span| matches!(span.style, OldWord | NewWord));
        let changed: Vec<String> = changed.map(|span| format!("{:?} {}", span.style, span.text)).collect();
        if changed.is_empty() { line.plain() } else { changed.join("\n") }
    };
    brief(edit).into_iter().map(line).fold(edit.path.clone(), |gist, line| gist + "\n" + &line)
}

pub(super) fn label(action: Action) -> (&'static str, Tone) {
    match action {
        Action::Renamed => ("renamed", Tone::Change),
        Action::Added => ("added", Tone::Good),
        Action::Removed => ("removed", Tone::Careful),
        Action::Changed => ("changed", Tone::Change),
    }
}

fn names(change: &Change) -> Phrase {
    let title = title(&change.resource);
    match &change.was {
        // Only the brackets would show white space around a title.
        Some(was) if type_of(was) == type_of(&change.resource) && title.trim() == title => {
            name(was).words(" → ").name(title)
        }
        Some(was) => name(was).words(" → ").name(&change.resource),
        None => name(&change.resource),
    }
}

fn row<'f>(change: &'f Change, inside: &[&Change]) -> Row<'f> {
    let (label, tone) = label(change.action);
    let mut head = names(change);
    let acting = inside.iter().filter(|inner| inner.reach == Reach::Machine);
    let acting: Vec<&str> = acting.map(|inner| inner.resource.as_str()).collect();
    if change.action != Action::Renamed && (1..=MAX_NAMED).contains(&acting.len()) {
        head = head.aside(", with ").names(&acting, MAX_NAMED);
    } else if !inside.is_empty() {
        head = head.aside(format!(", with {} inside", count(inside.len(), "resource")));
    }
    let (head, tone) = match change.reach {
        Reach::Machine | Reach::Contents => (head, tone),
        Reach::Collectors => (head.aside(" (exported: the nodes that collect it change, this one does not)"), tone),
        Reach::Catalog => (head.aside(" (no system change by itself)"), Tone::Quiet),
    };
    Row {
        edits: change.edits.iter().map(|edit| (None, edit)).collect(),
        causes: change.causes.iter().collect(),
        subjects: vec![&change.resource],
        ..Row::new(label, tone, head)
    }
}

/// Families of one row that say the same of different resources become one row with several heads.
fn merge_alike(families: Vec<Vec<Row<'_>>>) -> Vec<Row<'_>> {
    let mut rows: Vec<Row> = Vec::new();
    let mut positions = FxHashMap::<String, usize>::default();
    for family in families {
        let row = match <[Row; 1]>::try_from(family) {
            Ok([row]) => row,
            Err(family) => {
                rows.extend(family);
                continue;
            }
        };
        let told = |(owner, edit): &(Option<String>, &Edit)| match owner {
            Some(owner) => format!("{owner} {}", gist(edit)),
            None => format!("{edit:?}"),
        };
        let key = format!("{} {:?} {:?}", row.label, row.tone, row.edits.iter().map(told).collect::<Vec<_>>());
        match positions.get(&key) {
            Some(&position) => {
                let known = &mut rows[position];
                known.heads.extend(row.heads);
                known.subjects.extend(row.subjects);
                known.folded.extend(row.folded);
                known.causes.extend(row.causes);
            }
            None => {
                positions.insert(key, rows.len());
                rows.push(row);
            }
        }
    }
    for row in &mut rows {
        row.causes.sort_unstable();
        row.causes.dedup();
    }
    rows
}
