//! Salted hashes of passwords, which say what they are. None can be recognised by its secret.

use std::ops::Range;

/// The schemes that stand between dollar signs, as in `$6$salt$hash`.
const CRYPT: [&str; 26] = [
    "1",
    "2",
    "2a",
    "2b",
    "2x",
    "2y",
    "5",
    "6",
    "7",
    "8",
    "9",
    "A",
    "H",
    "P",
    "S",
    "y",
    "gy",
    "apr1",
    "sha1",
    "scrypt",
    "argon2d",
    "argon2i",
    "argon2id",
    "pbkdf2",
    "pbkdf2-sha256",
    "pbkdf2-sha512",
];

/// What other hashes start with: LDAP's, PostgreSQL's and Django's.
const LABELS: [&str; 12] = [
    "{SSHA}",
    "{SSHA256}",
    "{SSHA384}",
    "{SSHA512}",
    "{SMD5}",
    "{CRYPT}",
    "{PBKDF2}",
    "{PBKDF2-SHA256}",
    "{PBKDF2-SHA512}",
    "SCRAM-SHA-256$",
    "pbkdf2_sha256$",
    "pbkdf2_sha1$",
];

/// Fewer letters in a row are a shell's or a regular expression's `$1$2`.
const SHORTEST_DIGEST: usize = 13;

const LONGEST_HASH: usize = 512;

/// In order, and without overlaps.
pub(super) fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for sign in memchr::memchr2_iter(b'$', b'}', text) {
        if found.last().is_none_or(|last| last.end <= sign) {
            found.extend(scheme_around(text, sign).and_then(|scheme| hash_after(text, scheme)));
        }
    }
    found
}

/// `sign` is where a scheme of `crypt` would start, or a label end.
fn scheme_around(text: &[u8], sign: usize) -> Option<Range<usize>> {
    let (before, after) = text.split_at(sign + 1);
    let is_next = |name: &&&str| after.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(b"$"));
    let crypt = before.ends_with(b"$").then(|| CRYPT.iter().find(is_next)).flatten();
    let label = LABELS.iter().find(|label| before.ends_with(label.as_bytes()));
    label.map(|label| before.len() - label.len()..before.len()).or(crypt.map(|name| sign..sign + name.len() + 2))
}

fn hash_after(text: &[u8], scheme: Range<usize>) -> Option<Range<usize>> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"./+".contains(byte);
    let is_scram = text[scheme.clone()].starts_with(b"SCRAM");
    let rest = &text[scheme.end..];
    let is_part = |byte: &&u8| is_digit(byte) || b"$=,-_".contains(byte) || is_scram && **byte == b':';
    let hash = &rest[..rest.iter().take(LONGEST_HASH).take_while(is_part).count()];
    let is_scrambled = |run: &[u8]| run.len() >= SHORTEST_DIGEST && run.iter().any(u8::is_ascii_uppercase);
    hash.split(|byte| !is_digit(byte)).any(is_scrambled).then_some(scheme.start..scheme.end + hash.len())
}
