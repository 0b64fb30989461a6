//! Builds values from YAML events: tags, anchors and merge keys.

use crate::events::{Event, Parser};
use crate::scalar::{self, Scalar};
use crate::{Document, Error, Mode, Position};
use bunraku_value::text::decode_mime_base64;
use bunraku_value::{EcoString, Map, Value};
use rustc_hash::FxHashMap;

const MAX_DEPTH: usize = 200;
/// How much aliases may add to a document, in values; 64 bytes of text count as one.
const MAX_EXPANSION: usize = 2_000_000;

const STRING_TAG: &str = "tag:yaml.org,2002:str";

pub fn document(text: &[u8], mode: Mode) -> Result<Document, Error> {
    let mut composer = Composer {
        parser: Parser::new(text, mode),
        mode,
        anchors: FxHashMap::default(),
        oversized: Vec::new(),
        expansion: 0,
    };
    composer.parser.next_event()?;
    composer.parser.next_event()?;
    let root = composer.node(0)?;
    // An error just before the end of the document still counts.
    composer.parser.next_event()?;
    Ok(Document { value: root.map(|node| node.value).unwrap_or_default(), oversized: composer.oversized })
}

#[derive(Clone)]
struct Node {
    value: Value,
    extent: Extent,
    is_alias: bool,
    is_tagged_string: bool,
}

/// How large a value is once its aliases are written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    height: usize,
}

impl Extent {
    fn include(&mut self, child: Extent) {
        self.size += child.size + 1;
        self.height = self.height.max(child.height + 1);
    }
}

struct Composer<'text> {
    parser: Parser<'text>,
    mode: Mode,
    /// `None` while the anchored collection is still open.
    anchors: FxHashMap<EcoString, Option<Node>>,
    oversized: Vec<(f64, Position)>,
    expansion: usize,
}

