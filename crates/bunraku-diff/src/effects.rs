//! What the agent's first run with the new catalog does, on a host that has the old one applied.

use crate::changes::Found;
use crate::compare::Sides;
use crate::leftovers::Leftovers;
use crate::{Effect, EffectKind, NEEDS_FORCE, served};
use bunraku_catalog::Resource;
use bunraku_plan::{Plan, Reaction, Reason, Role, is_absent};
use rustc_hash::{FxHashMap, FxHashSet};

/// Attributes that say how a resource is managed. Changing one leaves the host, and so its subscribers, alone.
const MANNERS: &str = "allow_virtual audit backup binary checksum control force hasrestart hasstatus install_options
    links logoutput loglevel managehome max_files pattern provider reinstall_on_refresh replace restart schedule show_diff
    staging_location start status stop system timeout tries try_sleep uninstall_options validate_cmd validate_replacement";

const GUARDS: [&str; 3] = ["creates", "onlyif", "unless"];
/// What `onlyif` and `unless` run with.
const SURROUNDINGS: [&str; 6] = ["cwd", "environment", "group", "path", "provider", "user"];

/// Their attributes say where and how to edit, so without one they edit something else.
const EDITORS: [&str; 4] = ["Augeas", "File_line", "Ini_setting", "Ini_subsetting"];

#[derive(Clone, Copy, PartialEq)]
enum Event {
    Certain,
    /// It depends on what the agent finds on the host.
    Possible,
}

pub(crate) fn effect(kind: EffectKind, resource: &Resource, remark: Option<&str>) -> Effect {
    Effect { kind, resource: resource.to_string(), chain: Vec::new(), within: None, remark: remark.map(String::from) }
}

fn ensure(resource: &Resource) -> Option<String> {
    Some(resource.get("ensure")?.scalar_text()?.into_owned())
}

/// Whether an old resource made a folder that the new catalog tries in vain to remove.
pub(crate) fn stays_as_folder(sides: &Sides, old_id: usize) -> bool {
    sides.old.is_folder(old_id) && sides.old.path(old_id).is_some_and(|path| sides.new.fails_to_remove(&path).is_some())
}

pub(crate) fn find(sides: &Sides, found: &[Found], leftovers: &Leftovers) -> Vec<Effect> {
    let plan = sides.new;
    let mut effects = Vec::new();
    let mut events: Vec<_> = leftovers.purgers.iter().map(|id| (*id, Event::Certain)).collect();
    events.extend(leftovers.heirs.iter().map(|id| (*id, Event::Possible)));
    let mut starting = FxHashSet::default();
    let mut containers = FxHashMap::default();
    for found in found {
        let Some(id) = found.new.filter(|id| plan.role(*id) == Role::Managed && !plan.is_noop(*id)) else { continue };
        let is_same_thing = |old_id: &usize| {
            found.continues
                && (plan.resource(id).type_name == "Exec"
                    || sides.old.identity(*old_id).key == plan.identity(id).key
                    || found.attributes.is_empty())
        };
        let before = found.old.filter(is_same_thing).filter(|old_id| !sides.old.is_noop(*old_id));
        let mut applied = found.attributes.clone();
        applied
            .retain(|name| *name != "source" || !before.is_some_and(|old_id| served::only_shrinks(sides, old_id, id)));
        let stays = before.is_some_and(|old_id| stays_as_folder(sides, old_id));
        effects.extend(stays.then(|| effect(EffectKind::Stays, plan.resource(id), Some(NEEDS_FORCE))));
        let before = before.map(|old_id| sides.old.resource(old_id));
        events.extend(event(before, plan, id, &applied).map(|event| (id, event)));
        if before.is_none() {
            containers.extend(found.change.within.as_ref().map(|within| (id, within)));
        }
        if let Some(effect) = comes_or_goes(before, plan.resource(id), &found.attributes, stays) {
            starting.extend((effect.kind == EffectKind::Starts).then_some(id));
            effects.push(effect);
        }
    }
    let mut running = FxHashSet::default();
    for (id, mut effect) in refreshes(plan, &events).into_iter().filter(|(id, _)| !starting.contains(id)) {
        if effect.kind == EffectKind::Runs {
            running.insert(id);
            effect.within = containers.get(&id).map(|within| within.to_string());
        }
        effects.push(effect);
    }
    for (id, _) in events.iter().filter(|(id, _)| plan.resource(*id).type_name == "Exec" && !running.contains(id)) {
        let exec = plan.resource(*id);
        let unguarded = if exec.get("schedule").is_some() { "whenever its schedule allows" } else { "on every run" };
        let runs = effect(EffectKind::Runs, exec, Some(guard_remark(exec).unwrap_or(unguarded)));
        effects.push(Effect { within: containers.get(id).map(|within| within.to_string()), ..runs });
    }
    effects
}

fn guard_remark(exec: &Resource) -> Option<&'static str> {
    GUARDS.iter().any(|guard| exec.get(guard).is_some()).then_some("if its guard allows")
}

