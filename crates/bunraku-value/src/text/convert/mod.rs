//! `String.new`: any value as text, by a format or by a map of types to formats.

mod format;
mod scalar;

use super::is_strippable;
use crate::{Map, Result, Type, Value, bail, limits};
use format::{DEFAULT_ELEMENTS, DEFAULTS, Format, Formats};

impl Value {
    /// `String.new(self, formats)`, where `formats` is `default`, one format, or a hash of formats by type.
    pub fn format(&self, formats: &Value) -> Result<String> {
        let given = match (self, formats) {
            (Value::Str(_) | Value::Int(_) | Value::Bool(_), Value::Default) => return Ok(self.to_s()),
            (_, Value::Default) => return convert(self, &DEFAULTS, Indent::TOP),
            (Value::Array(_), Value::Str(format)) => Formats::single(Type::array(Type::any(), None), format),
            (Value::Hash(_), Value::Str(format)) => Formats::single(Type::hash(Type::any(), Type::any(), None), format),
            (_, Value::Str(format)) => Formats::single(Type::of(self), format),
            (_, Value::Hash(hash)) => Formats::from_hash(hash),
            _ => bail!("string conversion expects a Default value or a Hash of type to format mappings"),
        };
        convert(self, &given?.over(&DEFAULTS)?, Indent::TOP)
    }
}

#[derive(Clone, Copy)]
struct Indent {
    level: usize,
    /// An array's element starts a line of its own when it is a container and either of the two has the `#` flag.
    in_array: bool,
    in_alternate: bool,
}

impl Indent {
    const TOP: Indent = Indent { level: 0, in_array: false, in_alternate: false };

    fn line(level: usize) -> String {
        format!("\n{}", "  ".repeat(level))
    }

    fn opening(self, format: &Format, delimiter: &str) -> String {
        let breaks = self.in_array && (self.in_alternate || format.alternate);
        if breaks { Indent::line(self.level) + delimiter } else { delimiter.into() }
    }
}

/// The length of texts that will be joined. A format can make each far longer than its value.
struct Tally {
    separator: usize,
    length: usize,
}

impl Tally {
    fn with(separator: &str) -> Tally {
        Tally { separator: separator.len(), length: 0 }
    }

    fn add(&mut self, text: String) -> Result<String> {
        self.length += self.separator + text.len();
        limits::check_text(self.length).map(|()| text)
    }
}

fn convert(value: &Value, formats: &Formats, indent: Indent) -> Result<String> {
    let format = formats.for_value(value);
    match (value, format.letter) {
        (Value::Iterator(sequence), _) => convert(&sequence.items().to_vec().into(), formats, indent),
        (Value::Array(items), 'a' | 's' | 'p') => array(items, format, formats, indent),
        (Value::Array(_), _) => Err(format.illegal("Array", "asp")),
        (Value::Hash(_), 'a') => convert(&value.items()?.into_owned().into(), formats, indent),
        (Value::Hash(entries), 'h' | 's' | 'p') => hash(entries, format, formats, indent),
        (Value::Hash(_), _) => Err(format.illegal("Hash", "hasp")),
        (Value::Object(object), 'p') if format.alternate || indent.in_alternate => {
            Ok(object.to_indented_string(indent.level))
        }
        _ => scalar::convert(value, format),
    }
}

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Array(_) | Value::Hash(_))
}

fn element(value: &Value, container: &Format, formats: &Formats, indent: Indent) -> Result<String> {
    let for_elements = container.elements.as_ref().unwrap_or(&DEFAULT_ELEMENTS);
    convert(
        value,
        if is_collection(value) || matches!(value, Value::Object(_)) { formats } else { for_elements },
        indent,
    )
}

fn array(items: &[Value], format: &Format, formats: &Formats, indent: Indent) -> Result<String> {
    let inner = Indent { level: indent.level + 1, in_array: true, in_alternate: format.alternate };
    let mut tally = Tally::with(format.separator.as_deref().unwrap_or_default());
    let texts = items.iter().map(|item| Ok((is_collection(item), tally.add(element(item, format, formats, inner)?)?)));
    let texts: Vec<(bool, String)> = texts.collect::<Result<_>>()?;
    let runs = texts.split(|(nested, _)| *nested).map(|run| run.iter().map(|(_, text)| text.chars().count()).sum());
    let one_per_line = format.alternate && format.size.width.is_some_and(|width| runs.max() > Some(width));

    let [open, close] = format.delimiters.unwrap_or(["[", "]"]);
    let mut out = indent.opening(format, open);
    let mut previous = None;
    for (nested, text) in &texts {
        match previous.replace(*nested) {
            None if one_per_line && !nested => out.push(' '),
            None => {}
            Some(after_nested) => {
                out.push_str(format.separator.as_deref().unwrap_or(", "));
                if !nested && (one_per_line || (format.alternate && after_nested)) {
                    trim_line_end(&mut out);
                    out.push_str(&Indent::line(inner.level));
                }
            }
        }
        if text.starts_with('\n') && out.ends_with(' ') {
            trim_line_end(&mut out);
        }
        out.push_str(text);
    }
    Ok(out + close)
}

fn hash(entries: &Map, format: &Format, formats: &Formats, indent: Indent) -> Result<String> {
    let inner = Indent { level: indent.level + 1, in_array: false, in_alternate: false };
    let arrow = format.key_separator.as_deref().unwrap_or(" => ");
    let mut separator = String::from(format.separator.as_deref().unwrap_or(", "));
    let (mut start, mut padding, mut end) = ("", String::new(), String::new());
    if format.alternate {
        trim_line_end(&mut separator);
        separator.push('\n');
        (start, padding, end) = ("\n", "  ".repeat(inner.level), Indent::line(indent.level));
    }
    let show = |value| element(value, format, formats, inner);
    let mut tally = Tally::with(&separator);
    let lines = entries.iter().map(|(key, value)| tally.add(format!("{padding}{}{arrow}{}", show(key)?, show(value)?)));
    let body = lines.collect::<Result<Vec<_>>>()?.join(&separator);
    let [open, close] = format.delimiters.unwrap_or(["{", "}"]);
    Ok(format!("{}{start}{body}{end}{close}", indent.opening(format, open)))
}

fn trim_line_end(text: &mut String) {
    if !text.ends_with('\n') {
        text.truncate(text.trim_end_matches(is_strippable).len());
    }
}
