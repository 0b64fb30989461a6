//! `eyaml_lookup_key`: YAML in which `ENC[PKCS7,...]` stands for encrypted text.

use crate::data::{self, Format};
use crate::fetch::Origin;
use crate::search::Search;
use base64::prelude::{BASE64_STANDARD, Engine};
use bunraku_value::{EcoString, Error, Map, Result, Value, bail};
use bunraku_world::Digest;

/// Starts the text that replaces a value we have no key for.
const PLACEHOLDER: &str = "eyaml-placeholder-";

/// What stands for a value without its key. `cipher` is its Base64, without spaces.
pub fn eyaml_placeholder(cipher: &str) -> String {
    format!("{PLACEHOLDER}{}", Digest::of(cipher.as_bytes()))
}

/// The entry being decrypted.
#[derive(Clone, Copy)]
struct Entry<'a> {
    key: &'a str,
    path: &'a str,
    options: &'a Map,
}

impl Search<'_> {
    pub fn eyaml_value(&mut self, origin: Origin<'_>, key: &str) -> Result<Option<Value>> {
        let Some(location) = origin.place.location.as_ref().filter(|location| location.option == "path") else {
            bail!(
                "'eyaml_lookup_key': one of 'path', 'paths' 'glob', 'globs' or 'mapped_paths' must be declared in \
                 hiera.yaml when using this lookup_key function"
            );
        };
        let path = &location.address;
        let table = match origin.place.table.get() {
            Some(table) => table,
            None => {
                let table = self.read_table(path, Format::Yaml, true)?;
                origin.place.table.get_or_init(|| table)
            }
        };
        let Some(entry) = table.get(key) else { return Ok(None) };
        if let Some(error) = &entry.inexact {
            return Err(data::parse_error(path, error));
        }
        self.reveal(&entry.value, Entry { key, path, options: &origin.level.options }).map(Some)
    }

    fn reveal(&mut self, value: &Value, entry: Entry<'_>) -> Result<Value> {
        match value {
            Value::Str(text) => self.reveal_text(text, entry),
            Value::Array(items) => {
                items.iter().map(|item| self.reveal(item, entry)).collect::<Result<Vec<_>>>().map(Value::from)
            }
            Value::Hash(members) => {
                let mut each = |(name, member)| Ok((self.interpolate(name)?, self.reveal(member, entry)?));
                members.iter().map(&mut each).collect::<Result<Map>>().map(Value::from)
            }
            other => Ok(other.clone()),
        }
    }

    fn reveal_text(&mut self, text: &EcoString, entry: Entry<'_>) -> Result<Value> {
        let looks_encrypted = |line: &str| line.split_once("ENC[").is_some_and(|(_, rest)| rest.contains(']'));
        if !text.lines().any(looks_encrypted) {
            return self.interpolate(&text.clone().into());
        }
        let mut pieces = text.split("ENC[");
        let mut plain = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            match split_token(piece) {
                Some((scheme, cipher, rest)) => plain.extend([&self.decrypt(scheme, cipher, entry)?, rest]),
                None => plain.extend(["ENC[", piece]),
            }
        }
        let chomped = plain.strip_suffix("\r\n").or(plain.strip_suffix(['\n', '\r'])).unwrap_or(&plain);
        let value = self.interpolate(&chomped.into())?;
        // Interpolation may have rewritten the secret, so that what was reported no longer matches.
        if let Some(rewritten) = value.as_str().filter(|rewritten| *rewritten != chomped) {
            self.host.secret(rewritten);
        }
        Ok(value)
    }

    fn decrypt(&mut self, scheme: &str, cipher: &str, Entry { key, path, options }: Entry<'_>) -> Result<String> {
        let cipher: String = cipher.split_ascii_whitespace().collect();
        let private_key = match scheme.eq_ignore_ascii_case("PKCS7") {
            true => self.private_key(options),
            false => Err(format!("{scheme} is not supported")),
        };
        let private_key = match private_key {
            Ok(private_key) => private_key,
            Err(cause) => {
                self.warn_once(format!("{path}: encrypted values are replaced by {PLACEHOLDER}..., because {cause}"));
                return Ok(eyaml_placeholder(&cipher));
            }
        };
        let envelope = BASE64_STANDARD.decode(cipher).map_err(|_| Error::failed("the value is not valid Base64"));
        let bytes = envelope.and_then(|envelope| self.session.shared.decrypt(&private_key, &envelope));
        let text =
            bytes.and_then(|bytes| String::from_utf8(bytes).map_err(|_| Error::unsupported("it is not UTF-8 text")));
        let text = text.map_err(|mut error| {
            error.message = format!("hiera-eyaml backend error decrypting {key} in {path}: {}", error.message);
            error
        })?;
        self.host.secret(text.trim_end_matches(['\n', '\r']));
        Ok(text)
    }

    /// The key's PEM, or why there is none.
    fn private_key(&mut self, options: &Map) -> Result<Vec<u8>, String> {
        let option = |name: &str| options.get(name).and_then(Value::as_str);
        let variable = option("pkcs7_private_key_env_var");
        if let Some(name) = variable {
            self.host.world().volatile("an eyaml key in an environment variable");
            if let Some(pem) = std::env::var_os(name) {
                return Ok(pem.into_encoded_bytes());
            }
        }
        match (option("pkcs7_private_key"), variable) {
            (Some(path), _) => match self.host.world().file(path) {
                Ok(Some(file)) => Ok(file.bytes.clone()),
                Ok(None) => Err(format!("the private key {path} does not exist")),
                Err(error) => Err(format!("the private key {path} cannot be read: {error}")),
            },
            (None, Some(name)) => Err(format!("the environment variable {name} is not set")),
            (None, None) => Err("pkcs7_private_key is not defined".into()),
        }
    }
}

/// Splits what follows `ENC[` into the scheme, the ciphertext and the text after the token.
fn split_token(text: &str) -> Option<(&str, &str, &str)> {
    let (inside, rest) = text.split_once(']')?;
    let (scheme, cipher) = inside.split_once(',').unwrap_or(("PKCS7", inside));
    let consists_of = |text: &str, others: &str| {
        !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
    };
    (consists_of(scheme, "_") && consists_of(cipher, "+/= \n")).then_some((scheme, cipher, rest))
}
