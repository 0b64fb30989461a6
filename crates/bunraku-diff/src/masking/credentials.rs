//! Values that are named like a credential.

use bunraku_catalog::Data;

/// The shortest plain value that is taken for a secret because withheld content holds it.
pub(super) const SHORTEST_CREDENTIAL: usize = 6;

/// Whether a plain value is long enough, and no path.
pub(super) fn may_be_secret(text: &[u8]) -> bool {
    text.len() >= SHORTEST_CREDENTIAL && !is_path(text)
}

/// Base64 can start with a slash too, but hardly with a word in lower case after it.
fn is_path(text: &[u8]) -> bool {
    let mut parts = text.splitn(3, |byte| *byte == b'/');
    let is_word = |part: &[u8]| part.iter().all(|byte| byte.is_ascii_lowercase() || b"_-.".contains(byte));
    parts.next() == Some(b"") && parts.next().is_some_and(is_word)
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

/// The value in a line such as `db_password = "value"` or `token: value`.
pub(super) fn credential_set_by(line: &[u8]) -> Option<&str> {
    let is_frame = |letter: char| letter.is_whitespace() || "'\">,;".contains(letter);
    let (name, value) = std::str::from_utf8(line).ok()?.split_once(['=', ':'])?;
    let (name, value) = (name.trim_matches(is_frame).rsplit(' ').next()?, value.trim_matches(is_frame));
    // A `key` is as often a plain word.
    let is_word =
        || name.to_ascii_lowercase().contains("key") && !value.contains(|letter: char| letter.is_ascii_digit());
    let is_credential = may_be_secret(value.as_bytes()) && is_credential_name(name) && !is_word();
    (is_credential && !value.contains(char::is_whitespace)).then_some(value)
}

/// The strings, at any depth, that are named like a credential, and those of a hash such as `passwords`.
pub(super) fn find_credentials<'d>(name: &str, value: &'d Data, into: &mut Vec<&'d str>) {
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
