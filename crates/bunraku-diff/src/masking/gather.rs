//! What counts as a secret.

use super::carrier::Carrier;
use super::credentials::{credential_set_by, find_credentials, is_credential_name, may_be_secret};
use super::secrets::lines;
use super::withheld::{leaves, withheld_exports, withheld_parameters, withheld_texts};
use super::{NEW, OLD, SHORTEST_SECRET, Sides, ingredients};
use crate::pairing::by_title;
use bunraku_catalog::{Catalog, Data, Provenance, Resource};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

/// Classes can contain each other, so the way out of them needs an end.
const DEEPEST_CONTAINER: usize = 32;

/// Secrets as they were found, in clear. They are cheap to gather, store and join; `Secrets` can seek them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RawSecrets {
    known: BTreeMap<Vec<u8>, Known>,
    /// The parameters and Hiera keys whose value goes into withheld content, in lower case.
    feeding: BTreeSet<String>,
    /// What a failed compile quotes, by its name. It is a secret if that name feeds withheld content anywhere.
    quoted: BTreeMap<(String, String), Sides>,
    /// The large files that functions read, by their digest as text. One is a secret if its digest is.
    large_inputs: BTreeMap<String, (Vec<u8>, Sides)>,
    /// The plain values in one node's withheld content. No other node learns them.
    ingredients: BTreeMap<String, Sides>,
    hides_ingredients: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Known {
    pub sides: Sides,
    /// Whether the code made it `Sensitive`, rather than kept it from a diff.
    pub is_marked: bool,
}

