//! A resource's tags.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Names in order. They are half of a catalog's size, so a list is one text, in which a NUL follows each name.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tags(String);

impl Tags {
    pub(crate) const END: char = '\0';

    /// For names that hold no NUL, as no valid tag does.
    pub fn from_valid<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut text = String::with_capacity(names.clone().map(|name| name.len() + 1).sum());
        for name in names {
            text.push_str(name);
            text.push(Tags::END);
        }
        Tags(text)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.split_terminator(Tags::END)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// A NUL within a name becomes U+FFFD.
impl<T: AsRef<str>> FromIterator<T> for Tags {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut text = String::new();
        for name in names {
            match name.as_ref() {
                odd if odd.contains(Tags::END) => text.push_str(&odd.replace(Tags::END, "\u{fffd}")),
                name => text.push_str(name),
            }
            text.push(Tags::END);
        }
        Tags(text)
    }
}

impl fmt::Debug for Tags {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