impl Composer<'_> {
    /// The next node; `None` at the end of the enclosing collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Error> {
        let (event, at) = self.parser.next_event()?;
        let properties = match &event {
            Event::Start | Event::End => return Ok(None),
            Event::Alias(name) => return self.alias(name, depth, at).map(Some),
            Event::Scalar { properties, .. } | Event::SequenceStart(properties) | Event::MappingStart(properties) => {
                properties
            }
        };
        check_depth(depth, at)?;
        if let Some(anchor) = &properties.anchor {
            self.anchors.insert(anchor.clone(), None);
        }
        let tag = properties.tag.as_deref();
        let mut extent = Extent::default();
        let value = match &event {
            Event::Scalar { text, plain, .. } => {
                extent.size = text.len() / 64;
                self.scalar(text, *plain, tag, at)?
            }
            Event::SequenceStart(_) => self.sequence(tag, depth, &mut extent, at)?,
            _ => self.mapping(tag, depth, &mut extent, at)?,
        };
        let node = Node { value, extent, is_alias: false, is_tagged_string: tag == Some(STRING_TAG) };
        // An anchor of the same name inside this node is the later one, and stays.
        if let Some(slot) = properties.anchor.as_ref().and_then(|anchor| self.anchors.get_mut(anchor)) {
            slot.get_or_insert_with(|| node.clone());
        }
        Ok(Some(node))
    }

    fn alias(&mut self, name: &EcoString, depth: usize, at: Position) -> Result<Node, Error> {
        let node = self.anchors.get(name).ok_or_else(|| Error::invalid(format!("Unknown alias: {name}"), at))?;
        let node = node.clone().ok_or_else(|| Error::unsupported(format!("the alias *{name} contains itself"), at))?;
        check_depth(depth + node.extent.height, at)?;
        self.expansion += node.extent.size;
        if self.expansion > MAX_EXPANSION {
            let error = Error::unsupported(format!("aliases expand to more than {MAX_EXPANSION} values"), at);
            return Err(Error { has_run_away: true, ..error });
        }
        Ok(Node { is_alias: true, is_tagged_string: false, ..node })
    }

    fn scalar(&mut self, text: &EcoString, plain: bool, tag: Option<&str>, at: Position) -> Result<Value, Error> {
        let Some(tag) = tag else { return if plain { self.untagged(text, at) } else { Ok(text.clone().into()) } };
        match short_tag(tag) {
            "str" | "ruby/string" => Ok(text.clone().into()),
            "binary" => Ok(Value::Bytes(decode_mime_base64(text.as_bytes()).into())),
            "float" => match self.untagged(text, at)? {
                Value::Int(number) => Some(number as f64),
                Value::Float(number) => Some(number),
                _ => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            }
            .map(Value::Float)
            .ok_or_else(|| Error::invalid(format!("invalid value for Float(): {text:?}"), at)),
            name if name.starts_with("ruby/sym") => Ok(Value::Symbol(text.clone())),
            "ruby/regexp" => self.object("Regexp", at).map(|()| text.clone().into()),
            "ruby/range" => self.object("Range", at).map(|()| text.clone().into()),
            "ruby/class" | "ruby/module" => self.object(text, at).map(|()| text.clone().into()),
            name => match name.split_once(':') {
                Some(("str" | "ruby/string", class))
                | Some(("ruby/object", class @ ("BigDecimal" | "DateTime" | "Complex" | "Rational"))) => {
                    self.object(class, at).map(|()| text.clone().into())
                }
                // Any other tag, `!!int` included, only cancels the quotes.
                _ => self.untagged(text, at),
            },
        }
    }

    fn untagged(&mut self, text: &EcoString, at: Position) -> Result<Value, Error> {
        match scalar::classify(text) {
            Scalar::Text => Ok(text.clone().into()),
            Scalar::Value(value) => Ok(value),
            Scalar::Oversized(number) => {
                self.oversized.push((number, at));
                Ok(number.into())
            }
            Scalar::Class(class) => self.object(class, at).map(|()| text.clone().into()),
            Scalar::Malformed(class) => Err(Error::invalid(format!("invalid value for {class}(): {text:?}"), at)),
        }
    }

    /// Fails unless the mode admits instances of a Ruby class.
    fn object(&self, class: &str, at: Position) -> Result<(), Error> {
        match self.mode {
            Mode::Objects => Ok(()),
            Mode::Data => Err(Error::invalid(format!("Tried to load unspecified class: {class}"), at)),
        }
    }

    fn sequence(&mut self, tag: Option<&str>, depth: usize, extent: &mut Extent, at: Position) -> Result<Value, Error> {
        let tag = tag.map(short_tag);
        if let Some(("seq" | "ruby/array", class)) = tag.and_then(|tag| tag.split_once(':')) {
            self.object(class, at)?;
        }
        let mut items = Vec::new();
        while let Some(item) = self.node(depth + 1)? {
            extent.include(item.extent);
            items.push(item.value);
        }
        if tag != Some("omap") {
            return Ok(items.into());
        }
        let pair = |item: &Value| match item {
            Value::Hash(entries) => Some((entries.first()?.0.clone(), entries.last()?.1.clone())),
            Value::Array(ends) => Some((ends.first()?.clone(), ends.last()?.clone())),
            _ => None,
        };
        let entries = items.iter().map(pair).collect::<Option<Map>>();
        entries.map(Value::from).ok_or_else(|| Error::invalid("an ordered map must consist of pairs", at))
    }

    fn mapping(&mut self, tag: Option<&str>, depth: usize, extent: &mut Extent, at: Position) -> Result<Value, Error> {
        if let Some(class) = tag.map(short_tag).and_then(class_of_mapping) {
            self.object(class, at)?;
        }
        let mut entries = Map::default();
        while let Some(key) = self.node(depth + 1)? {
            let Some(value) = self.node(depth + 1)? else { break };
            extent.include(key.extent);
            extent.include(value.extent);
            let is_merge = key.value.as_str() == Some("<<") && !key.is_tagged_string;
            match is_merge.then(|| merged_mappings(&value)).flatten() {
                // Unlike the standard's, Psych's merge overwrites the keys before it.
                Some(mappings) => entries.extend(mappings.into_iter().flatten().map(|(k, v)| (k.clone(), v.clone()))),
                None => drop(entries.insert(key.value, value.value)),
            }
        }
        if !matches!(tag.map(short_tag), Some("str" | "ruby/string")) {
            return Ok(entries.into());
        }
        // This is how Ruby writes a string that has instance variables.
        let text = entries.get("str").cloned().or(entries.is_empty().then_some(Value::Undef));
        text.ok_or_else(|| Error::invalid("a mapping cannot be a string", at))
    }
}

fn check_depth(depth: usize, at: Position) -> Result<(), Error> {
    if depth > MAX_DEPTH {
        return Err(Error::unsupported(format!("values are nested more than {MAX_DEPTH} deep"), at));
    }
    Ok(())
}

/// Psych treats `!name` and `!!name` alike.
fn short_tag(tag: &str) -> &str {
    tag.strip_prefix("tag:yaml.org,2002:").or(tag.strip_prefix('!')).unwrap_or_default()
}

fn class_of_mapping(tag: &str) -> Option<&str> {
    match tag.split_once(':').unwrap_or((tag, "")) {
        ("ruby/object", "Hash") | ("map" | "ruby/hash", "") => None,
        ("set", "") => Some("Psych::Set"),
        ("omap", "") => Some("Psych::Omap"),
        (kind, "") if kind.starts_with("ruby/") => Some(tag),
        (kind, class) if kind.starts_with("ruby/") || kind == "map" => Some(class),
        _ => None,
    }
}

/// What `<<` brings in, weakest first; `None` when it is an ordinary key after all.
fn merged_mappings(node: &Node) -> Option<Vec<&Map>> {
    match &node.value {
        Value::Hash(entries) => Some(vec![entries]),
        Value::Array(items) if !node.is_alias => items.iter().rev().map(Value::as_hash).collect(),
        _ => None,
    }
}
