//! Creating, realizing and tagging resources.

use super::{Overloads, flatten};
use crate::hosts::Host;
use crate::resources::{Declaration, Parameters};
use bunraku_functions::builtin;
use bunraku_syntax::ast::ResourceForm;
use bunraku_value::{Hash, Map, Result, Value, bail, ops};

pub const OVERLOADS: Overloads = &[CREATE_RESOURCES, REALIZE, TAG, TAGGED];

/// Declares one resource for each entry. A leading `@` or `@@` on the type makes them virtual or exported.
#[builtin(legacy)]
fn create_resources(host: &mut Host, type_name: &str, instances: &Hash, defaults: Option<&Hash>) -> Result<Value> {
    let (form, type_name) = match (type_name.strip_prefix("@@"), type_name.strip_prefix('@')) {
        (Some(name), _) => (ResourceForm::Exported, name),
        (None, Some(name)) => (ResourceForm::Virtual, name),
        (None, None) => (ResourceForm::Regular, type_name),
    };
    let (type_name, position) = (type_name.to_lowercase(), host.vm.calls.last().copied());
    let defaults =
        defaults.map_or(Ok(Vec::new()), |defaults| as_parameters(host, defaults).map(Parameters::into_shared))?;
    for (titles, given) in instances.iter() {
        let Value::Hash(given) = given else {
            bail!("create_resources(): the parameters of '{titles}' must be a Hash, got {}", ops::label(given));
        };
        let titles = flatten([titles]);
        if !titles.iter().all(Value::is_truthy) {
            bail!("create_resources(): no title provided");
        }
        let parameters = as_parameters(host, given)?.over(&defaults);
        host.vm.declare(Declaration { type_name: &type_name, titles: &titles, parameters, form, position })?;
    }
    Ok(Value::Undef)
}

fn as_parameters(host: &mut Host, given: &Map) -> Result<Parameters> {
    let parameter = |(name, value): (&Value, &Value)| match name {
        Value::Str(name) | Value::Symbol(name) => {
            host.vm.new_parameter(name.clone().into(), value.clone(), None, false)
        }
        other => bail!("create_resources(): a parameter's name must be a String, got {}", ops::label(other)),
    };
    given.iter().map(parameter).collect()
}

#[builtin(legacy)]
fn realize(host: &mut Host, reference: &Value, references: &[Value]) {
    host.vm.realize(flatten([reference].into_iter().chain(references)).iter().map(Value::to_string).collect());
}

/// Tags the current class or defined type, and so all that it declares.
#[builtin(legacy)]
fn tag(host: &mut Host, tag: &Value, tags: &[Value]) -> Result<()> {
    let container = host.vm.scopes[host.vm.scope].resource;
    [tag].into_iter().chain(tags).try_for_each(|tag| host.vm.resources.tag(container, tag))
}

/// Whether each tag is on the current container or anywhere on the catalog.
#[builtin(legacy)]
fn tagged(host: &mut Host, tag: &Value, tags: &[Value]) -> bool {
    let (vm, resources) = (&host.vm, &host.vm.resources);
    [tag].into_iter().chain(tags).map(|tag| tag.to_string().to_lowercase()).all(|name| {
        resources.tag_names.find(&name).is_some_and(|tag| {
            resources.catalog_tags.contains(tag) || vm.is_tagged(&resources[vm.scopes[vm.scope].resource], tag)
        })
    })
}