/// Whether applying the resource changes something, and so sends a refresh.
fn event(before: Option<&Resource>, plan: &Plan, id: usize, attributes: &[&str]) -> Option<Event> {
    let after = plan.resource(id);
    if after.type_name == "Exec" {
        let runs_a_guard = after.get("onlyif").or(after.get("unless")).is_some();
        let decides = |name: &&str| GUARDS.contains(name) || (runs_a_guard && SURROUNDINGS.contains(name));
        let guard_changes = before.is_none() || attributes.contains(&"refreshonly") || attributes.iter().any(decides);
        return match guard_remark(after) {
            _ if after.flag("refreshonly") == Some(true) => None,
            Some(_) => guard_changes.then_some(Event::Possible),
            None => (guard_changes || !attributes.is_empty()).then_some(Event::Certain),
        };
    }
    if before.is_none() {
        return Some(if is_absent(after) { Event::Possible } else { Event::Certain });
    }
    // What is no longer managed stays as it is. A concat file has content without either parameter.
    let has_content = after.type_name != "File" || after.get("content").or(after.get("source")).is_some();
    let is_managed = |name: &str| after.get(name).is_some() || plan.state(id).get(name).is_some();
    let is_manner = |name: &str| MANNERS.split_whitespace().any(|manner| manner == name);
    let counts = |name: &&str| match *name {
        "content" | "source" => has_content && after.flag("replace") != Some(false),
        _ => is_managed(name) && !is_manner(name),
    };
    let has_default = |name: &&str| match *name {
        "mode" | "owner" | "group" if after.copies_permissions() => true,
        _ => EDITORS.contains(&after.type_name.as_str()) && !is_manner(name),
    };
    let possible = || attributes.iter().any(has_default).then_some(Event::Possible);
    attributes.iter().any(counts).then_some(Event::Certain).or_else(possible)
}

fn comes_or_goes(before: Option<&Resource>, after: &Resource, attributes: &[&str], stays: bool) -> Option<Effect> {
    if purges(after) && before.is_some_and(|before| !purges(before)) {
        return Some(effect(EffectKind::Deletes, after, Some("only what Puppet does not manage in it")));
    }
    if stays || (before.is_some() && !attributes.contains(&"ensure")) {
        return None;
    }
    let (was, now) = (before.and_then(ensure), ensure(after));
    let goes = is_absent(after);
    let was_there = before.is_some_and(|before| !is_absent(before));
    let if_there = before.is_none().then_some("if it is there");
    let (kind, remark) = match (after.type_name.as_str(), now.as_deref()) {
        ("Service", Some("running" | "true")) => (EffectKind::Starts, None),
        ("Service", Some("stopped" | "false")) => (EffectKind::Stops, before.is_none().then_some("if it is running")),
        _ if goes && before.is_some() && !was_there => return None,
        ("Package", _) if goes => (EffectKind::Uninstalls, if_there),
        ("Package", _) if was_there => {
            let [was, now] = [was, now].map(|version| version.unwrap_or_else(|| "installed".to_owned()));
            return Some(effect(EffectKind::Upgrades, after, Some(&format!("{was} → {now}"))));
        }
        ("Package", _) => (EffectKind::Installs, None),
        ("User" | "Group", _) if goes => (EffectKind::Deletes, if_there),
        ("User" | "Group", _) if !was_there => (EffectKind::Creates, None),
        ("File", _) if after.flag("replace") == Some(false) => return None,
        _ if goes && was_there => (EffectKind::Deletes, None),
        _ => return None,
    };
    Some(effect(kind, after, remark))
}

fn purges(resource: &Resource) -> bool {
    resource.flag("purge") == Some(true)
        && (resource.type_name == "Resources" || resource.flag("recurse") == Some(true))
}

fn refreshes(plan: &Plan, events: &[(usize, Event)]) -> Vec<(usize, Effect)> {
    if events.is_empty() {
        return Vec::new();
    }
    let certain = plan.refreshes(events.iter().filter(|(_, event)| *event == Event::Certain).map(|(id, _)| *id));
    let possible = plan.refreshes(events.iter().map(|(id, _)| *id));
    let told = |id: usize| {
        let resource = plan.resource(id);
        let links = if certain.reaches(id) { certain.chain(id) } else { possible.chain(id) };
        let is_addressed = links.last().is_some_and(|link| link.reason != Reason::Enters);
        let (kind, remark) = match plan.reaction(id) {
            Reaction::Restart => (EffectKind::Restarts, None),
            Reaction::Run => (EffectKind::Runs, guard_remark(resource)),
            Reaction::Reinstall => (EffectKind::Refreshes, Some("reinstalled")),
            Reaction::Remount => (EffectKind::Refreshes, Some("remounted")),
            Reaction::Custom => (EffectKind::Refreshes, None),
            Reaction::Unknown if is_addressed => (EffectKind::Refreshes, Some("if its type reacts to a refresh")),
            _ => return None,
        };
        let mut path: Vec<usize> = links.iter().map(|link| link.from.resource()).collect();
        path.dedup();
        let chain = path.into_iter().map(|id| plan.resource(id).to_string()).collect();
        let remark = if certain.reaches(id) { remark } else { Some("if the chain's first resource acts") };
        Some((id, Effect { chain, ..effect(kind, resource, remark) }))
    };
    possible.reached().filter(|id| plan.reaction(*id) != Reaction::Relay).filter_map(told).collect()
}
