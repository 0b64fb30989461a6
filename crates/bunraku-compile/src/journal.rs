//! What a compile notes beside its catalog: messages, secrets, and the inputs behind each class.

use crate::IndexSet;
use crate::loader::ResourceType;
use crate::resources::ResourceId;
use crate::source::Position;
use crate::vm::Vm;
use bunraku_catalog::InputSource;
use bunraku_hiera::Found;
use bunraku_value::{EcoString, Error, Level, Value, eco_format};
use bunraku_world::Digest;
use memchr::memmem::Finder;
use rustc_hash::{FxHashSet, FxHasher};
use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

/// A shorter secret is in too many arguments by chance.
const SHORTEST_HASHED: usize = 4;

/// Of a secret that a function takes apart. A longer secret is a whole file, with many harmless parts.
const SHORTEST_PART: usize = 6;
const LONGEST_DIVIDED: usize = 1024;
/// In bytes.
const LONGEST_LOG: usize = 16 << 20;

const SHORTEST_HASH: usize = 16;
/// A function's longer result is a document, and no hash with a name or a salt beside it.
const LONGEST_HASHED_LINE: usize = 512;

/// How Ruby code makes a digest.
static HASHING_CODE: LazyLock<[Finder; 4]> =
    LazyLock::new(|| ["Digest", "hexdigest", "HMAC.", "KDF."].map(Finder::new));

#[derive(Default)]
pub struct Journal {
    log: Vec<(Level, String)>,
    log_length: usize,
    logged: FxHashSet<String>,
    /// Before their places are put into words, which a defined type's warning would pay for at each instance.
    warned: FxHashSet<(Option<Position>, String)>,
    secrets: IndexSet<EcoString>,
    /// By their keys.
    looked_up: Vec<(EcoString, Value)>,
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

    /// Follows secrets through a function, into results in which no report could recognise them.
    pub fn note_derived(&mut self, arguments: &[Value], result: &Value) {
        if self.secrets.is_empty() {
            return;
        }
        self.note_if_hash_of_secret(arguments, result);
        for text in arguments.iter().filter_map(Value::as_str).filter(|text| text.len() > SHORTEST_PART) {
            if text.len() <= LONGEST_DIVIDED && self.secrets.contains(text) {
                self.note_parts(text, result);
            }
        }
    }

    fn note_parts(&mut self, secret: &str, value: &Value) {
        match value {
            Value::Str(part) if part.len() >= SHORTEST_PART => {
                self.secrets.extend(secret.contains(part.as_str()).then(|| part.clone()));
            }
            other => other.children().for_each(|child| self.note_parts(secret, child)),
        }
    }

    fn note_if_hash_of_secret(&mut self, arguments: &[Value], result: &Value) {
        let Value::Str(result) = result else { return };
        if !(SHORTEST_HASH..=LONGEST_HASHED_LINE).contains(&result.len()) {
            return;
        }
        for word in result.split_whitespace().filter(|word| looks_like_hash(word)) {
            let is_hashed = |secret: &EcoString, text: &str| {
                secret.len() >= SHORTEST_HASHED && text.contains(secret.as_str()) && !word.contains(secret.as_str())
            };
            let brings_secret = |argument: &Value| match argument {
                Value::Sensitive(_) => true,
                Value::Str(text) => !text.contains(word) && self.secrets.iter().any(|secret| is_hashed(secret, text)),
                _ => false,
            };
            if arguments.iter().any(brings_secret) {
                self.note_secret(word.into());
            }
        }
    }

