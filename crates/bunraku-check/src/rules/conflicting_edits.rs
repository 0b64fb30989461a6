//! Two editors that want different things of one setting.

use super::Rule;
use crate::context::{Context, applied};
use crate::editing::file_line::FileLine;
use crate::editing::{Dispute, Rival, claims, claims_in, insists, is_purger};
use crate::{Finding, Severity, ldap};
use bunraku_catalog::Data;
use bunraku_plan::path;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::hash::Hash;

pub(super) static RULE: Rule = Rule { name: "conflicting-edits", page: include_str!("conflicting_edits.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let mut findings = nodes(context);
    for (file, editors) in editors_by_file(context).iter().filter(|(_, editors)| editors.len() > 1) {
        findings.extend(settings(context, file, editors));
        findings.extend(lines(context, file, editors));
        findings.extend(mixed_types(context, file, editors));
    }
    findings.extend(directory_attributes(context));
    findings
}

/// Of those that act on every run, in the catalog's order. An `augeas` without `incl` joins the file that another names.
fn editors_by_file<'c>(context: &'c Context) -> BTreeMap<&'c str, Vec<usize>> {
    let named = context.edits.iter().filter(|edit| edit.is_exact);
    let mut by_file: BTreeMap<&str, Vec<usize>> = named.map(|edit| (edit.path.as_str(), Vec::new())).collect();
    for edit in context.edits.iter().filter(|edit| insists(context.plan, edit.editor)) {
        let mut candidates = [edit.path.as_str()].into_iter().chain(path::ancestors(&edit.path));
        if let Some(editors) = candidates.find(|file| by_file.contains_key(file)).and_then(|file| by_file.get_mut(file))
            && editors.last() != Some(&edit.editor)
        {
            editors.push(edit.editor);
        }
    }
    by_file
}

fn finding(context: &Context, first: usize, second: usize, subject: &str) -> Finding {
    let (first, second) = (first.min(second), first.max(second));
    let (one, other) = (context.plan.resource(first), context.plan.resource(second));
    RULE.finding(Severity::NeverSettles, format!("{one} and {other} disagree on {subject}"))
        .at(context.place(first))
        .at(context.place(second))
        .symptom("Both report a change on every run, and the one that is applied later wins.")
        .fix("Remove one of the two, or make them agree.")
}

fn is_augeas(context: &Context, id: usize) -> bool {
    context.plan.resource(id).type_name == "Augeas"
}

/// The pairs of editors that want different values for one key, each pair once.
fn disagreements<K: Clone + Eq + Hash>(
    wishes: impl Iterator<Item = (usize, K, Option<String>)>,
) -> impl Iterator<Item = (usize, usize, K)> {
    let (mut first_wishes, mut reported) = (FxHashMap::default(), FxHashSet::default());
    wishes.filter_map(move |(id, key, value)| {
        let (first, first_value) = first_wishes.entry(key.clone()).or_insert_with(|| (id, value.clone()));
        (*first_value != value && reported.insert((*first, id))).then_some((*first, id, key))
    })
}

/// Two `augeas` resources meet in the tree, even where neither says which file that is.
fn nodes(context: &Context) -> Vec<Finding> {
    let editors = applied(context.plan, "Augeas").into_iter().filter(|(id, _)| insists(context.plan, *id));
    let wishes = editors.flat_map(|(id, _)| {
        let claims = claims(context.plan, id).into_iter();
        claims.map(move |claim| (id, format!("{}/{}", claim.section, claim.key), claim.value))
    });
    disagreements(wishes).map(|(first, second, node)| finding(context, first, second, &node)).collect()
}

fn settings(context: &Context, file: &str, editors: &[usize]) -> Vec<Finding> {
    // Augeas may count quotes as part of a value, and sshd's keywords have no case.
    let has_augeas = editors.iter().any(|id| is_augeas(context, *id));
    let unquoted = |value: String| if has_augeas { value.trim_matches(['"', '\'']).into() } else { value };
    let folded = |key: String| if file.ends_with("/sshd_config") { key.to_ascii_lowercase() } else { key };
    let wishes = editors.iter().flat_map(|id| {
        let claims = claims_in(context.plan, *id, file).into_iter();
        claims.map(|claim| (*id, (claim.section, folded(claim.key)), claim.value.map(unquoted)))
    });
    let finding = |(first, second, (section, key)): (usize, usize, (String, String))| {
        let section = if section.is_empty() { section } else { format!(" of `{section}`") };
        let is_new = !(is_augeas(context, first) && is_augeas(context, second));
        is_new.then(|| finding(context, first, second, &format!("`{key}`{section} in {file}")))
    };
    disagreements(wishes).filter_map(finding).collect()
}

