//! HOCON's substitutions, concatenations and merges.

use super::{Node, Offset};
use bunraku_value::{EcoString, Map, Value};
use bunraku_yaml::{Error, Position};
use std::sync::Arc;

const MAX_DEPTH: usize = 400;
/// How much work substitutions may cause, in values; 64 bytes of text count as one.
const MAX_STEPS: usize = 2_000_000;

pub fn resolve(root: &Node, text: &str) -> Result<Value, Error> {
    let mut resolver = Resolver { root, text, following: Vec::new(), depth: 0, steps: 0 };
    Ok(resolver.value(root, None)?.unwrap_or_default())
}

struct Resolver<'a> {
    root: &'a Node,
    text: &'a str,
    /// The substitutions being followed.
    following: Vec<Offset>,
    depth: usize,
    steps: usize,
}

/// `None` is an optional substitution that found nothing.
type Resolved = Result<Option<Value>, Error>;

impl<'a> Resolver<'a> {
    fn position(&self, at: Offset) -> Position {
        Position::of(self.text.as_bytes(), at)
    }

    /// `earlier` is what the enclosing field held before.
    fn value(&mut self, node: &'a Node, earlier: Option<&'a Node>) -> Resolved {
        self.steps += if let Node::Scalar(_, text) = node { 1 + text.len() / 64 } else { 1 };
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            let at = self.position(self.following.first().copied().unwrap_or(0));
            return Err(Error::unsupported("substitutions expand too far", at));
        }
        self.depth += 1;
        let value = match node {
            Node::Scalar(value, _) => Some(value.clone()),
            Node::Blank(text) => Some(text.clone().into()),
            Node::List(items) => {
                let items = items.iter().filter_map(|item| self.value(item, earlier).transpose());
                Some(items.collect::<Result<Vec<_>, _>>()?.into())
            }
            Node::Object(fields) => {
                let mut entries = Map::default();
                for (key, field) in fields {
                    entries.extend(self.value(field, None)?.map(|value| (key.clone().into(), value)));
                }
                Some(entries.into())
            }
            Node::Concatenation(parts, at) => self.concatenate(parts, earlier, *at)?,
            Node::Substitution { path, optional, at } => self.substitute(path, *optional, *at)?,
            Node::Earlier { optional, at } => match earlier {
                Some(earlier) => self.value(earlier, None)?,
                None if *optional => None,
                None => return Err(Error::invalid("a field refers to itself", self.position(*at))),
            },
            Node::Override(later, below) => match self.value(later, Some(below))? {
                Some(object @ Value::Hash(_)) => Some(merge(object, self.value(below, earlier)?)),
                None => self.value(below, earlier)?,
                other => other,
            },
        };
        self.depth -= 1;
        Ok(value)
    }

    /// The deepest node that is written out on `path`, and the keys left to look up in its value.
    fn locate<'p>(&self, path: &'p [EcoString]) -> (Option<&'a Node>, &'p [EcoString]) {
        let (mut node, mut rest) = (Some(self.root), path);
        while let (Some(Node::Object(fields)), [key, below @ ..]) = (node, rest) {
            (node, rest) = (fields.get(key), below);
        }
        (node, rest)
    }

    fn substitute(&mut self, path: &[EcoString], optional: bool, at: Offset) -> Resolved {
        let name = path.join(".");
        let unresolved = |resolver: &Self, why: &str| {
            Error::invalid(
                format!("Could not resolve substitution to a value: ${{{name}}}{why}"),
                resolver.position(at),
            )
        };
        if self.following.contains(&at) {
            return if optional { Ok(None) } else { Err(unresolved(self, " is part of a cycle")) };
        }
        let (node, rest) = self.locate(path);
        self.following.push(at);
        let base = node.map_or(Ok(None), |node| self.value(node, None))?;
        self.following.pop();
        match base.and_then(|base| rest.iter().try_fold(base, |value, key| value.as_hash()?.get(key.as_str()).cloned()))
        {
            // An unknown name falls back on the environment of the server, which is not among our inputs.
            None if !name.contains(|c: char| c.is_lowercase() || c == '.') => {
                Err(Error::unsupported(format!("${{{name}}} reads an environment variable"), self.position(at)))
            }
            None if !optional => Err(unresolved(self, "")),
            found => Ok(found),
        }
    }

    fn concatenate(&mut self, parts: &'a [Node], earlier: Option<&'a Node>, at: Offset) -> Resolved {
        let mut pieces = Vec::new();
        for part in parts {
            pieces.extend(self.value(part, earlier)?.map(|value| (part, value)));
        }
        if !pieces.iter().any(|(_, value)| matches!(value, Value::Array(_) | Value::Hash(_))) {
            let spell = |(part, value): &(&Node, Value)| match (part, value) {
                (Node::Scalar(_, spelling), _) => spelling.to_string(),
                (Node::Substitution { path, .. }, _)
                    if let (Some(Node::Scalar(_, spelling)), []) = self.locate(path) =>
                {
                    spelling.to_string()
                }
                (_, Value::Undef) => "null".into(),
                _ => value.to_s(),
            };
            return Ok(match pieces.len() {
                0 | 1 => pieces.pop().map(|(_, value)| value),
                _ => Some(pieces.iter().map(spell).collect::<String>().into()),
            });
        }
        let mut values = pieces.into_iter().filter(|(part, _)| !matches!(part, Node::Blank(_))).map(|(_, value)| value);
        values.try_fold(None, |joined, next| match (joined, next) {
            (None, first) => Ok(Some(first)),
            (Some(Value::Array(mut head)), Value::Array(tail)) => {
                Arc::make_mut(&mut head).extend_from_slice(&tail);
                Ok(Some(head.into()))
            }
            (below @ Some(Value::Hash(_)), above @ Value::Hash(_)) => Ok(Some(merge(above, below))),
            _ => Err(Error::invalid("Cannot concatenate an object or a list with another kind", self.position(at))),
        })
    }
}

fn merge(later: Value, earlier: Option<Value>) -> Value {
    let (Value::Hash(above), Some(Value::Hash(below))) = (&later, &earlier) else { return later };
    let mut entries = Map::clone(above);
    for (key, value) in below.iter() {
        let merged = above.get(key).map_or_else(|| value.clone(), |over| merge(over.clone(), Some(value.clone())));
        entries.insert(key.clone(), merged);
    }
    entries.into()
}
