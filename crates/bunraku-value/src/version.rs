//! Which Puppet we behave as.

use crate::{Error, Result};
use ecow::EcoString;
use std::fmt;
use std::str::FromStr;

/// A release of Puppet 7 or 8. The major version picks the defaults; the text is `$serverversion`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PuppetVersion {
    major: u8,
    text: EcoString,
}

impl PuppetVersion {
    pub const V7: PuppetVersion = PuppetVersion { major: 7, text: EcoString::inline("7.23.0") };
    pub const V8: PuppetVersion = PuppetVersion { major: 8, text: EcoString::inline("8.10.0") };

    pub fn major(&self) -> u8 {
        self.major
    }

    /// The full version, such as `7.23.0`.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Default for PuppetVersion {
    fn default() -> Self {
        PuppetVersion::V8
    }
}

impl FromStr for PuppetVersion {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let full = |major| Ok(PuppetVersion { major, text: text.into() });
        match text.split('.').collect::<Vec<_>>()[..] {
            ["7"] => Ok(PuppetVersion::V7),
            ["8"] => Ok(PuppetVersion::V8),
            ["7", minor, patch] if is_number(minor) && is_number(patch) => full(7),
            ["8", minor, patch] if is_number(minor) && is_number(patch) => full(8),
            _ => Err(Error::failed(format!(
                "'{text}' is not a supported Puppet version: expected 7, 8, or a full version of either, such as 7.23.0"
            ))),
        }
    }
}

impl fmt::Display for PuppetVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
