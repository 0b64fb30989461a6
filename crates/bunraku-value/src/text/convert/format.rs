//! The formats of `String.new`, and the maps that choose one by type.

use crate::text::checked_width;
use crate::text::sprintf::Spec;
use crate::{EcoString, Error, Kind, Map, Regexp, Result, Type, Value, bail, merge_sort};
use std::sync::LazyLock;

/// One `%…` format, with the extras of a container's.
#[derive(Clone)]
pub(super) struct Format {
    text: EcoString,
    pub letter: char,
    pub alternate: bool,
    pub size: Spec,
    pub delimiters: Option<[&'static str; 2]>,
    pub separator: Option<EcoString>,
    pub key_separator: Option<EcoString>,
    /// For the elements that are not containers themselves.
    pub elements: Option<Formats>,
}

/// The first entry whose type fits a value applies to it.
#[derive(Clone)]
pub(super) struct Formats(Vec<(Type, Format)>);

pub(super) static DEFAULT_ELEMENTS: LazyLock<Formats> =
    LazyLock::new(|| Formats(vec![(Type::any(), Format::plain('p'))]));

pub(super) static DEFAULTS: LazyLock<Formats> = LazyLock::new(|| {
    let defaults = [
        ("Object", 'p'),
        ("Float", 'f'),
        ("Numeric", 'd'),
        ("Array", 'a'),
        ("Hash", 'h'),
        ("Binary", 'B'),
        ("Any", 's'),
    ];
    let entries = defaults.into_iter().filter_map(|(name, letter)| {
        let elements = matches!(letter, 'a' | 'h').then(|| DEFAULT_ELEMENTS.clone());
        Some((Type::builtin(name)?, Format { elements, ..Format::plain(letter) }))
    });
    Formats(entries.collect())
});

static FALLBACK: LazyLock<Format> = LazyLock::new(|| Format::plain('s'));

const DELIMITERS: [[&str; 2]; 5] = [["[", "]"], ["{", "}"], ["(", ")"], ["<", ">"], ["|", "|"]];

impl Format {
    fn plain(letter: char) -> Format {
        Format {
            text: ['%', letter].into_iter().collect(),
            letter,
            alternate: false,
            size: Spec::default(),
            delimiters: None,
            separator: None,
            key_separator: None,
            elements: None,
        }
    }

    fn parse(text: &str) -> Result<Format> {
        let syntax = Regexp::new(r"^%([\s\[+#0{<(|-]*)([1-9]\d*)?(?:\.(\d+))?([a-zA-Z])$")?;
        let Some(found) = syntax.find_at(text, 0)? else {
            bail!("The format '{text}' is not a valid format on the form '%<flags><width>.<prec><format>'")
        };
        let flags = found.group(1).unwrap_or_default();
        if flags.char_indices().any(|(index, flag)| flags[..index].contains(flag)) {
            bail!("The same flag can only be used once, got '{text}'");
        }
        let mut pairs = DELIMITERS.into_iter().filter(|[open, _]| flags.contains(open));
        let delimiters = pairs.next().or(flags.contains(' ').then_some(["", ""]));
        if pairs.next().is_some() {
            bail!("Only one of the delimiters [ {{ ( < | can be given in the format flags, got '{text}'");
        }
        let number = |group| found.group(group).map(|digits| checked_width(digits.parse().unwrap_or(usize::MAX)));
        let (width, precision) = (number(2).transpose()?, number(3).transpose()?);
        Ok(Format {
            text: text.into(),
            alternate: flags.contains('#'),
            size: Spec { left: flags.contains('-'), width, precision, ..Spec::default() },
            delimiters,
            ..Format::plain(found.group(4).and_then(|letter| letter.parse().ok()).unwrap_or('s'))
        })
    }

    fn from_value(value: &Value) -> Result<Format> {
        let Value::Hash(options) = value else { return Format::parse(&value.to_s()) };
        let text = |key: &str| options.get(key).and_then(Value::as_str).map(EcoString::from);
        Ok(Format {
            separator: text("separator"),
            key_separator: text("separator2"),
            elements: options.get("string_formats").and_then(Value::as_hash).map(Formats::from_hash).transpose()?,
            ..Format::parse(&text("format").unwrap_or_default())?
        })
    }

    /// Hands the format to `sprintf`, with `letter` in the place of its own.
    pub fn sprintf(&self, letter: char, value: impl Into<Value>) -> Result<String> {
        crate::sprintf(&self.text.replace(&self.letter.to_string(), &letter.to_string()), &[value.into()])
    }

    pub fn illegal(&self, type_name: &str, legal: &str) -> Error {
        Error::failed(format!(
            "Illegal format '{}' specified for value of {type_name} type - expected one of the characters '{legal}'",
            self.letter
        ))
    }
}

impl Formats {
    pub fn single(ty: Type, format: &str) -> Result<Formats> {
        Ok(Formats(vec![(ty, Format::parse(format)?)]))
    }

    pub fn from_hash(hash: &Map) -> Result<Formats> {
        let entries = hash.iter().map(|(key, format)| match key {
            Value::Type(ty) => Ok((ty.clone(), Format::from_value(format)?)),
            other => bail!("top level keys in the format hash must be data types, got {}", other.inspect()),
        });
        entries.collect::<Result<_>>().map(Formats)
    }

    pub fn for_value(&self, value: &Value) -> &Format {
        let actual = Type::of(value);
        self.0.iter().find(|(ty, _)| ty.is_assignable_from(&actual)).map_or(&FALLBACK, |(_, format)| format)
    }

    /// Adds the `defaults` that no entry makes redundant, and puts the most specific types first.
    pub fn over(mut self, defaults: &Formats) -> Result<Formats> {
        let is_hidden = |default: &Type| self.0.iter().any(|(ty, _)| ty != default && ty.is_assignable_from(default));
        let mut entries: Vec<_> = defaults.0.iter().filter(|(ty, _)| !is_hidden(ty)).cloned().collect();
        for (ty, format) in &mut entries {
            let Some(index) = self.0.iter().position(|(given, _)| given == ty) else { continue };
            let (_, mut given) = self.0.remove(index);
            given.elements = match (given.elements, format.elements.take()) {
                (Some(given), Some(default)) => Some(given.over(&default)?),
                (given, default) => given.or(default),
            };
            *format = given;
        }
        entries.extend(self.0);
        merge_sort(entries, &mut |(a, _), (b, _)| Ok(specific_first(a, b))).map(Formats)
    }
}

fn specific_first(a: &Type, b: &Type) -> std::cmp::Ordering {
    let rank = |ty: &Type| match ty.kind() {
        Kind::Struct(_) => Some(1),
        Kind::Hash(..) => Some(2),
        Kind::Tuple(..) => Some(3),
        Kind::Array(..) => Some(4),
        Kind::Pattern(_) => Some(5),
        Kind::Enum { .. } => Some(6),
        Kind::String(_) | Kind::Literal(_) => Some(7),
        _ => None,
    };
    a.is_assignable_from(b).cmp(&b.is_assignable_from(a)).then_with(|| match rank(a).zip(rank(b)) {
        Some((a, b)) => a.cmp(&b),
        None => a.to_string().cmp(&b.to_string()),
    })
}
