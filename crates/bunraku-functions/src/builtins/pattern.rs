//! Functions that apply a regular expression.

use super::Overloads;
use crate::{Argument, Host, Nullable, builtin, ruby};
use bunraku_value::text::not_text;
use bunraku_value::{Kind, Match, Regexp, RegexpFlags, Result, Type, Value, bail, limits};
use std::sync::Arc;

pub const OVERLOADS: Overloads = &[MATCH_TEXT, MATCH_EACH, SPLIT, SPLIT_SECRET, REGSUBST, REGSUBST_REGEXP];

fn text_of(value: &Value) -> Result<&str> {
    <&str>::cast(value).ok_or_else(not_text)
}

#[builtin(name = "match")]
fn match_text(string: &str, pattern: &Value) -> Result<Option<Vec<Value>>> {
    let first = |patterns: &mut dyn Iterator<Item = Value>| {
        patterns.map(|pattern| match_text(string, &pattern)).find_map(Result::transpose).transpose()
    };
    let kind = <&Type>::cast(pattern).map(|ty| ty.resolved().kind());
    match (pattern, kind) {
        (Value::Str(source), _) => Regexp::new(source)?.captures(string),
        (Value::Regexp(regexp), _) | (_, Some(Kind::Regexp(Some(regexp)))) => regexp.captures(string),
        (Value::Array(patterns), _) => first(&mut patterns.iter().cloned()),
        (_, Some(Kind::Pattern(regexps))) => first(&mut regexps.iter().cloned().map(Value::Regexp)),
        (_, Some(Kind::Variant(types))) => first(&mut types.iter().cloned().map(Value::Type)),
        (_, Some(Kind::Regexp(None))) => bail!("Given Regexp Type has no regular expression"),
        _ => bail!(
            "match() expects pattern of T, where T is String, Regexp, Regexp[r], Pattern[p], or Array[T]. Got {}",
            Type::of_generalized(pattern)
        ),
    }
}

#[builtin(name = "match")]
fn match_each(#[ty("Array[String]")] strings: &Value, pattern: &Value) -> Result<Vec<Value>> {
    strings.items()?.iter().map(|string| Ok(match_text(text_of(string)?, pattern)?.into())).collect()
}

#[builtin]
fn split(
    #[ty("String")] string: &Value,
    #[ty("Variant[String, Regexp, Type[Regexp]]")] pattern: &Value,
) -> Result<Vec<Value>> {
    let text = text_of(string)?;
    let is_literal = |source: &str| !source.is_empty() && !source.contains(|c| "\\^$.|?*+()[]{}".contains(c));
    let mut fields = match pattern {
        Value::Str(literal) if is_literal(literal) => {
            text.split(literal.as_str()).take(limits::MOST_ITEMS + 1).collect()
        }
        Value::Regexp(regexp) => fields(text, regexp)?,
        Value::Type(ty) => fields(text, &Regexp::new(source_of(ty))?)?,
        source => fields(text, &Regexp::new(text_of(source)?)?)?,
    };
    limits::check_items(fields.len())?;
    while fields.pop_if(|last| last.is_empty()).is_some() {}
    Ok(fields.into_iter().map(|field| ruby::string_like(string, field)).collect())
}

#[builtin(name = "split")]
fn split_secret(
    host: &mut dyn Host,
    #[ty("Sensitive[String]")] sensitive: &Value,
    #[ty("Variant[String, Regexp, Type[Regexp]]")] pattern: &Value,
) -> Result<Value> {
    match sensitive {
        Value::Sensitive(secret) if host.puppet_version().major() >= 8 => {
            Ok(Value::Sensitive(Arc::new(split(secret, pattern)?.into())))
        }
        _ => bail!("'split' parameter 'str' expects a String value, got Sensitive[String]"),
    }
}

fn source_of(regexp_type: &Type) -> &str {
    if let Kind::Regexp(Some(regexp)) = regexp_type.resolved().kind() { regexp.source() } else { "" }
}

/// Every match. After an empty one, the search goes on from the next character.
fn matches<'t>(regexp: &Regexp, text: &'t str) -> impl Iterator<Item = Result<Match<'t>>> {
    let mut start = Some(0);
    std::iter::from_fn(move || {
        let found = regexp.find_at(text, start.take()?).transpose()?;
        if let Ok(range) = found.as_ref().map(Match::range) {
            let skipped = if range.is_empty() { text[range.end..].chars().next().map(char::len_utf8) } else { Some(0) };
            start = skipped.map(|skipped| range.end + skipped);
        }
        Some(found)
    })
}

