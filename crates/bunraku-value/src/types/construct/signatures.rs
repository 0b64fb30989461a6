//! The arguments that `new` takes for each built-in type.

use crate::types::{Signature, Type};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const INTEGER: &str = r"Variant[Numeric, Boolean, Timespan, Timestamp,
    Pattern[/\A[+-]?\s*(?:\d+|0[xX]\h+|0[bB][01]+)\z/]]";
const FLOAT: &str = r"Variant[Numeric, Boolean, Timespan, Timestamp,
    Pattern[/\A[+-]?\s*(?:(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE]-?\d+)?|0[xX]\h+|0[0-7]+|0[bB][01]+)\z/]]";
const BOOLEAN: &str = "Variant[Integer, Float, Boolean, Enum['false', 'true', yes, no, y, n, true]]";
const RADIX: &str = "Variant[Default, Integer[2, 2], Integer[8, 8], Integer[10, 10], Integer[16, 16]]";
const NATURAL: &str = "Integer[0]";
const BYTES: &str = "Array[Integer[0, 255]]";
const BASE64: &str = "Enum['%b', '%u', '%B', '%s', '%r']";
const STRING_FORMATS: &str = "Variant[Default, String[1], Hash[Type, Variant[String, Hash]]]";
const TIME_FORMATS: &str = "Variant[String[2], Array[String[2], 1]]";
const VERSION_TEXT: &str = r"Pattern[/\A\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?(?:\+[0-9A-Za-z.-]+)?\Z/]";
const QUALIFIER: &str = r"Pattern[/\A[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*\Z/]";
const VERSION: &str = "Variant[Default, SemVer]";

/// A family's signatures, in the order in which they are tried, if it has a `new`.
pub(super) fn of(family: &str) -> Option<&'static [Signature]> {
    static TABLE: LazyLock<FxHashMap<&str, Vec<Signature>>> = LazyLock::new(table);
    let family = match family {
        "Tuple" => "Array",
        "Struct" => "Hash",
        "Numeric" => "Float",
        other => other,
    };
    TABLE.get(family).map(Vec::as_slice)
}

/// A name that ends in `?` is optional.
fn takes(parameters: &[(&str, &str)]) -> Signature {
    parameters.iter().fold(Signature::new(), |signature, (name, text)| {
        let ty = Type::parse(text).expect("a constant type is valid");
        match name.strip_suffix('?') {
            Some(name) => signature.optional(name, ty),
            None => signature.required(name, ty),
        }
    })
}

/// The same parameters as entries of one hash.
fn takes_hash(parameters: &[(&str, &str)]) -> Signature {
    let entry = |(name, text): &(&str, &str)| match name.strip_suffix('?') {
        Some(name) => format!("Optional[{name}] => {text},"),
        None => format!("{name} => {text},"),
    };
    takes(&[("hash", &format!("Struct[{{{}}}]", parameters.iter().map(entry).collect::<String>()))])
}

fn table() -> FxHashMap<&'static str, Vec<Signature>> {
    let one = |parameters: &[(&str, &str)]| vec![takes(parameters)];
    let both = |parameters: &[(&str, &str)]| vec![takes(parameters), takes_hash(parameters)];
    let seconds = takes(&[("seconds", "Variant[Integer, Float]")]);
    let fractions = ["milliseconds?", "microseconds?", "nanoseconds?"];
    let fields =
        |leading: [&'static str; 4]| Vec::from_iter(leading.into_iter().chain(fractions).map(|name| (name, "Integer")));
    let uri_parts =
        ["scheme?", "userinfo?", "host?", "path?", "query?", "fragment?", "opaque?"].map(|name| (name, "String[1]"));

    let array = vec![
        takes(&[("from", "Variant[Array, Hash, Binary, Iterable]"), ("wrap?", "Boolean[false]")]),
        takes(&[("from", "Any"), ("wrap", "Boolean[true]")]),
    ];
    let hash = vec![
        takes(&[("from", "Array[Tuple[Array, Any], 1]"), ("build_option?", "Enum[tree, hash_tree]")]),
        takes(&[("from", "Any")]),
    ];
    let binary = vec![
        takes(&[("string", "String"), ("format?", BASE64)]),
        takes(&[("bytes", BYTES)]),
        takes_hash(&[("value", "String"), ("format", &format!("Optional[{BASE64}]"))]),
        takes_hash(&[("value", BYTES)]),
    ];
    let mut timestamp = vec![takes(&[]), seconds.clone()];
    timestamp.extend(both(&[("string", "String[1]"), ("format?", TIME_FORMATS), ("timezone?", "String[1]")]));
    let mut timespan = vec![
        seconds,
        takes(&fields(["days", "hours", "minutes", "seconds"])),
        takes_hash(&[vec![("negative?", "Boolean")], fields(["days?", "hours?", "minutes?", "seconds?"])].concat()),
    ];
    timespan.extend(both(&[("string", "String[1]"), ("format?", TIME_FORMATS)]));
    let mut version = one(&[("string", VERSION_TEXT)]);
    version.extend(both(&[
        ("major", NATURAL),
        ("minor", NATURAL),
        ("patch", NATURAL),
        ("prerelease?", QUALIFIER),
        ("build?", QUALIFIER),
    ]));
    let range = vec![
        takes(&[("string", "String[1]")]),
        takes(&[("min", VERSION), ("max", VERSION), ("exclude_max?", "Boolean")]),
        takes_hash(&[("min", VERSION), ("max?", VERSION), ("exclude_max?", "Boolean")]),
    ];

    FxHashMap::from_iter([
        ("Unit", one(&[("from", "Any")])),
        ("Sensitive", one(&[("value", "Any")])),
        ("Integer", both(&[("from", INTEGER), ("radix?", RADIX), ("abs?", "Boolean")])),
        ("Float", both(&[("from", FLOAT), ("abs?", "Boolean")])),
        ("Boolean", one(&[("from", BOOLEAN)])),
        ("String", one(&[("from", "Any"), ("formats?", STRING_FORMATS)])),
        ("Regexp", one(&[("pattern", "String"), ("escape?", "Boolean")])),
        ("Type", one(&[("type_string", "String[1]")])),
        ("URI", vec![takes(&[("uri", "String[1]")]), takes_hash(&[&uri_parts[..], &[("port?", NATURAL)]].concat())]),
        ("Array", array),
        ("Hash", hash),
        ("Binary", binary),
        ("Timestamp", timestamp),
        ("Timespan", timespan),
        ("SemVer", version),
        ("SemVerRange", range),
    ])
}
