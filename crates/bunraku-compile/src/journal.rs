//! What a compile notes beside its catalog: messages, secrets, and the inputs behind each class.

use crate::IndexSet;
use crate::resources::ResourceId;
use crate::vm::Vm;
use bunraku_catalog::InputSource;
use bunraku_hiera::Found;
use bunraku_value::{EcoString, Level, Value};
use bunraku_world::Digest;
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{Hash, Hasher};

/// A shorter secret is in too many arguments by chance.
const SHORTEST_HASHED: usize = 4;
/// In bytes.
const LONGEST_LOG: usize = 16 << 20;

#[derive(Default)]
pub struct Journal {
    log: Vec<(Level, String)>,
    log_length: usize,
    logged: FxHashSet<String>,
    secrets: IndexSet<EcoString>,
    pub inputs: IndexSet<(ResourceId, InputSource)>,
}

impl Journal {
    /// Drops what Puppet's default log level hides, and all that follows a log that has grown too long.
    pub fn log(&mut self, level: Level, message: String) {
        if level < Level::Notice || self.log_length > LONGEST_LOG {
            return;
        }
        self.log_length += message.len() + 1;
        self.log.push(match self.log_length > LONGEST_LOG {
            true => (Level::Warning, format!("The log ends here, at its limit of {} MiB", LONGEST_LOG >> 20)),
            false => (level, message),
        });
    }

    pub fn log_once(&mut self, level: Level, key: &str, message: String) {
        if !self.logged.contains(key) {
            self.logged.insert(key.into());
            self.log(level, message);
        }
    }

    pub fn note_secret(&mut self, text: EcoString) {
        self.secrets.insert(text);
    }

    /// Remembers what a `Sensitive` wraps, since code may unwrap it and copy it anywhere.
    pub fn note_if_sensitive(&mut self, value: &Value) {
        if let Value::Sensitive(secret) = value {
            self.note_secrets_in(secret);
        }
    }

    /// No report could recognise a salted hash by its secret.
    pub fn note_if_hash_of_secret(&mut self, arguments: &[Value], result: &Value) {
        let Value::Str(result) = result else { return };
        if self.secrets.is_empty() || !looks_like_hash(result) {
            return;
        }
        let is_hashed = |secret: &EcoString, text: &str| {
            secret.len() >= SHORTEST_HASHED && text.contains(secret.as_str()) && !result.contains(secret.as_str())
        };
        let brings_secret = |argument: &Value| match argument {
            Value::Sensitive(_) => true,
            Value::Str(text) => {
                !text.contains(result.as_str()) && self.secrets.iter().any(|secret| is_hashed(secret, text))
            }
            _ => false,
        };
        if arguments.iter().any(brings_secret) {
            self.note_secret(result.clone());
        }
    }

    fn note_secrets_in(&mut self, value: &Value) {
        match value {
            Value::Str(text) => self.note_secret(text.clone()),
            Value::Int(_) | Value::Float(_) | Value::Binary(_) | Value::Uri(_) => {
                self.note_secret(value.to_string().into());
            }
            Value::Array(items) => items.iter().for_each(|item| self.note_secrets_in(item)),
            Value::Hash(entries) => entries.values().for_each(|item| self.note_secrets_in(item)),
            Value::Sensitive(inner) => self.note_secrets_in(inner),
            _ => {}
        }
    }

    pub fn into_log_and_secrets(self) -> (Vec<(Level, String)>, Vec<EcoString>) {
        (self.log, self.secrets.into_iter().collect())
    }
}

/// One word, in the form of `crypt` or `{SSHA}`, or with a long run of mixed letters and digits.
fn looks_like_hash(text: &str) -> bool {
    let is_scrambled = |run: &[u8]| run.len() >= 12 && run.iter().any(u8::is_ascii_digit);
    (16..=512).contains(&text.len())
        && (text.starts_with(['$', '{'])
            || text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(is_scrambled))
        && !text.trim_end().contains(char::is_whitespace)
}

impl Vm<'_> {
    pub fn note_file(&mut self, path: &str, digest: Digest) {
        let path = self.world.tree().portable(path).into();
        self.journal.inputs.insert((self.scopes[self.scope].resource, InputSource::Template { path, digest }));
    }

    /// For a compile that ends without a catalog to tell which content must not be shown.
    pub fn note_withheld_content(&mut self) {
        let is_off = |flag: Value| matches!(flag.to_string().as_str(), "false" | "no");
        let hidden = self.resources.iter().filter(|(_, resource)| resource.get("show_diff").is_some_and(is_off));
        for content in hidden.filter_map(|(_, resource)| resource.get("content")) {
            self.journal.note_secrets_in(&content);
        }
    }

    /// Takes the value of a lookup, and notes where it came from.
    pub fn accept_found(&mut self, found: Found) -> Value {
        self.journal.note_if_sensitive(&found.value);
        let digest = fingerprint([&found.value]);
        for source in found.sources {
            let file = self.world.tree().portable(&source.file).into();
            let input = InputSource::Hiera { key: source.key, file, digest };
            self.journal.inputs.insert((self.scopes[self.scope].resource, input));
        }
        self.detach(found.value)
    }
}

/// Decides only what a report mentions beside its verdict, so it need not be strong.
pub fn fingerprint<'v>(values: impl IntoIterator<Item = &'v Value>) -> Digest {
    let mut hasher = FxHasher::default();
    values.into_iter().for_each(|value| feed(value, &mut hasher));
    Digest(u128::from(hasher.finish()).to_le_bytes())
}

fn feed(value: &Value, hasher: &mut FxHasher) {
    std::mem::discriminant(value).hash(hasher);
    match value {
        Value::Array(items) => items.iter().for_each(|item| feed(item, hasher)),
        Value::Hash(entries) => {
            entries.iter().flat_map(|(key, item)| [key, item]).for_each(|part| feed(part, hasher));
        }
        Value::Sensitive(inner) => feed(inner, hasher),
        Value::Undef | Value::Bool(_) | Value::Int(_) | Value::Str(_) => value.hash(hasher),
        other => other.to_string().hash(hasher),
    }
    hasher.write_u8(0xff);
}
