use bunraku_syntax::Name;

/// Every text of up to nine of these letters, so some on each side of what a key holds whole.
fn texts() -> Vec<String> {
    let spell = |length: u32, bits: u32| (0..length).map(|at| if bits >> at & 1 == 1 { 'a' } else { '\0' }).collect();
    (0..10).flat_map(|length| (0..1 << length).map(move |bits| spell(length, bits))).collect()
}

#[test]
fn names_are_equal_just_when_their_texts_are() {
    let texts = texts();
    let names: Vec<Name> = texts.iter().map(|text| text.as_str().into()).collect();
    for text in &texts {
        let equal = names.iter().filter(|name| **name == Name::new(text));
        assert_eq!(equal.map(Name::as_str).collect::<Vec<_>>(), [text]);
    }
}

#[test]
fn a_name_tells_of_colons_and_capitals_at_any_length() {
    for stem in ["", "short", "a_rather_long_name", "é\u{7f}ÿÿÿ"] {
        for (ending, expected) in [("", (false, false)), (":", (true, false)), ("X", (false, true))] {
            let name = Name::from(format!("{stem}{ending}"));
            assert_eq!((name.is_qualified(), name.has_capitals()), expected, "{name}");
        }
    }
}
