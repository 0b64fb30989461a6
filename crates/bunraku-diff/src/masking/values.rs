//! Masks a value, given what stands in its place on the other side.

use super::secrets::{Secrets, mask, replace};
use bunraku_catalog::{Data, Map};
use ecow::EcoString;

pub(crate) fn is_sensitive(value: &Data) -> bool {
    value.rich_type() == Some("Sensitive")
}

/// The mask that stands for a whole value.
pub(crate) fn whole(value: &Data, other: Option<&Data>) -> Data {
    let same_bytes = |other: &Data| value.unwrapped().as_bytes().is_some_and(|own| Some(own) == other.as_bytes());
    if value.unwrapped().as_str().is_some_and(|text| text == mask(true) || text == mask(false)) {
        return value.clone();
    }
    let masked = mask(other.map(Data::unwrapped).is_some_and(|other| other == value.unwrapped() || same_bytes(other)));
    if is_sensitive(value) { Data::rich("Sensitive", masked.into()) } else { masked.into() }
}

impl Secrets {
    pub(crate) fn mask_value(&self, value: &Data, other: Option<&Data>) -> Data {
        if is_sensitive(value) || other.is_some_and(is_sensitive) {
            return whole(value, other);
        }
        if let Some(bytes) = value.as_bytes() {
            let spans = self.spans(&bytes);
            if self.contains(&bytes) || (!spans.is_empty() && value.as_map().is_some()) {
                return whole(value, other);
            }
            if spans.is_empty() {
                return value.clone();
            }
            let other = other.and_then(Data::as_bytes).unwrap_or_default();
            let others: Vec<&[u8]> = self.spans(&other).into_iter().map(|span| &other[span]).collect();
            return Data::from_bytes(replace(&bytes, &spans, |at, secret| is_kept(at, secret, spans.len(), &others)));
        }
        match value {
            Data::Array(items) => {
                let others = other.and_then(Data::as_array).unwrap_or_default();
                let masked = items.iter().enumerate().map(|(at, item)| self.mask_value(item, others.get(at)));
                Data::Array(masked.collect())
            }
            Data::Map(entries) => Data::Map(self.mask_map(entries, other.and_then(Data::as_map))),
            Data::Int(_) | Data::BigInt(_) | Data::Float(_) => {
                let digits = value.scalar_text().unwrap_or_default();
                let is_secret = self.contains(digits.as_bytes()) || self.occur_in(digits.as_bytes());
                if is_secret { whole(value, other) } else { value.clone() }
            }
            _ => value.clone(),
        }
    }

    fn mask_map(&self, entries: &Map, others: Option<&Map>) -> Map {
        let others = crate::edits::by_key(others);
        let masked = |(key, value): (&EcoString, _)| {
            (self.mask_name(key), self.mask_value(value, others.get(key.as_str()).copied()))
        };
        entries.iter().map(masked).collect()
    }

    pub(crate) fn mask_name(&self, name: &EcoString) -> EcoString {
        match self.mask_bytes(name.as_bytes()) {
            std::borrow::Cow::Borrowed(_) => name.clone(),
            std::borrow::Cow::Owned(masked) => String::from_utf8_lossy(&masked).as_ref().into(),
        }
    }
}

/// Whether the secret at position `at` of `count` is also among the other side's: in the same place, if they pair up.
pub(crate) fn is_kept(at: usize, secret: &[u8], count: usize, others: &[&[u8]]) -> bool {
    if count == others.len() { others[at] == secret } else { others.contains(&secret) }
}
