//! The rules of a legacy auth.conf, and how `puppet_auth` changes them.

use super::{Content, claims, content_of, target};
use crate::context::{Context, applied};
use bunraku_catalog::Resource;
use bunraku_plan::{Plan, is_absent, path};
use std::collections::BTreeMap;

/// The type's properties, each of which is one line of a rule.
pub(crate) const DIRECTIVES: [&str; 5] = ["environments", "methods", "allow", "allow_ip", "authenticated"];

#[derive(Clone, Default)]
pub(crate) struct AuthRule {
    pub path: String,
    pub is_regex: bool,
    /// By the property's name, with spaces between the items.
    pub directives: BTreeMap<String, String>,
    /// The resource that shows the rule; `None` for one that only the old catalog has.
    pub shown_by: Option<usize>,
}

pub(crate) fn parse(content: &str, shown_by: Option<usize>) -> Vec<AuthRule> {
    let mut rules: Vec<AuthRule> = Vec::new();
    for (word, rest) in content.lines().filter_map(|line| line.trim().split_once([' ', '\t'])) {
        let rest = rest.trim();
        let property = match word {
            "path" => {
                let (path, is_regex) = rest.strip_prefix('~').map_or((rest, false), |regex| (regex.trim(), true));
                rules.push(AuthRule { path: path.into(), is_regex, shown_by, ..AuthRule::default() });
                continue;
            }
            "environment" => "environments",
            "method" => "methods",
            "auth" => "authenticated",
            other => other,
        };
        if let Some(rule) = rules.last_mut().filter(|_| DIRECTIVES.contains(&property)) {
            let items = rule.directives.entry(property.into()).or_default();
            *items = items.split_whitespace().chain(rest.split(',').map(str::trim)).collect::<Vec<_>>().join(" ");
        }
    }
    rules
}

/// A rule that a resource adds to its file.
pub(crate) struct Addition {
    pub id: usize,
    pub rule: AuthRule,
    /// The rules in front of it, once it is added.
    pub earlier: Vec<AuthRule>,
    /// Whether the catalog shows the file's other rules, so that this one is certainly new.
    pub file_is_shown: bool,
}

/// Plays the resources in the order of the run, on what the catalog shows of each file. In a diff, the old
/// catalog's rules are there already.
pub(crate) fn additions(context: &Context) -> Vec<Addition> {
    let mut files = BTreeMap::<String, (Vec<AuthRule>, bool)>::new();
    let mut additions = Vec::new();
    for (plan, is_new) in context.old.map(|old| (old, false)).into_iter().chain([(context.plan, true)]) {
        for (id, resource) in applied(plan, "Puppet_auth") {
            let Some((file, path)) = target(plan, id, context.settings).zip(resource.text("path")) else { continue };
            let (rules, file_is_shown) =
                files.entry(path::clean(&file).into()).or_insert_with_key(|file| shown(context, file));
            let rule = declared(plan, id, path, is_new.then_some(id));
            if is_absent(resource) {
                rules.retain(|rule| rule.path != path);
            } else if let Some(existing) = rules.iter_mut().find(|rule| rule.path == path) {
                existing.directives.extend(rule.directives);
                existing.shown_by = existing.shown_by.or(rule.shown_by);
            } else if creates(resource) {
                let position = position(resource, rules);
                if is_new {
                    let earlier = rules[..position].to_vec();
                    additions.push(Addition { id, rule: rule.clone(), earlier, file_is_shown: *file_is_shown });
                }
                rules.insert(position, rule);
            }
        }
    }
    // The old catalog's rule may have been claimed only after the new one was added.
    for earlier in additions.iter_mut().flat_map(|addition| &mut addition.earlier) {
        let same_path = |(_, resource): &(usize, &Resource)| resource.text("path") == Some(&earlier.path);
        earlier.shown_by =
            earlier.shown_by.or_else(|| Some(applied(context.plan, "Puppet_auth").into_iter().find(same_path)?.0));
    }
    additions
}

pub(crate) fn creates(resource: &Resource) -> bool {
    !is_absent(resource) && ["ensure"].iter().chain(&DIRECTIVES).any(|name| resource.get(name).is_some())
}

fn shown(context: &Context, file: &str) -> (Vec<AuthRule>, bool) {
    match context.plan.find("File", file).map(|id| (id, content_of(context, id, file))) {
        Some((id, Content::Text(content))) => (parse(&content, Some(id)), true),
        _ => (Vec::new(), false),
    }
}

fn declared(plan: &Plan, id: usize, path: &str, shown_by: Option<usize>) -> AuthRule {
    let directives = claims(plan, id).into_iter().filter(|claim| claim.key != "ensure");
    AuthRule {
        path: path.into(),
        is_regex: plan.resource(id).flag("path_regex") == Some(true),
        directives: directives
            .filter_map(|claim| Some((claim.key, claim.value?)))
            .filter(|(_, items)| !items.is_empty())
            .collect(),
        shown_by,
    }
}

/// Where a new rule goes. An anchor that matches nothing appends; one that we cannot evaluate puts it first.
fn position(resource: &Resource, rules: &[AuthRule]) -> usize {
    let anchored = |parameter, offset| Some((resource.text(parameter)?, offset));
    let Some((anchor, offset)) = anchored("ins_before", 0).or(anchored("ins_after", 1)) else { return rules.len() };
    let allows = |rule: &AuthRule| rule.directives.contains_key("allow");
    let found = match anchor {
        "first allow" => rules.iter().position(allows),
        "last allow" => rules.iter().rposition(allows),
        "first deny" => rules.iter().position(|rule| !allows(rule)),
        "last deny" => rules.iter().rposition(|rule| !allows(rule)),
        _ => match anchor.split(['\'', '"']).collect::<Vec<_>>()[..] {
            [start, path, "]"] if start.replace(' ', "") == "path[.=" => {
                rules.iter().position(|rule| rule.path == path)
            }
            _ => return 0,
        },
    };
    found.map_or(rules.len(), |index| index + offset)
}
