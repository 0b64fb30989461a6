//! The forms in which code passes a secret on.

use crate::spelling::SHOWN_DIGITS;
use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sha2::Digest;

const ENCODED_IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.').remove(b'~');
const ENCODED_IN_FORM: &AsciiSet = &ENCODED_IN_URL.remove(b'*').remove(b' ');

/// As JSON, Puppet, Ruby, a shell, a URL, XML and a tag would spell the secret.
pub(super) fn escaped(secret: &[u8]) -> Vec<String> {
    let Ok(text) = std::str::from_utf8(secret) else { return vec![super::lossless(secret)] };
    let is_plain_to_shell = |letter: char| letter.is_ascii_alphanumeric() || "_-.,:+/@".contains(letter);
    let for_shell = |letter: char| (!is_plain_to_shell(letter)).then_some('\\').into_iter().chain([letter]);
    let backslashed = text.replace('\\', r"\\");
    let json = backslashed.replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t");
    vec![
        json.replace('$', r"\$"),
        json.replace("#$", r"\#$").replace("#{", r"\#{").replace("#@", r"\#@"),
        json,
        backslashed.replace('\'', r"\'"),
        text.replace('\'', "''"),
        text.replace('\'', r"'\''"),
        text.chars().flat_map(for_shell).collect(),
        utf8_percent_encode(text, ENCODED_IN_URL).to_string(),
        utf8_percent_encode(text, ENCODED_IN_FORM).to_string().replace(' ', "+"),
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        text.to_lowercase(),
        text.to_uppercase(),
    ]
}

/// What Base64 makes of the secret alone when other text goes before or after it, as in `user:password`.
pub(super) fn embedded_base64(secret: &[u8]) -> impl Iterator<Item = String> {
    (0..3).map(|shift: usize| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..shift], secret].concat());
        encoded[(shift * 8).div_ceil(6)..(shift + secret.len()) * 8 / 6].to_owned()
    })
}

pub(super) fn base64(secret: &[u8]) -> String {
    BASE64_STANDARD_NO_PAD.encode(secret)
}

/// The rarer encodings and digests, which only a password is put through.
pub(super) fn of_password(secret: &[u8]) -> Vec<String> {
    let sha1 = sha1::Sha1::digest(secret);
    let digests: [&[u8]; 4] =
        [&md5::Md5::digest(secret), &sha1, &sha2::Sha256::digest(secret), &sha2::Sha512::digest(secret)];
    // The last is MySQL's.
    let in_hex = digests.into_iter().map(hex).chain([hex(secret), hex(&sha1::Sha1::digest(sha1))]);
    let in_either_case = in_hex.flat_map(|digits| [digits.to_uppercase(), digits]);
    in_either_case.chain(digests.map(base64)).chain([BASE64_URL_SAFE_NO_PAD.encode(secret)]).collect()
}

/// The last is how a report tells binary content.
pub(super) fn checksums(secret: &[u8]) -> [String; 4] {
    let sha256 = hex(&sha2::Sha256::digest(secret));
    let start = sha256[..SHOWN_DIGITS].to_owned();
    [hex(&md5::Md5::digest(secret)), hex(&sha1::Sha1::digest(secret)), sha256, start]
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
