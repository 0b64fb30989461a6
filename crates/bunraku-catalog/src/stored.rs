//! How serde keeps a catalog's resources: with the table of their tags once, and not each tag spelt out.

use crate::tags::Form;
use crate::{Resource, TagTable, Tags};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
enum StoredTags<'a> {
    Spelt(Cow<'a, Tags>),
    /// Its first tags, and how many follow that the last numbered resource ended in too: those of their containers.
    Numbered(Cow<'a, [u32]>, usize),
}

struct Rows<'a>(&'a [Resource], Option<&'a Arc<TagTable>>);

impl Serialize for Rows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut previous: &[u32] = &[];
        serializer.collect_seq(self.0.iter().map(|resource| {
            let Resource { type_name, title, tags, file, line, exported, kind, parameters, sensitive_parameters } =
                resource;
            let tags = match (&tags.0, self.1) {
                (Form::Numbered(own, numbers), Some(table)) if Arc::ptr_eq(own, table) => {
                    let earlier = std::mem::replace(&mut previous, numbers).iter().rev();
                    let shared = earlier.zip(numbers.iter().rev()).take_while(|(earlier, own)| earlier == own).count();
                    StoredTags::Numbered(numbers[..numbers.len() - shared].into(), shared)
                }
                _ => StoredTags::Spelt(Cow::Borrowed(tags)),
            };
            (type_name, title, tags, file, line, exported, kind, parameters, sensitive_parameters)
        }))
    }
}

pub fn serialize<S: Serializer>(resources: &[Resource], serializer: S) -> Result<S::Ok, S::Error> {
    let table = resources.iter().find_map(|resource| match &resource.tags.0 {
        Form::Numbered(table, _) => Some(table),
        Form::Spelt(_) => None,
    });
    (table, Rows(resources, table)).serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Resource>, D::Error> {
    let (table, rows): (Option<Arc<TagTable>>, Vec<_>) = Deserialize::deserialize(deserializer)?;
    let mut previous = Vec::new();
    let resource = |(type_name, title, tags, file, line, exported, kind, parameters, sensitive_parameters)| {
        let tags = match (tags, &table) {
            (StoredTags::Spelt(tags), _) => tags.into_owned(),
            (StoredTags::Numbered(first, shared), Some(table)) if shared <= previous.len() => {
                previous.splice(..previous.len() - shared, first.iter().copied());
                Tags::numbered(table, previous.clone())
            }
            (StoredTags::Numbered(..), _) => return Err(D::Error::custom("numbered tags refer to nothing")),
        };
        Ok(Resource { type_name, title, tags, file, line, exported, kind, parameters, sensitive_parameters })
    };
    rows.into_iter().map(resource).collect()
}
