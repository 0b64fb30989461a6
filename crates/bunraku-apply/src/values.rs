//! Reading parameters, and showing values as Puppet's log does.

use crate::log::REDACTED;
use bunraku_catalog::{Catalog, Data, Resource};
use bunraku_value::puppet_quote;
use std::cmp::Reverse;

pub(crate) trait Parameters {
    /// A string, number or boolean as text; of an array, its first.
    fn word(&self, name: &str) -> Option<String>;
    /// A list, of which a single value is the shortest.
    fn words(&self, name: &str) -> Vec<String>;
    fn switch(&self, name: &str, default: bool) -> bool;
    fn is(&self, name: &str, word: &str) -> bool;
}

impl Parameters for Resource {
    fn word(&self, name: &str) -> Option<String> {
        self.get(name)?.flattened().next()?.scalar_text().map(Into::into)
    }

    fn words(&self, name: &str) -> Vec<String> {
        self.get(name).map(words).unwrap_or_default()
    }

    fn switch(&self, name: &str, default: bool) -> bool {
        self.word(name).map_or(default, |word| matches!(word.to_ascii_lowercase().as_str(), "true" | "yes"))
    }

    fn is(&self, name: &str, word: &str) -> bool {
        self.word(name).is_some_and(|own| own == word)
    }
}

pub(crate) fn words(value: &Data) -> Vec<String> {
    value.flattened().filter_map(Data::scalar_text).map(Into::into).collect()
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Into<Data>>) -> Data {
    Data::Array(items.into_iter().map(Into::into).collect())
}

/// A value as Puppet's log shows it, on one line.
pub(crate) fn literal(value: &Data) -> String {
    spelled(value, puppet_quote)
}

/// Code that evaluates to the value. The log's form does not, as it leaves backslashes single.
pub(crate) fn code(value: &Data) -> String {
    spelled(value, |text| match text.contains(|letter| letter < ' ') {
        true => puppet_quote(text),
        false => format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'")),
    })
}

fn spelled(value: &Data, quote: fn(&str) -> String) -> String {
    match value {
        Data::Null => "undef".into(),
        Data::Str(text) => quote(text),
        Data::Bytes(bytes) => quote(&String::from_utf8_lossy(bytes)),
        Data::Array(items) => {
            format!("[{}]", items.iter().map(|item| spelled(item, quote)).collect::<Vec<_>>().join(", "))
        }
        Data::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{} => {}", quote(key), spelled(value, quote)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.scalar_text().unwrap_or_default().into(),
    }
}

/// A message about a resource, without the values of its sensitive attributes. The log's own filter passes over
/// short secrets; here they are sought too, as whole words.
pub(crate) fn without_secrets(resource: &Resource, message: &str) -> String {
    let values = resource.sensitive_parameters.iter().filter_map(|name| resource.get(name));
    let texts: Vec<_> = values.flat_map(texts_in).collect();
    let mut secrets: Vec<_> = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty()).collect();
    secrets.sort_by_key(|secret| Reverse(secret.len()));
    secrets.into_iter().fold(message.into(), |message, secret| without_word(&message, secret))
}

fn texts_in(value: &Data) -> Vec<String> {
    match value {
        Data::Array(items) => items.iter().flat_map(texts_in).collect(),
        Data::Map(entries) => entries.iter().flat_map(|(_, item)| texts_in(item)).collect(),
        scalar => words(scalar),
    }
}

fn without_word(text: &str, word: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric) {
            masked.extend([&text[done..start], REDACTED]);
            done = end;
        }
    }
    masked + &text[done..]
}

/// Removes the `Sensitive` wrappers inside values, and marks the parameters that had any.
pub(crate) fn unwrap_secrets(catalog: &mut Catalog) {
    for resource in &mut catalog.resources {
        for (name, value) in &mut resource.parameters.0 {
            if unwrap(value) {
                resource.sensitive_parameters.push(name.clone());
            }
        }
    }
}

fn unwrap(value: &mut Data) -> bool {
    let is_wrapped = value.rich_type() == Some("Sensitive");
    if is_wrapped {
        *value = value.unwrapped().clone();
    }
    let wrapped_inside = match value {
        Data::Array(items) => items.iter_mut().map(|item| usize::from(unwrap(item))).sum(),
        Data::Map(entries) => entries.0.iter_mut().map(|(_, item)| usize::from(unwrap(item))).sum(),
        _ => 0,
    };
    is_wrapped || wrapped_inside > 0
}

pub(crate) fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest))) {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend(format!("%{piece}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
