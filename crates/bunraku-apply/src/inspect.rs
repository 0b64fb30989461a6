//! The host's state as a manifest.

use crate::Settings;
use crate::providers::{PROVIDERS, Provider, Query};
use crate::system::accounts::Accounts;
use crate::values::code;
use anyhow::{Context, Result, bail};
use bunraku_catalog::{Data, Resource};

fn provider(type_name: &str) -> Result<&'static Provider> {
    Provider::of(type_name).with_context(|| {
        let names: Vec<_> = PROVIDERS.iter().map(|provider| provider.name).collect();
        format!("cannot read the type {}; the types are {}", type_name.to_lowercase(), names.join(", "))
    })
}

/// Whether any of the parameters says how the resource should be, rather than which one is meant.
pub fn sets_state(given: &Resource) -> Result<bool> {
    let provider = provider(&given.type_name)?;
    let is_state = |name: &str| !provider.locators.split_whitespace().any(|locator| locator == name);
    if let Some(name) = given.parameters.keys().find(|name| !provider.accepts(name)) {
        bail!("{} has no attribute `{name}` that can be applied", provider.name);
    }
    Ok(given.parameters.keys().any(|name| is_state(name)))
}

/// The resource of that title, or all of the type if the title is empty.
pub fn read(given: &Resource, settings: &Settings) -> Result<Vec<Resource>> {
    let title = Some(given.title.as_str()).filter(|title| !title.is_empty());
    (provider(&given.type_name)?.read)(&Query { title, given, settings, accounts: &Accounts::default() })
}

/// In the layout of `puppet resource`: `ensure` first, and the rest by name.
pub fn manifest(resource: &Resource) -> String {
    let mut parameters: Vec<_> = resource.parameters.iter().collect();
    parameters.sort_by_key(|(name, _)| (*name != "ensure", *name));
    let width = parameters.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    let lines = parameters.iter().map(|(name, value)| format!("  {:width$} => {},\n", name.as_str(), code(value)));
    let title = code(&Data::Str(resource.title.clone()));
    format!("{} {{ {title}:\n{}}}\n", resource.type_name.to_lowercase(), lines.collect::<String>())
}
