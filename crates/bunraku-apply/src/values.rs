//! Reading parameters, and showing values as Puppet's log does.

use bunraku_catalog::{Data, Resource};
use bunraku_value::puppet_quote;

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
