//! A resource's tags.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::sync::Arc;

const END: char = '\0';

/// Names in order. Spelt out they are a third of a catalog, so a compile's resources share one table of them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Tags(pub(crate) Form);

#[derive(Clone)]
pub(crate) enum Form {
    /// A NUL follows each name.
    Spelt(String),
    Numbered(Arc<TagTable>, Vec<u32>),
}

/// Names by their numbers, which count from zero.
#[derive(Serialize, Deserialize)]
pub struct TagTable {
    text: String,
    bounds: Vec<usize>,
    needs_escaping: bool,
}

impl TagTable {
    pub fn new<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Arc<Self> {
        let (mut text, mut bounds) = (String::with_capacity(names.len() * 32), Vec::with_capacity(names.len() + 1));
        bounds.push(0);
        for name in names {
            text.push_str(name);
            bounds.push(text.len());
        }
        let needs_escaping = crate::json::plain_length(text.as_bytes()) < text.len();
        Arc::new(TagTable { text, bounds, needs_escaping })
    }

    fn name(&self, number: u32) -> Option<&str> {
        let [start, end] = *self.bounds.get(number as usize..)?.first_chunk()?;
        self.text.get(start..end)
    }
}

impl Tags {
    pub fn numbered(table: &Arc<TagTable>, numbers: Vec<u32>) -> Self {
        Tags(Form::Numbered(table.clone(), numbers))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        let (text, table, numbers) = match &self.0 {
            Form::Spelt(text) => (text.as_str(), None, &[][..]),
            Form::Numbered(table, numbers) => ("", Some(&**table), &numbers[..]),
        };
        text.split_terminator(END).chain(numbers.iter().filter_map(move |number| table?.name(*number)))
    }

    /// The names, if it is known without a look at them that JSON takes them as they are.
    pub(crate) fn plain_names(&self) -> Option<impl Iterator<Item = &str>> {
        let Form::Numbered(table, numbers) = &self.0 else { return None };
        (!table.needs_escaping).then(|| numbers.iter().filter_map(|number| table.name(*number)))
    }
}

/// A NUL within a name becomes U+FFFD.
impl<T: AsRef<str>> FromIterator<T> for Tags {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut text = String::new();
        for name in names {
            match name.as_ref() {
                odd if odd.contains(END) => text.push_str(&odd.replace(END, "\u{fffd}")),
                name => text.push_str(name),
            }
            text.push(END);
        }
        Tags(Form::Spelt(text))
    }
}

/// From names that each end in a NUL.
impl From<String> for Tags {
    fn from(text: String) -> Self {
        Tags(Form::Spelt(text))
    }
}

impl From<Tags> for String {
    fn from(tags: Tags) -> Self {
        match tags.0 {
            Form::Spelt(text) => text,
            Form::Numbered(..) => tags.iter().collect::<Tags>().into(),
        }
    }
}

impl Default for Tags {
    fn default() -> Self {
        String::new().into()
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Tags) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Eq for Tags {}

impl fmt::Debug for Tags {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}
