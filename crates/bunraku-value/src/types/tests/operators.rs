use super::*;
use crate::ops::{self, Comparison};

#[test]
fn equality() {
    for (pair, expected) in [
        ("[a, {k => b}], ['A', {k => 'B'}]", true),
        ("'é', 'É'", false),
        ("1, 1.0", true),
        ("9007199254740993, 9007199254740992.0", false),
        ("1, '1'", false),
        ("{a => 1}, {'A' => 1}", false),
        ("{a => undef}, {b => undef}", true),
        ("Optional[String], Variant[Undef, String]", true),
        ("[Optional[String]], [Variant[Undef, String]]", false),
    ] {
        let values = list(pair);
        assert_eq!(ops::equals(&values[0], &values[1]), expected, "{pair}");
    }
}

#[test]
fn order() {
    let less = |left, right| ops::compare(&value(left), Comparison::Less, &value(right));
    assert!(less("a", "'B'").unwrap() && less("1", "1.5").unwrap() && less("Integer", "Numeric").unwrap());
    assert!(!less("Integer", "Integer").unwrap() && !less("Integer", "1").unwrap());
    assert_eq!(
        less("a", "1").unwrap_err().message,
        "Comparison of: String < Integer, is not possible. Caused by 'A String is not comparable to a non String'."
    );
}

#[test]
fn matches_keep_the_last_captures() {
    let mut captures = None;
    assert!(ops::case_matches(&value("[ab, 1, x]"), &value("[/a(.)/, Integer, default]"), &mut captures).unwrap());
    assert!(!ops::matches(&value("x"), &value("'y'"), &mut captures).unwrap());
    assert_eq!(captures, Some(list("ab, b")));
    assert!(ops::matches(&value("1"), &value("/1/"), &mut captures).is_err());
}

#[test]
fn membership() {
    for (pair, expected) in [
        ("'É', 'café'", true),
        ("'A', {a => 1}", true),
        ("a, [String]", true),
        ("Integer, [a, 1]", true),
        ("/b/, [1, abc]", true),
        ("1, '1'", false),
        ("1, [Integer]", false),
        ("a, undef", false),
    ] {
        let values = list(pair);
        assert_eq!(ops::is_in(&values[0], &values[1], &mut None).unwrap(), expected, "{pair}");
    }
}

#[test]
fn strings_that_spell_numbers() {
    for (text, number) in [(" - 1 ", "-1"), ("0x10", "16"), ("010", "8"), ("1e-2", "0.01"), ("00.5", "0.5")] {
        assert_eq!(ops::to_number(&text.into()), Some(value(number)), "{text}");
    }
    for text in ["", "08", "0e1", "1e+3", ".5", "5.", "1_000", "0b1", "1e400", "1\n"] {
        assert_eq!(ops::to_number(&text.into()), None, "{text}");
    }
}