    /// Ruby code does not say what it digests, so each digest that such a template adds to its text may be a secret's.
    pub fn note_digests_of_template(&mut self, source: &[u8], output: &Value) {
        let Value::Str(output) = output else { return };
        if self.secrets.is_empty() || HASHING_CODE.iter().all(|word| word.find(source).is_none()) {
            return;
        }
        let mentions = |word: &str| Finder::new(word).find(source).is_some();
        let words = output.split(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '+' | '/'));
        words.filter(|word| is_digest(word) && !mentions(word)).for_each(|word| self.note_secret(word.into()));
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

/// In the form of `crypt` or `{SSHA}`, or with a long run of mixed letters and digits.
fn looks_like_hash(word: &str) -> bool {
    let is_scrambled = |run: &[u8]| run.len() >= 12 && run.iter().any(u8::is_ascii_digit);
    word.len() >= SHORTEST_HASH
        && (word.starts_with(['$', '{'])
            || word.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(is_scrambled))
}

/// Hexadecimal or Base64. Unlike a path, the latter has many capitals.
fn is_digest(word: &str) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    word.as_bytes().split(|byte| !byte.is_ascii_hexdigit()).any(|run| run.len() >= 16)
        || word.len() >= 22 && capitals * 8 >= word.len()
}

fn name_strings(name: &EcoString, value: &Value, named: &mut BTreeSet<(EcoString, EcoString)>) {
    match value {
        Value::Str(text) => drop(named.insert((name.clone(), text.clone()))),
        Value::Array(items) => items.iter().for_each(|item| name_strings(name, item, named)),
        Value::Hash(entries) => {
            entries.iter().for_each(|(key, item)| name_strings(&eco_format!("{name}.{key}"), item, named));
        }
        _ => {}
    }
}

impl Vm<'_> {
    pub fn warn(&mut self, position: Option<Position>, message: String) {
        let warning = (position, message);
        if !self.journal.warned.contains(&warning) {
            let text = self.at_position(Error::failed(&warning.1), position).to_string();
            self.journal.log_once(Level::Warning, &text.clone(), text);
            self.journal.warned.insert(warning);
        }
    }

    pub fn note_file(&mut self, path: &str, digest: Digest) {
        let path = self.world.tree().portable(path).into();
        self.journal.inputs.insert((self.scopes[self.scope].resource, InputSource::Template { path, digest }));
    }

    /// For a compile that ends without a catalog to tell which content must not be shown.
    pub fn note_withheld_content(&mut self) {
        let is_off = |flag: Value| matches!(flag.to_string().to_lowercase().as_str(), "false" | "no");
        let hidden = self.resources.iter().filter(|(_, resource)| resource.get("show_diff").is_some_and(is_off));
        let users = self.resources.of_type("User").iter().filter_map(|id| self.resources[*id].get("password"));
        for content in hidden.filter_map(|(_, resource)| resource.get("content")).chain(users) {
            self.journal.note_secrets_in(&content);
        }
    }

    /// See `Provenance::named_values`.
    pub fn named_values(&self, has_failed: bool) -> BTreeSet<(EcoString, EcoString)> {
        let mut named = BTreeSet::new();
        for (key, value) in self.journal.looked_up.iter().filter(|(_, value)| has_failed || value.as_str().is_some()) {
            name_strings(key, value, &mut named);
        }
        let resources = self.resources.iter().take_while(|_| has_failed).map(|(_, resource)| resource);
        for resource in resources.filter(|resource| matches!(resource.of, ResourceType::Defined(_))) {
            let owner = if resource.is_class() { &resource.title } else { &resource.type_name }.to_lowercase();
            for parameter in resource.parameters.iter() {
                name_strings(&eco_format!("{owner}::{}", parameter.name), &parameter.value.borrow(), &mut named);
            }
        }
        named
    }

    /// Takes the value of a lookup, and notes where it came from.
    pub fn accept_found(&mut self, found: Found) -> Value {
        self.journal.note_if_sensitive(&found.value);
        if found.sources.is_empty() {
            // The caller's own default, which Puppet does not copy.
            return found.value;
        }
        let digest = fingerprint([&found.value]);
        self.journal.looked_up.extend(found.sources.first().map(|source| (source.key.clone(), found.value.clone())));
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
