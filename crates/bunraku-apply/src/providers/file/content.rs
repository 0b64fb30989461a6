//! What a file should hold. A source is streamed, so its size does not matter.

use crate::system::place::Place;
use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

pub(crate) enum Content<'a> {
    Bytes(Cow<'a, [u8]>),
    Copy(PathBuf),
    /// As `resource` prints it: enough to compare, but not to write.
    Checksum(String),
}

pub(super) fn checksum(source: &mut dyn Read) -> Result<String> {
    let mut hasher = Sha256::new();
    std::io::copy(source, &mut hasher)?;
    Ok(format!("{{sha256}}{:x}", hasher.finalize()))
}

impl<'a> Content<'a> {
    pub(super) fn declared(bytes: Cow<'a, [u8]>) -> Self {
        match bytes.strip_prefix(b"{sha256}") {
            Some(digits) if digits.len() == 64 && digits.iter().all(u8::is_ascii_hexdigit) => {
                Content::Checksum(String::from_utf8_lossy(&bytes).into())
            }
            _ => Content::Bytes(bytes),
        }
    }

    pub(super) fn reader(&self) -> Result<Box<dyn Read + '_>> {
        Ok(match self {
            Content::Bytes(bytes) => Box::new(&**bytes),
            Content::Copy(path) => {
                Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
            }
            Content::Checksum(_) => bail!("its `content` is only a checksum, from which the file cannot be written"),
        })
    }

    pub(super) fn checksum(&self) -> Result<String> {
        match self {
            Content::Checksum(checksum) => Ok(checksum.clone()),
            _ => checksum(&mut self.reader()?),
        }
    }

    pub(super) fn is_at(&self, place: &Place) -> Result<bool> {
        if let Content::Checksum(wanted) = self {
            return Ok(*wanted == checksum(&mut place.open()?)?);
        }
        let (mut wanted, mut found) = (BufReader::new(self.reader()?), BufReader::new(place.open()?));
        loop {
            let (one, other) = (wanted.fill_buf()?, found.fill_buf()?);
            let length = one.len().min(other.len());
            if length == 0 || one[..length] != other[..length] {
                return Ok(one.is_empty() && other.is_empty());
            }
            wanted.consume(length);
            found.consume(length);
        }
    }
}
