//! Numbers to and from text, as Ruby converts them.

/// Ruby's `Float#to_s`: the shortest digits that read back the same, always with a fraction.
pub fn float_to_s(number: f64) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    if number.is_infinite() {
        return if number < 0.0 { "-Infinity" } else { "Infinity" }.into();
    }
    let exponent = split_exponent(&format!("{number:e}")).1;
    let is_positional = exponent >= -4 && (exponent < 15 || number.fract() != 0.0);
    let shortest = if is_positional { number.to_string() } else { format!("{number:e}") };
    // Between two candidates that are equally close, Ruby takes the even one, as Rust does only for a set precision.
    let decimals = split_exponent(&shortest).0.split_once('.').map_or(1, |(_, fraction)| fraction.len());
    let rounded = if is_positional { format!("{number:.decimals$}") } else { format!("{number:.decimals$e}") };
    let is_exact = shortest.contains('.') && rounded.parse() == Ok(number);
    let digits = split_exponent(if is_exact { &rounded } else { &shortest }).0;
    let fraction = if digits.contains('.') { "" } else { ".0" };
    if is_positional { format!("{digits}{fraction}") } else { format!("{digits}{fraction}e{exponent:+03}") }
}

/// Takes Rust's `1.5e3` apart.
pub(super) fn split_exponent(scientific: &str) -> (String, i32) {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    (mantissa.into(), exponent.parse().unwrap_or(0))
}

/// What Ruby's `\s` matches.
pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}

/// Ruby's `Integer(text)`: the whole text, with a radix prefix and underscores allowed.
pub fn strict_integer(text: &str) -> Option<i128> {
    let (negative, unsigned) = split_sign(text.trim_matches(is_space));
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'd' | b'D', ..] => (10, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from_str_radix(&digits.replace('_', ""), radix).ok()?;
    (digit_run(digits, radix) == digits.len()).then_some(if negative { -magnitude } else { magnitude })
}

/// Ruby's `String#to_i`: as much of the start as is a decimal number. Saturates.
pub fn leading_integer(text: &str) -> i128 {
    let (negative, unsigned) = split_sign(text.trim_start_matches(is_space));
    let digits = unsigned[..digit_run(unsigned, 10)].chars().filter_map(|digit| digit.to_digit(10));
    let magnitude = digits.fold(0_i128, |sum, digit| sum.saturating_mul(10).saturating_add(digit.into()));
    if negative { -magnitude } else { magnitude }
}

/// Ruby's `Float(text)`.
pub fn strict_float(text: &str) -> Option<f64> {
    let text = text.trim_matches(is_space);
    let (negative, unsigned) = split_sign(text);
    if let Some(hex) = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        return hex_float(hex).map(|magnitude| if negative { -magnitude } else { magnitude });
    }
    (float_run(text) == text.len()).then(|| text.replace('_', "").parse().ok()).flatten()
}

/// Ruby's `String#to_f`.
pub fn leading_float(text: &str) -> f64 {
    let text = text.trim_start_matches(is_space);
    text[..float_run(text)].replace('_', "").parse().unwrap_or(0.0)
}

fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    if whole.is_empty() || fraction.is_empty() {
        return None;
    }
    let mut digits = whole.chars().chain(fraction.chars());
    let scaled = digits.try_fold(0.0, |sum, digit| Some(sum * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let shift = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(fraction.len() * 4).ok()?)?;
    Some(scaled * 2_f64.powi(shift))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// The length of the digits at the start, with single underscores between them.
fn digit_run(text: &str, radix: u32) -> usize {
    let mut end = 0;
    for (index, character) in text.char_indices() {
        match character {
            digit if digit.is_digit(radix) => end = index + 1,
            '_' if end == index && end > 0 => {}
            _ => break,
        }
    }
    end
}

/// The length of the decimal float at the start.
fn float_run(text: &str) -> usize {
    let past_digits = |rest: &str| match digit_run(rest, 10) {
        0 => None,
        length => Some(text.len() - rest.len() + length),
    };
    let unsigned = split_sign(text).1;
    let whole = past_digits(unsigned);
    let after_whole = whole.map_or(unsigned, |end| &text[end..]);
    let Some(end) = after_whole.strip_prefix('.').and_then(past_digits).or(whole) else { return 0 };
    text[end..].strip_prefix(['e', 'E']).and_then(|exponent| past_digits(split_sign(exponent).1)).unwrap_or(end)
}
