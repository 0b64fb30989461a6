//! Opens the PKCS7 envelopes that hiera-eyaml makes: AES in CBC mode, under a key that RSA protects.

use bunraku_value::{Error, Result};
use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockModeDecrypt, KeyIvInit};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::pkcs8::der::{AnyRef, Decode, Reader, SliceReader};
use rsa::pkcs8::{DecodePrivateKey, ObjectIdentifier};
use rsa::{Pkcs1v15Encrypt, PrivateKey};

const AES_256_CBC: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.1.42");

/// `private_key` is PEM, and `envelope` DER.
pub fn decrypt(private_key: &[u8], envelope: &[u8]) -> Result<Vec<u8>> {
    let pem = String::from_utf8_lossy(private_key);
    let pem = pem.trim_start_matches('\u{FEFF}').trim();
    let private_key = PrivateKey::from_pkcs1_pem(pem).ok().or_else(|| PrivateKey::from_pkcs8_pem(pem).ok());
    let private_key = private_key.ok_or_else(|| Error::failed("the private key is not an RSA key in PEM form"))?;
    let envelope = Envelope::parse(envelope).ok_or_else(|| Error::failed("the value is not a PKCS7 envelope"))?;
    if envelope.algorithm != AES_256_CBC.as_bytes() {
        return Err(Error::unsupported("its cipher is not AES-256-CBC"));
    }
    let open = |sealed_key: &&[u8]| {
        let key = private_key.decrypt(Pkcs1v15Encrypt, sealed_key).ok()?;
        let cipher = cbc::Decryptor::<aes::Aes256>::new_from_slices(&key, envelope.iv).ok()?;
        cipher.decrypt_padded_vec::<Pkcs7>(envelope.content).ok()
    };
    envelope.sealed_keys.iter().find_map(open).ok_or_else(|| Error::failed("the value was not encrypted for this key"))
}

/// The parts of RFC 2315's `EnvelopedData` that decryption needs.
struct Envelope<'a> {
    /// One for each recipient.
    sealed_keys: Vec<&'a [u8]>,
    algorithm: &'a [u8],
    iv: &'a [u8],
    content: &'a [u8],
}

impl<'a> Envelope<'a> {
    fn parse(der: &'a [u8]) -> Option<Self> {
        let [content_info] = fields(der)?;
        let [_type, tagged] = fields(content_info)?;
        let [enveloped] = fields(tagged)?;
        let [_version, recipients, encrypted] = fields(enveloped)?;
        let [_type, cipher, content] = fields(encrypted)?;
        let [algorithm, iv] = fields(cipher)?;
        let sealed_key = |recipient| fields(recipient).map(|[_version, _issuer, _algorithm, key]| key);
        let sealed_keys = members(recipients)?.into_iter().map(sealed_key).collect::<Option<_>>()?;
        Some(Envelope { sealed_keys, algorithm, iv, content })
    }
}

/// The contents of each of a run of DER values.
fn members(der: &[u8]) -> Option<Vec<&[u8]>> {
    let mut reader = SliceReader::new(der).ok()?;
    std::iter::from_fn(|| (!reader.is_finished()).then(|| AnyRef::decode(&mut reader).ok().map(AnyRef::value)))
        .collect()
}

fn fields<const N: usize>(der: &[u8]) -> Option<[&[u8]; N]> {
    members(der)?.try_into().ok()
}
