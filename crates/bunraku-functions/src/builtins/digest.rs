//! Checksums, in hexadecimal.

use super::Overloads;
use crate::builtin;
use bunraku_value::Value;
use sha2::Digest;

pub const OVERLOADS: Overloads = &[MD5, SHA1, SHA256, DIGEST];

fn checksum<D: Digest>(string: &Value) -> String {
    let bytes = if let Value::Bytes(bytes) = string { bytes } else { string.as_str().unwrap_or_default().as_bytes() };
    D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[builtin(legacy)]
fn md5(#[ty("String")] string: &Value) -> String {
    checksum::<md5::Md5>(string)
}

#[builtin(legacy)]
fn sha1(#[ty("String")] string: &Value) -> String {
    checksum::<sha1::Sha1>(string)
}

#[builtin(legacy)]
fn sha256(#[ty("String")] string: &Value) -> String {
    checksum::<sha2::Sha256>(string)
}

/// By the default of Puppet's `digest_algorithm` setting.
#[builtin(legacy)]
fn digest(#[ty("String")] string: &Value) -> String {
    sha256(string)
}
