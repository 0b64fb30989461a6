//! Reading parameters, and showing values as Puppet's log does.

use bunraku_catalog::{Catalog, Data, Resource};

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

/// A value in Puppet's language, on one line.
pub(crate) fn literal(value: &Data) -> String {
    match value {
        Data::Null => "undef".into(),
        Data::Str(text) => bunraku_value::puppet_quote(text),
        Data::Bytes(bytes) => literal(&String::from_utf8_lossy(bytes).as_ref().into()),
        Data::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Data::Map(entries) => {
            let entry = |(key, value): (_, &Data)| format!("{} => {}", literal(&Data::Str(key)), literal(value));
            format!(
                "{{ {} }}",
                entries.iter().map(|(key, value)| entry((key.clone(), value))).collect::<Vec<_>>().join(", ")
            )
        }
        scalar => scalar.scalar_text().unwrap_or_default().into(),
    }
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
