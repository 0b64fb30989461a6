//! What counts as a secret.

use super::secrets::lines;
use super::values::is_sensitive;
use super::{NEW, OLD, SHORTEST_SECRET, Sides};
use crate::pairing::by_title;
use bunraku_catalog::{Catalog, Data, Provenance, Resource};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The shortest plain value that is taken for a secret because withheld content holds it.
const SHORTEST_CREDENTIAL: usize = 6;

/// Classes can contain each other, so the way out of them needs an end.
const DEEPEST_CONTAINER: usize = 32;

/// Whether Puppet itself would keep the parameter's value out of its logs.
pub(crate) fn is_withheld(resource: &Resource, parameter: &str) -> bool {
    resource.is_sensitive(parameter)
        || match parameter {
            "content" | "changes" | "checksum_value" => resource.flag("show_diff") == Some(false),
            "value" => {
                resource.flag("show_diff") == Some(false)
                    || resource.text("show_diff") == Some("md5")
                    || resource.flag("secret") == Some(true)
            }
            // `!` and `*` lock an account.
            "password" => resource.type_name == "User" && resource.text("password").is_some_and(|hash| hash.len() > 2),
            _ => false,
        }
}

/// Whether that holds for the files that the resource fetches.
pub(crate) fn withholds_source(resource: &Resource) -> bool {
    is_withheld(resource, "content") || resource.is_sensitive("source")
}

/// The URLs of those files.
pub fn withheld_sources(catalog: &Catalog) -> Vec<&str> {
    let hidden = HiddenConcats::of(catalog);
    let sources = catalog.resources.iter().filter_map(|resource| Some((resource, resource.get("source")?)));
    let withheld = sources.filter(|(resource, _)| withholds_source(resource) || hidden.include(resource));
    withheld.flat_map(|(_, urls)| urls.strings()).collect()
}

pub(crate) fn is_credential_name(name: &str) -> bool {
    let last = name.as_bytes().rsplit(|byte| matches!(byte, b'_' | b'-' | b'.' | b':')).next().unwrap_or_default();
    let singular = last.strip_suffix(b"s").or(last.strip_suffix(b"S")).unwrap_or(last);
    let ends_in =
        |word: &&str| singular[singular.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes());
    ["pass", "pgpass", "pw", "pwd", "salt"].iter().any(|word| last.eq_ignore_ascii_case(word.as_bytes()))
        || ["password", "passwd", "passphrase", "secret", "token", "credential", "apikey"].iter().any(ends_in)
        || singular.eq_ignore_ascii_case(b"key")
}

/// Secrets as they were found, in clear. They are cheap to gather, store and join; `Secrets` can seek them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RawSecrets(BTreeMap<Vec<u8>, Known>);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Known {
    pub sides: Sides,
    /// Whether the code made it `Sensitive`, rather than kept it from a diff.
    pub is_marked: bool,
}

