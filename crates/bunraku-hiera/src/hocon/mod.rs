//! HOCON as Ruby's hocon library reads it.

mod parser;
mod resolver;

use bunraku_value::{EcoString, Value};
use bunraku_yaml::{Error, Position};
use indexmap::IndexMap;

/// Each override nests the field's earlier values one deeper.
const MAX_OVERRIDES: usize = 400;

pub fn parse(bytes: &[u8]) -> Result<Value, Error> {
    let text = std::str::from_utf8(bytes)
        .map_err(|error| Error::invalid("the file is not valid UTF-8", Position::of(bytes, error.valid_up_to())))?;
    resolver::resolve(&parser::parse(text)?, text)
}

/// A value before its substitutions are made.
#[derive(Clone)]
enum Node {
    /// With its spelling, which is what it adds to a concatenation.
    Scalar(Value, EcoString),
    /// Between the parts of a concatenation.
    Blank(EcoString),
    List(Vec<Node>),
    Object(IndexMap<EcoString, Node>),
    Concatenation(Vec<Node>, Offset),
    Substitution {
        path: Vec<EcoString>,
        optional: bool,
        at: Offset,
    },
    /// A field's reference to the value that it replaces.
    Earlier {
        optional: bool,
        at: Offset,
    },
    /// A later and an earlier value of one field, which merge if both turn out to be objects.
    Override(Box<Node>, Box<Node>),
}

type Offset = usize;

impl Node {
    /// The later value's keys come first. `None` where a field is set more often than [`MAX_OVERRIDES`].
    fn over(self, earlier: Node) -> Option<Node> {
        match (self, earlier) {
            (Node::Object(mut fields), Node::Object(earlier)) => {
                for (key, below) in earlier {
                    match fields.get_mut(&key) {
                        Some(above) => *above = std::mem::replace(above, Node::List(Vec::new())).over(below)?,
                        None => drop(fields.insert(key, below)),
                    }
                }
                Some(Node::Object(fields))
            }
            (later @ Node::Scalar(..), _) => Some(later),
            (_, earlier) if earlier.history().nth(MAX_OVERRIDES).is_some() => None,
            (later, earlier) => Some(Node::Override(Box::new(later), Box::new(earlier))),
        }
    }

    /// This value, and each that it replaced.
    fn history(&self) -> impl Iterator<Item = &Node> {
        std::iter::successors(
            Some(self),
            |node| if let Node::Override(_, earlier) = node { Some(earlier) } else { None },
        )
    }
}
