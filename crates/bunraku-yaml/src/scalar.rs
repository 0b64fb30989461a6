//! What an unquoted scalar means. Psych follows YAML 1.1 loosely, so these are its rules and not the standard's.

use bunraku_value::{EcoString, Value};

pub enum Scalar {
    /// The text itself.
    Text,
    Value(Value),
    /// An integer of more than 64 bits, roughly.
    Oversized(f64),
    /// A value of this Ruby class, which safe loading refuses.
    Class(&'static str),
    /// Looks like a number to Psych, which then fails to convert it.
    Malformed(&'static str),
}

pub fn classify(text: &str) -> Scalar {
    let Some(first) = text.chars().next() else { return Scalar::Value(Value::Undef) };
    if text.contains('\n') || !matches!(first, '0'..='9' | '.' | ':' | '-' | '+') {
        return keyword(text).map_or(Scalar::Text, Scalar::Value);
    }
    if let Some(name) = text.strip_prefix(':') {
        return if name.is_empty() { Scalar::Text } else { Scalar::Value(Value::Symbol(symbol_name(name))) };
    }
    if is_time(text).is_some() {
        return Scalar::Class("Time");
    }
    if is_date(text).is_some() {
        return Scalar::Class("Date");
    }
    if text.eq_ignore_ascii_case(".nan") {
        return Scalar::Value(f64::NAN.into());
    }
    let negative = first == '-';
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if unsigned.eq_ignore_ascii_case(".inf") {
        Scalar::Value(if negative { f64::NEG_INFINITY } else { f64::INFINITY }.into())
    } else if unsigned.contains(':') {
        sexagesimal(unsigned, negative).unwrap_or(Scalar::Text)
    } else if unsigned.contains('.') {
        float(unsigned, negative).unwrap_or(Scalar::Text)
    } else {
        integer(unsigned, negative).unwrap_or(Scalar::Text)
    }
}

fn keyword(text: &str) -> Option<Value> {
    let is_one_of = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match text.len() {
        6.. => None,
        _ if is_one_of(&["~", "null"]) => Some(Value::Undef),
        _ if is_one_of(&["yes", "true", "on"]) => Some(true.into()),
        _ if is_one_of(&["no", "false", "off"]) => Some(false.into()),
        _ => None,
    }
}

fn symbol_name(name: &str) -> EcoString {
    let quoted = ['"', '\''].into_iter().find_map(|quote| Some(name.strip_prefix(quote)?.rsplit_once(quote)?.0));
    quoted.map_or(name, |inner| inner.strip_prefix(':').unwrap_or(inner)).into()
}

/// Skips between `fewest` and `most` digits.
fn skip_digits(text: &str, fewest: usize, most: usize) -> Option<&str> {
    let count = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    text.get(count..).filter(|_| count >= fewest)
}

fn skip_date(text: &str) -> Option<&str> {
    let month = skip_digits(text, 4, 4)?.strip_prefix('-')?;
    skip_digits(skip_digits(month, 1, 2)?.strip_prefix('-')?, 1, 2)
}

fn is_date(text: &str) -> Option<()> {
    let mut parts = text.split('-').skip(1).map(str::parse::<u8>);
    (skip_date(text)?.is_empty() && parts.next()?.ok()? <= 12 && parts.next()?.ok()? <= 31).then_some(())
}

fn is_time(text: &str) -> Option<()> {
    let rest = skip_date(text.strip_prefix('-').unwrap_or(text))?;
    let clock = rest.strip_prefix(['T', 't']).or_else(|| rest.strip_prefix([' ', '\t']).map(str::trim_ascii_start))?;
    let minutes = skip_digits(clock, 1, 2)?.strip_prefix(':')?;
    let rest = skip_digits(skip_digits(minutes, 2, 2)?.strip_prefix(':')?, 2, 2)?;
    let zone = rest.strip_prefix('.').map_or(Some(rest), |fraction| skip_digits(fraction, 0, usize::MAX))?;
    let zone = zone.trim_ascii_start();
    if matches!(zone, "" | "Z") {
        return Some(());
    }
    let offset = zone.strip_prefix(['-', '+'])?;
    match offset.split_once(':') {
        Some((hours, minutes)) => {
            skip_digits(hours, 1, 2)?.is_empty() && (minutes.is_empty() || skip_digits(minutes, 2, 2)?.is_empty())
        }
        None => skip_digits(offset, 1, 4)?.is_empty(),
    }
    .then_some(())
}

fn only(text: &str, radix: u32, separators: &str) -> bool {
    text.chars().all(|c| c.is_digit(radix) || separators.contains(c))
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The leading number, as Ruby's `to_i` and `to_f` see it: it ends at a doubled or final underscore.
fn leading_digits(text: &str) -> String {
    text.split('_').take_while(|group| !group.is_empty()).collect()
}

/// `1:30` is an hour and a half in seconds, and the sign belongs to the hours alone.
fn sexagesimal(text: &str, negative: bool) -> Option<Scalar> {
    let (whole, fraction) = text.split_once('.').map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let (hours, rest) = whole.split_once(':')?;
    let sixtieths: Vec<&str> = rest.split(':').collect();
    let is_sixtieth = |part: &&str| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    if !starts_with_digit(hours) || !only(hours, 10, "_") || sixtieths.len() > 2 || !sixtieths.iter().all(is_sixtieth) {
        return None;
    }
    let mut parts = vec![format!("{}{}", if negative { "-" } else { "" }, leading_digits(hours))];
    parts.extend(sixtieths.into_iter().map(String::from));
    if let Some(fraction) = fraction {
        only(fraction, 10, "_").then_some(())?;
        *parts.last_mut()? += &format!(".{}", leading_digits(fraction));
    }
    let mut weighted = parts.iter().zip([3600, 60, 1]);
    let rough = weighted
        .clone()
        .try_fold(0.0, |sum, (part, weight)| Some(sum + part.parse::<f64>().ok()? * f64::from(weight)))?;
    if fraction.is_some() {
        return Some(Scalar::Value(rough.into()));
    }
    let exact = weighted
        .try_fold(0i64, |sum, (part, weight)| sum.checked_add(part.parse::<i64>().ok()?.checked_mul(weight.into())?));
    Some(exact.map_or(Scalar::Oversized(rough), |number| Scalar::Value(number.into())))
}

/// A float needs its point, and its exponent a sign.
fn float(text: &str, negative: bool) -> Option<Scalar> {
    let (whole, rest) = text.split_once('.')?;
    let exponent = skip_digits(rest, 0, usize::MAX)?;
    let whole_fits = whole.is_empty() || starts_with_digit(whole) && only(whole, 10, "_,");
    let exponent_fits = exponent.is_empty()
        || skip_digits(exponent.strip_prefix(['e', 'E'])?.strip_prefix(['-', '+'])?, 1, usize::MAX)?.is_empty();
    if !whole_fits || !exponent_fits || text == "." {
        return None;
    }
    Some(match text.replace(['_', ','], "").parse::<f64>() {
        Ok(number) => Scalar::Value(if negative { -number } else { number }.into()),
        Err(_) => Scalar::Malformed("Float"),
    })
}

fn integer(text: &str, negative: bool) -> Option<Scalar> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'b', _, ..] => (2, text.get(2..)?),
        [b'0', b'x', _, ..] => (16, text.get(2..)?),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    if !only(digits, radix, "_,") || radix == 10 && digits.split(['_', ',']).any(str::is_empty) {
        return None;
    }
    let mut digits = digits.chars().filter_map(|c| c.to_digit(radix)).peekable();
    if digits.peek().is_none() {
        return Some(Scalar::Malformed("Integer"));
    }
    let sign: i32 = if negative { -1 } else { 1 };
    let exact = digits
        .clone()
        .try_fold(0i64, |sum, digit| sum.checked_mul(radix.into())?.checked_add(i64::from(sign) * i64::from(digit)));
    Some(match exact {
        Some(number) => Scalar::Value(number.into()),
        None => Scalar::Oversized(f64::from(sign) * digits.fold(0.0, |sum, d| sum * f64::from(radix) + f64::from(d))),
    })
}