fn file_lines<'c>(context: &Context<'c>, editors: &[usize]) -> Vec<(usize, FileLine<'c>)> {
    let resources = editors.iter().map(|id| (*id, context.plan.resource(*id)));
    resources
        .filter(|(_, editor)| editor.type_name == "File_line")
        .map(|(id, editor)| (id, FileLine::new(editor)))
        .collect()
}

/// A `file_line` whose own line is there leaves other matches alone, so most overlaps settle.
fn lines(context: &Context, file: &str, editors: &[usize]) -> Vec<Finding> {
    let fight = |remover: &FileLine, keeper: &FileLine| {
        keeper.wanted().is_some_and(|line| {
            let strikes_back = || remover.wanted().is_some_and(|own| keeper.displaces(own));
            (remover.always_removes(line) && keeper.appends()) || (remover.displaces(line) && strikes_back())
        })
    };
    let editors = file_lines(context, editors);
    let mut reported = FxHashSet::default();
    let mut findings = Vec::new();
    for (remover_id, remover) in editors.iter().filter(|(_, editor)| editor.can_remove()) {
        for (keeper_id, _) in editors.iter().filter(|(id, keeper)| id != remover_id && fight(remover, keeper)) {
            if reported.insert(remover_id.max(keeper_id)) {
                findings.push(finding(context, *remover_id, *keeper_id, &format!("a line of {file}")));
            }
        }
    }
    findings
}

/// Editors that deal in whole lines, against those that deal in settings or entries.
fn mixed_types(context: &Context, file: &str, editors: &[usize]) -> Vec<Finding> {
    let plan = context.plan;
    let lines = file_lines(context, editors);
    let is_reader = |id: &&usize| is_purger(plan, **id) || plan.resource(**id).type_name == "Ini_subsetting";
    let readers: Vec<usize> = editors.iter().filter(is_reader).copied().collect();
    if lines.is_empty() && readers.is_empty() && !editors.iter().any(|id| is_augeas(context, *id)) {
        return Vec::new();
    }
    let rivals: Vec<Rival> = editors.iter().map(|id| Rival::new(plan, *id, file)).collect();
    let mut findings = Vec::new();
    for rival in &rivals {
        for (id, line) in &lines {
            let Some(Dispute { subject, leaves_both }) = rival.against_line(context, file, line, &rivals) else {
                continue;
            };
            let finding = finding(context, *id, rival.id, &subject);
            findings.push(match leaves_both {
                true => Finding { severity: Severity::WrongResult, ..finding }
                    .symptom("The file ends with the setting twice, once with each value. There is no message."),
                false => finding,
            });
        }
        let by_readers = readers.iter().filter_map(|id| Some((*id, rival.against_reader(plan, file, *id)?)));
        let by_removals = rivals.iter().filter_map(|other| Some((other.id, rival.against_removal(file, other)?)));
        findings.extend(by_readers.chain(by_removals).map(|(id, subject)| finding(context, id, rival.id, &subject)));
    }
    findings
}

fn directory_attributes(context: &Context) -> Vec<Finding> {
    let mut first_values = FxHashMap::<String, (usize, Vec<_>)>::default();
    let mut findings = Vec::new();
    for conf in ldap::global_confs(context.plan) {
        for (name, value) in conf.attributes {
            let items: Vec<_> = value.flattened().map(Data::scalar_text).collect();
            let (first, first_items) =
                first_values.entry(name.to_ascii_lowercase()).or_insert((conf.id, items.clone()));
            if *first_items != items {
                findings.push(finding(context, *first, conf.id, &format!("olc{name} in cn=config")).aspect(name));
            }
        }
    }
    // A hash deletes nothing while one of its keys is missing.
    for removal in ldap::removals(context.plan) {
        let setter = |name: &&str| Some(first_values.get(&name.to_ascii_lowercase())?.0);
        let setters: Option<Vec<usize>> = removal.names.iter().map(setter).collect();
        if let Some((setter, name)) = setters.unwrap_or_default().into_iter().zip(removal.names).next() {
            findings.push(finding(context, setter, removal.id, &format!("olc{name} in cn=config")).aspect(name));
        }
    }
    findings
}