impl RawSecrets {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u8], Known)> {
        let quoted = self.quoted.iter().filter(|((name, _), _)| self.feeding.contains(name));
        let quoted = quoted.map(|((_, value), sides)| (value.as_bytes(), *sides));
        let files = self.large_inputs.iter().filter(|(digest, _)| self.known.contains_key(digest.as_bytes()));
        let inferred = quoted.chain(files.map(|(_, (content, sides))| (content.as_slice(), *sides)));
        let known = self.known.iter().map(|(secret, known)| (secret.as_slice(), *known));
        known.chain(inferred.map(|(secret, sides)| (secret, Known { sides, is_marked: false })))
    }

    /// These are sought only as they stand.
    pub(super) fn hidden_ingredients(&self) -> impl Iterator<Item = (&str, Sides)> {
        self.ingredients.iter().filter(|_| self.hides_ingredients).map(|(value, sides)| (value.trim_ascii(), *sides))
    }

    /// Makes a secret of each plain value that a report would otherwise show only as the parameter of a class or define,
    /// or in a message. The catalogs are those that were gathered from.
    pub fn hide_ingredients(&mut self, catalogs: [Option<&Catalog>; 2]) {
        let all = std::mem::take(&mut self.ingredients);
        if !all.is_empty() {
            let catalogs: Vec<&Catalog> = catalogs.into_iter().flatten().collect();
            let unseen = ingredients::otherwise_unseen(all.keys().map(String::as_str), &catalogs);
            self.ingredients = unseen.into_iter().map(|value| (value.to_owned(), all[value])).collect();
        }
        self.hides_ingredients = true;
    }

    /// Takes another node's, but for those so short that they would be every other value.
    pub fn absorb(&mut self, other: &RawSecrets) {
        let telling = other.known.iter().filter(|(secret, _)| secret.trim_ascii().len() >= SHORTEST_SECRET);
        telling.for_each(|(secret, known)| self.insert(secret, *known));
        self.feeding.extend(other.feeding.iter().cloned());
        other.quoted.iter().for_each(|(named, sides)| *self.quoted.entry(named.clone()).or_default() |= sides);
        other.large_inputs.iter().for_each(|(digest, (content, sides))| self.add_large_input(digest, content, *sides));
    }

    /// Those of a node whose two sides are this one catalog.
    pub fn of_unchanged(catalog: &Catalog, provenance: Option<&Provenance>) -> Self {
        let mut secrets = RawSecrets::gather([(Some(catalog), provenance), (None, None)]);
        secrets.known.values_mut().for_each(|known| known.sides = OLD | NEW);
        secrets.large_inputs.values_mut().for_each(|(_, sides)| *sides = OLD | NEW);
        secrets.ingredients.clear();
        secrets
    }

    /// Those of a node's old and new side.
    pub fn gather(sides: [(Option<&Catalog>, Option<&Provenance>); 2]) -> Self {
        let mut secrets = RawSecrets::default();
        let mut withheld: [Vec<(usize, &str)>; 2] = Default::default();
        for (side, (bit, (catalog, provenance))) in [OLD, NEW].into_iter().zip(sides).enumerate() {
            provenance.inspect(|provenance| secrets.add_provenance(provenance, catalog.is_none(), bit));
            withheld[side] = catalog.map(withheld_parameters).unwrap_or_default();
        }
        let paired = sides[0].0.zip(sides[1].0).map(|(old, new)| (old, new, by_title(old, new)));
        // What one side withholds, the other would give away.
        if let Some((old, new, namesakes)) = &paired
            && withheld.iter().any(|parameters| !parameters.is_empty())
        {
            let olds = counterparts(old, new, namesakes);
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
        for ((bit, (catalog, provenance)), mut withheld) in [OLD, NEW].into_iter().zip(sides).zip(withheld) {
            withheld.sort_unstable();
            withheld.dedup();
            catalog.iter().for_each(|catalog| secrets.add_catalog(catalog, provenance, &withheld, bit));
        }
        if let Some((old, new, namesakes)) = paired.filter(|_| !secrets.is_empty()) {
            let pairs = namesakes.into_iter().zip(&new.resources);
            for (old, new) in pairs.filter_map(|(id, new)| Some((&old.resources[id?], new))) {
                secrets.add_replacements(old, new, NEW);
                secrets.add_replacements(new, old, OLD);
            }
        }
        secrets
    }

    /// What takes the place of a secret in a credential's parameter is one too.
    fn add_replacements(&mut self, own: &Resource, other: &Resource, other_side: Sides) {
        for (name, value) in own.parameters.iter().filter(|(name, _)| is_credential_name(name)) {
            if let (Some(ours), Some(theirs)) = (value.as_str(), other.text(name))
                && may_be_secret(theirs.as_bytes())
                && self.known.contains_key(ours.as_bytes())
            {
                self.add(theirs.as_bytes(), other_side);
            }
        }
    }

    fn insert(&mut self, secret: &[u8], Known { sides, is_marked }: Known) {
        match self.known.get_mut(secret) {
            Some(known) => *known = Known { sides: known.sides | sides, is_marked: known.is_marked || is_marked },
            None => drop(self.known.insert(secret.to_vec(), Known { sides, is_marked })),
        }
    }

    fn add(&mut self, secret: &[u8], sides: Sides) {
        self.insert(secret, Known { sides, is_marked: false });
    }

    fn add_withheld(&mut self, text: &[u8], sides: Sides) {
        self.add(text, sides);
        self.add_settings(text, sides);
    }

    fn add_large_input(&mut self, digest: &str, content: &[u8], sides: Sides) {
        self.large_inputs.entry(digest.to_owned()).or_insert_with(|| (content.to_vec(), sides)).1 |= sides;
    }

    fn add_provenance(&mut self, provenance: &Provenance, has_failed: bool, side: Sides) {
        for secret in &provenance.secrets {
            self.insert(secret.as_bytes(), Known { sides: side, is_marked: true });
            self.add_settings(secret.as_bytes(), side);
        }
        for content in &provenance.withheld_files {
            self.add_withheld(content, side);
        }
        for text in withheld_exports(&provenance.storage.exports) {
            self.add_withheld(&text, side);
        }
        for (digest, content) in &provenance.large_inputs {
            self.add_large_input(&digest.to_string(), content, side);
        }
        let quoted = provenance.named_values.iter().filter(|(_, value)| has_failed && may_be_secret(value.as_bytes()));
        for (name, value) in quoted {
            match is_credential_name(name) {
                true => self.add(value.as_bytes(), side),
                false => *self.quoted.entry((name.as_str().to_lowercase(), value.into())).or_default() |= side,
            }
        }
    }

    /// What a secret text sets a credential to is a secret on its own.
    fn add_settings(&mut self, text: &[u8], sides: Sides) {
        lines(text).filter_map(credential_set_by).for_each(|value| self.add(value.as_bytes(), sides));
        if matches!(text.trim_ascii_start(), [b'{' | b'[', ..])
            && let Ok(document) = Data::from_json(text)
        {
            let mut credentials = Vec::new();
            find_credentials("", &document, &mut credentials);
            let credentials = credentials.into_iter().map(str::as_bytes).filter(|value| may_be_secret(value));
            credentials.for_each(|value| self.add(value, sides));
        }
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
            let content = LazyCell::new(|| Carrier::new(&content));
            let around = std::iter::successors(containers[*id], |id| containers[*id]).take(DEEPEST_CONTAINER);
            for (container, counterpart) in around.filter_map(|id| Some((id, counterparts[id]?))) {
                let (ours, theirs) = (&own.resources[container], &other.resources[counterpart]);
                for (name, value) in ours.parameters.iter().filter(|(name, value)| theirs.get(name) != Some(value)) {
                    let (mut texts, mut kept) = (Vec::new(), Vec::new());
                    leaves(value, &mut texts);
                    theirs.get(name).inspect(|value| leaves(value, &mut kept));
                    texts.retain(|text| may_be_secret(text) && !kept.contains(text));
                    texts.iter().filter(|text| content.holds(text)).for_each(|text| self.add(text, side));
                }
            }
        }
    }

    fn add_catalog(
        &mut self,
        catalog: &Catalog,
        provenance: Option<&Provenance>,
        withheld: &[(usize, &str)],
        side: Sides,
    ) {
        let texts = withheld_texts(catalog, withheld);
        if texts.is_empty() {
            return;
        }
        for text in &texts {
            self.add_withheld(text, side);
        }

        // A password that goes into withheld content is as secret in the class parameter that it came from.
        let mut credentials = Vec::new();
        let parameters = catalog.resources.iter().flat_map(|resource| resource.parameters.iter());
        parameters.for_each(|(name, value)| find_credentials(name, value, &mut credentials));
        let looked_up = provenance.into_iter().flat_map(|known| &known.named_values);
        credentials.extend(looked_up.filter(|(key, _)| is_credential_name(key)).map(|(_, value)| value.as_str()));
        let all = texts.join(&0);
        credentials.retain(|text| may_be_secret(text.as_bytes()));
        credentials.sort_unstable();
        credentials.dedup();
        let all = LazyCell::new(|| Carrier::new(&all));
        credentials.iter().filter(|text| all.holds(text.as_bytes())).for_each(|text| self.add(text.as_bytes(), side));

        for (name, value) in ingredients::find(catalog, provenance, &texts) {
            self.feeding.insert(name);
            *self.ingredients.entry(value.to_owned()).or_default() |= side;
        }
    }
}

/// For each new resource, its old namesake, or else the file of its path.
fn counterparts(old: &Catalog, new: &Catalog, namesakes: &[Option<usize>]) -> Vec<Option<usize>> {
    fn path(file: &Resource) -> Option<&str> {
        (file.type_name == "File").then(|| file.text("path").unwrap_or(&file.title))
    }
    let files: FxHashMap<&str, usize> =
        old.resources.iter().enumerate().filter_map(|(id, resource)| Some((path(resource)?, id))).collect();
    let paired = namesakes.iter().zip(&new.resources);
    paired.map(|(namesake, resource)| namesake.or_else(|| files.get(path(resource)?).copied())).collect()
}
