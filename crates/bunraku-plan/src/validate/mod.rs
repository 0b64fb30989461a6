//! The values that a compile accepts and the agent rejects. What depends on the host does not count.

mod bundled;
mod combinations;
mod features;
mod values;

use crate::{Failure, FailureKind, Plan, Role};
use bunraku_catalog::{Data, Resource};

/// An attribute, and what is wrong with it.
type Complaint = (&'static str, String);

pub(crate) fn validate(plan: &Plan, failures: &mut Vec<Failure>) {
    for (id, resource) in plan.catalog.resources.iter().enumerate() {
        if !matches!(plan.role(id), Role::Managed | Role::Fragment) {
            continue;
        }
        let mut reject = |parameter: &str, message| {
            failures.push(Failure::new(FailureKind::InvalidValue { parameter: parameter.into() }, id, message))
        };
        for (attribute, value) in resource.parameters.iter() {
            if let Some(rule) = values::rule(&resource.type_name, attribute)
                && !value.is_deferred()
                && let Some(expected) = rule.expected(value)
                && !value.holds_mask()
            {
                reject(
                    attribute,
                    format!("`{attribute}` is {}, but must be {expected}", shown(resource, attribute, value)),
                );
            }
        }
        for (attribute, message) in
            combinations::complaints(resource, plan.name(id)).into_iter().chain(features::complaints(resource))
        {
            reject(attribute, message);
        }
        if has_unknown_provider(plan, resource) {
            let name = resource.get("provider").and_then(|names| names.flattened().next()).unwrap_or(&Data::Null);
            let name = shown(resource, "provider", name);
            reject("provider", format!("`provider` is {name}, which neither Puppet nor a module has for this type"));
        }
        failures.extend(missing_helpers(plan, id));
    }
}

fn has_unknown_provider(plan: &Plan, resource: &Resource) -> bool {
    let mut unknown = plan.provenance.into_iter().flat_map(|provenance| &provenance.unknown_providers);
    unknown.any(|(type_name, name)| *type_name == resource.type_name && resource.foreign_provider() == Some(name))
}

fn shown(resource: &Resource, attribute: &str, value: &Data) -> String {
    match value {
        _ if resource.is_sensitive(attribute) || attribute == "password" => "a secret".into(),
        Data::Str(text) => format!("{:?}", text.as_str()),
        Data::Int(number) => format!("the integer {number}"),
        Data::Array(_) => "an array".into(),
        Data::Map(_) => value.rich_type().map_or("a hash".into(), |kind| format!("a {kind}")),
        other => other.scalar_text().unwrap_or("binary text".into()).into_owned(),
    }
}

/// Schedules and filebuckets that a resource names, and that neither the catalog nor the agent has.
fn missing_helpers(plan: &Plan, id: usize) -> impl Iterator<Item = Failure> {
    let resource = plan.resource(id);
    let is_own_schedule = |name: &&str| matches!(*name, "puppet" | "hourly" | "daily" | "weekly" | "monthly" | "never");
    let is_own_backup = |name: &&str| matches!(*name, "puppet" | "true" | "false") || name.starts_with('.');
    let schedule = resource.text("schedule").filter(|name| !is_own_schedule(name));
    let bucket = resource.get("backup").and_then(|backup| backup.strings().next());
    let bucket = bucket.filter(|name| resource.type_name == "File" && !is_own_backup(name));
    [("schedule", "Schedule", schedule), ("backup", "Filebucket", bucket)].into_iter().filter_map(
        move |(parameter, type_name, name)| {
            let name = name.filter(|name| plan.find(type_name, name).is_none())?;
            let message = format!("`{parameter}` names {type_name}[{name}], which is not in the catalog");
            Some(Failure::new(FailureKind::DanglingReference { parameter: parameter.into() }, id, message))
        },
    )
}