impl RawSecrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u8], Known)> {
        self.0.iter().map(|(secret, known)| (secret.as_slice(), *known))
    }

    /// Takes another node's, but for those so short that they would be every other value.
    pub fn absorb(&mut self, other: &RawSecrets) {
        let telling = other.iter().filter(|(secret, _)| secret.trim_ascii().len() >= SHORTEST_SECRET);
        telling.for_each(|(secret, known)| self.insert(secret, known));
    }

    /// Those of a node whose two sides are this one catalog.
    pub fn of_unchanged(catalog: &Catalog, provenance: Option<&Provenance>) -> Self {
        let mut secrets = RawSecrets::gather([(Some(catalog), provenance), (None, None)]);
        secrets.0.values_mut().for_each(|known| known.sides = OLD | NEW);
        secrets
    }

    /// Those of a node's old and new side.
    pub fn gather(sides: [(Option<&Catalog>, Option<&Provenance>); 2]) -> Self {
        let mut secrets = RawSecrets::default();
        let mut withheld: [Vec<(usize, &str)>; 2] = Default::default();
        for (side, (bit, (catalog, provenance))) in [OLD, NEW].into_iter().zip(sides).enumerate() {
            for secret in provenance.into_iter().flat_map(|provenance| &provenance.secrets) {
                secrets.insert(secret.as_bytes(), Known { sides: bit, is_marked: true });
                secrets.add_settings(secret.as_bytes(), bit);
            }
            for content in provenance.into_iter().flat_map(|provenance| &provenance.withheld_files) {
                secrets.add(content, bit);
                secrets.add_settings(content, bit);
            }
            withheld[side] = catalog.map(withheld_parameters).unwrap_or_default();
        }
        // What one side withholds, the other would give away.
        if let (Some(old), Some(new)) = (sides[0].0, sides[1].0)
            && withheld.iter().any(|parameters| !parameters.is_empty())
        {
            let olds = by_title(old, new);
            let mut news = vec![None; old.resources.len()];
            olds.iter().enumerate().for_each(|(id, old_id)| old_id.iter().for_each(|old_id| news[*old_id] = Some(id)));
            let across = |side: usize, ids: &[Option<usize>]| -> Vec<(usize, &str)> {
                withheld[side].iter().filter_map(|(id, name)| Some((ids[*id]?, *name))).collect()
            };
            let (to_old, to_new) = (across(1, &olds), across(0, &news));
            withheld[0].extend(to_old);
            withheld[1].extend(to_new);
            secrets.add_changed_ingredients([old, new], &news, &withheld[0], OLD);
            secrets.add_changed_ingredients([new, old], &olds, &withheld[1], NEW);
        }
        for ((bit, (catalog, _)), mut withheld) in [OLD, NEW].into_iter().zip(sides).zip(withheld) {
            withheld.sort_unstable();
            withheld.dedup();
            catalog.iter().for_each(|catalog| secrets.add_catalog(catalog, &withheld, bit));
        }
        secrets
    }

    fn insert(&mut self, secret: &[u8], Known { sides, is_marked }: Known) {
        match self.0.get_mut(secret) {
            Some(known) => *known = Known { sides: known.sides | sides, is_marked: known.is_marked || is_marked },
            None => drop(self.0.insert(secret.to_vec(), Known { sides, is_marked })),
        }
    }

    fn add(&mut self, secret: &[u8], sides: Sides) {
        self.insert(secret, Known { sides, is_marked: false });
    }

    /// What a secret text sets a credential to is a secret on its own.
    fn add_settings(&mut self, text: &[u8], sides: Sides) {
        lines(text).filter_map(credential_set_by).for_each(|value| self.add(value.as_bytes(), sides));
    }

    /// A class or define whose parameter goes into withheld content would show the content's change as its own.
    fn add_changed_ingredients(
        &mut self,
        [own, other]: [&Catalog; 2],
        counterparts: &[Option<usize>],
        withheld: &[(usize, &str)],
        side: Sides,
    ) {
        let mut containers = vec![None; own.resources.len()];
        own.edges.iter().for_each(|edge| containers[edge.target] = Some(edge.source));
        for (id, name) in withheld {
            let Some(content) = own.resources[*id].get(name).and_then(Data::as_bytes) else { continue };
            let around = std::iter::successors(containers[*id], |id| containers[*id]).take(DEEPEST_CONTAINER);
            for (container, counterpart) in around.filter_map(|id| Some((id, counterparts[id]?))) {
                let (ours, theirs) = (&own.resources[container], &other.resources[counterpart]);
                for (name, value) in ours.parameters.iter().filter(|(name, value)| theirs.get(name) != Some(value)) {
                    let (mut texts, mut kept) = (Vec::new(), Vec::new());
                    leaves(value, &mut texts);
                    theirs.get(name).inspect(|value| leaves(value, &mut kept));
                    texts.retain(|text| {
                        text.len() >= SHORTEST_CREDENTIAL && !text.starts_with(b"/") && !kept.contains(text)
                    });
                    let inside = texts.iter().filter(|text| memchr::memmem::find(&content, text).is_some());
                    inside.for_each(|text| self.add(text, side));
                }
            }
        }
    }

    fn add_catalog(&mut self, catalog: &Catalog, withheld: &[(usize, &str)], side: Sides) {
        let mut values: Vec<&Data> =
            withheld.iter().filter_map(|(id, name)| catalog.resources[*id].get(name)).collect();
        let parameters = || catalog.resources.iter().flat_map(|resource| resource.parameters.iter());
        parameters().for_each(|(_, value)| find_sensitive(value, &mut values));
        let mut texts = Vec::new();
        values.into_iter().for_each(|value| leaves(value, &mut texts));
        if texts.is_empty() {
            return;
        }
        for text in &texts {
            self.add(text, side);
            self.add_settings(text, side);
        }

        // A password that goes into withheld content is as secret in the class parameter that it came from.
        let mut credentials = Vec::new();
        parameters().for_each(|(name, value)| find_credentials(name, value, &mut credentials));
        let all = texts.join(&0);
        credentials.retain(|text| text.len() >= SHORTEST_CREDENTIAL && !text.starts_with('/'));
        credentials.sort_unstable();
        credentials.dedup();
        credentials
            .iter()
            .filter(|text| memchr::memmem::find(&all, text.as_bytes()).is_some())
            .for_each(|text| self.add(text.as_bytes(), side));
    }
}

