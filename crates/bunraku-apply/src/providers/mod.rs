//! The types that can be applied. Each is one module with one `PROVIDER`.

pub(crate) mod concat;
mod exec;
mod file;
mod file_line;
mod group;
mod notify;
mod openldap_global_conf;
mod package;
mod puppet_auth;
mod service;
mod user;

use crate::Settings;
use crate::step::Step;
use crate::system::accounts::Accounts;
use crate::values::Parameters;
use anyhow::{Context, Result};
use bunraku_catalog::{Data, Resource, TypeSchema};
use std::sync::Arc;

pub(crate) static PROVIDERS: [&Provider; 12] = [
    &file::PROVIDER,
    &exec::PROVIDER,
    &notify::PROVIDER,
    &concat::FILE,
    &concat::FRAGMENT,
    &file_line::PROVIDER,
    &service::PROVIDER,
    &package::PROVIDER,
    &user::PROVIDER,
    &group::PROVIDER,
    &puppet_auth::PROVIDER,
    &openldap_global_conf::PROVIDER,
];

type Action = fn(&mut Step) -> Result<()>;

pub(crate) struct Provider {
    pub name: &'static str,
    /// The attributes that say which thing is meant, or how to find it.
    pub locators: &'static str,
    /// The other attributes that can be applied.
    pub attributes: &'static str,
    /// What `provider` may be.
    pub variants: &'static [&'static str],
    /// Given a resource and its name, adds what is wrong with it beyond what the plan finds. Does not see the host.
    pub validate: fn(&Resource, &str, &mut Vec<String>),
    pub apply: Action,
    pub refresh: Option<Action>,
    pub read: fn(&Query) -> Result<Vec<Resource>>,
}

/// What to read of the host.
pub(crate) struct Query<'a> {
    /// `None` for all resources of the type.
    pub title: Option<&'a str>,
    pub given: &'a Resource,
    pub settings: &'a Settings,
    pub accounts: &'a Accounts,
}

impl Provider {
    pub fn of(type_name: &str) -> Option<&'static Provider> {
        PROVIDERS.into_iter().find(|provider| provider.name.eq_ignore_ascii_case(type_name))
    }

    fn attribute_names(&self) -> impl Iterator<Item = &'static str> {
        [self.locators, self.attributes, "name provider"].into_iter().flat_map(str::split_ascii_whitespace)
    }

    pub fn accepts(&self, attribute: &str) -> bool {
        self.attribute_names().any(|name| name == attribute)
    }
}

impl Query<'_> {
    fn title(&self) -> Result<&str> {
        self.title.with_context(|| format!("{} resources cannot be listed; give a title", self.given.type_name))
    }

    fn found<'n>(&self, title: &str, parameters: impl IntoIterator<Item = (&'n str, Data)>) -> Resource {
        Resource { parameters: parameters.into_iter().collect(), ..Resource::new(self.given.type_name.clone(), title) }
    }

    /// The resources, or if a title was asked for and there are none, that one as absent.
    fn or_absent(&self, mut found: Vec<Resource>) -> Vec<Resource> {
        let missing = self.title.filter(|_| found.is_empty());
        found.extend(missing.map(|title| self.found(title, [("ensure", "absent".into())])));
        found
    }

    /// The given values of these attributes, without which the manifest would mean something else.
    fn kept<'n>(&self, names: &'n str) -> Vec<(&'n str, Data)> {
        names.split_whitespace().filter_map(|name| Some((name, self.given.get(name)?.clone()))).collect()
    }
}

/// The types that need no module.
pub fn supplied_types() -> Vec<Arc<TypeSchema>> {
    let schema = |provider: &Provider| TypeSchema {
        name: provider.name.into(),
        attributes: provider.attribute_names().map(Into::into).collect(),
        namevars: vec!["name".into()],
        isomorphic: true,
        has_providers: true,
        refreshable: Some(false),
        ..TypeSchema::default()
    };
    [&puppet_auth::PROVIDER, &openldap_global_conf::PROVIDER].map(schema).map(Arc::new).into()
}

/// For a type that acts and leaves no state: the resource as it was given, held back by `noop`.
fn read_action(query: &Query) -> Result<Vec<Resource>> {
    let mut action = query.given.clone();
    action.parameters.insert("noop", true);
    Ok(Vec::from_iter(query.title.map(|_| action)))
}

fn allow_only(resource: &Resource, attribute: &str, allowed: &[&str], complaints: &mut Vec<String>) {
    for word in resource.words(attribute).iter().filter(|word| !allowed.contains(&word.as_str())) {
        let word = if resource.is_sensitive(attribute) { "a secret".into() } else { format!("'{word}'") };
        complaints.push(format!("`{attribute}` is {word}, but must be one of {}", allowed.join(", ")));
    }
}

/// A name that is handed to a system tool must not read as an option.
fn check_name(name: &str, complaints: &mut Vec<String>) {
    if name.is_empty() || name.starts_with('-') || name.contains(char::is_control) {
        complaints.push("its name is empty, starts with `-` or has a control character".into());
    }
}
