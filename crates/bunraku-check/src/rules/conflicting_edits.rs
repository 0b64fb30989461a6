//! Two editors that want different things of one setting.

use super::Rule;
use crate::context::Context;
use crate::editing::file_line::FileLine;
use crate::editing::{Edit, claims, rewritten};
use crate::{Finding, Severity, ldap};
use bunraku_catalog::{Data, Resource};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

pub(super) static RULE: Rule = Rule { name: "conflicting-edits", page: include_str!("conflicting_edits.md"), find };

fn find(context: &Context) -> Vec<Finding> {
    let mut findings = settings(context);
    findings.extend(lines(context));
    findings.extend(lines_against_settings(context));
    findings.extend(directory_attributes(context));
    findings
}

fn finding(context: &Context, first: usize, second: usize, subject: &str) -> Finding {
    let (one, other) = (context.plan.resource(first), context.plan.resource(second));
    RULE.finding(Severity::NeverSettles, format!("{one} and {other} disagree on {subject}"))
        .at(context.place(first))
        .at(context.place(second))
        .symptom("Both report a change on every run, and the one that is applied later wins.")
        .fix("Remove one of the two, or make them agree.")
}

fn acts_now_and_then(editor: &Resource) -> bool {
    editor.get("onlyif").is_some() || editor.flag("refreshonly") == Some(true)
}

fn settings(context: &Context) -> Vec<Finding> {
    let mut first_claims = FxHashMap::default();
    let (mut seen, mut reported) = (FxHashSet::default(), FxHashSet::default());
    let mut findings = Vec::new();
    for edit in context.edits.iter().filter(|edit| seen.insert(edit.editor)) {
        let editor = context.plan.resource(edit.editor);
        if acts_now_and_then(editor) {
            continue;
        }
        // An Augeas node's path starts with its file's.
        let file = if editor.type_name == "Augeas" { "" } else { edit.path.as_str() };
        for claim in claims(context.plan, edit.editor) {
            let key = (file, claim.section, claim.key);
            match first_claims.get(&key) {
                None => drop(first_claims.insert(key, (edit.editor, claim.value))),
                Some((first, value)) if *value != claim.value && reported.insert((*first, edit.editor)) => {
                    let subject = match key {
                        ("", node, name) => format!("{node}/{name}"),
                        (file, section, name) if section.is_empty() => format!("`{name}` in {file}"),
                        (file, section, name) => format!("`{name}` of `{section}` in {file}"),
                    };
                    findings.push(finding(context, *first, edit.editor, &subject));
                }
                Some(_) => {}
            }
        }
    }
    findings
}

/// A `file_line` whose own line is there leaves other matches alone, so most overlaps settle.
fn lines(context: &Context) -> Vec<Finding> {
    let mut by_file = BTreeMap::<&str, Vec<usize>>::new();
    for edit in context.edits.iter().filter(|edit| context.plan.resource(edit.editor).type_name == "File_line") {
        by_file.entry(&edit.path).or_default().push(edit.editor);
    }
    let fight = |remover: &FileLine, keeper: &FileLine| {
        keeper.wanted().is_some_and(|line| {
            let strikes_back = || remover.wanted().is_some_and(|own| keeper.displaces(own));
            (remover.always_removes(line) && keeper.appends()) || (remover.displaces(line) && strikes_back())
        })
    };
    let mut findings = Vec::new();
    for (file, ids) in by_file.into_iter().filter(|(_, ids)| ids.len() > 1) {
        let editors: Vec<_> = ids.iter().map(|id| (*id, FileLine::new(context.plan.resource(*id)))).collect();
        let mut reported = FxHashSet::default();
        for (remover_id, remover) in editors.iter().filter(|(_, editor)| editor.can_remove()) {
            for (keeper_id, _) in editors.iter().filter(|(id, keeper)| id != remover_id && fight(remover, keeper)) {
                let (first, second) = (*remover_id.min(keeper_id), *remover_id.max(keeper_id));
                if reported.insert(second) {
                    findings.push(finding(context, first, second, &format!("a line of {file}")));
                }
            }
        }
    }
    findings
}

/// A `file_line` that puts its line back, each time that another type has changed the value in it.
fn lines_against_settings(context: &Context) -> Vec<Finding> {
    let plan = context.plan;
    let is_line = |edit: &&Edit| plan.resource(edit.editor).type_name == "File_line";
    let (lines, others): (Vec<&Edit>, Vec<&Edit>) = context.edits.iter().partition(is_line);
    let mut findings = Vec::new();
    for edit in lines {
        let rivals = others.iter().filter(|other| other.path == edit.path).map(|other| other.editor);
        let claimed: Vec<_> = rivals
            .filter(|id| !acts_now_and_then(plan.resource(*id)))
            .flat_map(|id| claims(plan, id).into_iter().map(move |claim| (id, claim)))
            .collect();
        if claimed.is_empty() {
            continue;
        }
        let keeper = FileLine::new(plan.resource(edit.editor));
        let Some(line) = keeper.wanted() else { continue };
        for (id, claim) in &claimed {
            let changed = |claim| rewritten(plan.resource(*id), claim, line);
            // With its line kept in another section, the `file_line` is content.
            let is_kept = || {
                claimed.iter().any(|(_, other)| {
                    other.key == claim.key
                        && other.section != claim.section
                        && other.value.is_some()
                        && changed(other).is_none()
                })
            };
            if changed(claim).is_some_and(|changed| keeper.displaces(&changed)) && !is_kept() {
                let subject = format!("`{}` in {}", claim.key, edit.path);
                findings.push(finding(context, edit.editor.min(*id), edit.editor.max(*id), &subject));
            }
        }
    }
    findings
}

fn directory_attributes(context: &Context) -> Vec<Finding> {
    let mut first_values = FxHashMap::default();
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
    findings
}