/// The value in a line such as `db_password = "value"` or `token: value`.
fn credential_set_by(line: &[u8]) -> Option<&str> {
    let is_frame = |letter: char| letter.is_whitespace() || "'\">,;".contains(letter);
    let (name, value) = std::str::from_utf8(line).ok()?.split_once(['=', ':'])?;
    let (name, value) = (name.trim_matches(is_frame).rsplit(' ').next()?, value.trim_matches(is_frame));
    // A `key` is as often a plain word.
    let is_word =
        || name.to_ascii_lowercase().contains("key") && !value.contains(|letter: char| letter.is_ascii_digit());
    let is_credential = value.len() >= SHORTEST_CREDENTIAL && is_credential_name(name) && !is_word();
    (is_credential && !value.starts_with('/') && !value.contains(char::is_whitespace)).then_some(value)
}

/// The names of the concat files that withhold their content.
struct HiddenConcats<'c>(FxHashSet<&'c str>);

impl<'c> HiddenConcats<'c> {
    fn of(catalog: &'c Catalog) -> Self {
        let is_hidden = |resource: &&Resource| resource.type_name == "Concat_file" && is_withheld(resource, "content");
        let files = catalog.resources.iter().filter(is_hidden);
        HiddenConcats(files.flat_map(|file| Self::names(file).chain([file.title.as_str()])).collect())
    }

    fn names(resource: &Resource) -> impl Iterator<Item = &str> {
        ["path", "target", "tag"].into_iter().filter_map(|name| resource.get(name)).flat_map(Data::strings)
    }

    fn include(&self, resource: &Resource) -> bool {
        resource.type_name == "Concat_fragment" && Self::names(resource).any(|name| self.0.contains(name))
    }
}

fn withheld_parameters(catalog: &Catalog) -> Vec<(usize, &str)> {
    let hidden = HiddenConcats::of(catalog);
    let mut withheld = Vec::new();
    for (id, resource) in catalog.resources.iter().enumerate() {
        let own = resource.parameters.keys().filter(|name| is_withheld(resource, name));
        withheld.extend(own.map(|name| (id, name.as_str())));
        if hidden.include(resource) {
            withheld.push((id, "content"));
        }
    }
    withheld
}

fn find_sensitive<'d>(value: &'d Data, into: &mut Vec<&'d Data>) {
    match value {
        Data::Map(_) if is_sensitive(value) => into.push(value),
        Data::Map(entries) => entries.values().for_each(|item| find_sensitive(item, into)),
        Data::Array(items) => items.iter().for_each(|item| find_sensitive(item, into)),
        _ => {}
    }
}

/// The strings, at any depth, that are named like a credential, and those of a hash such as `passwords`.
fn find_credentials<'d>(name: &str, value: &'d Data, into: &mut Vec<&'d str>) {
    match value {
        Data::Str(text) if is_credential_name(name) => into.push(text),
        Data::Array(items) => items.iter().for_each(|item| find_credentials(name, item, into)),
        Data::Map(entries) => {
            if name.ends_with('s') && is_credential_name(name) {
                into.extend(entries.values().filter_map(Data::as_str));
            }
            entries.iter().for_each(|(key, item)| find_credentials(key, item, into));
        }
        _ => {}
    }
}

fn leaves(value: &Data, into: &mut Vec<Vec<u8>>) {
    match (value, value.as_bytes()) {
        (_, Some(bytes)) => into.push(bytes.into_owned()),
        (Data::Array(items), _) => items.iter().for_each(|item| leaves(item, into)),
        (Data::Map(entries), _) => {
            let is_frame = |key: &str| key == "__ptype" || (key == "name" && value.rich_type() == Some("Deferred"));
            entries.iter().filter(|(key, _)| !is_frame(key)).for_each(|(_, item)| leaves(item, into));
        }
        (Data::Bool(_), _) => {}
        (number, _) => into.extend(number.scalar_text().map(|digits| digits.as_bytes().to_vec())),
    }
}