/// The text between the separators, and what their groups captured.
fn fields<'t>(text: &'t str, separator: &Regexp) -> Result<Vec<&'t str>> {
    let (mut fields, mut start) = (Vec::new(), 0);
    for found in matches(separator, text) {
        let found = found?;
        if found.range() != (start..start) {
            fields.push(&text[start..found.range().start.max(start)]);
            fields.extend(found.groups().skip(1).flatten());
            limits::check_items(fields.len())?;
            start = found.range().end;
        }
    }
    fields.push(&text[start..]);
    Ok(fields)
}

#[builtin]
fn regsubst(
    #[ty("Variant[Array[String], String]")] target: &Value,
    pattern: &str,
    #[ty("Variant[String, Hash[String, String]]")] replacement: &Value,
    #[ty("Optional[Pattern[/^[GEIM]*$/]]")] flags: Option<Nullable<&str>>,
    #[ty("Enum['N', 'E', 'S', 'U']")] _encoding: Option<&str>,
) -> Result<Value> {
    let has = |flag| flags.as_ref().and_then(|flags| flags.0).is_some_and(|flags| flags.contains(flag));
    let options = RegexpFlags { ignore_case: has('I'), multiline: has('M'), extended: has('E') };
    substitute(target, &Regexp::with_flags(pattern, options)?, replacement, has('G'))
}

#[builtin(name = "regsubst")]
fn regsubst_regexp(
    #[ty("Variant[Array[String], String]")] target: &Value,
    #[ty("Variant[Regexp, Type[Regexp]]")] pattern: &Value,
    #[ty("Variant[String, Hash[String, String]]")] replacement: &Value,
    #[ty("Pattern[/^G?$/]")] flags: Option<&str>,
) -> Result<Value> {
    let regexp = match pattern {
        Value::Regexp(regexp) => regexp.clone(),
        // Puppet looks for a Regexp type's source as plain text.
        other => Regexp::new(&Regexp::escape(<&Type>::cast(other).map_or("", source_of)))?,
    };
    substitute(target, &regexp, replacement, flags == Some("G"))
}

fn substitute(target: &Value, regexp: &Regexp, replacement: &Value, everywhere: bool) -> Result<Value> {
    if let Value::Array(targets) = target {
        let mut length = 0;
        let results = targets.iter().map(|target| {
            let result = substitute(target, regexp, replacement, everywhere)?;
            length += <&str>::cast(&result).map_or(0, str::len);
            limits::check_text(length).map(|()| result)
        });
        return Ok(results.collect::<Result<Vec<_>>>()?.into());
    }
    let text = text_of(target)?;
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for found in matches(regexp, text).take(if everywhere { usize::MAX } else { 1 }) {
        let found = found?;
        out.push_str(&text[copied..found.range().start.max(copied)]);
        copied = found.range().end;
        match replacement {
            Value::Hash(table) => out.push_str(table.get(&text[found.range()]).map_or(Ok(""), text_of)?),
            template => expand(text_of(template)?, regexp, text, &found, &mut out)?,
        }
        limits::check_text(out.len())?;
    }
    out.push_str(&text[copied..]);
    Ok(ruby::string_like(target, &out))
}

/// Appends `template` with its back-references filled in.
fn expand(mut template: &str, regexp: &Regexp, text: &str, found: &Match, out: &mut String) -> Result<()> {
    while let Some((literal, escape)) = template.split_once('\\') {
        out.push_str(literal);
        let mut rest = escape.chars();
        let part = match rest.next() {
            Some('0' | '&') => found.group(0),
            Some('1'..='9') if regexp.has_named_groups() => None,
            Some(digit @ '1'..='9') => found.group(digit as usize - '0' as usize),
            Some('`') => Some(&text[..found.range().start]),
            Some('\'') => Some(&text[found.range().end..]),
            Some('+') => found.groups().skip(1).flatten().last(),
            Some('\\') => Some("\\"),
            Some('k') if let Some(reference) = rest.as_str().strip_prefix('<') => {
                let Some((name, after)) = reference.split_once('>') else {
                    bail!("invalid group name reference format")
                };
                if !regexp.has_group(name) {
                    bail!("undefined group name reference: {name}");
                }
                rest = after.chars();
                found.named(name)
            }
            _ => {
                rest = escape.chars();
                Some("\\")
            }
        };
        out.push_str(part.unwrap_or_default());
        limits::check_text(out.len())?;
        template = rest.as_str();
    }
    out.push_str(template);
    Ok(())
}
