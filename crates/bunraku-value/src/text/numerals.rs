//! The numeric conversions of Ruby's `sprintf`.

use super::number::split_exponent;
use super::sprintf::Spec;

pub(super) fn integer(number: i128, conversion: char, spec: &Spec) -> String {
    let (prefix, filler) = match conversion {
        'o' => ("0", '7'),
        'x' | 'X' => ("0x", 'f'),
        'b' | 'B' => ("0b", '1'),
        _ => ("", '0'),
    };
    let mut prefix = if spec.alternate && number != 0 { prefix } else { "" };
    let text = if number < 0 && filler != '0' && !spec.plus && !spec.space {
        // Without a sign flag Ruby shows the two's complement, and `..` for its endless leading digits.
        let highest = filler.to_digit(16).unwrap_or(0);
        let complement = |digit: char| char::from_digit(highest - digit.to_digit(16)?, 16);
        let all: String = in_radix(!number as u128, filler).chars().filter_map(complement).collect();
        let digits = format!("{filler}{}", all.trim_start_matches(filler));
        prefix = if filler == '7' { "" } else { prefix };
        let length = spec.precision.map_or(0, |precision| precision.saturating_sub(2));
        assemble(&format!("{prefix}.."), &widen(&digits, length, filler), filler, spec.precision.is_none(), spec)
    } else {
        let shown = number != 0 || spec.precision != Some(0) || (spec.alternate && filler == '7');
        let digits = if shown { in_radix(number.unsigned_abs(), filler) } else { String::new() };
        let digits = widen(&digits, spec.precision.unwrap_or(0), '0');
        prefix = if prefix == "0" && digits.starts_with('0') { "" } else { prefix };
        assemble(&format!("{}{prefix}", sign(number < 0, spec)), &digits, '0', spec.precision.is_none(), spec)
    };
    if conversion.is_uppercase() { text.to_uppercase() } else { text }
}

/// `%f` of an integer, which loses no digits.
pub(super) fn whole_as_float(number: i64, spec: &Spec) -> String {
    let zeros = "0".repeat(spec.precision.unwrap_or(6));
    let digits = format!("{}{}{zeros}", number.unsigned_abs(), if zeros.is_empty() { "" } else { "." });
    assemble(sign(number < 0, spec), &digits, '0', true, spec)
}

pub(super) fn float(number: f64, conversion: char, spec: &Spec) -> String {
    let sign = sign(number.is_sign_negative() && !number.is_nan(), spec);
    if !number.is_finite() {
        return spec.pad(&format!("{sign}{}", if number.is_nan() { "NaN" } else { "Inf" }));
    }
    let (magnitude, precision) = (number.abs(), spec.precision.unwrap_or(6));
    let (prefix, (mut digits, exponent)) = match conversion.to_ascii_lowercase() {
        'f' => ("", (fixed(magnitude, precision), String::new())),
        'e' => ("", scientific(magnitude, precision)),
        'g' => ("", general(magnitude, precision.max(1), spec.alternate)),
        _ => ("0x", hexadecimal(magnitude, spec.precision)),
    };
    if spec.alternate && !digits.contains('.') {
        digits.push('.');
    }
    let text = assemble(&format!("{sign}{prefix}"), &(digits + &exponent), '0', true, spec);
    if conversion.is_uppercase() { text.to_uppercase() } else { text }
}

fn in_radix(number: u128, highest_digit: char) -> String {
    match highest_digit {
        '1' => format!("{number:b}"),
        '7' => format!("{number:o}"),
        'f' => format!("{number:x}"),
        _ => number.to_string(),
    }
}

fn sign(negative: bool, spec: &Spec) -> &'static str {
    match spec {
        _ if negative => "-",
        Spec { plus: true, .. } => "+",
        Spec { space: true, .. } => " ",
        _ => "",
    }
}

fn widen(digits: &str, length: usize, filler: char) -> String {
    std::iter::repeat_n(filler, length.saturating_sub(digits.len())).chain(digits.chars()).collect()
}

/// Fills the width: between the prefix and the digits under the `0` flag, otherwise with spaces around both.
fn assemble(prefix: &str, digits: &str, filler: char, may_fill: bool, spec: &Spec) -> String {
    let length = if spec.zero && !spec.left && may_fill { spec.width.unwrap_or(0) } else { 0 };
    spec.pad(&format!("{prefix}{}", widen(digits, length.saturating_sub(prefix.len()), filler)))
}

/// No double has more digits than this, before or after the point.
const EXACT_DIGITS: usize = 1100;

fn fixed(magnitude: f64, precision: usize) -> String {
    let exact = precision.min(EXACT_DIGITS);
    let rounded = break_tie(magnitude, decimal_exponent(magnitude) + 1 + exact as i32);
    format!("{rounded:.exact$}{}", "0".repeat(precision - exact))
}

fn scientific(magnitude: f64, precision: usize) -> (String, String) {
    let exact = precision.min(EXACT_DIGITS);
    let (mantissa, exponent) = split_exponent(&format!("{:.exact$e}", break_tie(magnitude, exact as i32 + 1)));
    (mantissa + &"0".repeat(precision - exact), format!("e{exponent:+03}"))
}

fn general(magnitude: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (mut digits, mut suffix) = scientific(magnitude, significant - 1);
    let exponent: isize = suffix[1..].parse().unwrap_or(0);
    if let Some(precision) = (significant - 1).checked_add_signed(-exponent).filter(|_| exponent >= -4) {
        (digits, suffix) = (fixed(magnitude, precision), String::new());
    }
    if !keep_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, suffix)
}

fn decimal_exponent(magnitude: f64) -> i32 {
    split_exponent(&format!("{magnitude:e}")).1
}

/// Up to 14 digits, Ruby rounds to even whatever lies within rounding error of a tie: 5.015 gives 5.02, though the
/// double is a little less. Moves such a number clearly to the side that Ruby picks.
fn break_tie(magnitude: f64, significant: i32) -> f64 {
    if !(1..=14).contains(&significant) || !magnitude.is_normal() {
        return magnitude;
    }
    let exponent = decimal_exponent(magnitude);
    let scale = 10_f64.powi(exponent.abs());
    let leading = if exponent < 0 { magnitude * scale } else { magnitude / scale };
    let tolerance = (2.0 * leading + 7.0) * f64::EPSILON * 10_f64.powi(significant - 1);
    let last = (1..significant).fold(leading, |rest, _| rest.fract() * 10.0);
    if (last.fract() - 0.5).abs() > tolerance {
        return magnitude;
    }
    let nudge = 0.25 * 10_f64.powi(exponent + 1 - significant);
    if last.trunc() % 2.0 == 0.0 { magnitude - nudge } else { magnitude + nudge }
}

fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (normal, bias) = if magnitude.is_subnormal() { (magnitude * 2_f64.powi(64), 1087) } else { (magnitude, 1023) };
    let (mut mantissa, mut exponent) = match normal.to_bits() {
        0 => (0, 0),
        bits => (bits & ((1 << 52) - 1) | 1 << 52, (bits >> 52) as i32 - bias),
    };
    if let Some(dropped @ 1..) = precision.map(|kept| 4 * FRACTION_DIGITS.saturating_sub(kept)) {
        let round_to_even = (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1);
        mantissa = (mantissa + round_to_even) >> dropped << dropped;
        if mantissa >> 53 == 1 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let all = format!("{mantissa:014x}");
    let fraction = all[1..].trim_end_matches('0');
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    (format!("{}{point}{fraction}{zeros}", &all[..1]), format!("p{exponent:+}"))
}
