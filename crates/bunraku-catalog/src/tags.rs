//! A resource's tags.

use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

const END: char = '\0';
/// Copying this many bytes, and dropping the surplus, takes less time than copying a name's own length.
const BLOCK: usize = 32;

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
    /// Each name as an item of a JSON array, `"name",`, and then a block of spaces.
    text: String,
    bounds: Vec<usize>,
    needs_escaping: bool,
}

impl TagTable {
    pub fn new<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Arc<Self> {
        let (mut text, mut bounds) = (String::with_capacity(names.len() * 32), Vec::with_capacity(names.len() + 1));
        let mut needs_escaping = false;
        bounds.push(0);
        for name in names {
            needs_escaping |= crate::json::plain_length(name.as_bytes()) < name.len();
            text.extend(["\"", name, "\","]);
            bounds.push(text.len());
        }
        text.extend([' '; BLOCK]);
        Arc::new(TagTable { text, bounds, needs_escaping })
    }

    fn item(&self, number: u32) -> Option<Range<usize>> {
        self.bounds.get(number as usize..)?.first_chunk().map(|&[start, end]| start..end)
    }

    fn name(&self, number: u32) -> Option<&str> {
        self.item(number).and_then(|item| self.text.get(item.start + 1..item.end.checked_sub(2)?))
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

    /// Writes a compact JSON array, if it is known without a look at the names that JSON takes them as they are.
    pub(crate) fn write_if_plain(&self, out: &mut Vec<u8>) -> bool {
        let Form::Numbered(table, numbers) = &self.0 else { return false };
        if table.needs_escaping {
            return false;
        }
        out.push(b'[');
        for item in numbers.iter().filter_map(|number| table.item(*number)) {
            let (rest, end) = (&table.text.as_bytes()[item.start..], out.len() + item.len());
            match rest.first_chunk::<BLOCK>() {
                Some(block) if item.len() <= BLOCK => out.extend_from_slice(block),
                _ => out.extend_from_slice(&rest[..item.len()]),
            }
            out.truncate(end);
        }
        out.pop_if(|last| *last == b',');
        out.push(b']');
        true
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
