//! The host's state as a manifest.

use crate::Settings;
use crate::providers::{PROVIDERS, Provider, Query};
use crate::system::accounts::Accounts;
use crate::values::code;
use anyhow::{Context, Result, bail, ensure};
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
    let sets_state = given.parameters.keys().any(|name| is_state(name));
    ensure!(
        !(sets_state && given.type_name == "Concat_fragment"),
        "a fragment is written only with its concat_file and all its other fragments; use `bunraku apply`"
    );
    Ok(sets_state)
}

/// What a user should know of what `read` found, where that is not simply the host's state.
pub fn remark(given: &Resource, found: &[Resource]) -> Option<String> {
    let name = given.type_name.to_lowercase();
    Some(match (name.as_str(), found.is_empty()) {
        ("exec" | "notify", true) => {
            format!("{name} leaves no state on the host to list; give a title and attributes to apply one")
        }
        ("exec" | "notify", false) => format!("{name} leaves no state on the host; `noop` keeps this one from acting"),
        ("concat_fragment", true) => {
            "a fragment has no state apart from its file; give target=FILE to read that".into()
        }
        (_, true) => format!("this host has no {name} resources"),
        (_, false) => return None,
    })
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
